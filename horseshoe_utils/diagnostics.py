"""Can these draws be trusted? R-hat and bulk ESS of Vehtari et al. (2021)."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from joblib import cpu_count
from scipy import fft
from scipy.special import ndtri

MAX_RHAT = 1.01
MIN_ESS = 400
MAX_DRAWS = 32_000  # that a chain makes in an automatic run
_BLOCK = 2**16  # draws ranked at a time: few enough to stay in the cache


class ConvergenceWarning(UserWarning):
    """A fit ended with draws that may not represent the posterior."""


@dataclass(frozen=True, repr=False)
class Diagnostics:
    """The health of a fit. ``ok`` is the verdict, and printing it gives the reasons.

    ``rhat`` and ``ess`` are the worst over the coefficients, the intercept and the
    scales; ``rhat_name`` and ``ess_name`` say whose they are.
    """

    rhat: float
    rhat_name: str
    ess: float
    ess_name: str
    divergences: int
    chains: int
    draws: int
    budget_spent: bool = False

    @property
    def mixed(self) -> bool:
        """Whether the chains agree, and hold enough information."""
        return self.rhat <= MAX_RHAT and self.ess >= MIN_ESS

    @property
    def ok(self) -> bool:
        """R-hat is at most 1.01, ESS at least 400, and nothing diverged."""
        return self.mixed and self.divergences == 0

    def __repr__(self) -> str:
        run = f"{self.chains} × {self.draws:,} draws"
        if self.ok:
            return (
                f"Healthy: the chains agree (R-hat at most {self.rhat:.3f}), and "
                f"{run} are worth at least {self.ess:,.0f} independent ones."
            )
        return " ".join([f"Do not trust this fit yet ({run}).", *self._complaints()])

    def _complaints(self) -> list[str]:
        said = []
        if not self.rhat <= MAX_RHAT:
            said.append(
                f"The chains disagree about {self.rhat_name}: R-hat is "
                f"{self.rhat:.3f}, and should be at most {MAX_RHAT}."
            )
        if not self.ess >= MIN_ESS:
            said.append(
                f"The draws of {self.ess_name} are worth only {self.ess:,.0f} "
                f"independent ones, and {MIN_ESS} are needed."
            )
        if not self.mixed:
            said.append(
                f"The budget for sampling is spent: time_limit, or {MAX_DRAWS:,} draws "
                "a chain before thinning. If time ran out, raise time_limit. If not, "
                "set draws higher than that."
                if self.budget_spent
                else "Ask for more draws, or pass draws=None to run until healthy."
            )
        if self.divergences:
            said.append(
                f"{self.divergences:,} NUTS transitions diverged, so part of the "
                "posterior may be missing. Use a horseshoe prior with "
                'sampler="gibbs", which cannot diverge, or a prior with lighter tails.'
            )
        return said


def diagnose(
    quantities: Sequence[np.ndarray], names: Sequence[str], divergences: int
) -> Diagnostics:
    """Judge ``quantities``, each of shape (chains, draws), by the worst of them."""
    chains, draws = quantities[0].shape
    width = max(1, _BLOCK // (chains * draws))

    def judge(start: int) -> np.ndarray:
        return rhat_and_ess(np.stack(quantities[start : start + width]))

    with ThreadPoolExecutor(cpu_count()) as pool:
        rhat, ess = np.hstack(list(pool.map(judge, range(0, len(names), width))))
    high, low = int(np.argmax(rhat)), int(np.argmin(ess))
    return Diagnostics(
        float(rhat[high]),
        names[high],
        float(ess[low]),
        names[low],
        divergences,
        chains,
        draws,
    )


def rhat_and_ess(draws: np.ndarray) -> np.ndarray:
    """Rank-normalised split R-hat and bulk ESS of (quantities, chains, draws).

    ArviZ computes the same figures one quantity at a time, which for thousands of
    coefficients takes longer than drawing them.
    """
    count, chains, length = draws.shape
    half = length // 2
    pooled = np.hstack([draws[..., :half], draws[..., -half:]]).reshape(count, -1)
    size = pooled.shape[1]
    # Single precision is faster, and ample for figures that are read to four digits.
    by_rank = ndtri((np.arange(1, size + 1) - 3 / 8) / (size + 1 / 4)).astype("f4")

    def ranked(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Normal scores by split chain, and the flat indices that sort the values."""
        order = np.argsort(values)
        order += size * np.arange(count)[:, None]
        scores = np.empty((count, 2 * chains, half), "f4")
        scores.ravel()[order] = by_rank
        return scores, order

    bulk, order = ranked(pooled)
    median = pooled.take(order[:, size // 2 - 1 : size // 2 + 1]).mean(axis=1)
    tails, _ = ranked(np.abs(pooled - median[:, None]))
    (within, total), (tail_within, tail_total) = _variances(bulk), _variances(tails)
    rhat = np.sqrt(np.maximum(total / within, tail_total / tail_within))
    correlation = 1 - (within[:, None] - _autocovariance(bulk)) / total[:, None]
    # A very short run can make the estimate negative or huge; Stan caps it likewise.
    ess = size / np.maximum(_draws_per_effective(correlation), 1 / np.log10(size))
    # Ranks hide a NaN, and would give a chain that never moved an arbitrary order.
    broken = ~np.isfinite(pooled).all(axis=1) | (np.ptp(draws, axis=2) == 0).any(axis=1)
    return np.where(broken, [[np.inf], [0.0]], [rhat, ess])


def _variances(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The variance within the chains, and in all. This centres each chain in place."""
    _, chains, length = scores.shape
    means = scores.mean(axis=2)
    scores -= means[..., None]
    spread = np.einsum("qcd,qcd->qc", scores, scores).mean(axis=1, dtype=float) / length
    return spread * length / (length - 1), spread + means.var(axis=1, ddof=1)


def _autocovariance(centred: np.ndarray) -> np.ndarray:
    """At every lag, averaged over the chains."""
    length = centred.shape[2]
    padded = 2 * fft.next_fast_len(length, real=True)
    power = np.mean(np.abs(fft.rfft(centred, padded)) ** 2, axis=1)
    return fft.irfft(power)[:, :length] / length


def _draws_per_effective(correlation: np.ndarray) -> np.ndarray:
    """Geyer's sum of pairs of lags, for as long as they are positive and falling."""
    correlation[:, 0] = 1
    pairs = correlation[:, :-1:2] + correlation[:, 1::2]
    return 2 * np.minimum.accumulate(pairs.clip(0), axis=1).sum(axis=1) - 1
