"""Write out a finite game's rules as an explicit tree.

Simultaneous moves become decisions in a row, each hidden from the next. Step rewards and discounts
are folded into the leaves, and costs become negative payoffs. Where nothing is hidden, each
history is an information set of its own, so that players remember how they reached a state.
"""

from collections.abc import Hashable, Iterator
from functools import cache

from lpgames.catalog import catalog_name
from lpgames.catalog.tree import TreeGame
from lpgames.core.exact import Rational
from lpgames.core.numbers import as_fraction
from lpgames.core.parameters import parameters_of
from lpgames.core.rules import Rules
from lpgames.core.walking import popping, without_garbage_collection
from lpgames.families.trees.model.protocol import MOST_NODES
from lpgames.families.trees.verify.game_tree import GameTree, Node
from lpgames.formats.gambit_syntax import distinct_names
from lpgames.formats.provenance import parameter_texts
from lpgames.game import Action, Chance, Decision, Game, Terminal


@without_garbage_collection()
def unfold(game: Game, *, most_nodes: int = MOST_NODES) -> TreeGame:
    """Give the game's tree. Each player's information sets are numbered as they first appear.

    >>> from lpgames.catalog.table import as_table
    >>> tree = unfold(as_table([[3, -1], [-2, 1]]))
    >>> len(tree.nodes), tree.infoset_labels
    (7, {(0, 1): 'start', (1, 1): 'start'})
    """
    if type(game) is TreeGame:
        return game
    unfolder = _Unfolder(game, most_nodes)
    rules = unfolder.tree.rules
    nodes = list(unfolder.nodes())
    names = tuple(f"Player {number + 1}" for number in range(unfolder.tree.players))
    return TreeGame(
        nodes, tuple(rules.player_names) or names, game_title(game), infoset_labels=unfolder.labels
    )


def game_title(game: Game) -> str:
    """Give the game's own title, or else its name with its parameters."""
    if (title := Rules(game).title) is not None:
        return str(title)
    texts = parameter_texts(parameters_of(game))
    settings = (f"{name}={text}" for name, text in texts.items() if text)
    return " ".join([catalog_name(game) or type(game).__name__, *settings])


class _Unfolder:
    def __init__(self, game: Game, most_nodes: int) -> None:
        self.tree = GameTree(game, most_nodes=most_nodes)
        self.labels: dict[tuple[int, Hashable], str] = {}
        self._counts = [0] * self.tree.players
        self._infosets: dict[tuple[int, Hashable], tuple[Decision, tuple[Action, ...]]] = {}
        self._terminal = cache(self._new_terminal)

    def nodes(self) -> Iterator[Decision | Chance | Terminal]:
        tree = self.tree
        tree.refuse_if_hopeless()
        pending = [(tree.root(), 0)]
        for count, (node, moment) in enumerate(popping(pending)):
            if not node.chosen:  # Later movers in a simultaneous turn share the first one's moment.
                moment = count
            listed, moves = self._listed(node, moment)
            yield listed
            pending += [(tree.child(node, move), moment) for move in reversed(moves)]

    def _listed(
        self, node: Node, moment: int
    ) -> tuple[Decision | Chance | Terminal, tuple[Action, ...]]:
        """Give a node as the tree lists it, and the game's own moves in the same order."""
        turn = node.turn
        if isinstance(turn, Terminal):
            return self._terminal(self.tree.payoffs(node, turn)), ()
        if isinstance(turn, Chance):
            moves, chances = zip(*self.tree.outcomes(node, turn), strict=True)
            names = distinct_names([str(move) for move in moves])
            return Chance(tuple(zip(names, map(as_fraction, chances), strict=True))), moves
        key = (turn.player, (moment,) if turn.infoset is None else (None, turn.infoset))
        if key not in self._infosets:
            label = self.tree.infoset_name(node.state, turn)
            self._counts[turn.player] += 1
            number = self._counts[turn.player]
            self.labels[turn.player, number] = label
            listed = Decision(turn.player, tuple(map(str, turn.actions)), number)
            self._infosets[key] = listed, tuple(turn.actions)
        self.tree.require_same_actions(node.state, turn, self._infosets[key][1])
        return self._infosets[key]

    def _new_terminal(self, payoffs: tuple[Rational, ...]) -> Terminal:
        return Terminal(tuple(self.tree.rules.sign * as_fraction(payoff) for payoff in payoffs))
