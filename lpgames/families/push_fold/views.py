"""Tables and figures for push/fold strategies."""

from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING

from lpgames.catalog.betting import amount_text, infoset_name
from lpgames.catalog.cards import CLASS_COMBINATIONS, CLASSES, COMBINATIONS
from lpgames.catalog.push_fold import SEATS, PushFold
from lpgames.core.claims import Policy
from lpgames.core.exact import rational
from lpgames.core.proofs import Views
from lpgames.families.push_fold.verify.best_responses import action_values
from lpgames.reporting.hand_grid import grid_figure, grid_frame, percent_grid

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

_COLUMNS = ["player", "infoset", "action", "probability", "reach", "expected_value", "reached"]
_VERBS = ("pushes", "calls with")


def all_in_shares(game: PushFold, policy: Policy, player: int) -> dict[str, float]:
    """Give the probability that each class pushes, or calls."""
    node = game.decisions[player]
    return {h: float(policy[player][infoset_name(h, node)][node.actions[-1]]) for h in CLASSES}


def range_width(game: PushFold, policy: Policy, player: int) -> float:
    """Give the share of the 1,326 combinations that push, or call."""
    shares = all_in_shares(game, policy, player).items()
    return sum(len(CLASS_COMBINATIONS[h]) * share for h, share in shares) / len(COMBINATIONS)


def views(game: PushFold, policy: Policy) -> Views:
    """Lay a profile out on the grid of classes."""
    pushes, calls = (all_in_shares(game, policy, player) for player in (0, 1))
    legend = "(% of the time; suited hands above the diagonal)"
    return Views(
        {
            "strategy": partial(_strategy_frame, game, policy),
            "push-grid": partial(grid_frame, pushes),
            "call-grid": partial(grid_frame, calls),
        },
        {
            f"{_headline(game, policy, player)}\n{legend}": partial(percent_grid, shares)
            for player, shares in enumerate((pushes, calls))
        },
        {"grid": partial(_figure, game, policy)},
    )


def _headline(game: PushFold, policy: Policy, player: int) -> str:
    return f"{SEATS[player]} {_VERBS[player]} {range_width(game, policy, player):.1%} of hands"


def _strategy_frame(game: PushFold, policy: Policy) -> "pd.DataFrame":
    import pandas as pd

    rows = []
    for player, node in enumerate(game.decisions):
        others = all_in_shares(game, policy, 1 - player)
        facing = action_values(game, player, {h: rational(share) for h, share in others.items()})
        for hand, reach, folding, all_in in zip(CLASSES, *facing[:3], strict=True):
            name = infoset_name(hand, node)
            for action in node.actions:
                worth = folding if action == "fold" else all_in
                value = float(worth / reach) if reach else float("nan")
                share = policy[player][name][action]
                rows.append((player + 1, name, action, share, float(reach), value, reach > 0))
    frame = pd.DataFrame(rows, columns=_COLUMNS)
    if all(isinstance(share, Fraction) for share in frame["probability"]):
        frame["exact"] = frame["probability"]
    return frame.astype({"probability": float})


def _figure(game: PushFold, policy: Policy) -> "Figure":
    panels = {
        _headline(game, policy, player): {h: policy[player][infoset_name(h, node)] for h in CLASSES}
        for player, node in enumerate(game.decisions)
    }
    figure = grid_figure(panels)
    stack, ante = (amount_text(Fraction(amount)) for amount in (game.stack, game.ante))
    figure.suptitle(f"Push or fold with {stack} big blinds" + f", ante {ante}" * bool(game.ante))
    return figure
