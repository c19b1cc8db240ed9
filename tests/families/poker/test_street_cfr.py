"""The one CFR engine, on the games of one street and at each of its precisions."""

import json
from fractions import Fraction

import pytest

import lpgames
from lpgames.catalog import Holdem, OneCardPoker, River
from lpgames.families.poker.solve.street_cfr import StreetCfr

RIVER = River("Kh9d6c3s2h", "AA,KQs,QJs,87s", "KK,KJs,66,54s", 100, 500, "50%,100%", raises=1)


@pytest.mark.parametrize(("game", "share"), [(RIVER, 1e-10), (OneCardPoker(cards=4), 2e-5)])
def test_one_street_stops_at_a_thousandth_of_the_pot_or_far_below(game, share):
    value, pot = lpgames.solve(game).values[0], float(game.stakes)
    for tolerance, widest in (None, 1e-3 * pot), (share * pot, share * pot):
        lower, upper = lpgames.solve(game, method="cfr", tolerance=tolerance).certificate.bounds
        assert lower - 1e-12 <= value <= upper + 1e-12
        assert upper - lower <= widest


def test_a_turn_goes_past_single_precision():
    game = Holdem("Td9d6hQc", "AsAd,JhTh", "KsKd", 100, 50, "allin")
    lower, upper = lpgames.solve(game, method="cfr", tolerance=1e-6).certificate.bounds
    assert upper - lower <= 1e-6
    assert lower - 1e-9 <= lpgames.solve(game, method="sequence").values[0] <= upper + 1e-9


def test_a_deck_past_sixteen_bits_nears_the_value_of_the_continuous_game():
    lower, upper = lpgames.solve(OneCardPoker(cards=70_000), method="cfr").certificate.bounds
    assert lower < -1 / 18 < upper <= lower + 2e-3


def test_one_card_keeps_a_partial_row_and_calls_from_one_threshold():
    game, lock = OneCardPoker(cards=30, raises=1), {1: {"30:bet": {"fold": Fraction(1, 4)}}}
    solution = lpgames.solve(game, method="cfr", lock=lock)
    lower, upper = solution.certificate.bounds
    assert lower <= lpgames.solve(game, lock=lock).values[0] <= upper
    assert solution.policy[1]["30:bet"]["fold"] == 0.25
    mixes = [solution.policy[1][f"{card}:bet"] for card in range(1, 30)]
    assert sum(mix["fold"] > 0 and mix["call"] > 0 for mix in mixes) <= 1


@pytest.mark.parametrize(
    "game",
    [
        "one-card-poker -pcards=13",
        "holdem -pboard=Td9d6hQc -poop=AA,JTs,87s -pip=KK,AdKd,99 -ppot=100 -pstack=400",
    ],
)
def test_ctrl_c_saves_the_true_gap(game, monkeypatch, cli, tmp_path):
    iterate = StreetCfr.iterate

    def until_five(solver):
        if solver.iterations == 5:
            raise KeyboardInterrupt
        iterate(solver)

    monkeypatch.setattr(StreetCfr, "iterate", until_five)
    assert cli("solve", *game.split(), "--method=cfr", "--out", tmp_path).status == 130
    saved = json.loads((tmp_path / "summary.json").read_text())
    assert saved["share_of_pot"]["nash_conv"] > 0.005
    assert cli("verify", tmp_path, "--json").json["nash_conv"] == pytest.approx(saved["nash_conv"])
