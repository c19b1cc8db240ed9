"""Gambit's and OpenSpiel's own game files, against the facts listed beside them."""

import csv
import re
from fractions import Fraction

import numpy as np
import pytest

import lpgames
from lpgames.catalog.table import TableGame
from lpgames.errors import ImperfectRecallError
from lpgames.game import Decision, Terminal


@pytest.fixture(scope="module")
def games(corpus):
    with (corpus / "expected.csv").open() as file:
        return [(row, lpgames.load(corpus / row["file"])) for row in csv.DictReader(file)]


def has_perfect_recall(game):
    try:
        lpgames.sequence_form(game)
    except ImperfectRecallError:
        return False
    return True


def facts_of(game):
    if isinstance(game, TableGame):
        return {"players": game.players, "constant_sum": game.constant_sum is not None}
    infosets = {(node.player, node.infoset) for node in game.nodes if isinstance(node, Decision)}
    totals = {sum(node.payoffs) for node in game.nodes if isinstance(node, Terminal)}
    return {
        "players": game.players,
        "constant_sum": len(totals) == 1,
        "perfect_recall": has_perfect_recall(game),
        "nodes": len(game.nodes),
        **{
            f"infosets_p{player + 1}": sum(owner == player for owner, _ in infosets)
            for player in range(min(game.players, 2))
        },
    }


def test_every_file_is_listed(corpus, games):
    present = {path.relative_to(corpus).as_posix() for path in corpus.rglob("*.[en]fg")}
    assert present == {row["file"] for row, _ in games}


def test_every_file_agrees_with_its_listing(games):
    for row, game in games:
        facts = {name: str(fact).lower() for name, fact in facts_of(game).items()}
        assert facts == {name: row[name] for name in facts}, row["file"]


def test_every_file_survives_a_round_trip(games, tmp_path):
    for row, game in games:
        copy = tmp_path / f"copy.{row['format']}"
        for outcomes in (None, True)[: 1 + isinstance(game, TableGame)]:
            lpgames.export(game, copy, outcomes=outcomes)
            again = lpgames.load(copy)
            assert (again.title, again.player_names) == (game.title, game.player_names), row["file"]
            if isinstance(game, TableGame):
                assert again.labels == game.labels, row["file"]
                assert np.array_equal(again.fractions, game.fractions), row["file"]
            else:
                assert again.nodes == game.nodes, row["file"]
                assert again.comment == game.comment
                # Gambit refuses a label that a player has twice, so the repeats are numbered.
                labels = again.infoset_labels.items()
                assert len({(player, label) for (player, _), label in labels}) == len(labels)
                plain = {key: re.sub(r" \(\d+\)$", "", label) for key, label in labels}
                assert game.infoset_labels in (again.infoset_labels, plain), row["file"]


def test_listed_values_come_out_as_those_fractions_and_verify(games, tmp_path):
    valued = [(row, game) for row, game in games if row["value_p1"]]
    assert len(valued) > 20
    for row, game in valued:
        solution = lpgames.solve(game)
        assert solution.exact[0] == Fraction(row["value_p1"]), row["file"]
        solution.save(tmp_path)
        assert lpgames.check(game, tmp_path / "strategy.csv").problems == (), row["file"]
