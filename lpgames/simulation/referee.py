"""Play one game between players, who are functions from a question to a choice."""

import random
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple, TypeAlias

from lpgames.core.rules import Rules, random_move, state_name
from lpgames.errors import InputError, RulesError
from lpgames.game import Action, Chance, Decision, Game, Simultaneous, State, Terminal
from lpgames.simulation.playout import Prompt, Step, play_out

LONGEST_GAME = 200_000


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
    plies, by_lot = 0, False

    def prompt_at(state: State) -> Prompt:
        turn = game.turn(state)
        return turn, tuple if isinstance(turn, Terminal) else partial(move_at, state, turn)

    def move_at(state: State, turn: Decision | Chance | Simultaneous) -> Action:
        nonlocal plies, by_lot
        if isinstance(turn, Decision | Simultaneous) and turn.actions and plies >= opening:
            move, drawn = _ask(players, draws, state, turn)
        else:
            move, drawn = random_move(turn, dice), True
        plies += not isinstance(turn, Chance)
        by_lot |= drawn
        return move

    rules = Rules(game)
    rules.players = len(players)  # Counting them anew might take a whole game.
    return Outcome(
        *play_out(rules, start, prompt_at, longest=LONGEST_GAME, watch=watch), plies, by_lot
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


def require_a_move(game: Game, start: State) -> None:
    """Refuse a game that is over before it begins."""
    if isinstance(game.turn(start), Terminal):
        raise InputError(f"The game is already over at {state_name(game, start)!r}.")


def standing(rules: Rules, payoffs: Sequence[float], player: int) -> int:
    """Give 1 if `player` did better than all others, 0 if as well as the best, and else -1."""
    gains = [rules.sign * payoff for payoff in payoffs]
    gain = gains.pop(player)
    return (gain > max(gains)) - (gain < max(gains))
