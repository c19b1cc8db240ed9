"""The commands, and how errors become exit statuses."""

import atexit
import gc
import io
import sys
from collections.abc import Sequence
from importlib import import_module

import typer

from lpgames.cli.feedback import feedback
from lpgames.cli.interrupt import interruptible
from lpgames.cli.terminal import warn
from lpgames.errors import CertificationError, LpgamesError

COMMANDS = [
    "list",
    "show",
    "check-rules",
    "solve",
    "sweep",
    "table",
    "verify",
    "inspect",
    "evaluate",
    "advise",
    "search",
    "play",
    "match",
    "export",
    "report",
    "equities",
    "fit",
]

_OBJECTS_BETWEEN_COLLECTIONS = 100_000


def build_app(names: Sequence[str] = COMMANDS) -> typer.Typer:
    """Gather these commands. Each takes time to import and to build."""
    app = typer.Typer(
        help="Solve games by linear programming, and prove the answers.",
        callback=lambda: None,  # Without one, a lone command would lose its name.
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    for name in names:
        app.command(name)(import_module(f"lpgames.cli.{name.replace('-', '_')}").command)
    return app


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command. Exit 1 when a check fails, and 2 for bad input or a refusal."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    if arguments is None:
        # Imports make many objects and little garbage, and nothing needs collecting at the exit.
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        atexit.register(gc.freeze)
    words = sys.argv[1:] if arguments is None else arguments
    app = build_app([word for word in words[:1] if word in COMMANDS] or COMMANDS)
    try:
        with interruptible(), feedback():
            app(arguments, prog_name="lpgames")
    except (LpgamesError, OSError) as error:
        warn(f"Error: {error}")
        sys.exit(1 if isinstance(error, CertificationError) else 2)
    except Exception as error:
        from lpgames.formats.user_code import describe_user_error

        if (description := describe_user_error(error)) is None:
            raise
        warn(f"Error: {description}")
        sys.exit(2)
