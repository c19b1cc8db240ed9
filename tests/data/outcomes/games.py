"""Small games of the kinds that users write."""

from dataclasses import dataclass
from fractions import Fraction

from lpgames import Chance, Decision, Simultaneous, Terminal


@dataclass(frozen=True)
class RarelyHidden:
    """Matching pennies, one time in a hundred."""

    def start(self):
        return ()

    def turn(self, state):
        if not state:
            return Chance([("play", Fraction(1, 100)), ("skip", Fraction(99, 100))])
        if state == ("skip",):
            return Terminal((0, 0))
        if len(state) < 3:
            return Decision(len(state) - 1, ["heads", "tails"], "coin")
        return Terminal((1, -1) if state[1] == state[2] else (-1, 1))

    def play(self, state, action):
        return (*state, action)


@dataclass(frozen=True)
class Cournot:
    """Two firms choose their quantities at once."""

    def start(self):
        return ()

    def turn(self, state):
        if not state:
            return Simultaneous([range(5), range(5)])
        return Terminal([own * (6 - sum(state)) for own in state])

    def play(self, state, action):
        return action


@dataclass(frozen=True)
class Nim:
    """Take one or two of five sticks. The last stick wins."""

    def start(self):
        return 5, 0

    def turn(self, state):
        sticks, mover = state
        if not sticks:
            return Terminal((1, -1) if mover else (-1, 1))
        return Decision(mover, range(1, min(sticks, 2) + 1))

    def play(self, state, action):
        return state[0] - action, 1 - state[1]
