"""Write a game in the format that a file's ending names."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from lpgames.catalog.table import TableGame, numbered
from lpgames.catalog.tree import TreeGame
from lpgames.core.progress import log
from lpgames.errors import ImperfectRecallError, InputError, flag
from lpgames.families.trees.solve.normal_form import (
    MOST_TREE_NODES,
    from_sequence_form,
    table_sequence_form,
)
from lpgames.families.trees.solve.sequence_form import SequenceForm, sequence_form
from lpgames.formats.efg_writer import write_efg
from lpgames.formats.nfg import write_nfg
from lpgames.formats.programs import named_program
from lpgames.formats.tabulating import note_costs
from lpgames.formats.unfolding import game_title, unfold
from lpgames.game import Game


def write_game(
    game: Game,
    path: str | Path,
    *,
    full: bool,
    outcomes: bool | None,
    value: Callable[[Game], float],
) -> None:
    """Write a file as `lpgames.export` describes. `value` solves a game, to test an ``.mps``."""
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
        _write_program(game, path, value)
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
    table_sequence_form(game)  # It refuses a hopeless table early. The tree's is no smaller.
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


def _write_program(game: Game, path: str | Path, value: Callable[[Game], float]) -> None:
    from lpgames.formats.mps import write_mps

    title = game_title(game)
    try:
        program = named_program(game)
    except ImperfectRecallError:  # Where nothing is hidden, the tree remembers for the players.
        program = named_program(game := unfold(game))
    write_mps(program, path, title=title, value=partial(value, game))
