"""The fitted duel against exact play, in endgames that either player may well win."""

import random
from functools import cache
from itertools import product

import numpy as np
import pytest

import lpgames
from lpgames.catalog import CantStop
from lpgames.catalog.cant_stop_moves import ROLL, STOP, Dice, advance
from lpgames.families.cant_stop.solve.fitted.policy import FittedPolicy
from lpgames.families.cant_stop.solve.fitted.slots import lay_out, place, place_of
from lpgames.families.cant_stop.solve.fitted.turn import Turn, settle
from lpgames.families.cant_stop.solve.turn_graph import placements

DUEL = CantStop(players=2)


def sudden_death(start):
    """Solve, last board first, a duel in which each has two columns and the next one wins.

    The package's solver takes minutes on any such duel that is in doubt.
    """
    tops = [DUEL.remaining(start._replace(player=player)) for player in range(2)]
    rooms = [list(product(*(range(min(n, 1), n + 1) for n in top))) for top in tops]
    numbers = [{room: number for number, room in enumerate(own)} for own in rooms]
    # By the player who has stopped, their room and the other's. The last row is for a win.
    costs = [np.zeros((len(rooms[p]) + 1, len(rooms[1 - p])), np.float32) for p in range(2)]

    @cache
    def shape(player, room):
        slots = lay_out(np.array(room))
        ends = np.full(place(0, 0, len(slots.column)), -1)
        for markers in placements(room):
            left = tuple(n - dict(markers).get(column, 0) for column, n in enumerate(room, 2))
            ends[place_of(slots, markers)] = numbers[player].get(left, -1)
        return slots, ends

    def solved(*board):
        at, turns = [numbers[p][board[p]] for p in range(2)], []
        for player in range(2):
            slots, ends = shape(player, board[player])
            turns.append(Turn(slots, costs[player][ends, at[1 - player]]))
        settle(turns)
        for player in range(2):
            costs[player][at[player], at[1 - player]] = turns[player].bust
        return turns

    for board in product(*rooms):
        solved(*board)
    turns_at = cache(lambda at: solved(*(DUEL.remaining(at._replace(player=p)) for p in range(2))))

    def action_values(state):
        turn, markers = turns_at(DUEL.anchor(state))[state.player], state.markers
        if state.moves:
            return {move: 1 - turn.best(advance(markers, move)) for move in state.moves}
        return {STOP: 1 - turn.stop(markers), ROLL: 1 - turn.roll(markers)}

    return action_values


def decisions(start, games):
    """Give each decision of `fitted` against itself."""
    policy, dice = FittedPolicy(DUEL), random.Random(0)
    for _ in range(games):
        state = start
        while state.markers or state.moves or DUEL.winner(state) is None:
            if state.phase == "roll":
                state = DUEL.play(state, Dice(sorted(dice.choices(range(1, 7), k=4))))
            else:
                yield state
                state = DUEL.play(state, policy(state))


def test_sudden_death_is_solved_as_the_package_solves_it():
    start = DUEL.parse_position(
        "2:2,3:4,4:6,6:11,7:13,9:7,10:6,11:4,12:2/2:2,3:4,4:5,5:9,8:11,9:8,10:6,11:4,12:2"
    )
    state = start._replace(phase="stop or roll", markers=((9, 1),))
    advice = lpgames.advise(DUEL, position=state)
    assert advice.estimate is None
    exact = {action.action: action.value for action in advice.actions}
    assert sudden_death(start)(state) == pytest.approx(exact, abs=1e-5)


def test_an_endgame_in_doubt_is_played_exactly():
    """Only the value of stopping rests on the fit here, and stopping short of a win is wrong."""
    start = DUEL.parse_position(
        "2:1,3:3,4:4,6:11,7:13,9:6,10:4,11:3,12:1/2:2,3:4,4:5,5:9,8:11,9:7,10:5,11:4,12:2"
    )
    exact, policy, worst = sudden_death(start), FittedPolicy(DUEL), 0
    assert 0.2 < exact(start)[ROLL] < 0.8
    assert policy.action_values(start)[ROLL] == pytest.approx(exact(start)[ROLL], abs=1e-5)
    for state in decisions(start, 200):
        values = exact(state)
        assert values[policy(state)] == pytest.approx(max(values.values()), abs=1e-5)
        estimates = policy.action_values(state)
        worst = max(worst, *(abs(estimates[action] - values[action]) for action in values))
    assert worst < 0.03  # As advice quotes.


def test_advice_does_not_wait_minutes_for_the_exact_solver():
    """The value is the exact solver's, which takes most of a minute over it."""
    position = (
        "2:2,3:4,4:6,5:7,7:12,9:7,10:5,11:4,12:2/2:2,3:4,4:6,5:8,6:11,7:12,8:11,9:8,10:6,11:4,12:2"
    )
    start = DUEL.parse_position(position)
    assert FittedPolicy(DUEL).action_values(start)[ROLL] == pytest.approx(0.721308, abs=1e-4)
    advice = lpgames.advise(DUEL, position=position, roll="1256")
    assert advice.best == "3+11"
    assert "Solving would take" in advice.estimate
