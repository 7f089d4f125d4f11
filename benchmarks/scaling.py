"""How the cost of a fit grows, and how long a new process waits for its first one.

Each measurement runs in a process of its own, so that its peak memory is its own.
"""

import multiprocessing
import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from typing import Any

import jax
import numpy as np
from threadpoolctl import threadpool_limits

import horseshoe_utils as hs
from horseshoe_utils.design import build_design
from horseshoe_utils.samplers import gibbs
from horseshoe_utils.samplers.reduction import reduce

from . import peers
from .problems import TUNED

SHAPES = [(200, 2_500), (200, 5_000), (200, 10_000), (200, 20_000)]
SHAPES += [(1_000, 100), (100_000, 100), (1_000_000, 100)]


def _data(n: int, p: int) -> tuple[np.ndarray, np.ndarray]:
    return hs.datasets.sparse_problem(n, p, nonzero=10)[:2]


def step_milliseconds(n: int, p: int) -> float:
    """One iteration of one chain, after the first batch has compiled it."""
    data = reduce(build_design(*_data(n, p)), None).data
    prior = hs.priors.Horseshoe().resolve(n, p)
    with jax.enable_x64(True), threadpool_limits(1):
        chain = gibbs.sampler(data, prior)(jax.random.PRNGKey(0))
        next(chain)
        started, batches = time.perf_counter(), 0
        while (elapsed := time.perf_counter() - started) < 2:
            next(chain)
            batches += 1
    return 1000 * elapsed / (batches * gibbs.make_plan(data).batch)


def fit_footprint(n: int, p: int) -> tuple[float, float, float]:
    """Seconds for 4 × 100 draws, peak GB, and the GB of the data and kept draws."""
    X, y = _data(n, p)
    started = time.perf_counter()
    posterior = hs.fit(X, y, draws=100, progress=False)
    seconds = time.perf_counter() - started
    unit = 1 if sys.platform == "darwin" else 1024
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit
    return seconds, peak / 1e9, (X.nbytes + posterior.coef.nbytes) / 1e9


def first_and_second_fit(sampler: str) -> tuple[float, float]:
    """Seconds for the post's problem: once with compiling, and once more."""
    problem = TUNED["post"]()
    started = time.perf_counter()
    run: Callable[[int], Any] = (
        peers.numpyro_nuts(problem, 0.8)
        if sampler == "NUTS"
        else lambda seed: hs.fit(*problem, seed=seed, progress=False)
    )
    run(0)
    between = time.perf_counter()
    run(1)
    return between - started, time.perf_counter() - between


def alone(measure: Callable, *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(measure, *arguments).result()


def main() -> None:
    for sampler in "fit", "NUTS":
        first, second = alone(first_and_second_fit, sampler)
        print(f"{sampler}: first call {first:.1f} s, second {second:.2f} s")
    for n, p in SHAPES:
        step = alone(step_milliseconds, n, p)
        print(f"{n:,} × {p:,}: {step:.3g} ms an iteration", flush=True)
    for n, p in SHAPES[3], SHAPES[-1]:
        seconds, peak, size = alone(fit_footprint, n, p)
        print(f"{n:,} × {p:,}: {seconds:.0f} s, peak {peak:.2f} GB for {size:.2f} GB")


if __name__ == "__main__":
    main()
