"""Read answers from files, in our formats or as the peers print them, as claims to be judged.

An absent or unrecognisable file is bad input. A file that is recognised but malformed becomes a
claim with problems, and so a failed check.
"""

import ast
import json
import math
import re
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from lpgames.catalog.table import TableGame
from lpgames.core.claims import Claim, Strategy
from lpgames.core.numbers import Number
from lpgames.core.progress import log
from lpgames.core.rules import player_count
from lpgames.core.strategies import LARGEST_ROUNDING
from lpgames.errors import InputError, flag
from lpgames.formats.answers import claim_from_object, claims_in_columns, only_answer
from lpgames.formats.claim_sheets import holds_values, is_claim_header
from lpgames.formats.lp_solutions import is_lp_solution, read_lp_solution
from lpgames.formats.openspiel_policies import claim_from_table, table_in
from lpgames.formats.process_answers import is_process
from lpgames.formats.profiles import Profiles
from lpgames.formats.saved import EQUILIBRIA, answer_files
from lpgames.formats.sheet_numbers import NumberReader, is_numeral
from lpgames.formats.sheets import DELIMITERS, Sheet
from lpgames.formats.table_answers import correlated_matrix, is_pure_profile
from lpgames.formats.texassolver import claim_from_dump, is_dump
from lpgames.formats.text import bounded_number, counted, located
from lpgames.game import Game

_GAMBIT_LINE = re.compile(rf'"?NE"?(?: *+([{DELIMITERS}])| |$)', re.IGNORECASE)
_DICTIONARY = re.compile(r"\s*+[\[(]?\s*+\{")
_NUMPY_NUMBER = re.compile(r"np\.(?:float|int)\d+\(([^()]*)\)")
_FOREIGN_WORD = re.compile(r"\b(?!array\b|Out\b|dtype\b|float\d|int\d)[A-Za-z]")
_ARRAY = re.compile(r"(?<!\w)\[([^\[\]]*+)\]")  # Not the 3 of a notebook's Out[3].


def read_claims(
    game: Game, paths: Sequence[str | Path], *, player: int | None = None
) -> list[Claim]:
    """Read files that each hold whole answers, or that together hold one.

    Parameters
    ----------
    paths
        Strategies, values or a correlated strategy as CSV; Gambit's ``NE`` lines; Nashpy's arrays
        as printed; a saved OpenSpiel policy; or a folder that ``solve --out`` wrote. With one file
        a player, a file that does not say whose it is belongs to the player in the same place.
    player
        The index of the player whose strategy it is, for a file that does not say.

    Returns
    -------
    list of Claim
        One, unless a file lists several equilibria.
    """
    files = list(answer_files(paths))
    if [path.suffix for path in files] == [".zarr"]:
        from lpgames.formats.poker_stores import claim_from_store

        table = files[0].with_suffix(".csv")
        in_folder = Path(paths[0]) != files[0] and table.exists()
        first_street = read_claim(game, [table]) if in_folder else Claim()
        return [claim_from_store(game, files[0], first_street)]
    sheets = [Sheet.open(path) for path in files]
    if not sheets:
        raise InputError("Expected a file of strategies or values, such as strategy.csv.")
    lists = [sheet for sheet in sheets if Path(sheet.path).name == EQUILIBRIA]
    parts = [sheet for sheet in sheets if sheet not in lists]
    listed = [claim for sheet in lists for claim in _claims_in(game, sheet, player)]
    if len(parts) <= 1 or all(is_lp_solution(sheet.path, sheet.text) for sheet in parts):
        return listed + [claim for sheet in parts for claim in _claims_in(game, sheet, player)]
    by_place = len(parts) == player_count(game) and not any(map(_holds_values, parts))
    found = []
    for place, sheet in enumerate(parts):
        if len(claims := _claims_in(game, sheet, place if by_place else player)) > 1:
            raise InputError(f"{sheet.path} holds {len(claims):,} answers, so check it on its own.")
        found += claims
    return [*listed, _joined(game, [sheet.path for sheet in parts], found)]


def read_claim(game: Game, paths: Sequence[str | Path], *, player: int | None = None) -> Claim:
    """Read files that hold one answer; see `read_claims`."""
    return only_answer(read_claims(game, paths, player=player))


def as_claim(game: Game, answer: Any, *, player: int | None = None) -> Claim:
    """Make a claim of a path, several paths, or anything that `claim_from_object` takes.

    >>> from lpgames.catalog.table import as_table
    >>> as_claim(as_table([[3, -1], [-2, 1]]), ([1, 0], [0.5, 0.5])).strategies[1]
    {'': {'1': 0.5, '2': 0.5}}
    """
    if paths := paths_in(game, answer):
        return read_claim(game, paths, player=player)
    return claim_from_object(game, answer, player)


def paths_in(game: Game, answer: Any) -> Sequence[str | Path]:
    """Give the files that an answer names. There are none if it is the answer itself."""
    if isinstance(game, TableGame) and is_pure_profile(game, answer):
        return ()
    paths = answer if isinstance(answer, list | tuple) else [answer]
    return paths if all(isinstance(path, str | Path) for path in paths) else ()


def _holds_values(sheet: Sheet) -> bool:
    records = sheet.records(is_claim_header)
    return records is not None and holds_values(records)


def _claims_in(game: Game, sheet: Sheet, player: int | None) -> list[Claim]:
    text = sheet.text
    if is_lp_solution(sheet.path, text):
        return [read_lp_solution(game, sheet.path, text)]
    if _DICTIONARY.match(text):
        if isinstance(answer := _literal(sheet), dict) and {"values", "method"} <= answer.keys():
            raise InputError(
                f"{sheet.path} is a summary, which holds nothing to judge. "
                f"Give the strategy.csv that `solve {flag('out')}` writes."
            )
        if is_dump(answer):
            return [claim_from_dump(game, answer, sheet.path)]
        if not _may_be_answer(game, answer):
            raise InputError(
                f"{sheet.path} holds a dictionary, but no strategy or values for this game."
            )
        return [claim_from_object(game, answer, player)]
    if claims := claims_in_columns(game, sheet, player):
        return claims
    if table := table_in(text):
        return [claim_from_table(game, table)]
    claims = list(_gambit_claims(game, sheet)) or list(_array_claims(game, sheet, player))
    if not claims:
        raise sheet.error(
            1,
            "expected a header such as player,infoset,action,probability or state,value; "
            "a column of probabilities for each action; Gambit's NE lines; "
            "Nashpy's arrays; or an OpenSpiel policy",
        )
    log.info("Read %s: %s.", sheet.path, counted(len(claims), "answer"))
    return claims


def _literal(sheet: Sheet) -> Any:
    """Read a dictionary, as JSON or as Python prints it. Neither way runs code."""
    try:
        if sheet.text.lstrip("[({ \t\n").startswith("'"):
            return ast.literal_eval(_NUMPY_NUMBER.sub(r"\1", sheet.text.strip()))
        return json.loads(sheet.text)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError) as error:
        line = getattr(error, "lineno", None) or 1
        raise sheet.error(line, "expected a dictionary, as JSON or as Python prints it") from None


def _may_be_answer(game: Game, answer: Any) -> bool:
    """Tell a saved answer from any other dictionary, such as a program's settings."""
    if not isinstance(answer, dict):
        return all(
            own is None or _may_be_answer(game, own) for own in answer if not isinstance(own, str)
        )
    if not answer or answer.keys() <= {"sigma", "v"} or all(isinstance(key, int) for key in answer):
        return bool(answer)
    if isinstance(game, TableGame):
        known = {"", "start", *(name for own in game.labels for name in own)}
        return any(key in known or isinstance(key, tuple) for key in answer)
    if is_process(game):
        return not set(map(str, answer)).isdisjoint(map(str, game.states))
    entries = list(answer.values())
    if all(isinstance(entry, dict) for entry in entries):
        return all(isinstance(p, int | float) for entry in entries for p in entry.values())
    return any(
        all(isinstance(e, kind) for e in entries) for kind in (list | tuple, int | float, str)
    )


def _gambit_claims(game: Game, sheet: Sheet) -> Iterator[Claim]:
    # Each line is split on its own, so that no damaged answer is lost among the skipped lines.
    lines = [(n, text) for n, raw in enumerate(sheet.text.split("\n"), 1) if (text := raw.strip())]
    tagged = {
        line: (mark, [cell.strip(' "') for cell in text.split(mark)[1:]])
        for line, text in lines
        if (tag := _GAMBIT_LINE.match(text)) and (mark := tag[1] or " ")
    }
    if 0 < len(tagged) < len(lines):
        log.info("Skipped %s without the tag NE.", counted(len(lines) - len(tagged), "line"))
    profiles = Profiles(game)
    for line, (mark, cells) in tagged.items():
        while cells and not cells[-1]:
            cells.pop()
        try:
            numbers = list(map(NumberReader(cells.copy, mark).read, cells))
        except InputError as error:
            yield Claim(problems=(located(sheet.path, line, error),))
            continue
        claim = profiles.from_line(numbers)
        problems = (located(sheet.path, line, problem) for problem in claim.problems)
        yield Claim(claim.strategies, problems=tuple(problems))


def _array_claims(game: Game, sheet: Sheet, player: int | None) -> Iterator[Claim]:
    found = _ARRAY.findall(_NUMPY_NUMBER.sub(r"\1", sheet.text))
    arrays = [array.replace(",", " ").split() for array in found]
    if not any(is_numeral(words[0]) for words in arrays if words):
        return
    profiles, players = Profiles(game), player_count(game)
    if _FOREIGN_WORD.search(_ARRAY.sub("", sheet.text)) and not all(map(_is_mix, arrays)):
        return  # Brackets in prose, a log or a program's settings.
    if isinstance(game, TableGame) and re.match(r"\s*(?:array\()?\[\[", sheet.text):
        with suppress(InputError):
            cells = [list(map(bounded_number, words)) for words in arrays]
            if claim := correlated_matrix(game, cells):
                yield claim
                return
    for first in range(0, len(arrays), players):
        try:
            mixes = [list(map(bounded_number, words)) for words in arrays[first : first + players]]
        except InputError as error:
            shortened = any("..." in words for words in arrays)
            hint = " NumPy shortens long arrays: print array.tolist()." if shortened else ""
            yield Claim(problems=(f"{sheet.path}: {error}.{hint}",))
            continue
        yield profiles.from_arrays(dict(enumerate(mixes, (player or 0) if len(arrays) == 1 else 0)))


def _is_mix(words: list[str]) -> bool:
    try:
        return abs(float(sum(map(bounded_number, words))) - 1) <= LARGEST_ROUNDING
    except InputError:
        return "..." in words


def _joined(game: Game, paths: Sequence[str | Path], claims: Sequence[Claim]) -> Claim:
    """Put the parts of one answer together. No part may be given twice."""
    strategies: dict[int, Strategy] = {}
    values: dict[Hashable, Number] = {}
    sources: dict[str, str | Path] = {}
    problems = [problem for claim in claims for problem in claim.problems]
    for path, claim in zip(paths, claims, strict=True):
        strategies.update(claim.strategies)
        parts = [f"a strategy for player {player + 1}" for player in claim.strategies]
        parts += ["a correlated strategy"] * bool(claim.joint)
        problems += [f"Both {sources[p]} and {path} hold {p}." for p in parts if p in sources]
        sources.update(dict.fromkeys(parts, path))
        for state, value in (claim.values or {}).items():
            if not math.isclose(values.setdefault(state, value), value, rel_tol=1e-12):
                problems.append(f"{path} gives {str(state)!r} another value than an earlier file.")
                break
    if values and not strategies and not all(claim.values for claim in claims):
        # A file with no rows is a strategy that lists nothing, and is judged as one.
        strategies = {player: {} for player in range(player_count(game))}
    return Claim(
        strategies,
        values or None,
        next((claim.joint for claim in claims if claim.joint), None),
        tuple(problems),
        tuple(note for claim in claims for note in claim.notes),
        value=next((claim.value for claim in claims if claim.value is not None), None),
    )
