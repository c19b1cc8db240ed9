"""Lay out a game's payoff table, or the deals behind one of its cells, as a DataFrame."""

from collections.abc import Hashable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from lpgames.catalog.table import TableGame
from lpgames.core.exact import rational
from lpgames.core.numbers import as_fraction, fraction_text
from lpgames.core.progress import log
from lpgames.core.rules import Rules, situation
from lpgames.errors import InputError, UnsupportedError
from lpgames.families.trees.solve.normal_form import normal_form
from lpgames.families.trees.verify.game_tree import GameTree
from lpgames.game import Action, Chance, Decision, Game

if TYPE_CHECKING:
    import pandas as pd


def note_costs(game: Game) -> None:
    """Tell the user if the numbers that were written have the other sign than the game's own."""
    if Rules(game).minimizes:
        log.info("This game counts costs. They are written as negative payoffs.")


def payoff_frame(game: Game, *, reduced: bool, exact: bool) -> "pd.DataFrame":
    """Give the row player's payoffs if the game is zero-sum, and otherwise pairs of payoffs."""
    import pandas as pd

    table = game if type(game) is TableGame else normal_form(game, reduced=reduced).table
    if table.players != 2:
        raise UnsupportedError(
            f"A payoff table has two players, and this game has {table.players}. "
            "`lpgames export GAME FILE.nfg` writes the normal form for any number."
        )
    first, second = table.fractions if exact else table.floats
    cells: Any = first
    if table.constant_sum != 0:
        cells = [
            list(zip(*rows, strict=True))
            for rows in zip(first.tolist(), second.tolist(), strict=True)
        ]
    note_costs(game)
    return pd.DataFrame(cells, index=table.labels[0], columns=table.labels[1])


def pair_text(cell: object) -> object:
    """Write a pair of payoffs as a table file holds it, and leave a single payoff as it is."""
    if not isinstance(cell, tuple):
        return cell
    return f"({', '.join(repr(x) if isinstance(x, float) else fraction_text(x) for x in cell)})"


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
