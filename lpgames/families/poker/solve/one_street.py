"""Run CFR on a betting game of one street."""

import math
from collections.abc import Iterator, Mapping

from lpgames.catalog.betting import BettingGame
from lpgames.core import progress
from lpgames.core.family import Attempt
from lpgames.core.tolerances import CFR_SHARE
from lpgames.families.poker.model.hand_strategies import HandStrategy, Lock
from lpgames.families.poker.solve.candidates import Profile
from lpgames.families.poker.solve.cfr import discounted_cfr
from lpgames.families.poker.solve.form import betting_form
from lpgames.numerics.saddle.attempts import cfr_fell_short, require_inexact

_CFR_WORK = 3e10
_CFR_WORK_IN_CROSS_CHECK = 5e8
_CFR_WORK_A_NODE = 1000


def by_regret_minimisation(
    game: BettingGame, locks: Mapping[int, Lock], attempt: Attempt
) -> Iterator[Profile]:
    """Run discounted CFR, and propose its average whenever that seems to meet the tolerance."""
    require_inexact(attempt.options)
    form, asked = betting_form(game, locks), attempt.options.tolerance
    if asked is None or attempt.second_opinion:
        asked = CFR_SHARE * float(game.stakes)
    target = asked
    work = _CFR_WORK_IN_CROSS_CHECK if attempt.second_opinion else _CFR_WORK
    sequences = sum(math.prod(side.shape) for side in form.sides)
    rounds = int(work / (sequences + _CFR_WORK_A_NODE * len(game.tree)))
    with progress.task("CFR batches") as advance:
        for average in discounted_cfr(form, most_rounds=rounds):
            advance(1)
            if average.gap <= target or average.rounds == rounds:
                moves = enumerate(form.moves(average.plans))
                policy = tuple(HandStrategy(game, *each) for each in moves)
                yield Profile(policy, "discounted CFR", asked)
                target = average.gap / 2
    raise cfr_fell_short(attempt)
