"""Take an answer that is a Python object, ours or a peer's, as a claim to be judged."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral, Real
from typing import Any, TypeVar

from lpgames.catalog.table import TableGame, is_plain_count
from lpgames.core.claims import ONLY_SITUATION, Claim, Strategy
from lpgames.core.rules import Rules
from lpgames.errors import InputError
from lpgames.formats.claim_sheets import SITUATIONS, is_claim_header, owners, read_records
from lpgames.formats.openspiel import OpenSpielGame
from lpgames.formats.openspiel_policies import (
    claim_from_policies,
    claim_from_policy,
    claim_from_table,
    is_policy_object,
)
from lpgames.formats.process_answers import is_process, process_claim
from lpgames.formats.profiles import Profiles
from lpgames.formats.sheets import Sheet, column_name
from lpgames.formats.table_answers import table_claim
from lpgames.formats.wide_answers import is_wide_header, read_wide
from lpgames.game import Game

Answer = TypeVar("Answer")


def claim_from_object(game: Game, answer: Any, player: int | None) -> Claim:
    """Make a claim. `player` owns a strategy that does not say whose it is.

    Parameters
    ----------
    answer
        A solution; one strategy a player, in a sequence or by player index; one strategy; values
        by state; a correlated strategy, by tuple or as a policy's ``joint``; a DataFrame with a
        file's columns; one array of probabilities a player; OpenSpiel's policies; or whatever
        `process_claim` or `table_claim` takes.
    """
    pandas = sys.modules.get("pandas")  # Nobody holds a DataFrame before pandas is imported.
    if isinstance(answer, Claim):
        return answer
    if pandas and isinstance(answer, pandas.DataFrame):
        return _from_frame(game, answer, player)
    if pandas and isinstance(answer, pandas.Series):
        answer = answer.to_dict()
    if is_policy_object(answer):
        return claim_from_policy(game, answer)
    if isinstance(answer, list | tuple) and answer and all(map(is_policy_object, answer)):
        return claim_from_policies(game, answer)
    if hasattr(answer, "__array__") and isinstance(answer, Mapping):
        return Claim(values=answer)  # A solution's own values by state.
    if hasattr(answer, "certificate"):
        answer = answer.policy
    if (joint := getattr(answer, "joint", None)) is not None:
        return Claim(joint=joint)
    if is_process(game) and (claim := process_claim(game, answer)):
        return claim
    if isinstance(game, TableGame) and (claim := table_claim(game, answer, player)):
        return claim
    if isinstance(answer, Mapping):
        return _from_mapping(game, answer, player)
    if isinstance(answer, Iterable) and not isinstance(answer, str | bytes):
        return _from_items(game, list(answer), player)
    raise _unknown(answer)


def only_answer(answers: Sequence[Answer]) -> Answer:
    """Give the one answer of a list that must not hold several."""
    if len(answers) > 1:
        raise InputError(
            f"There are {len(answers):,} answers here. Check them one at a time, or give their "
            "file to `lpgames verify`."
        )
    return answers[0]


def _unknown(answer: object) -> InputError:
    return InputError(
        "Expected a policy, a strategy, values by state, a DataFrame, a path, one array a player "
        f"or an OpenSpiel policy. Found {answer!r:.60}."
    )


def claims_in_columns(game: Game, sheet: Sheet, player: int | None) -> list[Claim]:
    """Read a sheet with named columns, or with one for each action. Any other holds no claim."""
    if records := sheet.records(is_claim_header):
        return read_records(game, records, player)
    records = sheet.records(is_wide_header)
    return [claim] if records and (claim := read_wide(game, records, player)) else []


def _from_frame(game: Game, frame: Any, player: int | None) -> Claim:
    if is_plain_count(frame.index) and is_plain_count(frame.columns):
        return claim_from_object(game, frame.to_numpy(), player)
    names = {column_name(str(name)) for name in frame.columns}
    if not names & {"player", "player_1", *SITUATIONS}:  # The index holds the situations.
        frame = frame.set_axis(frame.index.astype(object))
        if is_process(game) and names & {"action", "value"} and "probability" not in names:
            frame = frame.rename_axis("state")
    if not (claims := claims_in_columns(game, Sheet.of_frame(frame), player)):
        raise InputError(
            "Expected the columns player, infoset, action, probability; state, value; or a column "
            "for each action."
        )
    return only_answer(claims)


def _first(mapping: Mapping[Any, Any]) -> tuple[Any, Any]:
    """Look at one entry only, since a large strategy builds its entries on demand."""
    return next(((key, mapping[key]) for key in mapping), (None, None))


def _from_mapping(game: Game, answer: Mapping[Any, Any], player: int | None) -> Claim:
    key, entry = _first(answer)
    if not answer:
        return Claim()
    names = list(Rules(game).player_names)
    if all(names.count(owner) == 1 for owner in answer) and _is_strategy(game, entry):
        return Claim({names.index(who): _strategy(game, own) for who, own in answer.items()})
    if isinstance(game, OpenSpielGame) and game.hides and isinstance(entry, Integral | str):
        return claim_from_table(game, {name: [(action, 1)] for name, action in answer.items()})
    if isinstance(entry, Real):
        if isinstance(game, TableGame) and isinstance(key, tuple):
            return Claim(joint=answer)
        if not isinstance(game, TableGame):
            return Claim(values=answer)
    if isinstance(key, Integral) and _is_strategy(game, entry):
        return Claim({int(owner): _strategy(game, strategy) for owner, strategy in answer.items()})
    if isinstance(key, str) and _is_openspiel_entry(game, entry):
        return claim_from_table(game, answer)
    if not (players := owners(game, player)):
        return Claim(problems=("The strategy does not say whose it is. Give one a player.",))
    return Claim(dict.fromkeys(players, _strategy(game, answer)))


def _is_strategy(game: Game, entry: object) -> bool:
    """Tell a whole strategy from the probabilities at one situation."""
    return isinstance(entry, Mapping) and (
        isinstance(game, TableGame) or not isinstance(_first(entry)[1], Real)
    )


def _is_openspiel_entry(game: Game, entry: object) -> bool:
    if isinstance(game, OpenSpielGame):
        return not isinstance(entry, str) and (game.hides or not isinstance(entry, Mapping))
    return isinstance(entry, list)


def _strategy(game: Game, strategy: Any) -> Strategy:
    """Allow a table's strategy to be just its probabilities, by label."""
    if not isinstance(strategy, Mapping):
        raise _unknown(strategy)
    bare = isinstance(game, TableGame) and isinstance(_first(strategy)[1], Real)
    return {ONLY_SITUATION: strategy} if bare else strategy


def _from_items(game: Game, items: list[Any], player: int | None) -> Claim:
    if items and all(isinstance(item, Real) for item in items):
        items = [items]
    first = (player or 0) if len(items) == 1 else 0
    given = {owner: item for owner, item in enumerate(items, first) if item is not None}
    if all(isinstance(item, Mapping) for item in given.values()):
        return Claim({owner: _strategy(game, strategy) for owner, strategy in given.items()})
    if not all(
        isinstance(item, Iterable) and not isinstance(item, Mapping) for item in given.values()
    ):
        raise _unknown(items)
    mixes = {owner: list(item) for owner, item in given.items()}
    if any(
        isinstance(number, Iterable) and not isinstance(number, str)
        for mix in mixes.values()
        for number in mix[:1]
    ):
        return _from_items(game, only_answer(list(mixes.values())), player)
    return Profiles(game).from_arrays(mixes)
