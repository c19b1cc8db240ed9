"""`write_report`: a solution as a document to hand to someone."""

from pathlib import Path

from lpgames.driver.report import report_sections, report_title, with_certificate
from lpgames.errors import InputError
from lpgames.formats.documents import require_ending, write_document, write_text
from lpgames.solution import Solution


def write_report(solution: Solution, path: str | Path) -> None:
    """Write the game, the answer and its certificate, in the format that the ending names.

    A small game also gets its payoff table with the best replies marked, its dominated strategies
    and its equilibria.

    Parameters
    ----------
    path
        ``.html`` for one offline page with the figure, ``.xlsx``, ``.md`` or ``.tex``.
    """
    if not isinstance(solution, Solution):
        raise InputError("Expected a solution. Solve the game first, with lpgames.solve.")
    ending = require_ending(path)
    if ending == ".html" and solution.page:
        write_text(with_certificate(solution.page(), solution), path)
    else:
        write_document(report_title(solution), report_sections(solution, ending), path)
