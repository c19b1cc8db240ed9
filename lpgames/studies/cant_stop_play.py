"""The fitted policy of Can't Stop: its openings, its rivals, and what it loses in endgames."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from lpgames.api.advise import advise
from lpgames.api.evaluate import evaluate
from lpgames.api.solve import solve
from lpgames.catalog.cant_stop import CantStop
from lpgames.catalog.cant_stop_moves import Position, rolls
from lpgames.catalog.rule_of_28 import RuleOf28
from lpgames.core.assessments import Evaluation
from lpgames.families.cant_stop.solve.fitted.policy import FittedPolicy
from lpgames.families.cant_stop.solve.fitted.samples import HEIGHTS, is_held_out
from lpgames.studies.report import Report

if TYPE_CHECKING:
    import pandas as pd

ALONE, DUEL = CantStop(), CantStop(players=2)
_NORMAL_95 = 1.96
_DRAWS = 2000


class Endgame(NamedTuple):
    """A kind of position.

    Attributes
    ----------
    most
        The most steps that remain in each column. Each has that many, or one fewer.
    closed
        How many columns each player has closed, at random.
    untouched
        How many others are at their full height.
    """

    most: tuple[int, ...]
    closed: tuple[int, ...] = (0,)
    untouched: int = 0


ENDGAMES = {
    "every column near its top": Endgame((2,) * 11),
    "one column closed": Endgame((3,) * 11, (1,)),
    "two columns closed": Endgame((3,) * 11, (2,)),
    "outer columns near, middle far": Endgame((1, 1, 2, 3, 6, 8, 7, 3, 2, 1, 1)),
    "middle columns near, outer far": Endgame((3, 5, 4, 1, 1, 1, 1, 1, 4, 5, 3)),
    "one side near, the other far": Endgame((1, 1, 1, 1, 1, 1, 6, 5, 5, 4, 3)),
    "three columns untouched": Endgame((2,) * 11, (1,), 3),
    "two closed, the middle far": Endgame((2, 2, 2, 4, 6, 7, 6, 4, 2, 2, 2), (2,)),
    "duel, two columns each": Endgame((2,) * 11, (2, 2)),
    "duel, two columns to one": Endgame((1, 1, 1, 1, 2, 2, 2, 1, 1, 1, 1), (2, 1)),
    "duel, one column to two": Endgame((1, 1, 1, 1, 2, 2, 2, 1, 1, 1, 1), (1, 2)),
    "duel, one column each": Endgame((1,) * 11, (1, 1)),
}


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


def policy_table(games: int = 400) -> "pd.DataFrame":
    """Value the policies alone, and `fitted` against the others from each seat."""
    import pandas as pd

    rows = []
    for game, policy, played in (
        (ALONE, "fitted", 5 * games),
        (ALONE, "rule-of-28", 1000 * games),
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
    random, players = np.random.default_rng(seed), len(kind.closed)
    seen: set[Position] = set()
    for _ in range(_DRAWS):
        steps = np.maximum(kind.most - random.integers(2, size=(players, len(HEIGHTS))), 1)
        columns = iter(random.permutation(len(HEIGHTS)))
        for player, closed in enumerate(kind.closed):
            for _, column in zip(range(closed), columns, strict=False):
                steps[:, column] = HEIGHTS[column] * (np.arange(players) != player)
        for _, column in zip(range(kind.untouched), columns, strict=False):
            steps[:, column] = HEIGHTS[column]
        start = Position(tuple(map(tuple, (HEIGHTS - steps).tolist())))
        if is_held_out(steps) and start not in seen:
            seen.add(start)
            yield start


def endgame_table(
    kinds: Iterable[str] = tuple(ENDGAMES), each: int = 2, games: int = 1000
) -> "pd.DataFrame":
    """Hold `fitted` to the exact solver. In a duel it moves first, against optimal play."""
    import pandas as pd

    rows = []
    for kind in kinds:
        game = ALONE if len(ENDGAMES[kind].closed) == 1 else DUEL
        positions = held_out_positions(ENDGAMES[kind], list(ENDGAMES).index(kind))
        for _, start in zip(range(each), positions, strict=False):
            solution = solve(game, position=start)
            exact, sign = solution.values[0], 1 if game.minimizes else -1
            policies = ["fitted", *solution.policy[1:]]
            played = evaluate(game, policies, position=start, games=games)
            figures = {
                "exact": exact,
                "error of the estimate": 1 + sign * FittedPolicy(game).turn(start).roll(()) - exact,
                "loss": sign * (played.values[0] - exact),
                "standard error": played.standard_error,
            }
            rows.append({"kind": kind, "position": game.state_name(start)} | _rounded(figures))
    return pd.DataFrame(rows)


def _rounded(figures: dict[str, Any]) -> dict[str, float]:
    return {name: round(float(figure), 4) + 0.0 for name, figure in figures.items()}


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
        "What the fitted policy loses to exact play, in endgames that it was not fitted to.",
        endgame_table,
        long_run="about two minutes",
    ),
]
