"""Judge a logit equilibrium by the residual of its fixed point.

The residual is the largest distance of a probability from its logit response. A high rationality
magnifies any rounding in a claim. So unless a tolerance is given, a claim passes if it is within
`rounding` of the response to payoffs that are within what that rounding could do to them.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import gmpy2
import numpy as np

from lpgames.catalog.table import TableGame
from lpgames.core.arrays import Array, Floats
from lpgames.core.exact import Rational
from lpgames.core.results import Verdict
from lpgames.core.verdicts import first_few, unjudged
from lpgames.families.trees.model.names import player_title
from lpgames.families.trees.verify.credibility import Play
from lpgames.families.trees.verify.table import pure_payoffs

_SELDOM = 1e-4
"""Beliefs at a set that is reached less often rest on digits that a claim may lack."""
_ROUNDS = 8


class Reply(NamedTuple):
    """One information set: its claimed `shares`, and each action's gain and range of payoffs."""

    who: str
    where: str
    actions: Sequence[object]
    shares: Floats
    gains: Floats
    ranges: Floats
    doubtful: bool = False


def table_replies(table: TableGame, mixes: Sequence[Array]) -> Iterator[Reply]:
    """Give each player's reply in a table."""
    for player, (names, mix) in enumerate(zip(table.labels, mixes, strict=True)):
        exact = table.payoffs.size < 2000 or abs(table.floats[player]).min() > 1e3
        worths = pure_payoffs(table, player, mixes, exact=exact)
        played = [np.arange(len(own)) if own is mix else np.flatnonzero(own) for own in mixes]
        met = np.moveaxis(table.floats[player][np.ix_(*played)], player, 0).reshape(len(mix), -1)
        gains = (worths - worths.max()).astype(float)
        who = player_title(table, player)
        yield Reply(who, "start", names, mix.astype(float), gains, np.ptp(met, axis=1))


def tree_replies(play: Play, rationality: float) -> Iterator[Reply]:
    """Give each agent's reply. A probability of 0 stands for its own tiny logit response."""
    trembles: dict[int, tuple[Rational, Rational]] = {}
    for _ in range(_ROUNDS):
        beliefs = play.beliefs(trembles)
        gains = [
            play.gains(at, belief) for (at, _), belief in zip(play.choices, beliefs, strict=True)
        ]
        trembles = {
            move: (0, gmpy2.exp(min(-20, max(-1e15, rationality * (gain - max(own))))))
            for (infoset, _), own in zip(play.choices, gains, strict=True)
            for move, gain in zip(infoset.moves, own, strict=True)
            if not play.probability[move]
        }
        if not trembles:
            break
    arrivals = play.arrivals({})
    for (infoset, nodes), belief, own in zip(play.choices, beliefs, gains, strict=True):
        shares = [play.probability[move] for move in infoset.moves]
        ranges = [play.payoff_range(infoset.player, belief, at) for at in range(len(shares))]
        reach = sum(arrivals[node][1] for node in nodes if not arrivals[node][0][1])
        if len(nodes) > 1:  # Rounding moves a belief the more, the less often it is needed.
            ranges = [size / max(reach, _SELDOM) for size in ranges]
        mix, gain, size = np.array([shares, own, ranges], dtype=float)
        who, where = play.where(infoset)
        doubtful = len(nodes) > 1 and reach < _SELDOM
        yield Reply(who, where, infoset.actions, mix, gain, size, doubtful)


@np.errstate(divide="ignore", over="ignore")
def judge_replies(
    replies: Sequence[Reply], rationality: float, tolerance: float | None, rounding: float
) -> Verdict:
    """Compare each reply with the logit response."""
    problems: list[str] = []
    doubts: list[str] = []
    residual = 0.0
    blur = rounding * min(sum(len(reply.shares) for reply in replies), 100) ** 0.5
    for who, where, actions, shares, gains, ranges, doubtful in replies:
        scores = rationality * (gains - gains.max())
        response = np.exp(scores) / np.exp(scores).sum()
        residual = max(residual, (errors := abs(shares - response)).max())
        if tolerance is None:
            slack = rationality * blur * ranges
            least = np.log(np.maximum(shares - rounding, 0)) - np.maximum(scores + slack, -1e300)
            passes = least.max() <= (np.log(shares + rounding) - (scores - slack)).min()
        else:
            passes = errors.max() <= tolerance
        if not passes:
            at = int(errors.argmax())
            (doubts if doubtful and tolerance is None else problems).append(
                f"{who} plays {str(actions[at])!r} at {where!r} with {shares[at]:.9g}, but the "
                f"logit response is {response[at]:.9g}."
            )
    details = {"rationality": rationality, "residual": float(residual)}
    verdict = Verdict(first_few(problems, "information sets"), tolerance=tolerance, details=details)
    if doubts:
        why = "Play seldom gets there, so its beliefs need more digits than may be given."
        return unjudged(verdict, f"{doubts[0]} {why}")
    return verdict
