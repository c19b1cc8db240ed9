"""Sparse linear systems, solved to the last digits by iterative refinement.

Small systems are factorised. Large ones try BiCGSTAB first, which is quick where play mixes well
and a factorisation would fill in. Where it stalls, the graph is long and thin, and factorises well.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy.sparse import csr_array, eye_array
from scipy.sparse.linalg import LinearOperator, bicgstab, splu

from lpgames.core.arrays import Array, Floats, Ints
from lpgames.core.compiled import kernel
from lpgames.errors import CertificationError, flag
from lpgames.numerics.markov.connectivity import components
from lpgames.numerics.markov.process import Process

_LARGEST_DENSE = 100
_ALWAYS_FACTORISED = 1000
_KRYLOV_STEPS = 100
_KRYLOV_ROUNDS = 8
_NOISE = 1e-15


def solve_transient(chain: Process) -> Floats:
    """Solve ``values = rewards + transitions @ values`` for a chain that ends from every state."""
    if chain.size <= _LARGEST_DENSE:
        matrix = np.eye(chain.size) - chain.transitions.toarray()
        return _refined(lambda right: np.linalg.solve(matrix, right), matrix, chain.rewards)
    system = csr_array(eye_array(chain.size, format="csr") - chain.transitions)
    if chain.size <= _ALWAYS_FACTORISED:
        return solve_sparse(system, chain.rewards)
    substitute = partial(_substitute, components(chain).order, *chain.arrays[1:])
    sweep = LinearOperator(system.shape, lambda right: substitute(right.ravel()), dtype=np.float64)
    return solve_sparse(system, chain.rewards, sweep)


def solve_sparse(system: csr_array, right: Floats, preconditioner: Any = None) -> Floats:
    """Solve ``system @ x = right``, for a vector or for each column of a matrix."""
    if len(right) > _ALWAYS_FACTORISED:
        columns = []
        for column in right.reshape(len(right), -1).T:
            if (solved := _krylov(system, column, preconditioner)) is None:
                break
            columns.append(solved)
        else:
            return np.stack(columns, axis=1).reshape(right.shape)
    return _refined(None, system, right)


def _refined(solve: Callable[[Floats], Any] | None, system: Any, right: Floats) -> Floats:
    try:
        solve = solve or splu(system.tocsc()).solve
        first: Floats = solve(right)
        return np.asarray(first + solve(right - system @ first))
    except (RuntimeError, np.linalg.LinAlgError):
        raise CertificationError(
            f"Play ends too rarely for floating point. `solve {flag('exact')}` works in fractions."
        ) from None


def _krylov(system: csr_array, right: Floats, preconditioner: Any) -> Floats | None:
    solved, before = np.zeros(len(right)), np.inf
    for _ in range(_KRYLOV_ROUNDS):
        residual = right - system @ solved
        error, noise = abs(residual).max(), _NOISE * abs(solved).max()
        if error <= noise:
            return solved
        if not error < before / 100:
            return solved if error <= 30 * noise else None
        with np.errstate(all="ignore"):
            goal = max(1e-9, noise / error / 10)
            step, _ = bicgstab(
                system, residual / error, rtol=goal, maxiter=_KRYLOV_STEPS, M=preconditioner
            )
        solved, before = solved + error * step, error
    return None


@kernel
def _substitute(order: Ints, rows: Array, targets: Array, weights: Floats, right: Floats) -> Floats:
    """Solve the chain without its edges back to the anchors."""
    solved = np.zeros(len(right))
    for state in order:
        total = right[state]
        for entry in range(rows[state], rows[state + 1]):
            total += weights[entry] * solved[targets[entry]]
        solved[state] = total
    return solved
