"""Read push/fold strategies and locks, whose hands may be ranges such as ``22+,A2s+:push``."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from lpgames.catalog.cards import CLASS_COMBINATIONS, CLASSES, class_of
from lpgames.catalog.push_fold import PushFold
from lpgames.catalog.push_fold_betting import Spot
from lpgames.catalog.ranges import parse_range
from lpgames.core.arrays import Floats
from lpgames.core.claims import Strategy
from lpgames.core.exact import Rational, rational
from lpgames.core.strategies import StrategyReader
from lpgames.core.tolerances import LOCK_SLACK
from lpgames.core.verdicts import first_few
from lpgames.errors import InputError

MOST_RANGES = 1000

Shares = dict[str, Rational]
"""The probability of going all in, by class."""


def read_shares(
    game: PushFold, strategies: Mapping[int, Strategy], players: Sequence[int], *, whole: bool
) -> tuple[list[Shares], tuple[str, ...], tuple[str, ...]]:
    """Give the shares at each of `game.decisions`, the problems and the notes.

    A lock need not be `whole`. Heads-up, the shares are exact.
    """
    listed = {seat: given for seat, given in strategies.items() if seat not in range(game.players)}
    shares: list[Shares] = [{} for _ in game.decisions]
    try:
        listed |= {p: by_class(game, p, strategies[p]) for p in players if p in strategies}
    except InputError as error:
        return shares, (str(error),), ()
    exact = game.players == 2
    reader, number = StrategyReader(listed, exact=exact), rational if exact else float
    for spot, found in zip(game.decisions, shares, strict=True):
        if (seat := spot.seat) not in players:
            continue
        for hand in CLASSES:
            name = spot.infoset(hand)
            needed = whole or len(spot.actions) == 1 or reader.lists(seat, name, name)
            if needed and (mix := reader.probabilities(seat, name, name, spot.actions)):
                found[hand] = number(mix[-1] if spot.entry in spot.actions else 0)
    reader.report_unused(game.players)
    return shares, reader.problems(), reader.notes()


def fixed_shares(game: PushFold, lock: Mapping[int, Strategy] | None) -> list[Shares]:
    """Give the hands that have no choice at each decision: by the lock, or by the rules."""
    shares, problems, _ = read_shares(game, lock or {}, range(game.players), whole=False)
    if problems:
        raise InputError(f"The lock does not fit the game. {' '.join(problems)}")
    return shares


def as_array(shares: Sequence[Shares]) -> Floats:
    """Lay shares out by decision and class. A class that is left out gets NaN."""
    return np.array([[float(own.get(hand, np.nan)) for hand in CLASSES] for own in shares])


def breaches_of_lock(
    game: PushFold, shares: Sequence[Shares], locks: Sequence[Shares]
) -> tuple[str, ...]:
    """Name the first hand with which each decision departs from the lock."""
    problems = []
    for spot, played, fixed in zip(game.decisions, shares, locks, strict=True):
        hands = [h for h in played if h in fixed and abs(played[h] - fixed[h]) > LOCK_SLACK]
        if hands:
            where = spot.infoset(hands[0])
            more = f", and with {len(hands) - 1} more hands" if hands[1:] else ""
            problems.append(f"Player {spot.seat + 1} departs from the lock at {where!r}{more}.")
    return first_few(problems, "departures from the lock")


def by_class(game: PushFold, player: int, strategy: Strategy) -> dict[Hashable, Any]:
    """List each class under its own information set.

    A range that lies within another is an exception to it. Other overlaps must agree.

    >>> listed = by_class(PushFold(), 1, {"random": "fold", "qq+": "call"})
    >>> listed["KK:push"], listed["JJ:push"]
    ('call', 'fold')
    """
    spots = {spot.line: spot for spot in game.decisions if spot.player == player}
    ranges: dict[Spot, dict[Hashable, set[str]]] = {spot: {} for spot in spots.values()}
    listed: dict[Hashable, Any] = {}
    try:
        if len(strategy) > (most := MOST_RANGES * len(spots)):
            raise InputError(f"There are over {most:,} information sets, which is the limit.")
        for key in strategy:
            spot, classes = _read_infoset(str(key), spots)
            ranges[spot][key] = classes
        for spot, own in ranges.items():
            listed |= {spot.infoset(hand): strategy[key] for hand, key in _owners(strategy, own)}
    except InputError as error:
        raise InputError(f"Player {player + 1}: {error}") from None
    return listed


def _owners(
    strategy: Strategy, ranges: Mapping[Hashable, set[str]]
) -> Iterable[tuple[str, Hashable]]:
    """Pair each class with the narrowest range that holds it."""
    owners: dict[str, Hashable] = {}
    for key in sorted(ranges, key=lambda key: len(ranges[key])):
        for hand in sorted(ranges[key]):
            narrowest = owners.setdefault(hand, key)
            if strategy[narrowest] != strategy[key] and not ranges[narrowest] < ranges[key]:
                raise InputError(
                    f"{str(narrowest)!r:.60} and {str(key)!r:.60} play {hand} in different ways."
                )
    return owners.items()


def _read_infoset(infoset: str, spots: Mapping[str, Spot]) -> tuple[Spot, set[str]]:
    """Read a range and its line. A player who acts at one point only may leave the line out."""
    hands, colon, line = infoset.rpartition(":") if ":" in infoset else (infoset, "", "")
    first = next(iter(spots.values()))
    line = "".join(line.lower().split()) if colon or len(spots) > 1 else first.line
    if ":" in hands or (spot := spots.get("" if line == "start" else line)) is None:
        raise InputError(
            f"There is no information set {infoset!r:.60}. Write a class or a range without "
            f"weights{', and then the actions so far' * (len(spots) > 1)}, "
            f"such as {first.infoset('AKs')!r}."
        )
    if hands in CLASS_COMBINATIONS:
        return spot, {hands}
    combinations = parse_range(hands, name=f"the information set {infoset!r:.60}")
    classes = set(map(class_of, combinations))
    if sum(len(CLASS_COMBINATIONS[hand]) for hand in classes) > len(combinations):
        raise InputError(f"{infoset!r:.60} names suits, but a whole class, like AKs, plays alike.")
    return spot, classes
