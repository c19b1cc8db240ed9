"""Write the reports, and their index."""

from collections.abc import Collection
from importlib import import_module
from pathlib import Path

import pandas as pd

from lpgames.core import progress
from lpgames.core.output import write_csv
from lpgames.errors import flag, unknown_name
from lpgames.formats.documents import write_text
from lpgames.reporting.figures import save_figure
from lpgames.studies.report import Report

STUDIES = ("poker", "push_fold", "convergence", "cant_stop", "cant_stop_play", "search", "sizes")


def all_reports() -> list[tuple[str, Report]]:
    """List every report with the name of its study."""
    return [
        (study, report)
        for study in STUDIES
        for report in import_module(f"lpgames.studies.{study}").REPORTS
    ]


def regenerate(folder: Path, *, only: Collection[str] = (), long_runs: bool = False) -> list[Path]:
    """Write all reports, or the studies and files that `only` names. Give the paths."""
    reports = all_reports()
    names = [*STUDIES, *(report.file for _, report in reports)]
    for name in only:
        if name not in names:
            raise unknown_name("study or report", name, names)
    written = []
    for study, report in reports:
        if only and study not in only and report.file not in only:
            continue
        if report.long_run and not long_runs:
            hint = f"{flag('long')} includes it"
            progress.log.info("Skipped %s (%s); %s.", report.file, report.long_run, hint)
            continue
        progress.log.info("Building %s", report.file)
        written.append(folder / report.file)
        if isinstance(built := report.build(), pd.DataFrame):
            write_csv(built, written[-1])
        else:
            save_figure(built, written[-1])
    write_text(index_text(), folder / "index.md")
    return [*written, folder / "index.md"]


def index_text() -> str:
    """Describe each report and the command that rebuilds it, in Markdown."""
    lines = [
        "# Reports",
        "",
        "`lpgames report` regenerates this folder. It skips the long runs unless given `--long`.",
        "",
        "| File | What it is | Command |",
        "|---|---|---|",
    ]
    for _, report in all_reports():
        about = f"{report.about} Long run: {report.long_run}." if report.long_run else report.about
        command = f"lpgames report --only {report.file}{' --long' if report.long_run else ''}"
        lines.append(f"| [{report.file}]({report.file}) | {about} | `{command}` |")
    return "\n".join(lines) + "\n"
