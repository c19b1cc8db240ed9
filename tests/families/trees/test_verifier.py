from dataclasses import dataclass
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lpgames
from lpgames import Decision, Simultaneous, Terminal
from lpgames.catalog import OneCardPoker
from lpgames.catalog.table import TableGame, as_table, numbered
from lpgames.core.strategies import StrategyReader
from lpgames.families.trees.verify.histories import list_histories
from lpgames.families.trees.verify.table import check_table
from lpgames.families.trees.verify.tree import TreeVerifier

KUHN = OneCardPoker(cards=3)


def strategies_of(game, weigh=lambda: 1):
    strategies = {0: {}, 1: {}}
    for infoset in list_histories(game).infosets:
        weights = {action: weigh() for action in infoset.actions}
        total = sum(weights.values())
        strategies[infoset.player][infoset.key] = {
            a: Fraction(w, total) for a, w in weights.items()
        }
    return strategies


def test_uniform_play_in_kuhn_poker():
    verdict = TreeVerifier(KUHN).check(strategies_of(KUHN))
    assert verdict.exploitability == Fraction(11, 24)
    assert "Player 2 gains 0.541667" in verdict.problems[0]


@given(st.integers(0, 10**6))
def test_best_responses_match_a_search_of_all_pure_strategies(seed):
    generator = np.random.default_rng(seed)
    game = OneCardPoker(cards=2)
    strategies = strategies_of(game, lambda: int(generator.integers(1, 9)))
    pure = (
        {key: {action: 1} for key, action in zip(strategies[0], actions, strict=True)}
        for actions in product(*strategies[0].values())
    )
    check = TreeVerifier(game).check
    best = max(check({**strategies, 0: own}, tolerance=0).values[0] for own in pure)
    assert check(strategies).best_responses[0] == best
    assert check({1: strategies[1]}, player=1).guarantee == -best
    assert check(strategies, exact=False).best_responses[0] == pytest.approx(best)


@given(st.integers(0, 10**6), st.booleans())
def test_the_table_and_the_tree_verifier_agree_for_three_players(seed, exact):
    generator = np.random.default_rng(seed)
    shape = (2, 3, 2)
    game = TableGame(
        generator.integers(-5, 6, (3, *shape)).astype(float), tuple(map(numbered, shape))
    )
    strategies = {
        player: {"start": dict(zip(names, generator.dirichlet([1] * len(names)), strict=True))}
        for player, names in enumerate(game.labels)
    }
    as_a_tree = TreeVerifier(game).check
    table, tree = check_table(game, strategies, exact=exact), as_a_tree(strategies)
    assert list(map(float, table.gains)) == pytest.approx(list(map(float, tree.gains)), abs=1e-12)
    assert table.ok == tree.ok
    for policy in lpgames.solve(game).policy, lpgames.solve(game, method="logit").policy:
        rounded = {
            player: {"start": {name: round(float(p), 6) for name, p in own[()].items()}}
            for player, own in enumerate(policy)
        }
        assert check_table(game, rounded, exact=exact).ok
        assert as_a_tree(rounded).ok
    alone = {1: strategies[1]}
    assert check_table(game, alone, player=1).guarantee == as_a_tree(alone, player=1).guarantee


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda s: s.pop(1), "Player 2 has no strategy"),
        (lambda s: s[0].pop("K"), "'K': this information set is missing"),
        (lambda s: s[0].update(Z={"bet": 1}), "no information set 'Z'"),
        (lambda s: s[0].update(K={"raise": 1}), "unknown action 'raise'"),
        (lambda s: s[0].update(K={"bet": -0.01, "check": 1.01}), "negative"),
        (lambda s: s[0].update(K={"bet": 0, "check": 0}), "sum to 0"),
        (lambda s: s[0].update(K={"bet": 0.5, "check": 0.4}), "sum to 0.9"),
        (lambda s: s[0].update(K={"bet": float("nan")}), "not a finite number"),
        (lambda s: s[0].update(K={"bet": 0.5, "BET": 0.5}), "'bet' is listed twice"),
        (lambda s: s.update({2: {}}), "no player 3"),
    ],
)
def test_malformed_strategies_are_named(change, message):
    strategies = strategies_of(KUHN)
    change(strategies)
    verdict = TreeVerifier(KUHN).check(strategies)
    assert message in " ".join(verdict.problems)
    assert verdict.values is None


def test_names_may_differ_in_case_and_in_the_spelling_of_accents():
    strategies = strategies_of(KUHN)
    shouted = {
        player: {at.upper(): {a.upper(): p for a, p in mix.items()} for at, mix in own.items()}
        for player, own in strategies.items()
    }
    assert TreeVerifier(KUHN).check(shouted) == TreeVerifier(KUHN).check(strategies)
    reader = StrategyReader({0: {"a": {"CAFE\N{COMBINING ACUTE ACCENT}": 1}, "b": {"UP": 1}}})
    assert reader.probabilities(0, "a", "a", ["tea", "caf\xe9"]) == [0, 1]
    assert reader.probabilities(0, "A", "A", ["tea", "caf\xe9"]) is None
    assert reader.probabilities(0, "b", "b", ["up", "Up"]) is None


def check_as_a_tree(game, strategies, **options):
    return TreeVerifier(game).check(strategies, **options)


@pytest.mark.parametrize("judge", [check_table, check_as_a_tree])
@pytest.mark.parametrize(
    "table",
    [
        [[3, -1], [-2, 1], [-(10**12), -(10**12)]],
        [[10**18 + 3, 10**18 - 1], [10**18 - 2, 10**18 + 1]],
    ],
)
def test_neither_an_outlier_nor_an_offset_loosens_the_test(judge, table):
    game = as_table(table)
    nearly = {0: {"start": {"1": 0.43, "2": 0.57}}, 1: {"start": {"1": 2 / 7, "2": 5 / 7}}}
    assert not judge(game, nearly, exact=False)
    assert judge(game, {**nearly, 0: {"start": {"1": 3 / 7, "2": 4 / 7}}}, exact=False)


def test_rewards_and_discounts_reach_the_leaves():
    @dataclass(frozen=True)
    class TwoRounds:
        discount = Fraction(1, 2)

        def start(self):
            return 0

        def turn(self, state):
            return Terminal((8, -8)) if state == 2 else Simultaneous([["a"], ["b"]])

        def play(self, state, action):
            return state + 1

        def reward(self, state, action):
            return (2, -2)

    assert TreeVerifier(TwoRounds()).check({}).values[0] == 2 + (2 + 8) / 2


def test_the_absent_minded_driver():
    class Driver:
        def start(self):
            return ()

        def turn(self, state):
            ends = {("exit",): 0, ("on", "exit"): 4, ("on", "on"): 1}
            return Terminal((ends[state],)) if state in ends else Decision(0, ("exit", "on"), "X")

        def play(self, state, action):
            return (*state, action)

    assert TreeVerifier(Driver()).check({0: {"X": {"exit": Fraction(1, 3), "on": Fraction(2, 3)}}})
    verdict = TreeVerifier(Driver()).check({0: {"X": {"on": 1}}})
    assert float(verdict.gains[0]) == pytest.approx(1 / 3)
    assert "'exit' with probability 0.3333" in verdict.problems[0]


def test_a_no_break_space_in_a_name_is_a_space():
    reader = StrategyReader({0: {"a": {"kick\N{NO-BREAK SPACE}left": 1}}})
    assert reader.probabilities(0, "a", "a", ["kick right", "kick left"]) == [0, 1]
