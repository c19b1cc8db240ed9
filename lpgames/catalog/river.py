"""The last betting round of heads-up hold'em."""

from dataclasses import dataclass
from functools import cached_property

from lpgames.catalog import cards
from lpgames.catalog.bet_sizes import Sizes, Stakes, read_sizes
from lpgames.catalog.betting import MOST_RAISES, Tree
from lpgames.catalog.betting_rounds import betting_tree
from lpgames.catalog.range_game import RangeGame
from lpgames.core.parameters import exact_amount, require_whole
from lpgames.core.traits import Traits


@dataclass(frozen=True)
class River(RangeGame):
    """The river of heads-up no-limit hold'em, between two weighted ranges.

    Each pair of combinations that share no card with each other or with the board is dealt in
    proportion to the product of their weights. Player 1 is out of position and checks or bets.
    After a check, player 2 checks or bets. A player who faces a bet folds, calls, or raises
    while `raises` allows. A raise calls and then adds a share of the pot, but no less than the
    bet or raise that it answers. Wagers are capped at the stack. Equal hands split the pot.
    Values are each player's share of the pot, net of river bets, so they add up to the pot.

    An information set is a combination and the actions so far: AsKs, AsKs:check/bet. With
    several sizes, an action names the player's whole wager in chips: bet50, raise150, allin.

    Parameters
    ----------
    board
        Five cards, such as Kh9d6c3s2h.
    oop
        The range of player 1, such as QQ+,AKs,A5s-A2s,87s:0.5 or random.
    ip
        The range of player 2.
    pot
        The chips in the middle.
    stack
        The most that a player can still bet.
    bets
        The sizes of bets and raises: 50% of the pot, 50c in chips, 2.5x for a raise, e, allin.
    raises
        How many raises may follow a bet.

    Examples
    --------
    >>> game = River("Ts3h2h5c9s", "AA,QQ", "KK", pot=100, stack=150)
    >>> game.tree[0].actions
    ('check', 'bet50', 'bet100', 'allin')
    >>> [len(hands.names) for hands in game.hand_lists]
    [12, 6]
    """

    bets: Sizes = "50%,100%,allin"
    raises: int = 0

    @cached_property
    def board_cards(self) -> tuple[cards.Card, ...]:
        return cards.parse_board(self.board)

    @cached_property
    def traits(self) -> Traits:
        return self._traits()

    @cached_property
    def tree(self) -> Tree:
        require_whole("raises", self.raises, 0, MOST_RAISES)
        stakes = Stakes(self.stakes, exact_amount("stack", self.stack, may_be_zero=True))
        sizes = read_sizes("bets", self.bets, for_raises=self.raises > 0)
        return betting_tree(
            lambda turn: stakes.wagers(sizes, turn),
            raises=self.raises,
            stack=stakes.stack,
            show_amounts=len(sizes) > 1,
        )
