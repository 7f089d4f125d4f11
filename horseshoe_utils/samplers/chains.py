"""Run chains side by side, until they are healthy or the budget is spent.

A chain is an endless iterator of short batches: empty ones during warm-up, then
dictionaries of arrays whose first axis counts draws.
"""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import replace
from functools import cache
from queue import Empty, SimpleQueue

import jax
import numpy as np
from joblib import cpu_count
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

from ..diagnostics import MAX_DRAWS, MAX_RHAT, MIN_ESS, Diagnostics

Batch = dict[str, np.ndarray]
Chain = Iterator[Batch]

FIRST_DRAWS = 500
"""Draws that each chain makes before its health is first judged."""

MAX_KEPT = 2000
"""A longer automatic run is thinned, so that its memory stays bounded."""

# Finding the libraries takes as long as a small fit.
_blas = cache(ThreadpoolController)


class _Record:
    """The draws of one chain that are kept: every ``stride``-th."""

    def __init__(self, chain: Chain) -> None:
        self.chain = chain
        self.batches: list[Batch] = []
        self.made = self.divergences = 0
        self.stride = 1

    def advance(self) -> int:
        """Run one more batch, and say how many draws it made."""
        with jax.enable_x64(True):
            batch = next(self.chain)
        if not batch:
            return 0
        self.divergences += int(np.sum(batch.pop("diverging", 0)))
        size = len(batch["coef"])
        self.batches.append(_every(self.stride, batch, -self.made % self.stride))
        self.made += size
        return size

    def thin(self) -> None:
        """Keep half as many draws, from the start of the run on."""
        joined = {key: self.kept(key) for key in self.batches[0]}
        self.batches = [_every(2, joined, 0)]
        self.stride *= 2

    def kept(self, key: str) -> np.ndarray:
        return np.concatenate([batch[key] for batch in self.batches])


def _every(stride: int, batch: Batch, start: int) -> Batch:
    return {key: np.array(draws[start::stride]) for key, draws in batch.items()}


def _collect(records: Sequence[_Record], draws: int) -> Batch:
    length = draws // records[0].stride
    collected = {}
    for key, example in records[0].batches[0].items():
        collected[key] = np.empty((len(records), length, *example.shape[1:]))
        for row, record in zip(collected[key], records, strict=True):
            row[:] = record.kept(key)[:length]
    return collected


def _extend(records: Sequence[_Record], draws: int, bar: tqdm) -> None:
    """Bring every chain to ``draws`` draws.

    Each core takes a batch from whichever chain has waited longest, so that none is
    left idle at the end by a chain that is slower than the others.
    """
    waiting: SimpleQueue[_Record] = SimpleQueue()
    for record in records:
        waiting.put(record)
    interrupted = threading.Event()

    def run() -> None:
        with suppress(Empty):
            while not interrupted.is_set():
                record = waiting.get_nowait()
                wanted = draws - record.made
                if wanted > 0:
                    bar.update(min(record.advance(), wanted))
                    waiting.put(record)

    bar.total = draws * len(records)
    bar.n = sum(min(record.made, draws) for record in records)
    # LAPACK's own threads would fight the chains for the same cores.
    with _blas().limit(limits=1), ThreadPoolExecutor(cpu_count()) as pool:
        try:
            _finish([pool.submit(run) for _ in range(cpu_count())])
        finally:
            interrupted.set()


def _finish(tasks: list[Future]) -> None:
    # An endless wait would not notice Jupyter's stop button on every system.
    for task in tasks:
        while not task.done():
            wait([task], timeout=0.2)
        task.result()


def _growth(health: Diagnostics) -> float:
    """ESS grows, and R-hat - 1 falls, in proportion to the length of the run.

    Both are noisy, R-hat the more so, so look again before going far on their word.
    """
    for_ess = 1.3 * MIN_ESS / max(health.ess, 1)
    for_rhat = 1.3 * (health.rhat - 1) / (MAX_RHAT - 1)
    return max(min(for_ess, 3), min(for_rhat, 1.5))


def run_chains(
    chains: Sequence[Chain],
    judge: Callable[[Batch, int], Diagnostics],
    *,
    draws: int | None,
    time_limit: float,
    bar: tqdm,
) -> tuple[Batch, Diagnostics]:
    """Return arrays of shape (chains, draws, ...) and their health.

    ``judge`` is given such arrays and the number of divergences.
    """
    records = [_Record(chain) for chain in chains]
    length = draws or FIRST_DRAWS
    started = time.monotonic()
    while True:
        _extend(records, length, bar)
        collected = _collect(records, length)
        health = judge(collected, sum(record.divergences for record in records))
        if draws or health.mixed:
            return collected, health
        affordable = min(time_limit / (time.monotonic() - started), MAX_DRAWS / length)
        if affordable < 1.1:
            return collected, replace(health, budget_spent=True)
        del collected
        length = int(
            length * min(_growth(health), 1 + 2 * MAX_KEPT / length, affordable)
        )
        while length // records[0].stride > MAX_KEPT:
            for record in records:
                record.thin()
