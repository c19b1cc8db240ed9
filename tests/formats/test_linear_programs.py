"""The LP as users get it: in cvxpy, as an .mps file, and back as a solver's answer."""

import random
from dataclasses import dataclass
from fractions import Fraction

import cvxpy
import highspy
import numpy as np
import pytest

import lpgames
from lpgames import Chance, Decision, Terminal
from lpgames.catalog import Goofspiel, Leduc, OneCardPoker, ShutTheBox
from lpgames.catalog.transitions import Transition, TransitionGame

KUHN = OneCardPoker(cards=3)
HALF = Fraction(1, 2)
MACHINE = [
    Transition("good", "run", "good", HALF, 10),
    Transition("good", "run", "worn", HALF, 10),
    Transition("good", "nurse", "good", 1, 4),
    Transition("worn", "run", "worn", 1, 3),
    Transition("worn", "mend", "good", 1, -2),
    Transition("spare", "scrap", "worn", 1, 0),
    Transition("spare", "fit", "good", 1, 0),
]
IDLING = [Transition("s", "leave", "end", 1, -1), Transition("s", "wait", "s", 1, 0)]
FORKED = [
    Transition("s", "left", "poor", 1, 9),
    Transition("s", "right", "rich", 1, 0),
    Transition("poor", "stay", "poor", 1, 1),
    Transition("rich", "stay", "rich", 1, 2),
    Transition("apart", "stay", "apart", 1, 7),
]


@dataclass(frozen=True)
class Guess:
    """One player, who does not see the coin."""

    def start(self):
        return ()

    def turn(self, state):
        if not state:
            return Chance([("heads", 0.75), ("tails", 0.25)])
        if len(state) == 1:
            return Decision(0, ("tails", "heads"), "blind")
        return Terminal((int(state[0] == state[1]),))

    def play(self, state, action):
        return (*state, action)


GAMES = {
    "table": ([[3, -1], [-2, 1]], 1 / 7),
    "constant sum": ([[(3, 7), (-1, 11)], [(-2, 12), (1, 9)]], 1 / 7),
    "offset": ([[1e9 + 3, 1e9 - 1], [1e9 - 2, 1e9 + 1]], 1e9 + 1 / 7),
    "kuhn": (KUHN, -1 / 18),
    "leduc": (Leduc(), -0.0856064240780),
    "hidden": (Guess(), 0.75),
    "discounted": (TransitionGame(MACHINE, discount=HALF), 46 / 3),
    "costs": (TransitionGame(MACHINE, discount=HALF, objective="min"), 8),
    "average": (TransitionGame(MACHINE, criterion="average"), 6),
    "two classes": (TransitionGame(FORKED, criterion="average"), 2),
    "idling": (TransitionGame(IDLING), 0),
}
each_game = pytest.mark.parametrize(("game", "value"), GAMES.values(), ids=GAMES)


def by_highs(game, folder):
    lpgames.export(game, folder / "game.mps")
    highs = highspy.Highs()
    highs.silent()
    assert highs.readModel(str(folder / "game.mps")) == highspy.HighsStatus.kOk
    highs.run()
    highs.writeSolution(str(folder / "game.sol"), 0)
    return highs, folder / "game.sol"


def as_gurobi_writes(highs, path):
    pairs = zip(highs.getLp().col_names_, highs.getSolution().col_value, strict=True)
    header = f"# Solution for model game\n# Objective value = {highs.getObjectiveValue():.16e}\n"
    path.write_text(header + "".join(f"{name} {level:.16e}\n" for name, level in pairs))
    return path


@each_game
@pytest.mark.parametrize("solver", ["HIGHS", "CLARABEL"])
def test_the_optimum_is_the_value_and_its_policy_passes(game, value, solver):
    program = lpgames.linear_program(game)
    assert program.problem.solve(solver=solver) == pytest.approx(value, rel=1e-6, abs=1e-6)
    assert lpgames.check(game, program.policy()).ok


@pytest.mark.parametrize("discount", [0.8, 0.99, 0.999, 1])
def test_an_interior_points_noise_is_kept_out_of_rare_states(discount):
    lake = pytest.importorskip("gymnasium").make("FrozenLake8x8-v1")
    game = lpgames.MDP.from_gymnasium(lake, discount)
    program = lpgames.linear_program(game)
    program.problem.solve(solver="CLARABEL")
    assert lpgames.check(game, program.policy()).ok


@pytest.mark.parametrize(("solver", "share"), [("highs", 5e-6), ("clarabel", 0.01)])
def test_a_poor_action_that_a_constraint_asks_for_is_kept(solver, share):
    rows = [Transition("s", "best", "end", 1, 1), Transition("s", "poor", "end", 1, 0)]
    program = lpgames.linear_program(TransitionGame(rows))
    program.solve(program.weight("s", "poor") >= share, solver=solver)
    assert program.policy()[0]["s"]["poor"] == pytest.approx(share, rel=1e-3)


def test_the_second_players_program_has_the_same_optimum():
    program = lpgames.linear_program(KUHN, player=1)
    assert program.solve() == pytest.approx(-1 / 18)
    assert program.weight("Q:check", "bet").value == pytest.approx(1 / 3)
    assert lpgames.check(KUHN, program.policy()).ok


def test_a_constraint_costs_what_a_lock_costs():
    poker = OneCardPoker(cards=4)
    locked = lpgames.solve(poker, lock={0: {"J": {"check": 1}}}).values[0]
    program = lpgames.linear_program(poker)
    honest = program.weight("J", "bet") == 0
    problem = cvxpy.Problem(program.problem.objective, [*program.problem.constraints, honest])
    assert problem.solve(solver="HIGHS") == pytest.approx(locked)
    assert program.solve(honest) == pytest.approx(locked)
    assert locked < -1 / 24
    assert lpgames.evaluate(poker, program.policy()).values[0] == pytest.approx(locked)
    assert not lpgames.check(poker, program.policy()).ok


def test_a_limit_on_a_share_makes_the_policy_mix():
    game = TransitionGame(MACHINE, criterion="average")
    program = lpgames.linear_program(game)
    limit = program.weight("worn") <= 0.1
    # Running pays 6 a step and is worn a third of the time. Nursing pays 4.
    assert program.solve(limit) == pytest.approx(0.3 * 6 + 0.7 * 4)
    assert limit.dual_value == pytest.approx(6)
    assert lpgames.evaluate(game, program.policy()).values[0] == pytest.approx(4.6)


@pytest.mark.parametrize("objective", ["max", "min"])
def test_the_price_of_the_start_is_its_value(objective):
    program = lpgames.linear_program(TransitionGame(MACHINE, discount=HALF, objective=objective))
    value = program.solve()
    assert program.prices()["good"] == pytest.approx(value)


@pytest.mark.parametrize("seed", range(4))
def test_random_processes_agree_with_solve(seed):
    generator = np.random.default_rng(seed)
    moves = generator.dirichlet([0.3] * 6, (6, 3))
    game = lpgames.MDP.from_quantecon(generator.normal(size=(6, 3)), moves, 0.9)
    program = lpgames.linear_program(game)
    assert program.solve() == pytest.approx(lpgames.solve(game).values[0])
    assert program.to_frame()["weight"].sum() == pytest.approx(10)
    assert lpgames.check(game, program.policy()).ok


@pytest.mark.parametrize("scale", [1e-12, 1e16])
def test_extreme_payoffs_keep_their_value_and_prices(scale):
    program = lpgames.linear_program(scale * np.array([[3, -1], [-2, 1]]))
    assert program.solve() / scale == pytest.approx(1 / 7)
    assert program.prices().tolist() == pytest.approx([1, 2 / 7, 5 / 7])
    program.solve(least := program.weight("1") >= 0.5)
    assert least.dual_value / scale == pytest.approx(2)


def test_misuse_is_explained():
    program = lpgames.linear_program(KUHN)
    with pytest.raises(lpgames.InputError, match="no solution yet"):
        program.policy()
    with pytest.raises(lpgames.InputError, match="Did you mean 'bet'"):
        program.weight("K", "bets")
    with pytest.raises(lpgames.InputError, match="situation of player 1 'K:bet'"):
        program.weight("K:bet", "call")
    with pytest.raises(lpgames.InputError, match="No strategy meets"):
        program.solve(program.weight("K", "bet") >= 2)
    with pytest.raises(lpgames.UnsupportedError, match="constant sum"):
        lpgames.linear_program([[(3, 3), (0, 5), (1, 1)], [(5, 0), (1, 1), (0, 0)]])


@each_game
def test_solvers_answers_pass(game, value, tmp_path):
    highs, answer = by_highs(game, tmp_path)
    sign = -1 if getattr(game, "minimizes", False) else 1
    assert sign * highs.getObjectiveValue() == pytest.approx(value, abs=1e-9)
    for style in (0, 1, 4):
        highs.writeSolution(str(answer), style)
        assert lpgames.check(game, answer).ok
    assert lpgames.check(game, as_gurobi_writes(highs, tmp_path / "g.sol")).ok


def test_a_dice_games_answer_is_read_back(tmp_path):
    game = ShutTheBox(players=1, tiles=4)
    assert lpgames.check(game, by_highs(game, tmp_path)[1]).ok


@pytest.mark.parametrize(
    ("text", "status", "message"),
    [
        ("q0 -1\nq1 -1\nx0 1\nx1 1\nx2 0", 1, "short of the game's value"),
        ("q0 0.14\nq1 0\nx0 1\nx1 3\nx2 4", 1, "no strategy: r4 is off by 6"),
        ("q0 0.14\nq1 0\nx0 1\nx1 2\nx2 -1", 1, "x2 is negative"),
        ("# Objective value = 5\nq0 5\nq1 5\nx0 1\nx1 3/7\nx2 4/7", 1, "stated as 5"),
        ("q0 1/7\nq1 1/7\nx0 1\nx1 3/7\nx2 4/7", 0, "Passed"),
        ("q0 1/7\nq1 1/7\nx0 1\nx1 3/7", 2, "lacks 'x2'"),
        ("q0 0\nq1 0\nx0 1\nx1 1\nx2 0\nx3 0", 2, "has 'x3'"),
        ("x1 1\nx1 0", 2, "line 2: 'x1' is listed twice"),
        ("x1 nan", 2, "line 1: expected a number"),
        ("Model status\nInfeasible\n\n# Primal solution values\nNone", 2, "holds no solution"),
    ],
)
def test_a_solution_file_is_judged_from_the_rules(cli, tmp_path, text, status, message):
    (game := tmp_path / "game.csv").write_text("3,-1\n-2,1\n")
    (answer := tmp_path / "x.sol").write_text(text)
    outcome = cli("verify", game, answer)
    assert (outcome.status, message in outcome.out + outcome.err) == (status, True)


def test_an_objective_is_judged_beside_another_file(saved):
    first = saved("# Objective value = 5\nq0 5\nq1 5\nx0 1\nx1 3/7\nx2 4/7", "x.sol")
    second = saved("player,action,probability\n2,1,2/7\n2,2,5/7")
    assert "stated as 5" in str(lpgames.check([[3, -1], [-2, 1]], [first, second]))


def test_wrong_prices_fail(tmp_path):
    answer = by_highs(game := [[3, -1], [-2, 1]], tmp_path)[1]
    text = answer.read_text().replace("r1 0.28", "r1 0.38").replace("r2 0.71", "r2 0.61")
    answer.write_text(text)
    assert "Player 1" in lpgames.check(game, answer).problems[0]


def test_a_game_that_forgets_is_verified_against_its_tree(tmp_path):
    answer = by_highs(game := Goofspiel(cards=3), tmp_path)[1]
    with pytest.raises(lpgames.UnsupportedError, match=r"as \.efg too"):
        lpgames.check(game, answer)
    lpgames.export(game, tmp_path / "game.efg")
    assert lpgames.check(lpgames.load(tmp_path / "game.efg"), answer).ok


@pytest.mark.parametrize("scale", [1e-10, 1e-6, 1e7, 1e12, 1e16])
def test_payoffs_of_any_usual_size_keep_their_value(scale, tmp_path):
    generator = random.Random(0)
    table = [[generator.uniform(-3, 3) * scale for _ in range(4)] for _ in range(4)]
    found = by_highs(table, tmp_path)[0].getObjectiveValue()
    assert found == pytest.approx(lpgames.solve(table).values[0], rel=1e-6, abs=0)


@pytest.mark.parametrize(
    "game",
    [
        [[3e25, -1e25], [-2e25, 1e25]],
        lpgames.MDP.from_quantecon([[1.0]], [[[1.0]]], 1 - 1e-10),
    ],
)
def test_a_file_that_would_solve_wrongly_is_refused(game, tmp_path):
    with pytest.raises(lpgames.UnsupportedError, match="too far apart"):
        lpgames.export(game, tmp_path / "game.mps")
    assert not list(tmp_path.iterdir())
