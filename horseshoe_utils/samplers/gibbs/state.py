"""What every move works on: the data, the prior's settings and the chain's state."""

from math import isqrt
from typing import Any, NamedTuple, TypeVar

import jax
import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from ..reduction import GaussianData
from .rough import RoughMatrix

T = TypeVar("T")

STEEP = 1e10
"""Past this ratio of prior to data variance, rounding begins to matter."""


class Settings(NamedTuple):
    """The prior's numbers. ``slab`` is (degrees of freedom, scale), or None."""

    global_scale: float
    slab: tuple[float, float] | None


class Problem(NamedTuple):
    """A Gaussian regression, as in ``GaussianData``."""

    X: Array
    columns: Array  # Xᵀ: some products are twice as fast in one layout as in the other
    rough: RoughMatrix
    norms: Array  # the squared length of each column
    y: Array
    rows: float
    rounding: float
    noise: float | None
    prior: Settings

    @classmethod
    def of(cls, data: GaussianData, prior: Settings) -> "Problem":
        X: Any = data.X  # a NumPy array stays one, which spares compiling
        # A column that the unshrunk ones explain completely has no length left.
        norms = (X**2).sum(axis=0) + 1e-100
        fields = X, X.T, RoughMatrix.of(X), norms, data.y, data.rows, data.rounding
        return cls._make([*fields, data.noise, prior])


class State(NamedTuple):
    """One point of the chain. Scales are stored squared."""

    beta: Array
    d: Array  # τ²λ² for each coefficient
    tau2: Array
    sigma2: Array
    slab2: Array  # c², infinite for the plain horseshoe
    residual: Array  # y - Xβ, or y less the log odds

    @property
    def ridge(self) -> Array:
        """The precision that the slab adds to every coefficient, in units of 1/σ²."""
        return self.sigma2 / self.slab2

    def variance(self, d: Array) -> Array:
        """The prior variance, over σ², of a coefficient whose τ²λ² is ``d``."""
        return d / (1 + d * self.ridge)

    def stretched(self, gain: Array) -> "State":
        """The same λs, with every coefficient's prior variance times ``gain``."""
        return self._replace(
            d=self.d * gain, tau2=self.tau2 * gain, slab2=self.slab2 * gain
        )


class Point(NamedTuple):
    """Where a chain is."""

    state: State
    fixed: Array  # a logistic model's intercept and unshrunk coefficients
    step: Array  # of a glide
    anchor: Array  # of a logistic model's terrain


def log_prior(prior: Settings, state: State) -> Array:
    """The log density of (log τ, log σ, log c), up to a constant."""
    tau2, sigma2 = state.tau2 / prior.global_scale**2, state.sigma2
    total = jnp.log(tau2 * sigma2) / 2 - jnp.log((1 + tau2) * (1 + sigma2))
    if prior.slab is None:
        return total
    df, scale = prior.slab
    return total - df / 2 * (jnp.log(state.slab2) + scale**2 / state.slab2)


def half_cauchy_squared(uniform: Array) -> Array:
    return jnp.tan(jnp.pi / 2 * (1 - uniform)) ** 2


def metropolis(uniform: Array, log_ratio: ArrayLike, new: T, old: T) -> T:
    """Accept or reject. A ratio of NaN rejects."""
    accept = jnp.log(uniform) < log_ratio
    return jax.tree.map(lambda a, b: jnp.where(accept, a, b), new, old)


def choose(weights: Array, uniform: Array) -> Array:
    """An index drawn by weight: a row of a square, then a cell, as cumsum is slow."""
    side = isqrt(len(weights)) + 1
    square = jnp.pad(weights, (0, side**2 - len(weights))).reshape(side, side)
    running = jnp.tri(side, dtype=float)
    totals = square.sum(axis=1)
    ends = running @ totals
    target = uniform * ends[-1]
    row = jnp.sum(ends < target)
    cell = jnp.sum(running @ square[row] < target - ends[row] + totals[row])
    return jnp.minimum(row * side + cell, len(weights) - 1)
