"""Searches of a process's graph: components, anchors, what can reach what, and end components."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order

from lpgames.core.arrays import Array, Bools, Ints
from lpgames.core.compiled import kernel
from lpgames.numerics.markov.process import Process

_UNSEEN, _OPEN, _FINISHED, _PLACED = 0, 1, 2, 3


class Components(NamedTuple):
    """The strongly connected components, from last to first.

    Component ``c`` is ``order[bounds[c]:bounds[c + 1]]``. In `order`, each state comes after all of
    its successors except the `anchors`, which cut every cycle.
    """

    order: Ints
    bounds: Ints
    anchors: Bools

    def labels(self) -> Ints:
        """Give each state's component."""
        labels = np.empty_like(self.order)
        labels[self.order] = np.repeat(np.arange(len(self.bounds) - 1), np.diff(self.bounds))
        return labels


def components(process: Process, first: int = 0) -> Components:
    """Search depth first from the state `first`, then from any that it left out."""
    offsets, rows, targets, _ = process.arrays
    return Components(*_tarjan(rows[offsets], targets, first))


@kernel
def _tarjan(edges: Array, targets: Array, first: int) -> tuple[Ints, Ints, Bools]:
    size = len(edges) - 1
    status, anchors = np.zeros(size, np.int8), np.zeros(size, np.bool_)
    number, low = np.zeros(size, np.int32), np.zeros(size, np.int32)
    path, waiting, cursor = np.zeros(size, np.int32), np.zeros(size, np.int32), edges.copy()
    order, bounds = np.zeros(size, np.int64), np.zeros(size + 1, np.int64)
    seen = held = found = 0
    for shift in range(size):
        path[0] = (first + shift) % size
        depth = 0 if status[path[0]] == _UNSEEN else -1
        while depth >= 0:
            state = path[depth]
            if status[state] == _UNSEEN:
                status[state], number[state], low[state] = _OPEN, seen, seen
                seen += 1
            target = _next_unseen(state, edges, targets, cursor, status, low, anchors)
            if target >= 0:
                depth += 1
                path[depth] = target
                continue
            status[state], waiting[held] = _FINISHED, state
            held, depth = held + 1, depth - 1
            if low[state] == number[state]:
                held = _place(waiting, held, number, status, order, bounds, found)
                found += 1
    return order, bounds[: found + 1], anchors


@kernel
def _next_unseen(
    state: int,
    edges: Array,
    targets: Array,
    cursor: Array,
    status: Array,
    low: Array,
    anchors: Bools,
) -> int:
    """Pass over the edges to known states. An edge back into the open path marks an anchor."""
    while cursor[state] < edges[state + 1]:
        target: int = targets[cursor[state]]
        if status[target] == _UNSEEN:
            return target
        if status[target] != _PLACED:
            low[state] = min(low[state], low[target])
            anchors[target] |= status[target] == _OPEN
        cursor[state] += 1
    return -1


@kernel
def _place(
    waiting: Array, held: int, number: Array, status: Array, order: Ints, bounds: Ints, found: int
) -> int:
    """Move the component whose root just finished from `waiting` to `order`."""
    left = held - 1
    while left > 0 and number[waiting[left - 1]] > number[waiting[held - 1]]:
        left -= 1
    for place in range(left, held):
        order[bounds[found] + place - left] = waiting[place]
        status[waiting[place]] = _PLACED
    bounds[found + 1] = bounds[found] + held - left
    return left


def reachable(process: Process, start: int) -> Bools:
    """Tell which states play can reach from `start`."""
    offsets, rows, targets, weights = process.arrays
    edges = csr_array((weights, targets, rows[offsets]), (process.size, process.size))
    found = np.zeros(process.size, bool)
    found[breadth_first_order(edges, start, return_predecessors=False)] = True
    return found


def ways_to(process: Process, goals: Bools, allowed: Bools | None = None) -> Ints:
    """Give each state an `allowed` choice that leads towards one of the `goals`, or else -1.

    The goals are choices.
    """
    allowed = np.ones(len(goals), bool) if allowed is None else allowed
    ways = np.full(process.size, -1)
    direct = np.flatnonzero(goals & allowed)[::-1]
    ways[process.sources[direct]] = direct
    _spread_backward(*_arrivals(process), process.sources, allowed, ways)
    return ways


def can_reach(process: Process, states: Bools) -> Bools:
    """Tell from where play can reach one of `states`."""
    return ways_to(process, states[process.sources]) >= 0 if states.any() else states


def _arrivals(process: Process) -> tuple[Array, Array]:
    by_target = process.transitions.tocsc()
    return by_target.indptr.astype(np.int32), by_target.indices.astype(np.int32)


@kernel
def _spread_backward(
    starts: Array, arrivals: Array, sources: Array, allowed: Bools, ways: Ints
) -> None:
    queue = [state for state in range(len(ways)) if ways[state] >= 0]
    done = 0
    while done < len(queue):
        for choice in arrivals[starts[queue[done]] : starts[queue[done] + 1]]:
            if allowed[choice] and ways[sources[choice]] < 0:
                ways[sources[choice]] = choice
                queue.append(sources[choice])
        done += 1


def end_components(process: Process, allowed: Bools | bool = True) -> tuple[Ints, Bools]:
    """Find where `allowed` choices can keep play going for ever.

    Give a label for each state, which those of one maximal end component share, and the choices
    that stay inside their end component.
    """
    inside = allowed & ~process.leaks
    if not inside.any():
        return np.arange(process.size), inside
    arrivals = _arrivals(process)
    while True:
        left = np.bincount(process.sources[inside], minlength=process.size)
        _starve(*arrivals, process.sources, inside, left)
        choices = np.flatnonzero(inside)
        rows = process.transitions[choices]
        offsets = np.searchsorted(choices, process.offsets)
        labels = components(Process(offsets, rows, process.rewards[choices])).labels()
        of_entry = np.repeat(choices, np.diff(rows.indptr))
        leaving = of_entry[labels[process.sources[of_entry]] != labels[rows.indices]]
        if not len(leaving):
            return labels, inside
        inside[leaving] = False


@kernel
def _starve(starts: Array, arrivals: Array, sources: Array, inside: Bools, left: Ints) -> None:
    """Drop each choice that may lead to a state with no choice `left`, and so on backward."""
    stack = [state for state in range(len(left)) if left[state] == 0]
    while stack:
        state = stack.pop()
        for choice in arrivals[starts[state] : starts[state + 1]]:
            if inside[choice]:
                inside[choice] = False
                left[sources[choice]] -= 1
                if left[sources[choice]] == 0:
                    stack.append(sources[choice])
