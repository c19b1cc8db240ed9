"""Write a game in the format that a file's ending names."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from lpgames.catalog.table import TableGame, numbered
from lpgames.catalog.tree import TreeGame
from lpgames.core.progress import log
from lpgames.errors import InputError, UnsupportedError, flag
from lpgames.families.trees.solve.normal_form import MOST_TREE_NODES, from_sequence_form
from lpgames.families.trees.solve.sequence_form import SequenceForm, sequence_form
from lpgames.formats.efg_writer import write_efg
from lpgames.formats.mps import write_mps
from lpgames.formats.nfg import write_nfg
from lpgames.formats.tabulating import note_costs
from lpgames.formats.unfolding import unfold
from lpgames.game import Game
from lpgames.numerics.saddle.programs import exact_program
from lpgames.numerics.saddle.sequences import Sequences


def write_game(game: Game, path: str | Path, *, full: bool, outcomes: bool | None) -> None:
    """Write an ``.efg``, ``.nfg`` or ``.mps`` file, as `lpgames.export` describes."""
    suffix = Path(path).suffix.lower()
    if suffix not in (".efg", ".nfg", ".mps"):
        raise InputError(
            f"Cannot write {path}: expected a name that ends in .efg, .nfg or .mps. "
            "For CSV, use `lpgames table`."
        )
    if suffix == ".nfg":
        _write_table(game, path, full, outcomes)
    elif full or outcomes is not None:
        raise InputError(f"{flag('full')} and the choice of a variant apply only to an .nfg file.")
    elif suffix == ".efg":
        write_efg(unfold(game), path)
    else:
        _write_program(unfold(game), path)
    note_costs(game)


def _write_table(game: Game, path: str | Path, full: bool, outcomes: bool | None) -> None:
    table = _table(game, full)
    named = any(labels != numbered(len(labels)) for labels in table.labels)
    if outcomes is None:
        outcomes = named and isinstance(game, TableGame)
    write_nfg(table, path, outcomes=outcomes)
    if named and not outcomes:
        log.info(f"The payoff variant has no names for strategies. {flag('outcomes')} keeps them.")


def _table(game: Game, full: bool) -> TableGame:
    """Give the normal form, with the strategies in the order that Gambit lists them in."""
    if type(game) is TableGame:
        return game
    tree = unfold(game, most_nodes=MOST_TREE_NODES)
    form = _labelled(sequence_form(tree, forgetful=True, most_nodes=MOST_TREE_NODES), tree)
    table = from_sequence_form(form, reduced=not full).table
    return replace(table, title=tree.title, player_names=tree.player_names)


def _labelled(form: SequenceForm, tree: TreeGame) -> SequenceForm:
    """Call a player's information sets by their labels, if those tell them apart."""
    for player, sequences in enumerate(form.players):
        labels = [tree.infoset_labels.get((player, key), "") for key in sequences.infosets]
        if all(labels) and len(set(labels)) == len(set(sequences.infosets)):
            sequences.names[:] = labels
    return form


def _write_program(tree: TreeGame, path: str | Path) -> None:
    form = _labelled(sequence_form(tree), tree)
    if tree.players > 2 or (tree.players == 2 and form.constant_sum is None):
        raise UnsupportedError(
            "Only a game of one player, or of two whose payoffs have a constant sum, is a single "
            "linear program. Export this one as .efg or .nfg."
        )
    # A lone player faces an opponent who has only the empty sequence.
    first, second = (*form.players, Sequences())[:2]
    entries = {
        (row, sum(column)): cell[1] for (row, *column), cell in form.cells.items() if cell[1]
    }
    names = [*(f"x{i}" for i in range(len(first))), *(f"q{i}" for i in range(len(second.first)))]
    program = exact_program(first, second, entries)
    write_mps(program, path, columns=names, comments=_legend(tree, first, second))


def _legend(tree: TreeGame, first: Sequences, second: Sequences) -> Iterator[str]:
    yield tree.title
    yield "The optimum, q0, is player 1's value. x is player 1's plan."
    yield "The prices of the inequalities are player 2's plan."
    for letter, sequences in (("x", first), ("r", second)):
        yield from (f"{letter}{number}: {label}" for number, label in enumerate(sequences.labels))
