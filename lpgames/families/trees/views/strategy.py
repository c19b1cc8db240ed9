"""Tables and figures for strategies in a payoff table or a tree."""

from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from lpgames.catalog.table import TableGame
from lpgames.core.claims import Policy
from lpgames.core.display import player_text
from lpgames.core.proofs import Views
from lpgames.core.results import Verdict
from lpgames.core.rules import Rules
from lpgames.errors import LpgamesError, TooLargeError
from lpgames.families.trees.model.names import infoset_title
from lpgames.families.trees.verify.table import check_table, pure_payoffs
from lpgames.families.trees.verify.tree import TreeVerifier
from lpgames.game import Game

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

COLUMNS = ("player", "infoset", "action", "probability", "reach", "expected_value", "reached")


def profile_views(game: Game, policy: Policy, sign: int) -> Views:
    """Give a solution's tables and figures. A `sign` of -1 shows the values as costs."""
    if type(game) is TableGame:
        overview, figures = _played_strategies, {"payoffs": partial(_heat_map, game, policy)}
    else:
        drawers = {"game": _game_figure, "tree": _tree_figure, "strategy": _strategy_figure}
        overview = _by_infoset
        figures = {name: partial(draw, game, policy) for name, draw in drawers.items()}
    tables = {"strategy": partial(strategy_frame, game, policy, sign)}
    return Views(tables, {"Strategy": partial(overview, game, policy)}, figures)


def strategy_frame(game: Game, policy: Policy, sign: int = 1) -> "pd.DataFrame":
    """List each action with its probability, its information set's reach and its expected value.

    The expected value is the mover's, given that play arrives there and goes on by `policy`.
    A policy of fractions gets a further column, ``exact``, and keeps them as its probabilities
    where floats would not verify.
    """
    import pandas as pd

    judge: Callable[..., Verdict]
    if type(game) is TableGame:
        rows, judge = _table_rows(game, policy), partial(check_table, game)
    else:
        verifier = TreeVerifier(game)
        rows, judge = _tree_rows(verifier, policy), verifier.check
    frame = pd.DataFrame(rows, columns=list(COLUMNS))
    given = frame["probability"]
    exact = {"exact": given} if all(isinstance(share, Fraction) for share in given) else {}
    kind = object if exact and _floats_spoil(policy, judge) else float
    values = sign * frame["expected_value"].astype(float) + 0.0  # The sum clears a -0.0.
    return frame.astype({"probability": kind}).assign(expected_value=values, **exact)


def _floats_spoil(policy: Policy, judge: Callable[..., Verdict]) -> bool:
    """Tell whether an equilibrium is none once rounded, as between huge payoffs that cancel."""
    rounded = (
        {at: {action: float(share) for action, share in mix.items()} for at, mix in own.items()}
        for own in policy
    )
    with suppress(LpgamesError):
        return not judge(dict(enumerate(rounded))) and judge(dict(enumerate(policy))).ok
    return False


def _table_rows(game: TableGame, policy: Policy) -> list[tuple[Any, ...]]:
    mixes = _mixes(game, policy)
    return [
        (player + 1, "start", name, share, 1.0, worth, True)
        for player, names in enumerate(game.labels)
        for name, share, worth in zip(
            names, mixes[player], pure_payoffs(game, player, mixes, exact=False), strict=True
        )
    ]


def _mixes(game: TableGame, policy: Policy) -> list[Any]:
    return [
        np.array([strategy[game.start()][name] for name in names], dtype=object)
        for strategy, names in zip(policy, game.labels, strict=True)
    ]


def _tree_rows(verifier: TreeVerifier, policy: Policy) -> list[tuple[Any, ...]]:
    reports = verifier.action_reports(dict(enumerate(policy)))
    if order := Rules(verifier.histories.game).infoset_order:
        reports.sort(key=lambda report: (report.infoset.player, order(report.infoset.key)))
    return [
        (at.player + 1, at.name, str(action), policy[at.player][at.key][action], reach, worth, met)
        for at, action, reach, met, worth in reports
    ]


def _played_strategies(game: Game, policy: Policy) -> "pd.DataFrame":
    frame = strategy_frame(game, policy)
    shares = frame.get("exact", frame["probability"])
    played = frame.assign(probability=shares)[shares > 0]
    columns = {"player": "player", "action": "strategy", "probability": "probability"}
    return _with_names(game, played[list(columns)].rename(columns=columns).reset_index(drop=True))


def _by_infoset(game: Game, policy: Policy) -> "pd.DataFrame":
    import pandas as pd

    plays: dict[tuple[int, str, str], list[str]] = {}
    for row in strategy_frame(game, policy).to_dict("records"):
        reach = f"{row['reach']:.3g}" if row["reached"] else "unreached"
        moves = plays.setdefault((row["player"], row["infoset"], reach), [])
        if share := row.get("exact", row["probability"]):
            moves.append(row["action"] if share == 1 else f"{row['action']} {_brief(share)}")
    keys = {(player + 1, str(key)): key for player, own in enumerate(policy) for key in own}
    rows = [
        (
            player,
            infoset_title(game, player - 1, keys.get((player, name)), name),
            reach,
            ", ".join(moves),
        )
        for (player, name, reach), moves in plays.items()
    ]
    return _with_names(
        game, pd.DataFrame(rows, columns=["player", "information set", "reach", "play"])
    )


def _with_names(game: Game, frame: "pd.DataFrame") -> "pd.DataFrame":
    """Put the players' names beside their numbers, if they have any."""
    names = Rules(game).player_names
    titles = {player + 1: player_text(names, player) for player in range(len(names))}
    named = not all(map(str.isdecimal, titles.values()))
    return frame.assign(player=frame["player"].map(titles)) if named else frame


def _brief(share: float | Fraction) -> str:
    short = isinstance(share, Fraction) and share.denominator < 1000
    return str(share) if short else f"{float(share):.4g}"


def _heat_map(game: TableGame, policy: Policy) -> "Figure":
    from lpgames.families.trees.views.heat_map import payoff_heat_map

    return payoff_heat_map(game, [mix.astype(float) for mix in _mixes(game, policy)])


def _game_figure(game: Game, policy: Policy) -> "Figure":
    """Draw the tree if it fits, and otherwise the strategies."""
    with suppress(TooLargeError):
        return _tree_figure(game, policy)
    return _strategy_figure(game, policy)


def _strategy_figure(game: Game, policy: Policy) -> "Figure":
    from lpgames.families.trees.views.game_figures import strategy_figure

    return strategy_figure(game, strategy_frame(game, policy))


def _tree_figure(game: Game, policy: Policy) -> "Figure":
    from lpgames.families.trees.views.tree_figure import tree_figure

    return tree_figure(game, policy)
