"""Write weights by hand as a range that other poker tools read."""

from collections.abc import Mapping

from lpgames.catalog.cards import CLASS_COMBINATIONS, CLASSES, cards_name, parse_cards
from lpgames.core.numbers import Number

_DECIMALS = 4


def range_text(weights: Mapping[str, Number], board: str = "") -> str:
    """Write the weights of classes or of combinations, to four decimals.

    A class stands for its combinations where all that miss the `board` agree. No entries overlap
    and there are no runs such as ``76s+``, since tools differ on both.

    >>> range_text({"AKs": 1, "QQ": 0.5, "72o": 0})
    'AKs,QQ:0.5'
    >>> range_text({"AsKs": 1, "AhKh": 1, "AdKd": 1, "QsQh": 0.25}, board="Kc7d2s")
    'AKs,QsQh:0.25'
    """
    rounded = {hand: round(float(weight), _DECIMALS) for hand, weight in weights.items()}
    dead = set(parse_cards(board))
    entries: dict[str, float] = {}
    for name in CLASSES:
        live = (cards_name(hand) for hand in CLASS_COMBINATIONS[name] if dead.isdisjoint(hand))
        members = {hand: rounded.get(hand, rounded.get(name, 0.0)) for hand in live}
        shared = set(members.values())
        entries |= {name: shared.pop()} if len(shared) == 1 else members
    return ",".join(
        hand if weight == 1 else f"{hand}:{weight:g}" for hand, weight in entries.items() if weight
    )
