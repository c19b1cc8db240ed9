"""Solitaire Yahtzee, solved card by card. Fractions and preferences are left to the state graph."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from lpgames.catalog.yahtzee import ROLLS_A_TURN, Yahtzee, YahtzeeState
from lpgames.catalog.yahtzee_card import Card
from lpgames.core.arrays import Floats
from lpgames.core.assessments import ActionValue, Advice, Evaluation
from lpgames.core.attempts import first_proof
from lpgames.core.claims import Claim
from lpgames.core.family import Attempt, Family, Method, Problem
from lpgames.core.options import NASH, SUBGAME_PERFECT, Options, Standard, Trial
from lpgames.core.policies import GivenPolicy
from lpgames.core.proofs import Opinion, Proof
from lpgames.core.results import Certificate, Verdict
from lpgames.core.rolls import after_roll
from lpgames.errors import InputError, flag
from lpgames.families.yahtzee.solve.play import (
    CardValues,
    OptimalPlay,
    cards_ahead,
    count_decisions,
)
from lpgames.families.yahtzee.tasks.cache import CheckedTable, load_table, save_table
from lpgames.families.yahtzee.tasks.claims import TOLERANCE, judge_claim, play_bounds
from lpgames.families.yahtzee.tasks.policies import evaluate_policy
from lpgames.families.yahtzee.verify.judge import Judge


class Moments(NamedTuple):
    """The mean and the mean square of the points to come, by card."""

    means: Floats
    squares: Floats


@dataclass(frozen=True, kw_only=True, eq=False)
class CardsProof(Proof):
    """The checked table, and the verifier's own figure for the start."""

    table: CheckedTable
    direct: Opinion


class YahtzeeFamily(Family[Moments, CardsProof]):
    """Solves every card that can follow the position, and checks them all."""

    judges = frozenset({"position", "values"})
    judged_as = SUBGAME_PERFECT

    @cached_property
    def _game(self) -> Yahtzee:
        return self.problem.game_as(Yahtzee)

    @cached_property
    def _start(self) -> YahtzeeState:
        if not isinstance(start := self.problem.start, YahtzeeState):
            raise InputError(f"Expected a Yahtzee position, found {start!r:.60}.")
        if not start.card.turns_left:
            raise InputError("The card is full, so the game is over.")
        return start

    def methods(self) -> Sequence[Method[Moments]]:
        return (Method("backward", self._run, options=frozenset({"position", "cross_check"})),)

    def _run(self, attempt: Attempt) -> Iterator[Moments]:
        from lpgames.families.yahtzee.solve.cards import solve_cards

        yield Moments(*solve_cards(self._game, filled=self._start.card.filled))

    def certify(self, candidate: Moments, attempt: Attempt) -> CardsProof | Verdict:
        from lpgames.families.yahtzee.views import views_of

        game, start, asked = self._game, self._start, attempt.options.tolerance
        tolerance = TOLERANCE if asked is None else asked
        play, judge = OptimalPlay(game, candidate.means, start.card), Judge(game, start)
        lower, upper = play_bounds(judge, play, start)
        if not upper - lower <= tolerance:
            doubt = f"The value is only proven to lie in [{lower!r}, {upper!r}], which is wider"
            return Verdict((f"{doubt} than the tolerance of {tolerance:g}.",))
        table = CheckedTable(play.means, judge.table_error(play.means, play.cards))
        if start.card == Card() and upper - lower <= TOLERANCE:
            save_table(game, table)
        mean, square = play.moments(start, candidate.squares)
        deviation, cards = max(square - mean**2, 0) ** 0.5, len(CardValues(play))
        evidence = (
            "A second pass, which shares no code with the solver, recomputed the values of all "
            f"{cards:,} cards from the rules. None is off by more than {table.error:.1e} points, "
            "rounding included."
        )
        direct = judge.value(start)
        return CardsProof(
            values=(mean,),
            policy=(play,),
            certificate=Certificate("float", evidence, (lower, upper)),
            state_values=CardValues(play),
            details={"standard_deviation": deviation, "anchors": cards},
            views=views_of(play, start, mean, deviation),
            table=table,
            direct=Opinion("direct", direct, (direct - judge.rounding, direct + judge.rounding)),
        )

    def second_opinions(self, proof: CardsProof, attempt: Attempt) -> Iterator[Opinion]:
        yield proof.direct

    def check(self, claim: Claim, standard: Standard) -> Verdict:
        tolerance = TOLERANCE if standard.tolerance is None else standard.tolerance
        return judge_claim(
            self._game, claim, self._start, tolerance, everywhere=standard.concept != NASH
        )

    def evaluate(self, policies: Sequence[GivenPolicy], trial: Trial) -> Evaluation:
        return evaluate_policy(policies[0], self._start, trial, *self._whole_game())

    def advise(self, roll: str | None, player: int | None) -> Advice:
        """Rank every keep and every box by the mean points to come."""
        if player:
            raise InputError(f"The game has no player {player + 1}.")
        game, start = self._game, self._start
        if roll is None and not start.dice:
            raise InputError(f"Give the five dice on the table, as in {flag('roll')} 11235.")
        state = after_roll(game, start, None if roll is None else game.parse_roll(roll))
        play, error = self._whole_game()
        values, best = play.action_values(state), play.best(state)
        ranked = sorted(values, key=lambda action: (action != best, -values[action]))
        hint = " For a later roll, end the position with /2 or /3." if state.roll == 1 else ""
        note = (
            f"This is roll {state.roll} of {ROLLS_A_TURN}. Values are the mean points still to "
            f"come, bonuses included.{hint}"
        )
        return Advice(
            tuple(ActionValue(action, values[action]) for action in ranked),
            position=game.state_name(state),
            notes=(note,),
            details={"error": error},
        )

    def size(self) -> dict[str, int | str]:
        cards = cards_ahead(Card())
        return {"cards": int(cards.sum()), "decisions": count_decisions(cards)}

    def _whole_game(self) -> tuple[OptimalPlay, float]:
        """Give optimal play and its table's proven error, from the cache if they are there."""
        if not (table := load_table(self._game)):
            family = YahtzeeFamily(Problem(self._game))
            table = first_proof(family, family.methods(), Options())[0].table
        return OptimalPlay(self._game, table.means, Card()), table.error
