"""Put claimed Yahtzee strategies and values before the verifier, and word its verdict."""

import math
from collections.abc import Hashable, Iterable
from dataclasses import replace
from typing import Any

from lpgames.catalog.yahtzee import Yahtzee, YahtzeeState
from lpgames.catalog.yahtzee_card import FULL_CARD, Card, card_name
from lpgames.core.claims import Claim, Strategy
from lpgames.core.numbers import Number
from lpgames.core.results import Verdict
from lpgames.core.strategies import StrategyReader
from lpgames.core.values import judge_values, read_states
from lpgames.core.verdicts import first_few, joined, settled_by_values
from lpgames.errors import CertificationError, TooLargeError
from lpgames.families.yahtzee.solve.play import (
    MOST_LISTED_CARDS,
    TIE,
    OptimalPlay,
    cards_ahead,
    cards_in,
)
from lpgames.families.yahtzee.verify.judge import Judge, follow_strategy
from lpgames.game import Decision

TOLERANCE = 1e-4
MOST_WALKED_CARDS = 2000
"""How many cards' turns are followed decision by decision."""

_Listed = dict[YahtzeeState, list[Number] | None]
_MANY_NAMES = 50_000


def read_keys(
    game: Yahtzee, keys: Iterable[Hashable]
) -> tuple[dict[YahtzeeState, Hashable], tuple[str, ...]]:
    """Find the state that each key stands for. Give the keys by state, and the faults."""
    keys = list(keys)
    # Looking a card's name up is many times faster than reading it.
    cards = cards_in(cards_ahead(Card())) if len(keys) > _MANY_NAMES else ()
    known: dict[Hashable, Card] = {card_name(card): card for card in cards}

    def state_of(key: Hashable) -> YahtzeeState:
        if key in known:
            return YahtzeeState(known[key])
        return key if isinstance(key, YahtzeeState) else game.parse_position(str(key))

    return read_states(keys, state_of)


def turns_covered(start: YahtzeeState, listed: Iterable[YahtzeeState]) -> int:
    """Count the turns that a listed strategy must cover from `start`.

    That is all of them in a short ending, and otherwise those up to the last with a listed state.
    """
    if cards_ahead(start.card)[:FULL_CARD].sum() <= MOST_LISTED_CARDS:
        return start.card.turns_left
    fewest = min((state.card.turns_left for state in listed), default=start.card.turns_left)
    return max(start.card.turns_left - max(fewest, 1) + 1, 1)


def coverage(start: YahtzeeState, turns: int) -> dict[str, Any]:
    """Give a result's `notes` and `details`, which say so if a strategy stops short of the end."""
    left = start.card.turns_left - turns
    note = (
        f"INCOMPLETE: the strategy covers only {turns} of the {start.card.turns_left} turns. The "
        f"other {left} were not judged: optimal play stands in for them in every figure here."
    )
    return {"notes": (note,) if left else (), "details": {"complete": not left, "turns": turns}}


def require_walkable(cards: int, hint: str = "") -> None:
    """Refuse to follow the turns of too many cards."""
    if cards > MOST_WALKED_CARDS:
        raise TooLargeError(
            f"This needs the turns of {cards:,} cards, decision by decision, and the limit is "
            f"{MOST_WALKED_CARDS:,}. {hint}".strip()
        )


def play_bounds(judge: Judge, play: OptimalPlay, start: YahtzeeState) -> tuple[float, float]:
    """Bound from below what greedy play by a table gets, and from above what any play gets."""

    def greedy(state: YahtzeeState, turn: Decision) -> list[int]:
        best = play.best(state)
        return [int(action == best) for action in turn.actions]

    error = judge.table_error(play.means, cards_ahead(start.card))
    if not math.isfinite(error):
        raise CertificationError("The table of card values holds something that is not a number.")
    first_turn = follow_strategy(play.game, judge.means, start, greedy, turns=1)
    later_loss = (start.card.turns_left - 1) * (2 * error + 3 * TIE)
    return first_turn.value - later_loss - judge.rounding, judge.value(start) + judge.rounding


def judge_claim(
    game: Yahtzee, claim: Claim, start: YahtzeeState, tolerance: float, *, everywhere: bool
) -> Verdict:
    """Judge whatever the claim holds. With `everywhere`, decisions off the path count too."""
    if strangers := sorted(set(claim.strategies) - {0}):
        return Verdict((f"The game has no player {strangers[0] + 1}.",))
    if not claim.strategies and not claim.values:
        return Verdict(("There is no strategy and no value to judge.",))
    keys, faults = read_keys(game, claim.values or {})
    earliest = start.card.filled
    strategy = claim.strategies.get(0, {})
    listed = {} if isinstance(strategy, OptimalPlay) else read_keys(game, strategy)[0]
    for state in (*keys, *listed):
        earliest &= state.card.filled
    judge = Judge(game, YahtzeeState(Card(earliest)))
    verdict = Verdict(tolerance=tolerance)
    if claim.strategies:
        verdict = _judge_strategy(game, judge, strategy, start, tolerance, everywhere)
    if not claim.values:
        return verdict
    require_walkable(len({state.card for state in keys if state.dice or state.roll > 1}))
    states = sorted(keys)  # Sorted, the states of a turn share their work.
    claimed = [claim.values[keys[state]] for state in states]
    bounds = [(judge.value(state),) * 2 for state in states]
    values = judge_values(
        claimed, bounds, tolerance, lambda at: game.state_name(states[at]), faults=faults
    )
    details = {"value_error": values.details["largest_error"]} if values.details else {}
    valued = {state.card for state in states if state == YahtzeeState(state.card)}
    if not verdict.complete and all(
        card in valued for card in cards_in(cards_ahead(start.card)) if card.turns_left
    ):
        verdict = settled_by_values(verdict)
    return joined(verdict, replace(values, details=details))


def _judge_strategy(
    game: Yahtzee,
    judge: Judge,
    strategy: Strategy,
    start: YahtzeeState,
    tolerance: float,
    everywhere: bool,
) -> Verdict:
    remarks, slips = coverage(start, start.card.turns_left), tuple[str, ...]()
    if isinstance(strategy, OptimalPlay):
        if strategy.game != game or not strategy.cards[start.card]:
            return Verdict(("The strategy was solved for other rules or a later position.",))
        value = play_bounds(judge, strategy, start)[0]
    else:
        value, problems, remarks, listed = _follow_listed(game, judge, strategy, start)
        if problems:
            return Verdict(problems, tolerance=tolerance)
        slips = _slips(game, judge, listed, tolerance) if everywhere else ()
    best = judge.value(start)
    loss = f"Optimal play gets {best - value:.6g} points more, over the tolerance of {tolerance:g}."
    return Verdict(
        slips if best - value <= tolerance else (loss, *slips),
        values=(value,),
        best_responses=(best,),
        bounds=(min(value, best) - judge.rounding, best + judge.rounding),
        tolerance=tolerance,
        complete=remarks["details"].pop("complete"),
        **remarks,
    )


def _slips(game: Yahtzee, judge: Judge, listed: _Listed, tolerance: float) -> tuple[str, ...]:
    """Judge each listed decision at its own state, on the path or off it."""
    found = []
    for state in sorted(listed):  # Sorted, the states of a turn share their work.
        turn: Any = game.turn(state)
        earned = sum(
            float(share) * (game.reward(state, action)[0] + judge.value(game.play(state, action)))
            for action, share in zip(turn.actions, listed[state] or (), strict=True)
            if share
        )
        if (loss := judge.value(state) - earned) > tolerance + judge.rounding:
            found.append((loss, game.state_name(state)))
    sentences = (
        f"The play at {name!r} loses {loss:.6g} points." for loss, name in sorted(found)[::-1]
    )
    return first_few(sentences, "mistakes", len(found))


def _follow_listed(
    game: Yahtzee, judge: Judge, strategy: Strategy, start: YahtzeeState
) -> tuple[float, tuple[str, ...], dict[str, Any], _Listed]:
    """Give a listed strategy's value, problems, `coverage` and decisions."""
    keys, unknown = read_keys(game, strategy)
    reader = StrategyReader({0: {state: strategy[key] for state, key in keys.items()}}, exact=False)

    def choose(state: YahtzeeState, turn: Decision) -> list[Number] | None:
        return reader.probabilities(0, state, game.state_name(state), turn.actions)

    listed, faults = {}, []
    for state, key in keys.items():
        if isinstance(turn := game.turn(state), Decision):
            listed[state] = choose(state, turn)
        else:
            faults.append(f"Nothing is to be decided at {str(key)!r}.")
    turns = turns_covered(start, listed)
    followed = follow_strategy(
        game,
        judge.means,
        start,
        lambda s, t: listed[s] if s in listed else choose(s, t),
        turns=turns,
    )
    problems = (*unknown, *first_few(faults, "faults"), *reader.problems())
    remarks = coverage(start, turns)
    remarks["notes"] += reader.notes()
    return followed.value, problems, remarks, listed
