"""Turn the many ways to give a policy into one."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

from lpgames.catalog import catalog_name
from lpgames.core.claims import Strategy
from lpgames.core.family import Problem
from lpgames.core.options import Options
from lpgames.core.parameters import create
from lpgames.core.policies import GivenPolicy
from lpgames.core.rules import Rules, player_count
from lpgames.driver.families import Families
from lpgames.driver.solving import solve
from lpgames.errors import InputError, unknown_name
from lpgames.formats.claims import read_claim
from lpgames.formats.user_code import load_object
from lpgames.game import Game


def built_in_policies(game: Game) -> Mapping[str, Callable[..., Any]]:
    """Give a game's named policies. The first family of a catalog game may add to them."""
    if catalog_name(game) is None:
        return Rules(game).policies
    return next(iter(Families(Problem(game)))).policies()


def resolve_policy(
    problem: Problem,
    policy: Any,
    parameters: Mapping[str, object] | None = None,
    *,
    against: Any = None,
) -> tuple[GivenPolicy, ...]:
    """Give one `GivenPolicy` a player.

    `parameters` are those of a built-in policy, and `against` is for all but the first player.
    """
    policies = _resolved(problem.game, policy, parameters)
    if against is not None:
        if len(policies) == 1:
            raise InputError("This game has one player, so there is nobody to play against.")
        policies = (policies[0], *_resolved(problem.game, against)[1:])
    solution = cache(partial(solve, problem.game, Options(position=problem.position)))

    def optimal(player: int) -> Strategy:
        return solution().policy[player]

    return tuple(
        dataclasses.replace(own, solve=partial(optimal, player))
        if own == GivenPolicy("optimal")
        else own
        for player, own in enumerate(policies)
    )


def _resolved(
    game: Game, policy: Any, parameters: Mapping[str, object] | None = None
) -> tuple[GivenPolicy, ...]:
    players = player_count(game)
    built_in = built_in_policies(game)
    if isinstance(policy, str) and policy in built_in:
        return (GivenPolicy(policy, function=_tuned(built_in[policy], parameters)),) * players
    if parameters:
        raise InputError("Only a game's built-in policies take parameters.")
    if isinstance(policy, str | Path):
        return _named(game, str(policy), players)
    if isinstance(policy, Mapping):
        return (GivenPolicy("mapping", strategy=policy),) * players
    if callable(policy):
        return (GivenPolicy(getattr(policy, "__name__", "function"), function=policy),) * players
    if isinstance(policy, Sequence) and len(policy) == players:
        return tuple(_resolved(game, own)[player] for player, own in enumerate(policy))
    raise InputError(
        "A policy is a name, a file, a mapping, a function of the state, or a list with one of "
        f"these for each of the {players} player(s). Found {policy!r:.60}."
    )


def _tuned(policy: Any, parameters: Mapping[str, object] | None) -> Any:
    """Change the fields of a built-in policy that is a dataclass."""
    if not parameters:
        return policy
    if not dataclasses.is_dataclass(policy):
        raise InputError("This policy has no parameters.")
    current = {f.name: getattr(policy, f.name) for f in dataclasses.fields(policy) if f.init}
    kind: Any = type(policy)
    return create(partial(kind, **current), parameters)


def _named(game: Game, name: str, players: int) -> tuple[GivenPolicy, ...]:
    if name in ("uniform", "optimal"):
        return (GivenPolicy(name),) * players
    if ".py:" in name:
        return _resolved(game, load_object(name))
    if not Path(name).suffix and not Path(name).exists():
        raise unknown_name("policy", name, ["uniform", "optimal", *built_in_policies(game)])
    claim = read_claim(game, [Path(name)])
    if claim.problems or not claim.strategies:
        raise InputError(claim.problems[0] if claim.problems else f"{name} holds no strategy.")
    if (last := max(claim.strategies)) >= players:
        raise InputError(f"{name} lists a player {last + 1}, and the game has {players}.")
    return tuple(GivenPolicy(name, claim.strategies.get(player, {})) for player in range(players))
