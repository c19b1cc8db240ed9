"""Judge strategies in any finite game, by best responses on its own payoffs.

The arithmetic is rational, or else in 256-bit floats, whose rounding and range cannot matter.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from fractions import Fraction
from functools import partial
from typing import NamedTuple

import gmpy2

from lpgames.core.claims import Strategy
from lpgames.core.exact import Rational, rational
from lpgames.core.numbers import Number
from lpgames.core.results import Verdict
from lpgames.core.rules import Rules
from lpgames.core.strategies import StrategyReader
from lpgames.core.tolerances import LOCK_SLACK, solve_tolerance, spread_in_play
from lpgames.core.verdicts import deviation_sentence, guarantee_verdict, profile_verdict
from lpgames.core.walking import without_garbage_collection
from lpgames.errors import CertificationError, ImperfectRecallError, InputError
from lpgames.families.trees.model.names import infoset_title, player_title
from lpgames.families.trees.verify.bernstein import Point
from lpgames.families.trees.verify.forgetful import forgetful_response, visits_and_worths
from lpgames.families.trees.verify.histories import CHANCE, Histories, Infoset, list_histories
from lpgames.families.trees.verify.responses import Response, reach_probabilities, respond
from lpgames.families.trees.verify.tree_rounding import tree_tolerance
from lpgames.game import Action, Game

_PRECISION = 256
_MOST_MOVES_FOR_FRACTIONS = 5000
_CHANGES_SHOWN = 5


class ActionReport(NamedTuple):
    """How one action fares. `expected_value` is None where the others never lead there."""

    infoset: Infoset
    action: Action
    reach: float
    reached: bool
    expected_value: float | None


class _Best(NamedTuple):
    """Bounds on a best response's payoff, which differ only for an absent-minded player."""

    lower: Fraction
    upper: Fraction
    explain: Callable[[int, Number], str]
    response: Response | None = None


class TreeVerifier:
    """Lists a game's histories once, and then judges any number of strategies.

    Nobody may deviate at the information sets that `lock` fixes.

    >>> from lpgames.catalog.table import as_table
    >>> pennies = TreeVerifier(as_table([[1, -1], [-1, 1]]))
    >>> pennies.check({0: {"start": {"1": 1}}}, player=0).guarantee
    Fraction(-1, 1)
    """

    @without_garbage_collection()
    def __init__(self, game: Game, lock: Mapping[int, Strategy] | None = None) -> None:
        self.histories = list_histories(game)
        self.locked = _read_lock(self.histories, lock or {})
        self.blanks: list[Infoset] = []
        totals = {sum(payoffs) for payoffs, _ in self.histories.endings}
        two_sided = self.histories.players == 2 and len(totals) == 1
        self.constant_sum: Rational | None = totals.pop() if two_sided else None

    @without_garbage_collection()
    def check(
        self,
        strategies: Mapping[int, Strategy],
        *,
        tolerance: float | None = None,
        share: float | None = None,
        player: int | None = None,
        exact: bool | None = None,
    ) -> Verdict:
        """Judge a profile, or find what the strategy of `player` guarantees.

        Unless a tolerance is given, it is `share` of the stakes in play, or else that of `verify`.
        Small games are judged in rational arithmetic unless `exact` says otherwise.
        """
        if exact is None:
            exact = tolerance == 0 or len(self.histories.infoset_of) <= _MOST_MOVES_FOR_FRACTIONS
        reader = StrategyReader(strategies, exact=exact)
        with wide_floats():
            probability = self._read(reader, player, exact)
            problems = reader.problems() or self._breaches_of_lock(probability, player)
            if problems:
                return Verdict(problems, notes=reader.notes())
            if player is not None:
                return self._guarantee(probability, player, exact, reader.notes())
            return self._judge(probability, tolerance, share, exact, reader.notes())

    def values(self, strategies: Mapping[int, Strategy]) -> tuple[Fraction, ...]:
        """Give each player's payoff under well-formed strategies."""
        probability = self._read(StrategyReader(strategies), None, exact=True)
        return tuple(map(_mean, self._lotteries(probability)))

    def _lotteries(self, probability: list[Rational]) -> list[list[tuple[Rational, Rational]]]:
        """Give each player the probability and the payoff of each ending."""
        reach, endings = reach_probabilities(self.histories, probability), self.histories.endings
        chances = [sum(map(reach.__getitem__, leaves)) for _, leaves in endings]
        by_player = zip(*(payoffs for payoffs, _ in endings), strict=True)
        return [list(zip(chances, payoffs, strict=True)) for payoffs in by_player]

    def _read(self, reader: StrategyReader, player: int | None, exact: bool) -> list[Rational]:
        number = rational if exact else gmpy2.mpfr
        probability = [p if exact else p and gmpy2.mpfr(p) for p in self.histories.chance_of]
        blanks = []
        for index, (mover, key, name, actions, moves) in enumerate(self.histories.infosets):
            if player not in (None, mover):
                continue
            if mix := reader.probabilities(mover, key, name, actions, blank=True):
                weights = [number(weight) if weight else 0 for weight in mix]
                if total := sum(weights):
                    probability[moves.start : moves.stop] = [weight / total for weight in weights]
                else:
                    blanks.append(index)
        self.blanks = self._fill_blanks(reader, probability, blanks) if blanks else []
        reader.report_unused(self.histories.players)
        for index, fixed in self.locked.items():
            infoset = self.histories.infosets[index]
            if player not in (None, infoset.player):
                probability[infoset.moves.start : infoset.moves.stop] = map(rational, fixed)
        return probability

    def _fill_blanks(
        self, reader: StrategyReader, probability: list[Rational], blanks: list[int]
    ) -> list[Infoset]:
        """Accept zeros, as Gambit prints them, where the player's own strategy never leads."""
        histories, reachable = self.histories, set()
        avoiders = [0]  # By node, a bit for each player whose strategy rules it out.
        for parent, move in histories.edges():
            bits = avoiders[parent]
            if (index := histories.infoset_of[move]) != CHANCE:
                mover = 1 << histories.infosets[index].player
                if not bits & mover:
                    reachable.add(index)
                bits |= 0 if probability[move] else mover
            avoiders.append(bits)
        for index in blanks:
            infoset = histories.infosets[index]
            probability[infoset.moves.start] = rational(1)
            if index in reachable:
                reader.report_blank(infoset.player, infoset.name)
        return [histories.infosets[index] for index in blanks]

    def probabilities(self, strategies: Mapping[int, Strategy]) -> list[Rational]:
        """Give each move's probability under well-formed strategies. `blanks` lists their gaps."""
        return self._read(StrategyReader(strategies), None, exact=True)

    def _breaches_of_lock(self, probability: list[Rational], player: int | None) -> tuple[str, ...]:
        infosets = self.histories.infosets
        return tuple(
            f"Player {infosets[index].player + 1} at {infosets[index].name!r} breaks the lock."
            for index, fixed in self.locked.items()
            if any(
                abs(probability[move] - rational(weight)) > LOCK_SLACK
                for move, weight in zip(infosets[index].moves, fixed, strict=True)
            )
        )

    def _free(self, players: Sequence[int]) -> list[int]:
        return [
            index
            for index, infoset in enumerate(self.histories.infosets)
            if infoset.player in players and index not in self.locked
        ]

    def _payoffs(self, player: int) -> list[Rational]:
        return [payoffs[player] for _, payoffs in self.histories.leaves]

    def _judge(
        self,
        probability: list[Rational],
        tolerance: float | None,
        share: float | None,
        exact: bool,
        notes: tuple[str, ...],
    ) -> Verdict:
        lotteries = self._lotteries(probability)
        values = list(map(_mean, lotteries))
        responses = [
            self._best_response(probability, [player], self._payoffs(player))
            for player in range(self.histories.players)
        ]
        if tolerance is None and share is None:
            gain = float(sum(response.upper for response in responses) - sum(values))
            passes = [response.response for response in responses]
            tolerance = tree_tolerance(self.histories, probability, values, passes, gain)
        elif tolerance is None:
            assert share is not None
            if (stakes := Rules(self.histories.game).stakes) is None:
                spreads = [spread_in_play(own, (paid for _, paid in own)) for own in lotteries]
                gains = [one.upper - value for one, value in zip(responses, values, strict=True)]
                tolerance = solve_tolerance(share, spreads, gains)
            else:
                tolerance = share * float(stakes)
        best = [response.upper for response in responses]
        if (
            sum(response.lower for response in responses)
            <= sum(values) + Fraction(tolerance)
            < sum(best)
        ):
            raise CertificationError(
                "A player is absent-minded, and their best response could not be bounded closely "
                "enough to judge at this tolerance."
            )

        def explain(player: int, gain: Number) -> str:
            return responses[player].explain(player, gain)

        total = None if self.constant_sum is None else _plain(self.constant_sum)
        return profile_verdict(values, best, total, tolerance, explain, notes, exact=exact)

    def _guarantee(
        self, probability: list[Rational], player: int, exact: bool, notes: tuple[str, ...]
    ) -> Verdict:
        others = [other for other in range(self.histories.players) if other != player]
        losses = [-payoff for payoff in self._payoffs(player)]
        worst = -self._best_response(probability, others, losses).upper
        return guarantee_verdict(worst, notes, exact=exact)

    def _best_response(
        self, probability: list[Rational], players: Sequence[int], payoffs: list[Rational]
    ) -> _Best:
        free = self._free(players)
        try:
            response = respond(self.histories, probability, free, payoffs)
        except ImperfectRecallError:
            lower, upper, point = forgetful_response(self.histories, probability, free, payoffs)
            return _Best(lower, upper, partial(_explain_plan, self.histories, probability, point))
        best = _plain(response.best)
        return _Best(best, best, partial(_explain, response), response)

    def action_reports(self, strategies: Mapping[int, Strategy]) -> list[ActionReport]:
        """Give each action's reach and expected value, under well-formed strategies."""
        with wide_floats():
            probability = self._read(StrategyReader(strategies, exact=False), None, exact=False)
            return [
                ActionReport(
                    infoset,
                    action,
                    float(reach),
                    bool(reach),
                    float(worth[move] / weight) if weight else None,
                )
                for player in range(self.histories.players)
                for infoset, reach, weight, worth in self._arrivals(probability, player)
                for action, move in zip(infoset.actions, infoset.moves, strict=True)
            ]

    def _arrivals(
        self, probability: list[Rational], player: int
    ) -> Iterator[tuple[Infoset, Rational, Rational, list[Rational]]]:
        """Give each information set's reach, a weight, and the moves' worths times that weight."""
        infosets, payoffs = self.histories.infosets, self._payoffs(player)
        own = [index for index, infoset in enumerate(infosets) if infoset.player == player]
        try:
            response = respond(self.histories, probability, own, payoffs)
        except ImperfectRecallError:
            visits, worths = visits_and_worths(self.histories, probability, payoffs)
            for infoset in (infosets[index] for index in own):
                yield infoset, visits[infoset.moves.start], visits[infoset.moves.start], worths
        else:
            for index, own_reach in response.own_reach().items():
                arrival = response.arrival[index]
                yield infosets[index], own_reach * arrival, arrival, response.worth


def _explain(response: Response, player: int, gain: Number) -> str:
    infoset, action, part = response.largest_deviation()
    game = response.histories.game
    where, names = infoset_title(game, *infoset[:3]), Rules(game).player_names
    return deviation_sentence(player, gain, action, where, float(part), names)


def _explain_plan(
    histories: Histories, probability: list[Rational], point: Point, player: int, gain: Number
) -> str:
    changes = [
        f"{str(action)!r} with probability {float(share):.4g} at {at.name!r}"
        for at, mix in ((histories.infosets[index], mix) for index, mix in point.items())
        for action, move, share in zip(at.actions, at.moves, mix, strict=True)
        if rational(share) > probability[move]
    ]
    more = f", and {len(changes) - _CHANGES_SHOWN} more" * (len(changes) > _CHANGES_SHOWN)
    listed = ", ".join(changes[:_CHANGES_SHOWN])
    who = player_title(histories.game, player)
    return f"{who} gains {float(gain):.6g} by playing {listed}{more}."


def _read_lock(histories: Histories, lock: Mapping[int, Strategy]) -> dict[int, list[Number]]:
    if not lock:
        return {}
    reader = StrategyReader(lock)
    locked = {
        index: reader.probabilities(player, key, name, actions) or []
        for index, (player, key, name, actions, _) in enumerate(histories.infosets)
        if reader.lists(player, key, name)
    }
    reader.report_unused(histories.players)
    if reader.problems():
        raise InputError(f"The lock does not fit the game. {' '.join(reader.problems())}")
    return locked


@contextmanager
def wide_floats() -> Iterator[None]:
    """Compute in floats whose rounding and range cannot matter."""
    with gmpy2.context(precision=_PRECISION, emin=gmpy2.get_emin_min()):
        yield


def _mean(lottery: list[tuple[Rational, Rational]]) -> Fraction:
    return _plain(sum(chance * payoff for chance, payoff in lottery if chance))


def _plain(number: Rational) -> Fraction:
    numerator, denominator = number.as_integer_ratio()
    return Fraction(int(numerator), int(denominator))
