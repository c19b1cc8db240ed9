"""What can go wrong. The command exits 1 for a `CertificationError` and 2 for the rest."""

from collections.abc import Iterable
from difflib import get_close_matches


class LpgamesError(Exception):
    """The base of every error that lpgames raises on purpose."""


class InputError(LpgamesError, ValueError):
    """A file, parameter or argument is wrong."""


class RulesError(InputError):
    """A game's rules break the protocol."""


class UnsupportedError(LpgamesError):
    """The input is sound, but the request does not apply to it."""


class TooLargeError(UnsupportedError):
    """The work would pass a stated limit."""


class NotApplicableError(UnsupportedError):
    """This family of methods does not serve the game or the request. A later family may."""


class HiddenInformationError(NotApplicableError):
    """The method needs a game in which nothing is hidden."""


class ImperfectRecallError(UnsupportedError):
    """The method needs players who remember what they knew and did."""


class CertificationError(LpgamesError):
    """No answer could be proven, or two methods disagree."""


_FLAGS = {"position": "from", "all_equilibria": "all", "confirmed": "yes"}


def flag(keyword: str) -> str:
    """Spell a keyword argument as the command line does, for a message.

    >>> flag("cross_check"), flag("position")
    ('--cross-check', '--from')
    """
    return f"--{_FLAGS.get(keyword, keyword).replace('_', '-')}"


def unknown_name(kind: str, name: object, known: Iterable[str]) -> InputError:
    """Build the error for a name that is not among `known`, with the nearest one.

    >>> print(unknown_name("method", "sequnce", ["sequence", "normal"]))
    Unknown method 'sequnce'. Did you mean 'sequence'? Choose from: sequence, normal.
    """
    names = list(known)
    if not names:
        return InputError(f"Unknown {kind} {name!r}: there are none to choose from.")
    nearest = get_close_matches(str(name).lower(), names, n=1, cutoff=0.5)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    return InputError(f"Unknown {kind} {name!r}.{hint} Choose from: {', '.join(names)}.")


def missing_extra(extra: str, purpose: str) -> UnsupportedError:
    """Build the error for an optional dependency that is not installed."""
    from importlib.metadata import requires

    marked = (line.partition(";") for line in requires("lpgames") or ())
    packages = " ".join(f'"{name.strip()}"' for name, _, marker in marked if repr(extra) in marker)
    return UnsupportedError(
        f"{purpose} needs the {extra!r} extra. Install it with: pip install {packages}"
    )
