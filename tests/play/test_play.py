import io
import re
from collections import Counter
from dataclasses import dataclass
from functools import partial

import pytest

import lpgames
from lpgames.catalog import (
    BearOff,
    CantStop,
    Goofspiel,
    Hypergammon,
    Leduc,
    LiarsDice,
    OneCardPoker,
    Pig,
    PushFold,
    ShutTheBox,
    TicTacToe,
    Yahtzee,
)
from lpgames.cli import play as screen
from lpgames.errors import InputError
from lpgames.game import Decision, Terminal
from lpgames.play import experts
from lpgames.play.seating import sit_down
from lpgames.play.typed_moves import read_move
from lpgames.simulation.referee import Question, play_game

UNRULY = "zz\nhint\n\nhelp\n"
NEVER_STOPPING = "".join(f"{a}+{b}\nroll\n" for a in range(2, 13) for b in range(a, 13)) * 3


@pytest.fixture
def play(cli, monkeypatch):
    """Run the command with some lines on standard input."""

    def run(arguments, typed=""):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        return cli("play", *arguments.split(), "--seed", 1)

    return run


def question_at(game, position):
    state = game.parse_position(position) if isinstance(position, str) else position
    turn = game.turn(state)
    return Question(state, turn, getattr(turn, "player", 0), seed=0)


@pytest.mark.parametrize(
    "game",
    [
        "tic-tac-toe --depth 2",
        "kalah --depth 1 --opponent uniform",
        "othello -p size=4 --seat 2 --depth 1",
        "checkers --depth 1",
        "cant-stop",
        "cant-stop -p players=3 --seat 3",
        "pig -p goal=10",
        "shut-the-box -p tiles=6 --seat 2",
        "bear-off --from 0,0,1,2,1,1",
        "hypergammon -p checkers=2 --depth 1 --seat 2",
        "goofspiel -p cards=3",
        "one-card-poker --seat 2",
        "leduc",
        "liars-dice -p sides=3",
    ],
)
def test_following_the_hints_finishes_the_game(play, monkeypatch, game):
    hints, hint = [], screen._Screen.hint

    def noting(self, question):
        hints.append(hint(self, question))
        return hints[-1]

    def obey(prompt):
        return re.match(r"Hint: (.+?)(?: \d+\.\d%| \()", hints.pop())[1] if hints else "hint"

    monkeypatch.setattr(screen._Screen, "hint", noting)
    monkeypatch.setattr("builtins.input", obey)
    played = play(game)
    assert played.status == 0
    assert "not legal" not in played.out
    assert re.search(r"^(You win|You lose|A draw|Game over)\. Payoffs", played.out, re.MULTILINE)


def test_a_whole_game_with_a_typo_and_a_hint(play):
    played = play("tic-tac-toe --from a1,b1,a2,b2 --depth 3", UNRULY + " A3 \r\n")
    assert "  a b c\n1 X O .\n2 X O .\n3 . . .\n" in played.out
    assert "'zz' is not legal. Player 1 can play c1, c2, a3, b3, c3." in played.out
    assert "Hint: a3 (value 1 for player 1, proven)" in played.out
    assert re.search(r"3 X . .\nYou win. Payoffs.*: you 1, player 2 -1\n$", played.out)


@pytest.mark.parametrize("typed", ["", "zz\n", "quit\nb2\n", "Q\n", "\x1b[2J\n"])
def test_leaving_is_clean(play, typed):
    played = play("tic-tac-toe", typed)
    assert (played.status, played.err) == (0, "")
    assert played.out.endswith("You left the game.\n")
    assert "\x1b" not in played.out


def test_ctrl_c_leaves_no_traceback(play, monkeypatch):
    def interrupt(prompt):
        raise KeyboardInterrupt

    monkeypatch.setattr("builtins.input", interrupt)
    played = play("yahtzee")
    assert (played.status, played.err) == (130, "")
    assert "Roll 1 of 3" in played.out


def test_a_seed_fixes_the_deals(play):
    first, again = (play("one-card-poker --games 9", "check\ncall\n" * 9) for _ in range(2))
    assert first.out == again.out
    assert len(set(re.findall(r"You hold (\w)", first.out))) > 1


def test_a_card_is_shown_only_at_a_showdown(play):
    played = play("one-card-poker --games 40", "check\nfold\n" * 40)
    hands = played.out.split("\nGame ")[1:]
    assert {"Showdown" in hand for hand in hands} == {True, False}
    for hand in hands:
        assert len(set(re.findall(r"\b[JQKA]\b", hand))) == (1 if "You: fold" in hand else 2)


@pytest.mark.parametrize("game", [OneCardPoker(), Leduc(), LiarsDice(sides=3), PushFold()])
def test_the_screen_depends_only_on_what_the_player_knows(game):
    sitting = sit_down(game, seat=1, opponent="uniform")
    screens, states = {}, set()

    def person(question):
        shown = (*lines, sitting.view.picture(question))
        assert screens.setdefault(question.turn.infoset, shown) == shown
        states.add(question.state)
        return sitting.opponent(question)

    for seed in range(200):
        lines = []
        watch = partial(lambda said, step: said.extend(sitting.view.report(step)), lines)
        play_game(game, sitting.players(person), sitting.start, seed=seed, watch=watch)
    assert len(states) > len(screens)


def test_the_opponent_draws_from_the_equilibrium():
    game = OneCardPoker(cards=3)
    sitting, moves = sit_down(game), Counter()
    checked_to_the_lowest = game.play(game.play(game.play(game.start(), "K"), "Q"), "check")
    for seed in range(900):
        steps = []
        players = [sitting.opponent] * 2
        play_game(game, players, checked_to_the_lowest, seed=seed, watch=steps.append)
        moves[steps[0].move] += 1
    assert moves["bet"] / 900 == pytest.approx(1 / 3, abs=0.05)  # Kuhn's bluffing rate.


def test_the_computer_never_loses_at_tic_tac_toe():
    game = TicTacToe()
    sitting = sit_down(game, opponent="uniform", depth=9)
    for seed in range(4):
        players = [sitting.opponent, sitting.adviser]
        assert play_game(game, players, sitting.start, seed=seed).payoffs[1] >= 0


@pytest.mark.parametrize(
    ("game", "position", "reason"),
    [
        (CantStop(), "7:0+2", "fitted"),
        (CantStop(length=4), "7:0+2", "rule-of-28"),
        (CantStop(players=2), "7:0+2/6:1", "fitted"),
        (Pig(players=3), "0+5,0,0", "hold-at-20"),
        (Hypergammon(checkers=2), "24,23/24,23:2-1", "estimated by mcts"),
        (Goofspiel(cards=13), Goofspiel(cards=13).play(Goofspiel(cards=13).start(), 5), "uniform"),
    ],
)
def test_a_game_too_large_to_solve_is_not_attempted(monkeypatch, game, position, reason):
    monkeypatch.setattr("lpgames.driver.policies.solve", lambda *_, **__: pytest.fail("solved"))
    monkeypatch.setattr(experts, "USUAL_LIMITS", lpgames.Searcher(seconds=0.01))
    assert reason in sit_down(game).adviser(question_at(game, position)).reason


def test_the_ending_of_a_large_game_is_played_optimally():
    game = Pig(players=3)
    adviser = sit_down(game).adviser
    for position in ("90+4,92,95", "0+5,0,0", "89+4,92,95"):
        choice = adviser(question_at(game, position))
        assert choice.reason == ("the policy hold-at-20" if "0,0" in position else "optimal play")


def test_hints_in_two_different_endings():
    game = Goofspiel(cards=8)
    adviser = sit_down(game).adviser
    for cards in (range(1, 7), range(3, 9)):
        state = game.start()
        for card in cards:
            state = game.play(game.play(state, card), (card, card))
        state = game.play(state, state.prizes[0])
        assert adviser(question_at(game, state)).reason == "optimal play"


def test_a_failed_solve_is_reported_and_play_goes_on(play, monkeypatch):
    def fail(*_, **__):
        raise lpgames.CertificationError("No proof.")

    monkeypatch.setattr("lpgames.driver.policies.solve", fail)
    played = play("pig --from 0+5,0", "hint\n")
    assert "Hint: roll (the policy hold-at-20)" in played.out
    assert "No proof." in played.err
    assert play("pig --opponent optimal").status == 1


def test_busts_are_announced(play):
    assert "Player 2 rolled 1: a bust." in play("pig --opponent hold-at-20", "hold\n" * 9).out
    assert re.search(r"You rolled [\d,]+: a bust", play("cant-stop", NEVER_STOPPING).out)


@dataclass(frozen=True)
class Guess:
    """Player 1 hides a coin in one hand, and player 2 guesses which."""

    def start(self):
        return ()

    def turn(self, state):
        if len(state) == 2:
            return Terminal((-1, 1) if state[0] == state[1] else (1, -1))
        return Decision(len(state), ("left", "right"), infoset=("hide", "guess")[len(state)])

    def play(self, state, action):
        return (*state, action)

    def render(self, state):
        return f"The coin: {state}"


def test_a_users_game_keeps_its_secrets(play):
    played = play(f"{__file__}:Guess --seat 2", "hint\nl\n")
    assert "left 50.0%, right 50.0%" in played.out
    assert "You know: guess" in played.out
    assert not re.search("coin|Player 1:", played.out)


def test_a_subclass_that_may_hide_more_shows_only_its_information_set():
    class HouseRule(Leduc):
        pass

    game = HouseRule()
    question = question_at(game, game.play(game.play(game.start(), "K"), "J"))
    assert sit_down(game, opponent="uniform").view.picture(question) == "You know: K"


@pytest.mark.parametrize(
    ("game", "position", "typed", "meant"),
    [
        (CantStop(), CantStop().play(CantStop().start(), (1, 4, 5, 6)), "9 7", "7+9"),
        (CantStop(), "7:0+2", "S", "stop"),
        (ShutTheBox(), "123456789:7", "6,1", "1 6"),
        (ShutTheBox(), "123456789:7", "124", "1 2 4"),
        (Hypergammon(), "24/24:5-2", "24/17", "24/19 19/17"),
        (Hypergammon(), "8/19:2-1", "8/5", None),
        (Hypergammon(), "8/19:2-1", "8/6/5", "8/6* 6/5"),
        (BearOff(), "0,0,1,2,1,1:5-2", "6/4 5/OFF", "5/off 6/4"),
        (Yahtzee(), Yahtzee().play(Yahtzee().start(), "23566"), "full", "score full-house"),
        (Yahtzee(), Yahtzee().play(Yahtzee().start(), "23566"), "k66", "keep 66"),
        (Yahtzee(), Yahtzee().play(Yahtzee().start(), "23566"), "four", None),
        (Yahtzee(), Yahtzee().play(Yahtzee().start(), "23566"), "keep 11", None),
    ],
)
def test_moves_as_people_type_them(game, position, typed, meant):
    question = question_at(game, position)
    if meant is None:
        with pytest.raises(InputError, match=r"could be any of|not legal"):
            read_move(game, question, typed)
    else:
        assert str(read_move(game, question, typed)) == meant


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("tic-tac-toe --seat 3", "no seat 3"),
        ("yahtzee --opponent uniform", "one player"),
        ("one-card-poker --depth 2", "hides"),
        ("goofspiel --opponent mcts", "hides"),
        ("pig --opponent hold-at-21", "Did you mean 'hold-at-20'"),
        ("tic-tac-toe --from a1,b1,a2,b2,a3", "already over"),
        ("kalah --seconds 0", "positive"),
    ],
)
def test_bad_input(play, arguments, message):
    refused = play(arguments)
    assert refused.status == 2
    assert message in refused.err
