"""One turn of Can't Stop as arrays, taken straight from the readable rules."""

from collections.abc import Iterator, Sequence
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from lpgames.catalog.cant_stop_moves import MARKERS, Markers, advance, offers
from lpgames.core.arrays import Floats, Ints


class TurnGraph(NamedTuple):
    """The states of a turn. State 0 has no markers, and every move leads to a later state.

    An *offer* is a set of moves that a roll can give. Several turns may share the arrays, one
    after another; `options` count from the first state of their own turn.

    Attributes
    ----------
    columns, steps
        By state and marker: its column's index, and its steps. An unused marker has no steps.
    busts
        By state: the chance that a roll has no move.
    first_offer, chances
        Where each state's offers begin, and the chance of each.
    first_option, options
        Where each offer's moves begin, and the state that each leads to.
    """

    columns: Ints
    steps: Ints
    busts: Floats
    first_offer: Ints
    chances: Floats
    first_option: Ints
    options: Ints


def placements(remaining: Sequence[int]) -> list[Markers]:
    """List the states of a turn, in the order of `turn_graph`.

    >>> placements((1, 0, 1))
    [(), ((2, 1),), ((4, 1),), ((2, 1), (4, 1))]
    """
    spots = [[(c, step + 1) for step in range(left)] for c, left in enumerate(remaining, start=2)]

    def placed(count: int) -> Iterator[Markers]:
        for marked in combinations(spots, count):
            yield from product(*marked)

    return [markers for count in range(MARKERS + 1) for markers in placed(count)]


def turn_graph(*turns: tuple[int, ...]) -> TurnGraph:
    """Lay out the turns of anchors, each given by the steps that remain in its columns."""
    marked: list[Markers] = []
    busts: list[float] = []
    chances: list[float] = []
    options: list[int] = []
    first_offer, first_option = [0], [0]
    for remaining in turns:
        places = {markers: place for place, markers in enumerate(placements(remaining))}
        for markers in places:
            marked.append((*markers, *((2, 0),) * (MARKERS - len(markers))))
            busts.append(0.0)
            for moves, chance in offers(remaining, markers):
                if moves:
                    options += [places[advance(markers, move)] for move in moves]
                    first_option.append(len(options))
                    chances.append(chance)
                else:
                    busts[-1] = chance
            first_offer.append(len(chances))
    columns, steps = np.array(marked).transpose(2, 0, 1).copy()
    return TurnGraph(
        columns - 2,
        steps,
        np.array(busts),
        np.array(first_offer),
        np.array(chances, np.float64),
        np.array(first_option),
        np.array(options, np.int64),
    )
