"""Who acts in a hand of push/fold, and what each seat may do."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from lpgames.errors import InputError

MOST_ALL_IN = 3


@dataclass(frozen=True)
class Spot:
    """A point in the betting.

    Attributes
    ----------
    line
        The actions so far, one a seat, such as ``fold/push``.
    all_in
        The seats that have pushed or called.
    player
        Who acts. None once the betting is over.
    children
        Where each of `actions` leads, as positions in the tree.
    """

    line: str
    all_in: tuple[int, ...]
    player: int | None = None
    actions: tuple[str, ...] = ()
    children: tuple[int, ...] = ()

    @property
    def name(self) -> str:
        return self.line or "start"

    @property
    def seat(self) -> int:
        """Who acts, at a decision."""
        assert self.player is not None
        return self.player

    @property
    def entry(self) -> str:
        """What it is called to go all in here."""
        return "call" if self.all_in else "push"

    def infoset(self, hand: str) -> str:
        """Name an information set: the hand, then a colon and the line."""
        return f"{hand}:{self.line}" if self.line else hand


def betting_tree(posted: Sequence[Fraction], limits: Sequence[Fraction]) -> tuple[Spot, ...]:
    """Lay the betting out level by level, from what each seat has posted and the most it can bet.

    >>> [spot.name for spot in betting_tree([Fraction(1), Fraction(2)], [Fraction(9)] * 2)]
    ['start', 'fold', 'push', 'push/fold', 'push/call']
    """
    players = len(limits)
    committed = [seat for seat in range(players) if posted[seat] == limits[seat]]
    if len(committed) >= MOST_ALL_IN and players > MOST_ALL_IN:
        raise InputError(
            f"With these stacks, {len(committed)} seats are all in by posting, and at most "
            f"{MOST_ALL_IN} can go all in. Are stacks, antes and blinds in one unit?"
        )

    def choices(spot: Spot, seat: int) -> tuple[str, ...]:
        if len(spot.all_in) + sum(later > seat for later in committed) == MOST_ALL_IN:
            return ("fold",)
        rivals = (*spot.all_in, *range(seat + 1, players))
        at_risk = min(limits[seat], max(limits[rival] for rival in rivals))
        return ("fold", spot.entry) if at_risk > posted[seat] else (spot.entry,)

    spots, seats = [Spot("", ())], [0]
    for place, (spot, seat) in enumerate(zip(spots, seats, strict=True)):
        walk = seat == players - 1 and not spot.all_in
        if walk or seat == players or len(spot.all_in) == MOST_ALL_IN:
            continue
        actions = choices(spot, seat)
        children = tuple(range(len(spots), len(spots) + len(actions)))
        spots[place] = replace(spot, player=seat, actions=actions, children=children)
        for action in actions:
            all_in = spot.all_in if action == "fold" else (*spot.all_in, seat)
            spots.append(Spot(f"{spot.line}/{action}".lstrip("/"), all_in))
            seats.append(seat + 1)
    return tuple(spots)
