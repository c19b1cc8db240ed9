import random
from collections import Counter
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lpgames.catalog import cards
from lpgames.catalog.cards import cards_name, class_of, parse_board, parse_cards, strength
from lpgames.catalog.range_text import range_text
from lpgames.catalog.ranges import MOST_CHARACTERS, parse_range
from lpgames.errors import InputError


def classes(text):
    return set(map(class_of, parse_range(text)))


def test_the_classes_share_out_the_combinations():
    sizes = Counter(map(len, cards.CLASS_COMBINATIONS.values()))
    assert sizes == {6: 13, 4: 78, 12: 78}
    assert cards.CLASSES[:2] + cards.CLASSES[13:15] == ("AA", "AKs", "AKo", "KK")


def test_strength_orders_hands_as_eval7_does():
    eval7 = pytest.importorskip("eval7")
    generator = random.Random(1)
    # Short decks make quads, straights, wheels and straight flushes common.
    decks = [cards.DECK, range(32, 52), [*range(20), *range(48, 52)], range(0, 52, 2)]
    hands = [generator.sample(deck, size) for deck in decks for size in (5, 6, 7, 7) * 1000]
    theirs = [eval7.evaluate([eval7.Card(cards.card_name(c)) for c in hand]) for hand in hands]
    pairs = sorted(set(zip(map(strength, hands), theirs, strict=True)))
    assert len({ours for ours, _ in pairs}) == len(pairs)
    assert [other for _, other in pairs] == sorted(set(theirs))


@pytest.mark.parametrize(
    "text",
    ["KhTd6c3s2h", "Kh Td 6c 3s 2h", " kh,td, 6C,3S,2H\r\n", "[Kh 10d 6c 3s] [2h]", "K♥T♦6♣3♠️2♥"],
)
def test_boards_as_people_type_them(text):
    assert cards_name(parse_board(text)) == "KhTd6c3s2h"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Kh9d6c3sKh", "Kh is repeated"),
        ("Kh9d6c3s1h", "'1h' is not a card"),
        ("Kh9d6c3s2x", "'2x' is not a card"),
        ("Kh9d6c3s2\N{CYRILLIC SMALL LETTER ES}", "is not a card"),
        ("Kh9d6c3s", "has 4"),
        ("Kh9d6c3s2h2d", "has 6"),
        ("", "has 0"),
        (5, "must be text"),
    ],
)
def test_bad_boards(text, message):
    with pytest.raises(InputError, match=message):
        parse_board(text)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "text",
    [
        "QQ+",
        "AKs",
        "A5s-A2s",
        "KJo+",
        "AK",
        "AsKs",
        "88-JJ",
        "T6s+",
        "A9+",
        "22+,A2s+,K9o-KQo,7c2d",
    ],
)
def test_ranges_hold_what_eval7_says(text):
    eval7 = pytest.importorskip("eval7")
    theirs = {
        frozenset(parse_cards(f"{first}{second}"))
        for (first, second), _ in eval7.HandRange(text).hands
    }
    assert set(map(frozenset, parse_range(text))) == theirs


@pytest.mark.parametrize(
    "text",
    [
        "qq+, a5s-a2s, atO, askd, 87S:.5",
        " QQ +\r\nA2s - A5s\r\n\r\nTAo\tKd As ; 87s : 1/2 ,\n",
        "AA KK QQ A5s\N{EN DASH}A2s A10o A♠K♦ 87s:50 %",
        "AA:1.0,KK:1,QQ+,A5s-A2s,ATo,AsKd,87s:5e-1,72o:0.0",
        "\ufeff'QQ+,\u200bA5s\u2011A2s,\xa0ATo\uff0cAsKd,87s:0.5'",
        "\u201cQQ+\u201d, \u201cA5s-A2s\u201d, ATo, AsKd, 87s:0.5",
        "JJ:0,87s:0.5,QQ+,A5s-A2s,ATo,As Kd",
    ],
)
def test_ranges_as_people_type_them(text):
    assert parse_range(text) == parse_range("QQ+,A5s-A2s,ATo,AsKd,87s:0.5")


def test_a_weight_scales_every_combination_however_small():
    assert list(parse_range("AK:1e-30").values()) == [Fraction(1, 10**30)] * 16
    assert sum(parse_range("random:0.001").values()) == Fraction(1326, 1000)


def test_overlaps_count_once():
    assert sum(parse_range("AKs,AK,AsKs").values()) == 16
    assert sum(parse_range("AK,AsKs:0.25").values()) == Fraction(61, 4)
    assert len(parse_range("random,AA:0")) == 1320


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("AKs,AK:0.5", "AKs,AKo:0.5"),
        ("AK:0.5,AKs", "AKs,AKo:0.5"),
        ("AA:0.1,KK+:0.2,QQ+", "AA:0.1,KK:0.2,QQ"),
        ("QQ+:0.5,KK-JJ,KK-QQ:0.2", "AA:0.5,KK:0.2,QQ:0.2,JJ"),
        ("QQ+,KK-JJ", "JJ+"),
        ("T9s+", "AKs,KQs,QJs,JTs,T9s"),
        ("AQs+:0.5,QJs+", "AKs:0.5,AQs:0.5,KQs,QJs"),
        ("QJs+,T9s+:0.5", "AKs,KQs,QJs,JTs:0.5,T9s:0.5"),
    ],
)
def test_exceptions_and_rising_connectors(text, meant):
    assert parse_range(text) == parse_range(meant)


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("[75]AKo[/75]", "AKo:0.75"),
        ("QQ,[50.0]AA, AK[/50][12,5]55[/12,5],KK", "QQ,AA:0.5,AK:0.5,55:0.125,KK"),
        ("AA@50,KK @ 12.5%,QQ", "AA:0.5,KK:0.125,QQ"),
        ("Ax", "A2+"),
        ("22+ kx+ Qxs 10xo:0.5", "22+,A2+,K2+,Q2s+,T2o+:0.5"),
        ("22+,2x+", "random"),
        ("AsKs-AsTs", "AsKs,AsQs,AsJs,AsTs"),
        ("9h8d-JhTd,QsQh-KhKs", "9h8d,Th9d,JhTd,QsQh,KsKh"),
        ("AsQh+", "AsQh,AsKh"),
        ("1 0 0.25 " + "0 " * 1322 + "5e-01", "2d2c,2h2d:0.25,AsAh:0.5"),
    ],
    ids=lambda text: text[:20],
)
def test_ranges_as_tools_export_them(text, meant):
    assert parse_range(text) == parse_range(meant)


@pytest.mark.parametrize("seed", range(5))
def test_a_written_range_reads_back(seed):
    generator = random.Random(seed)
    board = generator.sample(cards.DECK, seed)
    by_class = {name: generator.choice([0, 1, Fraction(1, 8), None]) for name in cards.CLASSES}
    weights = {}
    for hand in filter(set(board).isdisjoint, cards.COMBINATIONS):
        shared = by_class[class_of(hand)]
        weights[hand] = Fraction(generator.randrange(5), 4) if shared is None else shared
    text = range_text({cards_name(hand): w for hand, w in weights.items()}, cards_name(board))
    read = parse_range(text)
    assert {hand: read.get(hand, 0) for hand in weights} == weights


def test_a_pair_may_follow_a_weight_of_zero_where_other_weights_have_points():
    assert classes("AA:0.5,66:0,55,44:0,33") == {"AA", "55", "33"}


def test_runs_of_connectors():
    assert classes("T9s-76s") == {"T9s", "98s", "87s", "76s"}
    assert classes("AQo+,KQo+") == {"AKo", "AQo", "KQo"}
    assert classes("66:0, 55") == classes("66:0,55:1") == classes("66:0,55-55") == {"55"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("AA,AKx,KK", "entry 2, 'AKx': expected a hand"),
        ("AA,As", "entry 2, 'As'"),
        ("AAs", "neither suited nor offsuit"),
        ("AsAs", "same card twice"),
        ("A5s-K2s", "share their high card or their gap"),
        ("AA-A2", "share their high card or their gap"),
        ("A5s-A2o", "both ends"),
        ("A5s-", "'A5s-'"),
        ("AA:", "expected a number"),
        ("AA:nan", "expected a number"),
        ("AA:-0.5", "between 0 and 1"),
        ("AA:50", "between 0 and 1"),
        ("KK,AA:0,75", "decimal comma"),
        ("AA:0,75,KK", "decimal comma"),
        ("AA:0,55", "decimal comma"),
        ("KK:0.5,AA:0,75", "decimal comma"),
        ("AA:0,75 KK", "decimal comma"),
        ("AA,KK,aa:0.5", "entry 1, 'AA' and entry 3, 'aa:0.5' give the same hands two weights"),
        ("QQ+:0.5,KK-JJ", r"entry 1, 'QQ\+:0.5' and entry 2, 'KK-JJ' give KsKh two weights"),
        ("[50]AA,KK", r"\[50\] is never closed"),
        ("[50]AA[/75]", r"expected \[/50\], found \[/75\]"),
        ("AA[/50]", "closes no"),
        ("[50]AA:0.5[/50]", "a weight of its own"),
        ("[150]AA[/150]", "between 0 and 100"),
        ("AA@101", "between 0 and 100"),
        ("AsKs-AhTh", "both ends"),
        ("2x", "lower than a deuce"),
        ("1 0 0.5", "it lists 3 weights"),
        pytest.param("1.5 " * 1326, "entry 1, '2d2c:1.5'", id="weights"),
        (" , ", "holds no hand"),
        ("AA:0", "holds no hand"),
        (["AA"], "expected text"),
        pytest.param("A" * (MOST_CHARACTERS + 1), "limit", id="long"),
        pytest.param("AA," * 6000, "limit", id="many"),
    ],
)
def test_bad_ranges_name_the_cause(text, message):
    with pytest.raises(InputError, match=message):
        parse_range(text)


@given(st.text("AKT1052sohdx+-:@[/],. %\n", max_size=12))
def test_any_text_gives_a_range_or_a_message(text):
    try:
        weights = parse_range(text)
    except InputError:
        return
    assert all(high > low and 0 < weight <= 1 for (high, low), weight in weights.items())
