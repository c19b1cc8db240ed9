"""``lpgames search``."""

from typing import Annotated, Any

import typer

from lpgames.cli import arguments as shared
from lpgames.cli.terminal import print_json, say, warn
from lpgames.core.numbers import parse_number
from lpgames.errors import InputError


def command(
    game: shared.GameName,
    parameters: shared.Parameters = None,
    position: shared.Position = None,
    roll: shared.Roll = None,
    depth: Annotated[int | None, typer.Option(help="The plies to look ahead.")] = None,
    seconds: Annotated[
        float | None, typer.Option(help="Deepen for this long. With no other limit it is 5.")
    ] = None,
    heuristic: Annotated[
        str | None, typer.Option(help="One of the game's, monte-carlo, or my.py:function.")
    ] = None,
    method: Annotated[
        str | None,
        typer.Option(help="alpha-beta, minimax, expectiminimax, maxn, monte-carlo or mcts."),
    ] = None,
    cutoff: Annotated[
        str | None,
        typer.Option(metavar="my.py:function", help="Your test of a state and ply: guess here?"),
    ] = None,
    in_payoff_units: Annotated[
        bool,
        typer.Option("--in-payoff-units", help="Compare guesses directly with payoffs."),
    ] = False,
    payoff_range: Annotated[
        str | None, typer.Option(metavar="LEAST,MOST", help="What player 1 can get.")
    ] = None,
    memory: Annotated[
        int | None,
        typer.Option(metavar="MB", min=0, max=2**20, help="For the table: 1024, or 0 for none."),
    ] = None,
    replacement: Annotated[
        str | None, typer.Option(help="What a full table drops: deepest, always, lru or stop.")
    ] = None,
    no_ordering: Annotated[
        bool, typer.Option("--no-ordering", help="Make one pass, in the game's order of moves.")
    ] = False,
    pruning: Annotated[
        str | None, typer.Option(help="For expectiminimax: star1, star2 or none.")
    ] = None,
    playouts: Annotated[int | None, typer.Option(help="The random games to play.")] = None,
    seed: shared.Seed = None,
    as_json: shared.Json = False,
) -> None:
    """Find the best move in a game too large to solve."""
    from lpgames.api.search import best_move
    from lpgames.core.rules import Rules
    from lpgames.formats.user_code import is_code_reference, load_object
    from lpgames.search.settings import SAMPLING

    opened = shared.open_game(game, parameters)
    result = best_move(
        opened,
        position,
        roll=roll,
        depth=depth,
        seconds=seconds,
        heuristic=load_object(heuristic)
        if heuristic and is_code_reference(heuristic)
        else heuristic,
        method=method,
        cutoff=load_object(cutoff) if cutoff else None,
        in_payoff_units=in_payoff_units or None,
        payoff_range=_read_range(payoff_range),
        memory=memory and memory * 2**20,
        replacement=replacement,
        ordering=False if no_ordering else None,
        pruning=pruning,
        playouts=playouts,
        seed=seed,
    )
    if result.interrupted:
        warn("Interrupted. This is what the search had finished.")
    guessed = not (result.proven or (result.method in SAMPLING and not depth and not cutoff))
    if guessed and not heuristic and not Rules(opened).heuristic:
        warn("The game has no heuristic, so unfinished games count as level. Try --heuristic.")
    if as_json:
        print_json(result.summary())
    else:
        headline, _, rest = str(result).partition("\n")
        say(headline, style="bold")
        say(rest)


def _read_range(text: str | None) -> Any:
    if text is None:
        return None
    if text.count(",") != 1:
        raise InputError(f"Expected --payoff-range LEAST,MOST, found {text!r}.")
    return tuple(map(parse_number, text.split(",")))
