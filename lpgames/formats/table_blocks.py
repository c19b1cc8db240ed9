"""Cut a sheet where it holds one matrix a player, one below the other or side by side."""

from itertools import pairwise

from lpgames.catalog.doubts import MATRICES, ZERO_SUM, DoubtError
from lpgames.formats.sheets import Row
from lpgames.formats.table_cells import is_payoff
from lpgames.formats.table_layout import used_columns


def sized_blocks(rows: list[Row], layout: str | None) -> list[list[Row]]:
    """Find two matrices below a line with their size, as lrsnash and its kin take them."""
    top = next((at for at, (_, cells) in enumerate(rows) if _holds_payoffs(cells)), 0)
    (line, size), rest = rows[top], rows[top + 1 :]
    if len(size) != 2 or len(rest) < 2 or layout not in (None, "matrices"):
        return []
    height, width = (cell.rstrip(",;") for cell in size)
    if any(str(len(cells)) != width for _, cells in rest):
        return []
    set_apart, half = rest[0][0] > line + 1, len(rest) // 2
    if set_apart and height == str(len(rest)) and layout is None:
        doubt = "the first line may be the table's size. If it is, remove it"
        raise DoubtError(doubt, ("layout=zero-sum", "if it holds payoffs"))
    if half < 2 or len(rest) % 2 or height != str(half):
        return []
    if not set_apart and layout is None:
        raise DoubtError("the first line may be the size of two matrices", MATRICES, ZERO_SUM)
    return [rest[:half], rest[half:]]


def titled_blocks(rows: list[Row]) -> list[list[Row]]:
    """Cut wherever text comes between rows of payoffs."""
    numeric = [at for at, (_, cells) in enumerate(rows) if _holds_payoffs(cells)]
    return _cut(rows, [above + 1 for above, below in pairwise(numeric) if below > above + 1])


def spaced_blocks(rows: list[Row]) -> list[list[Row]]:
    """Cut at empty rows between payoffs, or else at the empty columns in the middle."""
    cuts = [
        at
        for at, (above, below) in enumerate(pairwise(rows), 1)
        if below[0] > above[0] + 1 and _holds_payoffs(above[1])
    ]
    if cuts:
        return _cut(rows, cuts)
    gaps = [right for left, right in pairwise(used_columns(rows[-2:])) if right > left + 1]
    if len(gaps) != 1:
        return []
    sides = (slice(gaps[0]), slice(gaps[0], None))
    return [
        [(line, _trimmed(cells[side])) for line, cells in rows if any(cells[side])]
        for side in sides
    ]


def halves(rows: list[Row]) -> list[list[Row]]:
    """Cut in the middle."""
    return _cut(rows, [len(rows) // 2]) if len(rows) > 1 else []


def _holds_payoffs(cells: list[str]) -> bool:
    return len(cells) > 1 and is_payoff(cells[-1])


def _cut(rows: list[Row], cuts: list[int]) -> list[list[Row]]:
    return [rows[first:last] for first, last in pairwise([0, *cuts, len(rows)])] if cuts else []


def _trimmed(cells: list[str]) -> list[str]:
    return cells[: max(place for place, cell in enumerate(cells, 1) if cell)]
