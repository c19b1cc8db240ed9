"""How large a game is: exact counts where they are cheap, and otherwise a labelled estimate."""

import math

from lpgames.core.census import Census, Sample, survey
from lpgames.core.family import Problem
from lpgames.driver.families import Families
from lpgames.game import Game

ENDLESS = "no limit (positions repeat)"

_LONGEST_COUNT = 10**18


def game_size(game: Game) -> dict[str, int | str]:
    """Measure a game, in about a second, or a few for an exact count.

    Returns
    -------
    dict
        Figures by label. Every whole number is an exact count. A label that ends in
        ``(estimate)`` has a figure from seeded random play.

    Examples
    --------
    >>> from lpgames.catalog import Kalah, TicTacToe
    >>> size = game_size(TicTacToe())
    >>> size["positions"], size["games"]
    (5478, 255168)
    >>> "games (estimate)" in game_size(Kalah())
    True
    """
    known = next(filter(None, (family.size() for family in Families(Problem(game)))), {})
    found = survey(game)
    measured = _counts(found) if isinstance(found, Census) else _estimates(found)
    counted = {*known, *(f"{label} (estimate)" for label in known)}
    return known | {label: figure for label, figure in measured.items() if label not in counted}


def _counts(census: Census) -> dict[str, int | str]:
    counts: dict[str, int | str] = {"positions": census.positions}
    if census.information_sets:
        counts["information sets"] = len(census.information_sets)
    if census.repeats:
        counts["games"] = ENDLESS
    else:
        short = census.games < _LONGEST_COUNT
        counts["games"] = census.games if short else power_text(math.log10(census.games), digits=3)
        counts["plies in the longest game"] = census.longest
    return counts | {"branching factor": f"{census.branching:,.2f}"}


def _estimates(sample: Sample) -> dict[str, int | str]:
    depth = f"{'about' if sample.all_ended else 'over'} {sample.depth:,.0f} plies"
    estimates: dict[str, int | str] = {
        "branching factor (estimate)": f"about {sample.branching:,.1f}",
        "depth (estimate)": depth,
    }
    if sample.repeats:
        estimates["games"] = ENDLESS
    elif sample.all_ended:
        estimates["games (estimate)"] = games_text(sample)
    count = len(sample.depths)
    return estimates | {"estimated from": f"{count:,} random game{'s' * (count > 1)}"}


def games_text(sample: Sample) -> str:
    """Word the estimated number of games, no more firmly than the sample allows."""
    count = power_text(sample.games_exponent)
    return f"about {count}{' or far more' * sample.rough}"


def power_text(exponent: float, *, digits: int = 1) -> str:
    """Write ten to the power `exponent`, which may be past the range of floats.

    >>> power_text(400.5), power_text(2.999), power_text(5.4068, digits=3)
    ('3e400', '1e3', '2.55e5')
    """
    mantissa, carry = f"{10 ** (exponent % 1):.{digits - 1}e}".split("e")
    return f"{mantissa}e{math.floor(exponent) + int(carry)}"
