"""Subgame-perfect, sequential and perfect equilibria."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice

import numpy as np
from gmpy2 import mpq

from lpgames.catalog.table import TableGame
from lpgames.core.claims import Claim, Policy
from lpgames.core.exact import rationals
from lpgames.core.family import Attempt
from lpgames.core.numbers import as_fraction
from lpgames.core.options import Options
from lpgames.core.progress import log
from lpgames.core.proofs import BEST_RESPONSES, Proof
from lpgames.core.results import Verdict
from lpgames.core.tolerances import ROUNDING, VERIFY_SHARE
from lpgames.core.verdicts import first_few, unjudged
from lpgames.errors import CertificationError, TooLargeError, UnsupportedError, flag
from lpgames.families.trees.model.names import player_title
from lpgames.families.trees.solve import logit
from lpgames.families.trees.solve.agent_form import MOST_MOVES
from lpgames.families.trees.solve.induction import subgame_perfect_policy
from lpgames.families.trees.solve.nash import table_form
from lpgames.families.trees.solve.trembles import may_be_slow, quasi_perfect
from lpgames.families.trees.tasks import many_players, nash, zero_sum
from lpgames.families.trees.tasks.beliefs import refutations, supporting_trembles
from lpgames.families.trees.tasks.credible_default import Run, credibly
from lpgames.families.trees.tasks.forms import Forms
from lpgames.families.trees.tasks.profiles import FLOAT_SHARE, Profile, read_mixes
from lpgames.families.trees.verify import perfection
from lpgames.families.trees.verify.credibility import Play, Trembles
from lpgames.families.trees.verify.tree import wide_floats
from lpgames.families.trees.views import beliefs as belief_views
from lpgames.families.trees.views.equilibria import mix_text
from lpgames.numerics.lp import Program
from lpgames.numerics.rational_lp import unit_range
from lpgames.numerics.simplex import solve_exactly

MOST_PERFECT_CELLS = 40_000


def _play(forms: Forms, policy: Policy, tolerance: float | None, share: float) -> Play:
    probability = forms.verifier.probabilities(dict(enumerate(policy)))
    return Play(forms.verifier.histories, probability, tolerance, share)


@dataclass(frozen=True)
class _SubgamePerfect(Profile):
    def certify(self, forms: Forms) -> Proof | Verdict:
        if (verdict := self.verdict(forms)) and not forms.table:
            play = _play(forms, self.policy, self.tolerance, self.share)
            verdict = replace(verdict, problems=first_few(play.subgame_faults(), "threats"))
        return self.proof(forms, verdict, f"{BEST_RESPONSES.removesuffix('.')}, in every subgame.")


def by_subgames(forms: Forms, attempt: Attempt) -> Iterator[Profile]:
    """Propose the usual equilibrium, in case it will do, and then a sequential one."""
    usual: Run = many_players.by_logit
    if forms.all_seen:
        usual = nash.by_backward_induction
    elif forms.rules.players == 2:
        even = (forms.table or forms.sequence_form).constant_sum is not None
        usual = zero_sum.by_sequence_form if even else nash.by_lemke
    for run in (credibly(usual), by_sequential_limit)[: 1 if forms.table else 2]:
        for one in run(forms, replace(attempt, options=replace(attempt.options, method=None))):
            yield _SubgamePerfect(
                one.policy, exact=one.exact, tolerance=one.tolerance, share=one.share
            )
            if run is not by_sequential_limit and not forms.table and one.verdict(forms):
                break


def _claimed_play(
    forms: Forms, claim: Claim, tolerance: float | None
) -> tuple[Verdict, Play | None]:
    """Judge a claim as a Nash equilibrium. Give its play too, if more remains to be judged."""
    verdict = forms.judge(claim.strategies, tolerance=tolerance)
    if not verdict or forms.table:
        return verdict, None
    probability = forms.verifier.probabilities(claim.strategies)
    if blanks := forms.verifier.blanks:
        where = f"{player_title(forms.game, blanks[0].player)} has only zeros at {blanks[0].name!r}"
        return unjudged(
            verdict, f"This is a Nash equilibrium. {where}, so no more can be said."
        ), None
    play = Play(forms.verifier.histories, probability, tolerance, VERIFY_SHARE, ROUNDING)
    verdict = replace(verdict, problems=first_few(play.subgame_faults(), "threats"))
    return verdict, play if verdict else None


def check_subgames(forms: Forms, claim: Claim, tolerance: float | None) -> Verdict:
    """Pass a profile that is an equilibrium in every subgame."""
    return _claimed_play(forms, claim, tolerance)[0]


@dataclass(frozen=True)
class _Sequential(Profile):
    """A profile with its trembles, or else with a `hint` of their logarithms, both by move."""

    trembles: Trembles | None = None
    hint: Mapping[int, float] = field(default_factory=dict)

    def certify(self, forms: Forms) -> Proof | Verdict:
        if not (verdict := self.verdict(forms)):
            return verdict
        with wide_floats():
            play = _play(forms, self.policy, self.tolerance, self.share)
            trembles = self.trembles
            if trembles is None and not any(refutations(play)):
                trembles = supporting_trembles(play, self.hint)
            faults = first_few(play.sequential_faults(trembles or {}), "threats")
            rows = belief_views.listed(play, trembles or {}, exact=self.exact)
        evidence = (
            "Each information set plays a best reply to its beliefs, which are the limit of Bayes' "
            "rule as the unplayed moves tremble less and less."
        )
        proof = self.proof(
            forms, replace(verdict, problems=faults), evidence, beliefs=belief_views.as_data(rows)
        )
        if isinstance(proof, Verdict):
            return proof
        views, table = proof.views, partial(belief_views.frame, rows)
        overview = dict(views.overview)
        if rows:
            overview["Beliefs"] = partial(belief_views.overview, rows)
        return replace(
            proof,
            views=replace(views, tables={**views.tables, "beliefs": table}, overview=overview),
        )


def by_sequential_limit(forms: Forms, attempt: Attempt) -> Iterator[Profile]:
    """Propose exact trembles for two players, and otherwise the limit of the agent logit path."""
    options, infosets = attempt.options, forms.verifier.histories.infosets
    moves = {
        (at.player, at.key, action): move
        for at in infosets
        for action, move in zip(at.actions, at.moves, strict=True)
    }
    if forms.all_seen:
        yield _Sequential(subgame_perfect_policy(forms.game), {})
    exact = many_players.wants_fractions(options)
    if forms.rules.players == 2 and options.exact is not False:
        if may_be_slow(forms.sequence_form):
            log.info(
                "Exact trembles may take minutes here; %s takes the logit path.", flag("float")
            )
        try:
            policy, trembles = quasi_perfect(forms.sequence_form, options.seed or 0)
            # The sequence form is blind to what follows an outcome that chance rules out.
            yield _Sequential(
                forms.mended(policy) or policy, {moves[at]: trembles[at] for at in trembles}
            )
        except TooLargeError:
            if exact or len(moves) > MOST_MOVES:
                raise
    if exact:
        raise UnsupportedError(
            f"Here a sequential equilibrium is found only in floats. Leave out {flag('exact')}."
        )
    agents = forms.agents
    order = [(player, key, action) for player, key, _, own in agents.agents for action in own]
    for logs in logit.limits(agents, options.seed or 0):
        for profile, near in many_players.profiles_at(forms, logs, Options()):
            shares = [float(profile.policy[player][key][action]) for player, key, action in order]
            yield _Sequential(
                agents.policy(shares),
                hint={moves[at]: guess for at, guess in zip(order, near.tolist(), strict=True)},
                exact=False,
                tolerance=options.tolerance,
                share=FLOAT_SHARE,
            )


def check_sequential(forms: Forms, claim: Claim, tolerance: float | None) -> Verdict:
    """Pass a profile for which supporting beliefs are found. Fail one that none can support."""
    verdict, play = _claimed_play(forms, claim, tolerance)
    if play is None:
        return verdict
    with wide_floats():
        if problems := first_few(refutations(play), "threats"):
            return replace(verdict, problems=problems)
        if (trembles := supporting_trembles(play)) is not None:
            rows = belief_views.listed(play, trembles, exact=False)
            return replace(
                verdict, details={**verdict.details, "beliefs": belief_views.as_data(rows)}
            )
        example = next(play.sequential_faults({}))
    return unjudged(
        verdict,
        "This is subgame perfect, and each information set has a belief that supports it, but no "
        f"trembles were found that give all those beliefs at once. With equal trembles: {example}",
    )


@dataclass(frozen=True)
class _Perfect(Profile):
    def certify(self, forms: Forms) -> Proof | Verdict:
        verdict = check_perfect(forms, Claim(dict(enumerate(self.policy))), 0.0)
        evidence = (
            f"{BEST_RESPONSES} Each mix is also a best reply to a belief that rules nothing out, "
            "so neither is weakly dominated."
        )
        return self.proof(forms, verdict, evidence)


def _table(forms: Forms) -> TableGame:
    return forms.proven_table("a perfect equilibrium", MOST_PERFECT_CELLS).table


def by_perfection(forms: Forms, attempt: Attempt) -> Iterator[Profile]:
    """Propose the best pure equilibrium in case it is perfect, and then the limit of trembles."""
    form = table_form(_table(forms))
    yield from (_Perfect(one.policy) for one in islice(many_players.credible_pure(forms), 5))
    yield _Perfect(quasi_perfect(form, attempt.options.seed or 0).policy)


def check_perfect(forms: Forms, claim: Claim, tolerance: float | None) -> Verdict:
    """Pass an equilibrium of a two-player table in which neither mix is weakly dominated."""
    table = _table(forms)
    if not (verdict := forms.judge(claim.strategies, tolerance=tolerance)):
        return verdict
    least = 0 if tolerance == 0 else ROUNDING / 2
    played = [
        [place for place, name in enumerate(names) if mix.get(name, 0) > least]
        for names, mix in zip(table.labels, read_mixes(table, claim)[0], strict=True)
    ]
    problems = (_weak_dominance(table, player, own) for player, own in enumerate(played))
    return replace(verdict, problems=tuple(filter(None, problems)))


def _weak_dominance(table: TableGame, player: int, played: list[int]) -> str | None:
    """Seek the mix that gains most in all, and nowhere loses, against an even mix of `played`.

    Whether a mix is weakly dominated depends only on what it plays, so rounding has no say.
    """
    rows = unit_range(rationals(np.moveaxis(table.payoffs[player], player, 0)))[0]
    even = np.array([mpq(int(place in played), len(played)) for place in range(len(rows))])
    matrix = np.vstack([-rows.T, np.ones(len(rows), dtype=int)])
    best = solve_exactly(
        Program(matrix, [*-even.dot(rows), 1], rows.sum(axis=1), [len(matrix) - 1])
    )
    if perfection.is_best_reply(table, player, played, 1 + np.array(best.dual[:-1])):
        return None
    if not perfection.weakly_dominates(table, player, np.array(best.primal), even):
        raise CertificationError("Neither proof about weak dominance passed its check.")
    # What both mixes share says nothing.
    change, names = best.primal - even, table.labels[player]
    worse, better = (
        {names[at]: as_fraction(part[at] / part[part > 0].sum()) for at in np.flatnonzero(part > 0)}
        for part in (-change, change)
    )
    return (
        f"{player_title(table, player)} plays {mix_text(worse)}, which {mix_text(better)} weakly "
        "dominates, so it is no best reply once the other player can tremble."
    )
