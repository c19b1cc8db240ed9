"""The ``strategy.zarr`` of a saved hold'em run, which has the strategies on every runout."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from lpgames.catalog.range_game import RangeGame
from lpgames.core.claims import Claim
from lpgames.core.progress import log
from lpgames.core.tolerances import LOCK_SLACK
from lpgames.errors import InputError
from lpgames.families.poker.model.strategy_store import read_store
from lpgames.game import Game


def claim_from_store(game: Game, path: Path, first_street: Claim) -> Claim:
    """Read a store. It must agree with the `first_street` that the CSV file beside it lists."""
    if not isinstance(game, RangeGame):
        raise InputError(f"{path} holds hold'em strategies, and this is another game.")
    stored = Claim(dict(enumerate(read_store(game, path, whole=True))))
    log.info("Read %s: the strategies on every runout.", path)
    problems = [*first_street.problems] + [
        f"{path.with_suffix('.csv')} and the store beside it differ at {name!r}."
        for name in _differences(first_street, stored)
    ]
    return Claim(stored.strategies, problems=tuple(problems[:1]))


def _differences(listed: Claim, stored: Claim) -> Iterator[str]:
    for player, entries in listed.strategies.items():
        for name, mix in entries.items():
            kept = stored.strategies.get(player, {}).get(name)
            if not (isinstance(mix, Mapping) and isinstance(kept, Mapping)) or any(
                abs(float(share) - kept.get(action, 0)) > LOCK_SLACK
                for action, share in mix.items()
            ):
                yield name
