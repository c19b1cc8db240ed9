"""Hold'em in which the only bet is all in."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import chain, product
from typing import NamedTuple

from lpgames.catalog import push_fold_setup as setup
from lpgames.catalog.betting import amount_text, betting_traits, hand_text, showdown_text
from lpgames.catalog.cards import (
    BOARD_CARDS,
    CLASS_COMBINATIONS,
    CLASSES,
    DECK,
    Card,
    card_name,
    cards_name,
    parse_cards,
    strength,
)
from lpgames.catalog.equities import BOARDS, PLACES, deal_counts, equity, triple_counts, win_counts
from lpgames.catalog.payouts import prize_shares, winnings
from lpgames.catalog.push_fold_betting import MOST_ALL_IN, Spot, betting_tree
from lpgames.core.numbers import Number, as_fraction
from lpgames.core.traits import Traits
from lpgames.errors import InputError
from lpgames.game import Chance, Decision, Terminal

_ANTES = ("ante", "big_blind_ante")
_EARLY = ("UTG", "UTG+1", "UTG+2")
_LATE = ("Lojack", "Hijack", "Cutoff", "Button", "Small blind", "Big blind")


class PushFoldState(NamedTuple):
    """The classes dealt so far, the position in the tree, and the cards of a three-way showdown."""

    hands: tuple[str, ...] = ()
    node: int = 0
    cards: tuple[Card, ...] = ()


@dataclass(frozen=True)
class PushFold:
    """Hold'em for two to nine short stacks: move all in or fold.

    The seats act once each, in order, and the last two post the blinds. The first to enter may
    `fold` or `push` all in, and later seats may `fold` or `call`. If all fold, the big blind takes
    the pot. A seat with nothing more to lose cannot fold. At most three go all in, counting those
    who are all in by posting; the others must then fold.

    A hand is one of the 169 classes, dealt from a deck that lacks only the cards of those who are
    all in. Two hands share the result by their exact chances; three get suits and a board. Payoffs
    are the change of the stack in big blinds, or with `prizes` the expected prize. An information
    set is the class and the actions so far, such as `AKs` or `AKs:fold/push`.

    Parameters
    ----------
    stack
        What each seat has before posting. The default is 10 big blinds.
    ante
        What each seat posts before the blinds.
    seats
        How many play with that stack. The default is 2.
    stacks
        In place of those: each seat's stack, in order of action, such as 17,25,6,14.
    blinds
        The small and the big blind, which set the unit of stacks and antes. The default is 0.5,1.
    big_blind_ante
        What the big blind alone posts for the table, after the blind.
    prizes
        From first place down, such as 50,30,20. They are shared by the independent chip model.

    Examples
    --------
    >>> game = PushFold(stack=10)
    >>> state = game.start()
    >>> for move in ("AA", "72o", "push"):
    ...     state = game.play(state, move)
    >>> game.turn(state)
    Decision(player=1, actions=('fold', 'call'), infoset='72o:push')
    """

    stack: Number | None = None
    ante: Number = 0
    seats: int | None = None
    stacks: Sequence[Number] | str | None = None
    blinds: Sequence[Number] | str = "0.5,1"
    big_blind_ante: Number = 0
    prizes: Sequence[Number] | str | None = None

    def __post_init__(self) -> None:
        def keep(name: str, value: object) -> None:
            object.__setattr__(self, name, value)

        keep("blinds", setup.read_blinds(self.blinds))
        seats, big = setup.read_seats(self.seats), self.big_blind
        for name in _ANTES:
            keep(name, setup.amount(name, getattr(self, name), big, may_be_zero=True))
        if self.stacks is None:
            keep(
                "stack", 10 * big if self.stack is None else setup.amount("stack", self.stack, big)
            )
        elif self.stack is None:
            keep("stacks", setup.read_stacks(self.stacks, seats, big))
        else:
            raise InputError("Give stack for equal stacks, or stacks for one a seat, but not both.")
        if self.prizes is not None:
            keep("prizes", setup.read_prizes(self.prizes, self.players))
        # Two equal stacks in big blinds may be of any size: there is no unit to mistake.
        if self.stacks or self.players > 2 or big != 1 or self.big_blind_ante:
            antes = {name: getattr(self, name) for name in _ANTES}
            setup.require_one_unit(max(self.chips), big, antes)
        _ = self.tree  # It refuses a table with too many all in by posting.

    @cached_property
    def chips(self) -> tuple[Fraction, ...]:
        """What each seat has before posting."""
        return tuple(map(as_fraction, self.stacks or [self.stack or 0] * (self.seats or 2)))

    @cached_property
    def payouts(self) -> tuple[Fraction, ...]:
        """The prizes. There are none in a game for chips."""
        return tuple(map(as_fraction, self.prizes or ()))

    @property
    def big_blind(self) -> Fraction:
        return as_fraction(self.blinds[1])

    @property
    def players(self) -> int:
        return len(self.chips)

    @property
    def positions(self) -> tuple[str, ...]:
        """The seats' names."""
        return (*_EARLY[: max(self.players - len(_LATE), 0)], *_LATE[-self.players :])

    @property
    def unit(self) -> str:
        return "in prizes" if self.prizes else "big blinds"

    @cached_property
    def posted(self) -> tuple[Fraction, ...]:
        """Each seat's ante and blind, as far as its stack goes."""
        blinds = (*[0] * (self.players - 2), *self.blinds)
        owed = (as_fraction(self.ante) + as_fraction(blind) for blind in blinds)
        return tuple(map(min, owed, self.chips))

    @cached_property
    def dead(self) -> Fraction:
        """The big-blind ante. It belongs to the main pot, and is no part of a wager."""
        return min(as_fraction(self.big_blind_ante), self.chips[-1] - self.posted[-1])

    @cached_property
    def _limits(self) -> tuple[Fraction, ...]:
        """The most that each seat can wager."""
        return (*self.chips[:-1], self.chips[-1] - self.dead)

    @cached_property
    def tree(self) -> tuple[Spot, ...]:
        """The betting, level by level."""
        return betting_tree(self.posted, self._limits)

    @cached_property
    def decisions(self) -> tuple[Spot, ...]:
        """Where a seat acts, in the order of the seats."""
        return tuple(spot for spot in self.tree if spot.player is not None)

    def wagers(self, all_in: Sequence[int]) -> list[Fraction]:
        """Give what each seat has bet, its ante included."""
        return [(self._limits if s in all_in else self.posted)[s] for s in range(self.players)]

    def payoffs(self, strengths: Mapping[int, int]) -> tuple[Number, ...]:
        """Settle a hand, given the strengths of the seats that went all in.

        >>> list(map(str, PushFold(stacks="4,10,12").payoffs({0: 2, 1: 1, 2: 0})))
        ['8', '2', '-10']
        """
        wagers = self.wagers(list(strengths))
        won = winnings(wagers, self.dead, strengths or {self.players - 1: 0})
        after = [sum(parts) - bet for *parts, bet in zip(self._limits, won, wagers, strict=True)]
        if not self.prizes:
            return tuple(
                (new - old) / self.big_blind for new, old in zip(after, self.chips, strict=True)
            )
        if self.players == 2:
            return tuple(prize_shares(list(map(Fraction, after)), self.payouts, self.chips))
        # With more seats, the fractions would run to hundreds of digits.
        floats = [list(map(float, amounts)) for amounts in (after, self.payouts)]
        return tuple(prize_shares(floats[0], floats[1], self.chips))

    @cached_property
    def stakes(self) -> Fraction:
        """The pot after posting. With prizes, a chip counts as its part of them."""
        pot = sum(self.posted) + self.dead
        return pot * sum(self.payouts) / sum(self.chips) if self.prizes else pot / self.big_blind

    @property
    def traits(self) -> Traits:
        size = len(CLASSES)
        if self.players == 2:
            return betting_traits([size] * 2, size**2, len(self.tree))
        traits = betting_traits([size] * 2, size**self.players // 2, 1)
        return replace(traits, constant_sum=None if self.prizes else True)

    def start(self) -> PushFoldState:
        return PushFoldState()

    def turn(self, state: PushFoldState) -> Chance | Decision | Terminal:
        hands, spot = state.hands, self.tree[state.node]
        if self._deals_a_hand(state):
            blockers = hands if self.players == 2 else [hands[seat] for seat in spot.all_in]
            return Chance(_deals(*blockers))
        if spot.player is not None:
            return Decision(spot.player, spot.actions, spot.infoset(hands[spot.player]))
        if len(spot.all_in) == MOST_ALL_IN:
            return self._three_way(state)
        if len(spot.all_in) < 2:
            return self._uncontested[spot.all_in]
        first, second = (PLACES[hands[seat]] for seat in spot.all_in)
        deals = BOARDS * int(deal_counts()[first, second])
        wins, losses = int(win_counts()[first, second]), int(win_counts()[second, first])
        results = zip(*self._two_way_results[spot.all_in], strict=True)
        ties = deals - wins - losses
        return Terminal(tuple((wins * w + ties * t + losses * x) / deals for w, t, x in results))

    def _deals_a_hand(self, state: PushFoldState) -> bool:
        """A seat gets its hand as its turn comes. Heads-up, it is the same to deal both first."""
        seat = 1 if self.players == 2 else self.tree[state.node].player
        return seat is not None and len(state.hands) <= seat

    @cached_property
    def _uncontested(self) -> dict[tuple[int, ...], Terminal]:
        ends = {spot.all_in for spot in self.tree if len(spot.all_in) < 2}
        return {all_in: Terminal(self.payoffs(dict.fromkeys(all_in, 0))) for all_in in ends}

    @cached_property
    def _two_way_results(self) -> dict[tuple[int, ...], list[tuple[Number, ...]]]:
        """The payoffs if the first of two seats wins, ties and loses."""
        pairs = {spot.all_in for spot in self.tree if len(spot.all_in) == 2}
        return {pair: [self.payoffs({pair[0]: s, pair[1]: 1}) for s in (2, 1, 0)] for pair in pairs}

    def _three_way(self, state: PushFoldState) -> Chance | Terminal:
        """Give the three classes their suits, and then deal the board."""
        seats, cards = self.tree[state.node].all_in, state.cards
        if not cards:
            suitings = product(*(CLASS_COMBINATIONS[state.hands[seat]] for seat in seats))
            names = [cards_name(chain(*held)) for held in suitings if len({*chain(*held)}) == 6]
        elif len(cards) < 6 + BOARD_CARDS:
            names = [card_name(card) for card in DECK if card not in cards]
        else:
            shown = (strength(cards[first : first + 2] + cards[6:]) for first in (0, 2, 4))
            return Terminal(self.payoffs(dict(zip(seats, shown, strict=True))))
        return Chance([(name, Fraction(1, len(names))) for name in names])

    def play(self, state: PushFoldState, action: str) -> PushFoldState:
        spot = self.tree[state.node]
        if self._deals_a_hand(state):
            return state._replace(hands=(*state.hands, action))
        if spot.player is None:
            return state._replace(cards=state.cards + parse_cards(action))
        return state._replace(node=spot.children[spot.actions.index(action)])

    def state_name(self, state: PushFoldState) -> str:
        name = self.tree[state.node].infoset(" ".join(state.hands)) or "start"
        return f"{name} {cards_name(state.cards)}".rstrip()

    def render_for(self, state: PushFoldState, player: int) -> str:
        spot = self.tree[state.node]
        if spot.player is not None:
            return hand_text(state.hands[player], "", self.dead, self.wagers(spot.all_in), player)
        if len(spot.all_in) < 2:
            return ""
        if self.players == 2:
            return f"{showdown_text(state.hands, player)} The pot is shared by equity."
        shown = ", ".join(f"player {seat + 1} has {state.hands[seat]}" for seat in spot.all_in)
        return f"Showdown: {shown}. {self._ending(state)}"

    def _ending(self, state: PushFoldState) -> str:
        if not state.cards:
            return "The pot is shared by equity."
        held = " ".join(cards_name(state.cards[first : first + 2]) for first in (0, 2, 4))
        return f"Cards: {held}. Board: {cards_name(state.cards[6:])}."

    def render(self, state: PushFoldState) -> str:
        spot = self.tree[state.node]
        seats = zip(self.positions, state.hands, self.wagers(spot.all_in), strict=False)
        lines = [
            f"{who} holds {hand}, with {amount_text(bet)} in the pot." for who, hand, bet in seats
        ]
        if state.cards:
            lines.append(self._ending(state))
        elif spot.player is None and len(spot.all_in) == 2:
            share = float(equity(*(state.hands[seat] for seat in spot.all_in)))
            who = self.positions[spot.all_in[0]]
            lines.append(f"All in. The {who.lower()}'s equity is {share:.1%}.")
        return "\n".join(lines) or "No cards are dealt yet."


@lru_cache(1024)
def _deals(*blockers: str) -> tuple[tuple[str, Fraction], ...]:
    """List the classes that can be dealt beside up to two others, with their probabilities."""
    if len(blockers) == 2:
        counts = triple_counts(blockers[0])[PLACES[blockers[1]]]
    else:
        counts = deal_counts()[PLACES[blockers[0]]] if blockers else deal_counts().sum(axis=1)
    total = int(counts.sum())
    listed = zip(CLASSES, counts.tolist(), strict=True)
    return tuple((hand, Fraction(count, total)) for hand, count in listed if count)
