"""Judge claimed Can't Stop strategies and values."""

import math
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from numbers import Real

from lpgames.catalog.cant_stop import ROLL, STOP, CantStop, Position
from lpgames.core.arrays import Floats
from lpgames.core.claims import Claim
from lpgames.core.numbers import Number
from lpgames.core.options import Standard
from lpgames.core.results import Verdict
from lpgames.core.strategies import StrategyReader
from lpgames.errors import CertificationError, InputError, UnsupportedError
from lpgames.families.cant_stop.solve.play import (
    MOST_LISTED_STATES,
    BestPlay,
    BestStrategy,
    is_listed,
)
from lpgames.families.cant_stop.solve.solitaire import Resources
from lpgames.families.cant_stop.tasks.proof import COARSE, FINE, Proof, certify, prove, read_start
from lpgames.families.cant_stop.verify.policies import policy_values

_PROBLEMS_SHOWN = 5


def check(game: CantStop, claim: Claim, standard: Standard) -> Verdict:
    """Judge strategies, values, or both."""
    start = read_start(game, standard.position)
    tolerance = COARSE if standard.tolerance is None else standard.tolerance
    small = is_listed(game, start)
    if standard.concept not in (None, "nash") or standard.lock or claim.joint:
        raise UnsupportedError("For Can't Stop, only strategies and values can be judged.")
    if standard.preferences is not None and not small:
        raise UnsupportedError(f"Preferences are for up to {MOST_LISTED_STATES:,} states.")
    if not claim.strategies and not claim.values:
        return Verdict(("There is no strategy and no value to judge.",))
    if standard.preferences is None and (play := _own_play(game, start, claim)):
        return _judge_own(play, start, tolerance)
    if standard.preferences is not None or (small and not claim.values):
        return _as_a_state_graph(game, start, claim, replace(standard, tolerance=tolerance))
    proof = prove(game, start, tolerance=max(tolerance / 100, min(tolerance / 2, FINE)))
    verdict = Verdict(tolerance=tolerance)
    if claim.strategies and small:
        verdict = check(game, replace(claim, values=None), standard)
    elif claim.strategies:
        verdict = _judge_listed(proof, claim, standard.player, tolerance)
    if not claim.values:
        return verdict
    note = f"Compared {len(claim.values):,} value(s) with the optimal ones."
    problems = _judge_values(proof, claim.values, tolerance)
    return replace(verdict, problems=(*verdict.problems, *problems), notes=(*verdict.notes, note))


def _as_a_state_graph(game: CantStop, start: Position, claim: Claim, standard: Standard) -> Verdict:
    from lpgames.families.graphs import family as stochastic

    return stochastic.check(game, claim, replace(standard, position=start))


def _own_play(game: CantStop, start: Position, claim: Claim) -> BestPlay | None:
    """Recognise a whole policy from `solve`, whose table can be checked directly."""
    first = claim.strategies.get(0)
    if claim.values or not isinstance(first, BestStrategy):
        return None
    whole = len(claim.strategies) == game.players and all(
        isinstance(own, BestStrategy) and (own.play, own.player) == (first.play, player)
        for player, own in claim.strategies.items()
    )
    return first.play if whole and first.play.game == game and first.play.covers(start) else None


def _judge_own(play: BestPlay, start: Position, tolerance: float) -> Verdict:
    try:
        proof = certify(play, afresh=Resources())
    except CertificationError as error:
        return Verdict((str(error),), tolerance=tolerance)
    values, (low, high) = tuple(play.value(start).tolist()), proof.bounds(start)
    best = (low,) if play.game.minimizes else tuple(value + proof.error for value in values)
    gain = high - low if play.game.minimizes else 2 * len(values) * proof.error
    doubt = f"The policy is only proven to lose under {gain:.3g}, not {tolerance:g}."
    return Verdict(
        () if gain <= tolerance else (doubt,),
        values=values,
        best_responses=best,
        bounds=(low, high) if len(values) <= 2 else None,
        tolerance=tolerance,
        notes=(proof.evidence,),
    )


def _read_states(
    play: BestPlay, keys: Iterable[Hashable]
) -> tuple[dict[Position, Hashable], list[str]]:
    """Give the key that stands for each state, and the faults."""
    states: dict[Position, Hashable] = {}
    faults = []
    for key in keys:
        try:
            state = key if isinstance(key, Position) else play.game.parse_position(str(key))
        except InputError as error:
            faults.append(f"The game has no state {str(key)!r}. {error}")
            continue
        if not play.covers(state):
            faults.append(f"Play cannot reach {play.game.state_name(state)!r} from the start.")
        elif states.setdefault(state, key) is not key:
            faults.append(f"{str(states[state])!r} and {str(key)!r} are the same state.")
    return states, faults


def _first_few(problems: list[str]) -> tuple[str, ...]:
    more = len(problems) - _PROBLEMS_SHOWN
    return (*problems[:_PROBLEMS_SHOWN], *[f"There are {more:,} more such faults."] * (more > 0))


def _judge_values(
    proof: Proof, claimed: Mapping[Hashable, Number], tolerance: float
) -> tuple[str, ...]:
    states, faults = _read_states(proof.play, claimed)
    wrong = []
    for state in sorted(states):  # Sorted, the states of a turn share their work.
        value, (low, high) = claimed[states[state]], proof.bounds(state)
        figure = float(value) if isinstance(value, Real) and abs(value) < 1e300 else math.inf
        if (error := max(high - figure, figure - low)) > tolerance:
            wrong.append((error, proof.play.game.state_name(state), (low + high) / 2))
    sentences = [
        f"The value of {name!r} is {value:.8g}, and the claim is off by {error:.3g}."
        for error, name, value in sorted(wrong, reverse=True)
    ]
    return (*_first_few(faults), *_first_few(sentences))


def _judge_listed(proof: Proof, claim: Claim, only: int | None, tolerance: float) -> Verdict:
    """Follow a whole strategy, or one for the first turn alone with the best play after it."""
    play, game, start = proof.play, proof.play.game, proof.play.start
    listed, problems, notes = _read_strategies(play, claim)
    if problems:
        return Verdict(problems, tolerance=tolerance)
    turns = {game.anchor(state) for state in listed} | {game.anchor(start)}
    reached, missing = [], []
    unlisted: set[Position] = set()

    def choose(state: Position) -> list[float]:
        if state in listed:
            reached.append(state)
            return listed[state]
        if len(state.moves) != 1 and only in (None, state.player):
            missing.append(f"Player {state.player + 1} at {game.state_name(state)!r} is missing.")
        best = play.best(state)
        return [action == best for action in state.moves or (STOP, ROLL)]

    def known(anchor: Position) -> Floats | None:
        # After a bust, a strategy from within a turn has not listed that turn's beginning.
        if anchor in turns and (anchor != game.anchor(start) or start == anchor or anchor in begun):
            return None
        unlisted.add(anchor)
        if len(turns) > 1 and only in (None, anchor.player):
            name = game.state_name(anchor)
            missing.append(f"Player {anchor.player + 1}'s whole turn from {name!r} is missing.")
        return play.value(anchor)

    begun = {game.anchor(state) for state in listed if not state.markers}
    try:
        values = tuple(policy_values(game, start, choose, known).tolist())
    except UnsupportedError as error:
        return Verdict((str(error),), tolerance=tolerance)
    if missing:
        return Verdict(_first_few(list(dict.fromkeys(missing))), tolerance=tolerance)
    if unlisted:
        part = "the first turn" if len(turns) == 1 else "the turns that it lists"
        notes = (
            f"The strategy is INCOMPLETE, and this verdict covers only {part}. It says nothing at "
            f"{len(unlisted):,} anchor(s) that play reaches next; the figures take optimal play "
            "from there.",
            *notes,
        )
    verdict = Verdict(
        values=values, tolerance=tolerance, notes=notes, details={"complete": not unlisted}
    )
    if game.players > 1:
        notes += ("Each listed decision was held against optimal play.",)
        slips = _slips(play, {state: listed[state] for state in sorted(listed)}, tolerance)
        return replace(verdict, problems=slips, notes=notes)
    best = float(play.value(start)[0])
    if values[0] - best > tolerance:
        loss = f"Optimal play needs {values[0] - best:.6g} turns fewer."
        problems = (loss, *_slips(play, {state: listed[state] for state in reached}, tolerance))
    return replace(verdict, problems=problems, best_responses=(best,), bounds=proof.bounds(start))


def _read_strategies(
    play: BestPlay, claim: Claim
) -> tuple[dict[Position, list[float]], tuple[str, ...], tuple[str, ...]]:
    """Give the probabilities at each listed decision, the problems, and the notes."""
    listed, faults = {}, []
    reader = StrategyReader(claim.strategies, exact=False)
    for player, strategy in claim.strategies.items():
        states, unknown = _read_states(play, strategy)
        faults += unknown
        for state, key in states.items():
            name = play.game.state_name(state)
            if state.phase == "roll" or state.player != player:
                faults.append(f"Player {player + 1} has nothing to decide at {name!r}.")
            elif shares := reader.probabilities(player, key, name, state.moves or (STOP, ROLL)):
                listed[state] = [float(share) for share in shares]
    return listed, (*_first_few(faults), *reader.problems()), reader.notes()


def _slips(
    play: BestPlay, decisions: Mapping[Position, list[float]], tolerance: float
) -> tuple[str, ...]:
    """Name the decisions that give away more than the tolerance, the worst first."""
    found = []
    for state, shares in decisions.items():
        values, best = play.action_values(state), play.best(state)
        loss = abs(sum(s * v for s, v in zip(shares, values.values(), strict=True)) - values[best])
        if loss > tolerance:
            found.append((loss, state.player + 1, str(best), play.game.state_name(state)))
    return _first_few(
        [
            f"Player {player} gains {loss:.6g} by playing {best!r} at {name!r}."
            for loss, player, best, name in sorted(found, reverse=True)
        ]
    )
