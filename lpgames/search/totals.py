"""Fold step rewards, a discount and costs into the final payoffs, which is all a search knows."""

from collections.abc import Sequence
from typing import NamedTuple

from lpgames.core.numbers import Number
from lpgames.core.rules import Rules
from lpgames.errors import UnsupportedError
from lpgames.game import Action, Decision, State, Terminal, Turn


class Account(NamedTuple):
    """A state, what each player has earned on the way to it, and the weight of what follows."""

    state: State
    earned: tuple[Number, ...]
    weight: Number
    decided: bool


def needs_totals(rules: Rules) -> bool:
    """Tell whether a game's outcome is anything but its final payoffs, the more the better."""
    if rules.average:
        raise UnsupportedError(
            "A search adds up rewards to its horizon, and cannot see a long-run average. "
            "Use `lpgames solve`."
        )
    return bool(rules.reward or rules.discount != 1 or rules.minimizes)


class Totals:
    """The same game, with each player's whole gain paid at its end. Costs count as losses."""

    def __init__(self, rules: Rules, root: State) -> None:
        self._game, self._reward, self._discount = rules.game, rules.reward, rules.discount
        self.balanced = True  # Whether every reward so far was another player's loss.
        self._first_sums: dict[State, Number] = {}
        self.root = self._arrive(Account(root, (0,) * rules.players, rules.sign, decided=False))

    def turn(self, account: Account) -> Turn:
        turn: Turn = self._game.turn(account.state)
        return Terminal(total(account, turn.payoffs)) if isinstance(turn, Terminal) else turn

    def play(self, account: Account, action: Action) -> Account:
        earned = account.earned
        if self._reward:
            rewards = self._reward(account.state, action)
            self.balanced = self.balanced and not sum(rewards)
            earned = total(account, rewards)
        state = self._game.play(account.state, action)
        return self._arrive(Account(state, earned, account.weight, account.decided))

    def kind(self, account: Account) -> tuple[State, bool]:
        """Tell accounts apart just enough to see if all ways to a state earn the same sum.

        A cycle makes new accounts without end, but no new kinds.
        """
        earned = sum(account.earned)
        return account.state, earned == self._first_sums.setdefault(account.state, earned)

    def _arrive(self, account: Account) -> Account:
        if self._discount == 1 or not isinstance(self._game.turn(account.state), Decision):
            return account
        factor = self._discount if account.decided else 1
        return account._replace(weight=account.weight * factor, decided=True)


def total(account: Account, amounts: Sequence[Number]) -> tuple[Number, ...]:
    """Add `amounts`, at the account's weight, to what was earned."""
    pairs = zip(account.earned, amounts, strict=False)
    return tuple(earned + account.weight * amount for earned, amount in pairs)
