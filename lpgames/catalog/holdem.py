"""Heads-up no-limit hold'em from the flop, the turn or the river."""

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from fractions import Fraction
from functools import cached_property

from lpgames.catalog import cards
from lpgames.catalog.bet_sizes import LARGEST_BARE_SHARE, Size, Sizes, Stakes, read_sizes
from lpgames.catalog.betting import ANY_CARD, MOST_RAISES, Deal, Node, Tree
from lpgames.catalog.betting_rounds import BettingTurn, betting_tree
from lpgames.catalog.range_game import SEATS, RangeGame
from lpgames.core.numbers import Number
from lpgames.core.parameters import exact_amount, parameters_of, require_choice, require_whole
from lpgames.core.traits import Traits
from lpgames.errors import InputError
from lpgames.game import Chance, Decision, Terminal

STREETS = ("flop", "turn", "river")
UNLIMITED = "unlimited"
_SMALL_SHARES = ("force_allin", "merge", "allin_threshold")


@dataclass(frozen=True)
class Holdem(RangeGame):
    """Heads-up no-limit hold'em after the flop, between two weighted ranges.

    Each pair of combinations that share no card with each other or with the board is dealt in
    proportion to the product of their weights. On each street player 1, who is out of position,
    checks or bets. After a check, player 2 checks or bets. A player who faces a bet folds, calls
    or raises. After a call or two checks the next card is dealt, and after the river the better
    hand wins. Values are each player's share of the pot, net of their bets and of the rake.

    A line is actions and cards: check/bet94/call/7d/check. An action names the player's whole
    wager on the street, or is allin. An information set is a combination and a line: AsKs:check.

    Parameters
    ----------
    board
        Three, four or five cards, such as QsJh2h.
    oop, ip
        The ranges of players 1 and 2, such as QQ+,AKs,A5s-A2s,87s:0.5 or random.
    pot
        The chips in the middle.
    stack
        The most that a player can still bet.
    bets, raise_sizes
        Lists of sizes: 75% of the pot after calling, 50c in chips, 2.5x the wager faced, e or 2e
        for equal shares of the pot that end all in, and allin; or none. Raises take the sizes of
        bets by default. A prefix narrows a list, and the narrowest wins: oop_river_bets, then
        river_bets, then oop_bets. As in PioSOLVER, 2.5r puts in 2.5 times the amount to call, and
        a<300% is all-in where less than three pots are behind.
    turn_donks, river_donks
        The sizes of oop when it called last on the street before. By default, its bets.
    raises
        The most raises on a street.
    chip
        Wagers are rounded to a multiple of this, halves up. 0 means no rounding.
    add_allin
        All-in is added where the stack after calling is at most this many pots.
    force_allin
        A wager becomes all-in if it leaves at most this share of the pot once it is called.
    allin_threshold
        A wager becomes all-in if the player has then put in more than this share of the stack.
    no_reraise
        The streets on which ip never raises a raise, such as flop,river.
    merge
        A size of y pots is dropped beside a larger one of x if (1 + x) / (1 + y) <= 1 + merge.
    rake, rake_cap
        The winner pays this share of the pot, less any uncalled wager, up to the cap in chips.

    Examples
    --------
    >>> game = Holdem("QsJh2h", "AA,KK", "JJ,88", pot=180, stack=910, bets="52%", chip=1)
    >>> position, dealt = game.follow("check/bet94/call/7d/check")
    >>> game.tree[position].actions, dealt
    (('check', 'bet191'), ('7d',))
    """

    bets: Sizes = "75%"
    _: KW_ONLY
    raise_sizes: Sizes = ""
    raises: int | str = UNLIMITED
    chip: Number = 0
    add_allin: Number = 0
    force_allin: Number = 0
    allin_threshold: Number = 1
    no_reraise: str = ""
    merge: Number = 0
    rake: Number = 0
    rake_cap: Number | str = UNLIMITED
    turn_donks: Sizes = ""
    river_donks: Sizes = ""
    oop_bets: Sizes = ""
    ip_bets: Sizes = ""
    flop_bets: Sizes = ""
    turn_bets: Sizes = ""
    river_bets: Sizes = ""
    oop_flop_bets: Sizes = ""
    oop_turn_bets: Sizes = ""
    oop_river_bets: Sizes = ""
    ip_flop_bets: Sizes = ""
    ip_turn_bets: Sizes = ""
    ip_river_bets: Sizes = ""
    oop_raise_sizes: Sizes = ""
    ip_raise_sizes: Sizes = ""
    flop_raise_sizes: Sizes = ""
    turn_raise_sizes: Sizes = ""
    river_raise_sizes: Sizes = ""
    oop_flop_raise_sizes: Sizes = ""
    oop_turn_raise_sizes: Sizes = ""
    oop_river_raise_sizes: Sizes = ""
    ip_flop_raise_sizes: Sizes = ""
    ip_turn_raise_sizes: Sizes = ""
    ip_river_raise_sizes: Sizes = ""

    @cached_property
    def board_cards(self) -> tuple[cards.Card, ...]:
        return cards.parse_board(self.board, fewest=3)

    @cached_property
    def traits(self) -> Traits:
        return self._traits()

    @cached_property
    def tree(self) -> Tree:
        settings = ("chip", "add_allin", "force_allin", "merge", "allin_threshold")
        stakes = Stakes(
            self.stakes, self._amount("stack"), self.streets, *map(self._amount, settings)
        )
        lists = {
            name: read_sizes(name, sizes, for_raises=name.endswith("raise_sizes"))
            for name, sizes in parameters_of(self).items()
            if name == "bets"
            or (name.endswith(("bets", "sizes", "donks")) and sizes not in ("", None))
        }
        no_reraise = str(self.no_reraise).lower().replace(",", " ").split()
        for street in no_reraise:
            require_choice("no_reraise", street, *STREETS)

        def wagers(turn: BettingTurn) -> Iterable[Fraction]:
            if turn.player and turn.bets > 1 and STREETS[turn.street - self.streets] in no_reraise:
                return ()
            return stakes.wagers(self._narrowest(lists, turn), turn)

        return betting_tree(
            wagers,
            raises=self._most_raises(),
            stack=stakes.stack,
            show_amounts=True,
            streets=self.streets,
        )

    def _amount(self, name: str) -> Fraction:
        amount = exact_amount(name, given := vars(self)[name], may_be_zero=True)
        if name in _SMALL_SHARES and amount >= LARGEST_BARE_SHARE and "%" not in str(given):
            raise InputError(f"{name} is a share. For {given} percent, write {given}%.")
        return amount

    def _most_raises(self) -> int | None:
        if self.raises in (UNLIMITED, None):
            return None
        raises = int(self.raises) if str(self.raises).strip().isdecimal() else self.raises
        require_whole("raises", raises, 0, MOST_RAISES)
        return int(raises)

    def _narrowest(self, lists: dict[str, frozenset[Size]], turn: BettingTurn) -> frozenset[Size]:
        seat, street = SEATS[turn.player], STREETS[turn.street - self.streets]
        prefixes = (f"{seat}_{street}_", f"{street}_", f"{seat}_", "")
        names = [f"{street}_donks"] if turn.donk else []
        names += [f"{prefix}raise_sizes" for prefix in prefixes if turn.bets]
        names += [f"{prefix}bets" for prefix in prefixes]
        return next(lists[name] for name in names if name in lists)

    @cached_property
    def _rake(self) -> tuple[Fraction, Fraction]:
        """The share that is raked, and the cap."""
        if (share := self._amount("rake")) >= 1:
            raise InputError(f"rake is a share of the pot below 100%, such as 5%, not {self.rake}.")
        capped = self.rake_cap not in (UNLIMITED, None)
        return share, self._amount("rake_cap") if capped else self.largest_pot

    def check_amounts(self) -> None:
        super().check_amounts()
        self.payoffs(self.tree[-1], None)

    @property
    def constant_sum(self) -> Fraction | None:
        return None if all(self._rake) else self.total_payoff

    def payoffs(self, node: Node, winner: int | None) -> tuple[Fraction, Fraction]:
        first, second = super().payoffs(node, winner)
        if self.constant_sum is not None:
            return first, second
        share, cap = self._rake
        rake = min(share * (self.stakes + 2 * min(node.wagers)), cap)
        if winner is None:
            return first - rake / 2, second - rake / 2
        return (first, second - rake) if winner else (first - rake, second)

    def _deals_a_card(self, state: Deal) -> bool:
        return self.tree[state.node].actions == (ANY_CARD,)

    def turn(self, state: Deal) -> Chance | Decision | Terminal:
        if not self._deals_a_card(state):
            return super().turn(state)
        seen = cards.parse_cards("".join((self.board_name, *state.hands, *state.cards)))
        left = [cards.card_name(card) for card in cards.DECK if card not in seen]
        return Chance([(card, Fraction(1, len(left))) for card in left])

    def play(self, state: Deal, action: str) -> Deal:
        if not self._deals_a_card(state):
            return super().play(state, action)
        return Deal(state.hands, self.tree[state.node].children[0], (*state.cards, action))

    def shown_strengths(self, state: Deal) -> Iterable[int]:
        board = self.board_name + "".join(state.cards)
        return [cards.strength(cards.parse_cards(board + hand)) for hand in state.hands]
