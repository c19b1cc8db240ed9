"""A seeded match between two heuristics or policies.

A match is a series of rounds. In a round the first contender takes each seat once, and the
second takes all the others; a game for one is played once by each. The games of a round share
their random numbers, so that luck mostly cancels. Rounds are independent of each other, so the
intervals are computed from the rounds' means: Student's for payoffs, and Wilson's for the score.
"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from os import PathLike
from typing import Any, NamedTuple

import numpy as np

from lpgames.core import progress
from lpgames.core.arrays import Floats
from lpgames.core.display import as_html
from lpgames.core.family import Problem
from lpgames.core.parameters import require_whole
from lpgames.core.rules import Rules
from lpgames.errors import InputError, UnsupportedError
from lpgames.game import Game
from lpgames.play.players import Searcher, as_contender, make_player
from lpgames.simulation.referee import Player, play_game, require_a_move, standing

DEFAULT_GAMES = 100
DEFAULT_DEPTH = 4
MOST_GAMES = 10_000_000
CONFIDENCE = 0.95

_OPENING_PLIES = 4
# Between equals, fewer rounds than this all go one way in over 5% of matches.
_FEWEST_DECIDED_ROUNDS = 6


@dataclass(frozen=True)
class Estimate:
    """A sample's mean, with its standard error and its 95% confidence interval.

    It is `rough` if that interval reaches past every payoff of the match, and so maybe past what
    the game can pay. The standard error is then printed in its place.
    """

    mean: float
    standard_error: float
    interval: tuple[float, float]
    rough: bool = False

    def __format__(self, form: str) -> str:
        mean, lower, upper = (f"{x + 0.0:{form}}" for x in (self.mean, *self.interval))
        if self.rough:
            return (
                f"{mean} (standard error {self.standard_error:.2g}; too few games for an interval)"
            )
        return f"{mean} (95% interval {lower} to {upper})"


@dataclass(frozen=True)
class MatchResult:
    """How two contenders fared. All but `values` is from the first one's side.

    Attributes
    ----------
    values
        Each contender's payoff a game.
    difference
        The first one's payoff less the second's.
    score
        The share of the wins, a draw counting half.
    opening
        The random plies with which each round began.
    stronger
        The index of the contender that the interval of `difference` favours, if it favours one
        and at least six rounds were not level.
    """

    names: tuple[str, str]
    games: int
    wins: int
    draws: int
    losses: int
    values: tuple[Estimate, Estimate]
    difference: Estimate
    score: Estimate
    stronger: int | None
    opening: int
    seed: int
    unit: str = ""
    notes: tuple[str, ...] = ()

    def __str__(self) -> str:
        opening = f", {self.opening} random opening plies" if self.opening else ""
        rows = list(zip((*self.names, "difference"), (*self.values, self.difference), strict=True))
        width = max(len(label) for label, _ in rows)
        lines = [
            f"{' against '.join(self.names)}: {self.games:,} games, seed {self.seed}{opening}",
            f"Won {self.wins:,}, drawn {self.draws:,}, lost {self.losses:,}",
            f"Score: {self.score:.1%}",
            f"Mean payoff{f' ({self.unit})' if self.unit else ''}:",
            *(f"  {label:<{width}}  {estimate:.4g}" for label, estimate in rows),
            "These games do not show either to be stronger."
            if self.stronger is None
            else f"{self.names[self.stronger]} is stronger, at 95% confidence.",
        ]
        return "\n".join([*lines, *self.notes])

    def _repr_html_(self) -> str:
        return as_html(str(self).splitlines())

    def summary(self) -> dict[str, Any]:
        """Give the result as data for JSON. Contenders count from 1 there."""
        return asdict(self) | {
            "values": [value.mean for value in self.values],
            "standard_errors": [value.standard_error for value in self.values],
            "intervals": [value.interval for value in self.values],
            "confidence": CONFIDENCE,
            "stronger": None if self.stronger is None else self.stronger + 1,
        }


class _Round(NamedTuple):
    """For each game: the two contenders' payoffs, then 1, 0 or -1 for how the first one did."""

    games: list[tuple[float, float, int]]
    plies: int
    by_lot: bool


def play_match(
    problem: Problem,
    given: Sequence[Any],
    limits: Searcher,
    *,
    games: int,
    seed: int,
    opening: int | None,
) -> MatchResult:
    """Play the match that `lpgames.match` describes."""
    game, rules = problem.game, problem.rules
    seats = max(rules.players, 2)
    require_whole("games", games, 2 * seats, MOST_GAMES)
    require_whole("opening", opening or 0, 0, 1000)
    if rules.average:
        raise UnsupportedError(
            "A match needs games that end. Use `evaluate` for an average reward."
        )
    require_a_move(game, problem.start)
    contenders = _contenders(game, given, limits)
    players = [make_player(game, contender, problem.position) for contender in contenders]
    count = -(-games // seats)
    results: list[list[tuple[float, float, int]]] = []
    with progress.task("Playing", total=count) as advance:
        while len(results) < count:
            played = _play_round(problem, players, f"{seed} {len(results)}", opening or 0)
            if opening is None:
                opening = 0 if played.by_lot else min(_OPENING_PLIES, played.plies // 3)
                if opening:
                    continue
            results.append(played.games)
            advance(1)
    names = _name(contenders[0]), _name(contenders[1])
    return _tally(rules, names, np.array(results), opening or 0, seed)


def _contenders(game: Game, given: Sequence[Any], limits: Searcher) -> list[Any]:
    contenders = [as_contender(game, each) for each in given]
    if limits.limited and not any(isinstance(c, Searcher) and not c.limited for c in contenders):
        raise InputError("A depth or a time applies only to a search that has no limit of its own.")
    usual = Searcher(depth=DEFAULT_DEPTH)
    return [c.within(limits, usual) if isinstance(c, Searcher) else c for c in contenders]


def _name(contender: Any) -> str:
    if isinstance(contender, Searcher):
        return contender.name
    written = isinstance(contender, str | PathLike)
    return str(contender) if written else getattr(contender, "__name__", "policy")


def _play_round(problem: Problem, players: Sequence[Player], seed: str, opening: int) -> _Round:
    game, rules, start = problem.game, problem.rules, problem.start
    count = rules.players
    tables = [[players[other != seat] for other in range(count)] for seat in range(max(count, 2))]
    outcomes = [play_game(game, table, start, seed=seed, opening=opening) for table in tables]
    if count == 1:
        first, second = (outcome.payoffs[0] for outcome in outcomes)
        games = [(first, second, standing(rules, (first, second), 0))]
    else:
        games = [
            (paid[seat], (sum(paid) - paid[seat]) / (count - 1), standing(rules, paid, seat))
            for seat, (paid, *_) in enumerate(outcomes)
        ]
    by_lot = any(outcome.by_lot for outcome in outcomes)
    return _Round(games, min(outcome.plies for outcome in outcomes), by_lot)


def _tally(
    rules: Rules, names: tuple[str, str], results: Floats, opening: int, seed: int
) -> MatchResult:
    first, second, standings = results.mean(axis=1).T
    wins, draws, losses = (int((results[..., 2] == sign).sum()) for sign in (1, 0, -1))
    least, most = results[..., :2].min(), results[..., :2].max()
    difference = _mean(first - second, least - most, most - least)
    score = _share((standings + 1) / 2)
    lower, upper = difference.interval
    shown = not lower <= 0 <= upper and np.count_nonzero(first - second) >= _FEWEST_DECIDED_ROUNDS
    ahead = (lower > 0) != rules.minimizes if shown else None
    notes: tuple[str, ...] = ()
    if np.ptp(first - second) == 0:
        notes = ("Every round had the same margin, so only the score's interval shows any doubt.",)
        ahead = None if score.interval[0] <= 0.5 <= score.interval[1] else ahead
    return MatchResult(
        names=names,
        games=len(results) * max(rules.players, 2),
        wins=wins,
        draws=draws,
        losses=losses,
        values=(_mean(first, least, most), _mean(second, least, most)),
        difference=difference,
        score=score,
        stronger=None if ahead is None else int(not ahead),
        opening=opening,
        seed=seed,
        unit=rules.unit,
        notes=notes,
    )


def _mean(sample: Floats, least: float, most: float) -> Estimate:
    """Student's interval, for a sample whose games paid from `least` to `most`."""
    from scipy.special import stdtrit

    mean, error = float(sample.mean()), float(sample.std(ddof=1)) / len(sample) ** 0.5
    reach = error * float(stdtrit(len(sample) - 1, (1 + CONFIDENCE) / 2))
    rough = bool(np.ptp(sample) and not least <= mean - reach <= mean + reach <= most)
    return Estimate(mean, error, (mean - reach, mean + reach), rough)


def _share(sample: Floats) -> Estimate:
    """Wilson's interval. No variable between 0 and 1 varies more than the coin that it assumes."""
    from scipy.special import ndtri

    plain, prior = _mean(sample, 0, 1), float(ndtri((1 + CONFIDENCE) / 2)) ** 2 / len(sample)
    centre = (plain.mean + prior / 2) / (1 + prior)
    reach = (prior * plain.mean * (1 - plain.mean) + prior**2 / 4) ** 0.5 / (1 + prior)
    interval = max(centre - reach, 0.0), min(centre + reach, 1.0)
    return Estimate(plain.mean, plain.standard_error, interval)
