"""A first look at a game's rules, for what pruning could hide from a search.

A small tree is read whole. Of a large one, a few random games are played.
"""

import random
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from lpgames.core.numbers import Number
from lpgames.core.rules import hashable, random_move
from lpgames.errors import HiddenInformationError
from lpgames.game import Action, Chance, Decision, Game, State, Terminal, Turn

_GAMES = 5
_LONGEST_GAME = 1000
_ENOUGH_PLIES = 100
_CONVINCING_ENDINGS = 3
_SMALL_TREE = 5_000
_MOST_STATES = 20_000


class Probe(NamedTuple):
    """The play below `root`. A walk visits one state of each `kind`."""

    root: State
    turn_at: Callable[[State], Any]
    play: Callable[[State, Action], State]
    kind: Callable[[State], Hashable] = hashable

    def sample(self) -> Iterator[Turn]:
        """Give the turns of a few random games, and then of a walk if the tree looks small."""
        generator = random.Random(0)
        small, plies = True, 0
        for _ in range(_GAMES):
            state, width, seen = self.root, 1, set()
            for _ in range(_LONGEST_GAME):
                seen.add(self.kind(hashable(state)))
                yield (turn := self.turn_at(state))
                if ended := isinstance(turn, Terminal):
                    break
                plies += 1
                width *= len(turn.actions if isinstance(turn, Decision) else turn.outcomes)
                state = self.play(state, random_move(turn, generator))
            # A game that never ended may only have been caught in a small cycle.
            small &= width <= _SMALL_TREE if ended else len(seen) < _ENOUGH_PLIES
            if plies > _ENOUGH_PLIES:
                break
        if small:
            yield from islice(self.walk(), 2 * _SMALL_TREE)

    def every_turn(self) -> list[Turn] | None:
        """Give the turns of a whole walk, or None if there are too many for a moment's work."""
        turns = list(islice(self.walk(), _MOST_STATES + 1))
        return turns if len(turns) <= _MOST_STATES else None

    def walk(self) -> Iterator[Turn]:
        """Give the turns depth first, and play each move only when it is reached."""
        seen: set[Hashable] = set()
        waiting: list[Iterator[State]] = [iter([self.root])]
        while waiting:
            for state in waiting[-1]:
                if (key := self.kind(state)) not in seen:
                    seen.add(key)
                    yield (turn := self.turn_at(state))
                    waiting.append(map(partial(self.play, state), _moves_of(turn)))
                    break
            else:
                waiting.pop()


def fixed_stakes(endings: Sequence[Sequence[Number]]) -> list[Number] | None:
    """Give the payoffs of a loss and a win, if the `endings` suggest that every win pays alike.

    >>> fixed_stakes([(1, -1), (0, 0)]), fixed_stakes([(3, -3), (-5, 5), (3, -3)])
    ([-1, 1], None)
    """
    decided = [sorted(payoffs) for payoffs in endings if min(payoffs) < max(payoffs)]
    if not decided or any(payoffs != decided[0] for payoffs in decided):
        return None
    loss, *_, win = decided[0]
    return [loss, win] if win == 1 or len(decided) >= _CONVINCING_ENDINGS else None


def _moves_of(turn: Turn) -> list[Action]:
    """List a player's actions, or the outcomes of chance that can happen."""
    if isinstance(turn, Chance):
        return [outcome for outcome, probability in turn.outcomes if probability]
    return list(turn.actions) if isinstance(turn, Decision) else []


def require_nothing_hidden(game: Game) -> None:
    """Refuse a game that names information sets, unless each turns out to hold one state."""
    known: set[tuple[int, Hashable]] = set()
    reason = "The game names information sets"
    for count, turn in enumerate(Probe(game.start(), game.turn, game.play).walk(), 1):
        if isinstance(turn, Decision) and turn.infoset is not None:
            if (turn.player, turn.infoset) in known:
                reason = f"Player {turn.player + 1} cannot see everything at {str(turn.infoset)!r}"
                break
            known.add((turn.player, turn.infoset))
        if count == _MOST_STATES:
            break
    else:
        return
    raise HiddenInformationError(
        f"{reason}, and a search would look at the hidden information. Use `lpgames solve`."
    )
