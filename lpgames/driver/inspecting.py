"""Put a question about a saved solution to its game's family."""

from pathlib import Path

from lpgames.core.claims import Claim
from lpgames.core.family import Problem
from lpgames.core.inspections import Inspection, Query
from lpgames.driver.families import Families
from lpgames.errors import InputError
from lpgames.formats.saved import open_run


def inspect(folder: Path, line: str, hand: str | None, action: str | None) -> Inspection:
    """Open the folder, and ask the game's first family."""
    run = open_run(folder)
    if "game" not in run.summary:
        raise InputError(f"{folder} does not name its game. Solve and save it again to inspect it.")
    game = run.game

    def claim() -> Claim:
        from lpgames.formats.claims import read_claim

        found = read_claim(game, [folder / "strategy.csv"])
        if found.problems:
            raise InputError(found.problems[0])
        return found

    steps = line.replace("/", " ").split()
    line = "/".join(steps[1:] if steps[:1] == ["start"] else steps)
    return next(iter(Families(Problem(game)))).inspect(Query(folder, claim, line, hand, action))
