"""The sizes of the catalog's games."""

from typing import TYPE_CHECKING

from lpgames.catalog import game_class
from lpgames.core.census import take_census, take_sample
from lpgames.driver.size import ENDLESS, games_text
from lpgames.studies.report import Report

if TYPE_CHECKING:
    import pandas as pd

COLUMNS = ("game", "parameters", "basis", "positions", "games", "branching_factor", "plies")

_GAMES: tuple[tuple[str, dict[str, int]], ...] = (
    ("one-card-poker", {}),
    ("leduc", {}),
    ("liars-dice", {}),
    ("push-fold", {}),
    ("tic-tac-toe", {}),
    ("othello", {"size": 4}),
    ("othello", {"size": 6}),
    ("othello", {}),
    ("kalah", {"pits": 3, "seeds": 2}),
    ("kalah", {}),
    ("kalah", {"seeds": 4}),
    ("checkers", {}),
    ("goofspiel", {}),
    ("soccer", {}),
    ("pig", {"goal": 20}),
    ("shut-the-box", {"players": 1}),
    ("bear-off", {}),
    ("hypergammon", {}),
    ("yahtzee", {}),
    ("cant-stop", {"sides": 2, "length": 2}),
    ("cant-stop", {}),
)
_CENSUS_MOVES = 300_000
_SAMPLE_MOVES = 30_000


def size_row(name: str, parameters: dict[str, int]) -> tuple[object, ...]:
    """Measure one game. The budgets count moves, so the result is the same on every machine.

    >>> size_row("tic-tac-toe", {})
    ('tic-tac-toe', '', 'exact', 5478, 255168, 3.58, 9)
    """
    game = game_class(name)(**parameters)
    settings = " ".join(f"{key}={value}" for key, value in parameters.items())
    census = take_census(game, most_moves=_CENSUS_MOVES)
    if census.finished:
        games, plies = (ENDLESS, "") if census.repeats else (census.games, census.longest)
        return name, settings, "exact", census.positions, games, round(census.branching, 2), plies
    sample = take_sample(game, most_moves=_SAMPLE_MOVES)
    basis = f"estimate from {len(sample.depths):,} random games"
    guess = ENDLESS if sample.repeats or census.repeats else games_text(sample)
    return name, settings, basis, "", guess, round(sample.branching, 1), round(sample.depth)


def _table() -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame([size_row(*game) for game in _GAMES], columns=list(COLUMNS))


REPORTS = [
    Report(
        "game-sizes.csv",
        "Each game's positions, games, branching factor and plies: exact counts with the longest "
        "game, or estimates with the mean length of random play.",
        _table,
    )
]
