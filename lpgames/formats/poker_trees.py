"""``.txt`` files that describe a hold'em spot: TexasSolver's commands or PioSOLVER's settings."""

from collections.abc import Mapping
from pathlib import Path

from lpgames.catalog.holdem import Holdem
from lpgames.core import progress
from lpgames.core.parameters import create
from lpgames.errors import InputError
from lpgames.formats.piosolver import is_pio_tree, pio_parameters
from lpgames.formats.texassolver import is_command_file, texassolver_parameters, tree_doubts
from lpgames.formats.text import read_text

MAX_BYTES = 2**24


def read_poker_tree(path: str | Path, overrides: Mapping[str, object]) -> Holdem | None:
    """Build the spot that a file describes, if any. `overrides` are parameters of `Holdem`."""
    if Path(path).stat().st_size > MAX_BYTES:
        return None
    text = read_text(path, limit=MAX_BYTES)
    try:
        if from_pio := is_pio_tree(text):
            parameters = pio_parameters(text)
        elif is_command_file(text):
            parameters = texassolver_parameters(text, overrides)
        else:
            return None
        # The file sets every list at its narrowest, which would hide a wider one that is given.
        wider = [name for name in overrides if name.endswith(("bets", "raise_sizes"))]
        kept = {
            name: value
            for name, value in parameters.items()
            if not any({*wide.split("_")} <= {*name.split("_")} for wide in wider)
        }
        game: Holdem = create(Holdem, {**kept, **overrides})
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    for doubt in () if from_pio else tree_doubts(game, overrides):
        progress.log.info("%s: %s", path, doubt)
    return game
