"""The values of a sweep, against its first parameter."""

from collections.abc import Sequence

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from lpgames.core.display import cell_text, visible
from lpgames.core.numbers import as_fraction
from lpgames.errors import InputError
from lpgames.reporting.figures import literal, new_figure

_MOST_MARKED = 60
_MOST_IN_LEGEND = 16


def sweep_figure(frame: pd.DataFrame, swept: Sequence[str], title: str) -> Figure:
    """Draw a line for each setting of the further parameters, or else for each player.

    A point that failed leaves a gap.
    """
    across, *further = swept
    figure, (panel,) = new_figure()
    try:
        places = frame[across].map(lambda value: float(as_fraction(value)))
        panel.xaxis.set_major_locator(MaxNLocator("auto", integer=bool((places % 1 == 0).all())))
        frame = frame.assign(**{across: places}).sort_values(across, kind="stable")
    except InputError:
        frame = frame.assign(**{across: frame[across].map(_label)})
        panel.tick_params("x", labelrotation=30)
    values = frame.filter(regex=r"^value_\d+$")
    opposed = values.shape[1] == 2 and values.dropna().sum(axis=1).round(9).nunique() == 1
    lines = {
        f"Player {name[6:]}": (frame, name) for name in values.columns[: 1 if opposed else None]
    }
    if further:
        lines = {
            ", ".join(map("{} = {}".format, further, map(cell_text, key))): (rows, "value_1")
            for key, rows in frame.groupby(further, sort=False)
        }
    for name, (rows, column) in lines.items():
        marker = "o" if len(rows) <= _MOST_MARKED else None
        panel.plot(rows[across], rows[column], marker=marker, ms=4, label=_label(name))
    whose = " for player 1" * (values.shape[1] > 1 and (opposed or bool(further)))
    panel.set(xlabel=_label(across), ylabel=f"Value{whose}", title=_label(title))
    panel.grid(alpha=0.3)
    if 1 < len(lines) <= _MOST_IN_LEGEND:
        figure.legend(loc="outside right center", frameon=False)
    return figure


def _label(text: object) -> str:
    return literal(visible(text))
