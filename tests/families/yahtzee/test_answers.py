import pickle
from fractions import Fraction

import numpy as np
import pytest

import lpgames
from lpgames.catalog import Yahtzee
from lpgames.core.claims import Claim
from lpgames.core.family import Problem
from lpgames.driver.families import Families
from lpgames.driver.methods import valid_methods
from lpgames.errors import CertificationError, InputError, TooLargeError
from lpgames.families.yahtzee.solve import cards as engine
from lpgames.families.yahtzee.tasks.cache import table_path
from lpgames.families.yahtzee.verify import values as verifier
from lpgames.game import Chance, Terminal

CHANCE_ALONE = "open,chance,upper=0,yahtzee=0"
ENDING = "open,sixes,full-house,upper=45,yahtzee=50"


@pytest.fixture(scope="module")
def solved():
    return lpgames.solve(Yahtzee())


def first_action(state):
    return Yahtzee().turn(state).actions[0]


def test_the_whole_game_has_its_published_value_within_proven_bounds(solved, reference):
    known = float(reference("yahtzee", "joker=forced"))
    lower, upper = solved.certificate.bounds
    assert solved.values[0] == pytest.approx(known, abs=1e-9)
    assert lower <= known <= upper <= lower + 1e-6
    anchors = reference("yahtzee", quantity="reachable anchors, full cards included")
    assert solved.details["anchors"] == len(solved.state_values) == int(anchors)


def test_a_lone_yahtzee_box_has_the_mean_and_deviation_of_a_coin():
    chance = 2_783_176 / 6**10
    solution = lpgames.solve(Yahtzee(), position="open,yahtzee,upper=0")
    assert solution.values[0] == pytest.approx(50 * chance)
    deviation = 50 * (chance * (1 - chance)) ** 0.5
    assert solution.details["standard_deviation"] == pytest.approx(deviation)


@pytest.mark.parametrize("stage", ["", "/2", "/1/12566", "/3/66"])
def test_the_deviation_is_that_of_the_returned_policy(stage):
    game = Yahtzee()
    solution = lpgames.solve(game, position=ENDING + stage)
    known = {}

    def moments(state):
        if state not in known:
            turn = game.turn(state)
            if isinstance(turn, Terminal):
                return 0, 0
            chance = isinstance(turn, Chance)
            mean = square = 0
            for move, share in turn.outcomes if chance else solution.policy[0][state].items():
                (points,) = game.reward(state, move)
                later, later_square = moments(game.play(state, move))
                mean += float(share) * (points + later)
                square += float(share) * (points**2 + 2 * points * later + later_square)
            known[state] = mean, square
        return known[state]

    mean, square = moments(game.parse_position(ENDING + stage))
    assert solution.values[0] == pytest.approx(mean)
    assert solution.details["standard_deviation"] == pytest.approx((square - mean**2) ** 0.5)


def test_a_short_ending_is_solved_in_fractions_and_a_long_one_refused():
    # Each die is worth 14/3: keep 5 or more on the first roll, and 4 or more on the second.
    solution = lpgames.solve(Yahtzee(), position=CHANCE_ALONE, exact=True)
    assert solution.exact == (Fraction(70, 3),)
    with pytest.raises(TooLargeError, match="states"):
        lpgames.solve(Yahtzee(), exact=True)


@pytest.mark.parametrize("damage", [1e-3, float("nan")])
def test_a_wrong_table_is_not_certified(monkeypatch, damage):
    game, sound = Yahtzee(), engine.solve_cards

    def damaged(game, filled):
        means, squares = sound(game, filled=filled)
        means[game.parse_position("open,sixes,upper=45,yahtzee=50").card] += damage
        return means, squares

    monkeypatch.setattr(engine, "solve_cards", damaged)
    with pytest.raises(CertificationError):
        lpgames.solve(game, position=ENDING)


@pytest.mark.parametrize(("side", "scorer"), [(engine, "_points"), (verifier, "box_points")])
def test_a_misread_score_on_one_side_is_caught_by_the_other(side, scorer, monkeypatch):
    sound = getattr(side, scorer)
    monkeypatch.setattr(side, scorer, lambda *at, **joker: np.minimum(sound(*at, **joker), 24))
    with pytest.raises(CertificationError, match="failed its check"):
        lpgames.solve(Yahtzee(), position="open,chance,full-house,upper=0,yahtzee=0")


def test_the_cross_check_gives_the_verifiers_own_figure():
    found = lpgames.solve(Yahtzee(), position=CHANCE_ALONE, cross_check=True).cross_check
    assert found == pytest.approx({"backward": 70 / 3, "direct": 70 / 3})


@pytest.mark.parametrize("position", [ENDING, "open,ones,yahtzee,upper=60"])
def test_the_declared_size_is_that_of_a_full_walk_after_the_first_turn(position):
    game = Yahtzee()
    start = game.parse_position(position)
    states, seen, later_states, later_moves = [start], {start}, 0, 0
    for state in states:
        if not isinstance(turn := game.turn(state), Terminal):
            moves = (
                [roll for roll, _ in turn.outcomes] if isinstance(turn, Chance) else turn.actions
            )
            following = {game.play(state, move) for move in moves}
            states += following - seen
            seen |= following
            later_states += state.card != start.card
            later_moves += len(moves) * (state.card != start.card)
    assert game.graph_size(start) == (later_states, later_moves)


def test_the_whole_game_lists_only_what_can_run():
    assert valid_methods(Families(Problem(Yahtzee()))).names == ["backward"]


def test_a_solution_survives_pickling_and_is_keyed_by_name():
    solution = pickle.loads(pickle.dumps(lpgames.solve(Yahtzee(), position=CHANCE_ALONE)))
    assert solution.policy[0][f"{CHANCE_ALONE}/1/12456"] == {"keep 56": 1}
    assert solution.state_values[CHANCE_ALONE] == pytest.approx(70 / 3)
    assert "empty/1/12456" not in solution.policy[0]
    assert solution.plot().axes[0].get_xlabel() == "Mean points lost"


@pytest.mark.usefixtures("solved")
class TestAdvice:
    def test_every_action_is_valued_and_the_best_comes_first(self):
        advice = lpgames.advise(Yahtzee(), position=f"{CHANCE_ALONE}/2", roll=(6, 4, 3, 3, 1))
        values = {action: value for action, value, _ in advice.actions}
        assert advice.best == "keep 46"
        assert list(values.values()) == sorted(values.values(), reverse=True)
        assert values["keep 46"] == pytest.approx(10 + 3 * 3.5)
        assert (len(values), values["score chance"]) == (24, 17)

    def test_a_damaged_table_is_rebuilt_and_then_needs_no_solver(
        self, solved, tmp_path, monkeypatch
    ):
        game, means = Yahtzee(), solved.policy[0].means
        stored = table_path(game).read_bytes()
        monkeypatch.setenv("LPGAMES_CACHE", str(tmp_path))
        table_path(game).write_bytes(stored[:-1])
        # Both passes have just run for `solved`.
        monkeypatch.setattr(engine, "solve_cards", lambda game, filled: (means, means**2))
        monkeypatch.setattr(verifier, "optimal_values", lambda game, card: means)
        advice = lpgames.advise(game, roll="23456")
        assert advice.best == "score large-straight"
        monkeypatch.delattr(engine, "solve_cards")
        assert lpgames.advise(game, roll="23456") == advice

    def test_a_forced_joker_leaves_one_box(self):
        advice = lpgames.advise(Yahtzee(), position=f"{ENDING}/3", roll="66666")
        assert [action for action, *_ in advice.actions] == ["score sixes"]

    def test_the_best_values_average_to_the_value_of_the_game(self, solved):
        game = Yahtzee()
        table = solved.overview["Best action by roll"]().set_index("dice")
        mean = sum(p * table.value[dice] for dice, p in game.turn(game.start()).outcomes)
        assert mean == pytest.approx(solved.values[0])
        assert lpgames.advise(game, roll="11235").best == table.action["11235"]

    @pytest.mark.parametrize(
        ("arguments", "message"),
        [
            ([], "--roll 11235"),
            (["--roll", "1123"], "5 dice"),
            (["--roll", "11237"], "from 1 to 6"),
            (["--from", "empty/2/66", "--roll", "11235"], "not possible"),
            (["--from", "open,upper=0,yahtzee=0", "--roll", "11235"], "card is full"),
        ],
    )
    def test_bad_input_names_its_cause(self, cli, arguments, message):
        outcome = cli("advise", "yahtzee", *arguments)
        assert outcome.status == 2
        assert message in outcome.err


@pytest.mark.usefixtures("solved")
class TestEvaluation:
    def test_optimal_play_by_both_methods(self, solved):
        assert lpgames.evaluate(Yahtzee(), "optimal").values == pytest.approx(solved.values)
        sampled = lpgames.evaluate(Yahtzee(), "optimal", games=200, seed=1)
        assert abs(sampled.values[0] - solved.values[0]) < 4 * sampled.standard_error
        spread = solved.details["standard_deviation"]
        assert sampled.standard_error == pytest.approx(spread / 200**0.5, rel=0.3)

    def test_the_loss_of_never_rolling_again_and_where_it_arises(self):
        evaluation = lpgames.evaluate(Yahtzee(), first_action, position=CHANCE_ALONE)
        assert evaluation.values[0] == pytest.approx(17.5)
        assert evaluation.losses[0] == pytest.approx(70 / 3 - 17.5)
        assert evaluation.mistakes[0].played == "score chance"

    def test_a_function_that_is_named_optimal_is_valued_as_it_plays(self):
        def optimal(state):
            return "score chance"

        evaluation = lpgames.evaluate(Yahtzee(), optimal, position=CHANCE_ALONE)
        assert evaluation.values[0] == pytest.approx(17.5)

    def test_simulation_agrees_with_the_full_evaluation(self):
        full = lpgames.evaluate(Yahtzee(), "uniform", position=ENDING)
        sampled = lpgames.evaluate(Yahtzee(), "uniform", position=ENDING, games=1000)
        assert abs(sampled.values[0] - full.values[0]) < 4 * sampled.standard_error
        assert abs(sampled.losses[0] - full.losses[0]) < 4 * sampled.details["loss_standard_error"]

    def test_a_function_is_only_simulated_over_the_whole_game(self):
        with pytest.raises(TooLargeError, match="simulate"):
            lpgames.evaluate(Yahtzee(), first_action, method="linear")

    def test_an_illegal_action_is_named(self):
        with pytest.raises(InputError, match="score ones"):
            lpgames.evaluate(Yahtzee(), lambda state: "score ones", position=CHANCE_ALONE)

    def test_a_first_turn_alone_is_followed_by_optimal_play_and_says_so(self, solved):
        game = Yahtzee()
        rolls = (dice for dice, _ in game.turn(game.start()).outcomes)
        evaluation = lpgames.evaluate(game, {f"empty/1/{dice}": "score chance" for dice in rolls})
        assert evaluation.values[0] == pytest.approx(17.5 + solved.state_values["chance"])
        assert "INCOMPLETE: the strategy covers only 1 of the 13 turns" in str(evaluation)
        assert evaluation.summary()["complete"] is False


class TestVerdicts:
    @pytest.fixture(scope="class")
    @classmethod
    def ending(cls):
        return lpgames.solve(Yahtzee(), position=ENDING)

    @pytest.fixture
    def strategy(self, ending):
        table = ending.to_frame()
        return {state: {action: 1} for state, action in zip(table.state, table.action, strict=True)}

    def test_what_solve_writes_passes(self, cli, ending, tmp_path):
        strategy, values, _ = ending.save(tmp_path)
        outcome = cli("verify", "yahtzee", strategy, values, "--from", ENDING, "--json")
        assert outcome.status == 0
        assert outcome.json["values"] == pytest.approx(ending.values)

    def test_a_policy_passes_only_under_its_own_rules(self, ending):
        assert lpgames.check(Yahtzee(), ending.policy, position=ENDING)
        assert not lpgames.check(Yahtzee(joker="free"), ending.policy, position=ENDING)

    def test_one_bad_move_fails_by_what_it_costs(self, ending, strategy):
        game = Yahtzee()
        state = game.parse_position(f"{ENDING}/1/12666")
        strategy[game.state_name(state)] = {"keep none": 1}
        worth = ending.policy[0].action_values(state)
        verdict = lpgames.check(game, [strategy], position=ENDING)
        assert not verdict
        assert verdict.nash_conv == pytest.approx(
            20 / 6**5 * (max(worth.values()) - worth["keep none"])
        )

    def test_a_strategy_that_stops_short_is_called_incomplete(self, strategy, monkeypatch):
        assert lpgames.check(Yahtzee(), [strategy], position=ENDING).summary()["complete"]
        monkeypatch.setattr("lpgames.families.yahtzee.tasks.claims.MOST_LISTED_CARDS", 1)
        card = Yahtzee().state_name(Yahtzee().parse_position(ENDING))
        first_turn = {name: move for name, move in strategy.items() if name.startswith(card)}
        verdict = lpgames.check(Yahtzee(), [first_turn], position=ENDING)
        assert "covers only 1 of the 2 turns" in str(verdict)
        assert verdict.summary()["complete"] is False

    def test_a_short_ending_must_be_covered_to_its_end(self, strategy):
        game = Yahtzee()
        card = game.state_name(game.parse_position(ENDING))
        first_turn = {name: move for name, move in strategy.items() if name.startswith(card)}
        assert "missing" in lpgames.check(game, [first_turn], position=ENDING).problems[0]

    @pytest.mark.parametrize(
        ("values", "problem"),
        [
            ({CHANCE_ALONE: 23.333}, "error of 0.000333"),
            ({f"{CHANCE_ALONE}/3/66": 22}, "is 22.5"),
            ({CHANCE_ALONE: float("nan")}, "error of inf"),
            ({"chanse": 1}, "no state 'chanse'"),
        ],
    )
    def test_a_wrong_value_is_named(self, values, problem):
        verdict = lpgames.check(Yahtzee(), Claim(values=values), position=CHANCE_ALONE)
        assert problem in verdict.problems[0]
