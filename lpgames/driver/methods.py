"""Read the table of methods: which apply, which to run, and why the others do not."""

from collections import Counter
from collections.abc import Iterator, Sequence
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
        # What is declared may rule the family out, and spare it a walk.
        rows = _suited(rows, families.problem.rules.traits, reasons)
        try:
            rows = rows and _suited(rows, family.traits(), reasons)
        except NotApplicableError as error:
            reasons.append(error)
            continue
        if chosen := rows and (rows[:1] if options.method else family.defaults(rows, options)):
            return Choice(family, chosen)
    return reasons


def _sought(family: AnyFamily, options: Options) -> Iterator[Method[Any]]:
    concept = options.concept or (None if options.method else NASH)
    for row in family.methods():
        if options.method in (None, row.name) and concept in (None, row.concept):
            yield row


def _suited(
    rows: Sequence[Method[Any]], traits: Traits, reasons: list[UnsupportedError]
) -> list[Method[Any]]:
    judged = [(row, row.refuses(traits)) for row in rows]
    reasons += [reason for _, reason in judged if reason]
    return [row for row, reason in judged if not reason]


def valid_methods(families: Families) -> Listed:
    """List the methods that run or name a size limit, within about a second."""
    rules = families.problem.rules
    traits, walk = rules.traits, rules.traits.explicit
    # A declaration with gaps cannot stand in for a walk.
    gaps = (traits.hidden, traits.simultaneous, traits.players == 1 or traits.constant_sum)
    declared = rules.declared is not None and None not in gaps
    if not walk and not (declared and traits.nodes):
        found = take_sample(rules.game, most_moves=300) if declared else survey(rules.game)
        traits = replace(traits, nodes=max(traits.nodes, found.games_at_least))
        if not declared:
            walk = isinstance(found, Census) or found.estimated_games < _GAMES_WORTH_A_WALK
            traits = found.witnessed(traits)
    methods = []
    for family in families:
        rows = _suited(family.methods(), traits, [])
        try:
            methods += _suited(rows, family.traits(), []) if rows and walk else rows
        except (NotApplicableError, TooLargeError):
            continue
    return Listed(methods, settled=walk or declared)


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
    commonest = Counter(map(str, reasons)).most_common(1)[0][0]
    reason = limit or next(reason for reason in reasons if str(reason) == commonest)
    opening = f"The method {options.method!r} does not apply. " * bool(options.method)
    return type(reason)(f"{opening}{reason}{advice}")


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
