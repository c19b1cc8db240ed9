"""Judge hold'em strategies by best responses over every runout, in double precision.

No code is shared with the solver, and no symmetry is assumed: each order of the cards to come is
dealt, and the strategy is looked up there. One walk gives both players' values and best responses.
"""

import math
import os
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from lpgames.catalog import cards
from lpgames.catalog.betting import infoset_name
from lpgames.catalog.range_game import RangeGame
from lpgames.catalog.showdowns import strength_table
from lpgames.core.arrays import Array, Floats, Ints
from lpgames.core.numbers import Number
from lpgames.core.results import Verdict
from lpgames.core.tolerances import LOCK_SLACK
from lpgames.core.verdicts import deviation_sentence, guarantee_verdict, profile_verdict
from lpgames.errors import CertificationError
from lpgames.families.poker.model.locks import LockTable
from lpgames.families.poker.model.runout_strategy import Dealt, Layout, Outlook, RunoutStrategy
from lpgames.families.poker.verify import runout_kernels as kernels
from lpgames.families.poker.verify.payoffs import leaf_payoffs, widened

_LEAVES_AT_ONCE = 32
# Sixteen-bit weights cannot hold a locked share exactly. The share itself is what gets judged.
_LOCK_SLACK_OF_WHOLE_WEIGHTS = 2e-3


class _FaultError(Exception):
    """The claim is no strategy of the game."""


class _Rules(NamedTuple):
    """One player's street: the rows of `runout_kernels`, and the nodes that `choices` are at."""

    entering: int
    height: int
    positions: list[int]
    choices: Ints
    leaves: list[tuple[Ints, Floats]]
    deals: list[int]


class _Gain(NamedTuple):
    size: float = 0.0
    action: str = ""
    infoset: str = ""


class _Play(NamedTuple):
    """One player on one board: the hands `present`, their `moves`, the locked ones, their reach."""

    present: Floats
    moves: Floats
    held: Floats
    reach: Floats


class _Found(NamedTuple):
    """For one player, by entering line and hand: the strategy's worth and the best response's."""

    worth: Floats
    best: Floats
    gain: _Gain


def _read_rules(game: RangeGame) -> list[list[_Rules]]:
    """Give the rules by street and player."""
    found, starts = [], [0]
    for street in range(game.streets):
        nodes = [(at, node) for at, node in enumerate(game.tree) if node.street == street]
        latest = [{start: row for row, start in enumerate(starts)} for _ in (0, 1)]
        choices: list[dict[int, tuple[int, int, int]]] = [{}, {}]
        heights = [len(starts)] * 2
        for at, node in nodes:
            if (player := node.player) is not None:
                choices[player][at] = latest[player][at], heights[player], len(node.children)
                for child in node.children:
                    latest[player][child] = heights[player]
                    latest[1 - player][child] = latest[1 - player][at]
                    heights[player] += 1
        deals = [at for at, node in nodes if node.player is None and node.children]
        rules = []
        for player in (0, 1):
            table = np.array(list(choices[player].values()), dtype=np.int64).reshape(-1, 3)
            leaves = _leaves(game, [at for at, node in nodes if not node.children], player, latest)
            exits = [latest[player][at] for at in deals]
            rules.append(
                _Rules(len(starts), heights[player], list(choices[player]), table, leaves, exits)
            )
        found.append(rules)
        starts = [game.tree[at].children[0] for at in deals]
    return found


def _leaves(
    game: RangeGame, ends: list[int], player: int, latest: list[dict[int, int]]
) -> list[tuple[Ints, Floats]]:
    """List the leaves in batches that fit the processor's cache, the showdowns first."""
    ends = sorted(ends, key=lambda at: game.tree[at].folder is not None)
    rows = np.array([(latest[player][at], latest[1 - player][at]) for at in ends])
    payoffs = np.array([leaf_payoffs(game, game.tree[at], player) for at in ends], dtype=float)
    firsts = range(0, len(ends), _LEAVES_AT_ONCE)
    return [(rows[at:][:_LEAVES_AT_ONCE], payoffs[at:][:_LEAVES_AT_ONCE]) for at in firsts]


class RunoutVerifier:
    """Judges any number of strategies in one spot. Nobody may deviate where `locks` apply."""

    def __init__(self, game: RangeGame, locks: LockTable) -> None:
        self.game, self.locks, self.layout = game, locks, Layout(game)
        self.rules = _read_rules(game)
        hands = game.hand_lists
        self.cards = [np.array(listed.cards, dtype=np.uint64) for listed in hands]
        self._weights = [(np.array(own.weights) / max(own.weights)).astype(float) for own in hands]
        self.twins = []
        for own, other in zip(hands, hands[::-1], strict=True):
            columns = {hand: column for column, hand in enumerate(other.cards)}
            self.twins.append(np.array([columns.get(hand, len(columns)) for hand in own.cards]))
        boards = sorted({tuple(sorted(dealt)) for dealt in self.layout.runouts(game.streets - 1)})
        self.showdown_of = {dealt: row for row, dealt in enumerate(boards)}
        full = [game.board_cards + dealt for dealt in boards]
        self.strengths = [strength_table(full, listed.cards) for listed in hands]
        self.orders = [table.argsort(axis=1).astype(np.uint64) for table in self.strengths]
        self._total = float(self._weights[0] @ self.layout.apart @ self._weights[1])

    @property
    def rounding(self) -> float:
        """A bound on the error of a value. Blocked weight is added and taken out again."""
        terms = 4 * sum(map(len, self._weights)) + 2 * len(self.game.tree) + 300
        cancelling = 6 * float(self._weights[0].sum() * self._weights[1].sum())
        error = terms * float(np.finfo(float).eps) * float(self.game.largest_pot)
        return error * cancelling / max(self._total, 1e-300)

    def check(
        self, policy: Mapping[int, RunoutStrategy], tolerance: float
    ) -> tuple[Verdict, Outlook | None]:
        """Judge a profile, or find what a lone strategy guarantees."""
        if self.rounding > 1e-6 * float(self.game.stakes):
            raise CertificationError(
                "Rounding could sway this check: the stack is too many pots, or the weights of the "
                "hands that can meet are too far below the largest."
            )
        walk = _Walk(self, policy)
        try:
            found = walk.visit((), [weights[None] for weights in self._weights])
        except _FaultError as fault:
            return Verdict((str(fault),)), None
        values = [float(self._weights[p] @ found[p].worth[0]) / self._total for p in (0, 1)]
        best = [float(self._weights[p] @ found[p].best[0]) / self._total for p in (0, 1)]
        total = self.game.constant_sum
        if len(policy) == 1:
            (player,) = policy
            assert total is not None
            guarantee = total - best[1 - player] - self.rounding
            return guarantee_verdict(guarantee, (), exact=False), None

        def explain(player: int, gain: Number) -> str:
            size, action, infoset = found[player].gain
            return deviation_sentence(player, gain, action, infoset, size / self._total)

        verdict = profile_verdict(values, best, total, tolerance, explain, (), exact=False)
        return widened(verdict, self.rounding), walk.outlook()


class _Walk:
    """One walk over every runout. A player who has no strategy plays every action alike."""

    def __init__(self, verifier: RunoutVerifier, policy: Mapping[int, RunoutStrategy]) -> None:
        self._verifier, self._policy, self._game = verifier, policy, verifier.game
        self._ahead: dict[Dealt, list[Floats]] = {}

    def outlook(self) -> Outlook:
        """Give what the walk found ahead of each card."""
        worth: list[list[Floats]] = [[], []]
        for street in range(self._game.streets - 1):
            ahead = [self._ahead[dealt] for dealt in self._verifier.layout.runouts(street)]
            for player in (0, 1):
                worth[player].append(np.array([both[player] for both in ahead]))
        return Outlook(worth)

    def visit(self, dealt: Dealt, arriving: list[Floats]) -> list[_Found]:
        """Value a board for each player, from the weights that arrive by line and hand."""
        rules = self._verifier.rules[len(dealt)]
        plays = [self._play(player, dealt, arriving[player]) for player in (0, 1)]
        later: Sequence[_Found | None] = None, None
        if rules[0].deals:
            later = self._deal(dealt, [plays[p].reach[rules[p].deals] for p in (0, 1)])
        return [self._value(p, dealt, plays[p], plays[1 - p].reach, later[p]) for p in (0, 1)]

    def _play(self, player: int, dealt: Dealt, arriving: Floats) -> _Play:
        rules = self._verifier.rules[len(dealt)][player]
        present = self._verifier.layout.unblocked(player, dealt).astype(float)
        moves, held = self._moves(player, dealt, present)
        reach = np.empty((rules.height, len(present)))
        kernels.spread_reach(arriving, present, rules.choices, moves, reach)
        return _Play(present, moves, held, reach)

    def _value(
        self, player: int, dealt: Dealt, play: _Play, opposing: Floats, later: _Found | None
    ) -> _Found:
        verifier, rules = self._verifier, self._verifier.rules[len(dealt)][player]
        row = verifier.showdown_of.get(tuple(sorted(dealt)), 0)
        own, other = (
            (verifier.orders[p][row], verifier.strengths[p][row], verifier.cards[p])
            for p in (player, 1 - player)
        )
        worth, gain = np.zeros_like(play.reach), _Gain()
        for rows, payoffs in rules.leaves:
            kernels.add_leaves(rows, payoffs, opposing, own, other, verifier.twins[player], worth)
        best = worth.copy()
        if later:
            np.add.at(worth, rules.deals, later.worth)
            np.add.at(best, rules.deals, later.best)
            gain = later.gain
        size, choice, hand = kernels.back_up(
            rules.choices, play.moves, play.held, play.reach, worth, best
        )
        if (size := size / math.perm(self._game.unseen_cards, len(dealt))) > gain.size:
            position, (_, first, count) = rules.positions[choice], rules.choices[choice]
            options = best[first : first + count, hand].copy()
            if len(play.held):
                options[~np.isnan(play.held[first - rules.entering :][:count, hand])] = -np.inf
            action = self._game.tree[position].actions[options.argmax()]
            gain = _Gain(size, action, self._name(player, hand, position, dealt))
        entering = slice(rules.entering)
        return _Found(worth[entering] * play.present, best[entering] * play.present, gain)

    def _deal(self, dealt: Dealt, arriving: list[Floats]) -> list[_Found]:
        """Take the mean over the next card, which is in neither hand."""
        runouts = [(*dealt, card) for card in self._verifier.layout.deck if card not in dealt]
        sums = [[np.zeros_like(own), np.zeros_like(own)] for own in arriving]
        gains = [_Gain(), _Gain()]
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            each = map if dealt else pool.map
            for found in each(lambda runout: self.visit(runout, arriving), runouts):
                for player, (worth, best, gain) in enumerate(found):
                    sums[player][0] += worth
                    sums[player][1] += best
                    gains[player] = max(gains[player], gain)
        unseen = self._game.unseen_cards - len(dealt)
        means = [
            _Found(worth / unseen, best / unseen, gain)
            for (worth, best), gain in zip(sums, gains, strict=True)
        ]
        self._ahead[dealt] = [own.worth for own in means]
        return means

    def _moves(self, player: int, dealt: Dealt, present: Floats) -> tuple[Floats, Floats]:
        """Give the probabilities on a board, and the locked ones if there are any."""
        rules, locks = self._verifier.rules[len(dealt)][player], self._verifier.locks
        moves = np.empty((rules.height - rules.entering, len(present)))
        weights: Array
        if (strategy := self._policy.get(player)) is None:
            weights, columns = np.ones_like(moves), np.arange(len(present))
        else:
            board, way = strategy.layout.locate(dealt)
            weights = np.ascontiguousarray(strategy.weights[len(dealt)][board])
            columns = strategy.layout.hand_maps[player][way]
        fault = kernels.read_board(weights, columns, present, rules.choices, rules.entering, moves)
        if fault >= 0:
            shares = moves[rules.choices[fault, 1] - rules.entering :][: rules.choices[fault, 2]]
            hand = int(((shares >= 0).all(axis=0) & (abs(shares.sum(axis=0) - 1) < 1e-9)).argmin())
            name = self._name(player, hand, rules.positions[fault], dealt)
            raise _FaultError(
                f"Player {player + 1} at {name!r}: the probabilities are missing, or are none."
            )
        if locks.positions.isdisjoint(rules.positions):
            return moves, moves[:0]
        held = np.full_like(moves, np.nan)
        slack = _LOCK_SLACK_OF_WHOLE_WEIGHTS if weights.dtype.kind == "u" else LOCK_SLACK
        for position, (_, first, count) in zip(rules.positions, rules.choices, strict=True):
            if position in locks.positions and (wanted := locks.at(position, dealt)) is not None:
                rows = slice(first - rules.entering, first - rules.entering + count)
                broken = (abs(moves[rows] - wanted) > slack).any(axis=0) & (present > 0)
                if strategy is not None and broken.any():
                    name = self._name(player, int(broken.argmax()), position, dealt)
                    raise _FaultError(f"Player {player + 1} at {name!r} breaks the lock.")
                free = np.isnan(wanted) * (moves[rows] + 1e-300)
                rest = (1 - np.nansum(wanted, axis=0)) * free / np.maximum(free.sum(axis=0), 1e-300)
                held[rows], moves[rows] = wanted, np.where(np.isnan(wanted), rest, wanted)
        return moves, held

    def _name(self, player: int, hand: int, position: int, dealt: Dealt) -> str:
        name = self._game.hand_lists[player].names[hand]
        return infoset_name(name, self._game.tree[position], list(map(cards.card_name, dealt)))
