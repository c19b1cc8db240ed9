"""Look at one line of a hold'em or river strategy, without solving or compiling anything."""

from functools import cache, cached_property, lru_cache

import numpy as np

from lpgames.catalog import cards
from lpgames.catalog.betting import ANY_CARD, line_name
from lpgames.catalog.range_game import RangeGame
from lpgames.core.arrays import Array, Floats
from lpgames.core.claims import Policy
from lpgames.errors import InputError
from lpgames.families.poker.model.runout_claims import read_runout_strategies
from lpgames.families.poker.model.runout_strategy import Dealt, Outlook, as_shares, card_numbers
from lpgames.families.poker.verify.payoffs import leaf_payoffs

_NODES_KEPT = 1000


class Explorer:
    """A profile to look into. It keeps what it has read and ranked, so hold on to it.

    >>> import lpgames
    >>> from lpgames.catalog import River
    >>> game = River("Ts3h2h5c9s", "AA,QQ", "KK", pot=100, stack=100, bets="allin")
    >>> view = Explorer(game, lpgames.solve(game).policy).at("bet")
    >>> view.actions, view.frequencies.round(6).tolist()
    (('fold', 'call'), [0.5, 0.5])
    """

    def __init__(self, game: RangeGame, policy: Policy) -> None:
        read, problems, _ = read_runout_strategies(game, dict(enumerate(policy)), (0, 1))
        if problems:
            raise InputError(" ".join(problems))
        self.game, self.policy, self.layout = game, (read[0], read[1]), read[0].layout
        self.apart = self.layout.apart.astype(float)
        self.largest = [float(max(listed.weights)) for listed in game.hand_lists]
        self._boards: dict[tuple[int, Dealt], Array] = {}
        self._ahead: dict[tuple[int, Dealt], Array] = {}
        self._ranks: dict[Dealt, tuple[Array, ...]] = {}
        # Methods are cached here, so that what they keep goes with the explorer.
        self.moves, self.payoffs = lru_cache(_NODES_KEPT)(self._moves), cache(self._payoffs)
        self.lead = lru_cache(1)(self._lead)

    def at(self, line: str) -> "LineView":
        """Follow a line such as ``check/bet94/call/7d``."""
        position, names = self.game.follow(line)
        return LineView(self, position, card_numbers(names))

    def _moves(self, position: int, dealt: Dealt) -> Floats:
        """Give a node's probabilities, by action and hand."""
        player = self.game.tree[position].player or 0
        if (key := (player, dealt)) not in self._boards:
            self._boards[key] = self.policy[player].on_board(dealt)
        return as_shares(self._boards[key][self.layout.rows[position]])

    def _payoffs(self, player: int, position: int) -> tuple[float, float]:
        """Give a leaf's payoff for a tie or a fold, and what player 1's lead adds to it."""
        level, swing = leaf_payoffs(self.game, self.game.tree[position], player)
        return float(level), float(-swing if player else swing)

    def _lead(self, dealt: Dealt) -> Floats:
        """Give, by each player's hand, the chance that player 1 wins less that of player 2."""
        layout, unseen = self.layout, self.game.unseen_cards - len(dealt)
        to_come = layout.streets - 1 - len(dealt)
        if to_come == 2:
            lead = layout.turn_leads[...].sum(axis=0, dtype=np.int16) / (unseen * (unseen - 1))
        elif to_come == 1:
            lead = layout.turn_leads[layout.runouts(len(dealt)).index(dealt)] / unseen
        else:
            if dealt not in self._ranks:  # All the rivers of a turn cost little more than one.
                rivers = [each for each in layout.runouts(len(dealt)) if each[:-1] == dealt[:-1]]
                ranks = zip(*layout.showdown_ranks(rivers), strict=True)
                self._ranks.update(zip(rivers, ranks, strict=True))
            first, second = self._ranks[dealt]
            lead = np.sign(first.astype(np.int16)[:, None] - second.astype(np.int16))
        return np.asarray(lead * self.apart)

    @cached_property
    def _outlook(self) -> Outlook:
        outlook = self.policy[0].outlook
        if outlook is None or outlook is not self.policy[1].outlook:
            from lpgames.families.poker.model.locks import LockTable
            from lpgames.families.poker.verify.runouts import RunoutVerifier

            verifier = RunoutVerifier(self.game, LockTable(self.game, None))
            verdict, outlook = verifier.check(dict(enumerate(self.policy)), np.inf)
            if outlook is None:
                raise InputError(" ".join(verdict.problems))
        return outlook

    def worth_ahead(self, player: int, position: int, dealt: Dealt) -> Floats:
        """Give what each hand earns from a node that deals a card, as the check found it."""
        if (key := (player, dealt)) not in self._ahead:
            runout = self.layout.runouts(len(dealt)).index(dealt)
            self._ahead[key] = self._outlook.worth[player][len(dealt)][runout]
        return np.asarray(self._ahead[key][self._deals[len(dealt)].index(position)])

    @cached_property
    def _deals(self) -> list[list[int]]:
        """By street: the nodes that deal a card."""
        due = [(at, node) for at, node in enumerate(self.game.tree) if node.actions == (ANY_CARD,)]
        return [[at for at, node in due if node.street == s] for s in range(self.layout.streets)]


class LineView:
    """One node on one board. Arrays by hand follow the game's `hand_lists`.

    Values are chips from the start of the spot. They and the equities are against the opposing
    hands that arrive, and are NaN where none does or where the hand holds a card of the board.

    Attributes
    ----------
    weights
        By player and hand: the weight in the range times the chance of the player's own actions.
    """

    def __init__(self, explorer: Explorer, position: int, dealt: Dealt) -> None:
        game = explorer.game
        self._explorer, self._position, self._dealt = explorer, position, dealt
        self.node = node = game.tree[position]
        self.line = line_name(node, list(map(cards.card_name, dealt)))
        self.player, self.actions = node.player, () if node.player is None else node.actions
        self.board, self.pot = game.board_cards + dealt, float(game.stakes + sum(node.wagers))
        self.hands = [listed.names for listed in game.hand_lists]
        due = node.actions == (ANY_CARD,)
        self.next_cards = [
            cards.card_name(c) for c in reversed(cards.DECK) if due and c not in self.board
        ]
        self._present = [explorer.layout.unblocked(player, dealt) for player in (0, 1)]
        self._arriving = [
            w * present for w, present in zip(explorer.layout.weights, self._present, strict=True)
        ]
        self._deals = float(self._arriving[0] @ explorer.apart @ self._arriving[1])
        at = 0
        for step in node.line.split("/") if node.line else ():
            passed = game.tree[at]
            action = passed.actions.index(step)
            if passed.player is not None:
                self._arriving[passed.player] *= explorer.moves(at, dealt[: passed.street])[action]
            at = passed.children[action]
        self.weights = [self._arriving[p] * explorer.largest[p] for p in (0, 1)]

    def _against(self, player: int, matrix: Floats, opposing: Floats) -> Floats:
        return np.asarray(opposing @ (matrix if player else matrix.T))

    @cached_property
    def _facing(self) -> list[Floats]:
        apart = self._explorer.apart
        return [self._against(p, apart, self._arriving[1 - p]) * self._present[p] for p in (0, 1)]

    def _per_opponent(self, player: int, totals: Floats) -> Floats:
        return totals / np.where(self._facing[player] > 0, self._facing[player], np.nan)

    @cached_property
    def reach(self) -> list[Floats]:
        """By player and hand: the chance that it is dealt and play arrives, given the board."""
        return [self._arriving[p] * self._facing[p] / (self._deals or 1) for p in (0, 1)]

    @cached_property
    def probabilities(self) -> Floats:
        """By action and hand of the player who acts."""
        if self.player is None:
            return np.zeros((0, 0))
        return self._explorer.moves(self._position, self._dealt) * self._present[self.player]

    @cached_property
    def frequencies(self) -> Floats:
        """How often each action is taken by the hands that arrive."""
        if self.player is None:
            return np.zeros(0)
        reach = self.reach[self.player]
        return np.asarray(self.probabilities @ reach / (reach.sum() or np.nan))

    @cached_property
    def action_values(self) -> Floats:
        """By action and hand of the player who acts."""
        if (player := self.player) is None:
            return np.zeros((0, 0))
        worth = self._worth(player)
        return self._per_opponent(player, np.array([worth[child] for child in self.node.children]))

    @cached_property
    def values(self) -> list[Floats]:
        """By player and hand."""
        return [self._per_opponent(p, self._worth(p)[self._position]) for p in (0, 1)]

    @cached_property
    def equity(self) -> list[Floats]:
        """By player and hand: its share of the pot if the cards were dealt out and shown."""
        lead = self._explorer.lead(self._dealt)
        ahead = (self._against(p, lead, self._arriving[1 - p]) * (1 - 2 * p) for p in (0, 1))
        return [(1 + self._per_opponent(p, own)) / 2 for p, own in enumerate(ahead)]

    def _worth(self, player: int) -> dict[int, Floats]:
        """Give what each hand earns from each node that follows on this street.

        That is weighted by the opposing hands that get there.
        """
        explorer, tree, dealt = self._explorer, self._explorer.game.tree, self._dealt
        order, opposing = [self._position], {self._position: self._arriving[1 - player]}
        for at in order:
            if (node := tree[at]).player is not None:
                order += node.children
                for child, shares in zip(node.children, explorer.moves(at, dealt), strict=True):
                    opposing[child] = opposing[at] * (1 if node.player == player else shares)
        worth: dict[int, Floats] = {}
        if leaves := [at for at in order if not tree[at].children]:
            reach = np.array([opposing[at] for at in leaves])
            levels, swings = np.array([explorer.payoffs(player, at) for at in leaves]).T[:, :, None]
            earned = levels * self._against(player, explorer.apart, reach)
            if swings.any():
                earned += swings * self._against(player, explorer.lead(dealt), reach)
            worth.update(zip(leaves, earned, strict=True))
        for at in reversed(order):
            if (node := tree[at]).player is not None:
                shares = explorer.moves(at, dealt) if node.player == player else 1
                worth[at] = (shares * np.array([worth[child] for child in node.children])).sum(0)
            elif node.children:
                worth[at] = explorer.worth_ahead(player, at, dealt)
        return worth
