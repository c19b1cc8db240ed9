"""What the checks of one street and of several read from the rules, and do with their rounding."""

from dataclasses import replace
from fractions import Fraction

from lpgames.catalog.betting import BettingGame, Node
from lpgames.core.results import Verdict


def leaf_payoffs(game: BettingGame, leaf: Node, player: int) -> tuple[Fraction, Fraction]:
    """Give the payoff of a fold or a tie, and what a win adds to it or a loss takes away."""
    if leaf.folder is not None:
        return game.payoffs(leaf, 1 - leaf.folder)[player], Fraction(0)
    tie = game.payoffs(leaf, None)[player]
    return tie, game.payoffs(leaf, player)[player] - tie


def widened(verdict: Verdict, rounding: float) -> Verdict:
    """Allow for rounding in the bounds, if there are any."""
    if verdict.bounds is None:
        return verdict
    lower, upper = verdict.bounds
    return replace(verdict, bounds=(lower - rounding, upper + rounding))
