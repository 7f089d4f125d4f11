"""Effective draws a second, for every sampler on one problem."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec

import numpy as np
from arviz_stats.base import array_stats

from . import peers
from .problems import Problem

OURS = "fit"
CONTESTANTS: dict[str, Callable[[Problem], peers.Run]] = {
    OURS: peers.package,
    "NUTS 0.8": partial(peers.numpyro_nuts, target=0.8),
    "NUTS 0.95": partial(peers.numpyro_nuts, target=0.95),
    "nutpie": peers.pymc_nutpie,
    "integrated NUTS": partial(peers.package, sampler="nuts", draws=500),
    "plain Gibbs": peers.plain_gibbs,
}
GAUSSIAN_ONLY = {"integrated NUTS", "plain Gibbs"}
REPEAT_SECONDS, MOST_RUNS = 10, 10


def race(problem: Problem, names: list[str]) -> Iterator[dict]:
    for name in names:
        if name in GAUSSIAN_ONLY and problem.family != "gaussian":
            continue
        if name == "nutpie" and not find_spec("nutpie"):
            print('Leaving out nutpie, which needs: pip install ".[bench]"')
            continue
        yield {"sampler": name, **_measure(CONTESTANTS[name], problem)}


def _measure(contestant: Callable[[Problem], peers.Run], problem: Problem) -> dict:
    """An ESS is a noisy estimate, so a quick sampler is run several times."""
    started = time.perf_counter()
    run = contestant(problem)
    compiling = time.perf_counter() - started
    seconds: list[float] = []
    ess, rhat = [], []
    while sum(seconds) < REPEAT_SECONDS and len(seconds) < MOST_RUNS:
        started = time.perf_counter()
        draws = run(len(seconds))
        seconds.append(time.perf_counter() - started)
        ess.append(array_stats.ess(draws, chain_axis=0, draw_axis=1).min())
        rhat.append(array_stats.rhat(draws, chain_axis=0, draw_axis=1).max())
    return {
        "runs": len(seconds),
        "first_call": compiling + seconds[0],
        "seconds": np.mean(seconds),
        "ess": np.mean(ess),
        "rhat": max(rhat),
    }
