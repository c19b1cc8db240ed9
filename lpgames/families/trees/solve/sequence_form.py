"""The sequence form (Koller, Megiddo and von Stengel, 1994).

A *sequence* is a list of one player's own moves. A *plan* gives each sequence the probability
that the player makes all of its moves. Plans are the solutions of ``E x = (1, 0, ..., 0)`` with
``x >= 0``, and the expected payoff is ``x' A y``. Both matrices are as small as the tree.
"""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import TYPE_CHECKING

import numpy as np

from lpgames.catalog.table import TableGame
from lpgames.core.claims import Policy
from lpgames.core.exact import Rational, rational
from lpgames.core.numbers import as_fraction
from lpgames.core.rules import situation
from lpgames.core.walking import without_garbage_collection
from lpgames.errors import ImperfectRecallError
from lpgames.families.trees.model.protocol import MOST_NODES, TreeChecks
from lpgames.families.trees.solve.reading import read_tree
from lpgames.game import Action, Chance, Decision, Game
from lpgames.numerics.saddle.sequences import Sequences, sparse_matrix

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_MOVES_SHOWN = 12


@dataclass(frozen=True)
class SequenceForm:
    """A game in sequence form.

    Attributes
    ----------
    players
        Each player's sequences.
    cells
        For each tuple of sequences that ends the game: chance's probability, then each player's
        payoff times that probability. All are exact, and costs are negated.
    constant_sum
        What the payoffs add up to at every leaf, or None if that varies.
    """

    players: tuple[Sequences, ...]
    cells: dict[tuple[int, ...], list[Rational]] = field(repr=False)
    constant_sum: Fraction | None

    def payoff_matrix(self, player: int = 0) -> "csr_array":
        """Give a player's ``A`` in floats, with the first player's sequences as rows."""
        entries = [float(cell[1 + player]) for cell in self.cells.values()]
        first, second = self.players
        return sparse_matrix(entries, np.array(list(self.cells)).T, (len(first), len(second)))


@without_garbage_collection()
def sequence_form(
    game: Game,
    *,
    fixed: Policy = (),
    forgetful: bool = False,
    most_nodes: int = MOST_NODES,
    on_infoset: Callable[[Decision, Sequences], None] | None = None,
) -> SequenceForm:
    """Build the sequence form of a finite game with perfect recall.

    Parameters
    ----------
    fixed
        Each player's probabilities at the information sets to treat as moves of chance.
    forgetful
        Allow imperfect recall, by listing an information set once for each way to reach it.
    on_infoset
        Gets each new information set and its player's sequences so far. It may give up by raising.

    Examples
    --------
    >>> from lpgames.catalog import OneCardPoker
    >>> form = sequence_form(OneCardPoker(cards=3))
    >>> form.payoff_matrix().shape, form.players[0].constraints().shape
    ((13, 13), (7, 13))
    >>> form.players[0].labels[:3]
    ['(empty)', 'Q=check', 'Q=bet']
    """
    checks = TreeChecks(game, most_nodes=most_nodes)
    players = tuple(Sequences() for _ in range(checks.players))
    known: dict[tuple[int, Hashable], dict[int, int]] = {}
    cells: dict[tuple[int, ...], list[Rational]] = {}
    outcomes = {}  # Equal payoffs mostly share one tuple, and hashing fractions is slow.
    # The sequences and chance's probability at the nodes to come, the next one last.
    paths = [((0,) * checks.players, rational(1))]
    for state, turn, numbers in read_tree(checks):
        sequences, chance = paths.pop()
        if isinstance(turn, Decision):
            player, key = turn.player, situation(state, turn)
            if fixed and key in fixed[player]:
                shares = [rational(fixed[player][key][action]) for action in turn.actions]
                paths += [(sequences, chance * share) for share in reversed(shares)]
                continue
            name = None if (player, key) in known else checks.infoset_name(state, turn)
            if on_infoset and name is not None:
                on_infoset(turn, players[player])
            mover, last = players[player], sequences[player]
            ways = known.setdefault((player, key), {})
            if last not in ways:
                if ways and not forgetful:
                    raise _forgets(player, mover, ways, last)
                actions = mover.actions[min(ways.values())] if ways else tuple(turn.actions)
                name = name or checks.infoset_name(state, turn)
                ways[last] = _add_infoset(mover, key, name, actions, last)
            actions, first = mover.actions[ways[last]], mover.first[ways[last]]
            places: Sequence[int] = range(len(actions))
            if tuple(turn.actions) != actions:
                checks.require_same_actions(state, turn, actions)
                places = [actions.index(action) for action in turn.actions]
            before, after = sequences[:player], sequences[player + 1 :]
            for place in reversed(places):
                paths.append(((*before, first + place, *after), chance))
        elif isinstance(turn, Chance):
            paths += [(sequences, chance * share) for share in reversed(numbers)]
        else:
            outcomes[id(numbers)] = numbers
            cell = [chance, *[chance * payoff for payoff in numbers]]
            if sequences in cells:
                cell = [old + new for old, new in zip(cells[sequences], cell, strict=True)]
            cells[sequences] = cell
    totals = set(map(sum, outcomes.values()))
    return SequenceForm(players, cells, as_fraction(totals.pop()) if len(totals) == 1 else None)


def table_sequences(table: TableGame) -> tuple[Sequences, ...]:
    """Give each player's strategies in a table as the sequences of one information set."""
    return tuple(
        Sequences([table.start()], ["start"], [names], [0], [1, len(names) + 1])
        for names in table.labels
    )


def _add_infoset(
    mover: Sequences, key: Hashable, name: str, actions: tuple[Action, ...], parent: int
) -> int:
    mover.infosets.append(key)
    mover.names.append(name)
    mover.actions.append(actions)
    mover.parent.append(parent)
    mover.first.append(mover.first[-1] + len(actions))
    return len(mover.infosets) - 1


def _forgets(
    player: int, mover: Sequences, ways: dict[int, int], last: int
) -> ImperfectRecallError:
    ((earlier, index),) = ways.items()

    def history(sequence: int) -> str:
        moves = mover.moves_to(sequence)
        shown = moves if len(moves) <= _MOVES_SHOWN else ["...", *moves[-_MOVES_SHOWN:]]
        return ", then ".join(shown) or "nothing"

    return ImperfectRecallError(
        f"Player {player + 1} does not have perfect recall: two histories reach the information "
        f"set {mover.names[index]!r}. In one the player has played {history(earlier)}; in the "
        f"other, {history(last)}. Split that information set, or solve the game's payoff table, "
        "which `lpgames table` writes."
    )
