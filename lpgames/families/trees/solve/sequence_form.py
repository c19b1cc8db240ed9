"""The sequence form (Koller, Megiddo and von Stengel, 1994).

A *sequence* is a list of one player's own moves. A *plan* gives each sequence the probability
that the player makes all of its moves. Plans are the solutions of ``E x = (1, 0, ..., 0)`` with
``x >= 0``, and the expected payoff is ``x' A y``. Both matrices are as small as the tree.
"""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import TYPE_CHECKING

import numpy as np

from lpgames.core.exact import Rational, rational
from lpgames.core.numbers import Number, as_fraction
from lpgames.core.rules import situation
from lpgames.core.walking import popping, without_garbage_collection
from lpgames.errors import ImperfectRecallError
from lpgames.families.trees.verify.game_tree import MOST_NODES, GameTree
from lpgames.game import Action, Chance, Decision, Game
from lpgames.numerics.saddle.sequences import Sequences, sparse_matrix

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Fixed = Mapping[tuple[int, Hashable], Mapping[Action, Number]]
"""Probabilities that are not the players' to choose, by player and information set."""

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
        payoff times that probability. All are exact.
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
    fixed: Fixed | None = None,
    forgetful: bool = False,
    most_nodes: int = MOST_NODES,
    on_infoset: Callable[[Decision, Sequences], None] | None = None,
) -> SequenceForm:
    """Build the sequence form of a finite game with perfect recall.

    Parameters
    ----------
    fixed
        Information sets to treat as moves of chance.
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
    tree = GameTree(game, most_nodes=most_nodes)
    tree.refuse_if_hopeless()
    players = tuple(Sequences() for _ in range(tree.players))
    known: dict[tuple[int, Hashable], dict[int, int]] = {}
    cells: dict[tuple[int, ...], list[Rational]] = {}
    outcomes = {}  # Equal payoffs mostly share one tuple, and hashing fractions is slow.
    pending = [(tree.root(), (0,) * tree.players, rational(1))]
    for node, sequences, chance in popping(pending):
        turn = node.turn
        if isinstance(turn, Decision):
            player, key = turn.player, situation(node.state, turn)
            if fixed and (player, key) in fixed:
                for action, share in fixed[player, key].items():
                    pending.append((tree.child(node, action), sequences, chance * rational(share)))
                continue
            name = None if (player, key) in known else tree.name(node, turn)
            if on_infoset and name is not None:
                on_infoset(turn, players[player])
            own, last = players[player], sequences[player]
            ways = known.setdefault((player, key), {})
            if last not in ways:
                if ways and not forgetful:
                    raise _forgets(game, player, own, ways, last)
                actions = own.actions[min(ways.values())] if ways else tuple(turn.actions)
                ways[last] = _add_infoset(own, key, name or tree.name(node, turn), actions, last)
            actions, first = own.actions[ways[last]], own.first[ways[last]]
            tree.require_actions(node, turn, actions)
            before, after = sequences[:player], sequences[player + 1 :]
            for place in reversed(range(len(actions))):
                child = tree.child(node, actions[place])
                pending.append((child, (*before, first + place, *after), chance))
        elif isinstance(turn, Chance):
            for outcome, share in reversed(tree.outcomes(node, turn)):
                pending.append((tree.child(node, outcome), sequences, chance * share))
        else:
            payoffs = tree.payoffs(node, turn)
            outcomes[id(payoffs)] = payoffs
            cell = [chance, *[chance * payoff for payoff in payoffs]]
            if sequences in cells:
                cell = [old + new for old, new in zip(cells[sequences], cell, strict=True)]
            cells[sequences] = cell
    totals = set(map(sum, outcomes.values()))
    return SequenceForm(players, cells, as_fraction(totals.pop()) if len(totals) == 1 else None)


def _add_infoset(
    own: Sequences, key: Hashable, name: str, actions: tuple[Action, ...], parent: int
) -> int:
    own.infosets.append(key)
    own.names.append(name)
    own.actions.append(actions)
    own.parent.append(parent)
    own.first.append(own.first[-1] + len(actions))
    return len(own.infosets) - 1


def _forgets(
    game: Game, player: int, own: Sequences, ways: dict[int, int], last: int
) -> ImperfectRecallError:
    ((earlier, index),) = ways.items()

    def history(sequence: int) -> str:
        moves = own.moves_to(sequence)
        shown = moves if len(moves) <= _MOVES_SHOWN else ["...", *moves[-_MOVES_SHOWN:]]
        return ", then ".join(shown) or "nothing"

    return ImperfectRecallError(
        f"Player {player + 1} does not have perfect recall: two histories reach the information "
        f"set {own.names[index]!r}. In one the player has played {history(earlier)}; in the other, "
        f"{history(last)}. Split that information set, or solve the game's payoff table, which "
        "`lpgames table` writes."
    )
