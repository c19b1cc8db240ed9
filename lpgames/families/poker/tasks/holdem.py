"""Solve, judge and size a hold'em spot over all its runouts."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from lpgames.catalog.holdem import STREETS, Holdem
from lpgames.core.claims import Policy, Strategy
from lpgames.core.family import Attempt
from lpgames.core.numbers import as_fraction
from lpgames.core.proofs import Proof, Views
from lpgames.core.results import Verdict
from lpgames.core.stopwatch import importing
from lpgames.core.tolerances import pot_tolerance
from lpgames.errors import UnsupportedError
from lpgames.families.poker.model.locks import LockTable
from lpgames.families.poker.model.runout_claims import read_runout_strategies
from lpgames.families.poker.model.runout_strategy import Layout, Outlook, RunoutStrategy
from lpgames.families.poker.model.strategy_store import STORE_NAME, write_store
from lpgames.families.poker.solve.street_runs import SOLVER, Reached, by_street_cfr, precision_for
from lpgames.families.poker.solve.streets import entry_total, memory_needed, symmetric_layout
from lpgames.families.poker.views.overview import first_street_views

if TYPE_CHECKING:
    from lpgames.families.poker.verify.runouts import RunoutVerifier

POT_SHARE = 0.005
"""By default the two gains add up to at most this share of the pot."""

_EVIDENCE = "Each player's best response was computed from the rules, over every runout."
_RAKED = "With rake the game is not constant sum, so there are no bounds on the value."
_LINES_SHOWN = 30


class HoldemSpot:
    """One spot and its lock."""

    def __init__(self, game: Holdem, lock: Mapping[int, Strategy] | None) -> None:
        self._game, self._lock = game, lock

    @cached_property
    def _locks(self) -> LockTable:
        return LockTable(self._game, self._lock)

    @cached_property
    def _layout(self) -> Layout:
        return symmetric_layout(self._game, self._locks)

    @cached_property
    def _verifier(self) -> "RunoutVerifier":
        with importing():
            from lpgames.families.poker.verify.runouts import RunoutVerifier

        return RunoutVerifier(self._game, self._locks)

    def by_cfr(self, attempt: Attempt) -> Iterator[Reached]:
        """Propose ever better profiles."""
        return by_street_cfr(self._layout, self._locks, attempt, POT_SHARE)

    def certify_cfr(self, reached: Reached) -> Proof | Verdict:
        """Check what CFR has reached."""
        policy, slack = reached.policy, reached.tolerance - 2 * self._verifier.rounding
        verdict, outlook = self._verifier.check(dict(enumerate(policy)), slack)
        for strategy in policy:
            strategy.outlook = outlook
        verdict = replace(verdict, tolerance=reached.tolerance)
        gains = [float(gain) for gain in verdict.gains or ()]
        evidence = _EVIDENCE
        if self._game.constant_sum is None and gains:
            evidence += f" Player 1 could gain {gains[0]:.3g} and player 2 {gains[1]:.3g}. {_RAKED}"
        details = {"solver": SOLVER, "iterations": reached.iterations, "gains": gains}
        return Proof.of(verdict, policy, evidence, exact=False, details=details)

    def views(self, policy: Policy) -> Views:
        """Give the first street's tables, and the store of all the streets."""
        stores = {STORE_NAME: partial(self._store, policy)}
        return replace(first_street_views(self._game, policy), stores=stores)

    def _store(self, policy: Policy, path: Path) -> None:
        read = read_runout_strategies(self._game, dict(enumerate(policy)), (0, 1))[0]
        if read[0].outlook is None and self._game.streets > 1:
            read[0].outlook = self._verifier.check(read, math.inf)[1]
        write_store((read[0], read[1]), path)

    def check(
        self, strategies: Mapping[int, Strategy], tolerance: float | None, player: int | None
    ) -> Verdict:
        """Judge a profile, or find what the strategy of `player` guarantees."""
        if player is not None and self._game.constant_sum is None:
            raise UnsupportedError(f"{_RAKED} Give both players' strategies, to get their gains.")
        players = (0, 1) if player is None else (player,)
        read, problems, notes = read_runout_strategies(self._game, strategies, players)
        if problems:
            return Verdict(problems, notes=notes)
        if tolerance is None:
            pot = self._game.stakes
            tolerance = pot_tolerance(pot, pot + 2 * as_fraction(self._game.stack))
        verdict, outlook = self._verifier.check(read, tolerance)
        if outlook and not self._agrees(read, outlook):
            stale = "The values that are stored beside the strategies are not theirs."
            verdict = replace(verdict, problems=(*verdict.problems, stale))
        return replace(verdict, notes=notes + (_RAKED,) * (self._game.constant_sum is None))

    def _agrees(self, read: Mapping[int, RunoutStrategy], found: Outlook) -> bool:
        """Compare the values that `inspect` shows. A lock's exact shares move them a little."""
        stored = read[0].outlook
        if stored is None or stored is not read[1].outlook:
            return True
        return all(
            theirs.shape == ours.shape
            and np.allclose(theirs[...], ours, 0, 1e-3 * abs(ours).max(initial=0))
            for pair in zip(stored.worth, found.worth, strict=True)
            for theirs, ours in zip(*pair, strict=True)
        )

    def uniform_strategy(self, player: int) -> RunoutStrategy:
        """Make the strategy in which every action is as likely."""
        ones = [np.broadcast_to(np.uint16(1), shape) for shape in self._layout.shapes(player)]
        return RunoutStrategy(self._layout, player, ones)

    def size(self) -> dict[str, int | str]:
        """Describe the tree, and count what a solution would hold."""
        game, layout = self._game, self._layout
        size: dict[str, int | str] = {"information sets": sum(layout.information_sets)}
        for street, name in enumerate(STREETS[-game.streets :]):
            nodes = sum(node.street == street and node.player is not None for node in game.tree)
            runouts = len(layout.runouts(street))
            boards = (
                f", on each of {runouts:,} runouts ({len(layout.boards[street]):,} up to suits)"
            )
            size[f"decisions on the {name}"] = f"{nodes:,}{boards * bool(street)}"
        size["probabilities stored"] = entry_total(layout)
        memory = memory_needed(layout, precision_for(layout, POT_SHARE))
        size["memory"] = f"about {memory / 1e6:,.0f} MB"
        first = [node for node in game.tree if node.player is not None and not node.street]
        for node in first[:_LINES_SHOWN]:
            size[f"at {node.line or 'start'}"] = (
                f"{game.player_names[node.player or 0]} may {', '.join(node.actions)}"
            )
        if len(first) > _LINES_SHOWN:
            size["further lines on this street"] = len(first) - _LINES_SHOWN
        return size
