"""The interior point on the betting tree, against the exact simplex and a dense solve."""

import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy.linalg import block_diag, null_space

import lpgames
from lpgames.catalog import River
from lpgames.catalog.cards import COMBINATIONS, cards_name
from lpgames.families.poker.solve import candidates, central_path, tree_elimination
from lpgames.families.poker.solve.form import betting_form, stake_at
from lpgames.families.poker.solve.tree_elimination import TreeElimination


def random_river(seed, hands=8):
    generator = random.Random(seed)
    oop, ip = (
        ",".join(
            f"{cards_name(hand)}:{generator.choice([1, 1, 0.5, 0.001])}"
            for hand in generator.sample(COMBINATIONS[:200], count)
        )
        for count in (hands, hands + 3)
    )
    bets = generator.choice(["50%", "33%,allin", "50%,200%"])
    return River("Kh9d6c3s2h", oop, ip, 30, generator.choice([60, 400]), bets, 1 + seed % 2)


@pytest.fixture
def always(monkeypatch):
    monkeypatch.setattr(candidates, "_MANY_ENTRIES", 0)
    monkeypatch.setattr(candidates, "expected_seconds", lambda form: 0)


def steps_that_keep_a_plan_whole(side):
    rows = [np.eye(side.shape[0])[0]]
    for choice in side.choices:
        rows.append(np.zeros(side.shape[0]))
        rows[-1][choice.sequences], rows[-1][choice.parent] = 1, -1
    return np.kron(null_space(np.array(rows)), np.eye(side.shape[1]))


@pytest.mark.parametrize("seed", range(3))
def test_elimination_solves_the_dense_equations(seed, monkeypatch):
    monkeypatch.setattr(tree_elimination, "_BLOCK", 3)
    form, generator = betting_form(random_river(seed, hands=4), {}), np.random.default_rng(seed)
    first, second = (side.shape for side in form.sides)
    fold, showdown = generator.normal(size=(2, first[1], second[1]))
    barrier = [generator.lognormal(sigma=3, size=shape) for shape in (first, second)]
    pulls = [generator.normal(size=shape) for shape in (first, second)]
    with ThreadPoolExecutor(2) as pool:
        equations = TreeElimination(form, [[fold, showdown], [fold.T, -showdown.T]], barrier, pool)

    payoffs = np.zeros(first + second)
    for node, own, other in zip(form.game.tree, *form.last_sequences, strict=True):
        if node.player is None:
            matrix = showdown if node.folder is None else fold
            payoffs[own, :, other] += float(stake_at(form.game, node, 0)) * matrix
    payoffs = payoffs.reshape(barrier[0].size, -1)
    whole = np.block(
        [[np.diag(barrier[0].ravel()), -payoffs], [payoffs.T, np.diag(barrier[1].ravel())]]
    )
    basis = block_diag(*map(steps_that_keep_a_plan_whole, form.sides))
    dense = basis @ np.linalg.solve(basis.T @ whole @ basis, basis.T @ np.append(*pulls))
    assert np.append(*equations.solve(pulls)) == pytest.approx(dense, abs=1e-6)


@pytest.mark.parametrize("seed", range(6))
def test_the_value_is_the_exact_one(seed, always):
    game = random_river(seed)
    solution = lpgames.solve(game, exact=False)
    assert solution.details["solver"] == "interior point"
    assert solution.values == pytest.approx(lpgames.solve(game, exact=True).values, abs=3e-8)


def test_a_bad_action_gets_no_trace_of_weight(always):
    game = River("Ts3h2h5c9s", "AA,QQ", "KK", pot=100, stack=400, bets="100%", raises=1)
    solution = lpgames.solve(game, exact=False)
    assert solution.details["solver"] == "interior point"
    assert solution.policy[1]["KdKc:bet"]["raise"] == 0


def test_highs_takes_over_if_the_path_ends_short(always, monkeypatch):
    monkeypatch.setattr(central_path, "_MOST_STEPS", 2)
    assert lpgames.solve(random_river(0), exact=False).details["solver"] == "highs"
