"""Read the table of methods: which apply, which to run, and why the others do not."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from lpgames.core.census import Census, survey, take_sample
from lpgames.core.family import Method
from lpgames.core.options import NASH, Options
from lpgames.core.traits import Traits
from lpgames.driver.families import AnyFamily, Families
from lpgames.errors import (
    InputError,
    NotApplicableError,
    TooLargeError,
    UnsupportedError,
    flag,
    unknown_name,
)

_GAMES_WORTH_A_WALK = 1e6


class Choice(NamedTuple):
    """A family, and those of its methods that are to be tried in turn."""

    family: AnyFamily
    methods: Sequence[Method[Any]]


class Listed(NamedTuple):
    """The methods that apply. They are not `settled` if the game is too large for a quick walk."""

    methods: list[Method[Any]]
    settled: bool

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(method.name for method in self.methods))


def choose(families: Families, options: Options) -> Choice:
    """Find the first family with a method for the request, or refuse with the reason."""
    choice = find(families, options)
    if isinstance(choice, Choice):
        return choice
    raise _refusal(families, options, choice)


def find(families: Families, options: Options) -> Choice | list[UnsupportedError]:
    """Give the choice, or else the reasons of the methods that take these options."""
    reasons: list[UnsupportedError] = []
    for family in families:
        rows = [row for row in _sought(family, options) if options.demands <= row.options]
        try:
            # What is declared may rule the family out, and spare it a walk.
            traits = families.problem.rules.traits
            traits = family.traits() if _suited(rows, traits) else traits
        except NotApplicableError as error:
            reasons.append(error)
            continue
        reasons += filter(None, (row.refuses(traits) for row in rows))
        rows = _suited(rows, traits)
        if chosen := rows and (rows[:1] if options.method else family.defaults(rows, options)):
            return Choice(family, chosen)
    return reasons


def _sought(family: AnyFamily, options: Options) -> Iterator[Method[Any]]:
    concept = options.concept or (None if options.method else NASH)
    for row in family.methods():
        if options.method in (None, row.name) and concept in (None, row.concept):
            yield row


def _suited(rows: Sequence[Method[Any]], traits: Traits) -> list[Method[Any]]:
    return [row for row in rows if not row.refuses(traits)]


def valid_methods(families: Families) -> Listed:
    """List the methods that run or name a size limit, within about a second."""
    rules = families.problem.rules
    traits, walk = rules.traits, rules.traits.explicit
    if not walk and traits.nodes < _GAMES_WORTH_A_WALK:
        found = (
            take_sample(rules.game, most_moves=300) if _is_settled(traits) else survey(rules.game)
        )
        traits = found.witnessed(replace(traits, nodes=max(traits.nodes, found.games_at_least)))
        small = isinstance(found, Census) or found.estimated_games < _GAMES_WORTH_A_WALK
        walk = small and not _is_settled(rules.traits)
    methods = []
    for family in families:
        rows = _suited(family.methods(), traits)
        with suppress(NotApplicableError, TooLargeError):
            methods += _suited(rows, family.traits()) if rows and walk else rows
    return Listed(methods, settled=walk or _is_settled(traits))


def _is_settled(traits: Traits) -> bool:
    """Tell whether a walk could add nothing that matters. Recall matters only in a small tree."""
    no_tree = traits.cyclic or max(traits.nodes, traits.states) >= _GAMES_WORTH_A_WALK
    payoffs = traits.players == 1 or traits.constant_sum
    return None not in (
        traits.hidden,
        traits.simultaneous,
        payoffs,
        no_tree or traits.perfect_recall,
    )


def concept_of(families: Families, method: str) -> str:
    """Say what a method finds."""
    rows = (row for family in families for row in family.methods())
    return next((row.concept for row in rows if row.name == method), NASH)


def _refusal(families: Families, options: Options, reasons: list[UnsupportedError]) -> Exception:
    valid = valid_methods(families)
    if error := _misnamed(families, options, valid):
        return error
    able = Listed([row for row in valid.methods if options.demands <= row.options], valid.settled)
    others = [name for name in able.names if name != options.method]
    advice = f" These values of {flag('method')} do apply: {', '.join(others)}." * bool(others)
    # A method that suits the game was passed over only for an option that it does not take.
    fitting = [row for family in families for row in _sought(family, options)]
    fitting = [row for row in fitting if row.name in valid.names]
    limit = next((reason for reason in reasons if isinstance(reason, TooLargeError)), None)
    if fitting and not limit and (extra := sorted(options.demands - fitting[0].options)):
        where = f"the method {fitting[0].name!r}" if others or options.method else "this game"
        return UnsupportedError(f"{flag(extra[0])} ({extra[0]}) does not apply to {where}.{advice}")
    if not reasons:
        named = " with ".join(map(flag, sorted(options.demands)))
        return UnsupportedError(f"No method that was asked for takes {named}.{advice}")
    reason = limit or reasons[0]
    method = f"method {options.method!r}" if options.method else "usual method"
    if options.concept not in (None, NASH) and not options.method:
        method = f"concept {options.concept!r}"
    return type(reason)(f"The {method} does not apply. {reason}{advice}")


def _misnamed(families: Families, options: Options, valid: Listed) -> InputError | None:
    rows = [row for family in families for row in family.methods()]
    if options.method not in (None, *(row.name for row in rows)):
        return unknown_name("method for this game", options.method, valid.names)
    if options.concept not in (None, *(row.concept for row in rows)):
        concepts = dict.fromkeys(row.concept for row in valid.methods)
        return unknown_name("concept for this game", options.concept, concepts)
    if options.method and not any(any(_sought(family, options)) for family in families):
        found = concept_of(families, options.method)
        return InputError(
            f"The method {options.method!r} finds the concept {found!r}, not {options.concept!r}."
        )
    return None
