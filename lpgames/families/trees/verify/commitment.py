"""Judge a leader's commitment and the follower's reply."""

from fractions import Fraction

from lpgames.core.numbers import Number
from lpgames.core.results import Verdict
from lpgames.core.verdicts import profile_verdict


def commitment_verdict(profile: Verdict, leader: int, ceiling: Fraction, sign: int = 1) -> Verdict:
    """Rework the verdict on a two-player profile for a leader who cannot go back on their word.

    The follower must still play a best reply. The leader's payoff is held against `ceiling`, a
    bound from `payoff_ceiling` on all outcomes in which the follower does so. A `sign` of -1
    words the payoffs as costs.

    >>> profile = Verdict(values=(3, 1), best_responses=(4, 1), tolerance=0.0)
    >>> commitment_verdict(profile, 0, Fraction(7, 2)).problems[0]
    'Player 1 gains 0.5 by a better commitment, which earns 3.5.'
    """
    if profile.values is None or profile.best_responses is None:
        return profile
    best = list(profile.best_responses)
    best[leader] = ceiling

    def explain(player: int, gain: Number) -> str:
        way = "commitment" if player == leader else "reply"
        return (
            f"Player {player + 1} gains {float(gain):.6g} by a better {way}, "
            f"which {'earns' if sign > 0 else 'costs'} {float(sign * best[player]):.12g}."
        )

    tolerance = profile.tolerance or 0.0
    return profile_verdict(
        profile.values, best, None, tolerance, explain, profile.notes, exact=True
    )
