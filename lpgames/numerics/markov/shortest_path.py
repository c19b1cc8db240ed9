"""Rewrite a process, whose reward is maximised, so that play can end from every state.

Two things stand in the way. Play may *idle* for ever in a loop without rewards, which is worth 0:
each such loop becomes one state, with the option to stop. And a state may be *doomed*, with no way
to end for sure: its value is infinite, so the others may not enter it.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, vstack

from lpgames.core.arrays import Bools, Floats, Ints
from lpgames.numerics.markov.connectivity import end_components, ways_to
from lpgames.numerics.markov.process import Process, grouped


class ShortestPath(NamedTuple):
    """The new process, each old state's place in it, and which old states are doomed or may idle.

    The doomed are given the option to stop, so that a reward that grows among them shows.
    """

    process: Process
    places: Ints
    doomed: Bools
    idle: Bools


def as_shortest_path(process: Process) -> ShortestPath:
    """Merge the idle loops, and cut off the doomed states."""
    places, inside = end_components(process, process.rewards == 0)
    merged = merge_end_components(process, places, inside, np.zeros(process.size))
    doomed = _doomed(merged)
    kept = doomed[merged.sources] | ~merged.enters(doomed)
    sources, stops = merged.sources[kept], np.flatnonzero(doomed)
    if len(stops):
        rewards = np.append(merged.rewards[kept], np.zeros(len(stops)))
        merged = _with_stops(sources, merged.transitions[kept], stops, rewards)
    idle = np.isin(places, places[process.sources[inside]])
    return ShortestPath(merged, places, doomed[places], idle)


def merge_end_components(process: Process, labels: Ints, inside: Bools, worth: Floats) -> Process:
    """Make one state of each end component. Staying in it becomes a stop that pays its `worth`."""
    size = process.size
    merge = csr_array((np.ones(size), labels, np.arange(size + 1)), (size, labels.max() + 1))
    stops = np.unique(labels[process.sources[inside]])
    rewards = np.append(process.rewards[~inside], worth[stops])
    moves = process.transitions[~inside] @ merge
    return _with_stops(labels[process.sources[~inside]], moves, stops, rewards)


def _with_stops(sources: Ints, transitions: csr_array, stops: Ints, rewards: Floats) -> Process:
    nowhere = csr_array((len(stops), transitions.shape[1]))
    return grouped(np.append(sources, stops), csr_array(vstack([transitions, nowhere])), rewards)


def _doomed(process: Process) -> Bools:
    doomed = np.zeros(process.size, bool)
    while True:
        stuck = ways_to(process, process.leaks, ~process.enters(doomed)) < 0
        if (stuck == doomed).all():
            return doomed
        doomed = stuck
