"""What a Markov chain earns: in total, and on average in the long run."""

import numpy as np
from scipy.sparse import csr_array, diags_array, eye_array

from lpgames.core.arrays import Bools, Floats, Ints
from lpgames.errors import UnsupportedError
from lpgames.numerics.markov.connectivity import can_reach, components, reachable
from lpgames.numerics.markov.linear import solve_sparse, solve_transient
from lpgames.numerics.markov.process import Process

_NO_GAIN = 1e-13
_LONGEST_RUN_OF_CHANCE = 2**12


def closed_classes(chain: Process) -> Ints:
    """Label the classes that play never leaves. A state outside all of them gets -1."""
    if chain.leaks.all():
        return np.full(chain.size, -1)
    labels = components(chain).labels()
    origins = np.repeat(labels, np.diff(chain.transitions.indptr))
    is_open = np.zeros(chain.size, bool)
    is_open[origins[origins != labels[chain.transitions.indices]]] = True
    is_open[labels[chain.leaks]] = True
    return np.where(is_open[labels], -1, labels)


def ending_at(chain: Process, states: Bools, payoffs: Floats | float = 0.0) -> Process:
    """Make a chain end at `states`."""
    if not states.any():
        return chain
    transitions = csr_array(diags_array((~states).astype(np.float64)) @ chain.transitions)
    rewards = chain.rewards.copy()
    rewards[states] = payoffs
    return Process(chain.offsets, transitions, rewards)


def total_reward(chain: Process) -> tuple[Floats, Bools]:
    """Give the expected sum of the rewards, and the states of the closed classes.

    A closed class without rewards is worth 0. One with rewards makes the sum infinite wherever it
    can be reached, or NaN if the sum swings for ever.
    """
    classes = closed_classes(chain)
    closed = classes >= 0
    values = solve_transient(ending_at(chain, closed))
    if not chain.rewards[closed].any():
        return values, closed
    columns = zip(np.atleast_2d(values.T), np.atleast_2d(chain.rewards.T), strict=True)
    for totals, rewards in columns:
        paid = closed & np.isin(classes, classes[rewards != 0])
        gains = long_run(chain.paying(rewards))[0]
        noise = _NO_GAIN * abs(rewards[closed]).max()
        rises = can_reach(chain, paid & (gains >= -noise))
        falls = can_reach(chain, paid & (gains <= noise))
        totals[rises], totals[falls], totals[rises & falls] = np.inf, -np.inf, np.nan
    return values, closed


def reached_from(chain: Process, start: int) -> tuple[Process, Ints, int]:
    """Keep what play can reach. Give that chain, its states' old numbers, and its start."""
    reached = np.flatnonzero(reachable(chain, start))
    part = chain.within(reached, np.zeros_like(chain.rewards))[0]
    return part, reached, int(reached.searchsorted(start))


def visits(chain: Process, start: int) -> Floats:
    """Give the expected discounted visits to each state. A closed class ends the count."""
    part, reached, start = reached_from(chain, start)
    flow = ending_at(part, closed_classes(part) >= 0).transitions
    counts, first = np.zeros(chain.size), (np.arange(part.size) == start).astype(np.float64)
    counts[reached] = solve_transient(Process(part.offsets, csr_array(flow.T), first))
    return counts


def long_run(chain: Process) -> tuple[Floats, Floats]:
    """Give each state's gain, the reward per step in the long run, and its bias.

    They satisfy ``gain = P @ gain`` and ``gain + bias = rewards + P @ bias``, and the bias is 0 at
    the first state of each closed class.
    """
    classes = closed_classes(chain)
    closed = classes >= 0
    members = np.flatnonzero(closed)
    gain = bias = np.zeros(0)
    if count := len(members):
        _, firsts, which = np.unique(classes[members], return_index=True, return_inverse=True)
        free = np.ones(count)
        free[firsts] = 0
        # The class's gain is the unknown in place of its first state's bias.
        system = (eye_array(count) - chain.transitions[members][:, members]) @ diags_array(free)
        system += csr_array((np.ones(count), (np.arange(count), firsts[which])), (count, count))
        solved = solve_sparse(csr_array(system), chain.rewards[members])
        gain, bias = solved[firsts[which]], solved * free
    gains = solve_transient(ending_at(chain.paying(np.zeros(chain.size)), closed, gain))
    return gains, solve_transient(ending_at(chain.paying(chain.rewards - gains), closed, bias))


def skip_chance(process: Process, chance: Bools) -> Process:
    """Let every row run on through the `chance` states, so that each step is one decision."""
    transitions, rewards = process.transitions, process.rewards
    through, stay = diags_array(chance * 1.0), diags_array(~chance * 1.0)
    for _ in range(_LONGEST_RUN_OF_CHANCE.bit_length()):
        if (transitions @ (chance * 1.0)).max() < 1e-18:
            return Process(process.offsets, csr_array(transitions @ stay), rewards)
        onward = through @ transitions[process.offsets[:-1]] + stay
        rewards = rewards + transitions @ (through @ rewards[process.offsets[:-1]])
        transitions = csr_array(transitions @ onward)
    raise UnsupportedError("Chance can move for ever, so there is no reward per decision.")
