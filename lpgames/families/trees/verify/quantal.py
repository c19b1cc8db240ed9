"""Judge a logit equilibrium by the residual of its fixed point.

The residual is the largest distance of a probability from its logit response. A high rationality
magnifies any rounding in a claim. So unless a tolerance is given, a claim passes if it is within
`ROUNDING` of the response to payoffs that are within what that rounding could do to them.
"""

from collections.abc import Iterator, Sequence
from functools import reduce
from typing import NamedTuple

import gmpy2
import numpy as np
from gmpy2 import mpq

from lpgames.catalog.table import TableGame
from lpgames.core.arrays import Array, Floats
from lpgames.core.exact import Rational
from lpgames.core.results import Verdict
from lpgames.core.tolerances import ROUNDING
from lpgames.core.verdicts import first_few, unjudged
from lpgames.families.trees.model.names import player_title
from lpgames.families.trees.verify.credibility import Play
from lpgames.families.trees.verify.table import pure_payoffs

_SELDOM = 1e-4
"""Beliefs at a set that is reached less often rest on digits that a claim may lack."""
_ROUNDS = 8
_FAINT = 25
"""A probability of 0 may hide a response as small as exp(-_FAINT), which then counts as in play."""


class Reply(NamedTuple):
    """One information set: its claimed `shares`, and each action's gain and its sensitivity."""

    who: str
    where: str
    actions: Sequence[object]
    shares: Floats
    gains: Floats
    sensitivities: Floats
    doubtful: bool = False


def table_replies(table: TableGame, mixes: Sequence[Array], rationality: float) -> Iterator[Reply]:
    """Give each player's reply in a table."""
    shares = [mix.astype(float) for mix in mixes]
    gains, margins = [], []
    for player, own in enumerate(table.floats):
        exact = table.payoffs.size < 2000 or abs(own).min() > 1e3
        worths = pure_payoffs(table, player, mixes, exact=exact)
        # What a player gets whatever they do must neither blur a gain nor excuse one.
        margins.append((rows := np.moveaxis(own, player, 0)) - rows[worths.argmax()])
        others = reversed(shares[:player] + shares[player + 1 :])
        gains.append(worths - worths.max() if exact else reduce(np.dot, others, margins[-1]))
    gains = [gain.astype(float) for gain in gains]
    played = [
        (mix > 0) | (rationality * gain > -_FAINT) for mix, gain in zip(shares, gains, strict=True)
    ]
    for player, names in enumerate(table.labels):
        met = margins[player][np.ix_(range(len(names)), *played[:player], *played[player + 1 :])]
        who, ranges = player_title(table, player), np.ptp(met.reshape(len(names), -1), axis=1)
        yield Reply(who, "start", names, shares[player], gains[player], ranges)


def tree_replies(play: Play, rationality: float, *, with_slopes: bool) -> Iterator[Reply]:
    """Give each agent's reply. A probability of 0 stands for its own tiny logit response.

    Sensitivities take a walk for each action, so they are left at 0 unless `with_slopes` is set.
    """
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
    faint = {
        node: mpq(trembles[move][1])
        for node, move in enumerate(play.histories.move)
        if move in trembles and trembles[move][1] > gmpy2.exp(-_FAINT)
    }
    for (infoset, nodes), belief, own in zip(play.choices, beliefs, gains, strict=True):
        shares = [play.probability[move] for move in infoset.moves]
        reach = sum(arrivals[node][1] for node in nodes if not arrivals[node][0][1])
        likely = {node: weight for node, weight in belief.items() if weight}
        sensitivities = [0] * len(shares)
        for action in range(len(shares)) if with_slopes else ():
            slope, spread = play.sensitivity(infoset.player, likely, action, faint)
            # Rounding moves a belief the more, the less often it is needed.
            sensitivities[action] = slope + spread / max(reach, _SELDOM)
        mix, gain, size = np.array([shares, own, sensitivities], dtype=float)
        who, where = play.where(infoset)
        doubtful = len(nodes) > 1 and reach < _SELDOM
        yield Reply(who, where, infoset.actions, mix, gain, size, doubtful)


@np.errstate(divide="ignore", over="ignore")
def judge_replies(replies: Sequence[Reply], rationality: float, tolerance: float | None) -> Verdict:
    """Compare each reply with the logit response."""
    problems: list[str] = []
    doubts: list[str] = []
    residual = 0.0
    blur = ROUNDING * min(sum(len(reply.shares) for reply in replies), 100) ** 0.5
    for who, where, actions, shares, gains, sensitivities, doubtful in replies:
        scores = rationality * (gains - gains.max())
        response = np.exp(scores) / np.exp(scores).sum()
        residual = max(residual, (errors := abs(shares - response)).max())
        if tolerance is None:
            slack = rationality * blur * sensitivities
            least = np.log(np.maximum(shares - ROUNDING, 0)) - np.maximum(scores + slack, -1e300)
            passes = least.max() <= (np.log(shares + ROUNDING) - (scores - slack)).min()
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
