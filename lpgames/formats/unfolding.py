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
from lpgames.core.rules import Rules, state_name
from lpgames.core.walking import popping
from lpgames.errors import UnsupportedError
from lpgames.families.trees.verify.game_tree import MOST_NODES, GameTree, Node
from lpgames.formats.gambit_syntax import distinct_names
from lpgames.game import Action, Chance, Decision, Game, State, Terminal


def unfold(game: Game, *, most_nodes: int = MOST_NODES) -> TreeGame:
    """Give the game's tree. Each player's information sets are numbered as they first appear.

    >>> from lpgames.catalog.table import as_table
    >>> tree = unfold(as_table([[3, -1], [-2, 1]]))
    >>> len(tree.nodes), tree.infoset_labels
    (7, {(0, 1): 'start', (1, 1): 'start'})
    """
    if type(game) is TreeGame:
        return game
    rules = Rules(game)
    if rules.average:
        raise UnsupportedError("A game judged by its average reward has no finite tree.")
    unfolder = _Unfolder(game, most_nodes)
    nodes = list(unfolder.nodes())
    names = tuple(f"Player {number + 1}" for number in range(unfolder.tree.players))
    title = _description(game) if rules.title is None else str(rules.title)
    return TreeGame(
        nodes, tuple(rules.player_names) or names, title, infoset_labels=unfolder.labels
    )


def _description(game: Game) -> str:
    settings = (f"{name}={_typed(value)}" for name, value in parameters_of(game).items())
    return " ".join([catalog_name(game) or type(game).__name__, *settings])


def _typed(value: object) -> str:
    return ",".join(map(str, value)) if isinstance(value, tuple) else str(value)


class _Unfolder:
    def __init__(self, game: Game, most_nodes: int) -> None:
        self.tree = GameTree(game, most_nodes=most_nodes)
        self.labels: dict[tuple[int, Hashable], str] = {}
        self._sign = Rules(game).sign
        self._counts = [0] * self.tree.players
        self._infosets: dict[tuple[int, Hashable], tuple[Decision, tuple[Action, ...]]] = {}
        self._terminal = cache(self._new_terminal)

    def nodes(self) -> Iterator[Decision | Chance | Terminal]:
        tree = self.tree
        tree.refuse_if_hopeless()
        path: dict[State, None] = {}  # An ordered set: the states above the current node.
        pending = [(tree.root(), 0, 0)]
        turns = 0
        for node, depth, moment in popping(pending):
            while len(path) > depth:
                path.popitem()
            if not node.chosen:  # Later movers in a simultaneous turn share the first one's moment.
                self._enter(path, node.state)
                moment = turns = turns + 1
            listed, moves = self._listed(node, moment)
            yield listed
            pending += [(tree.child(node, move), len(path), moment) for move in reversed(moves)]

    def _enter(self, path: dict[State, None], state: State) -> None:
        if state in path:
            raise UnsupportedError(
                f"Play can return to the state {state_name(self.tree.game, state)!r}, "
                "so this game has no finite tree."
            )
        path[state] = None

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
            label = self.tree.name(node, turn)
            self._counts[turn.player] += 1
            number = self._counts[turn.player]
            self.labels[turn.player, number] = label
            listed = Decision(turn.player, tuple(map(str, turn.actions)), number)
            self._infosets[key] = listed, tuple(turn.actions)
        self.tree.require_actions(node, turn, self._infosets[key][1])
        return self._infosets[key]

    def _new_terminal(self, payoffs: tuple[Rational, ...]) -> Terminal:
        return Terminal(tuple(self._sign * as_fraction(payoff) for payoff in payoffs))
