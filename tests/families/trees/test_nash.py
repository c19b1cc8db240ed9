"""One Nash equilibrium, and all the extreme ones."""

import csv
import random
from fractions import Fraction
from itertools import combinations

import nashpy
import numpy as np
import pytest

import lpgames
from lpgames.catalog.table import TableGame, as_table
from lpgames.errors import CertificationError, TooLargeError, UnsupportedError
from lpgames.families.trees.solve import extreme_equilibria as enumeration
from lpgames.families.trees.solve import lemke_starts
from lpgames.families.trees.tasks import nash
from lpgames.numerics import vertices as polytopes


def random_table(seed, shape, highest):
    return as_table(np.random.default_rng(seed).integers(0, highest, (*shape, 2)), "pairs")


def mixes_of(table, solution):
    return [
        tuple(
            tuple(Fraction(mix.get(name, 0)) for name in names)
            for names, mix in zip(table.labels, found["exact_strategies"], strict=True)
        )
        for found in solution.details["equilibria"]
    ]


def is_equilibrium(table, rows, columns):
    first, second = table.fractions
    by_row, by_column = first.dot(columns), np.dot(rows, second)
    return by_row.dot(rows) == by_row.max() and by_column.dot(columns) == by_column.max()


def vertices(replies):
    """Solve every square system of the best-response polytope's constraints."""
    size = replies.shape[1]
    walls = np.vstack([replies + 1, -np.eye(size)])
    limits = np.append(np.ones(len(replies)), np.zeros(size))
    found = set()
    for tight in map(list, combinations(range(len(walls)), size)):
        if abs(np.linalg.det(walls[tight])) > 0.5:
            point = np.linalg.solve(walls[tight], limits[tight])
            if point.sum() > 1e-9 and (walls @ point <= limits + 1e-9).all():
                found.add(tuple(Fraction(x).limit_denominator(10**5) for x in point / point.sum()))
    return found


def rows_of(folder):
    with (folder / "expected.csv").open() as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize(
    ("name", "count"), [("tournament.csv", 1), ("tied-rows.csv", 3), ("eight-equilibria.csv", 8)]
)
def test_degenerate_cases(cli, cases, name, count):
    listed = cli("solve", cases / name, "--all", "--cross-check", "--json").json["equilibria"]
    assert len(listed) == len({str(one["exact_strategies"]) for one in listed}) == count


def test_the_corpus_has_its_listed_numbers_of_equilibria(corpus):
    counts = {row["file"]: row["n_extreme_equilibria"] for row in rows_of(corpus)}
    expected = {name: int(count) for name, count in counts.items() if count}
    assert len(expected) > 90
    assert expected == {
        name: len(
            lpgames.solve(lpgames.load(corpus / name), all_equilibria=True).details["equilibria"]
        )
        for name in expected
    }


def test_lemke_solves_every_two_player_game_of_the_corpus(corpus):
    for row in rows_of(corpus):
        if (row["players"], row["perfect_recall"]) == ("2", "true") and "leduc" not in row["file"]:
            game = lpgames.load(corpus / row["file"])
            solution = lpgames.solve(game, method="lemke")
            assert lpgames.check(game, solution.policy, tolerance=0).ok, row["file"]
            if row["value_p1"]:
                assert solution.exact[0] == Fraction(row["value_p1"]), row["file"]


@pytest.mark.parametrize("seed", range(6))
def test_the_list_is_nashpys_in_a_game_with_no_ties(seed):
    table = random_table(seed, (5, 4 + seed % 3), 10**6)
    ours = mixes_of(table, lpgames.solve(table, all_equilibria=True))
    theirs = list(nashpy.Game(*table.floats / 10**6).vertex_enumeration())
    assert len(ours) == len(theirs)
    for pair in theirs:
        assert any(np.allclose(np.hstack(one).astype(float), np.hstack(pair)) for one in ours)


@pytest.mark.parametrize("seed", range(40))
def test_the_list_is_complete_in_a_game_full_of_ties(seed):
    table = random_table(seed, (2 + seed % 3, 2 + seed % 4), 2 + seed % 2)
    if seed % 5 == 0:
        table = TableGame(np.stack([table.floats[0], 2 - table.floats[0]]), table.labels)
    first, second = table.floats
    columns = vertices(first)
    expected = [(x, y) for x in vertices(second.T) for y in columns if is_equilibrium(table, x, y)]
    solution = lpgames.solve(table, all_equilibria=True, cross_check=True)
    assert sorted(mixes_of(table, solution)) == sorted(expected)


def cyclic_table(seed, size, highest):
    """Nearly opposed payoffs, so that no pure equilibrium spares the pivoting."""
    first, noise = np.random.default_rng(seed).integers(0, highest, (2, size, size))
    return as_table((first, noise - 2 * highest * first))


@pytest.mark.parametrize(("size", "highest"), [(6, 2), (12, 2), (12, 3), (25, 2), (40, 1000)])
def test_lemke_survives_ties(size, highest):
    for seed in range(4):
        table = cyclic_table(seed, size, highest)
        mixes = (list(own[()].values()) for own in lpgames.solve(table, seed=seed).policy)
        assert is_equilibrium(table, *mixes)


def test_differences_that_floats_lose_decide_the_equilibrium():
    tiny = Fraction(1, 10**40)
    table = as_table([[(1, 1 + tiny), (1 + 3 * tiny, 1)], [(1 + tiny, 0), (1, 2 * tiny)]])
    for solution in lpgames.solve(table), lpgames.solve(table, all_equilibria=True):
        assert [own[()]["1"] for own in solution.policy] == [Fraction(2, 3), Fraction(3, 4)]


def random_tree(seed):
    """A signalling game in which player 1 moves again, as the text of an .efg file."""
    generator = random.Random(seed)
    lines = ['EFG 2 R "" { "A" "B" } ""', 'c "" 1 "" { "x" 1/3 "y" 2/3 "never" 0 } 0']
    for kind in range(3):
        lines.append(f'p "" 1 {kind + 1} "" {{ "l" "r" }} 0')
        for signal in range(2):
            lines.append(f'p "" 2 {signal + 1} "" {{ "u" "m" "d" }} 0')
            for _ in range(3):
                lines.append(f'p "" 1 {4 + 2 * kind + signal} "" {{ "a" "b" }} 0')
                for _ in range(2):
                    payoffs = f"{generator.randrange(3)} {generator.randrange(3)}"
                    lines.append(f't "" {len(lines)} "" {{ {payoffs} }}')
    return "\n".join(lines)


@pytest.mark.parametrize("seed", range(8))
def test_a_trees_equilibrium_is_exact_and_verifies_from_its_file(tmp_path, seed):
    (path := tmp_path / "game.efg").write_text(random_tree(seed))
    game = lpgames.load(path)
    solution = lpgames.solve(game, seed=seed)
    assert (solution.method, solution.certificate.nash_conv) == ("lemke", 0)
    solution.save(tmp_path)
    assert lpgames.check(game, tmp_path / "strategy.csv").values == pytest.approx(solution.values)


def test_backward_induction_is_the_default_where_every_move_is_seen(cli, cases):
    answer = cli("solve", cases / "trust.efg", "--json").json
    assert (answer["method"], answer["exact"]) == ("backward-induction", ["0", "0"])


def test_lemke_refuses_three_players_with_the_methods_that_apply():
    table = TableGame(np.zeros((3, 2, 2, 2)), (("a", "b"),) * 3)
    with pytest.raises(UnsupportedError, match=r"two players.*logit, enumeration"):
        lpgames.solve(table, method="lemke")


def test_every_pair_of_optimal_mixes_is_listed_in_a_constant_sum_game():
    solution = lpgames.solve(
        [[1, -1, 1], [1, -1, 1], [-1, 1, -1], [-5, 0, -5]], all_equilibria=True
    )
    supports = {tuple(map("".join, one["strategies"])) for one in solution.details["equilibria"]}
    assert supports == {(rows, columns) for rows in ("13", "23") for columns in ("12", "23")}


def test_a_wrong_equilibrium_never_leaves(monkeypatch):
    table = as_table([[(0, 1), (2, 0)], [(1, 0), (0, 3)]])
    even = (Fraction(1, 2),) * 2
    monkeypatch.setattr(nash, "table_equilibrium", lambda *_, **__: [{(): {"1": 1}}] * 2)
    monkeypatch.setattr(nash, "extreme_equilibria", lambda _: [(even, even)])
    for request in {}, {"all_equilibria": True}:
        with pytest.raises(CertificationError, match="gains"):
            lpgames.solve(table, **request)


def test_the_cross_check_notices_a_short_list(monkeypatch):
    table = as_table([[(3, 2), (0, 0)], [(0, 0), (2, 3)]])
    mixed = enumeration.extreme_equilibria(table.fractions)[1]
    monkeypatch.setattr(nash, "extreme_equilibria", lambda _: [mixed])
    with pytest.raises(CertificationError, match="list lacks"):
        lpgames.solve(table, all_equilibria=True, cross_check=True)


@pytest.mark.parametrize(
    ("module", "limit"),
    [(polytopes, "MOST_STEPS"), (polytopes, "MOST_VERTICES"), (enumeration, "MOST_EQUILIBRIA")],
)
def test_a_list_is_never_cut_short(monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 20)
    with pytest.raises(TooLargeError, match="Leave out --all"):
        lpgames.solve(np.stack([np.eye(6)] * 2, axis=2), all_equilibria=True)


@pytest.mark.parametrize(("limit", "size"), [("MOST_EXACT_WORK", 8), ("MOST_FLOAT_WORK", 16)])
def test_paths_that_run_out_of_work_end_in_a_refusal(monkeypatch, limit, size):
    monkeypatch.setattr(lemke_starts, limit, 1)
    with pytest.raises(TooLargeError, match="--seed"):
        lpgames.solve(cyclic_table(0, size, 100))
