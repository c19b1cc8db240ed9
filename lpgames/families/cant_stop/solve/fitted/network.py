"""The fitted value of a position between turns, and the file that holds it."""

import zipfile
import zlib
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np

from lpgames.catalog.cant_stop import CantStop
from lpgames.core.arrays import Ints
from lpgames.core.output import replacing
from lpgames.errors import InputError
from lpgames.families.cant_stop.solve.fitted.slots import COLUMNS, Singles

FORMAT_VERSION = 1
FOLDER = Path(__file__).parent
FILES = {1: "solitaire.npz", 2: "duel.npz"}
OFFICIAL = CantStop()
MOST_COST = 31.0


@dataclass(frozen=True, eq=False)
class Network:
    """Layers of rectified units, from the steps that remain to a cost.

    A *board* has two rows of steps: those of the player whose turn has ended, and the rival's,
    which are all 0 in solitaire. Whoever has closed a column has 0 there.

    Attributes
    ----------
    first
        By column and its two numbers on the board: its share of the first layer.
    weights, biases
        The later layers. The output is the logarithm of the turns, or of the odds of losing.
    """

    first: Singles
    weights: tuple[Singles, ...]
    biases: tuple[Singles, ...]

    @property
    def players(self) -> int:
        return 1 if self.first.shape[2] == 1 else 2

    def mirrored(self) -> "Network":
        """Give the network that reads the columns backwards: a second opinion, and as good."""
        return replace(self, first=self.first[::-1])

    def costs(self, outputs: Singles) -> Singles:
        """Turn outputs into costs."""
        grown = np.exp(np.minimum(outputs, np.float32(30)))
        return (
            np.minimum(grown, np.float32(MOST_COST)) if self.players == 1 else grown / (1 + grown)
        )

    def __call__(self, boards: Ints) -> Singles:
        """Give the costs of unfinished boards."""
        layer = np.zeros((len(boards), self.first.shape[-1]), np.float32)
        for column in range(COLUMNS):
            layer += self.first[column, boards[:, 0, column], boards[:, 1, column]]
        for weights, biases in zip(self.weights, self.biases, strict=True):
            layer = np.maximum(layer, np.float32(0)) @ weights + biases
        return self.costs(layer[:, 0])

    def save(self, folder: Path, seed: int) -> Path:
        """Write the network, with the seed that it was fitted from."""
        arrays = {f"weights_{depth}": layer for depth, layer in enumerate(self.weights)}
        arrays |= {f"biases_{depth}": layer for depth, layer in enumerate(self.biases)}
        with replacing(path := folder / FILES[self.players]) as scratch, scratch.open("wb") as file:
            np.savez_compressed(
                file,
                allow_pickle=False,
                version=FORMAT_VERSION,
                seed=seed,
                first=self.first,
                **arrays,
            )
        return path


def load(players: int, folder: Path) -> Network:
    """Read the network for one player or two."""
    path, remedy = folder / FILES[players], "Reinstall lpgames, or run `lpgames fit`."
    try:
        with path.open("rb") as opened, np.load(opened) as file:
            if (version := int(file["version"])) == FORMAT_VERSION:
                depths = range(sum(name.startswith("weights") for name in file))
                weights, biases = (
                    tuple(file[f"{kind}_{d}"] for d in depths) for kind in ("weights", "biases")
                )
                return Network(file["first"], weights, biases)
    except (OSError, EOFError, KeyError, ValueError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"The weights in {path} are missing or damaged. {remedy}") from error
    raise InputError(f"{path} has format version {version}; this reads {FORMAT_VERSION}. {remedy}")


@cache
def shipped(players: int) -> Network:
    """Give the package's own network."""
    return load(players, FOLDER)
