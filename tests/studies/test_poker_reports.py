"""The committed reports are current. If not, run `lpgames report --only poker`."""

from fractions import Fraction

import pandas as pd
import pytest

import lpgames
from lpgames.catalog import OneCardPoker
from lpgames.core.output import csv_text
from lpgames.studies.poker import DECKS, REPORTS, values_by_deck

BUILDERS = {report.file: report.build for report in REPORTS}


def test_every_report_is_committed(root):
    assert {path.name for path in root.glob("reports/poker-*")} == set(BUILDERS)


@pytest.mark.parametrize("name", ["table", "table-reduced", "deals"])
def test_the_four_card_tables_are_current(name, root):
    file = f"poker-4-{name}.csv"
    is_current = (root / "reports" / file).read_text() == csv_text(BUILDERS[file]())
    assert is_current, file


def test_the_deals_add_up_to_their_cell():
    assert BUILDERS["poker-4-deals.csv"]()["contribution"].sum() == pytest.approx(-1 / 12)


@pytest.mark.parametrize("cards", [3, 4, 13])
def test_the_strategies_are_equilibria_in_the_current_layout(cards, root, reference):
    path = root / "reports" / f"poker-{cards}-strategy.csv"
    verdict = lpgames.check(OneCardPoker(cards=cards), path, tolerance=1e-12)
    assert verdict.ok
    assert verdict.values[0] == pytest.approx(
        Fraction(reference("one-card-poker", f"cards={cards}"))
    )
    assert list(pd.read_csv(path)) == list(BUILDERS[path.name]())


def test_the_values_are_current(root, reference):
    committed = pd.read_csv(root / "reports" / "poker-values.csv", index_col="cards")
    assert tuple(committed.index) == DECKS
    for cards, _, exact in values_by_deck(range(2, 26)).itertuples(index=False):
        assert Fraction(committed.loc[cards, "exact"]) == exact
    for cards in 52, 200, 1000, 10_000:
        known = Fraction(reference("one-card-poker", f"cards={cards}"))
        assert committed.loc[cards, "value"] == pytest.approx(known, abs=1e-12)
