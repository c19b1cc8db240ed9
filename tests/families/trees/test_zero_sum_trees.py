import random
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lpgames
from lpgames import Chance, Decision, Terminal
from lpgames.catalog import Leduc, LiarsDice, OneCardPoker
from lpgames.errors import (
    CertificationError,
    ImperfectRecallError,
    InputError,
    TooLargeError,
    UnsupportedError,
)
from lpgames.families.trees.family import Trees


@dataclass(frozen=True)
class PlainPoker(OneCardPoker):
    """A subclass gets no engine."""


@dataclass(frozen=True)
class RandomTree:
    """Chance, then three moves; players see their own moves and a random part of the rest."""

    seed: int

    def start(self):
        return ()

    def turn(self, state):
        if not state:
            return Chance([(0, Fraction(1, 3)), (1, Fraction(2, 3))])
        if len(state) == 4:
            payoff = random.Random(f"{self.seed}{state}").randint(-3, 3)
            return Terminal((payoff, 5 - payoff))
        player = len(state) % 2
        shown = random.Random(self.seed + player).sample(range(4), 2)
        seen = [m if i in shown or (i and i % 2 == player) else "?" for i, m in enumerate(state)]
        return Decision(player, (0, 1), infoset="".join(map(str, seen)))

    def play(self, state, action):
        return (*state, action)


@dataclass(frozen=True)
class Centipede:
    depth: int

    players = 2

    def start(self):
        return 0

    def turn(self, state):
        if state < 0 or state == self.depth:
            return Terminal((1, -1) if state % 2 == 0 else (-1, 1))
        return Decision(state % 2, ("stop", "go"), infoset=state)

    def play(self, state, action):
        return state + 1 if action == "go" else -state - 1


@dataclass(frozen=True)
class WithBlunders(LiarsDice):
    """Every decision also offers two ways to lose a fortune."""

    def turn(self, state):
        if isinstance(state, int):
            return Terminal((state, -state))
        turn = super().turn(state)
        if isinstance(turn, Decision):
            return Decision(turn.player, (*turn.actions, "oops", "ouch"), turn.infoset)
        return turn

    def play(self, state, action):
        if action in ("oops", "ouch"):
            return 10**12 if len(state.said) % 2 else -(10**12)
        return super().play(state, action)


@pytest.mark.parametrize(
    ("game", "name", "parameters"),
    [
        (Leduc(), "leduc", ""),
        (LiarsDice(sides=3), "liars-dice", "sides=3"),
        (LiarsDice(sides=4), "liars-dice", "sides=4"),
        (PlainPoker(cards=3), "one-card-poker", "cards=3"),
        (PlainPoker(cards=13), "one-card-poker", "cards=13"),
    ],
)
def test_small_games_are_exact(game, name, parameters, reference):
    solution = lpgames.solve(game)
    value = Fraction(reference(name, parameters))
    assert solution.exact == (value, -value)
    assert solution.certificate.bounds == (value, value)
    assert lpgames.check(game, solution.policy, tolerance=0)


def test_leduc_from_a_file(corpus, reference, cli):
    printed = cli("solve", corpus / "openspiel/leduc_poker.efg").out
    assert reference("leduc") in printed


def test_floats_bracket_the_value(reference):
    lower, upper = lpgames.solve(Leduc(), exact=False).certificate.bounds
    assert lower <= Fraction(reference("leduc")) <= upper < lower + 2e-7


@settings(max_examples=15)
@given(st.integers(0, 10**6))
def test_both_forms_agree_on_random_trees(seed):
    game = RandomTree(seed)
    by_table = lpgames.solve(lpgames.payoff_table(game, exact=True))
    assert lpgames.solve(game).exact == lpgames.solve(game, method="normal").exact == by_table.exact


def test_cross_check_runs_every_method():
    values = lpgames.solve(PlainPoker(cards=3), cross_check=True).cross_check
    assert values == pytest.approx(dict.fromkeys(["sequence", "normal", "cfr"], -1 / 18), abs=1e-6)


def test_methods_that_disagree_fail(monkeypatch):
    honest = Trees.certify

    def certify(family, candidate, attempt):
        proof = honest(family, candidate, attempt)
        if attempt.method != "normal":
            return proof
        return replace(proof, certificate=replace(proof.certificate, bounds=(1, 1)))

    monkeypatch.setattr(Trees, "certify", certify)
    with pytest.raises(CertificationError, match="disagree"):
        lpgames.solve(PlainPoker(cards=3), cross_check=True)


def test_cfr_meets_its_tolerance(reference):
    solution = lpgames.solve(Leduc(), method="cfr", tolerance=0.002)
    lower, upper = solution.certificate.bounds
    assert lower <= Fraction(reference("leduc")) <= upper <= lower + 0.002


def test_unreached_information_sets_are_played_well_and_marked(cases):
    frame = lpgames.solve(lpgames.load(cases / "take-or-pass.efg")).to_frame()
    assert set(frame.groupby(["player", "infoset"])["probability"].sum()) == {1}
    frame = lpgames.solve(Leduc()).to_frame()
    assert (frame["reached"] == (frame["reach"] > 0)).all()
    assert not frame["reached"].all()
    nuts = frame[frame["infoset"].str.match(r"K:.*:K") & frame["expected_value"].notna()]
    assert nuts[nuts["action"] == "fold"]["probability"].max() == 0


def test_expected_values_add_up_to_the_value():
    frame = lpgames.solve(PlainPoker(cards=4)).to_frame()
    opening = frame[(frame["player"] == 1) & ~frame["infoset"].str.contains(":")]
    total = (opening["reach"] * opening["probability"] * opening["expected_value"]).sum()
    assert total == pytest.approx(-1 / 24)


@pytest.mark.parametrize("method", ["sequence", "normal"])
def test_a_lock_is_exploited(method):
    # Against a player who never calls and never bets, betting always wins the ante.
    timid = {f"{card}:bet": {"fold": 1} for card in "QKA"}
    solution = lpgames.solve(PlainPoker(cards=3), lock={1: timid}, method=method)
    assert solution.exact[0] == 1
    assert "locked" in solution.certificate.evidence
    assert lpgames.check(PlainPoker(cards=3), solution.policy, lock={1: timid})
    assert not lpgames.check(PlainPoker(cards=3), solution.policy)


def test_a_lock_on_a_table():
    assert lpgames.solve([[3, -1], [-2, 1]], lock={1: {"start": {"1": 1}}}).exact[0] == 3


@dataclass(frozen=True)
class Guess:
    """Player 2's actions come in another order at each node."""

    prize: object = 1
    infoset: object = "guess"

    def start(self):
        return ""

    def turn(self, state):
        if len(state) == 2:
            return Terminal((self.prize, -self.prize) if state == "aa" else (0, 0))
        return Decision(len(state), "ba" if state == "b" else "ab", self.infoset)

    def play(self, state, action):
        return state + action


def test_a_lock_goes_by_name_and_not_by_position():
    class Swapped(Guess):
        def turn(self, state):
            return super().turn(state.translate(str.maketrans("ab", "ba")))

    assert lpgames.solve(Swapped(), lock={1: {"guess": {"b": 1}}}).exact[0] == 1
    assert lpgames.solve(Swapped(prize=-1), lock={1: {"guess": {"a": 1}}}).exact[0] == 0
    assert lpgames.solve(Guess(), lock={1: {"guess": {"a": 1}}}).exact[0] == 1


@pytest.mark.parametrize(
    ("game", "message"), [(Guess(prize=10**400), "within 1e"), (Guess(infoset=[]), "not hashable")]
)
def test_unusable_rules_are_named(game, message):
    with pytest.raises(InputError, match=message):
        lpgames.solve(game)


def test_a_lock_must_fit():
    with pytest.raises(InputError, match="no information set 'Z'"):
        lpgames.solve(Leduc(), lock={0: {"Z": {"bet": 1}}})


def test_deep_trees_need_no_recursion():
    assert lpgames.solve(Centipede(3000)).values == (1, -1)


def test_imperfect_recall_is_refused_with_two_histories():
    class Forgetful(RandomTree):
        def turn(self, state):
            turn = super().turn(state)
            return Decision(1, (0, 1), "later") if len(state) == 3 else turn

    with pytest.raises(ImperfectRecallError, match=r"Player 2 .* 'later'.*'0' at .* '1' at"):
        lpgames.solve(Forgetful(1))


def test_blunders_everywhere_do_not_set_the_scale():
    assert lpgames.solve(WithBlunders(sides=3)).exact[0] == Fraction(1, 9)
    solution = lpgames.solve(WithBlunders(sides=3), exact=False)
    assert solution.details["solver"] == "highs"
    assert solution.values[0] == pytest.approx(1 / 9, abs=1e-7)


def test_a_long_unlikely_tail_does_not_set_the_scale():
    class Replay:
        """Matching pennies, which after two heads is played again half the time."""

        def start(self):
            return (0,)

        def turn(self, state):
            if state[0] == 400 or "end" in state:
                return Terminal((2, -2))
            if len(state) < 3:
                return Decision(len(state) - 1, "HT", infoset=state[0])
            if state[1:] == ("H", "H"):
                return Chance([("again", Fraction(1, 2)), ("end", Fraction(1, 2))])
            return Terminal((1, -1) if state[1] == state[2] else (-1, 1))

        def play(self, state, action):
            return (state[0] + 1,) if action == "again" else (*state, action)

    solution = lpgames.solve(Replay(), exact=False)
    # With h = 1 + v/2 for two heads, v = (h - 1) / (h + 3), whose one root above -1 is 0.
    assert solution.values[0] == pytest.approx(0, abs=1e-7)
    assert solution.details["solver"] == "highs"


def test_a_long_game_is_refused_a_table_before_its_tree_is_walked():
    with pytest.raises(TooLargeError, match="player 1 has over 10,000 moves"):
        lpgames.payoff_table(Centipede(10**9))


def test_a_game_that_loops_has_no_tree():
    class Loop(Centipede):
        def play(self, state, action):
            return 700 if (state, action) == (999, "go") else super().play(state, action)

    for task in (partial(lpgames.solve, method="sequence"), lpgames.payoff_table):
        with pytest.raises(UnsupportedError, match="can return to the state"):
            task(Loop(5000))


def test_a_hopeless_tree_is_refused():
    with pytest.raises(TooLargeError, match="far more than"):
        lpgames.solve(PlainPoker(cards=100_000))


def test_the_example_game(root):
    # Dresher's game: the value follows from a recursion over two-by-two tables.
    def value(nights, patrols):
        if not nights or patrols >= nights:
            return 0
        if not patrols:
            return 1
        patrolled, rested = value(nights - 1, patrols - 1), value(nights - 1, patrols)
        return Fraction(patrolled + rested, 2 + patrolled - rested)

    game = lpgames.load(f"{root}/games/inspection.py:Inspection", nights=5, patrols=2)
    assert lpgames.solve(game).exact[0] == value(5, 2)
