"""The compiled boards against the catalog's rules and the known answers."""

import random
import subprocess
import sys
from dataclasses import replace
from functools import cache

import numba
import numpy as np
import pytest

from lpgames import CertificationError, Terminal, best_move
from lpgames.catalog import Checkers, Kalah, Othello, catalog_name
from lpgames.errors import TooLargeError
from lpgames.families.boards.solve import checkers as checkers_rules
from lpgames.families.boards.solve import kalah as kalah_rules
from lpgames.families.boards.solve import nodes as board_nodes
from lpgames.families.boards.solve import othello as othello_rules
from lpgames.families.boards.solve import search as board_search
from lpgames.families.boards.solve.nodes import NODE
from lpgames.families.boards.solve.table import GrowingTable
from lpgames.search.settings import Settings
from lpgames.search.table import REPLACEMENTS

GAMES = [
    (Kalah(), "store-difference"),
    (Kalah(seeds=4, empty_capture=False), "store-difference"),
    (Kalah(pits=8, seeds=15), "store-difference"),
    (Kalah(pits=2, seeds=40), "store-difference"),
    (Othello(), "disc-difference"),
    (Othello(size=6, edge_weight=-7), "corners-edges"),
    (Othello(size=4), "corners-edges"),
    (Checkers(), "material"),
    (Checkers(draw_after=2), "material"),
]


def engine_of(game, heuristic):
    if isinstance(game, Kalah):
        return kalah_rules.engine(game, game.start(), Settings(depth=1))
    if isinstance(game, Othello):
        return othello_rules.engine(game, game.start(), heuristic, Settings(depth=1))
    return checkers_rules.engine(game)


def random_game(game, generator):
    states = [game.start()]
    while not isinstance(turn := game.turn(states[-1]), Terminal):
        states.append(game.play(states[-1], generator.choice(turn.actions)))
    return states[:-1]


@pytest.mark.parametrize(("game", "heuristic"), GAMES, ids=str)
def test_the_same_moves_successors_and_scores_in_random_games(game, heuristic):
    engine, generator = engine_of(game, heuristic), random.Random(0)
    node, child = np.zeros(2, NODE)
    for state in (state for _ in range(5) for state in random_game(game, generator)):
        node["own"], node["other"], node["extra"] = engine.encode(state)
        engine.expand(engine.rules, node)
        moves = node["moves"][: node["count"]].tolist()
        assert sorted(map(engine.action, moves)) == sorted(game.turn(state).actions)
        for move in moves:
            engine.advance(engine.rules, node, move, child)
            after = game.play(state, engine.action(move))
            assert (child["own"], child["other"], child["extra"]) == engine.encode(after)
            assert child["flips"] == (after.player != state.player)
            turn = game.turn(after)
            assert child["over"] == isinstance(turn, Terminal)
            value = turn.payoffs[0] if child["over"] else game.heuristics[heuristic](after)
            found = engine.value(int(child["score"])) * (-1) ** after.player
            assert abs(found - value) < 1e-5


@numba.njit(
    numba.int64(
        board_nodes.NODE_TYPE[::1],
        board_nodes.RULES_TYPE,
        numba.types.FunctionType(board_nodes.ADVANCE),
        numba.types.FunctionType(board_nodes.EXPAND),
    ),
    _nrt=False,
)
def perft(path, rules, advance, expand):
    """Count the lines as long as `path`. A game that ends sooner counts once."""
    total = ply = 0
    expand(rules, path[0])
    while ply >= 0:
        node = path[ply]
        if ply == len(path) - 1 or node.tried == node.count:
            total += node.count - node.tried
            ply -= 1
            continue
        child = path[ply + 1]
        advance(rules, node, node.moves[node.tried], child)
        node.tried += 1
        if child.over:
            total += 1
        else:
            expand(rules, child)
            child.tried = 0
            ply += 1
    return total


@pytest.mark.parametrize(
    ("game", "quantity"),
    [(Othello(), "perft 1 to 10 (a pass is a ply)"), (Checkers(), "perft 1 to 10")],
    ids=["othello", "checkers"],
)
def test_perft_to_depth_ten(game, quantity, reference):
    engine, counts = engine_of(game, next(iter(game.heuristics))), []
    for depth in range(1, 11):
        path = np.zeros(depth, NODE)
        path["own"], path["other"], path["extra"] = engine.encode(game.start())
        counts.append(str(perft(path, engine.rules, engine.advance, engine.expand)))
    assert counts == reference(catalog_name(game), quantity=quantity).split()


def test_known_values_by_depth(reference):
    game = Kalah(seeds=4, empty_capture=False)
    known = reference(
        "kalah", "seeds=4 empty_capture=false", "", "store-difference at depths 1 to 10"
    )
    assert [str(best_move(game, depth=d).value) for d in range(1, 11)] == known.split()
    known = reference("othello", quantity="disc-difference at depths 1 to 8")
    assert [str(best_move(Othello(), depth=d).value) for d in range(1, 9)] == known.split()


@pytest.mark.parametrize(("game", "heuristic"), GAMES, ids=str)
def test_every_table_gives_minimaxs_value(game, heuristic):
    states = random_game(game, random.Random(1))
    tables = [{}, {"memory": 0}, {"ordering": False}, {"seconds": 1000}]
    tables += [{"memory": 256, "replacement": policy, "seconds": 1000} for policy in REPLACEMENTS]
    for state, depth in ((states[len(states) // 3], 3), (states[-7], 5), (states[-3], 4)):
        expected = best_move(game, state, depth=depth, heuristic=heuristic, method="minimax")
        for table in tables:
            found = best_move(game, state, depth=depth, heuristic=heuristic, **table)
            assert found.value == expected.value


@pytest.mark.parametrize(("game", "heuristic"), GAMES[::2], ids=str)
def test_deep_searches_agree_whatever_the_table(game, heuristic):
    options = {"depth": 9, "heuristic": heuristic}
    expected = best_move(game, memory=0, ordering=False, **options).value
    for policy in REPLACEMENTS:
        found = best_move(game, memory=2048, replacement=policy, seconds=1000, **options)
        assert found.value == expected
        assert found.hits > 0
        assert (found.evictions > 0) == (policy != "stop")


@pytest.mark.parametrize("empty_capture", [True, False])
@pytest.mark.parametrize(("pits", "seeds"), [(1, 5), (2, 6), (3, 2), (4, 1)])
def test_kalahs_proofs_and_endgames_match_the_whole_tree(pits, seeds, empty_capture, monkeypatch):
    monkeypatch.setattr(kalah_rules, "_FEW_SEEDS", 0)
    game, values = Kalah(pits, seeds, empty_capture), {}

    def value(state):
        if isinstance(turn := game.turn(state), Terminal):
            return turn.payoffs[0]
        if state not in values:
            options = (value(game.play(state, pit)) for pit in turn.actions)
            values[state] = (min if turn.player else max)(options)
        return values[state]

    value(game.start())
    engine = kalah_rules.engine(game, game.start(), Settings())
    engine.prepare(10**9, lambda: None)
    node, child = np.zeros(2, NODE)
    for state in list(values)[:: len(values) // 25 + 1]:
        result = best_move(game, state, seconds=1000)
        assert (result.value, result.proven) == (values[state], True)
        node["own"], node["other"], node["extra"] = engine.encode(state)
        engine.advance(engine.rules, node, result.action, child)
        sign = (-1) ** game.play(state, result.action).player
        assert child["lowest"] == child["highest"]
        assert sign * engine.value(int(child["lowest"])) == values[state]


@pytest.mark.parametrize("game", [Kalah(3, 2), Kalah(4, 1, False), Othello(size=4)], ids=str)
def test_among_equal_payoffs_the_winner_hurries_and_the_loser_lingers(game):
    @cache
    def best(state):
        if isinstance(turn := game.turn(state), Terminal):
            return turn.payoffs[0], 0
        options = (best(game.play(state, move)) for move in turn.actions)
        later = ((payoff, speed - np.sign(payoff)) for payoff, speed in options)
        return (min if turn.player else max)(later)

    generator = random.Random(2)
    for state in {state for _ in range(15) for state in random_game(game, generator)[-8:]}:
        payoff, speed = best(state)
        for depth in (None, 40):
            result = best_move(game, state, depth=depth)
            assert (result.value, result.proven) == (payoff, True)
            assert len(result.line) == abs(speed) or not payoff


def test_a_subclass_and_a_large_board_take_the_plain_rules():
    class Misere(Kalah):
        def turn(self, state):
            turn = super().turn(state)
            return Terminal(turn.payoffs[::-1]) if isinstance(turn, Terminal) else turn

    for game, depth in ((Misere(pits=2, seeds=2), 50), (Kalah(pits=9), 3), (Kalah(seeds=30), 3)):
        expected = best_move(game, depth=depth, method="minimax")
        assert best_move(game, depth=depth).value == expected.value


def test_an_engine_that_strays_from_the_rules_is_caught(monkeypatch):
    honest = kalah_rules.engine
    monkeypatch.setattr(
        kalah_rules, "engine", lambda *given: replace(honest(*given), value=lambda score: score + 1)
    )
    with pytest.raises(CertificationError, match="its line leads to"):
        best_move(Kalah(), depth=3)


def test_ctrl_c_between_two_runs_of_the_kernel(monkeypatch):
    kernel = board_search._search

    def interrupted(path, *others):
        if path[0]["depth"] == 6:
            raise KeyboardInterrupt
        return kernel(path, *others)

    monkeypatch.setattr(board_search, "_search", interrupted)
    result = best_move(Othello(), seconds=1000)
    assert (result.depth, result.value, result.interrupted) == (5, 3, True)


def test_a_game_longer_than_the_stack(monkeypatch):
    monkeypatch.setattr(board_search, "DEEPEST", 5)
    assert best_move(Othello(), seconds=1000).depth == 5
    with pytest.raises(TooLargeError, match="smaller depth"):
        best_move(Othello(), depth=6)


@pytest.mark.parametrize("memory", [0, 100, 10**5, 10**7])
def test_the_table_grows_within_its_limit(memory):
    table = GrowingTable(memory)
    for _ in range(5):
        before = table.entries
        table.make_room(len(before), lambda: None)
        assert table.entries.nbytes + before.nbytes * (table.entries is not before) <= memory
    assert table.entries.nbytes >= 0.75 * memory - 128


def test_a_second_process_runs_from_the_cache():
    games = Kalah(), Othello(), Checkers()
    expected = [best_move(game, depth=6).nodes for game in games]
    program = f"""
from numba.core import event
with event.install_recorder("numba:compile") as compiled:
    from lpgames import best_move
    from lpgames.catalog import Checkers, Kalah, Othello
    print([best_move(game, depth=6).nodes for game in {games}], len(compiled.buffer))
"""
    output = subprocess.check_output([sys.executable, "-W", "error", "-c", program], text=True)
    assert output == f"{expected} 0\n"
