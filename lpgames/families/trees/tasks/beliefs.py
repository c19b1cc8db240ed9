"""Search for trembles that make a profile sequential, or for a threat that no belief supports.

Both are only guesses: `Play` judges them. If neither is found, the question stays open.
"""

from collections.abc import Iterator, Mapping

import numpy as np
from gmpy2 import exp, log, mpq

from lpgames.core.arrays import Floats
from lpgames.core.exact import Rational
from lpgames.core.stopwatch import importing
from lpgames.errors import CertificationError
from lpgames.families.trees.verify.credibility import Play, Trembles
from lpgames.numerics.lp import Program, nonzeros
from lpgames.numerics.rational_lp import matrix_game, unit_range
from lpgames.numerics.simplex import solve_exactly

MOST_TREMBLES = 500
"""The search gives up if beliefs that matter depend on more unplayed moves."""

_STARTS = 12
_CEILINGS = [-1.0, -4.0, -12.0, -40.0]
"""The trembles' logarithms are pushed below each in turn, since beliefs must survive the limit."""


def refutations(play: Play) -> Iterator[str]:
    """Name the sets at which one action, or else a mix, beats the claim whatever is believed."""
    for index in range(len(play.choices)):
        excesses = np.array(play.excesses(index), dtype=object)
        if not (excesses > 0).any(axis=0).all():
            continue
        mix: Mapping[int, Rational] = {int(excesses.min(axis=1).argmax()): 1}
        if not play.refutation(index, mix):
            mix = nonzeros(solve_exactly(matrix_game(unit_range(excesses)[0])).primal[:-1])
        if sentence := play.refutation(index, mix):
            yield sentence


def supporting_trembles(play: Play, hint: Mapping[int, float] | None = None) -> Trembles | None:
    """Try equal trembles, then the logarithms in `hint`, then random starts."""
    if not any(play.sequential_faults({})):
        return {}
    search = _Search(play)
    if not 0 < len(search.moves) <= MOST_TREMBLES:
        return None
    for logs in search.guesses(hint):
        for negligible in (1e-11, 1e-6):
            trembles = search.trembles(logs, negligible)
            if trembles and not any(play.sequential_faults(trembles)):
                return trembles
    return None


class _Search:
    """The sets whose belief matters. It is a softmax of sums of the trembles' logarithms."""

    def __init__(self, play: Play) -> None:
        open_sets = [
            extremes
            for index, extremes in enumerate(play.extremes)
            if len(extremes) > 1 and max(map(max, play.excesses(index))) > 0
        ]
        self.moves = sorted({m for extremes in open_sets for one in extremes for m in one.unplayed})
        self._sets = []
        for extremes in open_sets if len(self.moves) <= MOST_TREMBLES else ():
            slips = np.array(
                [[int(move in one.unplayed) for move in self.moves] for one in extremes]
            )
            weights = np.array([float(log(one.weight)) for one in extremes])
            gains = np.array([one.gains for one in extremes], dtype=float)
            self._sets.append((slips, weights, gains / np.maximum(abs(gains).max(axis=0), 1e-300)))

    def _beliefs(self, logs: Floats) -> Iterator[Floats]:
        for slips, weights, _ in self._sets:
            scores = slips @ logs + weights
            yield (odds := np.exp(scores - scores.max())) / odds.sum()

    def _gains(self, logs: Floats) -> Floats:
        pairs = zip(self._sets, self._beliefs(logs), strict=True)
        return np.concatenate([np.maximum(belief @ gains, 0) for (*_, gains), belief in pairs])

    def _slopes(self, logs: Floats) -> Floats:
        rows = []
        for (slips, _, gains), belief in zip(self._sets, self._beliefs(logs), strict=True):
            mean = belief @ gains
            rows.append(((gains - mean) * belief[:, None] * (mean > 0)).T @ slips)
        return np.vstack(rows)

    def guesses(self, hint: Mapping[int, float] | None) -> Iterator[Floats]:
        with importing():
            from scipy.optimize import least_squares

        generator = np.random.default_rng(0)
        starts = [
            (-3 - generator.exponential(1 + n / 4, len(self.moves)), _CEILINGS)
            for n in range(_STARTS)
        ]
        if hint:
            yield (logs := np.array([hint[move] for move in self.moves]))
            starts.insert(0, (logs, _CEILINGS[2:3]))
        for logs, ceilings in starts:
            for ceiling in ceilings:
                logs = logs + min(0, ceiling - 1 - logs.max())
                with np.errstate(all="ignore"):
                    fit = least_squares(
                        self._gains, logs, self._slopes, (-np.inf, ceiling), "dogbox",
                        ftol=1e-6, xtol=1e-15, gtol=None, max_nfev=100,
                    )  # fmt: skip
                if fit.fun.max() > 1e-5:
                    break
                yield (logs := fit.x)

    def trembles(self, logs: Floats, negligible: float) -> Trembles | None:
        """Find orders under which the nodes that count are equally rare, and none is less so."""
        rows: list[list[int]] = []
        equations: list[int] = []
        for (slips, _, _), belief in zip(self._sets, self._beliefs(logs), strict=True):
            for other in np.delete(np.arange(len(belief)), lead := belief.argmax()):
                equations += [len(rows)] * bool(belief[other] > negligible)
                rows.append((slips[lead] - slips[other]).tolist())
        # The variables are the orders less 1.
        limits = [mpq(-sum(row)) for row in rows]
        try:
            more = solve_exactly(
                Program(np.array(rows), limits, [-1] * len(logs), equations)
            ).primal
        except CertificationError:
            return None
        return {move: (1 + more[at], exp(logs[at])) for at, move in enumerate(self.moves)}
