"""``lpgames solve``."""

from pathlib import Path
from typing import Annotated

import typer

from lpgames.cli import arguments as shared
from lpgames.cli.terminal import print_frame, print_json, say, warn


def command(
    game: shared.GameName,
    parameters: shared.Parameters = None,
    concept: shared.Concept = None,
    method: shared.Method = None,
    exact: shared.Exact = None,
    cross_check: Annotated[
        bool, typer.Option("--cross-check", help="Run every valid method and compare them.")
    ] = False,
    tolerance: shared.Tolerance = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write the CSV tables and summary.json.")
    ] = None,
    report: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write a report, as .html, .xlsx, .md or .tex."),
    ] = None,
    position: shared.Position = None,
    solver: Annotated[str | None, typer.Option(help="A cvxpy solver to try first.")] = None,
    all_equilibria: Annotated[
        bool, typer.Option("--all", help="List the equilibria of a small game.")
    ] = False,
    rationality: shared.Rationality = None,
    fit: Annotated[
        Path | None,
        typer.Option(metavar="COUNTS", help="For qre: estimate the rationality from this CSV."),
    ] = None,
    lock: shared.Lock = None,
    preferences: shared.Preferences = None,
    store: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Can't Stop: keep the table, and resume.")
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Can't Stop: run on a Dask cluster.")
    ] = None,
    memory: Annotated[
        int | None,
        typer.Option(metavar="MB", min=1, help="Memory cap: Can't Stop, hold'em and board games."),
    ] = None,
    confirmed: Annotated[bool, typer.Option("--yes", help="Allow a very long run.")] = False,
    seed: shared.Seed = None,
    plot: shared.Plot = None,
    figure: Annotated[str | None, typer.Option(help="Which figure --plot draws.")] = None,
    labels: shared.Labels = None,
    as_json: shared.Json = False,
) -> None:
    """Find optimal play, its value and a certificate."""
    from lpgames.api.solve import solve
    from lpgames.catalog.table import TableGame
    from lpgames.formats.documents import require_ending

    shared.require_run_folder(out, game, lock, fit)
    shared.require_figure_file(plot, game, lock, fit)
    shared.require_file(report, require_ending, game, lock, fit)
    solution = solve(
        shared.open_game(game, parameters, labels),
        concept=concept,
        method=method,
        exact=exact,
        cross_check=cross_check,
        tolerance=tolerance,
        position=position,
        solver=solver,
        all_equilibria=all_equilibria,
        rationality=rationality,
        fit=fit,
        lock=lock,
        preferences=shared.read_matrix(preferences),
        store=store,
        scheduler=scheduler,
        memory=memory and memory * 10**6,
        confirmed=confirmed,
        seed=seed,
    )
    # Files come first, so that a closed pipe cannot cost them.
    written = solution.save(out) if out else []
    if plot:
        from lpgames.reporting.figures import save_figure

        save_figure(solution.plot(figure), plot)
        written.append(plot)
    if report:
        from lpgames.api.report import write_report

        write_report(solution, report)
        written.append(report)
    if as_json:
        print_json(solution.summary())
    else:
        if type(solution.game) is TableGame:
            from lpgames.formats.payoff_tables import as_read

            for line in as_read(solution.game):  # So that a misreading would be seen.
                warn(line)
        say(solution)
        for title, build in solution.overview.items():
            print_frame(build(), title)
    if written:
        warn(f"Wrote {', '.join(map(str, written))}")
    if solution.interrupted:
        warn("Interrupted. This is what had been reached, and the certificate has its true gap.")
        raise typer.Exit(130)
