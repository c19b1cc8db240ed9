"""Play off the equilibrium path: the default, the refinements and their verifiers."""

import csv
import random
from collections import defaultdict
from fractions import Fraction

import numpy as np
import pytest

import lpgames
from lpgames.catalog import Leduc, Pig
from lpgames.catalog.tree import TreeGame
from lpgames.errors import CertificationError, UnsupportedError
from lpgames.families.trees.solve import trembles
from lpgames.families.trees.solve.trembles import Limit
from lpgames.families.trees.tasks import refinements
from lpgames.game import Chance, Decision, Terminal

KINDS = [(2, True), (2, False), (3, False)]


def random_tree(seed, players, *, depth=4, zero_sum=False, seen=0.4, payoffs=5):
    """Each player recalls their own moves, and sees each other move with probability `seen`."""
    generator, nodes, numbers = random.Random(seed), [], {}

    def grow(left, memories):
        if not left or (left < depth - 1 and generator.random() < 0.25):
            paid = [generator.randint(-payoffs, payoffs) for _ in range(players)]
            nodes.append(Terminal((paid[0], -paid[0]) if zero_sum else tuple(paid)))
            return
        mover = generator.randrange(-1, players) if left % 2 else (seed + left // 2) % players
        if mover < 0:
            actions = ("heads", "tails")
            nodes.append(Chance(tuple(zip(actions, (Fraction(1, 3), Fraction(2, 3)), strict=True))))
        else:
            number = numbers.setdefault((mover, memories[mover]), len(numbers) + 1)
            actions = tuple("abc"[: 2 + (number % 4 == 0)])
            nodes.append(Decision(mover, actions, number))
        sees = [player == mover or generator.random() < seen for player in range(players)]
        for action in actions:
            pairs = zip(memories, sees, strict=True)
            grow(left - 1, [(*known, (mover, action)) if saw else known for known, saw in pairs])

    grow(depth, [()] * players)
    return TreeGame(nodes, ("",) * players)


def worse_moves(game, policy):
    """List what is played although one other action earns more at every node of its set."""
    nodes = defaultdict(list)

    def value(state):
        if isinstance(turn := game.turn(state), Terminal):
            return turn.payoffs
        chance = isinstance(turn, Chance)
        key = None if chance else state if turn.infoset is None else turn.infoset
        mix = dict(turn.outcomes) if chance else policy[turn.player][key]
        after = {move: value(game.play(state, move)) for move in mix}
        if not chance:
            nodes[turn.player, key].append({move: after[move][turn.player] for move in mix})
        rows = zip(*after.values(), strict=True)
        return [
            sum(p * earned for p, earned in zip(mix.values(), row, strict=True)) for row in rows
        ]

    value(game.start())
    return [
        (player, key, action)
        for (player, key), rows in nodes.items()
        for action, share in policy[player][key].items()
        if share and any(all(row[rival] > row[action] + 1e-9 for row in rows) for rival in rows[0])
    ]


def rounded(policy):
    return [
        {at: {move: round(float(p), 6) for move, p in mix.items()} for at, mix in own.items()}
        for own in policy
    ]


def tree(*nodes, players=2):
    listed = (node if isinstance(node, Decision | Chance) else Terminal(node) for node in nodes)
    return TreeGame(list(listed), ("",) * players)


def pure(*strategies):
    return [{at: {move: 1} for at, move in own.items()} for own in strategies]


def test_the_small_cases(cases, cli, monkeypatch):
    monkeypatch.chdir(cases / "equilibria")
    with open("expected.csv") as file:
        for row in csv.DictReader(file):
            outcome, (kind, *value) = cli(*row["command"].split(), "--json"), row["outcome"].split()
            assert outcome.status == (kind == "fails"), row["command"]
            assert not value or outcome.json["exact"][0] == value[0]


def test_a_blunder_is_punished_and_a_threat_is_named(cases):
    blunder = lpgames.load(cases / "equilibria" / "blunder.efg")
    for request in {}, {"cross_check": True}, {"solver": "highs"}:
        assert lpgames.solve(blunder, **request).policy[1][1] == {"forgive": 0, "punish": 1}
    threat = lpgames.load(cases / "equilibria" / "threat.efg")
    verdict = lpgames.check(threat, pure({1: "out"}, {1: "fight"}), concept="subgame-perfect")
    assert verdict.problems == (
        "Player 2 (Incumbent) threatens 'fight' at '1', which is not credible: 'accommodate' "
        "gains 2 in the subgame at 'in'.",
    )


@pytest.mark.parametrize(("players", "zero_sum"), KINDS)
def test_no_default_plays_a_move_that_is_worse_at_every_node(players, zero_sum):
    for seed in range(12):
        game = random_tree(seed, players, depth=4 + seed % 2, zero_sum=zero_sum)
        assert worse_moves(game, lpgames.solve(game).policy) == [], seed


def test_leduc_is_mended_without_losing_its_value(reference):
    assert worse_moves(Leduc(), lpgames.solve(Leduc(), method="sequence").policy)
    solution = lpgames.solve(Leduc())
    assert worse_moves(Leduc(), solution.policy) == []
    assert solution.exact[0] == Fraction(reference("leduc"))


def test_plain_solve_answers_the_corpus_credibly(corpus):
    with (corpus / "expected.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["perfect_recall"] == "true"]
    for row in rows:
        solution = lpgames.solve(game := lpgames.load(corpus / row["file"]))
        assert (solution.certificate.nash_conv or 0) < 1e-12, row["file"]
        if row["format"] == "efg":
            assert worse_moves(game, solution.policy) == [], row["file"]


@pytest.mark.parametrize("concept", ["subgame-perfect", "sequential"])
@pytest.mark.parametrize("mover", [Chance, Decision])
@pytest.mark.parametrize("first", [True, False])
def test_wealth_that_the_choice_does_not_touch_excuses_no_threat(concept, mover, first):
    """Chance or a third player makes the incumbent rich, before or after fighting costs 2."""
    half, rich = Fraction(1, 2), 10**9
    luck = Chance((("up", half), ("down", half))) if mover is Chance else Decision(2, "ud", 1)
    choice = Decision(1, ("fight", "share"), 1)
    ends = [(-1, rich - 1, 0), (1, rich + 1, 0), (-1, -1, 0), (1, 1, 0)]
    after = [luck, choice, *ends[:2], choice, *ends[2:]]
    before = [choice, luck, *ends[::2], luck, *ends[1::2]]
    game = tree(Decision(0, ("out", "in"), 1), (0, 2, 0), *(after if first else before), players=3)
    third = {} if mover is Chance else {1: {"u": 0.5, "d": 0.5}}
    threat = [*pure({1: "out"}, {1: "fight"}), third]
    assert lpgames.check(game, threat).ok
    assert "threatens 'fight'" in lpgames.check(game, threat, concept=concept).problems[0]
    assert lpgames.check(game, [*pure({1: "in"}, {1: "share"}), third], concept=concept).ok


def test_a_game_with_cycles_is_solved_subgame_perfectly(tmp_path, cli):
    solution = lpgames.solve(Pig(goal=10), concept="subgame-perfect")
    assert solution.concept == "subgame-perfect"
    assert solution.values == lpgames.solve(Pig(goal=10)).values
    solution.save(tmp_path / "pig")
    assert cli("verify", str(tmp_path / "pig"), "--json").json["ok"]


def test_slow_trembles_are_announced(monkeypatch, caplog):
    monkeypatch.setattr(trembles, "_MOST_FOR_QUICK_LEMKE", 3)
    with caplog.at_level("INFO", "lpgames"):
        lpgames.solve(random_tree(20, 2, seen=0.25), concept="sequential")
    assert "may take minutes here; --float" in caplog.text


class Takeaway:
    """Names no information set, so it is solved as a graph of states."""

    def start(self):
        return 7, 0

    def turn(self, state):
        left, mover = state
        return Decision(mover, (1, 2, 3)) if left > 0 else Terminal((2, 1) if mover else (0, 3))

    def play(self, state, taken):
        return state[0] - taken, 1 - state[1]


@pytest.mark.parametrize("concept", [None, "subgame-perfect", "sequential", "pure"])
def test_a_game_in_the_open_is_subgame_perfect_whatever_serves_it(concept):
    assert worse_moves(Takeaway(), lpgames.solve(Takeaway(), concept=concept).policy) == []


@pytest.mark.parametrize(("players", "zero_sum"), KINDS)
def test_a_sequential_equilibrium_passes_to_six_decimals(players, zero_sum):
    for seed in range(20, 28):
        game = random_tree(seed, players, zero_sum=zero_sum, seen=0.25)
        solution = lpgames.solve(game, concept="sequential")
        assert players > 2 or solution.certificate.scope == "exact"
        assert worse_moves(game, solution.policy) == []
        for concept in "sequential", "subgame-perfect":
            assert lpgames.check(game, rounded(solution.policy), concept=concept).ok, seed


def test_with_every_move_seen_the_verdict_is_that_of_each_node():
    verdicts = set()
    for seed in range(25):
        game = random_tree(seed, 2, seen=1, depth=3)
        policy = lpgames.solve(game, method="lemke").policy
        verdicts.add(verdict := lpgames.check(game, policy, concept="subgame-perfect").ok)
        assert verdict == (not worse_moves(game, policy)), seed
    assert verdicts == {True, False}


def test_seltens_horse(corpus, reference):
    file = "gambit/catalog/journals/ijgt/selten1975/fig1.efg"
    solution = lpgames.solve(game := lpgames.load(corpus / file), concept="sequential")
    assert solution.values[0] == float(reference(file, "concept=sequential"))
    assert solution.certificate.scope == "float"
    assert solution.to_frame("beliefs")["belief"].sum() == pytest.approx(1)
    nash_only = pure({1: "L"}, {1: "R"}, {1: "R"})
    assert lpgames.check(game, nash_only, concept="subgame-perfect").values == (3, 2, 2)
    assert lpgames.check(game, nash_only, concept="subgame-perfect").ok
    assert (
        "Player 2 threatens 'R'" in lpgames.check(game, nash_only, concept="sequential").problems[0]
    )


def guessing_game(third_players_payoffs):
    """After 'a' or 'b', which the others cannot tell apart, 'x' needs a belief of 0.9 in 'a'."""
    nodes = [Decision(0, ("out", "a", "b"), 1), (5, 0, 0)]
    for for_x, for_u in zip((1, -9), third_players_payoffs, strict=True):
        nodes += [Decision(1, ("x", "y"), 1), Decision(2, ("u", "v"), 1)]
        nodes += [(0, for_x, for_u), (0, for_x, 0), (0, 0, 0)]
    return tree(*nodes, players=3)


def test_beliefs_are_searched_for_and_left_open_where_they_clash():
    claim = pure({1: "out"}, {1: "x"}, {1: "u"})
    agreeing = lpgames.check(guessing_game((-1, 15)), claim, concept="sequential")
    assert agreeing.ok
    assert 0.9 - 1e-5 <= agreeing.details["beliefs"][0]["belief"] <= 15 / 16 + 1e-5
    clashing = lpgames.check(guessing_game((-9, 1)), claim, concept="sequential")
    assert (clashing.problems, clashing.complete) == ((), False)


def test_a_mix_can_refute_a_threat():
    reply = Decision(1, ("safe", "left", "right"), 1)
    entry = Decision(0, ("out", "a", "b"), 1), (5, 0)
    game = tree(*entry, reply, (0, 1), (0, 3), (0, 0), reply, (0, 1), (0, 0), (0, 3))
    claim = pure({1: "out"}, {1: "safe"})
    assert lpgames.check(game, claim, concept="subgame-perfect").ok
    (problem,) = lpgames.check(game, claim, concept="sequential").problems
    assert "a mix of 'left' and 'right' gains at least 0.5" in problem


def test_chance_fixes_a_belief_off_the_path():
    guess, coin = Decision(1, ("heads", "tails"), 1), Chance((("h", 0.75), ("t", 0.25)))
    entry = Decision(0, ("out", "in"), 1), (5, 0)
    game = tree(*entry, coin, guess, (0, 1), (0, 0), guess, (0, 0), (0, 1))
    assert not lpgames.check(game, pure({1: "out"}, {1: "tails"}), concept="sequential").ok
    beliefs = lpgames.solve(game, concept="sequential").details["beliefs"]
    assert [(one["node"], one["exact"]) for one in beliefs] == [("in/h", "3/4"), ("in/t", "1/4")]


def test_a_belief_that_rests_on_small_probabilities_survives_their_rounding():
    guess = Decision(1, ("x", "y"), 1)
    game = tree(
        Decision(0, ("out", "a", "b"), 1), (0, 0), guess, (0, 2), (0, 0), guess, (0, 0), (0, 1)
    )
    for share, passes in (1 / 3000, True), (1.05 / 3000, False):
        claim = [{1: {"out": 0.999, "a": share, "b": 0.001 - share}}, {1: {"x": 0.5, "y": 0.5}}]
        assert lpgames.check(game, rounded(claim), concept="sequential").ok == passes


def test_play_after_an_impossible_outcome_is_credible_too():
    first, second = Decision(0, ("a", "b"), 1), Decision(1, ("x", "y"), 1)
    subgame = first, second, (1, -1), (-1, 1), second, (-1, 1), (2, -2)
    game = tree(Chance((("sure", 1), ("never", 0))), (0, 0), *subgame)
    assert lpgames.solve(game, concept="sequential").policy[0][1]["a"] == pytest.approx(0.6)


def test_a_lying_solver_of_trembles_is_caught(monkeypatch):
    reply = Decision(1, ("safe", "left", "right"), 1)
    entry = Decision(0, ("out", "a", "b"), 1), (5, 0)
    game = tree(*entry, reply, (0, 1), (0, 3), (0, 0), reply, (0, 1), (0, 0), (0, 3))
    policy = [{1: {"out": 1, "a": 0, "b": 0}}, {1: {"safe": 1, "left": 0, "right": 0}}]
    monkeypatch.setattr(refinements, "quasi_perfect", lambda *_: Limit(policy, {}))
    assert lpgames.solve(game, concept="sequential").policy[1][1]["safe"] == 0
    monkeypatch.setattr(refinements.many_players, "credible_pure", lambda _: iter(()))
    dominated = [{(): {"1": 0, "2": 1}}] * 2
    monkeypatch.setattr(refinements, "quasi_perfect", lambda *_: Limit(dominated, {}))
    with pytest.raises(CertificationError, match="weakly dominates"):
        lpgames.solve([[(1, 1), (0, 0)], [(0, 0), (0, 0)]], concept="perfect")


def test_a_perfect_equilibrium_plays_nothing_that_a_row_weakly_dominates():
    for seed in range(15):
        payoffs = np.random.default_rng(seed).integers(0, 3, (2, 4, 3))
        solution = lpgames.solve(np.moveaxis(payoffs, 0, 2), concept="perfect")
        for rows, strategy in zip((payoffs[0], payoffs[1].T), solution.policy, strict=True):
            margins = rows - np.array(list(strategy[()].values())).dot(rows)
            assert not ((margins >= 0).all(axis=1) & (margins > 0).any(axis=1)).any(), seed


def test_a_mix_of_undominated_rows_can_be_dominated():
    game = [[(2, 0), (0, 0), (0, 0)], [(0, 0), (2, 0), (0, 0)], [(1, 0), (1, 0), (1, 0)]]
    claim = [0.5, 0.5, 0], [0.5, 0.5, 0]
    assert lpgames.check(game, claim).ok
    (problem,) = lpgames.check(game, claim, concept="perfect").problems
    assert "plays 1/2 [1] + 1/2 [2], which [3] weakly dominates" in problem


def test_a_refinement_names_what_it_needs(cases):
    with pytest.raises(UnsupportedError, match="two-player payoff table"):
        lpgames.solve(lpgames.load(cases / "equilibria" / "threat.efg"), concept="perfect")
    with pytest.raises(UnsupportedError, match="needs a tree"):
        lpgames.solve([[1, 0], [0, 1]], concept="sequential")


def test_zeros_pass_only_where_their_own_player_never_leads(tmp_path):
    second = Decision(1, ("l", "r"), 1), Decision(0, ("u", "d"), 2), (0, 0), (1, 1), (0, 2)
    game, line = tree(Decision(0, ("in", "out"), 1), *second, (3, 0)), tmp_path / "gambit.txt"
    line.write_text("NE,0,1,0,0,1,0")
    assert lpgames.check(game, line).values == (3, 0)
    assert lpgames.check(game, line).ok
    assert not lpgames.check(game, line, concept="subgame-perfect").complete
    line.write_text("NE,0,1,1,0,0,0")
    fault = "the probabilities sum to 0, not 1."
    assert lpgames.check(game, line).problems == (f"Player 2 at '1': {fault}",)
    # Player 2 keeps play away from the zeros, but could change that.
    claim = [{1: {"in": 1}, 2: {"u": 0, "d": 0}}, {1: {"r": 1}}]
    assert lpgames.check(game, claim).problems == (f"Player 1 at '2': {fault}",)


def test_zeros_are_not_misread_as_mixed_strategies(corpus, tmp_path):
    (line := tmp_path / "gambit.txt").write_text("NE,0,1,0,0,0,1,0,0")
    verdict = lpgames.check(lpgames.load(corpus / "gambit/contrib/games/sww2.efg"), line)
    assert (verdict.ok, verdict.values) == (True, (4, 4))


def test_text_and_figures_use_the_files_names(cli, tmp_path):
    (file := tmp_path / "named.efg").write_text(
        'EFG 2 R "" { "Ann" }\np "" 1 1 "crossroads" { "a" "b" } 0\n'
        't "" 1 "" { 1 }\nt "" 2 "" { 2 }\n'
    )
    assert "1 (Ann)  1 (crossroads)" in cli("solve", file).out
    game = lpgames.load(file)
    assert lpgames.check(game, pure({1: "a"})).problems[0] == (
        "Player 1 (Ann) gains 1 by playing 'b' at '1 (crossroads)'."
    )
    figure = lpgames.solve(game).plot()
    assert figure.legends[0].get_texts()[0].get_text() == "Player 1 (Ann)"
    assert "1 (crossroads)" in [text.get_text() for text in figure.axes[0].texts]
