"""Run `alpha_beta.search` compiled, on a board game's engine.

The rules and the table are passed as functions under a pinned signature, so one compiled search
serves every board and loads from the cache.
"""

import math
from functools import cache
from typing import Any

import numba
import numpy as np
from numba.experimental import structref
from numba.extending import register_jitable
from numba.types import FunctionType

from lpgames.core.compiled import kernel_with
from lpgames.errors import CertificationError
from lpgames.families.boards.solve import nodes as board_nodes
from lpgames.families.boards.solve import table as board_table
from lpgames.families.boards.solve.nodes import COUNTS, LONGEST_LINE, NODE, TALLY, UNBOUNDED, Engine
from lpgames.search import alpha_beta
from lpgames.search.result import Finding
from lpgames.search.settings import Settings
from lpgames.search.table import REPLACEMENTS
from lpgames.search.tree import LineTooLongError, Tree

DEEPEST = 250
"""The table keeps a depth in one byte."""

_NODES_BETWEEN_GLANCES = 50_000

for _step in alpha_beta.STEPS:
    register_jitable(_nrt=False, forceinline=True)(_step)


@structref.register
class _PartsType(numba.types.StructRef):  # type: ignore[misc]
    pass


class _Parts(structref.StructRefProxy):  # type: ignore[misc]
    """The four functions, looked up once. As separate arguments they cost 0.3 ms a call."""


structref.define_boxing(_PartsType, _Parts)
_SIGNATURES = {
    "advance": FunctionType(board_nodes.ADVANCE),
    "expand": FunctionType(board_nodes.EXPAND),
    "recall": FunctionType(board_table.RECALL),
    "remember": FunctionType(board_table.REMEMBER),
}
_PARTS = _PartsType(list(_SIGNATURES.items()))


@cache
@kernel_with(_PARTS(*_SIGNATURES.values()))
def _bundle(advance: Any, expand: Any, recall: Any, remember: Any) -> Any:
    parts = structref.new(_PARTS)
    parts.advance, parts.expand = advance, expand
    parts.recall, parts.remember = recall, remember
    return parts


_search = kernel_with(
    numba.int64(
        board_nodes.NODE_TYPE[::1],
        numba.int64,
        numba.int64,
        numba.boolean,
        board_nodes.TALLY_TYPE,
        board_nodes.RULES_TYPE,
        board_table.TABLE_TYPE,
        _PARTS,
    )
)(alpha_beta.search)


class CompiledAlphaBeta:
    """Alpha-beta on an engine. Each pass's line is replayed on the catalog's rules."""

    def __init__(self, engine: Engine, tree: Tree, settings: Settings) -> None:
        self._engine, self._tree = engine, tree
        self._parts = _bundle(
            engine.advance, engine.expand, board_table.recall, board_table.remember
        )
        self._ordering = settings.ordering is not False
        self._table = board_table.GrowingTable(max(settings.memory_allowed - engine.reserved, 0))
        self._tally = np.zeros(1, TALLY)[0]
        self._tally["policy"] = REPLACEMENTS.index(settings.replacement or REPLACEMENTS[0])
        self._path = np.zeros(LONGEST_LINE, NODE)
        self._path["ply"] = np.arange(LONGEST_LINE)
        root = self._path[0]
        root["own"], root["other"], root["extra"] = engine.encode(tree.root)
        root["lowest"], root["highest"] = -UNBOUNDED, UNBOUNDED

    def __call__(self, depth: int) -> Finding:
        """Make one pass of `depth` plies."""
        engine, tree, root = self._engine, self._tree, self._path[0]
        if engine.prepare:
            engine.prepare(tree.tally.nodes, tree.check_clock)
        if depth >= engine.leap_at:
            depth = DEEPEST
            self._table.clear()  # The best moves by a guess would only mislead.
            self._tally["filled"] = 0
        root["depth"], root["alpha"], root["beta"] = min(depth, DEEPEST), -UNBOUNDED, UNBOUNDED
        self._run()
        mover = tree.root.player
        line = [engine.action(int(move)) for move in root["line"][: root["length"]]]
        finding = tree.finding(line, depth, *alpha_beta.sure_sides(int(root["flags"]), mover))
        if depth > DEEPEST and not finding.proven:
            raise LineTooLongError
        claimed = (-1 if mover else 1) * engine.value(int(root["score"]))
        if not math.isclose(claimed, finding.value, abs_tol=1e-5):
            raise CertificationError(
                f"The search gave {claimed:g}, but its line leads to {float(finding.value):g}."
            )
        return finding

    def _run(self) -> None:
        engine, table, tally = self._engine, self._table, self._tally
        ply = alpha_beta.START
        while True:
            table.make_room(int(tally["filled"]), self._tree.check_clock)
            given = self._ordering, tally, engine.rules, table.entries, self._parts
            ply = _search(self._path, ply, _NODES_BETWEEN_GLANCES, *given)
            for count in COUNTS:
                setattr(self._tree.tally, count, int(tally[count]))
            if ply == alpha_beta.FINISHED:
                return
            self._tree.check_clock()
