"""What a report says: the game, the answer and the certificate, and a small table's analysis."""

import inspect
import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import numpy as np
import pandas as pd

from lpgames.catalog.table import TableGame
from lpgames.core.display import as_html, cell_text, left_out, player_text, value_text
from lpgames.core.numbers import Number
from lpgames.core.options import Options
from lpgames.core.parameters import parameters_of
from lpgames.core.rules import Rules
from lpgames.driver.solving import solve
from lpgames.errors import CertificationError, UnsupportedError
from lpgames.families.trees.solve.normal_form import small_table
from lpgames.formats.documents import as_typed, payoff_text
from lpgames.formats.loading import source_of
from lpgames.formats.provenance import describe_settings
from lpgames.formats.sections import Outcome, Section
from lpgames.formats.tabulating import strategy_columns
from lpgames.formats.unfolding import game_title
from lpgames.game import Game
from lpgames.solution import Solution

MOST_CELLS = 900
"""A larger payoff table is neither shown nor analysed."""

MOST_ROWS = 500
"""Other tables are cut here, but for a workbook."""

_MOST_PLANS = 12
_LONGEST_VALUE = 40
_MOST_ENUMERATED = 100
_MOST_SITUATIONS_IN_A_WORKBOOK = 10_000


def report_title(solution: Solution) -> str:
    """Name a game by its own title, by its file, or by its class."""
    game, source = solution.game, source_of(solution.game)
    named = Rules(game).title or (
        source and (Path(source.name).name if source.path else source.name)
    )
    return named or game_title(game).partition(" ")[0] or "A game"


def report_sections(solution: Solution, ending: str) -> list[Section]:
    """Build the sections for a file with this ending."""
    situations = sum(map(len, solution.policy))
    sections = [_answer(solution), *_game_sections(solution)]
    sections += _strategy_sections(solution, situations, workbook=ending == ".xlsx")
    if ending == ".html":
        for name, draw in solution.figures.items():
            if name != "convergence" or situations <= MOST_ROWS:  # It runs every method again.
                with suppress(UnsupportedError):
                    sections.append(Section("Figure", figure=draw()))
                    break
    return [*sections, _certificate(solution)]


def with_certificate(page: str, solution: Solution) -> str:
    """Put the result and its certificate at the foot of a family's own page."""
    head, end, tail = page.rpartition("</body>")
    foot = as_html([*_answer(solution).notes, *_certificate(solution).notes])
    return f"{head}{foot}{end}{tail}" if end else page + foot


def _certificate(solution: Solution) -> Section:
    lines = [line.strip() for line in str(solution).splitlines()]
    return Section("Certificate", lines[len(solution.values) :])


def _player_names(game: Game) -> list[str]:
    rules = Rules(game)
    given = dict(enumerate(rules.player_names))
    return [given.get(player) or f"Player {player + 1}" for player in range(rules.players)]


def _answer(solution: Solution) -> Section:
    rules = Rules(solution.game)
    known: Sequence[Number] = solution.exact or solution.values
    measure, notes = "Cost" if rules.minimizes else "Value", []
    for name, value in zip(_player_names(solution.game), known, strict=True):
        brief = value if len(value_text(value)) < _LONGEST_VALUE else float(value)
        whose = f" for {name}" * (len(known) > 1)
        notes.append(f"{measure}{whose}: {value_text(brief)} {rules.unit}".rstrip())
    sought = "optimal play" if len(known) == 1 else "a Nash equilibrium"
    sought = sought if solution.concept == "nash" else f"the concept {solution.concept!r}"
    notes.append(f"This is the result of solving for {sought}.")
    settings = describe_settings(solution.game, solution.options)
    if "position" in settings:
        notes.append(f"Play starts from {settings['position']}.")
    if "preferences" in settings:
        rows = "; ".join(map(", ".join, settings["preferences"]))
        notes.append(f"Each player weighs the payoffs by a row of these preferences: {rows}.")
    return Section("Result", notes)


def _game_sections(solution: Solution) -> Iterator[Section]:
    game, options, notes = solution.game, solution.options, []
    if not (traits := Rules(game).traits).explicit:
        described = inspect.getdoc(type(game)) or ""
        if not described.startswith(f"{type(game).__name__}("):  # A dataclass's stand-in.
            notes += [
                " ".join(text.replace("`", "").split()) for text in described.split("\n\n")[:2]
            ]
            notes = [text for text in notes if text and "---" not in text]
    if settings := {k: v for k, v in parameters_of(game).items() if k != "title" and v != ""}:
        listed = (f"{name} = {_setting_text(v)}" for name, v in settings.items() if v is not None)
        notes.append(f"Parameters: {'; '.join(listed)}.")
    table = None if options.position is not None else small_table(game, _MOST_PLANS)
    if table is None or table.players < 2:
        yield from [Section("The game", notes)] * bool(notes)
    elif math.prod(shape := table.payoffs.shape[1:]) > MOST_CELLS:
        size = " x ".join(f"{count:,}" for count in shape)
        yield Section("The game", [f"The {size} table is too large to show."])
    else:
        if not traits.table and any("; " in label for own in table.labels for label in own):
            notes.append("A strategy here is a whole plan: a move wherever the plan can lead.")
        table = replace(table, player_names=tuple(_player_names(game)))
        # The players' choices follow the payoffs only if nothing else binds or moves them.
        free = not options.lock and options.preferences is None
        yield from _table_sections(table, notes, Rules(game).sign, free=free)


def _setting_text(value: object) -> str:
    if isinstance(value, tuple | list):
        return ", ".join(map(_setting_text, value))
    return payoff_text(value) if isinstance(value, Fraction) else cell_text(value)


def _table_sections(
    table: TableGame, notes: list[str], sign: int, *, free: bool
) -> Iterator[Section]:
    names, exact = table.player_names, table.fractions
    best = [(own == own.max(axis, keepdims=True)) & free for axis, own in enumerate(exact)]
    cells = np.empty(exact.shape[1:], dtype=object)
    for cell in np.ndindex(cells.shape):
        replies = [bool(own[cell]) for own in best]
        cells[cell] = Outcome(
            [payoff_text(sign * own[cell]) for own in exact], replies, all(replies)
        )
    amounts = "payoffs" if sign > 0 else "costs"
    notes = [*notes, f"Each cell has the {amounts} of {', then '.join(names)}."]
    removed, dominance = _dominance(table) if free else ([], Section(""))
    if free:
        notes.append(
            "A star marks a best reply. A cell with a star for every player is an equilibrium in "
            f"pure strategies, and there {_how_many(int(np.all(best, axis=0).sum()))}."
        )
    if table.players == 2:
        rows, columns = ({name for who, name in removed if who == player} for player in (1, 2))
        frame = pd.DataFrame(cells, index=table.labels[0], columns=table.labels[1])
        notes += ["Dominated strategies are struck out."] * bool(removed)
        yield Section("The game", notes, frame, players=names, struck=(rows, columns))
    else:
        frame = strategy_columns(table).set_axis(names, axis=1)
        frame.insert(table.players, amounts, cells.ravel(), allow_duplicates=True)
        yield Section("The game", notes, frame)
    if free:
        yield dominance
        if table.players == 2:
            yield _equilibria(table, sign)


def _how_many(count: int) -> str:
    return {0: "is none", 1: "is one"}.get(count, f"are {count:,}")


def _dominance(table: TableGame) -> tuple[list[tuple[int, str]], Section]:
    """List the removed strategies with their players' numbers, and explain the removals."""
    title = "Dominated strategies"
    try:
        solution = solve(table, Options(concept="dominance"))
    except (UnsupportedError, CertificationError) as error:
        return [], Section(title, [f"These were not worked out. {error}"])
    removed = [(row["player"], row["strategy"]) for row in solution.details["removed"]]
    if not removed:
        return [], Section(title, ["No strategy is strictly dominated, even by a mix."])
    note = (
        "Each of these does worse than another strategy or a mix, by at least the margin, against "
        "all that the earlier rounds left. No Nash equilibrium plays it."
    )
    return removed, Section(title, [note], _named(solution.overview["Removed"](), table))


def _equilibria(table: TableGame, sign: int) -> Section:
    title = "Nash equilibria"
    if table.payoffs[0].size > _MOST_ENUMERATED:
        return Section(title, ["They are not listed for a table of this size."])
    try:
        found = solve(table, Options(all_equilibria=True)).details["equilibria"]
    except (UnsupportedError, CertificationError) as error:
        return Section(title, [f"They are not listed. {error}"])
    rows = [
        (
            *map(_mix_text, one["exact_strategies"]),
            *(as_typed(sign * Fraction(value)) for value in one["exact"]),
        )
        for one in found
    ]
    measure = "value" if sign > 0 else "cost"
    names = table.player_names
    columns = [*(f"{name} plays" for name in names), *(f"{name}'s {measure}" for name in names)]
    note = "There is exactly one."
    if len(found) > 1:
        note = f"There are {len(found):,} extreme ones. Any other is a mix of some of them."
    return _cut(Section(title, [note], pd.DataFrame(rows, columns=columns, dtype=object)))


def _mix_text(mix: dict[str, str]) -> str:
    shares = (f"{name} ({cell_text(Fraction(share))})" for name, share in mix.items())
    return ", ".join(shares if len(mix) > 1 else mix)


def _strategy_sections(solution: Solution, situations: int, *, workbook: bool) -> list[Section]:
    """Give the overview, and the whole tables where it falls short and they are not too long."""
    frames = {title: build() for title, build in solution.overview.items()}
    falls_short = not frames or "values" in solution.tables
    if situations <= (_MOST_SITUATIONS_IN_A_WORKBOOK if workbook else MOST_ROWS * falls_short):
        frames |= {f"Full {name}": build() for name, build in solution.tables.items()}
    sections = [
        Section(title, left_out(frame), _named(frame, solution.game))
        for title, frame in frames.items()
        if len(frame)
    ]
    return sections if workbook else list(map(_cut, sections))


def _named(frame: pd.DataFrame, game: Game) -> pd.DataFrame:
    """Put the players' names in place of their numbers."""
    if "player" not in frame.columns or not any(Rules(game).player_names):
        return frame
    names: dict[object, str] = {}
    for player, name in enumerate(_player_names(game)):
        names[player + 1] = names[player_text(Rules(game).player_names, player)] = name
    return frame.assign(player=frame["player"].map(lambda number: names.get(number, number)))


def _cut(section: Section) -> Section:
    if section.frame is None or len(section.frame) <= MOST_ROWS:
        return section
    note = f"These are the first {MOST_ROWS:,} of {len(section.frame):,} rows."
    return replace(section, notes=[*section.notes, note], frame=section.frame.head(MOST_ROWS))
