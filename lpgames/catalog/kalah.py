"""Kalah."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from lpgames.catalog.boards import (
    TRAITS,
    SearchedBoard,
    in_payoff_units,
    legal_move,
    replay,
    written_moves,
)
from lpgames.core.parameters import require_choice, require_whole
from lpgames.errors import flag
from lpgames.game import Decision, Terminal

MOST_LAYOUTS = 1.5e12
"""4 seeds in each of 6 pits can be laid out in a little under this many ways."""

_FEW_LAYOUTS = 1e7


class Board(NamedTuple):
    """Each side holds a player's pits in sowing order, then their store."""

    sides: tuple[tuple[int, ...], tuple[int, ...]]
    player: int

    @property
    def layouts(self) -> int:
        """The ways to put at most the seeds in play into the pits."""
        pits = [seeds for side in self.sides for seeds in side[:-1]]
        return math.comb(sum(pits) + len(pits), len(pits))


@dataclass(frozen=True)
class Kalah(SearchedBoard):
    """Sow seeds round a board of pits, and gather the most in your store.

    A move empties one of your pits and drops its seeds one by one into the following pits, your
    own store and your opponent's pits, but never their store. A last seed in your store earns
    another move. A last seed in an empty pit of yours goes to your store with the seeds opposite.
    When either side is empty, the rest go to their owner. The payoff is the difference of the
    stores, and each sowing is one ply.

    Each player numbers their pits from 1, the farthest from their store. A position is the moves
    so far, such as ``4 1 2``.

    Parameters
    ----------
    pits
        The pits on each side.
    seeds
        The seeds in each pit at the start.
    empty_capture
        Whether a last seed is captured even when no seeds lie opposite.

    Examples
    --------
    >>> game = Kalah()
    >>> game.state_name(game.parse_position("4 1"))
    '0 4 4 0 4 4 (5) 3 3 0 3 3 3 (0) player 2'
    """

    pits: int = 6
    seeds: int = 3
    empty_capture: bool = True

    players: ClassVar[int] = 2
    unit: ClassVar[str] = "seeds"
    traits = TRAITS

    def __post_init__(self) -> None:
        require_whole("pits", self.pits, 1, 20)
        require_whole("seeds", self.seeds, 1, 100)
        require_choice("empty_capture", self.empty_capture, True, False)

    @property
    def payoff_range(self) -> tuple[int, int]:
        return -2 * self.pits * self.seeds, 2 * self.pits * self.seeds

    def start(self) -> Board:
        side = (self.seeds,) * self.pits + (0,)
        return Board((side, side), 0)

    def turn(self, state: Board) -> Decision | Terminal:
        first, second = state.sides
        if not (any(first[:-1]) and any(second[:-1])):
            lead = sum(first) - sum(second)
            return Terminal((lead, -lead))
        own = state.sides[state.player]
        return Decision(state.player, [pit + 1 for pit in range(self.pits) if own[pit]])

    def play(self, state: Board, action: int) -> Board:
        mover, store = state.player, self.pits
        ring = [*state.sides[mover], *state.sides[1 - mover][:-1]]
        last = action - 1
        in_hand, ring[last] = ring[last], 0
        for _ in range(in_hand):
            last = (last + 1) % len(ring)
            ring[last] += 1
        opposite = 2 * store - last
        if last < store and ring[last] == 1 and (self.empty_capture or ring[opposite]):
            ring[store] += 1 + ring[opposite]
            ring[last] = ring[opposite] = 0
        own, other = tuple(ring[: store + 1]), (*ring[store + 1 :], state.sides[1 - mover][-1])
        return Board((other, own) if mover else (own, other), mover if last == store else 1 - mover)

    @in_payoff_units
    def heuristic(self, state: Board) -> int:
        """Give the difference of the stores."""
        return state.sides[0][-1] - state.sides[1][-1]

    @property
    def heuristics(self) -> dict[str, Callable[[Board], int]]:
        return {"store-difference": self.heuristic}

    def parse_move(self, state: Board, text: str) -> int:
        return int(legal_move(self, state, text))

    def parse_position(self, text: str) -> Board:
        run_together = self.pits < 10 and text.strip().isdecimal()
        moves = list(text.strip()) if run_together else written_moves(text, r"\d+")
        state: Board = replay(self, moves)
        return state

    def state_name(self, state: Board) -> str:
        sides = (f"{' '.join(map(str, side[:-1]))} ({side[-1]})" for side in state.sides)
        return f"{' '.join(sides)} player {state.player + 1}"

    def too_large(self, state: Board, *, patient: bool) -> str | None:
        if patient or state.layouts <= MOST_LAYOUTS:
            return None
        return (
            f"its seeds can lie in {state.layouts:.2g} ways, "
            f"and without {flag('confirmed')} the limit is {MOST_LAYOUTS:.2g}"
        )

    def is_small(self, state: Board) -> bool:
        return state.layouts <= _FEW_LAYOUTS

    def named_state(self, name: str) -> Board | None:
        words = name.replace("(", " ").replace(")", " ").replace("player", " ").split()
        counts = tuple(int(word) for word in words if word.isdecimal() and len(word) < 6)
        if len(counts) == 2 * self.pits + 3 and sum(counts[:-1]) == self.payoff_range[1]:
            state = Board((counts[: self.pits + 1], counts[self.pits + 1 : -1]), counts[-1] - 1)
            if state.player in (0, 1) and self.state_name(state) == name:
                return state
        return None

    def render(self, state: Board) -> str:
        first, second = state.sides
        numbers = range(1, self.pits + 1)
        return "\n".join(
            [
                "     " + "".join(f"{pit:>3} " for pit in reversed(numbers)) + "      player 2",
                "     " + "".join(f"({seeds:>2})" for seeds in reversed(second[:-1])),
                f"[{second[-1]:>2}] " + "    " * self.pits + f" [{first[-1]:>2}]",
                "     " + "".join(f"({seeds:>2})" for seeds in first[:-1]),
                "     " + "".join(f"{pit:>3} " for pit in numbers) + "      player 1",
            ]
        )
