"""The two searches that prune nothing: minimax, the reference for the rest, and max^n.

In max^n (Luckhardt and Irani, 1986) a position has a value for each player, and the mover takes
the move that is best for themselves. Among equals they take the first, unless another gives the
same payoffs to all and ends their win sooner. Where every win pays alike, a real win outranks any
guess, and any guess outranks a real loss.
"""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from lpgames.core.numbers import Number
from lpgames.game import Action, Chance, State, Terminal
from lpgames.search.result import Finding
from lpgames.search.tree import Tree, WrongMethodError

Line: TypeAlias = tuple[Action, ...]


def minimax(tree: Tree, depth: int) -> Finding:
    """Try every line of up to `depth` plies."""

    def best(state: State, ply: int) -> tuple[int, Line]:
        tree.visit(ply)
        turn = tree.turn(state)
        if isinstance(turn, Terminal) or tree.is_horizon(state, ply, depth):
            tree.tally.leaves += 1
            return tree.score(state, turn, ply), ()
        if isinstance(turn, Chance):
            raise WrongMethodError("chance", "expectiminimax")
        options = []
        for action in turn.actions:
            score, line = best(tree.play(state, action), ply + 1)
            options.append((score, (action, *line)))
        return (min if turn.player else max)(options, key=lambda option: option[0])

    tree.guesses = 0
    _, line = best(tree.root, 0)
    return tree.finding(line, depth, at_least=not tree.guesses, at_most=not tree.guesses)


class _Outlook(NamedTuple):
    values: Sequence[Number]
    line: Line
    real: bool  # Whether the line ends the game.


def maxn(tree: Tree, depth: int) -> Finding:
    """Search `depth` plies for any number of players, and average over chance."""
    guess = tree.guess_in_range if tree.has_chance else tree.guess_all

    def best(state: State, ply: int) -> _Outlook:
        tree.visit(ply)
        turn = tree.turn(state)
        if isinstance(turn, Terminal):
            tree.tally.leaves += 1
            return _Outlook(tuple(turn.payoffs), (), real=True)
        if tree.is_horizon(state, ply, depth):
            tree.tally.leaves += 1
            return _Outlook(tuple(guess(state)), (), real=False)
        if isinstance(turn, Chance):
            outcomes = [(p, best(tree.play(state, move), ply)) for move, p in turn.outcomes if p]
            shares = ([chance * value for value in seen.values] for chance, seen in outcomes)
            return _Outlook(tuple(map(sum, zip(*shares, strict=True))), (), real=False)
        options = []
        for action in turn.actions:
            values, line, real = best(tree.play(state, action), ply + 1)
            options.append(_Outlook(values, (action, *line), real))
        return _preferred(options, turn.player, tree.win_or_lose)

    tree.guesses = 0
    values, line, _ = best(tree.root, 0)
    proven = not tree.guesses
    return Finding(values[0], line, depth, proven, proven, values=tuple(values))


def _preferred(options: list[_Outlook], player: int, win_or_lose: bool) -> _Outlook:
    def payoff(option: _Outlook) -> Number:
        return option.values[player]

    def wins(option: _Outlook) -> bool:
        return payoff(option) == max(option.values) > min(option.values)

    endings = [option for option in options if option.real]
    if win_or_lose and 0 < len(endings) < len(options):
        ending = max(endings, key=payoff)
        if wins(ending):
            options = endings
        elif payoff(ending) < max(ending.values):
            options = [option for option in options if not option.real]
    choice = max(options, key=payoff)
    if not wins(choice):
        return choice
    alike = [option for option in options if option.values == choice.values]
    return min(alike, key=lambda option: len(option.line))
