import random

import pytest

from lpgames import InputError, Terminal
from lpgames.catalog import Checkers, Kalah, Othello, TicTacToe, checkers, kalah


def perft(game, state, depth):
    actions = game.turn(state).actions
    if depth == 1:
        return len(actions)
    return sum(perft(game, game.play(state, action), depth - 1) for action in actions)


def test_perft(reference):
    for game, name, quantity in (
        (Othello(), "othello", "perft 1 to 10 (a pass is a ply)"),
        (Checkers(), "checkers", "perft 1 to 10"),
    ):
        known = reference(name, quantity=quantity).split()[:6]
        assert [str(perft(game, game.start(), depth)) for depth in range(1, 7)] == known


def test_tic_tac_toe_positions_and_games(reference):
    game, games_from = TicTacToe(), {}

    def count(state):
        if state not in games_from:
            actions = getattr(game.turn(state), "actions", ())
            games_from[state] = sum(count(game.play(state, action)) for action in actions) or 1
        return games_from[state]

    games = count(game.start())
    assert f"{len(games_from)} {games}" == reference("tic-tac-toe", quantity="positions, games")


@pytest.mark.parametrize(
    ("moves", "value"), [("", 0), ("b2", 4), ("a1", 3), ("b2 a1", 1), ("b2 a1 b1", 4)]
)
def test_open_lines(moves, value):
    game = TicTacToe()
    assert game.heuristics["open-lines"](game.parse_position(moves)) == value


@pytest.mark.parametrize(
    ("name", "game", "number"),
    [
        ("mancala", Kalah(seeds=4, empty_capture=False), lambda pit, player: pit + 7 * player),
        (
            "othello",
            Othello(),
            lambda move, _: 64 if move == "pass" else 8 * int(move[1]) + ord(move[0]) - 105,
        ),
    ],
)
def test_random_games_match_openspiel(name, game, number):
    pyspiel = pytest.importorskip("pyspiel")
    generator = random.Random(0)
    for _ in range(25):
        state, theirs = game.start(), pyspiel.load_game(name).new_initial_state()
        while not isinstance(turn := game.turn(state), Terminal):
            assert turn.player == theirs.current_player()
            assert [number(move, turn.player) for move in turn.actions] == theirs.legal_actions()
            move = generator.choice(turn.actions)
            state = game.play(state, move)
            theirs.apply_action(number(move, turn.player))
        assert theirs.is_terminal()
        assert theirs.returns()[0] == (turn.payoffs[0] > 0) - (turn.payoffs[0] < 0)


@pytest.mark.parametrize(
    ("own", "other", "empty_capture", "after"),
    [
        ((1, 0, 1, 0), (2, 5, 2, 0), True, ((0, 0, 1, 6), (2, 0, 2, 0))),
        ((1, 0, 1, 0), (2, 0, 2, 0), True, ((0, 0, 1, 1), (2, 0, 2, 0))),
        ((1, 0, 1, 0), (2, 0, 2, 0), False, ((0, 1, 1, 0), (2, 0, 2, 0))),
        ((7, 0, 0, 0), (0, 0, 2, 9), True, ((0, 1, 1, 5), (1, 1, 0, 9))),
    ],
)
def test_kalah_captures(own, other, empty_capture, after):
    game = Kalah(pits=3, empty_capture=empty_capture)
    assert game.play(kalah.Board((own, other), 0), 1) == (after, 1)


def test_kalah_extra_turn_and_ending():
    assert Kalah().parse_position("4").player == 0
    assert Kalah(pits=2).turn(kalah.Board(((0, 0, 7), (1, 3, 1)), 1)) == Terminal((2, -2))


def test_corners_and_edges_have_their_weights():
    game = Othello(size=4, corner_weight=100, edge_weight=10)
    state = game.named_state("XO.X/.XO./X.../.OO. player 1")
    assert game.heuristics["corners-edges"](state) == 0 + 2 * 100 - 2 * 10


def checkers_board(pieces, player=0, quiet=0):
    return checkers.Board("".join(pieces.get(n, ".") for n in range(1, 33)), player, quiet)


def test_a_capture_is_forced_and_whole_and_ends_on_crowning():
    game = Checkers()
    board = checkers_board({1: "b", 15: "b", 18: "w", 26: "w", 27: "w"})
    assert game.turn(board).actions == ["15x22x31"]
    assert game.parse_move(board, "15-31") == "15x22x31"
    after = game.play(board, "15x22x31")
    assert after == checkers_board({1: "b", 31: "B", 27: "w"}, player=1)
    assert 3 * game.heuristic(after) == 1


def test_checkers_endings():
    game, kings = Checkers(draw_after=2), {1: "B", 32: "W"}
    assert game.turn(game.play(checkers_board(kings, quiet=3), "1-5")) == Terminal((0, 0))
    assert game.turn(checkers_board({28: "b", 32: "w"})) == Terminal((-1, 1))


@pytest.mark.parametrize(
    ("game", "clean", "typed"),
    [
        (Othello(), "f5 d6 c3", ["F5d6C3", "1. f5 d6 2. c3", " f5, d6, c3\n", "f5\N{NBSP}d6;c3"]),
        (Kalah(), "4 1 2", ["412", "4,1,2", "4, 1, 2 "]),
        (Checkers(), "11-15 22-18 15x22", ["1. 11-15 22-18 2. 15X22", "11\u201315,22-18,15-22"]),
        (TicTacToe(), "b2 a1", ["B2A1", "b2/a1"]),
    ],
)
def test_positions_as_people_type_them(game, clean, typed):
    assert {game.parse_position(text) for text in typed} == {game.parse_position(clean)}


def test_a_forced_pass_may_be_left_out():
    game, opening = Othello(), "d3 c3 b3 b2 f5 a3 a1 c1"
    assert game.turn(game.parse_position(opening)).actions == ("pass",)
    assert game.parse_position(f"{opening} e3") == game.parse_position(f"{opening} pass e3")


@pytest.mark.parametrize(
    ("game", "moves", "words"),
    [
        (Othello(), "f5 f5", "Move 2: 'f5' is not legal. Player 2 can play f4, d6, f6"),
        (Kalah(), "4 4", "can play 1, 2, 3, 5, 6"),
        (Checkers(), "11-15 22-18 9-13", "can play 15x22"),
        (TicTacToe(), "a1 b1 a2 b2 a3 b3", "after the end"),
    ],
)
def test_an_illegal_move_is_refused_with_the_legal_ones(game, moves, words):
    with pytest.raises(InputError, match=words):
        game.parse_position(moves)
