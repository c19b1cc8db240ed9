"""Fit the networks: play against the latest one, refit to the one-turn values, and repeat.

The solitaire network starts from a rough formula, and the duel's from a race between two solitaire
values. Each round plays from the opening and from random positions, with some random moves.
Solitaire also learns from exact endgame tables. One position in 17, picked by a checksum, is never
fitted to.
"""

import warnings
from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from numpy.random import Generator

from lpgames.core.arrays import Floats, Ints
from lpgames.core.progress import log
from lpgames.errors import missing_extra
from lpgames.families.cant_stop.solve.fitted.network import OFFICIAL, Network
from lpgames.families.cant_stop.solve.fitted.samples import (
    HEIGHTS,
    Samples,
    exact_endgames,
    is_held_out,
    random_board,
    self_play,
)
from lpgames.families.cant_stop.solve.fitted.slots import COLUMNS, WAYS, Singles, roll_tables

WIDTHS = {1: (128, 16, 16), 2: (128, 32, 16)}
ROUNDS = {
    1: (800, 800, 1000, 1500, 2500, 4000, 7000, 11_000, 18_000, 26_000, 34_000),
    2: (1500, 1500, 2000, 2500, 3000, 4000, 6000, 9000, 14_000, 20_000, 28_000, 36_000, 42_000),
}
"""The boards that each round plays, by the number of players."""

_ROUNDS_KEPT = 3
_EXACT_TABLES, _PRIOR_BOARDS, _TYPICAL_BOARDS = 6, 15_000, 2000
_RATES = (5e-3, 2.5e-3, 1e-3, 2e-4)
_LAST_RATES = (5e-3, 3.5e-3, 2.5e-3, 1.6e-3, 1e-3, 6e-4, 3e-4, 1e-4, 2e-5)
_EPOCHS, _LAST_EPOCHS = 6, 20
_DECAY = 3e-4
_OWN_SCALE = 0.3  # Of the inputs that belong to one column, so that the shared ones are preferred.
_WIDE = 0.1  # The variance above which a direction of the inputs is shrunk.


def fit(folder: Path, seed: int) -> Iterator[Path]:
    """Fit the network for solitaire, then the one for a duel. Give each file as it is written."""
    if not find_spec("sklearn"):
        raise missing_extra("fit", "Fitting the weights")
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1):  # More threads only slow such small products, and reorder sums.
        solitaire = None
        for players in ROUNDS:
            solitaire = _fit(players, solitaire, np.random.default_rng([seed, players]))
            yield solitaire.save(folder, seed)


def _fit(players: int, solitaire: Network | None, random: Generator) -> Network:
    learner = _Learner(players, random)
    boards = np.array([random_board(players, random) for _ in range(_PRIOR_BOARDS)])
    guesses = _race(solitaire, boards) if solitaire else _guess(boards)
    network = learner.fit([Samples(boards, guesses)], _EPOCHS, _RATES)
    exact = None if solitaire else exact_endgames(_EXACT_TABLES, random)
    played: list[Samples] = []
    for number, count in enumerate(ROUNDS[players], 1):
        played.append(latest := self_play(network, count, random))
        error = np.sqrt(np.mean((network(latest.boards) - latest.costs) ** 2))
        log.info(
            f"{players} player(s), round {number} of {len(ROUNDS[players])}: residual {error:.4f}"
        )
        last = number == len(ROUNDS[players])
        # The first rounds' values are far off, and must not linger.
        samples = played[-max(1, min(number // 2 - 1, _ROUNDS_KEPT)) - last :]
        samples += [exact] if exact and number > len(ROUNDS[players]) // 2 else []
        schedule = (_LAST_EPOCHS, _LAST_RATES) if last else (_EPOCHS, _RATES)
        network = learner.fit(samples, *schedule)
    return network


def _paces() -> Floats:
    """Give the chance that a roll offers each column."""
    spare = roll_tables().spare.astype(int)
    sums = np.concatenate(np.divmod(spare[:, :3], COLUMNS), axis=1)
    return np.asarray((sums[..., None] == np.arange(COLUMNS)).any(axis=1).T @ spare[:, 3] / WAYS)


def _guess(boards: Ints) -> Floats:
    """Guess the turns from the rolls that the three nearest columns need."""
    rolls = np.sort(boards[:, 0] / _paces())[:, : OFFICIAL.columns_to_win].sum(axis=1)
    return np.asarray(1 + (rolls / 12) ** 1.1)


def _race(solitaire: Network, boards: Ints) -> Floats:
    """Guess the chance of losing a duel, as if each played alone for a normal number of turns."""
    own, rival = (
        solitaire(boards[:, [row, row]] * np.array([[1], [0]], np.int64)) for row in range(2)
    )
    lead = (own - rival + 0.5) / np.sqrt(np.maximum(own + rival - 2, 0) + 0.1)
    return np.asarray(1 / (1 + np.exp(-1.7 * lead)))


def _column_features(players: int) -> Singles:
    """Give the inputs that each column adds, by its two numbers on the board.

    A thermometer of the steps says everything. The other inputs are shared by all columns, so what
    is learnt of one carries over: how close it is in rolls, on several scales, how often it is
    rolled once closed or nearly so, and the chance of a run to its top.
    """
    sizes = HEIGHTS.max() + 1
    column, own, rival = np.indices((COLUMNS, sizes, sizes if players == 2 else 1))
    racing = (own > 0) & ((rival > 0) | (players == 1))
    pace, inputs, closeness = _paces()[column], [], []
    for steps in (own, rival)[:players]:
        climbed = np.where(racing, HEIGHTS[column] - steps, 0)
        for c in range(COLUMNS):
            marks = [steps == 0, *(climbed >= k for k in range(1, HEIGHTS[c]))]
            inputs += [_OWN_SCALE * (column == c) * mark for mark in marks]
        rolls = steps / pace
        closeness.append([racing * np.exp(-rolls / scale) for scale in (2, 4, 8, 16)])
        inputs += [steps == 0, *closeness[-1], 2 * pace * (steps == 0)]
        inputs += [2 * pace * racing * (steps == k) for k in (1, 2, 3)]
        inputs += [racing * -np.log1p(-((k * pace) ** np.maximum(steps, 1))) for k in (1, 1.4)]
    if players == 2:
        inputs += [a * b for a in closeness[0][1:] for b in closeness[1][1:]]
    return np.stack(inputs, axis=-1).astype(np.float32)


class _Learner:
    """A network in training."""

    def __init__(self, players: int, random: Generator) -> None:
        from sklearn.neural_network import MLPRegressor

        self._players = players
        features = _column_features(players)
        boards = np.array([random_board(players, random) for _ in range(_TYPICAL_BOARDS)])
        typical = _inputs(features, boards)
        # The inputs are strongly correlated. Shrinking their widest directions speeds learning.
        variances, axes = np.linalg.eigh(np.cov(typical.T))
        whitening = axes * 1.5 / np.sqrt(1 + variances / _WIDE)
        centred = features - typical.mean(axis=0) / COLUMNS
        self._features = (centred @ whitening).astype(np.float32)
        self._model = MLPRegressor(
            hidden_layer_sizes=WIDTHS[players],
            alpha=_DECAY,
            batch_size=512,
            warm_start=True,
            n_iter_no_change=10**6,
            random_state=np.random.RandomState(random.integers(2**32)),
        )

    def fit(self, samples: Sequence[Samples], epochs: int, rates: Sequence[float]) -> Network:
        """Pass over the samples and their mirror images, so many times at each learning rate."""
        boards, costs = map(np.concatenate, zip(*samples, strict=True))
        kept = ~is_held_out(boards)
        boards, costs = boards[kept], costs[kept]
        inputs = _inputs(self._features, np.concatenate([boards, boards[..., ::-1]]))
        if self._players == 1:
            targets, slopes = np.log(costs), costs
        else:
            costs = costs.clip(0.002, 0.998)
            targets, slopes = np.log(costs / (1 - costs)), costs * (1 - costs) + 0.005
        targets, slopes = (np.tile(array, 2).astype(np.float32) for array in (targets, slopes))
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Stochastic Optimizer: Maximum iterations")
            for rate in rates:
                self._model.set_params(learning_rate_init=rate, max_iter=epochs)
                self._model.fit(inputs, targets, sample_weight=slopes)
        # The weights of dead units decay to numbers so small that some processors crawl on them.
        first, *weights = (layer * (abs(layer) > 1e-9) for layer in self._model.coefs_)
        bias, *biases = self._model.intercepts_
        first = self._features @ first + bias / COLUMNS
        for column, height in enumerate(HEIGHTS):  # What no board reads takes no room in the file.
            first[column, height + 1 :] = first[column, :, height + 1 :] = 0
        return Network(first, tuple(weights), tuple(map(np.array, biases)))


def _inputs(features: Singles, boards: Ints) -> Singles:
    inputs = np.zeros((len(boards), features.shape[-1]), np.float32)
    for first in range(0, len(boards), 512):
        some = slice(first, first + 512)
        inputs[some] = features[np.arange(COLUMNS), boards[some, 0], boards[some, 1]].sum(axis=1)
    return inputs
