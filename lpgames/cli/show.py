"""``lpgames show``."""

import inspect
import re
import textwrap
from typing import Any

from lpgames.cli import arguments as shared
from lpgames.cli.terminal import print_json, say

_UNSETTLED = "The game is too large for a quick walk, which might rule out some of these methods."
_SECTION = re.compile(r"^(\w[\w ]*)\n-{3,}\n", re.MULTILINE)


def command(
    game: shared.GameName,
    parameters: shared.Parameters = None,
    labels: shared.Labels = None,
    as_json: shared.Json = False,
) -> None:
    """Describe a game: its rules, parameters, size and methods."""
    from lpgames.catalog import GAMES, game_class

    if game in GAMES and not parameters and _needs_parameters(game_class(game)):
        facts = _documentation(game_class(game))
    else:
        facts = _facts(shared.open_game(game, parameters, labels))
    if as_json:
        print_json(facts)
        return
    say(facts.pop("rules"))
    for heading, content in facts.items():
        if content:
            say(f"\n{heading.replace('_', ' ').capitalize()}", style="bold")
            say(textwrap.indent(_lines(content), "  "))


def _needs_parameters(game_class: type) -> bool:
    return any(p.default is p.empty for p in inspect.signature(game_class).parameters.values())


def _documentation(game_class: type) -> dict[str, Any]:
    rules, *rest = _SECTION.split(inspect.cleandoc(game_class.__doc__ or ""))
    sections = dict(zip(rest[::2], rest[1::2], strict=True))
    return {"rules": rules.strip(), "parameters": sections.get("Parameters", "").strip()}


def _facts(game: Any) -> dict[str, Any]:
    from lpgames.core.family import Problem
    from lpgames.core.parameters import parameters_of
    from lpgames.driver.families import Families
    from lpgames.driver.methods import valid_methods
    from lpgames.driver.policies import built_in_policies
    from lpgames.driver.size import game_size
    from lpgames.formats.provenance import parameter_texts

    problem, facts = Problem(game), _documentation(type(game))
    rules = problem.rules
    if rules.title is not None:  # A game from a file has no parameters of its own.
        facts = {"rules": rules.title or facts["rules"].splitlines()[0]}
    else:
        settings = parameter_texts(parameters_of(game))
        facts["settings"] = {name: text for name, text in settings.items() if text}
    valid = valid_methods(Families(problem))
    return facts | {
        "size": {"players": rules.players, **game_size(game)},
        "methods": valid.names,
        "note": "" if valid.settled else _UNSETTLED,
        "heuristics": list(rules.heuristics),
        "policies": list(built_in_policies(game)),
    }


def _lines(content: str | list[str] | dict[str, Any]) -> str:
    if isinstance(content, dict):
        return "\n".join(
            f"{name}: {value:,}" if isinstance(value, int) else f"{name}: {value}"
            for name, value in content.items()
        )
    return content if isinstance(content, str) else ", ".join(content)
