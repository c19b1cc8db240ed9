"""Take an answer that is a Python object, ours or a peer's, as a claim to be judged."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral, Real
from typing import Any, TypeVar

from lpgames.catalog.table import TableGame
from lpgames.core.claims import ONLY_SITUATION, Claim, Strategy
from lpgames.core.output import csv_text
from lpgames.errors import InputError
from lpgames.formats.claim_sheets import is_claim_header, owners, read_records
from lpgames.formats.openspiel import OpenSpielGame
from lpgames.formats.openspiel_policies import claim_from_policy, claim_from_table, is_policy_object
from lpgames.formats.profiles import Profiles
from lpgames.formats.sheets import Sheet
from lpgames.game import Game

Answer = TypeVar("Answer")


def claim_from_object(game: Game, answer: Any, player: int | None) -> Claim:
    """Make a claim. `player` owns a strategy that does not say whose it is.

    Parameters
    ----------
    answer
        A solution; one strategy a player, in a sequence or by player index; one strategy; values
        by state; a correlated strategy, by tuple or as a policy's ``joint``; a DataFrame with a
        file's columns; one array of probabilities a player; or an OpenSpiel policy.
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
    if hasattr(answer, "certificate"):
        answer = answer.policy
    if (joint := getattr(answer, "joint", None)) is not None:
        return Claim(joint=joint)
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


def _from_frame(game: Game, frame: Any, player: int | None) -> Claim:
    records = Sheet("The DataFrame", csv_text(frame)).records(is_claim_header)
    if records is None:
        raise InputError(
            "Expected the columns player, infoset, action, probability or state, value."
        )
    return only_answer(read_records(game, records, player))


def _first(mapping: Mapping[Any, Any]) -> tuple[Any, Any]:
    """Look at one entry only, since a large strategy builds its entries on demand."""
    return next(((key, mapping[key]) for key in mapping), (None, None))


def _from_mapping(game: Game, answer: Mapping[Any, Any], player: int | None) -> Claim:
    key, entry = _first(answer)
    if not answer:
        return Claim()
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
