"""`inspect`: look into a saved poker solution."""

from pathlib import Path

from lpgames.core.inspections import Inspection
from lpgames.driver import inspecting


def inspect(
    folder: str | Path,
    *,
    position: str | None = None,
    hand: str | None = None,
    action: str | None = None,
) -> Inspection:
    """Look into a saved poker solution, without solving again.

    Parameters
    ----------
    folder
        What ``solve --out`` or `Solution.save` wrote.
    position
        A line of actions and cards, such as ``check/bet94/call/7d``. The default is the start.
        Where a card comes next, the answer has a row for each card.
    hand
        Look only at this combination, class or range: ``AsKs``, ``AKs`` or ``QQ+``.
    action
        Write the hands that take this action as a range, in ``facts["range"]``. ``all`` gives
        every hand that arrives.
    """
    return inspecting.inspect(Path(folder), position or "", hand, action)
