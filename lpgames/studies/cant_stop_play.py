"""The fitted policy of Can't Stop: its openings, its rivals, and what it loses to exact play."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from statistics import fmean
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from lpgames.api.advise import advise
from lpgames.api.evaluate import evaluate
from lpgames.api.solve import solve
from lpgames.catalog.cant_stop import CantStop
from lpgames.catalog.cant_stop_moves import ROLL, STOP, Position, rolls
from lpgames.catalog.rule_of_28 import RuleOf28
from lpgames.core.assessments import Evaluation
from lpgames.families.cant_stop.solve.fitted.policy import FittedPolicy
from lpgames.families.cant_stop.solve.fitted.samples import HEIGHTS, is_held_out
from lpgames.families.cant_stop.verify.policies import policy_values
from lpgames.solution import Solution
from lpgames.studies.report import Report

if TYPE_CHECKING:
    import pandas as pd

ALONE, DUEL = CantStop(), CantStop(players=2)
_NORMAL_95 = 1.96
_DRAWS = 2000


class Endgame(NamedTuple):
    """A kind of solitaire position.

    Attributes
    ----------
    most
        The most steps that remain in each column. Each has that many, or one fewer.
    closed
        How many columns are closed, at random.
    untouched
        How many others are at their full height.
    """

    most: tuple[int, ...]
    closed: int = 0
    untouched: int = 0


ENDGAMES = {
    "every column near its top": Endgame((2,) * 11),
    "one column closed": Endgame((3,) * 11, 1),
    "two columns closed": Endgame((3,) * 11, 2),
    "outer columns near, middle far": Endgame((1, 1, 2, 3, 6, 8, 7, 3, 2, 1, 1)),
    "middle columns near, outer far": Endgame((3, 5, 4, 1, 1, 1, 1, 1, 4, 5, 3)),
    "one side near, the other far": Endgame((1, 1, 1, 1, 1, 1, 6, 5, 5, 4, 3)),
    "three columns untouched": Endgame((2,) * 11, 1, 3),
    "two closed, the middle far": Endgame((2, 2, 2, 4, 6, 7, 6, 4, 2, 2, 2), 2),
}

_SHORTEST = CantStop(length=1, step=0, players=2)
DUELS = {
    "the whole board with columns of one step": (_SHORTEST, "start/start"),
    "no columns to two": (
        DUEL,
        "2:2,3:4,4:6,5:7,7:12,9:7,10:5,11:4,12:2/2:2,3:4,4:6,5:8,6:11,7:12,8:11,9:8,10:6,11:4,12:2",
    ),
    "one column each": (
        DUEL,
        "2:2,3:4,4:6,5:7,7:13,8:9,9:8,10:6,11:4,12:2/2:2,3:4,4:6,5:8,6:11,8:10,9:8,10:6,11:4,12:2",
    ),
    "one column to two": (
        DUEL,
        "2:2,3:4,4:4,5:7,8:11,9:8,10:6,11:3,12:2/2:2,3:4,4:6,5:8,6:11,7:13,9:8,10:6,11:4,12:2",
    ),
    "two columns to one": (
        DUEL,
        "2:2,3:4,4:5,5:7,6:11,7:13,9:7,10:4,11:4,12:2/2:2,3:4,4:6,5:8,8:11,9:8,10:6,11:4,12:2",
    ),
    "two columns each": (
        DUEL,
        "2:2,3:3,4:5,5:9,7:13,9:7,10:6,11:3,12:2/2:2,3:4,4:6,6:11,8:11,9:8,10:6,11:4,12:2",
    ),
}
"""The one whole board with six-sided dice that is solved in minutes, and endgames that are too."""


def opening_table() -> "pd.DataFrame":
    """Give the best first move for each roll, alone and in a duel, beside the rule of 28's."""
    import pandas as pd

    rows = []
    for dice, chance in rolls(ALONE.sides):
        row: dict[str, Any] = {"roll": str(dice), "ways in 1296": int(chance * 1296)}
        for game, label, unit in ((ALONE, "alone", "turns"), (DUEL, "duel", "chance to win")):
            best, *others = advise(game, roll=dice).actions
            lead = round(abs(best.value - others[0].value), 4) if others else None
            row |= {
                f"move, {label}": best.action,
                unit: round(best.value, 4),
                f"lead, {label}": lead,
            }
        by_rule = RuleOf28(ALONE)(ALONE.play(ALONE.start(), dice))
        moves = by_rule if isinstance(by_rule, dict) else [by_rule]
        rows.append(row | {"rule of 28": " or ".join(map(str, moves))})
    return pd.DataFrame(rows)


def policy_table(games: int = 200) -> "pd.DataFrame":
    """Value the policies alone, and `fitted` against the others from each seat."""
    import pandas as pd

    rows = []
    for game, policy, played in (
        (ALONE, "fitted", 5 * games),
        (ALONE, "rule-of-28", 2000 * games),
        (CantStop(length=1), "fitted", 2 * games),
    ):
        label = "turns" if game == ALONE else "turns at length 1"
        rows.append(_row(label, policy, "", [evaluate(game, policy, games=played)], [0]))
    for rival in ("rule-of-28", "solitaire"):
        seats = (["fitted", rival], [rival, "fitted"])
        both = [evaluate(DUEL, table, games=games // 2, seed=n) for n, table in enumerate(seats)]
        rows.append(_row("chance to win, from either seat", "fitted", rival, both, [0, 1]))
    mirror = evaluate(DUEL, "fitted", games=games // 4)
    rows.append(_row("chance to win, moving first", "fitted", "fitted", [mirror], [0]))
    return pd.DataFrame(rows)


def _row(
    measure: str, policy: str, rival: str, runs: list[Evaluation], seats: list[int]
) -> dict[str, Any]:
    """Average independent runs, each for the player in one seat."""
    value = np.mean([run.values[seat] for run, seat in zip(runs, seats, strict=True)])
    error = np.linalg.norm([run.standard_error or 0 for run in runs]) / len(runs)
    counted = [run.details.get("counted", run.values[0]) for run in runs]
    spread = [run.details.get("counted_standard_error", run.standard_error) for run in runs]
    figures = {
        "value": value,
        "standard error": error,
        "95% from": value - _NORMAL_95 * error,
        "95% to": value + _NORMAL_95 * error,
        "plain count": np.mean(np.abs(np.subtract(counted, seats))),
        "its standard error": np.linalg.norm(spread) / len(runs),
    }
    row = {"measure": measure, "policy": policy, "against": rival}
    return row | {"games": sum(run.games or 0 for run in runs)} | _rounded(figures)


def held_out_positions(kind: Endgame, seed: int) -> Iterator[Position]:
    """Draw positions of a kind that training leaves out."""
    random, seen = np.random.default_rng(seed), set()
    for _ in range(_DRAWS):
        steps = np.maximum(kind.most - random.integers(2, size=(1, len(HEIGHTS))), 1)
        closed, untouched, _ = np.split(
            random.permutation(len(HEIGHTS)), [kind.closed, kind.closed + kind.untouched]
        )
        steps[:, closed], steps[:, untouched] = 0, HEIGHTS[untouched]
        start = Position(tuple(map(tuple, (HEIGHTS - steps).tolist())))
        if is_held_out(steps) and start not in seen:
            seen.add(start)
            yield start


def endgame_table(
    kinds: Iterable[str] = tuple(ENDGAMES), each: int = 2, games: int = 500
) -> "pd.DataFrame":
    """Hold `fitted` to the exact solver in solitaire."""
    import pandas as pd

    rows = []
    for kind in kinds:
        for start in islice(held_out_positions(ENDGAMES[kind], list(ENDGAMES).index(kind)), each):
            exact = solve(ALONE, position=start).values[0]
            played = evaluate(ALONE, "fitted", position=start, games=games)
            figures = {
                "exact": exact,
                "error of the estimate": 1 + FittedPolicy(ALONE).turn(start).roll(()) - exact,
                "loss": played.values[0] - exact,
                "standard error": played.standard_error,
            }
            rows.append({"kind": kind, "position": ALONE.state_name(start)} | _rounded(figures))
    return pd.DataFrame(rows)


def duel_table(duels: Mapping[str, tuple[CantStop, str]] = DUELS) -> "pd.DataFrame":
    """Play `fitted` from each seat against the exact solver, through every line of play."""
    import pandas as pd

    rows = []
    for kind, (game, position) in duels.items():
        start = game.parse_position(position)
        solution = solve(game, position=start)
        for seat in range(game.players):
            figures = _rounded(_against_exact_play(game, start, solution, seat), 6)
            rows.append({"kind": kind, "position": position, "seat": seat + 1} | figures)
    return pd.DataFrame(rows)


def _against_exact_play(
    game: CantStop, start: Position, solution: Solution, seat: int
) -> dict[str, float]:
    """Measure the loss of `fitted` in one seat, and the errors of its values at every decision."""
    policy, errors, values = FittedPolicy(game), [], solution.state_values
    assert values is not None

    def own(first_players_chance: float) -> float:
        return abs(seat - first_players_chance)

    def choose(state: Position) -> list[float]:
        if state.player == seat:
            estimates, chosen = policy.action_values(state), policy(state)
            errors.append(
                max(abs(v - own(values[game.play(state, a)])) for a, v in estimates.items())
            )
        else:
            [chosen] = solution.policy[state.player][state]
        return [action == chosen for action in state.moves or (STOP, ROLL)]

    played, exact = own(policy_values(game, start, choose)[0]), own(solution.values[0])
    low, high = sorted(map(own, solution.summary()["bounds"]))
    return {
        "exact": exact,
        "loss": exact - played,
        "loss from": low - played,
        "loss to": high - played,
        "decisions": len(errors),
        "mean error of a value": fmean(errors),
        "largest error of a value": max(errors),
    }


def _rounded(figures: dict[str, Any], digits: int = 4) -> dict[str, float]:
    return {name: round(figure, digits) + 0 for name, figure in figures.items()}


REPORTS = [
    Report(
        "cant-stop-openings.csv",
        "The best first move for each roll of Can't Stop, and its lead over the next: estimates.",
        opening_table,
    ),
    Report(
        "cant-stop-policies.csv",
        "The fitted policy beside the rule of 28, alone and in duels, with 95% intervals.",
        policy_table,
        long_run="about four minutes",
    ),
    Report(
        "cant-stop-endgames.csv",
        "What the fitted policy loses to exact play, in solitaire endgames that it never saw.",
        endgame_table,
        long_run="about two minutes",
    ),
    Report(
        "cant-stop-duels.csv",
        "The same in small duels, through every line of play, with the errors of its values.",
        duel_table,
        long_run="about four minutes",
    ),
]
