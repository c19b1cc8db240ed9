"""Read a table by the game's own states."""

from collections.abc import Iterator, Mapping
from itertools import product
from typing import TYPE_CHECKING

import numpy as np

from lpgames.catalog.pig import Pig, PigState
from lpgames.core.arrays import Floats
from lpgames.core.numbers import Number
from lpgames.families.pig_trio.model.trio_table import TrioTable
from lpgames.families.pig_trio.verify.table import turn_choices

if TYPE_CHECKING:
    import pandas as pd


def turn_of(game: Pig, state: PigState) -> list[int]:
    """Give what each seat needs, less 1, from the mover on."""
    return [game.goal - 1 - state.scores[(state.player + seat) % 3] for seat in range(3)]


def choices(game: Pig, table: TrioTable, state: PigState) -> Floats:
    """Give the worth of rolling, of holding and of the policy, to each player."""
    by_seat = turn_choices(table, *turn_of(game, state))[state.turn_total]
    return np.asarray(np.roll(by_seat, state.player, axis=1))


def covers(game: Pig, table: TrioTable, state: object) -> bool:
    """Tell whether the table has this decision."""
    if not isinstance(state, PigState) or state.rolling:
        return False
    turn = turn_of(game, state)
    return 0 <= state.turn_total <= turn[0] and 0 <= min(turn) <= max(turn) < len(table.values)


class TrioStrategy(Mapping[PigState, Mapping[str, Number]]):
    """One player's part of a table."""

    def __init__(self, game: Pig, table: TrioTable, player: int) -> None:
        self.game, self.table, self.player = game, table, player

    def __getitem__(self, state: PigState) -> dict[str, Number]:
        if not covers(self.game, self.table, state) or state.player != self.player:
            raise KeyError(state)
        hold = self.table.shares.item(
            self.table.codes(*turn_of(self.game, state))[state.turn_total]
        )
        return {"roll": 1 - hold, "hold": hold} if state.turn_total else {"roll": 1.0}

    def __iter__(self) -> Iterator[PigState]:
        goal, player = self.game.goal, self.player
        for scores in product(range(goal - len(self.table.values), goal), repeat=3):
            yield from (PigState(scores, player, total) for total in range(goal - scores[player]))

    def __len__(self) -> int:
        return self.table.holds.size


def values_frame(game: Pig, table: TrioTable) -> "pd.DataFrame":
    """List the start of each turn of player 1. The other players' turns are rotations of these."""
    import pandas as pd

    scores = product(range(game.goal - len(table.values), game.goal), repeat=3)
    names = [game.state_name(PigState(each)) for each in scores]
    return pd.DataFrame({"state": names, "value": table.values[::-1, ::-1, ::-1, 0].ravel()})
