"""Play one game between players, who are functions from a question to a choice."""

import random
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

from lpgames.core.numbers import Number
from lpgames.core.rules import random_move, state_name
from lpgames.errors import InputError, RulesError, UnsupportedError
from lpgames.game import Action, Chance, Decision, Game, Simultaneous, State, Terminal

LONGEST_GAME = 200_000

_NEGLIGIBLE_WEIGHT = 1e-12


class Question(NamedTuple):
    """A player must move. `seed` is for any sampling that the player does."""

    state: State
    turn: Decision | Simultaneous
    player: int
    seed: int

    @property
    def actions(self) -> Sequence[Action]:
        turn = self.turn
        return turn.actions if isinstance(turn, Decision) else turn.actions[self.player]

    def certainly(self, action: Action, reason: str = "") -> "Choice":
        """Answer with one action."""
        return Choice([float(legal == action) for legal in self.actions], reason)


class Choice(NamedTuple):
    """A probability for each legal action, and what the advice rests on. The referee draws."""

    probabilities: Sequence[float]
    reason: str = ""


Player: TypeAlias = Callable[[Question], Choice]


class Step(NamedTuple):
    """A move that was made at `state`, and each player's rewards so far, that move included."""

    state: State
    turn: Decision | Chance | Simultaneous
    move: Action
    rewards: tuple[float, ...]


class Outcome(NamedTuple):
    """How a game ended. `by_lot` says whether chance or a mixed choice took part."""

    payoffs: tuple[float, ...]
    state: State
    plies: int
    by_lot: bool


def play_game(
    game: Game,
    players: Sequence[Player],
    start: State,
    *,
    seed: int | str,
    opening: int = 0,
    watch: Callable[[Step], None] | None = None,
) -> Outcome:
    """Play from `start` to the end, or until a discount leaves nothing to play for.

    Chance and each seat have their own streams of random numbers. Two games with one `seed`
    therefore share their cards, their dice and their `opening` plies, which are uniformly random.

    >>> from lpgames.catalog import TicTacToe
    >>> def hasty(question):
    ...     return question.certainly(question.actions[0])
    >>> play_game(TicTacToe(), [hasty, hasty], TicTacToe().start(), seed=0).payoffs
    (1.0, -1.0)
    """
    dice, *draws = (random.Random(f"{seed} {stream}") for stream in range(len(players) + 1))
    reward, discount = getattr(game, "reward", None), float(getattr(game, "discount", 1))
    state, totals, weight, plies, by_lot = start, (0.0,) * len(players), 1.0, 0, False
    for _ in range(LONGEST_GAME):
        turn = game.turn(state)
        if isinstance(turn, Terminal):
            return Outcome(_paid(totals, turn.payoffs, weight), state, plies, by_lot)
        if weight < _NEGLIGIBLE_WEIGHT:
            return Outcome(totals, state, plies, by_lot)
        if isinstance(turn, Decision | Simultaneous) and turn.actions and plies >= opening:
            move, drawn = _ask(players, draws, state, turn)
        else:
            move, drawn = random_move(turn, dice), True
        by_lot |= drawn
        if not isinstance(turn, Chance):
            weight *= discount if plies else 1
            plies += 1
        if reward:
            totals = _paid(totals, reward(state, move), weight)
        if watch:
            watch(Step(state, turn, move, totals))
        state = game.play(state, move)
    raise UnsupportedError(
        f"The game did not end within {LONGEST_GAME:,} moves. "
        f"It was left at {state_name(game, state)!r}."
    )


def _ask(
    players: Sequence[Player],
    draws: Sequence[random.Random],
    state: State,
    turn: Decision | Simultaneous,
) -> tuple[Action, bool]:
    """Give the move of whoever is to play, and whether it was drawn from several."""
    picks, drawn = [], False
    for seat in [turn.player] if isinstance(turn, Decision) else range(len(turn.actions)):
        if seat not in range(len(players)):
            raise RulesError(f"`turn` gave {turn!r:.80}, but there are {len(players)} players.")
        question = Question(state, turn, seat, draws[seat].getrandbits(32))
        weights = players[seat](question).probabilities
        picks += draws[seat].choices(question.actions, weights)
        drawn |= sum(map(bool, weights)) > 1
    return picks[0] if isinstance(turn, Decision) else tuple(picks), drawn


def _paid(totals: tuple[float, ...], payoffs: Sequence[Number], weight: float) -> tuple[float, ...]:
    if len(payoffs) != len(totals):
        raise RulesError(f"The rules gave {len(payoffs)} payoffs for {len(totals)} players.")
    return tuple(sofar + weight * float(new) for sofar, new in zip(totals, payoffs, strict=True))


def require_a_move(game: Game, start: State) -> None:
    """Refuse a game that is over before it begins."""
    if isinstance(game.turn(start), Terminal):
        raise InputError(f"The game is already over at {state_name(game, start)!r}.")


def standing(game: Game, payoffs: Sequence[float], player: int) -> int:
    """Give 1 if `player` did better than all others, 0 if as well as the best, and else -1."""
    sign = -1 if getattr(game, "minimizes", False) else 1
    own = sign * payoffs[player]
    rival = max(sign * payoff for seat, payoff in enumerate(payoffs) if seat != player)
    return (own > rival) - (own < rival)
