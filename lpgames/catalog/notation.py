"""Keys under which a typed move equals the name of a legal one, for a game's `move_keys`."""

import re


def move_words(move: str) -> list[str]:
    """Split a move into its words and numbers.

    >>> move_words("score full-house"), in_any_order("9 7"), run_together("1 2 4")
    (['score', 'full', 'house'], ['7', '9'], '124')
    """
    return re.findall(r"[^\s,+_-]+", move)


def in_any_order(move: str) -> list[str]:
    return sorted(move_words(move))


def run_together(move: str) -> str:
    return "".join(move_words(move))
