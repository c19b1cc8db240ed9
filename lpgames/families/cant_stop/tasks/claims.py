"""Judge claimed Can't Stop strategies and values."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace

from lpgames.catalog.cant_stop import CantStop
from lpgames.catalog.cant_stop_moves import ROLL, STOP, Position
from lpgames.core.arrays import Floats
from lpgames.core.claims import Claim
from lpgames.core.options import NASH, Standard
from lpgames.core.results import Verdict
from lpgames.core.strategies import StrategyReader
from lpgames.core.values import judge_values, read_states
from lpgames.core.verdicts import first_few, joined, settled_by_values
from lpgames.errors import InputError, NotApplicableError, UnsupportedError
from lpgames.families.cant_stop.solve.play import BestPlay, BestStrategy, is_listed
from lpgames.families.cant_stop.solve.solitaire import Resources
from lpgames.families.cant_stop.tasks.proof import COARSE, FINE, Prover, TableProof, certify
from lpgames.families.cant_stop.verify.policies import policy_values


def check(
    game: CantStop, start: Position, claim: Claim, standard: Standard, prove: Prover
) -> Verdict:
    """Judge strategies, values, or both."""
    tolerance = COARSE if standard.tolerance is None else standard.tolerance
    if not claim.strategies and not claim.values:
        return Verdict(("There is no strategy and no value to judge.",))
    if play := _solved_play(game, start, claim):
        return _judge_table(play, start, tolerance)
    if claim.strategies and is_listed(game, start):
        raise NotApplicableError("A small board's strategies are judged state by state.")
    proof = prove(start, max(tolerance / 100, min(tolerance / 2, FINE)))
    verdict = Verdict(tolerance=tolerance)
    if claim.strategies:
        verdict = _judge_listed(proof, claim, standard, tolerance)
    if not claim.values:
        return verdict
    keys, faults = _read_states(proof.play, claim.values)
    states = sorted(keys)  # Sorted, the states of a turn share their work.
    claimed, bounds = [claim.values[keys[s]] for s in states], list(map(proof.bounds, states))
    values = judge_values(
        claimed, bounds, tolerance, lambda at: game.state_name(states[at]), faults=faults
    )
    if (
        not verdict.complete
        and sum(state == game.anchor(state) for state in states) >= proof.details["anchors"]
    ):
        verdict = settled_by_values(verdict)
    return joined(verdict, values)


def _solved_play(game: CantStop, start: Position, claim: Claim) -> BestPlay | None:
    """Recognise a whole policy from `solve`, whose table can be checked directly."""
    first = claim.strategies.get(0)
    if claim.values or not isinstance(first, BestStrategy):
        return None
    whole = len(claim.strategies) == game.players and all(
        isinstance(other, BestStrategy) and (other.play, other.player) == (first.play, player)
        for player, other in claim.strategies.items()
    )
    return first.play if whole and first.play.game == game and first.play.covers(start) else None


def _judge_table(play: BestPlay, start: Position, tolerance: float) -> Verdict:
    if isinstance(proof := certify(play, afresh=Resources()), Verdict):
        return replace(proof, tolerance=tolerance)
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
        notes=(proof.certificate.evidence,),
    )


def _read_states(
    play: BestPlay, keys: Iterable[Hashable]
) -> tuple[dict[Position, Hashable], tuple[str, ...]]:
    def state_of(key: Hashable) -> Position:
        state = key if isinstance(key, Position) else play.game.parse_position(str(key))
        if not play.covers(state):
            raise InputError("Play cannot reach it from the start.")
        return state

    return read_states(keys, state_of)


def _judge_listed(proof: TableProof, claim: Claim, standard: Standard, tolerance: float) -> Verdict:
    """Follow a whole strategy, or one for the first turn alone with the best play after it."""
    play, game, start = proof.play, proof.play.game, proof.play.start
    only = standard.player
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
        return Verdict(first_few(dict.fromkeys(missing), "gaps"), tolerance=tolerance)
    if unlisted:
        part = "the first turn" if len(turns) == 1 else "the turns that it lists"
        notes = (
            f"The strategy is INCOMPLETE, and this verdict covers only {part}. It says nothing at "
            f"{len(unlisted):,} anchor(s) that play reaches next; the figures take optimal play "
            "from there.",
            *notes,
        )
    verdict = Verdict(values=values, tolerance=tolerance, notes=notes, complete=not unlisted)
    judged = reached if standard.concept == NASH and game.players == 1 else listed
    mistakes = _mistakes(play, {state: listed[state] for state in sorted(judged)}, tolerance)
    if game.players > 1:
        notes += ("Each listed decision was held against optimal play.",)
        return replace(verdict, problems=mistakes, notes=notes)
    best = float(play.value(start)[0])
    if values[0] - best > tolerance:
        loss = f"Optimal play needs {values[0] - best:.6g} turns fewer."
        mistakes = (loss, *mistakes)
    elif standard.concept == NASH:
        mistakes = ()
    return replace(verdict, problems=mistakes, best_responses=(best,), bounds=proof.bounds(start))


def _read_strategies(
    play: BestPlay, claim: Claim
) -> tuple[dict[Position, list[float]], tuple[str, ...], tuple[str, ...]]:
    """Give the probabilities at each listed decision, the problems, and the notes."""
    listed, faults = {}, list[str]()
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
    return listed, (*first_few(faults, "faults"), *reader.problems()), reader.notes()


def _mistakes(
    play: BestPlay, decisions: Mapping[Position, list[float]], tolerance: float
) -> tuple[str, ...]:
    """Name the decisions that give away more than the tolerance, the worst first."""
    found = []
    for state, shares in decisions.items():
        values, best = play.action_values(state), play.best(state)
        loss = abs(sum(s * v for s, v in zip(shares, values.values(), strict=True)) - values[best])
        if loss > tolerance:
            found.append((loss, state.player + 1, str(best), play.game.state_name(state)))
    sentences = (
        f"Player {player} gains {loss:.6g} by playing {best!r} at {name!r}."
        for loss, player, best, name in sorted(found, reverse=True)
    )
    return first_few(sentences, "mistakes", len(found))
