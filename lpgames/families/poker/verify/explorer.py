"""Look at one line of a hold'em or river strategy, without solving or compiling anything."""

from collections.abc import Sequence
from functools import cached_property
from itertools import combinations

import numpy as np

from lpgames.catalog import cards
from lpgames.catalog.betting import ANY_CARD, line_name
from lpgames.catalog.range_game import RangeGame
from lpgames.catalog.showdowns import BLOCKED, strength_table
from lpgames.core.arrays import Array, Floats
from lpgames.core.claims import Policy
from lpgames.errors import InputError
from lpgames.families.poker.model.runout_claims import read_runout_strategies
from lpgames.families.poker.model.runout_strategy import Dealt, Outlook, as_shares, card_numbers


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
        self.largest = [max(listed.weights) for listed in game.hand_lists]
        self._boards: dict[tuple[int, Dealt], Array] = {}
        self._ranks: dict[Dealt, tuple[Array, Array]] = {}
        self._leads: dict[frozenset[int], Floats] = {}

    def at(self, line: str) -> "LineView":
        """Follow a line such as ``check/bet94/call/7d``."""
        position, names = self.game.follow(line)
        return LineView(self, position, card_numbers(names))

    def moves(self, position: int, dealt: Dealt) -> Floats:
        """Give a node's probabilities, by action and hand."""
        node = self.game.tree[position]
        key = node.player or 0, dealt[: node.street]
        if key not in self._boards:
            self._boards[key] = self.policy[key[0]].on_board(key[1])
        return as_shares(self._boards[key][self.layout.rows[position]])

    def ranked(self, dealt: Dealt) -> list[tuple[Array, Array]]:
        """Rank both players' hands on each runout, once for winning and once for losing.

        A blocked hand is too weak to win and too strong to lose. The ranks are kept, and many
        boards at once cost little more than a few.
        """
        deck = [card for card in self.layout.deck if card not in dealt]
        to_come = combinations(deck, self.game.streets - 1 - len(dealt))
        runouts = [tuple(sorted(dealt + rest)) for rest in to_come]
        if new := [runout for runout in runouts if runout not in self._ranks]:
            hands = [hand for listed in self.game.hand_lists for hand in listed.cards]
            strengths = strength_table([self.game.board_cards + runout for runout in new], hands)
            ranks = np.searchsorted(np.unique(strengths), strengths).astype(np.int16)
            low, high = (
                np.where(strengths == BLOCKED, np.int16(end), ranks) for end in (-1, 2**15 - 1)
            )
            self._ranks.update(zip(new, zip(low, high, strict=True), strict=True))
        return [self._ranks[runout] for runout in runouts]

    def lead(self, dealt: Dealt) -> Floats:
        """Give, by each player's hand, the chance that player 1 wins less that of player 2."""
        if (key := frozenset(dealt)) not in self._leads:
            to_come = self.game.streets - 1 - len(dealt)
            lead, split = np.zeros(self.apart.shape, dtype=np.int16), len(self.apart)
            ranked = self.ranked(dealt)
            for first in range(0, len(ranked), 127):  # Adding bytes needs no conversion.
                part = np.zeros(lead.shape, dtype=np.int8)
                for weak, strong in ranked[first : first + 127]:
                    part += (weak[:split, None] > strong[split:]).view(np.int8)
                    part -= (strong[:split, None] < weak[split:]).view(np.int8)
                lead += part
            unseen = self.game.unseen_cards - len(dealt)
            self._leads[key] = lead * self.apart / (1, unseen, unseen * (unseen - 1) / 2)[to_come]
        return self._leads[key]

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
        tree = self.game.tree
        before = [n for n in tree[:position] if n.actions == (ANY_CARD,) and n.street == len(dealt)]
        if (key := (2 + player, dealt)) not in self._boards:
            runout = self.layout.runouts(len(dealt)).index(dealt)
            self._boards[key] = self._outlook.worth[player][len(dealt)][runout]
        return np.asarray(self._boards[key][len(before)])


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
            if passed.player is not None:
                self._arriving[passed.player] *= explorer.moves(at, dealt)[
                    passed.actions.index(step)
                ]
            at = passed.children[passed.actions.index(step)]
        self.weights = [
            own * float(largest)
            for own, largest in zip(self._arriving, explorer.largest, strict=True)
        ]

    def _against(self, player: int, matrix: Floats, opposing: Floats) -> Floats:
        return np.asarray(opposing @ matrix if player else matrix @ opposing)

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
        worth = [
            self._worth(player, child, self._arriving[1 - player]) for child in self.node.children
        ]
        return self._per_opponent(player, np.array(worth))

    @cached_property
    def values(self) -> list[Floats]:
        """By player and hand."""
        return [
            self._per_opponent(p, self._worth(p, self._position, self._arriving[1 - p]))
            for p in (0, 1)
        ]

    @cached_property
    def equity(self) -> list[Floats]:
        """By player and hand: its share of the pot if the cards were dealt out and shown."""
        lead = self._explorer.lead(self._dealt)
        ahead = (self._against(p, lead, self._arriving[1 - p]) * (1 - 2 * p) for p in (0, 1))
        return [(1 + self._per_opponent(p, own)) / 2 for p, own in enumerate(ahead)]

    def _worth(self, player: int, position: int, opposing: Floats) -> Floats:
        """Give what each hand earns from a node on, weighted by the `opposing` hands there."""
        explorer, game = self._explorer, self._explorer.game
        node = game.tree[position]
        if node.player is not None:
            branches = zip(node.children, explorer.moves(position, self._dealt), strict=True)
            parts: Sequence[Floats] = [
                shares * self._worth(player, child, opposing)
                if node.player == player
                else self._worth(player, child, opposing * shares)
                for child, shares in branches
            ]
            return np.asarray(np.sum(parts, axis=0))
        if node.children:
            return explorer.worth_ahead(player, position, self._dealt)
        level = game.payoffs(node, None if node.folder is None else 1 - node.folder)[player]
        worth = float(level) * self._against(player, explorer.apart, opposing)
        if node.folder is None:
            swing = float(game.payoffs(node, player)[player] - level) * (1 - 2 * player)
            worth += swing * self._against(player, explorer.lead(self._dealt), opposing)
        return worth
