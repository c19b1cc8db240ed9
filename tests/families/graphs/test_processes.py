"""State graphs against known answers, and the inputs that other solvers get wrong."""

from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np
import pytest
from scipy.sparse import csr_array

import lpgames
from lpgames import MDP, CertificationError, Decision, InputError, Terminal, UnsupportedError
from lpgames.catalog import Goofspiel, OneCardPoker, Pig, River, Soccer
from lpgames.catalog.transitions import Transition, TransitionGame
from lpgames.core.claims import Claim
from lpgames.families.graphs.model import protocol
from lpgames.families.graphs.solve.newton import newton
from lpgames.families.pig_trio import family as pig_trio
from lpgames.families.pig_trio.solve.turns import solve_trio
from lpgames.families.pig_trio.verify.table import check_table


def listed(*rows, **settings):
    return TransitionGame([Transition(*row) for row in rows], **settings)


@pytest.mark.parametrize(
    ("game", "key", "digits"),
    [
        (Pig(goal=10), ("pig", "goal=10"), 11),
        (Pig(players=1), ("pig", "players=1"), 9),
        (Soccer(), ("soccer",), 6),
    ],
    ids=str,
)
def test_every_method_gives_the_reference_value(game, key, digits, reference):
    solution = lpgames.solve(game, cross_check=True)
    lower, upper = solution.certificate.bounds
    assert solution.values[0] == pytest.approx(float(reference(*key)), abs=10**-digits)
    assert lower <= solution.values[0] <= upper <= lower + 1e-9 * max(1, upper)
    assert len(solution.cross_check) >= 4


def test_exact_fractions(cases):
    slow = lpgames.load(cases / "slow-discount.csv", discount="0.99")
    assert lpgames.solve(slow, exact=True).exact == (Fraction(87875, 224),)
    endless = lpgames.load(cases / "never-ends.csv", criterion="average")
    assert lpgames.solve(endless, exact=True, cross_check=True).exact == (Fraction(361, 370),)
    assert lpgames.solve(Goofspiel(cards=3), exact=True).exact == (0, 0)


def test_fractions_step_in_where_floats_cannot_certify(cases, monkeypatch):
    monkeypatch.setattr("lpgames.families.graphs.solve.value_iteration.MOST_SWEEPS", 2000)
    game = lpgames.load(cases / "slow-discount.csv", discount="0.999999")
    assert lpgames.solve(game, cross_check=True).certificate.scope == "exact"
    with pytest.raises(CertificationError, match="only proven to lie in"):
        lpgames.solve(game, exact=False)


def test_fractions_step_in_for_every_command_at_a_discount_near_1():
    rows = [("a", "idle", "a", 1, 1), ("a", "go", "b", 1, 0), ("b", "back", "a", 1, 3)]
    game = listed(*rows, discount=(near := 1 - Fraction(1, 10**12)))
    best = float(3 * near / (1 - near**2))
    assert lpgames.advise(game).actions[0].value == pytest.approx(best, rel=1e-9)
    idle = lpgames.evaluate(game, {"a": "idle"})
    assert (idle.values[0], idle.losses[0]) == pytest.approx((1e12, best - 1e12), rel=1e-9)
    assert lpgames.evaluate(game, "uniform").values[0] == pytest.approx(4e12 / 3, rel=1e-9)
    assert lpgames.check(game, [{"a": {"go": 1}}]).values == pytest.approx((best,), rel=1e-9)
    assert lpgames.check(game, Claim({0: {"a": {"go": 1}}}, {"a": best})).ok
    assert not lpgames.check(game, [{"a": {"go": 0.99, "idle": 0.01}}]).ok
    assert not lpgames.check(game, Claim(values={"a": best * 1.0001})).ok


def test_a_cross_check_leaves_out_a_method_that_proves_nothing(cases, monkeypatch):
    monkeypatch.setattr("lpgames.families.graphs.solve.value_iteration.MOST_SWEEPS", 50)
    game = lpgames.load(cases / "slow-discount.csv", discount="0.99")
    found = lpgames.solve(game, cross_check=True).cross_check
    assert "lp" in found
    assert "value-iteration" not in found


def test_a_poor_policy_shows_however_small_the_rewards():
    game = listed(("s", "a", "e", 1, Fraction(1, 10**12)), ("s", "b", "e", 1, Fraction(3, 10**12)))
    assert lpgames.evaluate(game, {"s": "a"}).losses == pytest.approx((2e-12,), abs=1e-20)
    assert not lpgames.check(game, [{"s": {"a": 1}}], player=0).ok


def test_a_policy_for_a_player_that_the_game_lacks_is_refused(tmp_path):
    (path := tmp_path / "policy.csv").write_text("player,state,action\n1,s,a\n2,s,a\n")
    with pytest.raises(InputError, match="lists a player 2"):
        lpgames.evaluate(listed(("s", "a", "e", 1, 1)), path)


@pytest.mark.parametrize("waves", [2, 500])
def test_a_function_is_worth_what_its_table_is(waves, monkeypatch):
    monkeypatch.setattr("lpgames.families.graphs.verify.strategies._MOST_WAVES", waves)
    game = Pig(goal=12)

    def timid(state):
        return "hold" if state.turn_total > 3 else "roll"

    table = {state: timid(state) for state in lpgames.solve(game).state_values}
    asked, listed_ = lpgames.evaluate(game, timid), lpgames.evaluate(game, table)
    assert (*asked.values, *asked.losses) == pytest.approx((*listed_.values, *listed_.losses))


def test_a_function_that_is_named_optimal_is_valued_as_it_plays():
    def optimal(state):
        return "a"

    evaluation = lpgames.evaluate(listed(("s", "a", "e", 1, 1), ("s", "b", "e", 1, 3)), optimal)
    assert (*evaluation.values, *evaluation.losses) == pytest.approx((1, 2))


def test_a_dense_graph_is_refused_in_fractions(monkeypatch):
    monkeypatch.setattr("lpgames.families.graphs.solve.exact.MOST_WORK", 10**6)
    ring, dense = np.roll(np.eye(40), 1, axis=1), np.full((40, 40), 1 / 40)
    ring, dense = (MDP.from_mdptoolbox([moves], np.ones(40), 0.5) for moves in (ring, dense))
    assert lpgames.solve(ring, exact=True).exact == (2,)
    with pytest.raises(UnsupportedError, match="too densely linked"):
        lpgames.solve(dense, exact=True)


def test_hidden_games_are_evaluated_exactly_without_listing_every_deal(monkeypatch):
    small = OneCardPoker(cards=4)
    walked = lpgames.evaluate(small, "optimal", against="uniform", method="iterative")
    monkeypatch.setattr("lpgames.families.graphs.tasks.evaluation._STATES_LISTED_UNASKED", 0)
    quick = lpgames.evaluate(small, "optimal", against="uniform")
    assert not quick.estimate
    assert quick.values == pytest.approx(walked.values)
    river = River(board="Ts3h2h5c9s", oop="AA,QQ", ip="KK", pot=100, stack=100, bets="allin")
    # Named by class, and silent where play never goes: the aces take the pot, the queens lose it.
    policy = [{"AA": "bet", "QQ": "check"}, {"KK:bet": "fold", "KK:check": "check"}]
    assert lpgames.evaluate(river, policy, method="linear").values == pytest.approx((50, 50))


def test_an_iteration_limit_is_a_failure(cases, monkeypatch):
    monkeypatch.setattr("lpgames.families.graphs.solve.value_iteration.MOST_SWEEPS", 50)
    game = lpgames.load(cases / "slow-discount.csv", discount="0.99")
    with pytest.raises(CertificationError, match="reached its limit of 50 sweeps"):
        lpgames.solve(game, method="value-iteration")


@pytest.mark.parametrize("method", [None, "policy-iteration", "value-iteration", "lp"])
def test_endless_rewards_and_idle_loops(cases, method):
    with pytest.raises(UnsupportedError, match=r"never ends at 's0'.*discount.*criterion=average"):
        lpgames.solve(lpgames.load(cases / "never-ends.csv"), method=method)
    idle = lpgames.solve(lpgames.load(cases / "idle-loop.csv"), method=method)
    assert idle.values[0] == pytest.approx(0.5)
    assert idle.policy[0]["s1"] == {"wait": 0, "go": 1}


def test_simultaneous_cases(cases):
    irrational = lpgames.load(cases / "irrational-value.csv")
    lower, upper = lpgames.solve(irrational).certificate.bounds
    assert lower <= 12.5**0.5 <= upper
    with pytest.raises(UnsupportedError, match="irrational"):
        lpgames.solve(irrational, exact=True)
    creeping = lpgames.load(cases / "creeping-value.csv")
    with pytest.raises(CertificationError, match=r"only proven to lie in \[0\.99"):
        lpgames.solve(creeping)
    lower, upper = lpgames.solve(creeping, tolerance=1e-3).certificate.bounds
    assert 0.999 <= lower <= 1 <= upper


def test_bounds_hold_where_large_rewards_cancel():
    third = Fraction(1, 3)
    game = listed(("s", "a", "e", third, 2 * 10**13), ("s", "a", "f", 2 * third, 1 - 10**13))
    lower, upper = lpgames.solve(game).certificate.bounds
    assert lower <= 2 * third <= upper


@pytest.mark.parametrize(("stake", "discount"), [(1000, "0.999"), (10**9, "0.9"), (1, "0.999999")])
def test_repeated_pennies_are_solved_at_any_stake(stake, discount):
    rows = [("s", (a, b), "s", 1, stake if a == b else -stake) for a in "ht" for b in "ht"]
    solution = lpgames.solve(listed(*rows, discount=Fraction(discount)))
    lower, upper = solution.certificate.bounds
    assert -1e-8 * stake < lower <= 0 <= upper < 1e-8 * stake
    assert solution.policy[0]["s"] == pytest.approx({"h": 0.5, "t": 0.5})


@pytest.mark.parametrize(
    ("settings", "back"), [({"discount": Fraction(4, 5)}, 5e8), ({"criterion": "average"}, 4e8)]
)
def test_large_rewards_that_cancel_are_certified_in_a_graph_too_large_for_fractions(settings, back):
    game = listed(
        *((str(at), "on", str((at + 1) % 102), 1, -back if at % 2 else 4e8) for at in range(102)),
        **settings,
    )
    for lower, upper in (
        lpgames.solve(game).certificate.bounds,
        lpgames.evaluate(game, "uniform").bounds,
    ):
        assert -1e-5 < lower <= 0 <= upper < 1e-5


@pytest.mark.parametrize("windfall", [10, 10**6, 10**13])
def test_on_average_a_one_off_amount_neither_counts_nor_excuses(windfall):
    game = listed(
        *((here, "take", there, 1, windfall) for here, there in ("ab", "bc")),
        *((here, "leave", there, 1, 0) for here, there in ("ab", "bc")),
        ("c", "work", "c", 1, 1),
        ("c", "rest", "c", 1, 0),
        criterion="average",
    )
    idle = lpgames.check(game, [{"a": "take", "b": "take", "c": "rest"}])
    assert "gains 1 a step" in idle.problems[0]
    wasteful = lpgames.check(game, [{"a": "leave", "b": "leave", "c": "work"}])
    assert wasteful.ok
    for sentence in (wasteful.notes[0], lpgames.solve(game).certificate.evidence):
        assert "proves only the long-run reward per step" in sentence


def test_a_wrong_candidate_is_not_certified(monkeypatch):
    def stubborn(forms, *_, **__):
        answer = newton(forms.stochastic_game)
        return [replace(answer, profile=forms.stochastic_game.pure(forms.graph.offsets[1:] - 1))]

    monkeypatch.setattr("lpgames.families.graphs.family.candidates", stubborn)
    with pytest.raises(CertificationError, match="only proven to lie in"):
        lpgames.solve(Pig(goal=8), exact=False)
    with pytest.raises(CertificationError, match="largest gain from deviating"):
        lpgames.solve(Pig(goal=6, players=3), exact=False)


def test_occupancies_count_the_discounted_steps(cases):
    game = lpgames.load(cases / "slow-discount.csv", discount="0.99")
    frame = lpgames.solve(game, method="lp").to_frame()
    assert frame["occupancy"].sum() == pytest.approx(100)
    assert frame["occupancy"] @ [10, -1] == pytest.approx(87875 / 224)


def test_both_array_layouts_agree_with_dense_value_iteration():
    generator = np.random.default_rng(1)
    moves, rewards = generator.dirichlet(np.ones(6), (6, 3)), generator.normal(size=(6, 3))
    expected = np.zeros(6)
    for _ in range(400):
        expected = (rewards + 0.9 * moves @ expected).max(axis=1)
    pairs = np.divmod(np.arange(18), 3)
    for game in (
        MDP.from_quantecon(rewards, moves, 0.9),
        MDP.from_quantecon(rewards.ravel(), csr_array(moves.reshape(18, 6)), 0.9, *pairs),
        MDP.from_mdptoolbox(moves.transpose(1, 0, 2), rewards, 0.9, first=2),
    ):
        for settings in ({"cross_check": True}, {"exact": True}):
            found = np.asarray(lpgames.solve(game, **settings).state_values)
            assert found == pytest.approx(expected, abs=1e-9)
    assert lpgames.check(game, lpgames.solve(game).policy).ok


def test_a_large_discounted_process_is_certified_at_every_state():
    generator, size = np.random.default_rng(2), 1500
    weights = generator.dirichlet(np.ones(3), 2 * size).ravel()
    targets = generator.integers(size, size=len(weights))
    moves = csr_array((weights, targets, np.arange(2 * size + 1) * 3), (2 * size, size))
    rewards = generator.random(2 * size)
    game = MDP.from_quantecon(rewards, moves, 0.99, *np.divmod(np.arange(2 * size), 2))
    quick, direct = lpgames.solve(game), lpgames.solve(game, method="policy-iteration")
    assert quick.method == "modified-policy-iteration"
    assert np.asarray(quick.state_values) == pytest.approx(np.asarray(direct.state_values), 2e-9)


def test_bad_probabilities_name_their_place():
    assert lpgames.solve(
        listed(*[("s", "a", end, Fraction("0.333333"), 3) for end in "xyz"]), exact=True
    ).exact == (3,)
    with pytest.raises(InputError, match=r"state 's', action 'a' sum to 0\.9"):
        listed(("s", "a", "e", Fraction(9, 10), 1))
    with pytest.raises(InputError, match="state 's', action 'a' is negative"):
        listed(("s", "a", "e", -1, 1))
    with pytest.raises(InputError, match=r"state 1, action 0 sum to 0\.5"):
        MDP.from_quantecon([[0], [0]], [[[1, 0]], [[0.25, 0.25]]])


@dataclass(frozen=True)
class Counting:
    players = 1

    def start(self):
        return 0

    def turn(self, state):
        return Terminal((1,)) if state < 0 else Decision(0, (1,))

    def play(self, state, action):
        return state + action


def test_an_endless_graph_meets_the_size_limit(monkeypatch):
    monkeypatch.setattr(protocol, "MOST_STATES", 100)
    with pytest.raises(UnsupportedError, match="limit of 100 states"):
        lpgames.solve(Counting())


def test_three_players_and_collusion(reference):
    expected = list(map(float, reference("pig", "players=3 goal=20", "", "values").split()))
    assert solve_trio(20, 6).values[-1, -1, -1] == pytest.approx(expected, abs=1e-8)
    game, team = Pig(goal=15, players=3, sides=3), [[1, 1, 0], [1, 1, 0], [0, 0, 1]]
    alone, colluding = lpgames.solve(game), lpgames.solve(game, preferences=team)
    assert alone.values == pytest.approx(solve_trio(15, 3).values[-1, -1, -1], abs=1e-12)
    assert colluding.values[2] < alone.values[2] - 1e-4
    assert sum(colluding.values) == pytest.approx(1)
    assert lpgames.check(game, colluding.policy, preferences=team).ok
    assert not lpgames.check(game, colluding.policy, tolerance=1e-8).ok


def test_the_table_for_three_agrees_with_the_graph(monkeypatch):
    game, position = Pig(goal=9, players=3), "1,2+4,3"
    general, advice = (
        lpgames.solve(game, position=position),
        lpgames.advise(game, position=position),
    )
    monkeypatch.setattr(pig_trio, "_STATES_FOR_A_GRAPH", 0)
    table = lpgames.solve(game, position=position)
    assert table.values == pytest.approx(general.values, abs=1e-12)
    assert dict(a[:2] for a in lpgames.advise(game, position=position).actions) == pytest.approx(
        dict(a[:2] for a in advice.actions)
    )
    assert lpgames.check(game, table.policy, position=position).ok
    assert lpgames.check(game, [dict(own) for own in table.policy], position=position).ok
    values = table.to_frame("values")
    assert lpgames.check(game, values, position=position).ok
    assert not lpgames.check(game, values.assign(value=0.3), position=position).ok


def test_three_player_pig_must_mix_and_the_check_sees_if_it_does_not():
    table = solve_trio(25, 3)
    assert ((table.shares > 0) & (table.shares < 1)).any()
    assert check_table(table).gain < 1e-10
    assert check_table(table._replace(shares=table.shares.round())).gain > 1e-9


def test_figures():
    solution = lpgames.solve(Pig(goal=30, players=1))
    assert "0+0" in solution.plot("newton").axes[0].get_xlabel()
    assert len(solution.plot("convergence").axes[0].lines) == 4
