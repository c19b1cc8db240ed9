"""A game's forms and its verifier, each built once, when it is first needed."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

from lpgames.catalog.preferences import WithPreferences
from lpgames.catalog.table import MOST_TABLE_PLAYERS, TableGame
from lpgames.core.claims import Policy, Strategy
from lpgames.core.numbers import Number, as_fraction
from lpgames.core.results import Verdict
from lpgames.core.rules import Rules
from lpgames.errors import TooLargeError
from lpgames.families.trees.model.mixes import table_policy
from lpgames.families.trees.solve import normal_form as normal
from lpgames.families.trees.solve.agent_form import AgentForm, TableAgents, TreeAgents
from lpgames.families.trees.solve.scaling import from_sequences, from_table
from lpgames.families.trees.solve.sequence_form import SequenceForm, sequence_form
from lpgames.families.trees.tasks.mending import Mender
from lpgames.families.trees.verify.plans import confirm_table
from lpgames.families.trees.verify.table import check_table
from lpgames.families.trees.verify.tree import TreeVerifier
from lpgames.game import Game
from lpgames.numerics.saddle.bilinear import Bilinear

MOST_STRATEGIES = 2_000


@dataclass(frozen=True)
class ProvenTable:
    """A game's own table, or a tree's reduced normal form once it is checked against the rules."""

    table: TableGame
    plans: tuple[normal.PureStrategies, ...] | None = None

    def policy(self, mixes: Sequence[Sequence[Any]], *, exact: bool = True) -> Policy:
        """Turn a mix for each player into strategies for the game, which has perfect recall."""
        if self.plans is None:
            return table_policy(self.table, mixes, exact=exact)
        shares = ([as_fraction(p) if exact else float(p) for p in mix] for mix in mixes)
        return tuple(side.behaviour(mix) for side, mix in zip(self.plans, shares, strict=True))


class Forms:
    """What every method works from. In each form and verdict, costs count as negative payoffs.

    Attributes
    ----------
    table
        The game, if it is exactly a `TableGame` with no lock. A subclass may have other rules.
    plain
        Where `preferences` mix the payoffs into utilities, the forms of the game without them.
    """

    def __init__(
        self,
        game: Game,
        lock: Mapping[int, Strategy] | None = None,
        preferences: Sequence[Sequence[Number]] | None = None,
    ) -> None:
        self.plain = None if preferences is None else Forms(game)
        game = game if preferences is None else WithPreferences(game, preferences)
        self.game, self.rules, self._lock = game, Rules(game), lock
        self.table = game if type(game) is TableGame and not lock else None

    @cached_property
    def verifier(self) -> TreeVerifier:
        return TreeVerifier(self.game, self._lock)

    @cached_property
    def judge(self) -> Callable[..., Verdict]:
        """The verifier of strategies, with the keywords of `TreeVerifier.check`."""
        return partial(check_table, self.table) if self.table else self.verifier.check

    @cached_property
    def locked(self) -> Policy:
        """Each player's probabilities at the information sets that the lock fixes."""
        locked: list[dict[Any, Any]] = [{} for _ in range(self.rules.players)]
        for index, mix in self.verifier.locked.items() if self._lock else ():
            at = self.verifier.histories.infosets[index]
            locked[at.player][at.key] = dict(zip(at.actions, mix, strict=True))
        return locked

    @cached_property
    def sequence_form(self) -> SequenceForm:
        return sequence_form(self.game, fixed=self.locked)

    @cached_property
    def bilinear(self) -> Bilinear:
        return from_table(self.table) if self.table else from_sequences(self.sequence_form)

    @cached_property
    def agents(self) -> AgentForm:
        return TableAgents(self.table) if self.table else TreeAgents(self.game)

    @property
    def all_seen(self) -> bool:
        """Whether this is a tree in which every move is seen."""
        return not self.table and self.verifier.histories.all_seen

    def mended(self, policy: Policy, *, exact: bool = True) -> Policy | None:
        """Replace each action that is worse than another at all of its nodes; see `Mender`."""
        return policy if self.table else self.mender.mended(policy, 1e-13 if exact else 1e-9)

    @cached_property
    def mender(self) -> Mender:
        return Mender(self.verifier.histories, self.verifier.locked)

    def proven_table(self, purpose: str, most_cells: int) -> ProvenTable:
        """Give the table of pure strategies, or refuse one that is too large for `purpose`."""
        if self.table:
            _require_small(self.table.payoffs.shape[1:], purpose, most_cells)
            return ProvenTable(self.table)
        counts = [normal.count_strategies(side, reduced=True) for side in self._unfolded.players]
        _require_small(counts, purpose, most_cells)
        return self._reduced

    @cached_property
    def _unfolded(self) -> SequenceForm:
        return normal.table_sequence_form(self.game)

    @cached_property
    def _reduced(self) -> ProvenTable:
        form = normal.from_sequence_form(
            self._unfolded, reduced=True, order=self.rules.infoset_order
        )
        plans = [list(map(pure.actions, range(len(pure.plans)))) for pure in form.players]
        confirm_table(self.verifier.histories, form.table, plans)
        return ProvenTable(form.table, form.players)


def _require_small(counts: Sequence[int], purpose: str, most_cells: int) -> None:
    if len(counts) > MOST_TABLE_PLAYERS:
        raise TooLargeError(f"The limit for {purpose} is {MOST_TABLE_PLAYERS} players.")
    if math.prod(counts) > most_cells or max(counts) > MOST_STRATEGIES:
        shape = normal.shape_text(counts)
        raise TooLargeError(
            f"This game's table of pure strategies is {shape}. The limits for {purpose} are "
            f"{most_cells:,} cells and {MOST_STRATEGIES:,} strategies a player."
        )
