"""The route for solitaire Yahtzee."""

from functools import partial

from lpgames.catalog.yahtzee import ROLLS_A_TURN, Yahtzee, YahtzeeState
from lpgames.catalog.yahtzee_card import Card
from lpgames.core.arrays import Floats
from lpgames.core.assessments import ActionValue, Advice, Evaluation
from lpgames.core.claims import Claim
from lpgames.core.options import Options, Standard, Trial
from lpgames.core.policies import GivenPolicy
from lpgames.core.results import Certificate, Verdict
from lpgames.core.rolls import after_roll
from lpgames.core.rules import starting_state
from lpgames.errors import CertificationError, InputError, TooLargeError, UnsupportedError
from lpgames.families.yahtzee import views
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
from lpgames.game import State
from lpgames.solution import Solution

MOST_EXACT_CARDS = 100

_EVIDENCE = (
    "A second pass, which shares no code with the solver, recomputed the values of all {cards:,} "
    "cards from the rules. None is off by more than {error:.1e} points, rounding included."
)


def methods(game: Yahtzee) -> tuple[str, ...]:
    return ("backward",)


def size(game: Yahtzee) -> dict[str, int | str]:
    cards = cards_ahead(Card())
    return {"cards": int(cards.sum()), "decisions": count_decisions(cards)}


def _start(game: Yahtzee, position: State | str | None) -> YahtzeeState:
    start = starting_state(game, position)
    if not isinstance(start, YahtzeeState):
        raise InputError(f"Expected a Yahtzee position, found {position!r:.60}.")
    if not start.card.turns_left:
        raise InputError("The card is full, so the game is over.")
    return start


def solve(game: Yahtzee, options: Options) -> Solution:
    """Solve every card that can follow the position, and check them all."""
    options.allow("position")
    method, start = options.choose_method(methods(game)), _start(game, options.position)
    if options.exact:
        return _solve_exactly(game, start, options)
    tolerance = TOLERANCE if options.tolerance is None else options.tolerance
    play, squares, judge, error = _solve_and_check(game, start, tolerance)
    mean, square = play.moments(start, squares)
    deviation, cards = max(square - mean**2, 0) ** 0.5, len(CardValues(play))
    evidence = _EVIDENCE.format(cards=cards, error=error)
    return Solution(
        game,
        (mean,),
        (play,),
        Certificate("float", evidence, play_bounds(judge, play, start)),
        method,
        state_values=CardValues(play),
        cross_check={method: mean, "direct": judge.value(start)} if options.cross_check else None,
        details={"standard_deviation": deviation, "anchors": cards},
        tables={
            "strategy": partial(views.strategy_table, play),
            "values": partial(views.values_table, play),
        },
        overview={
            "Points to come": partial(views.spread_table, mean, deviation),
            "Best action by roll": partial(views.roll_table, play, start),
        },
        figures={"boxes": partial(views.box_figure, play)},
    )


def _solve_and_check(
    game: Yahtzee, start: YahtzeeState, tolerance: float
) -> tuple[OptimalPlay, Floats, Judge, float]:
    from lpgames.families.yahtzee.solve.cards import solve_cards

    means, squares = solve_cards(game, filled=start.card.filled)
    play, judge = OptimalPlay(game, means, start.card), Judge(game, start)
    lower, upper = play_bounds(judge, play, start)
    if not upper - lower <= tolerance:
        raise CertificationError(
            f"The value is only proven to lie in [{lower!r}, {upper!r}], which is wider than the "
            f"tolerance of {tolerance:g}."
        )
    error = judge.table_error(means, play.cards)
    if start.card == Card() and upper - lower <= TOLERANCE:
        save_table(game, CheckedTable(means, error))
    return play, squares, judge, error


def _solve_exactly(game: Yahtzee, start: YahtzeeState, options: Options) -> Solution:
    from lpgames.families.graphs import family as stochastic

    if (cards := int(cards_ahead(start.card).sum())) > MOST_EXACT_CARDS:
        raise TooLargeError(
            f"Exact fractions are for endings with at most {MOST_EXACT_CARDS} cards to come, and "
            f"this position has {cards:,}. Leave out --exact, or start later with --from."
        )
    return stochastic.solve(game, options)


def _whole_game(game: Yahtzee) -> tuple[OptimalPlay, float]:
    """Give optimal play and its table's proven error, from the cache if they are there."""
    if table := load_table(game):
        return OptimalPlay(game, table.means, Card()), table.error
    play, _, _, error = _solve_and_check(game, game.start(), TOLERANCE)
    return play, error


def check(game: Yahtzee, claim: Claim, standard: Standard) -> Verdict:
    """Judge a strategy, values, or both."""
    if standard.concept or standard.lock or standard.preferences or claim.joint:
        raise UnsupportedError("Yahtzee has one player. Only a strategy or values can be judged.")
    tolerance = TOLERANCE if standard.tolerance is None else standard.tolerance
    return judge_claim(game, claim, _start(game, standard.position), tolerance)


def advise(
    game: Yahtzee, *, position: State | str | None, roll: str | None, player: int | None
) -> Advice:
    """Rank every keep and every box by the mean points to come."""
    if player:
        raise InputError(f"The game has no player {player + 1}.")
    start = _start(game, position)
    if roll is None and start == YahtzeeState(start.card, start.roll):
        raise InputError("Give the five dice on the table, as in --roll 11235.")
    state = after_roll(game, start, None if roll is None else game.parse_roll(roll))
    play, error = _whole_game(game)
    values, best = play.action_values(state), play.best(state)
    ranked = sorted(values, key=lambda action: (action != best, -values[action]))
    return Advice(
        tuple(ActionValue(action, values[action]) for action in ranked),
        position=game.state_name(state),
        notes=(_advice_note(state),),
        details={"error": error},
    )


def _advice_note(state: YahtzeeState) -> str:
    hint = " For a later roll, end the position with /2 or /3." if state.roll == 1 else ""
    return (
        f"This is roll {state.roll} of {ROLLS_A_TURN}. Values are the mean points still to come, "
        f"bonuses included.{hint}"
    )


def evaluate(game: Yahtzee, policies: tuple[GivenPolicy, ...], trial: Trial) -> Evaluation:
    """Value a policy, and find where it gives points away."""
    start = _start(game, trial.position)
    return evaluate_policy(policies[0], start, trial, *_whole_game(game))
