"""The default tolerance in a payoff table, as `lpgames.core.tolerances` defines it."""

from collections.abc import Sequence

import numpy as np

from lpgames.catalog.table import TableGame
from lpgames.core.arrays import Array, Bools, Floats
from lpgames.core.tolerances import ROUNDING, least_tolerance


def table_tolerance(game: TableGame, mixes: Sequence[Array], worths: Sequence[Array]) -> float:
    """Give the sum of the gains that passes. `worths` has the payoff of each pure strategy."""
    shares = [mix.astype(float) for mix in mixes]
    losses = [(worth.max() - worth).astype(float) for worth in worths]
    players = [_Comparisons(game, player, shares, loss) for player, loss in enumerate(losses)]
    # A strategy that is listed with 0 may have been rounded to that, if it is a best reply.
    movable = [np.ones(len(share), bool) for share in shares]
    while True:
        kept = [
            was & ((share > 0) | player.may_be_best(movable))
            for was, share, player in zip(movable, shares, players, strict=True)
        ]
        if all(map(np.array_equal, kept, movable)):
            break
        movable = kept
    least = least_tolerance(size for player in players for size in player.at_stake(movable))
    if sum(map(np.dot, shares, losses)) <= least:
        return least
    return least + sum(player.excused(movable) for player in players)


class _Comparisons:
    """How one player's strategies compare, and how far the others' rounding can move that."""

    def __init__(self, game: TableGame, player: int, shares: list[Floats], losses: Floats) -> None:
        self._player, self._shares, self._losses = player, shares, losses
        payoffs = game.payoffs[player]
        leads = (payoffs - payoffs.take([losses.argmin()], axis=player)).astype(float)
        self._leads = {}
        """By other player: each strategy's lead over the best, against each of theirs."""
        for other in set(range(game.players)) - {player}:
            rest = [share for who, share in enumerate(shares) if who not in (player, other)]
            matrix = np.moveaxis(leads, (player, other), (0, 1))
            for share in reversed(rest):
                matrix = matrix @ share
            self._leads[other] = matrix

    def _allowance(self, movable: list[Bools], played: Array | int, rivals: Array | int) -> Floats:
        """Give the most that rounding can have taken from the lead of `played` over `rivals`."""
        total = np.zeros(1)
        for other, matrix in self._leads.items():
            share = self._shares[other][movable[other]]
            lead = np.atleast_2d(matrix[played] - matrix[rivals])[:, movable[other]]
            lead = lead - (lead @ share)[:, None]
            total = total + np.where(share > 0, abs(lead), np.maximum(lead, 0)).sum(axis=1)
        return ROUNDING * total

    def may_be_best(self, movable: list[Bools]) -> Bools:
        every, best = np.arange(len(self._losses)), int(self._losses.argmin())
        return self._losses <= self._allowance(movable, every, best)

    def at_stake(self, movable: list[Bools]) -> Floats:
        sizes = (abs(matrix[:, movable[who]]).max(axis=1) for who, matrix in self._leads.items())
        return np.asarray(np.max([self._losses, *sizes], axis=0))

    def excused(self, movable: list[Bools]) -> float:
        total, shares = 0.0, self._shares[self._player]
        for played in np.flatnonzero(shares * self._losses).tolist():
            loss = self._losses[played]
            rivals = np.flatnonzero(self._losses < loss)
            certain = loss - self._losses[rivals] - self._allowance(movable, played, rivals)
            total += shares[played] * (loss - max(certain.max(), 0))
        return total
