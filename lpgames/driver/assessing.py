"""Value a policy, or the actions at a position, by the first of the game's families that can."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from lpgames.core.assessments import Advice, Evaluation
from lpgames.core.family import Problem
from lpgames.core.options import Trial
from lpgames.core.policies import GivenPolicy, with_optimal_play
from lpgames.driver.families import Families
from lpgames.errors import NotApplicableError
from lpgames.simulation.estimates import simulate


def evaluate(problem: Problem, policies: Sequence[GivenPolicy], trial: Trial) -> Evaluation:
    """Ask the families. Any small game can be listed state by state, and any game simulated."""
    families = Families(problem)
    policies = next(iter(families)).read_policies(policies)
    for name in dict.fromkeys((*families.names, "graphs")):
        with suppress(NotApplicableError):
            return families[name].evaluate(policies, trial)
    policies = with_optimal_play(policies)
    return simulate(problem.game, policies, problem.start, games=trial.games, seed=trial.seed)


def advise(problem: Problem, roll: str | None, player: int | None) -> Advice:
    """Ask the families. If all decline, give the first one's reason."""
    reasons = []
    for family in Families(problem):
        try:
            return replace(family.advise(roll, player), players=problem.rules.players)
        except NotApplicableError as error:
            reasons.append(error)
    raise reasons[0]
