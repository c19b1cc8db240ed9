"""What is written is the game that the rules describe, with its costs and its house rules."""

from fractions import Fraction

import highspy
import pytest

import lpgames
from lpgames.catalog.table import TableGame, as_table
from lpgames.catalog.tree import TreeGame
from lpgames.game import Decision, Terminal

TABLE = as_table([[4, 0], [1, 3], [2, 5]])
LEAVES = [Terminal((payoff, -payoff)) for payoff in (4, 0, 1, 3, 2, 5)]
REPLY = Decision(1, ("1", "2"), 1)
NODES = [Decision(0, ("1", "2", "3"), 1)]
NODES += [REPLY, *LEAVES[:2], REPLY, *LEAVES[2:4], REPLY, *LEAVES[4:]]


class Costs:
    minimizes = True


class Doubled:
    def turn(self, state):
        turn = super().turn(state)
        return Terminal(tuple(2 * x for x in turn.payoffs)) if isinstance(turn, Terminal) else turn


def with_rule(rule, base):
    arguments = (TABLE.payoffs, TABLE.labels) if base is TableGame else (NODES, ("Ann", "Bob"))
    return type("Variant", (rule, base), {})(*arguments)


# By hand: as costs, the first two rows are mixed and cost 2. As gains, the outer two give 20/7.
pytestmark = [
    pytest.mark.parametrize("base", [TableGame, TreeGame]),
    pytest.mark.parametrize(
        ("rule", "factor", "value"), [(Costs, -1, -2), (Doubled, 2, Fraction(40, 7))]
    ),
]


@pytest.mark.parametrize("name", ["a.efg", "a.nfg"])
def test_gambits_formats(tmp_path, base, rule, factor, value, name):
    lpgames.export(with_rule(rule, base), tmp_path / name)
    written = lpgames.load(tmp_path / name)
    assert lpgames.payoff_table(written).to_numpy().tolist() == (factor * TABLE.floats[0]).tolist()
    assert lpgames.solve(written, exact=True).exact == (value, -value)


def test_the_linear_program(tmp_path, base, rule, factor, value):
    lpgames.export(with_rule(rule, base), tmp_path / "a.mps")
    highs = highspy.Highs()
    highs.silent()
    highs.readModel(str(tmp_path / "a.mps"))
    highs.run()
    assert highs.getObjectiveValue() == pytest.approx(float(value))


def test_the_table_and_its_deals(base, rule, factor, value):
    game = with_rule(rule, base)
    table = lpgames.payoff_table(game, exact=True)
    assert table.to_numpy().tolist() == (factor * TABLE.floats[0]).tolist()
    assert lpgames.solve(table, exact=True).exact[0] == value
    deals = lpgames.deal_table(game, 3, 2)
    assert deals[["payoff", "contribution"]].to_numpy().tolist() == [[5 * factor] * 2]
