"""The arrays of a decision process, from lists, `numpy.matrix` or any sparse format."""

from typing import Any

import numpy as np
from scipy import sparse

from lpgames.core.arrays import Array, Floats, Ints
from lpgames.errors import InputError


def as_vector(numbers: Array) -> Array:
    """Take a single row or column as a vector, since `numpy.matrix` has no vectors."""
    return numbers.ravel() if numbers.ndim == 2 and 1 in numbers.shape else numbers


def as_floats(given: Any, name: str) -> Floats:
    """Give a dense array of floats."""
    try:
        return np.asarray(given.toarray() if hasattr(given, "toarray") else given, np.float64)
    except (TypeError, ValueError):
        raise InputError(f"The {name} must be a rectangular array of numbers.") from None


def as_sparse(given: Any, name: str) -> sparse.csr_array:
    """Give a sparse matrix of floats."""
    cells: Any = given if sparse.issparse(given) else as_floats(given, name)
    if cells.ndim != 2:
        raise InputError(f"Expected a matrix of {name}, found the shape {cells.shape}.")
    return sparse.csr_array(cells, dtype=np.float64)


def head(given: Any) -> list[Any]:
    """Give a list of a sequence's first item, or an empty one."""
    given = np.asarray(given) if isinstance(given, np.matrix) else given
    return list(given[:1]) if isinstance(given, list | tuple | np.ndarray) else []


def one_per_action(given: Any, name: str) -> list[sparse.csr_array]:
    """Give a square matrix for each action."""
    matrices = [as_sparse(part, name) for part in given] if head(given) else []
    if not matrices or {part.shape for part in matrices} != {(matrices[0].shape[0],) * 2}:
        raise InputError(f"Expected the {name} as a square matrix for each action, all one size.")
    return matrices


def as_indices(given: Any, count: int) -> Ints:
    """Give `count` indices of states or of actions."""
    indices = as_vector(np.asarray(given))
    if indices.shape != (count,) or indices.dtype.kind not in "iu" or (indices < 0).any():
        raise InputError(f"Give {count} state indices and {count} action indices, counted from 0.")
    return indices.astype(np.int64)


def misfit(rewards: Any, transitions: Any, expected: str) -> InputError:
    """Build the error for shapes that do not go together."""
    return InputError(
        f"The rewards and transitions have the shapes {rewards.shape} and {transitions.shape}. "
        f"Expected {expected}."
    )
