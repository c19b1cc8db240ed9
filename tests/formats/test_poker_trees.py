import json
from fractions import Fraction

import pytest

import lpgames
from lpgames.catalog.betting import line_name
from lpgames.catalog.cards import DECK, card_name
from lpgames.errors import InputError

PIO = """#Type#NoLimit
#Range0#AA,QQ:0.5
#Range1#KK
#Board#Qs Jh 2h
#Pot#185
#EffectiveStacks#910
#AllinThreshold#100
#AddAllinOnlyIfLessThanThisTimesThePot#300
#FlopConfig.BetSize#52
#FlopConfig.RaiseSize#2.5x
#FlopConfigIP.BetSize#52
#FlopConfigIP.RaiseSize#2.5x
#TurnConfig.BetSize#50, 20c
"""
COMMANDS = """set_pot 100
set_effective_stack 400
set_board Td,9d,6h,Qc
set_range_oop AA,87s
set_range_ip KK
set_bet_sizes oop,turn,bet,50
set_bet_sizes ip,turn,bet,33
set_bet_sizes ip,turn,raise,100
set_bet_sizes ip,river,allin
set_allin_threshold 1
build_tree
start_solve
"""


@pytest.fixture
def spot(tmp_path):
    def load(text, **parameters):
        (tmp_path / "spot.txt").write_text(text)
        return lpgames.load(tmp_path / "spot.txt", **parameters)

    return load


def actions(game, line):
    return " ".join(game.tree[game.follow(line)[0]].actions)


@pytest.mark.parametrize(
    ("added", "line", "expected"),
    [
        ("", "", "check bet96"),
        # PioSOLVER's multiple is of the amount to call: its own line goes 96, 240, 456, 780.
        ("", "bet96/raise240/raise456", "fold call raise780"),
        ("", "check/check/3c", "check bet20 bet93"),
        ("#TurnConfig.AddAllin#True", "check/bet96/call/3c", "check"),
        ("#TurnConfig.AddAllin#True", "check/check/3c", "check bet20 bet93"),
        ("#TurnConfig.AddAllin#True", "bet96/call/3c", "check bet20 bet189 allin"),
        ("#TurnConfig.DonkBetSize#a", "check/bet96/call/3c", "check allin"),
        ("#FlopConfigIP.Dont3bet#True", "check/bet96/raise240", "fold call"),
        ("#FlopConfigIP.Dont3bet#True", "bet96/raise240/raise456", "fold call"),
        ("#MergeSimilarBets#True\n#MergeSimilarBetsThreshold#40", "check/check/3c", "check bet93"),
        ("#ICM.Stacks#9\\n9\n#Cap#3\n#RemovedLines#\nadd_line 0 96\nbuild_tree", "", "check bet96"),
    ],
)
def test_pio_settings_shape_the_tree(spot, added, line, expected):
    assert actions(spot(PIO + added), line) == expected


@pytest.mark.parametrize(
    ("added", "overrides", "expected"),
    [
        ("", {}, []),
        ("set_raise_limit 1", {}, ["A raise is offered at bet50:"]),
        ("set_raise_limit 1", {"raises": 1}, []),
        ("set_bet_sizes oop,river,allin", {}, ["oop may lead all in at check/bet33/call/?:"]),
        ("set_bet_sizes oop,river,allin", {"river_donks": "allin"}, []),
        ("set_bet_sizes oop,turn,bet,201", {}, ["All-in is offered at bet201,"]),
    ],
)
def test_a_doubt_about_texassolvers_tree_is_stated(spot, caplog, added, overrides, expected):
    with caplog.at_level("INFO", "lpgames"):
        spot(COMMANDS.replace("build_tree", f"{added}\nbuild_tree"), **overrides)
    assert len(caplog.messages) == len(expected)
    assert all(map(str.__contains__, caplog.messages, expected))


def test_a_threshold_is_a_share_of_the_stack(spot):
    game = spot(PIO.replace("Threshold#100", "Threshold#67"))
    assert actions(game, "bet96/raise240") == "fold call raise456"
    assert actions(game, "bet96/raise240/raise456") == "fold call allin"
    assert actions(spot(COMMANDS), "bet50") == "fold call raise250"
    # 250 and half the pot pass the default of 0.67 x 400.
    assert actions(spot(COMMANDS.replace("set_allin_threshold 1", "")), "bet50").endswith("allin")


def test_rake_and_overrides(spot):
    game = spot(PIO + "#Rake.Enabled#True\n#Rake.Fraction#0.05\n#Rake.Cap#30", ip_bets="10c")
    assert (game.rake, game.rake_cap) == (Fraction(1, 20), 30)
    assert (actions(game, ""), actions(game, "check")) == ("check bet96", "check bet10")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PIO + "#ForceOOPBet#True\n#RemovedLines#0 96", "honoured: ForceOOPBet, RemovedLines"),
        (PIO + "#CapEnabled#True\n#CapPerStreet#3\\n0\\n0", "honoured: CapPerStreet"),
        (PIO + "#ICM.Enabled#True", "honoured: ICM.Enabled"),
        (PIO + "#RiverConfig.BetSize#2e50", "RiverConfig.BetSize has the size '2e50'"),
        (PIO + "#RiverConfig.AddAllin#maybe", "RiverConfig.AddAllin is True or False"),
        (PIO + "#Rake.Enabled#True\n#Rake.Fraction#0.05", "Rake.Cap"),
        (PIO + "RiverConfig.BetSize#50", "line 14: 'RiverConfig.BetSize#50' cannot be"),
        (PIO + "remove_line 0 96", "line 14: 'remove_line 0 96' cannot be"),
        (PIO + "#Pot#5", "Pot is set twice"),
        (PIO.replace("#Board#Qs Jh 2h", ""), "needs board"),
        (PIO.replace("2h", "Qs"), "Qs is repeated"),
        (PIO.replace("#KK", "#KK,AKx"), "ip: entry 2, 'AKx'"),
        (COMMANDS + "set_pot 5", "line 13: set_pot comes after build_tree"),
        (COMMANDS + "set_rake 5", "line 13: Unknown command 'set_rake'"),
        (COMMANDS.replace("bet,33", "bet,half"), "line 7: sizes are percentages.*'half'"),
        (COMMANDS.replace("ip,river", "ip,preflop"), "line 9: expected sizes.*preflop"),
    ],
    ids=lambda text: text[-25:],
)
def test_what_cannot_be_honoured_is_refused_by_name(spot, text, message):
    with pytest.raises(InputError, match=message):
        spot(text)


def test_the_public_pio_tree_opens(corpus):
    game = lpgames.load(corpus / "texassolver" / "pio-tree.txt")
    assert actions(game, "check/bet10") == "fold call raise25 allin"
    assert actions(game, "check/bet10/raise25") == "fold call"
    assert actions(game, "check/check/3c/check") == "check bet10"


def test_the_public_dump_has_the_exploitability_that_texassolver_reports(cli, corpus):
    files = [corpus / "texassolver" / f"river-{name}" for name in ("commands.txt", "dump.json")]
    outcome = cli("verify", *files, "--json", "--tolerance", "0.4")
    assert outcome.status == 0
    assert outcome.json["share_of_pot"]["exploitability"] == pytest.approx(0.000973, abs=5e-7)
    other = cli("verify", *files, "-p", "ip_bets=50%")
    assert other.status == 2
    assert "At check it has CHECK, BET 100" in other.err


def dump(game, node, rounds=2):
    """Write the strategy of always taking the last action."""
    if node.player is None:
        below = game.tree[node.children[0]]
        cards = map(card_name, DECK if rounds > 1 else ())
        deals = {card: dump(game, below) for card in cards if below.actions}
        return {"node_type": "chance_node", "dealcards": deals}
    children = [game.tree[child] for child in node.children]
    names = [
        action.upper()
        if action in ("check", "call", "fold")
        else f"BET {float(sum(child.wagers) - sum(node.wagers)):f}"
        for action, child in zip(node.actions, children, strict=True)
    ]
    mix = [0] * (len(names) - 1) + [1]
    hands = {hand[2:] + hand[:2]: mix for hand in game.hand_lists[node.player].names}
    pairs = zip(names, children, strict=True)
    return {
        "node_type": "action_node",
        "player": 1 - node.player,
        "strategy": {"actions": names, "strategy": hands},
        "childrens": {name: dump(game, c, rounds) for name, c in pairs if c.actions},
    }


def test_a_dump_over_two_streets(spot, tmp_path):
    game = spot(COMMANDS)
    path = tmp_path / "dump.json"
    path.write_text(json.dumps(dump(game, game.tree[0])))
    policy = [{}, {}]
    for node in (node for node in game.tree if node.player is not None):
        cards = [name for name in map(card_name, DECK) if name not in game.board_name]
        for card in cards if node.street else ["none"]:
            for hand in game.hand_lists[node.player].names:
                if card not in hand:
                    infoset = f"{hand}:{line_name(node, [card])}".rstrip(":")
                    policy[node.player][infoset] = {node.actions[-1]: 1}
    verdict, expected = lpgames.check(game, path), lpgames.check(game, policy)
    assert verdict.nash_conv > 1
    assert verdict.best_responses == pytest.approx(expected.best_responses)
    path.write_text(json.dumps(dump(game, game.tree[0], rounds=1)))
    with pytest.raises(InputError, match=r"no strategy after check/check.*set_dump_rounds 2"):
        lpgames.check(game, path)
    path.write_text('{"node_type": "action_node", "strategy": [1]}')
    with pytest.raises(InputError, match="damaged"):
        lpgames.check(game, path)
