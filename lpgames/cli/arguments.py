"""Arguments and options that several commands share."""

import os
from collections.abc import Callable
from fractions import Fraction
from pathlib import Path
from typing import Annotated, Any

import typer

from lpgames.core.numbers import parse_number
from lpgames.errors import InputError
from lpgames.game import Game

Input = str | Path | None
"""What a command reads: a file, or a GAME of any kind."""

GameName = Annotated[
    str,
    typer.Argument(
        metavar="GAME",
        help="A catalog name, a file (.csv, .xlsx, .efg, ...), my.py:Class or openspiel:NAME.",
    ),
]
Parameters = Annotated[
    list[str] | None,
    typer.Option("-p", "--parameter", metavar="NAME=VALUE", help="Set a parameter. Repeatable."),
]
Labels = Annotated[
    bool | None,
    typer.Option(
        "--labels/--no-labels", help="Whether a CSV table has a header and a label column."
    ),
]
Position = Annotated[
    str | None, typer.Option("--from", metavar="POSITION", help="Start from this position.")
]
Roll = Annotated[str | None, typer.Option(help="What the dice show, where chance moves next.")]
Exact = Annotated[
    bool | None, typer.Option("--exact/--float", help="Force fractions, or prefer floats.")
]
Tolerance = Annotated[
    float | None, typer.Option(help="The widest bounds to accept, in the game's unit.")
]
Depth = Annotated[int | None, typer.Option(help="The plies that a search looks ahead.")]
Seconds = Annotated[float | None, typer.Option(help="The time for each search.")]
TableFile = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Ends in .csv, .xlsx, .html, .md or .tex.")
]
Rationality = Annotated[
    float | None, typer.Option(help="For qre: how sharply players respond to payoffs.")
]
Concept = Annotated[
    str | None,
    typer.Option(help="What is sought, if not Nash: pure, sequential, qre, correlated, ..."),
]
Method = Annotated[str | None, typer.Option(help="The method. `lpgames show GAME` lists them.")]
Seed = Annotated[int | None, typer.Option(min=0, help="The seed for all that is random.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]
Plot = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Draw a figure, as .png, .svg, .pdf or .jpg.")
]
Lock = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Hold this file's information sets fixed.")
]
Preferences = Annotated[
    str | None,
    typer.Option(
        metavar="MATRIX",
        help="How much each player cares about each one's result: 1,1,0;1,1,0;0,0,1.",
    ),
]


def read_matrix(text: str | None) -> list[list[Fraction]] | None:
    """Read rows that are split by semicolons, and entries that are split by commas or spaces."""
    if text is None:
        return None
    try:
        rows = (row.replace(",", " ").split() for row in text.split(";") if row.strip())
        return [[parse_number(entry) for entry in row] for row in rows]
    except InputError as error:
        raise InputError(f"In the matrix {text!r}: {error}.") from None


def require_folder(folder: Path | None) -> None:
    """Refuse, before the work begins, a folder that could not take the results."""
    if folder is None:
        return
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise InputError(f"Cannot write to {folder}: {nearest} is not a writable folder.")


def require_not_input(output: Path | None, *inputs: Input) -> None:
    """Refuse to write over a file that the command reads."""
    if output is None or not output.exists():
        return
    for name in map(str, filter(None, inputs)):
        path = Path(name.rpartition(":")[0] if ".py:" in name else name)
        if path.exists() and path.samefile(output):
            raise InputError(f"{output} is an input of this command. Write to another place.")


def require_run_folder(folder: Path | None, *inputs: Input) -> None:
    """Refuse, before the work begins, a folder where a run would replace a user's file."""
    require_folder(folder)
    if folder is not None and folder.exists():
        from lpgames.formats.saving import replaced_files

        for path in replaced_files(folder):
            require_not_input(path, *inputs)


def require_file(path: Path | None, check_ending: Callable[[Path], object], *inputs: Input) -> None:
    """Refuse, before the work begins, a file that could not take a result."""
    if path is not None:
        require_not_input(path, *inputs)
        check_ending(path)
        require_folder(path.parent)


def require_figure_file(path: Path | None, *inputs: Input) -> None:
    """Refuse, before the work begins, a file that could not take a figure."""
    if path is not None:
        from lpgames.reporting.figures import require_figure_format

        require_file(path, require_figure_format, *inputs)


def open_game(name: str, parameters: list[str] | None, labels: bool | None = None) -> Game:
    """Load the game that a command names."""
    from lpgames.formats.loading import load

    settings: dict[str, Any] = {"labels": labels, **read_settings(parameters)}
    return load(name, **settings)


def read_settings(given: list[str] | None, option: str = "-p") -> dict[str, str]:
    """Read each ``NAME=VALUE`` that followed an option."""
    settings: dict[str, str] = {}
    for setting in given or []:
        key, equals, value = setting.partition("=")
        if not equals:
            raise InputError(f"Expected {option} NAME=VALUE, found {setting!r}.")
        if key.strip() in settings:
            raise InputError(f"The parameter {key.strip()!r} is set twice.")
        settings[key.strip()] = value.strip()
    return settings
