"""Take a game, a policy or a heuristic from the user's own Python file. This runs the file."""

import re
import sys
import traceback
import uuid
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from lpgames.errors import InputError, unknown_name
from lpgames.formats.text import located

_REFERENCE = re.compile(r"(.+\.py)(?::([^/\\]*))?")
_files_run: set[str] = set()


def is_code_reference(text: str) -> bool:
    """Tell whether a text points into a Python file.

    >>> is_code_reference("my.py:greedy"), is_code_reference("greedy.csv")
    (True, False)
    """
    return bool(_REFERENCE.fullmatch(text))


def load_object(reference: str) -> Any:
    """Give the object that ``my.py:name`` names. Several names from one file share one module."""
    parts = _REFERENCE.fullmatch(reference)
    if not parts or not parts[2]:
        raise InputError(f"Expected a file and a name in it, as in my.py:name, not {reference!r}.")
    path = Path(parts[1])
    if not path.is_file():
        raise InputError(f"Cannot read {path}: there is no such file.")
    module = _run(path.resolve(), path.read_bytes())
    if not hasattr(module, parts[2]):
        defined = [
            name
            for name, value in vars(module).items()
            if getattr(value, "__module__", None) == module.__name__
        ]
        raise unknown_name(f"name in {path}", parts[2], defined)
    return getattr(module, parts[2])


def describe_user_error(error: BaseException) -> str | None:
    """Say where in the user's file an error arose. None if it passed through no such file.

    >>> describe_user_error(ValueError("raised elsewhere")) is None
    True
    """
    frames = traceback.walk_tb(error.__traceback__)
    places = [(frame.f_code.co_filename, line) for frame, line in frames]
    for file, line in reversed(places):
        if file in _files_run:
            return located(file, line, f"{type(error).__name__}: {error}".removesuffix(": "))
    return None


@cache
def _run(path: Path, source: bytes) -> ModuleType:
    module = ModuleType(f"{path.stem}_{uuid.uuid4().hex[:8]}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module  # Dataclasses and pickle look their module up here.
    sys.path.append(str(path.parent))  # The file may import its neighbours, as a script does.
    _files_run.add(str(path))
    try:
        exec(compile(source, path, "exec", dont_inherit=True), vars(module))
    except SyntaxError as error:
        raise InputError(located(error.filename or path, error.lineno or 1, error.msg)) from error
    except Exception as error:
        raise InputError(describe_user_error(error) or f"Cannot run {path}: {error}.") from error
    finally:
        sys.path.remove(str(path.parent))
    return module
