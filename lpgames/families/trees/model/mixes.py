"""Mixed strategies in a payoff table, as lists of probabilities and as policies."""

from collections.abc import Sequence
from fractions import Fraction

from lpgames.catalog.table import TableGame
from lpgames.core.arrays import Ints
from lpgames.core.claims import Policy
from lpgames.core.numbers import Number, as_fraction


def table_policy(
    table: TableGame, mixes: Sequence[Sequence[Number]], *, exact: bool = True
) -> Policy:
    """Name the entries of a mix for each player."""
    return tuple(
        {table.start(): dict(zip(names, map(as_fraction if exact else float, mix), strict=True))}
        for names, mix in zip(table.labels, mixes, strict=True)
    )


def pure_mixes(table: TableGame, cell: Ints) -> list[list[Fraction]]:
    """Give the mixes that always play one cell."""
    shares, sizes = (Fraction(0), Fraction(1)), table.payoffs.shape[1:]
    return [[shares[s == at] for s in range(n)] for at, n in zip(cell.tolist(), sizes, strict=True)]
