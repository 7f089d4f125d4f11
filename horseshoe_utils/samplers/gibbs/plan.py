"""How often each move is made. That depends on the data's shape alone."""

from math import ceil
from typing import NamedTuple

import numpy as np

from ..reduction import Data, GaussianData


class Plan(NamedTuple):
    warmup: int  # iterations; a noiseless response can need nearly 100
    chance: float  # that the Gaussian moves begin with a block
    with_tau: bool  # whether a block moves τ and σ too
    rounds: int  # of the cheap moves, after it
    swaps: int  # in a round
    glides: int  # in an iteration
    period: int  # iterations from one draw of the weights to the next
    batch: int  # iterations between returns to Python


def make_plan(data: Data) -> Plan:
    n, p = data.X.shape
    m, gaussian = min(n, p + 1), isinstance(data, GaussianData)
    tries = min(p // m, 8) if gaussian else 0
    # More rows reveal more effects, and more columns offer more rivals.
    swaps = int(np.clip(max(m**2 // 2200, p // 300), 2, 12))

    # Rough times, in microseconds.
    block = 2e-5 * m**2 * (p + m * (1 + tries))
    one_round = p * (0.1 + 6e-5 * m * (swaps + 4)) + 3 * (swaps + 3)
    if gaussian:
        # Rounds get three times as long as blocks, unless X is so wide that σ, which
        # only a block moves far, is the slowest quantity.
        share = 1.0 if p > 4 * m else 3
        rounds_a_block = float(np.clip(share * block / one_round, 3, 16))
        rounds = min(int(rounds_a_block), 4)
        return Plan(
            warmup=100,
            chance=rounds / rounds_a_block,
            with_tau=gaussian and p >= m,
            rounds=rounds,
            swaps=swaps,
            glides=0,
            period=1,
            batch=_batch(block + rounds * one_round),
        )

    # The weights stay as they are through the rounds, so more than two would not help.
    weighted = block + 2 * one_round + n * (0.3 + 3e-3 * p + 5e-5 * m * p)
    one_glide = 20 + 0.1 * (n + p) + 2e-3 * n * p
    # The wider X is, the more glides τ needs to cross its posterior.
    glides = int(np.clip(round((p / n) ** 0.5), 1, 6))
    # Very wide data have rivals that only swaps settle, and very tall data have narrow
    # ridges that only a block crosses. Otherwise glides get nearly all the time.
    share = float(np.clip(max(p / n / 64, n / p / 200), 0.05, 0.5))
    return Plan(
        warmup=50,
        chance=1.0,
        with_tau=gaussian and p >= m,
        rounds=2,
        swaps=swaps,
        glides=glides,
        period=ceil(weighted / (share * glides * one_glide)),
        batch=_batch(weighted + glides * one_glide),
    )


def _batch(microseconds: float) -> int:
    """Few enough iterations for Ctrl-C, and for their random numbers to stay cached."""
    return max(size for size in (1, 2, 5, 10, 25, 50) if size <= 1 + 5e4 / microseconds)
