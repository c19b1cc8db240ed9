"""OpenSpiel's policies, as objects or saved, for a game opened as ``openspiel:NAME``.

They key probabilities by information-state string and action number, and do not say whose each
entry is. Walking the game supplies the players and the names. Nothing is filled in.
"""

import re
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from itertools import product
from numbers import Real
from typing import Any, TypeAlias

from lpgames.core.claims import Claim
from lpgames.core.rules import player_count
from lpgames.core.walking import without_garbage_collection
from lpgames.errors import InputError, TooLargeError
from lpgames.families.trees.model.protocol import MOST_NODES, TreeChecks
from lpgames.formats.openspiel import SIMULTANEOUS, TERMINAL, History, Moves, OpenSpielGame
from lpgames.formats.text import counted, excerpt
from lpgames.game import Game

Table: TypeAlias = Mapping[str, Any]
LookUp: TypeAlias = Callable[[Any, int], Any]
"""Gives the entry for OpenSpiel's state and a player, or None."""

_SERIALIZED = "TabularPolicy:"
_ENTRY = re.compile(r"(\d{1,9})=([^\s,]*)")
_PRINTED_ROW = re.compile(r":  (\d+=\S+(?: \d+=\S+)*+) *+(?:\n|\Z)")


def is_policy_object(answer: object) -> bool:
    """Tell whether this is one of OpenSpiel's policies, from Python or from C++."""
    return callable(getattr(answer, "action_probabilities", None))


def claim_from_policies(game: Game, policies: Sequence[Any]) -> Claim:
    """Take one policy object a player. What each says of the other players is passed over."""
    if len(policies) != player_count(game):
        raise InputError(f"Expected {player_count(game)} policies, one a player, or one for all.")
    claims = [claim_from_policy(game, policy) for policy in policies]
    return Claim(
        {p: claim.strategies[p] for p, claim in enumerate(claims) if p in claim.strategies},
        problems=tuple(problem for claim in claims for problem in claim.problems),
    )


def claim_from_policy(game: Game, policy: Any) -> Claim:
    """Take a policy object."""
    if hasattr(policy, "policy_table"):
        return claim_from_table(game, policy.policy_table())
    if hasattr(policy, "state_lookup"):
        rows = policy.action_probability_array.tolist()
        return claim_from_table(game, {key: rows[at] for key, at in policy.state_lookup.items()})

    def look_up(native: Any, player: int) -> Any:
        if player not in getattr(policy, "player_ids", [player]):
            return None
        try:
            if not native.is_simultaneous_node():
                return policy.action_probabilities(native)
            if not hasattr(policy, "get_state_policy"):
                return policy.action_probabilities(native, player)
            try:
                return policy.get_state_policy(native, player)
            except TypeError:  # Some C++ policies answer only by information state.
                return policy.action_probabilities(_key(native, player))
        except (LookupError, RuntimeError):  # How Python and C++ policies report a missing state.
            return None

    return _claim(game, look_up)


def claim_from_table(game: Game, table: Table) -> Claim:
    """Take probabilities by information-state string: pairs, a mapping or a row by number."""
    unused = dict.fromkeys(table)

    def look_up(native: Any, player: int) -> Any:
        unused.pop(key := _key(native, player), None)
        return table.get(key)

    claim = _claim(game, look_up)
    if claim.problems or not unused:
        return claim
    problem = (
        f"The policy has {counted(len(unused), 'information state')} that the game lacks, "
        f"such as {excerpt(str(next(iter(unused))))}."
    )
    return Claim(problems=(problem,))


def table_in(text: str) -> Table | None:
    """Read what a C++ tabular policy prints, or what its ``serialize`` gives.

    OpenSpiel's tutorial prints a Python policy as lines like ``0pb   p=[0.479 0.521]``.

    >>> table_in("0:  0=0.25 1=0.75\\n")
    {'0': [(0, 0.25), (1, 0.75)]}
    """
    if " p=[" in text:
        lines = [line.strip().rpartition(" p=[") for line in text.split("\n") if line.strip()]
        if all(mark and row.endswith("]") for _, mark, row in lines):
            rows = {key.strip(): row[:-1].replace(",", " ").split() for key, _, row in lines}
            table = {key: list(enumerate(map(_number, row))) for key, row in rows.items()}
            return table if len(table) == len(lines) else None
    if text.startswith(_SERIALIZED):
        parts = text.removeprefix(_SERIALIZED).split("<~>")
    elif len(parts := _PRINTED_ROW.split(text)) == 1 or parts.pop().strip():
        return None
    return {
        key: [(int(action), _number(chance)) for action, chance in _ENTRY.findall(row)]
        for key, row in zip(parts[::2], parts[1::2], strict=False)
    }


def _number(text: str) -> float | str:
    try:
        return float.fromhex(text) if "0x" in text else float(text)
    except (ValueError, OverflowError):
        return text  # The verifier reports it, with its place.


def _key(native: Any, player: int) -> str:
    kind = native.get_game().get_type()
    if kind.provides_information_state_string:
        return str(native.information_state_string(player))
    return str(native.observation_string(player) if kind.provides_observation_string else native)


@without_garbage_collection()
def _claim(game: Game, look_up: LookUp) -> Claim:
    if not isinstance(game, OpenSpielGame):
        raise InputError(
            "An OpenSpiel policy uses OpenSpiel's names and numbers. Check it against the game "
            "that it was made for, which openspiel:NAME opens."
        )
    strategies: dict[int, dict[Hashable, Any]] = {}
    for native, player, key in _situations(game):
        if (entry := look_up(native, player)) is None:
            continue
        if (mix := _by_name(entry, Moves(native, player))) is None:
            problem = (
                f"Player {player + 1} at {excerpt(_key(native, player))}: expected one "
                f"(action, probability) pair for each action, found {entry!r:.60}."
            )
            return Claim(problems=(problem,))
        strategies.setdefault(player, {})[key] = mix
    return Claim(strategies)


def _situations(game: OpenSpielGame) -> Iterator[tuple[Any, int, Hashable]]:
    """Give one of OpenSpiel's states for each player's each situation.

    This walks its states directly, which spares naming the moves at every node.
    """
    TreeChecks(game).refuse_if_hopeless()
    seen: set[tuple[int, Hashable]] = set()
    pending: list[tuple[History, Any]] = [((), game.native(()))]
    for _ in range(MOST_NODES):
        if not pending:
            return
        history, native = pending.pop()
        if (mover := native.current_player()) == TERMINAL:
            continue
        for player in range(game.players) if mover == SIMULTANEOUS else [mover] * (mover >= 0):
            key = native.information_state_string(player) if game.hides else history
            if (player, key) not in seen:
                seen.add((player, key))
                yield native, player, key
        if mover != SIMULTANEOUS:
            pending += [((*history, move), native.child(move)) for move in native.legal_actions()]
            continue
        for moves in product(*(native.legal_actions(p) or [0] for p in range(game.players))):
            pending.append(((*history, moves), game.native((*history, moves))))
    raise TooLargeError(f"This game has over {MOST_NODES:,} nodes, which is the limit.")


def _by_name(entry: Any, moves: Moves) -> dict[str, Any] | None:
    """Name an entry's actions. An illegal one is kept if it is played, so that the check fails."""
    try:
        pairs = list(entry.items() if isinstance(entry, Mapping) else entry)
        if pairs and isinstance(pairs[0], Real):
            pairs = list(enumerate(pairs))
        listed = {str(action): chance for action, chance in pairs}
    except (TypeError, ValueError):
        return None
    if len(listed) < len(pairs):
        return None
    if listed.keys() <= moves.named.keys() and not listed.keys() <= set(map(str, moves.numbers)):
        return listed
    names = {str(number): name for name, number in moves.named.items()}
    return {
        names.get(number, f"number {number}"): chance
        for number, chance in listed.items()
        if number in names or chance != 0
    }
