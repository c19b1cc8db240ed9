"""What each hand earns by going all in and by folding, with three or more seats.

Up to the second all-in, a seat faces one range, and its values are products of 169 x 169 matrices.
They are quick. What a third all-in changes takes the three-way table, and is slow. So `overcalls`
works that out now and then, as a mean for each hand, and `openings` holds it fixed in between.

Every value is conditional on the hand and on play arriving, so a spot that is never reached gets
sound play too. An empty range stands for aces there. Small terms are left out, such as how the
cards of a seat that folds bear on who wins a three-way pot; the verifier leaves out none.
"""

from concurrent.futures import Executor

import numpy as np

from lpgames.catalog.equities import deal_counts
from lpgames.catalog.push_fold import PushFold
from lpgames.core.arrays import Floats
from lpgames.families.push_fold.model.showdowns import triples, two_way
from lpgames.families.push_fold.solve.results import results
from lpgames.families.push_fold.solve.three_way import outcomes_against, spread_table

_TREMBLE = 1e-12
_THIRD_HANDS = 1128  # 48 choose 2


class Ring:
    """The values of one game's actions, by decision and class.

    Attributes
    ----------
    folding, all_in
        What the seat that acts can expect.
    reach
        The probability that play arrives and the class is dealt.
    """

    def __init__(self, game: PushFold, pool: Executor) -> None:
        self._pool = pool
        for loaded in [pool.submit(table) for table in (spread_table, triples)]:
            loaded.result()
        self._seats = [spot.seat for spot in game.decisions]
        self._results = results(game)
        self._entered = [(*spot.all_in, spot.seat) for spot in game.decisions]
        # The rows at which seats in turn face the same all-ins.
        self._chains: dict[tuple[int, ...], list[int]] = {}
        for row, spot in enumerate(game.decisions):
            self._chains.setdefault(spot.all_in, []).append(row)
        self.levels = np.array([len(spot.all_in) for spot in game.decisions])
        self._joint = deal_counts() / deal_counts().sum()
        self._prior = self._joint.sum(axis=1)
        self._meetings = np.moveaxis(two_way(), -1, 0) * self._joint
        self._one_in = 1 / (_THIRD_HANDS * deal_counts())
        self._nothing = np.zeros((3, game.players))
        shape = (len(game.decisions), len(self._prior))
        self.folding, self.all_in, self.reach = np.zeros(shape), np.zeros(shape), np.zeros(shape)
        # By the row of a first call: the pusher's range, and what overcalls add for the two hands.
        self._pushers = np.zeros(shape)
        self._by_pusher = np.zeros((shape[0], game.players, shape[1]))
        self._by_caller = np.zeros(shape)

    def _result(self, *all_in: int) -> Floats:
        """An ending that the rules bar has no weight, so any payoff will do."""
        return self._results.get(all_in, self._nothing if len(all_in) == 2 else self._nothing[:1])

    def openings(self, shares: Floats) -> None:
        """Update the decisions with nobody or one seat all in."""
        shares, rows = _trembling(shares), self._chains[()]
        arrivals = np.cumprod([1, *np.maximum(1 - shares[rows] @ self._prior, _TREMBLE)])
        later = self._result()[0]
        for row, arrival in reversed(list(zip(rows, arrivals, strict=False))):
            seat, pushing = self._seats[row], shares[row] * self._prior
            pushed = self._after_push(seat, arrival * shares[row], shares)
            self.folding[row], self.all_in[row] = later[seat], pushed[seat]
            self.reach[row] = arrival * self._prior
            later = pushed @ pushing + later * (1 - pushing.sum())

    def _after_push(self, pusher: int, pushes: Floats, shares: Floats) -> Floats:
        """Give the payoffs by seat and the pusher's class."""
        rows = self._chains[pusher,]
        met = (self._meetings @ shares[rows].T).T / self._prior[:, None]
        calls = met.sum(axis=2)
        passes = np.maximum(1 - calls, _TREMBLE)
        ranges = self._pushers[rows] = np.cumprod([pushes, *passes[:-1]], axis=0)
        facing = (ranges @ self._meetings).transpose(1, 2, 0)
        reach = self.reach[rows] = facing.sum(axis=2)
        later = self._result(pusher).T
        for place, row in reversed(list(enumerate(rows))):
            seat = self._seats[row]
            result = self._result(pusher, seat)
            self.folding[row] = (ranges[place] * later[seat]) @ self._joint / reach[place]
            self.all_in[row] = facing[place] @ result[:, seat] / reach[place] + self._by_caller[row]
            called = (met[place] @ result).T + calls[place] * self._by_pusher[row]
            later = called + (1 - calls[place]) * later
        return np.asarray(later)

    def overcalls(self, shares: Floats) -> None:
        """Update the decisions with two seats all in, and what they add to the earlier ones."""
        jobs = [
            self._pool.submit(self._after_call, row, all_in, shares)
            for row, all_in in enumerate(self._entered)
            if len(all_in) == 2 and all_in in self._chains
        ]
        for job in jobs:
            job.result()

    def _after_call(self, call_row: int, pair: tuple[int, ...], shares: Floats) -> None:
        pushes, calls = self._pushers[call_row], _trembling(shares[call_row])
        two_way_result, rows = self._result(*pair), self._chains[pair]
        held = np.nonzero(np.outer(pushes, calls))
        weights = pushes[held[0]] * calls[held[1]] * self._meetings[:, *held] * self._one_in[held]
        thirds = triples()[held]
        third_outcomes = outcomes_against(pushes, calls, (0, 1, 2))
        by_pusher, by_caller = np.zeros_like(self._by_pusher[0]), np.zeros_like(pushes)
        uncalled = np.ones_like(self._joint)
        for row in rows:
            seat, overcalls = self._seats[row], shares[row]
            arriving = weights * np.maximum(uncalled[held], _TREMBLE)
            facing = (arriving / arriving.max()).astype(np.float32) @ thirds * arriving.max()
            self.reach[row] = facing.sum(axis=0)
            self.folding[row] = two_way_result[:, seat] @ _ratio(facing, self.reach[row])
            if (result := self._results.get((*pair, seat))) is None:
                continue
            self.all_in[row] = third_outcomes @ result[:, seat]
            if len(hands := np.flatnonzero(overcalls)):
                ways = np.tensordot(overcalls[hands].astype(np.float32), triples()[hands], 1)
                called = uncalled * ways * self._one_in
                uncalled -= called
                called *= self._joint
                outcomes = outcomes_against(calls, overcalls, (1, 2, 0))
                by_pusher += called @ calls * (outcomes @ result).T
                outcomes = outcomes_against(pushes, overcalls, (0, 2, 1))
                by_caller += pushes @ called * (outcomes @ result[:, pair[1]])
        replaced = (1 - uncalled) * self._meetings
        by_pusher -= two_way_result.T @ (replaced @ calls)
        by_caller -= two_way_result[:, pair[1]] @ (pushes @ replaced)
        self._by_pusher[call_row] = by_pusher / (self._joint @ calls)
        self._by_caller[call_row] = by_caller / (pushes @ self._joint)
        # Who folds here may yet see a later seat make it three.
        nobody, somebody = 1.0, np.zeros(len(by_pusher))
        for row in reversed(rows):
            self.folding[row] = nobody * self.folding[row] + somebody[self._seats[row]]
            if (result := self._results.get((*pair, self._seats[row]))) is not None:
                entering = shares[row] * self.reach[row] / self.reach[row].sum()
                somebody = entering @ third_outcomes @ result + (1 - entering.sum()) * somebody
                nobody *= 1 - entering.sum()


def _trembling(shares: Floats) -> Floats:
    """Let aces go all in now and then, so that no range is empty."""
    shares = shares.copy()
    shares[..., 0] = np.maximum(shares[..., 0], _TREMBLE)
    return shares


def _ratio(total: Floats, weight: Floats) -> Floats:
    return np.asarray(total / np.where(weight > 0, weight, 1))
