"""The built-in games, as readable rules.

>>> from lpgames.catalog import Leduc
>>> game_class("leduc") is Leduc
True
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

from lpgames.errors import unknown_name

if TYPE_CHECKING:
    from lpgames.catalog.bear_off import BearOff as BearOff
    from lpgames.catalog.cant_stop import CantStop as CantStop
    from lpgames.catalog.checkers import Checkers as Checkers
    from lpgames.catalog.goofspiel import Goofspiel as Goofspiel
    from lpgames.catalog.holdem import Holdem as Holdem
    from lpgames.catalog.hypergammon import Hypergammon as Hypergammon
    from lpgames.catalog.kalah import Kalah as Kalah
    from lpgames.catalog.leduc import Leduc as Leduc
    from lpgames.catalog.liars_dice import LiarsDice as LiarsDice
    from lpgames.catalog.one_card_poker import OneCardPoker as OneCardPoker
    from lpgames.catalog.othello import Othello as Othello
    from lpgames.catalog.pig import Pig as Pig
    from lpgames.catalog.push_fold import PushFold as PushFold
    from lpgames.catalog.river import River as River
    from lpgames.catalog.shut_the_box import ShutTheBox as ShutTheBox
    from lpgames.catalog.soccer import Soccer as Soccer
    from lpgames.catalog.tic_tac_toe import TicTacToe as TicTacToe
    from lpgames.catalog.yahtzee import Yahtzee as Yahtzee

FamilyName: TypeAlias = Literal[
    "trees", "graphs", "dice", "pig_trio", "poker", "push_fold", "cant_stop", "yahtzee", "boards"
]


class Entry(NamedTuple):
    """A built-in game's class, and the families that serve it, in the order they are asked."""

    class_name: str
    families: tuple[FamilyName, ...]


# Each game lives in the module of its name, which is imported on first use.
GAMES = {
    "one-card-poker": Entry("OneCardPoker", ("poker", "trees")),
    "leduc": Entry("Leduc", ("trees",)),
    "liars-dice": Entry("LiarsDice", ("trees",)),
    "push-fold": Entry("PushFold", ("push_fold",)),
    "river": Entry("River", ("poker", "trees")),
    "holdem": Entry("Holdem", ("poker", "trees")),
    "cant-stop": Entry("CantStop", ("cant_stop", "graphs")),
    "shut-the-box": Entry("ShutTheBox", ("dice", "trees")),
    "yahtzee": Entry("Yahtzee", ("yahtzee", "graphs")),
    "pig": Entry("Pig", ("pig_trio", "dice", "trees")),
    "bear-off": Entry("BearOff", ("dice",)),
    "hypergammon": Entry("Hypergammon", ("dice",)),
    "soccer": Entry("Soccer", ("graphs",)),
    "goofspiel": Entry("Goofspiel", ("graphs", "trees")),
    "tic-tac-toe": Entry("TicTacToe", ("graphs", "trees")),
    "checkers": Entry("Checkers", ("boards",)),
    "kalah": Entry("Kalah", ("boards",)),
    "othello": Entry("Othello", ("boards",)),
}
_NAMES = {entry.class_name: name for name, entry in GAMES.items()}


def game_class(name: str) -> Any:
    """Look up a game's class by its catalog name."""
    if name not in GAMES:
        raise unknown_name("game", name, GAMES)
    return getattr(import_module(f"{__name__}.{name.replace('-', '_')}"), GAMES[name].class_name)


def catalog_name(game: object) -> str | None:
    """Give a built-in game's name. A subclass has none, since its rules may differ."""
    name = _NAMES.get(type(game).__name__)
    return name if name and type(game) is game_class(name) else None


def __getattr__(class_name: str) -> Any:
    if class_name not in _NAMES:
        raise AttributeError(f"module {__name__!r} has no attribute {class_name!r}")
    return game_class(_NAMES[class_name])


def __dir__() -> list[str]:
    return [*globals(), *_NAMES]
