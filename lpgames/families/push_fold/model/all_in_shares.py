"""Read push/fold strategies and locks, whose hands may be ranges such as ``22+,A2s+:push``."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

from lpgames.catalog.betting import Node, infoset_name
from lpgames.catalog.cards import CLASS_COMBINATIONS, CLASSES, class_of
from lpgames.catalog.push_fold import PushFold
from lpgames.catalog.ranges import parse_range
from lpgames.core.claims import Strategy
from lpgames.core.exact import Rational, rational
from lpgames.core.strategies import StrategyReader
from lpgames.errors import InputError

MOST_RANGES = 1000

Shares = dict[str, Rational]
"""The probability of going all in, by class."""


def read_shares(
    game: PushFold, strategies: Mapping[int, Strategy], players: Sequence[int], *, whole: bool
) -> tuple[list[Shares], tuple[str, ...], tuple[str, ...]]:
    """Give each player's shares, the problems and the notes. A lock need not be `whole`."""
    listed = {seat: given for seat, given in strategies.items() if seat not in (0, 1)}
    shares: list[Shares] = [{}, {}]
    try:
        listed |= {p: by_class(game, p, strategies[p]) for p in players if p in strategies}
    except InputError as error:
        return shares, (str(error),), ()
    reader = StrategyReader(listed)
    for seat in players:
        node = game.decisions[seat]
        for hand in CLASSES:
            name = infoset_name(hand, node)
            needed = whole or len(node.actions) == 1 or reader.lists(seat, name, name)
            if needed and (mix := reader.probabilities(seat, name, name, node.actions)):
                shares[seat][hand] = rational(mix[-1])
    reader.report_unused(game.players)
    return shares, reader.problems(), reader.notes()


def fixed_shares(game: PushFold, lock: Mapping[int, Strategy] | None) -> list[Shares]:
    """Give each player's hands that have no choice: locked, or all in by posting."""
    shares, problems, _ = read_shares(game, lock or {}, (0, 1), whole=False)
    if problems:
        raise InputError(f"The lock does not fit the game. {' '.join(problems)}")
    return shares


def by_class(game: PushFold, player: int, strategy: Strategy) -> dict[Hashable, Any]:
    """List each class under its own information set.

    A range that lies within another is an exception to it. Other overlaps must agree.

    >>> listed = by_class(PushFold(), 1, {"random": "fold", "qq+": "call"})
    >>> listed["KK:push"], listed["JJ:push"]
    ('call', 'fold')
    """
    try:
        return _spell_out(strategy, game.decisions[player])
    except InputError as error:
        raise InputError(f"Player {player + 1}: {error}") from None


def _spell_out(strategy: Strategy, node: Node) -> dict[Hashable, Any]:
    if len(strategy) > MOST_RANGES:
        raise InputError(f"There are over {MOST_RANGES:,} information sets, which is the limit.")
    ranges = {key: _classes(str(key), node) for key in strategy}
    owners: dict[str, Hashable] = {}
    for key in sorted(ranges, key=lambda key: len(ranges[key])):
        for hand in sorted(ranges[key]):
            narrowest = owners.setdefault(hand, key)
            if strategy[narrowest] != strategy[key] and not ranges[narrowest] < ranges[key]:
                raise InputError(
                    f"{str(narrowest)!r:.60} and {str(key)!r:.60} play {hand} in different ways."
                )
    return {infoset_name(hand, node): strategy[key] for hand, key in owners.items()}


def _classes(infoset: str, node: Node) -> set[str]:
    """Read an information set. Each player acts at one point only, so the line may be left out."""
    hands, colon, line = infoset.rpartition(":") if ":" in infoset else (infoset, "", "")
    if ":" in hands or (colon and line.strip().lower() != node.line):
        raise InputError(
            f"There is no information set {infoset!r:.60}. Write a class or a range without "
            f"weights, such as {infoset_name('AKs', node)!r}."
        )
    if hands in CLASS_COMBINATIONS:
        return {hands}
    combinations = parse_range(hands, name=f"the information set {infoset!r:.60}")
    classes = set(map(class_of, combinations))
    if sum(len(CLASS_COMBINATIONS[hand]) for hand in classes) > len(combinations):
        raise InputError(f"{infoset!r:.60} names suits, but a whole class, like AKs, plays alike.")
    return classes
