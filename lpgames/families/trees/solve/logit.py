"""Logit equilibria (McKelvey and Palfrey, 1995 and 1998), and the Nash equilibria at their end.

At rationality L, each agent plays each move in proportion to ``exp(L * worth)``. The *principal
branch* of these fixed points starts from even play at L = 0. As L grows it approaches a Nash
equilibrium, which in a tree is sequential. A point on it is the logarithm of each probability,
and then L.
"""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import pairwise, starmap

import numpy as np

from lpgames.core.arrays import Bools, Floats
from lpgames.core.progress import task
from lpgames.core.stopwatch import importing
from lpgames.errors import CertificationError
from lpgames.families.trees.solve.agent_form import AgentForm
from lpgames.numerics.paths import correct, follow

SHARPEST = 1e11
"""The rationality, in usual payoff differences, at which floats run out of digits."""
NEGLIGIBLE = 1e-12
"""A smaller probability in a polished profile stands for 0."""

_MOST_STEPS = 20_000
_PRIORS = 8
_FIRST_POLISH = 1e3
_NEWTON_STEPS = 60
_EXACTLY = 1e-13
# The largest denominator, and how near a probability must be to a fraction that has it.
_FRACTIONS = ((100, 1e-6), (10**4, 1e-10), (10**7, 1e-14))


class Branch:
    """The logit equilibria from a prior, with each move's worth measured in `units`."""

    def __init__(self, form: AgentForm, units: Floats, prior: Floats) -> None:
        self.form, self.units, self._prior = form, units, form.normalised(prior)

    @classmethod
    def principal(cls, form: AgentForm) -> "Branch":
        """Start from even play, with one unit for all players."""
        moves = len(form.agent_of)
        return cls(form, np.full(moves, form.units.min()), np.zeros(moves))

    def __iter__(self) -> Iterator[Floats]:
        with task("Following the logit path") as advance:
            for point in follow(self._equations, np.append(self._prior, 0), _MOST_STEPS):
                if point[-1] < -1e-9:
                    return
                yield point
                advance(1)

    def _equations(self, point: Floats) -> tuple[Floats, Floats]:
        """Compare each move with its agent's likeliest, whose own row sums the probabilities."""
        form, logs, rationality = self.form, point[:-1], point[-1]
        worths, slopes = form.worths(logs)
        worths, moves = worths / self.units, np.arange(len(logs))
        jacobian = np.column_stack([slopes * (-rationality / self.units)[:, None], -worths])
        jacobian[moves, moves] += 1
        lead = (leads := form.likeliest(logs))[form.agent_of]
        residuals = logs - self._prior - (logs - self._prior)[lead]
        residuals -= rationality * (worths - worths[lead])
        jacobian -= jacobian[lead]
        shares = np.exp(logs)
        residuals[leads] = np.add.reduceat(shares, form.first) - 1
        jacobian[leads, :-1] = form.members * shares
        return residuals, jacobian

    def between(self, before: Floats, after: Floats, share: float) -> Floats:
        """Give the point that lies `share` of the way between two neighbours, to full precision."""
        chord = after - before
        normal = chord / (1 + abs(before)) ** 2
        corrected = correct(
            self._equations, before + share * chord, normal / abs(normal).max(), _EXACTLY
        )
        # Newton's method fails just where two branches cross, and there the neighbours are close.
        return corrected.point if corrected else before + share * chord

    def up_to(self, rationality: float) -> list[Floats]:
        """List the points until the branch first has this rationality, in the game's unit."""
        with importing():
            from scipy.optimize import brentq

        sought, points = rationality * self.units[0], []
        for point in self:
            points.append(point)
            if point[-1] >= sought:
                break
        else:
            raise _lost()
        if len(points) > 1:
            before, after = points[-2], points[-1]
            share = brentq(
                lambda at: self.between(before, after, at)[-1] - sought, -0.01, 1.01, xtol=1e-15
            )
            points[-1] = self.between(before, after, share)
        return points

    def best_fit(self, counts: Floats) -> tuple[list[Floats], Floats | None]:
        """List the whole branch, and give its point of greatest likelihood, if it has one."""
        with importing():
            from scipy.optimize import minimize_scalar

        points = []
        for point in self:
            points.append(point)
            if point[-1] > SHARPEST**0.7:
                break
        else:
            raise _lost()

        def misfit(point: Floats) -> float:
            return -float(counts @ self.form.normalised(point[:-1])) / float(counts.sum())

        def best_between(before: Floats, after: Floats) -> Floats:
            at = partial(self.between, before, after)
            best = minimize_scalar(
                lambda share: misfit(at(share)), bounds=(0, 1), options={"xatol": 1e-10}
            )
            return at(float(best.x))

        misfits = np.array(list(map(misfit, points)))
        dips = (misfits <= np.roll(misfits, 1)) & (misfits <= np.roll(misfits, -1))
        found = [points[0]]
        deepest: list[int] = np.flatnonzero(dips)[np.argsort(misfits[dips])[:5]].tolist()
        for at in {0, *deepest}:
            found += starmap(best_between, pairwise(points[max(at - 1, 0) : at + 2]))
        least = min(map(misfit, found))
        if misfits[0] <= least + 1e-14:
            return points, points[0]
        return points, min(found, key=misfit) if least < misfits[-1] - 1e-12 else None


def _lost() -> CertificationError:
    return CertificationError("The logit path was lost to rounding before it got that far.")


def limits(form: AgentForm, seed: int) -> Iterator[Floats]:
    """Propose the end of the principal branch, and then the ends of paths from random priors."""
    generator, branch = np.random.default_rng(seed), Branch.principal(form)
    for _ in range(_PRIORS):
        milestone, last = _FIRST_POLISH, None
        for last in branch:
            if last[-1] > milestone:
                logs, milestone = form.normalised(last[:-1]), 10 * last[-1]
                end = polished(form, logs)
                if end is not None and abs(np.exp(end) - np.exp(logs)).max() < 0.02:
                    yield end
                if last[-1] > SHARPEST:
                    break
        if last is not None:
            logs = form.normalised(last[:-1])
            yield from (end for end in (polished(form, logs), logs) if end is not None)
        branch = Branch(form, form.units, generator.normal(size=len(form.units)))


def _indifference(form: AgentForm, logs: Floats, played: Bools) -> tuple[Floats, Floats, float]:
    """Give the equations of an equilibrium on `played`, their slopes, and the largest regret."""
    worths, slopes = form.worths(logs)
    worths, shares = worths / form.units, np.exp(logs)
    slopes /= form.units[:, None]
    lead = form.likeliest(logs)
    residuals, jacobian = worths - worths[lead[form.agent_of]], slopes - slopes[lead[form.agent_of]]
    # Beside huge payoffs, an equation can hold only as closely as the probabilities are known.
    sizes = np.maximum(abs(jacobian).max(axis=1), 1)
    residuals, jacobian = residuals / sizes, jacobian / sizes[:, None]
    regret = float(residuals.max())
    residuals[lead] = np.add.reduceat(shares, form.first) - 1
    jacobian[lead] = form.members * shares
    return residuals[played], jacobian[played], regret


@np.errstate(all="ignore")
def polished(form: AgentForm, logs: Floats, held: Bools | None = None) -> Floats | None:
    """Make the moves in play equally good by Newton's method. Give None unless they are the best.

    The steps are the shortest that do, since equilibria in trees are seldom isolated. Moves that
    are not in play shift too, as beliefs depend on them. The `held` moves stay as they are.
    """
    with importing():
        from scipy.linalg import lstsq

    played, best, least, stalls = logs > np.log(NEGLIGIBLE**1.5), None, np.inf, 0
    free = np.ones(len(logs), dtype=bool) if held is None else ~held
    for _ in range(_NEWTON_STEPS):
        residuals, jacobian, regret = _indifference(form, logs, played)
        error = abs(residuals).max()
        if (
            not np.isfinite(jacobian).all()
            or (stalls := 0 if error < 0.8 * least else stalls + 1) > 2
        ):
            break
        if error < least:
            best, least = logs if max(error, regret) < 1e-10 else None, error
        if error < 1e-16:
            break
        step = lstsq(jacobian * free, residuals, cond=1e-14, lapack_driver="gelsy")[0]
        logs = logs - step / max(1, abs(step).max() / 3)
    return best


def fractions_near(form: AgentForm, logs: Floats) -> Iterator[tuple[list[Fraction], Floats]]:
    """Guess rational profiles at or beside an equilibrium. Give each with its logarithms."""
    for start in [*_pinned(form, logs), logs]:
        shares, tried = np.exp(start), None
        for largest, near in _FRACTIONS:
            simple = [Fraction(share).limit_denominator(largest) for share in shares]
            close = abs(np.array(simple, dtype=float) - shares).max() < near
            if close and simple != tried and (form.totals(np.array(simple)) == 1).all():
                yield (tried := simple), start


def _pinned(form: AgentForm, logs: Floats) -> list[Floats]:
    """In a continuum, move to where the free probabilities are simple fractions."""
    from scipy.linalg import null_space, qr

    played = logs > np.log(NEGLIGIBLE)
    slopes = _indifference(form, logs, played)[1][:, played]
    ways = null_space(slopes / np.exp(logs[played]), rcond=1e-8)
    if not ways.size:
        return []
    chosen = np.flatnonzero(played)[qr(ways.T, pivoting=True)[2][: ways.shape[1]]]
    for largest in (12, 100, 1000):
        moved = logs.copy()
        simple = [float(Fraction(np.exp(logs[at])).limit_denominator(largest)) for at in chosen]
        moved[chosen] = np.log(np.maximum(simple, NEGLIGIBLE**2))
        if (end := polished(form, moved, np.isin(np.arange(len(logs)), chosen))) is not None:
            return [end]
    return []
