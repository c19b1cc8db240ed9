"""Best responses without perfect recall, and the check of a tree's table."""

import math
import random
from dataclasses import replace
from fractions import Fraction
from itertools import product

import numpy as np
import pytest

import lpgames
from lpgames.catalog import OneCardPoker
from lpgames.errors import CertificationError, ImperfectRecallError, TooLargeError
from lpgames.families.trees.solve.normal_form import normal_form
from lpgames.families.trees.verify import bernstein, forgetful
from lpgames.families.trees.verify.histories import list_histories
from lpgames.families.trees.verify.plans import confirm_table

DRIVER = """EFG 2 R "The absent-minded driver (Piccione and Rubinstein)" { "driver" } ""
p "" 1 1 "" { "exit" "on" } 0
t "" 1 "" { 0 }
p "" 1 1 "" { "exit" "on" } 0
t "" 2 "" { 4 }
t "" 3 "" { 1 }
"""
THREE_EXITS = DRIVER.replace(
    't "" 3 "" { 1 }', 'p "" 1 1 "" { "exit" "on" } 0\nt "" 3 "" { 1 }\nt "" 4 "" { 0 }'
)


@pytest.fixture
def load(tmp_path):
    def from_text(text):
        (path := tmp_path / "game.efg").write_text(text)
        return lpgames.load(path)

    return from_text


def test_the_driver_goes_on_two_times_in_three(load):
    game = load(DRIVER)
    solution = lpgames.solve(game)
    lower, upper = solution.certificate.bounds
    assert lower == Fraction(4, 3) <= upper < lower + 1e-10
    frame = solution.to_frame()
    assert dict(zip(frame["action"], frame["exact"], strict=True))["on"] == Fraction(2, 3)
    # He comes to a crossing 1 + 2/3 times, and there both actions are worth 8/5.
    assert [*frame["reach"], *frame["expected_value"]] == pytest.approx([5 / 3, 5 / 3, 1.6, 1.6])
    verdict = lpgames.check(game, [{"1": {"on": 1}}])
    assert "gains 0.333333 by playing 'exit' with probability 0.3333" in verdict.problems[0]


def test_an_irrational_optimum_is_bounded_and_not_called_exact(load):
    on = (math.sqrt(21) - 3) / 3
    solution = lpgames.solve(load(THREE_EXITS))
    assert solution.exact is None
    assert solution.values[0] == pytest.approx((1 - on) * (4 * on + on**2), abs=1e-10)
    with pytest.raises(CertificationError, match="--exact"):
        lpgames.solve(load(THREE_EXITS), exact=True)


def forgetful_tree(generator, levels):
    """Give lines of an .efg file, and the payoff of each path. No set is met twice in a play."""
    lines, payoffs = ['EFG 2 R "" { "A" } ""'], {}

    def grow(path):
        if len(path) == levels:
            payoffs[path] = generator.randrange(-9, 10)
            lines.append(f't "" {len(lines)} "" {{ {payoffs[path]} }}')
            return
        infoset = 2 * len(path) + generator.randrange(2)
        lines.append(f'p "" 1 {infoset + 1} "" {{ "a" "b" }} 0')
        for action in range(2):
            grow((*path, (infoset, action)))

    lines.append('c "" 1 "" { "x" 1/2 "y" 1/2 } 0')
    halves = []
    for _ in range(2):
        grow(())
        halves += payoffs.items()
        payoffs.clear()
    return "\n".join(lines), halves


@pytest.mark.parametrize("seed", range(10))
def test_the_search_finds_the_best_of_all_pure_plans(load, seed):
    text, leaves = forgetful_tree(random.Random(seed), 4)
    best = max(
        sum(payoff for path, payoff in leaves if all(plan[at] == move for at, move in path))
        for plan in product(range(2), repeat=8)
    )
    assert lpgames.solve(load(text)).exact == (Fraction(best, 2),)


def test_a_search_past_its_limit_is_refused(load, monkeypatch):
    monkeypatch.setattr(forgetful, "MOST_STEPS", 100)
    with pytest.raises(TooLargeError, match="without perfect recall"):
        lpgames.solve(load(forgetful_tree(random.Random(0), 4)[0]))


@pytest.mark.parametrize("seed", range(6))
def test_bernsteins_bounds_hold_on_a_grid(seed):
    generator = random.Random(seed)
    moves = [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1)]
    terms = {
        tuple(generator.choices(moves, k=3)): Fraction(generator.randint(-9, 9)) for _ in range(6)
    }
    gap = Fraction(1, 100)
    lower, upper, point = bernstein.maximise(terms, [3, 2], gap, lambda _: None)
    steps = np.linspace(0, 1, 13)
    grid = ({0: [a, b, 1 - a - b], 1: [c, 1 - c]} for a, b, c in product(steps, repeat=3))
    highest = max(bernstein.evaluate(terms, at) for at in grid if at[0][2] >= -1e-12)
    assert bernstein.evaluate(terms, point) == lower >= upper - gap
    assert highest <= upper + 1e-9


def test_two_forgetful_players_get_the_methods_that_apply(corpus):
    game = lpgames.load(corpus / "gambit/contrib/games/holdout.efg")
    with pytest.raises(
        ImperfectRecallError, match=r": correlated, coarse-correlated, dominance\.$"
    ):
        lpgames.solve(game)


def test_a_table_that_is_not_the_games_is_caught():
    game = OneCardPoker(cards=2)
    histories, form = list_histories(game), normal_form(game, reduced=True)
    table = form.table
    first, second = ([own.actions(i) for i in range(len(own.plans))] for own in form.players)
    confirm_table(histories, table, [first, second])
    changed = table.payoffs.copy()
    changed[1, 3, 2] += Fraction(1, 10**30)
    with pytest.raises(CertificationError, match="differs"):
        confirm_table(histories, replace(table, payoffs=changed), [first, second])
    for plans in first[1:], [first[1], *first[1:]]:
        with pytest.raises(CertificationError, match="plans once"):
            confirm_table(histories, table, [plans, second])
