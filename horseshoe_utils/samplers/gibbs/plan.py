"""How often each move is made, going by the data's shape."""

from math import ceil
from typing import NamedTuple

import numpy as np

from ..reduction import Data, GaussianData


class Plan(NamedTuple):
    warmup: int  # iterations
    chance: float  # that the Gaussian moves begin with a block
    with_tau: bool  # whether a block moves τ and σ too
    rounds: int  # of the cheap moves, after the block
    swaps: int  # in a round
    glides: int  # in an iteration
    trades: int  # in an iteration
    period: int  # iterations from one draw of the weights to the next
    batch: int  # iterations between returns to Python


def make_plan(data: Data, gliding: bool = True) -> Plan:
    """A Gaussian plan can do without glides, and a logistic one cannot."""
    n, p = data.X.shape
    m = min(n, p + 1)
    # More rows reveal more effects, and more columns offer more rivals.
    swaps = int(np.clip(max(m**2 // 1000, p // 300, min(p // 12, 8)), 2, 24))

    # Rough times, in microseconds.
    block = 10 + 2e-5 * m**2 * (p + m)
    one_round = p * (0.14 + 5e-5 * m * (swaps + 4)) + 2 * (swaps + 3)
    one_glide = 12 + 0.06 * (n + p) + 1.2e-3 * n * p

    if isinstance(data, GaussianData):
        wide = p > 4 * m  # enough for τ and σ to form a ridge, which blocks cross
        # With few columns, a glide would not repay the time that it takes to compile.
        glides = (2 if wide else 1) if gliding and p >= 40 else 0
        rounds = 1 if glides else 3
        cheap = rounds * one_round + glides * one_glide
        chance = float(np.clip((1 if wide else 0.3) * cheap / block, 0.125, 1))
        return Plan(
            # A noiseless response, which has no glides, can need nearly 100.
            warmup=50 if glides and not wide else 100,
            chance=chance,
            with_tau=wide,
            rounds=rounds,
            swaps=swaps,
            glides=glides,
            trades=0,
            period=1,
            batch=_batch(chance * block + cheap),
        )

    # The weights stay as they are through the rounds, so more than two would not help.
    weighted = block + 2 * one_round + n * (0.3 + 3e-3 * p + 5e-5 * m * p)
    # The wider X is, the more glides τ needs to cross its posterior.
    glides = int(np.clip(round((p / n) ** 0.5), 1, 6))
    # Very tall data have narrow ridges that only a block crosses. Otherwise glides get
    # nearly all the time.
    share = float(np.clip(n / p / 130, 0.04, 0.5))
    period = ceil(weighted / (share * glides * one_glide))
    return Plan(
        warmup=50,
        chance=1.0,
        with_tau=False,
        rounds=2,
        swaps=swaps,
        glides=glides,
        trades=min(glides * int(np.clip(round(p / n), 1, 4)), p - 1),
        period=period,
        batch=_batch(weighted / period + glides * one_glide),
    )


def _batch(microseconds: float) -> int:
    """Few enough iterations for Ctrl-C, and for their random numbers to stay cached."""
    return max(size for size in (1, 2, 5, 10, 25, 50) if size <= 1 + 5e4 / microseconds)
