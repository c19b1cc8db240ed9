"""``lpgames sweep``."""

from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from typing import Annotated

import typer

from lpgames.cli import arguments as shared
from lpgames.cli.terminal import print_data, warn
from lpgames.core.numbers import parse_number
from lpgames.errors import InputError, TooLargeError


def command(
    game: shared.GameName,
    over: Annotated[
        list[str],
        typer.Option(
            metavar="NAME=VALUES",
            help="FIRST:LAST[:STEP], or a,b,c, or a;b;c where a value has commas. Repeatable.",
        ),
    ],
    parameters: shared.Parameters = None,
    concept: shared.Concept = None,
    method: shared.Method = None,
    exact: shared.Exact = None,
    tolerance: shared.Tolerance = None,
    position: shared.Position = None,
    lock: shared.Lock = None,
    preferences: shared.Preferences = None,
    workers: Annotated[int | None, typer.Option(min=1, help="The most processes to use.")] = None,
    out: shared.TableFile = None,
    plot: shared.Plot = None,
) -> None:
    """Solve for each value of some parameters, into one CSV. Exit 1 if a point fails."""
    from lpgames.api.sweep import Sweep
    from lpgames.core.output import csv_text
    from lpgames.formats.tabulating import require_table_file, with_integers, write_frame

    shared.require_file(out, require_table_file, game, lock)
    shared.require_figure_file(plot, game, lock)
    swept = {name: _values(text) for name, text in shared.read_settings(over, "--over").items()}
    options = {
        "concept": concept,
        "method": method,
        "exact": exact,
        "tolerance": tolerance,
        "position": position,
        "lock": lock,
        "preferences": shared.read_matrix(preferences),
    }
    run, status = Sweep(game, swept, shared.read_settings(parameters), options), 0
    try:
        run.solve(workers)
    except KeyboardInterrupt:
        status = 130
    frame = run.frame()
    failed = int(frame.iloc[:, -1].notna().sum())
    for name in swept if out and out.suffix.lower() == ".xlsx" else ():
        with suppress(ValueError):  # A workbook should hold numbers as numbers.
            frame[name] = frame[name].astype(float)
    if out:
        write_frame(with_integers(frame), out, "Sweep")
    if plot := plot if failed < len(frame) else None:
        from lpgames.reporting.figures import save_figure
        from lpgames.reporting.sweep_figure import sweep_figure

        save_figure(sweep_figure(frame, list(swept), Path(game).name), plot)
    if not out:
        print_data(csv_text(with_integers(frame)))
    if out or plot:
        warn(f"Wrote {', '.join(str(path) for path in (out, plot) if path)}")
    if failed:
        reason = frame.iloc[:, -1].dropna().iloc[0]
        warn(f"Error: {failed:,} of {len(frame):,} points have no answer. The first: {reason}")
        raise typer.Exit(status or 1)


def _values(text: str) -> list[str]:
    """Spell out the values of a parameter, each as it would be typed after ``-p``.

    >>> _values("0.1:0.3:0.1"), _values("3,5:6"), _values("1,2;1,3"), _values("50%:75%:25%")
    (['0.1', '0.2', '0.3'], ['3', '5', '6'], ['1,2', '1,3'], ['50%', '75%'])
    """
    if ";" in text:
        return [value.strip() for value in text.split(";") if value.strip()]
    return [value for part in text.split(",") if part.strip() for value in _range(part.strip())]


def _range(text: str) -> list[str]:
    from lpgames.api.sweep import MOST_POINTS

    parts = text.split(":")
    try:
        numbers = [parse_number(part.removesuffix("%")) for part in parts]
    except InputError:
        numbers = []
    if len(parts) == 1 or not numbers:  # A colon has other uses, as in the range AA:0.5.
        return [text]
    first, last, step, *rest = *numbers, *[Fraction(1)] * (len(numbers) == 2)
    percent = {part.endswith("%") for part in parts}
    if rest or not step or (last - first) / step < 0 or len(percent) > 1:
        raise InputError(
            f"Expected FIRST:LAST or FIRST:LAST:STEP, in one unit and with a step that leads from "
            f"the first to the last, found {text!r}."
        )
    if (count := (last - first) // step + 1) > MOST_POINTS:
        raise TooLargeError(f"{text} has {count:,} values, and the limit is {MOST_POINTS:,}.")
    if count == 1 and first != last:
        raise InputError(f"The step {step} is longer than {text!r}. Write FIRST:LAST:STEP.")
    return [_typed(first + place * step) + "%" * (True in percent) for place in range(count)]


def _typed(number: Fraction) -> str:
    decimal = Decimal(number.numerator) / number.denominator
    return f"{decimal:f}" if decimal == number else str(number)
