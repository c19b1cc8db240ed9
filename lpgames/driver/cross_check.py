"""Solve again by other methods, and require that their bounds have a point in common."""

from typing import Any

from lpgames.core.attempts import first_proof
from lpgames.core.family import Attempt, Method
from lpgames.core.options import Options
from lpgames.core.progress import log
from lpgames.core.proofs import Opinion, Proof
from lpgames.core.tolerances import AGREEMENT_SHARE
from lpgames.driver.families import AnyFamily, Families
from lpgames.driver.methods import Choice, find
from lpgames.errors import CertificationError, TooLargeError


def cross_check(
    families: Families, family: AnyFamily, method: Method[Any], proof: Proof, attempt: Attempt
) -> list[Opinion]:
    """Give the answer's own opinion and then the others, or raise if they disagree."""
    own = _opinion(proof.method or method.name, proof, attempt.options)
    others = [name for name in method.checked_by if name != own.method]
    opinions, failures = [own], []
    for name in others:
        try:
            opinions += _by_method(families, name, attempt.options)
        except TooLargeError:
            log.info(
                "The method %s is too large or too slow to take part in the cross-check.", name
            )
        except CertificationError as error:
            failures.append(f"The cross-check by {name} gave no answer. {error}")
    # A method that proves nothing contradicts nothing, but one of them must succeed.
    if failures and len(opinions) == 1:
        raise CertificationError(failures[0])
    for failure in failures:
        log.warning("%s", failure)
    opinions += family.second_opinions(proof, attempt)
    lowers, uppers = zip(*(opinion.bounds for opinion in opinions), strict=True)
    if not max(lowers) <= min(uppers):
        found = "; ".join(f"{opinion.method} {opinion.value:.12g}" for opinion in opinions)
        several = "" if proof.certificate.bounds else " This game has several equilibria."
        raise CertificationError(f"The methods disagree on the value: {found}.{several}")
    return opinions


def _by_method(families: Families, name: str, asked: Options) -> list[Opinion]:
    options = Options(
        method=name,
        tolerance=asked.tolerance or None,
        position=asked.position,
        lock=asked.lock,
        preferences=asked.preferences,
        confirmed=asked.confirmed,
        seed=asked.seed,
    )
    choice = find(families, options)
    if isinstance(choice, Choice):
        proof, _ = first_proof(choice.family, choice.methods, options, second_opinion=True)
        return [_opinion(name, proof, options)]
    for reason in choice:
        if isinstance(reason, TooLargeError):
            raise reason
    return []


def _opinion(method: str, proof: Proof, options: Options) -> Opinion:
    value = float(proof.values[0])
    slack = (options.tolerance or 0) + AGREEMENT_SHARE * max(1, abs(value))
    return Opinion(method, value, proof.certificate.bounds or (value - slack, value + slack))
