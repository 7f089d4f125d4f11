"""The problems that the samplers are timed on."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from horseshoe_utils import datasets


class Problem(NamedTuple):
    X: np.ndarray
    y: np.ndarray

    @property
    def family(self) -> str:
        return "logistic" if len(np.unique(self.y)) == 2 else "gaussian"


def simulated(n: int, p: int, **settings: Any) -> Problem:
    return Problem(*datasets.sparse_problem(n, p, **settings)[:2])


def real(load: Callable, rows: slice = slice(None), log: bool = False) -> Problem:
    X, y = (np.asarray(table, dtype=float)[rows] for table in load())
    return Problem(X, np.log(y) if log else y)


def from_file(path: Path) -> Problem:
    """An .npz file with arrays ``X`` and ``y``."""
    with np.load(path) as arrays:
        return Problem(arrays["X"], arrays["y"])


correlated = partial(simulated, nonzero=8, correlation=0.7, seed=1)

TUNED: dict[str, Callable[[], Problem]] = {
    "post": lambda: Problem(*datasets.post_problem()[:2]),
    "diabetes": partial(real, datasets.diabetes),
    "tall": partial(correlated, 300, 80),
    "wide": partial(correlated, 60, 400, nonzero=5),
    "wider": partial(correlated, 100, 1000),
    "permeability": partial(real, datasets.permeability, log=True),
    "dense": partial(simulated, 150, 120, nonzero=40, signal=0.4, seed=11),
    "collinear": partial(simulated, 80, 250, nonzero=4, correlation=0.95, seed=12),
    "long": partial(simulated, 2000, 150, nonzero=10, signal=0.2, seed=13),
    "logistic": partial(correlated, 200, 50, nonzero=5, signal=1.5, family="logistic"),
    "parkinsons": partial(real, datasets.parkinsons, slice(None, None, 3)),
    "logistic-wide": partial(
        simulated, 120, 300, nonzero=4, signal=2.0, family="logistic", seed=14
    ),
    "logistic-wider": partial(
        simulated, 150, 800, signal=1.5, correlation=0.5, family="logistic", seed=16
    ),
    "logistic-long": partial(
        simulated, 700, 120, signal=0.8, correlation=0.3, family="logistic", seed=17
    ),
    "logistic-collinear": partial(
        simulated, 100, 500, signal=1.5, correlation=0.9, family="logistic", seed=18
    ),
    "logistic-square": partial(
        simulated, 250, 250, nonzero=8, signal=1.0, family="logistic", seed=23
    ),
    "logistic-sparse": partial(
        correlated, 80, 1200, nonzero=3, signal=2.0, family="logistic", seed=24
    ),
}
"""The sampler's schedule was tuned on these."""

UNSEEN: dict[str, Callable[[], Problem]] = {
    "square": partial(correlated, 200, 200, nonzero=15, signal=0.5, seed=21),
    "crowded": partial(simulated, 90, 600, nonzero=7, correlation=0.4, seed=22),
    "logistic-tall": partial(
        correlated, 400, 150, nonzero=6, signal=1.2, family="logistic", seed=31
    ),
    "logistic-crowded": partial(
        simulated, 110, 700, signal=1.8, correlation=0.8, family="logistic", seed=32
    ),
}
"""These played no part in tuning."""
