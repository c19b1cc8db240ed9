"""Loading and verifying large files, and verifying against OpenSpiel's exploitability."""

import math
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from harness import Row, timed, timed_alone

import lpgames
from lpgames.catalog import LiarsDice, OneCardPoker
from lpgames.families.trees.verify.histories import list_histories
from lpgames.game import Decision

SIZES = {"100,000": 106, "a million": 334}  # One-card poker has nine nodes a deal.
LINEAR_GROWTH = 15


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        yield from large_tables(Path(folder))
        yield from large_files(Path(folder))
    yield from liars_dice()


def large_tables(folder: Path) -> Iterator[Row]:
    """Read random floats with all their digits, which are the slowest cells to read."""
    setup = "import lpgames, bs4, lpgames.formats.sheet_games"
    for ending in (".csv", ".npy"):
        path, earlier = folder / f"table{ending}", None
        for size in (1000, 3162):
            payoffs = np.random.default_rng(0).normal(size=(size, size))
            if ending == ".npy":
                np.save(path, payoffs)
            else:
                path.write_text("\n".join(",".join(map(repr, row)) for row in payoffs.tolist()))
            load = f"assert lpgames.load({str(path)!r}).floats[0, -1, -1] == {payoffs[-1, -1]}"
            seconds, megabytes = timed_alone(setup, load)
            work, note = f"Load a {size:,} x {size:,} table from {ending}", f"{megabytes:,.0f} MB"
            if earlier is None:
                earlier = seconds
                yield Row(work, seconds, "under 1 s", seconds < 1, note=note)
            else:
                note += f", {seconds / earlier:.1f} times as long"
                yield Row(
                    work, seconds, "linear growth", seconds <= LINEAR_GROWTH * earlier, note=note
                )


def large_files(folder: Path) -> Iterator[Row]:
    earlier: dict[str, float] = {}
    for size, cards in SIZES.items():
        game, claim = folder / "poker.efg", folder / "uniform.csv"
        lpgames.export(OneCardPoker(cards=cards), game)
        write_uniform(lpgames.load(game), claim)
        setup = "import lpgames, bs4, lpgames.families.trees.family, lpgames.api.check"
        load = f"game = lpgames.load({str(game)!r})"
        # Uniform play is worth 1/8 to the first player, with any number of cards.
        verify = f"assert abs(lpgames.check(game, {str(claim)!r}).values[0] - 1 / 8) < 1e-12"
        measured = {
            "Load": timed_alone(setup, load),
            "Verify": timed_alone(f"{setup}\n{load}", verify),
        }
        for work, (seconds, megabytes) in measured.items():
            growth = seconds / earlier.setdefault(work, seconds)
            note = f"{megabytes:,.0f} MB" + (f", {growth:.1f} times as long" if growth != 1 else "")
            work = f"{work} an .efg of {size} nodes"
            yield Row(work, seconds, "linear growth", growth <= LINEAR_GROWTH, note=note)


def write_uniform(tree, path: Path) -> None:
    lines = {
        f"{node.player + 1},{node.infoset},{action},1/{len(node.actions)}\n": None
        for node in tree.nodes
        if isinstance(node, Decision)
        for action in node.actions
    }
    path.write_text("player,infoset,action,probability\n" + "".join(lines))


def liars_dice() -> Iterator[Row]:
    import pyspiel
    from open_spiel.python import policy
    from open_spiel.python.algorithms.exploitability import exploitability

    rules = pyspiel.load_game("liars_dice")
    tabular = policy.TabularPolicy(rules)
    peer_seconds, expected = timed(lambda: exploitability(rules, tabular))
    uniform = [{}, {}]
    for infoset in list_histories(LiarsDice()).infosets:
        share = 1 / len(infoset.actions)
        uniform[infoset.player][infoset.key] = dict.fromkeys(infoset.actions, share)
    checks = {
        "Verify six-sided liar's dice": (LiarsDice(), uniform),
        "The same, with OpenSpiel's rules and policy": (
            lpgames.load("openspiel:liars_dice"),
            tabular,
        ),
    }
    for work, (game, answer) in checks.items():
        seconds, verdict = timed(lambda: lpgames.check(game, answer))  # noqa: B023
        assert math.isclose(verdict.exploitability, expected, rel_tol=1e-9)
        yield Row(work, seconds, "faster", seconds < peer_seconds, "OpenSpiel", peer_seconds)
