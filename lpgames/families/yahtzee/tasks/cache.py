"""The checked table of Yahtzee's card values, kept in the user's cache folder.

The file is a line of text that names the format and the rules; the table's proven error and then
its values, as little-endian doubles; and the SHA-256 digest of all that.
"""

import hashlib
import math
import os
from pathlib import Path
from typing import NamedTuple

import numpy as np
import platformdirs

from lpgames.catalog.yahtzee import Yahtzee
from lpgames.catalog.yahtzee_card import FULL_CARD, UPPER_GOAL
from lpgames.core.arrays import Floats
from lpgames.core.output import replacing
from lpgames.core.progress import log

FORMAT = 1

_SHAPE = (FULL_CARD + 1, 2, UPPER_GOAL + 1)
_DIGEST_BYTES = hashlib.sha256().digest_size


class CheckedTable(NamedTuple):
    """The mean points to come by `Card`, each within `error` of the optimum."""

    means: Floats
    error: float


def table_path(game: Yahtzee) -> Path:
    """Say where the table for these rules belongs. ``LPGAMES_CACHE`` names another folder."""
    folder = os.environ.get("LPGAMES_CACHE") or platformdirs.user_cache_dir("lpgames")
    return Path(folder, f"yahtzee-v{FORMAT}-{game.joker}-{game.yahtzee_bonus}.table")


def _header(game: Yahtzee) -> bytes:
    rules = f"joker={game.joker} yahtzee_bonus={game.yahtzee_bonus}"
    return f"lpgames yahtzee format={FORMAT} {rules}\n".encode()


def load_table(game: Yahtzee) -> CheckedTable | None:
    """Read the table, or give None if there is no sound one."""
    try:
        stored = table_path(game).read_bytes()
    except OSError:
        return None
    body, digest = stored[:-_DIGEST_BYTES], stored[-_DIGEST_BYTES:]
    whole = len(body) == len(_header(game)) + 8 * (1 + math.prod(_SHAPE))
    if not whole or not body.startswith(_header(game)) or hashlib.sha256(body).digest() != digest:
        log.info("The table in %s is damaged, and will be rebuilt.", table_path(game))
        return None
    numbers = np.frombuffer(body, dtype="<f8", offset=len(_header(game))).astype(np.float64)
    return CheckedTable(numbers[1:].reshape(_SHAPE), float(numbers[0]))


def save_table(game: Yahtzee, table: CheckedTable) -> None:
    """Keep the table if the cache can be written. Without it, later runs only take longer."""
    body = _header(game) + np.append(table.error, table.means).astype("<f8").tobytes()
    try:
        with replacing(table_path(game)) as scratch:
            scratch.write_bytes(body + hashlib.sha256(body).digest())
    except OSError as error:
        log.info("The Yahtzee table could not be kept for next time: %s", error)
