import random

import numpy as np
import pytest

from lpgames import Chance, Decision, Simultaneous
from lpgames.core.rules import random_move
from lpgames.errors import RulesError


@pytest.mark.parametrize("moves", [[], {1, 2}, np.array([1, 2]), iter([1, 2]), None])
def test_moves_that_are_no_list_are_named(moves):
    for turn in (Decision(0, moves), Chance(moves), Simultaneous([moves, [1]])):
        with pytest.raises(RulesError, match="list or tuple"):
            random_move(turn, random.Random(0))


@pytest.mark.parametrize("moves", [[7], (7,), range(7, 8), b"\7"])
def test_any_sequence_of_moves_will_do(moves):
    assert random_move(Decision(0, moves), random.Random(0)) == 7
