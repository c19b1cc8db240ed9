"""Lay out a game's payoff table, or the deals behind one of its cells, as a DataFrame or a file."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from lpgames.catalog.table import TableGame, numbered
from lpgames.core.arrays import Array, Floats
from lpgames.core.exact import rational
from lpgames.core.numbers import Number, as_fraction, fraction_text
from lpgames.core.output import write_csv
from lpgames.core.progress import log
from lpgames.core.rules import Rules, situation
from lpgames.errors import InputError, UnsupportedError
from lpgames.families.trees.solve.normal_form import named_table, normal_form
from lpgames.families.trees.verify.game_tree import GameTree
from lpgames.formats.documents import ENDINGS, require_ending, write_document
from lpgames.formats.sections import Section
from lpgames.formats.unfolding import game_title
from lpgames.game import Action, Chance, Decision, Game

if TYPE_CHECKING:
    import pandas as pd


def note_costs(game: Game) -> None:
    """Tell the user if the numbers that were written have the other sign than the game's own."""
    if Rules(game).minimizes:
        log.info("This game counts costs. They are written as negative payoffs.")


def table_of(game: Game, *, reduced: bool) -> TableGame:
    """Give a game's own table or its normal form, with its title and its players' names."""
    if type(game) is TableGame:
        table = game
    else:
        table = replace(named_table(game, reduced=reduced), title=game_title(game))
    if table.players < 2:
        raise UnsupportedError(
            "A payoff table has two players or more, and this game has 1. "
            "`lpgames export GAME FILE.nfg` writes the normal form for any number."
        )
    note_costs(game)
    return table


def payoff_frame(table: TableGame, *, exact: bool) -> "pd.DataFrame":
    """Give the row player's payoffs if the game is zero-sum, and otherwise pairs of payoffs.

    More than two players get the long form.
    """
    return _laid_out(table, table.fractions if exact else table.floats, tuple)


def written_frame(table: TableGame, *, exact: bool) -> "pd.DataFrame":
    """Give the table as a file holds it: whole numbers as integers, and pairs as text."""

    def written(payoff: Number) -> object:
        return fraction_text(payoff) if payoff % 1 else int(payoff)

    if exact:
        payoffs = np.asarray(np.frompyfunc(cache(written), 1, 1)(table.fractions))
    else:
        payoffs = _with_integers(table.floats)
    return _laid_out(table, payoffs, lambda pair: "({}, {})".format(*pair))


def with_integers(frame: "pd.DataFrame") -> "pd.DataFrame":
    """Turn a table's whole floats into integers, so that they are written without a point."""
    import pandas as pd

    plain = frame.copy()
    for place in np.flatnonzero(frame.dtypes == np.float64).tolist():
        cells = _with_integers(frame.iloc[:, place].to_numpy())
        plain.isetitem(place, pd.Series(cells, frame.index, dtype=object).array)
    return plain


def _with_integers(floats: Floats) -> Array:
    cells, whole = floats.astype(object), (floats == floats.round()) & (abs(floats) < 2**53)
    cells[whole] = floats[whole].astype(np.int64).astype(object)
    return cells


def _laid_out(
    table: TableGame, payoffs: Array, paired: Callable[[tuple[Any, Any]], object]
) -> "pd.DataFrame":
    import pandas as pd

    if table.players > 2:
        columns = {f"payoff_{player}": own.ravel() for player, own in enumerate(payoffs, 1)}
        return strategy_columns(table).assign(**columns)
    cells: Any = payoffs[0]
    if table.constant_sum != 0:
        rows = zip(*payoffs.tolist(), strict=True)
        cells = [list(map(paired, zip(*pair, strict=True))) for pair in rows]
    return pd.DataFrame(cells, index=table.labels[0], columns=table.labels[1])


def strategy_columns(table: TableGame) -> "pd.DataFrame":
    """List the cells of a table, one a row, by each player's strategy."""
    import pandas as pd

    players = [f"player_{number}" for number in numbered(table.players)]
    return pd.DataFrame(product(*table.labels), columns=players)


def write_frame(
    frame: "pd.DataFrame", path: str | Path, title: str, players: Sequence[str] = ()
) -> None:
    """Write one table in the format that the file's ending names. A pipe or a device gets CSV."""
    if require_table_file(path) == ".csv":
        write_csv(frame, path)
    else:
        write_document("", [Section(title, frame=frame, players=players)], path)


def require_table_file(path: str | Path) -> str:
    """Give the ending of a file that is to take a table, or refuse it."""
    is_stream = Path(path).is_fifo() or Path(path).is_char_device() or str(path) == "/dev/stdout"
    return ".csv" if is_stream else require_ending(path, (".csv", *ENDINGS))


def deal_frame(
    game: Game, strategies: Sequence[str | int], *, reduced: bool, exact: bool
) -> "pd.DataFrame":
    """List the leaves that play can reach under one pure strategy a player."""
    import pandas as pd

    form = normal_form(game, reduced=reduced)
    if len(strategies) != len(form.players):
        raise InputError(f"Name one strategy for each of the {len(form.players)} players.")
    choices = [
        pure.actions(_position(form.table.labels[player], strategies[player], player))
        for player, pure in enumerate(form.players)
    ]
    columns = ["probability", "cards", "actions", "payoff", "contribution"]
    frame = pd.DataFrame(_deals(game, choices), columns=columns)
    note_costs(game)
    return frame if exact else frame.astype(dict.fromkeys([columns[0], *columns[3:]], float))


def _position(labels: Sequence[str], strategy: str | int, player: int) -> int:
    if strategy in labels:
        return labels.index(strategy)
    if str(strategy).isdecimal() and 1 <= int(strategy) <= len(labels):
        return int(strategy) - 1
    raise InputError(
        f"Player {player + 1} has no strategy {strategy!r}. Give a label from the table, such as "
        f"{labels[0]!r}, or a position from 1 to {len(labels):,}."
    )


def _deals(game: Game, choices: Sequence[dict[Hashable, Action]]) -> Iterator[tuple[Any, ...]]:
    tree = GameTree(game)
    pending: list[Any] = [(tree.root(), rational(1), (), ())]
    while pending:
        node, chance, cards, actions = pending.pop()
        if isinstance(turn := node.turn, Decision):
            action = choices[turn.player][situation(node.state, turn)]
            pending.append((tree.child(node, action), chance, cards, (*actions, str(action))))
        elif isinstance(turn, Chance):
            for outcome, share in reversed(tree.outcomes(node, turn)):
                dealt = (*cards, str(outcome))
                pending.append((tree.child(node, outcome), chance * share, dealt, actions))
        else:
            share = as_fraction(chance)
            payoff = tree.rules.sign * as_fraction(tree.payoffs(node, turn)[0])
            yield share, " ".join(cards), "/".join(actions), payoff, share * payoff
