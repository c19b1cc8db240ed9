"""Read a lock for a betting game: ranges for hands, ``?`` for any card, and partial rows.

A row whose probabilities add up to less than 1 fixes only the actions that it lists. The player
shares out the rest among the others. A mix that falls short is likelier a slip than such a row, so
it must give what is left to the action ``rest``.
"""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import product
from numbers import Real
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from lpgames.catalog import cards
from lpgames.catalog.betting import ANY_CARD, BettingGame, Node, infoset_name
from lpgames.core.arrays import Floats, Ints
from lpgames.core.claims import Strategy
from lpgames.core.numbers import as_fraction
from lpgames.core.strategies import ROUNDING_PER_ENTRY, StrategyReader
from lpgames.core.verdicts import first_few
from lpgames.errors import InputError
from lpgames.families.poker.model.runout_strategy import Dealt, Renaming, renamed

Row: TypeAlias = tuple[Fraction | None, ...]
"""Each action's locked probability, or None where it is open."""

_REST = "rest"


class Place(NamedTuple):
    """A node's position in the tree, and the names of the cards on the way to it."""

    position: int
    cards: tuple[str, ...]


def respelled(
    game: BettingGame, strategies: Mapping[int, Strategy]
) -> tuple[dict[int, Strategy], tuple[str, ...]]:
    """Spell names as the game does, and say which are listed twice. Fewer hands override more."""
    spelled, doubles = dict(strategies), []
    lines: dict[str, str] = {}
    for player in {0, 1} & set(strategies):
        entries, sources = {}, dict[str, tuple[int, str]]()
        for key, mix in strategies[player].items():
            text, _, line = str(key).partition(":")
            if line not in lines:
                lines[line] = _respelled_line(game, line)
            hands = game.hands_meant(player, text.strip())
            for hand in hands:
                name = f"{hand}:{lines[line]}" if lines[line] else hand
                breadth, source = sources.get(name, (len(hands) + 1, ""))
                if len(hands) < breadth:
                    entries[name], sources[name] = mix, (len(hands), str(key))
                elif len(hands) == breadth and mix != entries[name]:
                    doubles.append(
                        f"Player {player + 1} at {name!r} is listed twice, "
                        f"as {source!r} and as {str(key)!r}."
                    )
        spelled[player] = entries
    return spelled, first_few(doubles, "repeated information sets")


def _respelled_line(game: BettingGame, line: str) -> str:
    try:
        position, dealt = game.follow(line, any_card=True)
    except InputError:
        return line.strip().lower()
    return infoset_name("", game.tree[position], dealt).removeprefix(":")


def locked_rows(
    game: BettingGame, lock: Mapping[int, Strategy] | None
) -> dict[Place, dict[int, Row]]:
    """Give the locked rows by place and hand, or refuse a lock that does not fit."""
    spelled, doubles = respelled(game, lock or {})
    found: dict[Place, dict[int, Row]] = {}
    problems = list(doubles)
    for player, entries in spelled.items():
        if player not in (0, 1):
            problems.append(f"The game has no player {player + 1}.")
            continue
        columns = {name: at for at, name in enumerate(game.hand_lists[player].names)}
        for name, mix in entries.items():
            hand, _, line = name.partition(":")
            try:
                place = Place(*game.follow(line, any_card=True))
            except InputError as error:
                problems.append(f"Player {player + 1} has no information set {name!r}. {error}")
                continue
            node = game.tree[place.position]
            if node.player != player or hand not in columns:
                problems.append(f"Player {player + 1} has no information set {name!r}.")
            elif row := _row(node, player, name, mix, problems):
                found.setdefault(place, {})[columns[hand]] = row
    if problems:
        listed = " ".join(first_few(problems, "faults"))
        raise InputError(f"The lock does not fit the game. {listed}")
    return found


def _row(node: Node, player: int, name: str, mix: object, problems: list[str]) -> Row | None:
    listed: dict[str, Any] = {}
    for action, share in (mix if isinstance(mix, Mapping) else {mix: 1}).items():
        meant = _actions_meant(node, str(action))
        if len(meant) > 1 and share != 0:
            sizes = ", ".join(meant)
            problems.append(f"Player {player + 1} at {name!r}: say which {action} of {sizes}.")
            return None
        # Two spellings of one action are both kept, for the reader to refuse.
        listed |= {str(action) if each in listed else each: share for each in meant}
    unlisted = [action for action in node.actions if action not in listed]
    if partial := bool(unlisted) and _REST in listed:
        listed[unlisted[0]] = listed.pop(_REST)
    elif unlisted and (shares := _shares_short_of_one(listed)) is not None:
        if len(shares) > 1:
            problems.append(
                f"Player {player + 1} at {name!r}: the probabilities add up to "
                f"{float(sum(shares)):.6g}. If {float(1 - sum(shares)):.6g} is meant for "
                f"{' or '.join(unlisted)}, add a row that gives it to the action `{_REST}`."
            )
            return None
        listed[unlisted[0]], partial = 1 - sum(shares), True
    reader = StrategyReader({player: {name: listed}})
    row = reader.probabilities(player, name, name, node.actions)
    problems += reader.problems()
    is_open = partial and len(unlisted) > 1 and row and row[node.actions.index(unlisted[0])]
    free = unlisted if is_open else []
    pairs = zip(node.actions, row or (), strict=False)
    return tuple(None if action in free else as_fraction(share) for action, share in pairs)


def _shares_short_of_one(listed: Mapping[str, Any]) -> list[Fraction] | None:
    """Give the positive probabilities, if all can be read and fall short by more than rounding."""
    numbers: list[Any] = [share for share in listed.values() if isinstance(share, Real)]
    read = [share for share in numbers if 0 <= share <= 1]
    shares = [as_fraction(share) for share in read if share]
    short = 1 - sum(shares) > ROUNDING_PER_ENTRY * len(shares)
    return shares if short and len(read) == len(listed) else None


def _actions_meant(node: Node, action: str) -> Sequence[str]:
    """Let a bare ``bet`` or ``raise`` stand for every size, all-in included."""
    spelled = action.strip().lower()
    if spelled in (*node.actions, _REST):
        return [spelled]
    verb, wagers = (
        ("bet", node.actions[1:]) if "check" in node.actions else ("raise", node.actions[2:])
    )
    return wagers if spelled == verb else [action]


class LockTable:
    """A lock on every runout, in floats. A named card overrides ``?``, hand by hand."""

    def __init__(self, game: BettingGame, lock: Mapping[int, Strategy] | None) -> None:
        self._game = game
        self._held: dict[Place, Floats] = {}
        self.positions: set[int] = set()
        for place, rows in locked_rows(game, lock).items():
            node = game.tree[place.position]
            hands = game.hand_lists[node.player or 0].names
            held = np.full((len(node.actions), len(hands)), np.nan)
            held[:, list(rows)] = np.array(list(rows.values()), dtype=float).T
            self.hold(place, held)

    def hold(self, place: Place, held: Floats) -> None:
        """Lock a place, with probabilities as `at` gives them."""
        self._held[place] = held
        self.positions.add(place.position)

    def at(self, position: int, dealt: Dealt) -> Floats | None:
        """Give a node's locked probabilities by action and hand, with NaN where they are open."""
        found = None
        for names in product(*((ANY_CARD, cards.card_name(card)) for card in dealt)):
            if (held := self._held.get(Place(position, names))) is not None:
                found = held if found is None else np.where(np.isnan(held).all(axis=0), found, held)
        return found

    def is_kept_by(self, suits: Renaming, hand_maps: Sequence[Ints]) -> bool:
        """Tell whether a renaming of the suits, which moves the hands so, leaves the lock alone."""
        for (position, names), held in self._held.items():
            images = tuple(
                name
                if name == ANY_CARD
                else cards.cards_name(renamed(cards.parse_cards(name), suits))
                for name in names
            )
            image = self._held.get(Place(position, images))
            columns = hand_maps[self._game.tree[position].player or 0]
            if image is None or not np.array_equal(image[:, columns], held, equal_nan=True):
                return False
        return True
