"""Find the best move in a game that is too large to solve."""

from lpgames.core.numbers import Number
from lpgames.core.rolls import after_roll
from lpgames.core.rules import is_game, starting_state
from lpgames.driver.searching import search
from lpgames.errors import InputError
from lpgames.game import Game, State
from lpgames.search.result import SearchResult
from lpgames.search.settings import Settings
from lpgames.search.tree import Cutoff, Heuristic


def best_move(
    game: Game,
    position: State | str | None = None,
    *,
    roll: str | None = None,
    depth: int | None = None,
    seconds: float | None = None,
    heuristic: str | Heuristic | None = None,
    method: str | None = None,
    cutoff: Cutoff | None = None,
    in_payoff_units: bool | None = None,
    payoff_range: tuple[Number, Number] | None = None,
    memory: int | None = None,
    replacement: str | None = None,
    ordering: bool | None = None,
    pruning: str | None = None,
    playouts: int | None = None,
    seed: int | None = None,
) -> SearchResult:
    """Search a game with nothing hidden for its best move.

    A real win outranks every guess, and every guess outranks a real loss. Next comes the larger
    payoff or guess. Among equal payoffs the winner takes the shorter line and the loser the longer,
    except in Kalah with over 30 seeds in its pits and no `depth`. With step rewards or a discount,
    a guess is in the payoff's unit, and stands for what is still to come. Under chance, a guess
    at or past an end of `payoff_range` counts as just short of it. If no range is stated and every
    win in a few random games paid alike, the payoffs of a win and a loss serve as its ends.

    The first pass always finishes, whatever the clock says. Kalah, Othello and checkers run on
    compiled rules, unless they get a heuristic or a cutoff of your own, another method than
    ``alpha-beta``, or over 8 pits a side or 255 seeds. The values are the same either way.

    Parameters
    ----------
    position
        A state, or text that the game can read. The default is the opening.
    roll
        What the dice show, such as ``"6,5"``, where chance moves next.
    depth
        The plies to look ahead. Alone, it gives exactly plain minimax's value at that depth.
    seconds
        Deepen until this time is up, or until a proof. With no limit of any kind it is 5.
    heuristic
        A name among the game's `heuristics`, ``"monte-carlo"``, or a function of the state that
        guesses player 1's value, or every player's. The default is the game's `heuristic`.
    method
        ``alpha-beta``, ``minimax``, ``expectiminimax``, ``maxn``, ``monte-carlo`` or ``mcts``.
        The default is ``alpha-beta``, or with chance ``expectiminimax``, or else ``maxn``.
    cutoff
        A function of a state and its ply that says whether to stop there and guess.
    in_payoff_units
        Whether guesses compare directly with payoffs. Otherwise a real win outranks them all.
        The default is the heuristic's own `in_payoff_units` attribute, or False.
    payoff_range
        The least and the most that player 1 can get; by default the game's `payoff_range`.
    memory
        The most bytes for the transposition table, or for the tree of ``mcts``. The default is
        1 GiB, and 0 turns the table off.
    replacement
        What a full table drops: ``deepest`` (the default), ``always``, ``lru`` or ``stop``.
    ordering
        False makes one pass in the game's own order of moves, as in a textbook.
        Compiled rules keep their own fixed order.
    pruning
        For ``expectiminimax``: ``star1`` (the default, given a range), ``star2`` or ``none``.
    playouts
        The random games: for each move in ``monte-carlo``, in all in ``mcts`` (1,000 by default),
        and for each guess of the ``monte-carlo`` heuristic (20).
    seed
        For the playouts. The default is 0.

    Returns
    -------
    SearchResult
        After Ctrl-C, it holds the last finished pass and says so.

    Raises
    ------
    HiddenInformationError
        If a player cannot see everything, or the players move at once.

    Examples
    --------
    >>> from lpgames.catalog import TicTacToe
    >>> result = best_move(TicTacToe(), "a1 b1")
    >>> result.value, result.proven, len(result.line)
    (1, True, 5)
    >>> best_move(TicTacToe(), depth=2, heuristic="open-lines").action
    'b2'
    """
    options = {name: value for name, value in locals().items() if name in Settings.__annotations__}
    if not is_game(game):
        raise InputError(f"Expected a game with start, turn and play, found {type(game).__name__}.")
    root = starting_state(game, position)
    if roll is not None:
        root = after_roll(game, root, str(roll))
    return search(game, root, Settings(**options))
