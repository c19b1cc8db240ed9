"""Let a push/fold strategy name its hands by ranges, such as ``22+,A2s+:push``."""

from collections.abc import Hashable, Mapping
from typing import Any

from lpgames.catalog.betting import Node, infoset_name
from lpgames.catalog.cards import CLASS_COMBINATIONS, class_of
from lpgames.catalog.push_fold import PushFold
from lpgames.catalog.ranges import parse_range
from lpgames.core.claims import Strategy
from lpgames.errors import InputError

MOST_RANGES = 1000


def by_class(
    game: PushFold, strategies: Mapping[int, Strategy]
) -> tuple[dict[int, Strategy], tuple[str, ...]]:
    """List each class under its own information set, and say what stands in the way.

    A range that lies within another is an exception to it. Other overlaps must agree.

    >>> listed, problems = by_class(PushFold(), {1: {"random": "fold", "qq+": "call"}})
    >>> listed[1]["KK:push"], listed[1]["JJ:push"], problems
    ('call', 'fold', ())
    """
    spelled_out, problems = dict(strategies), []
    for player, node in enumerate(game.decisions):
        try:
            if player in strategies:
                spelled_out[player] = _spell_out(strategies[player], node)
        except InputError as error:
            problems.append(f"Player {player + 1}: {error}")
    return spelled_out, tuple(problems)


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
