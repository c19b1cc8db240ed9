"""The route for games that are not two-player constant-sum, and for concepts other than Nash."""

from lpgames.catalog.table import TableGame
from lpgames.core.claims import Claim
from lpgames.core.options import Options, Standard
from lpgames.core.results import Verdict
from lpgames.core.rules import player_count
from lpgames.errors import ImperfectRecallError, InputError, UnsupportedError, unknown_name
from lpgames.families.trees.solve.sequence_form import sequence_form
from lpgames.families.trees.tasks import correlation, nash, selection
from lpgames.families.trees.verify.histories import list_histories
from lpgames.game import Game
from lpgames.solution import Solution

LOTTERIES = ("correlated", "coarse-correlated")
COMMITMENTS = ("commitment", "commitment-by-2")
CONCEPTS = (*LOTTERIES, *COMMITMENTS, "dominance", "max-entropy")
METHODS = ("backward-induction", "best-response", "lemke", *CONCEPTS)


def methods(game: Game) -> tuple[str, ...]:
    """List the valid methods. Any that finds a Nash equilibrium comes first."""
    fitting = tuple(method for method in METHODS if _fits(game, method))
    if "lemke" in fitting and not isinstance(game, TableGame):
        try:
            sequence_form(game)
        except ImperfectRecallError:
            return tuple(method for method in fitting if method not in ("lemke", *COMMITMENTS))
    return fitting


def _fits(game: Game, method: str) -> bool:
    """Tell whether a method suits the game. One that needs perfect recall refuses by itself."""
    players = player_count(game)
    if method == "backward-induction":
        return not isinstance(game, TableGame) and not list_histories(game).hidden
    if method == "best-response":
        return players == 1
    if method == "max-entropy":
        return players == 2 and isinstance(game, TableGame) and game.constant_sum is not None
    return players == 2 if method in ("lemke", *COMMITMENTS) else method in METHODS


def solve(game: Game, options: Options) -> Solution:
    """Find a Nash equilibrium, or what `options.method` names."""
    if options.all_equilibria:
        options.allow("all_equilibria")
        return nash.list_equilibria(game, options)
    method = _choose_method(game, options.method)
    if options.cross_check:
        raise UnsupportedError(
            f"--cross-check does not apply to the method {method!r}, whose answer no other method "
            "has to share. The certificate checks it."
        )
    if options.solver and method not in CONCEPTS:
        raise UnsupportedError(f"--solver does not apply to {method!r}, which solves no LP.")
    options.allow("solver")
    if method in LOTTERIES:
        return correlation.solve_correlated(game, method, options)
    if method in COMMITMENTS:
        return correlation.solve_commitment(game, method, COMMITMENTS.index(method), options)
    if method == "dominance":
        return selection.solve_dominance(game, options)
    if method == "max-entropy":
        return selection.solve_max_entropy(game, options)
    return nash.find_equilibrium(game, method, options)


def _choose_method(game: Game, asked: str | None) -> str:
    for method in [asked] if asked else [name for name in METHODS if name not in CONCEPTS]:
        if _fits(game, method):
            return method
    valid = methods(game)
    if player_count(game) > 2 and valid[0] in CONCEPTS and asked not in CONCEPTS:
        reason = (
            f"This game has {player_count(game)} players and hidden or simultaneous moves. Its "
            "Nash equilibria can be irrational, and no linear program finds them."
        )
    else:
        reason = _unmet_need(str(asked))
    raise UnsupportedError(f"{reason} These values of --method do apply: {', '.join(valid)}.")


def _unmet_need(method: str) -> str:
    needs = {
        "backward-induction": "a tree in which every move is seen",
        "best-response": "a game for one player",
        "max-entropy": "a two-player constant-sum payoff table, such as `lpgames table` writes",
        **dict.fromkeys(("lemke", *COMMITMENTS), "a game for two players"),
    }
    return f"{method!r} needs {needs.get(method, 'a two-player constant-sum game')}."


def check(game: Game, claim: Claim, standard: Standard) -> Verdict:
    """Judge a claim by `standard.concept`. A lottery over cells is taken as correlated."""
    concept = standard.concept or "correlated"
    if concept == "nash":
        raise InputError("A correlated strategy is no Nash claim. Give one strategy a player.")
    if concept not in CONCEPTS:
        raise unknown_name("concept", concept, ("nash", *CONCEPTS))
    if not _fits(game, concept):
        raise UnsupportedError(_unmet_need(concept))
    for option in ("player", "position", "lock", "preferences"):
        if getattr(standard, option) is not None:
            raise UnsupportedError(f"The option {option!r} does not apply to {concept!r}.")
    if claim.values is not None or (claim.joint is not None and concept not in LOTTERIES):
        raise InputError(f"The concept {concept!r} takes one strategy a player.")
    if concept in LOTTERIES:
        return correlation.check_lottery(game, claim, concept, standard.tolerance)
    if concept in COMMITMENTS:
        leader = COMMITMENTS.index(concept)
        return correlation.check_commitment(game, claim, leader, standard.tolerance)
    if concept == "dominance":
        return selection.check_dominance(game, claim)
    return selection.check_max_entropy(game, claim, standard.tolerance)
