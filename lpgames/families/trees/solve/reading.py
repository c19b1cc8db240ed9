"""The solvers' reading of the rules. The verifier has its own, so a slip in either is caught."""

from collections.abc import Iterator, Sequence
from operator import add
from typing import Any, TypeAlias

from lpgames.core.exact import Rational, rational
from lpgames.core.numbers import Number
from lpgames.core.walking import popping
from lpgames.families.trees.model.protocol import TreeChecks
from lpgames.game import Chance, Decision, State, Terminal

Exact: TypeAlias = tuple[Rational, ...]


def read_tree(checks: TreeChecks) -> Iterator[tuple[State, Decision | Chance | Terminal, Exact]]:
    """List each node before its subtrees, which follow in the order of its moves.

    A chance node comes with its probabilities, and a leaf with what each player maximises: the
    discounted rewards and payoffs along its path, negated if they are costs. A simultaneous turn
    is listed as one decision a player, all at the same state.
    """
    checks.refuse_if_hopeless()
    game, reward, discount = checks.game, checks.rules.reward, rational(checks.rules.discount)
    sign, discounted, players = checks.rules.sign, discount != 1, checks.players
    known: dict[tuple[Number, ...], Exact] = {}

    def total(state: State, paid: Sequence[Number], decisions: int, earned: Exact) -> Exact:
        try:
            gains = known.get(key := tuple(paid))
        except TypeError:
            raise checks.bad_payoffs(state, paid) from None
        if gains is None:
            checks.require_payoffs(state, key)
            gains = known[key] = tuple(sign * rational(payoff) for payoff in key)
        if discounted and decisions > 1:
            weight = discount ** (decisions - 1)
            gains = tuple(weight * gain for gain in gains)
        return tuple(map(add, earned, gains)) if earned else gains

    # A state, the moves chosen there so far, the decisions and the rewards before it, its depth,
    # and the state at the last depth that was a power of two, which a path that loops meets again.
    pending: list[Any] = [(game.start(), (), 0, (), 0, None)]
    for count, (state, chosen, decisions, earned, depth, landmark) in enumerate(popping(pending)):
        if count > checks.most_nodes:
            raise checks.too_large()
        turn = game.turn(state)
        if isinstance(turn, Terminal):
            yield state, turn, total(state, turn.payoffs, decisions, earned)
            continue
        if isinstance(turn, Decision):
            yield state, turn, ()
            moves, decisions = turn.actions, decisions + 1
        elif isinstance(turn, Chance):
            yield state, turn, _probabilities(checks, state, turn)
            moves = [outcome for outcome, _ in turn.outcomes]
        else:
            checks.require_simultaneous(state, turn)
            yield state, Decision(len(chosen), turn.actions[len(chosen)]), ()
            moves = [(*chosen, action) for action in turn.actions[len(chosen)]]
            if len(chosen) + 1 < players:
                pending += [(state, m, decisions, earned, depth, landmark) for m in moves[::-1]]
                continue
            decisions += 1
        if not depth & (depth - 1):
            landmark = state
        for move in reversed(moves):
            if (after := game.play(state, move)) == landmark:
                raise checks.cyclic(after)
            so_far = total(state, reward(state, move), decisions, earned) if reward else earned
            pending.append((after, (), decisions, so_far, depth + 1, landmark))


def _probabilities(checks: TreeChecks, state: State, turn: Chance) -> Exact:
    weights = [rational(weight) for _, weight in turn.outcomes]
    checks.require_lottery(state, weights)
    whole = sum(weights)
    return tuple(weight / whole for weight in weights)
