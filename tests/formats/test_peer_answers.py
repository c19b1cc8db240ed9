"""Decision processes and answers as Gymnasium, QuantEcon and OpenSpiel hold them."""

import numpy as np
import pandas as pd
import pytest

import lpgames
from lpgames import MDP
from lpgames.errors import InputError

R = np.array([[5, 10], [-1, -np.inf]])
Q = np.array([[[0.5, 0.5], [0, 1]], [[0, 1], [0.5, 0.5]]])
V = np.array([-60 / 7, -20])
ACTION_VALUES = R + 0.95 * Q @ V
GAME = MDP.from_quantecon(R=R, Q=Q, beta=0.95)
CHICKEN = [[(6, 6), (2, 7)], [(7, 2), (0, 0)]]
PLAY = "new,run,{}\nworn,mend,{}\nbroken,mend,{}\n"
VALUES = 146.770428015564, 137.4319066147858, 127.43190661478579


@pytest.fixture
def machine(root):
    return lpgames.load(root / "tests/data/outcomes/machine.csv", discount="0.95")


@pytest.mark.parametrize("order", [1, -1])
def test_actions_and_values_as_a_pair(order):
    assert lpgames.check(GAME, (np.array([0, 0]), V)[::order]).ok
    assert not lpgames.check(GAME, (np.array([1, 0]), V)[::order]).ok
    assert not lpgames.check(GAME, (np.array([0, 0]), V + 1)[::order]).ok


def backed_up(env, discount, steps):
    """Value iteration on the environment's own table."""
    table, values = env.unwrapped.P, np.zeros(len(env.unwrapped.P))
    for _ in range(steps):
        values = np.array(
            [
                max(
                    sum(p * (r + discount * values[t] * (not end)) for p, t, r, end in outcomes)
                    for outcomes in table[state].values()
                )
                for state in table
            ]
        )
    return values


def test_taxi_ends_at_a_delivery_and_starts_at_random():
    gymnasium = pytest.importorskip("gymnasium")
    env = gymnasium.make(max(name for name in gymnasium.registry if name.startswith("Taxi")))
    values = backed_up(env, 0.95, 25)
    solution = lpgames.solve(game := MDP.from_gymnasium(env, discount=0.95))
    assert solution.values[0] == pytest.approx(env.unwrapped.initial_state_distrib @ values)
    assert np.asarray(solution.state_values) == pytest.approx(values)
    assert lpgames.check(game, values).ok
    from_each = lpgames.sweep(game, first=[1, 314], workers=1)["value_1"]
    assert from_each.tolist() == pytest.approx(values[[1, 314]])
    with pytest.raises(InputError, match="TransformReward may change the game"):
        MDP.from_gymnasium(gymnasium.wrappers.TransformReward(env, abs))


def test_frozen_lake_within_a_horizon():
    env = pytest.importorskip("gymnasium").make("FrozenLake-v1")
    found = lpgames.solve(MDP.from_gymnasium(env, horizon=12)).values[0]
    assert found == pytest.approx(backed_up(env, 1, 12)[0])


def test_quantecons_process_result_and_horizon():
    markov = pytest.importorskip("quantecon.markov")
    process = markov.DiscreteDP(R, Q, 0.95)
    result = markov.ddp.DPSolveResult(v=V, sigma=np.array([0, 0]), num_iter=2, method="by hand")
    assert lpgames.check(process, result).ok
    result["v"] = V + 1
    assert not lpgames.check(process, result).ok
    values = np.zeros((4, 2))
    for step in (2, 1, 0):
        values[step] = (R + 0.95 * Q @ values[step + 1]).max(axis=1)
    found = lpgames.solve(MDP.from_quantecon(R, Q, 0.95, horizon=3)).state_values
    assert np.asarray(found)[:-1] == pytest.approx(values[:-1].ravel())


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
def test_numpys_matrices():
    moves = [np.matrix([[0.5, 0.5], [0.8, 0.2]]), np.matrix([[0, 1], [0.1, 0.9]])]
    game = MDP.from_mdptoolbox(moves, np.matrix([[5, 10], [-1, 2]]), 0.9)
    assert lpgames.solve(game).values[0] == pytest.approx(42.4419, abs=1e-4)
    moves, rewards = np.matrix([[0.5, 0.5], [0, 1], [0, 1]]), np.matrix([5, 10, -1])
    game = MDP.from_quantecon(rewards, moves, 0.95, s_indices=[0, 0, 1], a_indices=[0, 1, 0])
    assert lpgames.solve(game).values[0] == pytest.approx(V[0])


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        (np.array([0, 0]), np.array([1, 0])),
        ({0: 0, 1: 0}, {0: 1, 1: 0}),
        (V, V + 1),
        ({"v": V}, {"v": np.zeros(2)}),
        (dict(enumerate(V)), {0: 3, 1: 4}),
        (ACTION_VALUES, ACTION_VALUES[:, ::-1]),
        (dict(enumerate(ACTION_VALUES)), ACTION_VALUES + 1),
        (np.array([[1, 0], [1, 0]]), np.array([[0.5, 0.5], [1, 0]])),
        (pd.DataFrame(ACTION_VALUES), pd.DataFrame({"action": [1, 0]})),
        (pd.DataFrame({"action": [0, 0], "value": V}), pd.DataFrame({"value": V + 1})),
    ],
)
def test_answers_to_a_process(right, wrong):
    assert lpgames.check(GAME, right).problems == ()
    assert lpgames.check(GAME, wrong).problems


@pytest.mark.parametrize(
    ("answer", "message"), [(np.zeros(2), "actions or values"), ([0, 0, 0], "has 2 states")]
)
def test_arrays_that_are_no_clear_answer(answer, message):
    with pytest.raises(InputError, match=message):
        lpgames.check(GAME, answer)


def test_named_actions_and_a_column_for_each(machine, saved):
    assert lpgames.check(machine, {"new": "run", "worn": "mend", "broken": "mend"}).ok
    assert not lpgames.check(machine, {"new": "run", "worn": "run", "broken": "mend"}).ok
    assert lpgames.check(machine, saved("state,run,mend\nnew,1,0\nworn,0,1\nbroken,,1")).ok
    table = saved("state,run,mend\nnew,{},\nworn,100,{}\nbroken,,{}".format(*VALUES))
    verdict = lpgames.check(machine, table)
    assert (verdict.ok, "other entries were not judged" in str(verdict)) == (True, True)
    listed = saved("state,action,value\nworn,run,100\n" + PLAY.format(*VALUES))
    assert lpgames.check(machine, listed).ok


def test_values_beside_actions_are_judged(machine, saved):
    right = saved("state,action,value\n" + PLAY.format(*VALUES), "right.csv")
    assert lpgames.check(machine, right).ok
    wrong = lpgames.check(machine, saved("state,action,value\n" + PLAY.format(999999, -5, 0)))
    assert "not 999999" in wrong.problems[0]
    assert lpgames.check(machine, [right, saved(f"state,value\nnew,{VALUES[0]}")]).ok
    assert not lpgames.check(machine, [right, saved("state,value\nnew,1")]).ok


def test_an_empty_strategy_fails_beside_right_values(machine, saved):
    files = [
        saved("player,state,action,probability\n"),
        saved(f"state,value\nnew,{VALUES[0]}", "v"),
    ]
    assert "is missing" in lpgames.check(machine, files).problems[0]


def test_other_columns_are_named_or_refused(saved):
    text = "player,action,probability,reach,value,Note\n1,1,1,1,2,x\n2,2,1,1,7,y\n"
    verdict = lpgames.check(CHICKEN, saved(text))
    assert verdict.ok
    assert "Columns not judged in given.csv: 'reach', 'value', 'Note'." in verdict.notes
    with pytest.raises(InputError, match="'share' holds numbers"):
        lpgames.check(CHICKEN, saved("player,action,share\n1,1,0.01\n2,2,0\n"))


@pytest.mark.parametrize("profile", [("1", "2"), (0, 1), np.array([0, 1]), {0: "1", 1: "2"}])
def test_a_pure_profile(profile):
    verdict = lpgames.check(CHICKEN, profile)
    assert (verdict.ok, verdict.values) == (True, (2, 7))


def test_integers_that_may_be_labels_or_places_are_refused():
    with pytest.raises(InputError, match="Give labels as text"):
        lpgames.check(pd.DataFrame(np.eye(3), [1, 2, 4], [1, 2, 4]), (1, 1))


def test_a_correlated_matrix(saved):
    matrix = [[0.5, 0.25], [0.25, 0]]
    files = saved(",1,2\n1,1/2,1/4\n2,1/4,0"), saved(str(np.array(matrix)), "printed.txt")
    for answer in (matrix, np.array(matrix), pd.DataFrame(matrix, ["1", "2"], ["1", "2"]), *files):
        verdict = lpgames.check(CHICKEN, answer)
        assert (verdict.ok, verdict.values) == (True, (5.25, 5.25))
    assert not lpgames.check(CHICKEN, np.eye(2) / 2).ok


@pytest.mark.parametrize(
    "text",
    [
        ",l,r\nu,3,-1\nd,-2,1\n",
        "state,action,next_state,probability,reward\ns,a,t,1,2\n",
        'game = "one-card-poker"\nbets = [1, 2]\n',
        '{"name": "tool", "version": "1.0"}',
        '{"width": 3, "height": 4}',
        "player,value\n1,3\n",
        "state,population,area\nOhio,11,4\n",
        "See [3] and [4].\n",
    ],
)
def test_a_file_that_is_no_answer_is_never_a_failed_check(machine, saved, text):
    for game in (CHICKEN, machine):
        with pytest.raises(InputError):
            lpgames.check(game, saved(text))


def test_openspiels_policies_in_a_list_and_from_cpp():
    pyspiel = pytest.importorskip("pyspiel")
    from open_spiel.python.policy import FirstActionPolicy, TabularPolicy

    kuhn = lpgames.load("openspiel:kuhn_poker")
    uniform, passive = TabularPolicy(kuhn.rules), FirstActionPolicy(kuhn.rules)
    assert lpgames.check(kuhn, [uniform, passive]).values[0] == pytest.approx(1 / 2)
    assert lpgames.check(kuhn, [passive, uniform]).values[0] == pytest.approx(-1 / 2)
    assert lpgames.check(kuhn, dict.fromkeys(uniform.state_lookup, 0)).nash_conv == 2
    assert lpgames.check(lpgames.load("openspiel:matrix_rps"), pyspiel.UniformPolicy()).ok
