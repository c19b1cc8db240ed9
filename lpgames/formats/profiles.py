"""Answers that are lists of probabilities: Gambit's ``NE`` lines, Nashpy's arrays and mixes.

Gambit lists player after player. Within a player it lists the pure strategies or, for a tree, the
actions of each information set, in the order that a depth-first walk first meets the sets.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice
from typing import Any

from lpgames.catalog.table import TableGame
from lpgames.catalog.tree import TreeGame
from lpgames.core.claims import ONLY_SITUATION, Claim, Strategy
from lpgames.core.progress import log
from lpgames.core.rules import Rules
from lpgames.core.strategies import LARGEST_ROUNDING, StrategyReader
from lpgames.errors import ImperfectRecallError, UnsupportedError
from lpgames.families.trees.solve.normal_form import (
    PureStrategies,
    count_strategies,
    from_sequence_form,
)
from lpgames.families.trees.solve.sequence_form import SequenceForm, sequence_form
from lpgames.formats.text import counted, excerpt
from lpgames.formats.unfolding import unfold
from lpgames.game import Decision, Game


class Profiles:
    """Turns lists of numbers into claims about one game, which it walks only once."""

    def __init__(self, game: Game) -> None:
        self._game = game
        self._pure: dict[tuple[bool, bool], tuple[PureStrategies, ...]] = {}

    def from_arrays(self, mixes: Mapping[int, Sequence[Any]]) -> Claim:
        """Take mixed strategies by player, over the rows and columns of the game's payoff table."""
        return self._mixed(mixes, table_order=True)

    def from_labels(self, mixes: Mapping[int, Mapping[str, Any]]) -> Claim:
        """Take mixed strategies by player, under the labels of the game's reduced payoff table."""
        if type(self._game) is TableGame:
            return Claim({player: {ONLY_SITUATION: mix} for player, mix in mixes.items()})
        labels = dict(enumerate(pure.labels() for pure in self._pure_strategies(True, True)))
        unknown = tuple(
            f"Player {player + 1} has no strategy {excerpt(min(strangers))} in the reduced table."
            for player, mix in mixes.items()
            if (strangers := mix.keys() - labels.get(player, ()))
        )
        if unknown:
            return Claim(problems=unknown)
        return self.from_arrays(
            {player: [mix.get(name, 0) for name in labels[player]] for player, mix in mixes.items()}
        )

    def from_line(self, numbers: Sequence[Any]) -> Claim:
        """Take one of Gambit's lines, with mixed or behaviour strategies."""
        sizes = [] if type(self._game) is TableGame else [self._behaviour_size]
        if sizes == [len(numbers)] and not self._looks_mixed(numbers):
            return self._behaviour(numbers)
        for counts in self._counts:
            if sum(counts) == len(numbers):
                if sizes == [len(numbers)]:
                    log.info("The sum shows mixed strategies, not a mix for each information set.")
                rest = iter(numbers)
                mixes = {player: list(islice(rest, count)) for player, count in enumerate(counts)}
                return self._mixed(mixes, table_order=False)
        kinds = [f"{size:,}, one for each action" for size in sizes]
        kinds += [f"{sum(c):,}, one for each strategy" for c in self._counts[:1] if sum(c) < 10**9]
        return Claim(
            problems=(f"Found {len(numbers):,} numbers, but expected {'; or '.join(kinds)}.",)
        )

    def _looks_mixed(self, numbers: Sequence[Any]) -> bool:
        """Mixed strategies sum to 1 a player, and behaviour strategies to 1 an information set.

        Gambit prints zeros at a set that the player's own strategy avoids, so that does not count.
        """
        rest, filled = iter(numbers), set()
        mixes = {
            (at.player, at.infoset): list(islice(rest, len(at.actions))) for at in self._infosets
        }
        for player, own in enumerate(sequence_form(self._tree, forgetful=True).players):
            made = [True]
            for key, parent in zip(own.infosets, own.parent, strict=True):
                made += [made[parent] and share > 0 for share in mixes[player, key]]
                if made[parent] or any(mixes[player, key]):
                    filled.add((player, key))
        misfit = sum(abs(sum(mixes[place]) - 1) for place in filled)
        for counts in (counts for counts in self._counts if sum(counts) == len(numbers)):
            rest = iter(numbers)
            as_mixed = sum(abs(sum(islice(rest, count)) - 1) for count in counts)
            return bool(as_mixed + LARGEST_ROUNDING < misfit)
        return False

    @cached_property
    def _tree(self) -> TreeGame:
        return unfold(self._game)

    @cached_property
    def _infosets(self) -> list[Decision]:
        decisions = (node for node in self._tree.nodes if isinstance(node, Decision))
        first_met = {(node.player, node.infoset): node for node in decisions}
        return sorted(first_met.values(), key=lambda node: node.player)

    @cached_property
    def _behaviour_size(self) -> int:
        return sum(len(node.actions) for node in self._infosets)

    def _behaviour(self, numbers: Sequence[Any]) -> Claim:
        labels = {} if self._tree is self._game else self._tree.infoset_labels
        strategies: dict[int, dict[str, dict[str, Any]]] = {}
        rest = iter(numbers)
        for node in self._infosets:
            name = labels.get((node.player, node.infoset), str(node.infoset))
            mix = dict(zip(node.actions, rest, strict=False))
            if strategies.setdefault(node.player, {}).setdefault(name, mix) != mix:
                raise UnsupportedError(
                    f"This answer plays in several ways at {name!r}, depending on how play got "
                    "there. Verify it against the exported .efg file."
                )
        return Claim(strategies)

    @cached_property
    def _form(self) -> SequenceForm:
        return sequence_form(self._game, forgetful=True)

    @cached_property
    def _counts(self) -> list[list[int]]:
        """How many pure strategies each player has: reduced, then in full."""
        if type(self._game) is TableGame:
            return [[len(names) for names in self._game.labels]]
        return [
            [count_strategies(moves, reduced=reduced) for moves in self._form.players]
            for reduced in (True, False)
        ]

    def _mixed(self, mixes: Mapping[int, Sequence[Any]], *, table_order: bool) -> Claim:
        if problems := tuple(self._misfits(mixes)):
            return Claim(problems=problems)
        if type(self._game) is TableGame:
            labels = self._game.labels
            return Claim(
                {
                    player: {ONLY_SITUATION: dict(zip(labels[player], mix, strict=True))}
                    for player, mix in mixes.items()
                }
            )
        if any(len(set(moves.infosets)) < len(moves.infosets) for moves in self._form.players):
            raise ImperfectRecallError(
                "Without perfect recall a mixed strategy has no equivalent behaviour strategy. "
                "Verify it against the game's table, which `lpgames export` writes as .nfg."
            )
        reader = StrategyReader({p: {"": dict(enumerate(mix, 1))} for p, mix in mixes.items()})
        strategies: dict[int, Strategy] = {}
        for player, mix in mixes.items():
            if weights := reader.probabilities(player, "", "the mix", range(1, len(mix) + 1)):
                pure = self._pure_strategies(len(mix) == self._counts[0][player], table_order)
                strategies[player] = pure[player].behaviour(weights)
        for note in reader.notes():
            log.info(note)
        return Claim(strategies, problems=reader.problems())

    def _misfits(self, mixes: Mapping[int, Sequence[Any]]) -> Iterator[str]:
        for player, mix in mixes.items():
            if not 0 <= player < len(self._counts[0]):
                yield f"The game has no player {player + 1}."
            elif len(mix) not in (sizes := sorted({counts[player] for counts in self._counts})):
                known = " or ".join(f"{n:,}" for n in sizes if n < 10**9) or "over a billion"
                yield (
                    f"Player {player + 1} has {known} pure strategies, "
                    f"but the array has {counted(len(mix), 'number')}."
                )

    def _pure_strategies(self, reduced: bool, table_order: bool) -> tuple[PureStrategies, ...]:
        if (reduced, table_order) not in self._pure:
            order = Rules(self._game).infoset_order if table_order else None
            normal = from_sequence_form(self._form, reduced=reduced, order=order)
            self._pure[reduced, table_order] = normal.players
        return self._pure[reduced, table_order]
