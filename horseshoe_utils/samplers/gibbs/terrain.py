"""The logistic posterior, in coordinates that even out its curvature."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array, lax
from jax.typing import ArrayLike

from ..reduction import LogisticData
from .rough import RoughMatrix
from .state import Settings, State, T, log_prior

CENTRING = 0.05
"""The share of a row's greatest information that is counted in scaling a ``z``."""


class Position(NamedTuple):
    """A ``z`` is a coefficient over a rough posterior standard deviation.

    That non-centres a small coefficient, and centres one that the data pin down.
    """

    log_lambda: Array
    z: Array
    z_fixed: Array
    log_ratio: Array  # of τ to c
    log_slab: Array  # 0 if there is no slab


class Terrain(NamedTuple):
    data: LogisticData
    rough: RoughMatrix
    information: Array
    fixed_information: Array
    prior: Settings

    @classmethod
    def of(cls, data: LogisticData, prior: Settings) -> "Terrain":
        share = CENTRING * data.y.var()
        shrunk, fixed = (share * (A**2).sum(axis=0) for A in (data.X, data.fixed))
        return cls(data, RoughMatrix.of(data.X), shrunk, fixed, prior)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.data.y), len(self.information)

    @property
    def wideness(self) -> float:
        """1 if p ≥ n, when the classes separate, and near 0 for tall data."""
        n, p = self.shape
        return min(1, p / n)

    def log_size(self, position: Position) -> Array:
        """The log of the log odds' spread, over a typical 7, as far as τ and c set it.

        They do when the classes separate. In tall data, the rows do.
        """
        if self.prior.slab is None:
            return 0 * position.log_slab
        in_slab = 3 + self.shape[1] / (1 + jnp.exp(-position.log_ratio))
        return self.wideness * (position.log_slab + jnp.log(in_slab / 7**2) / 2)

    def read(self, position: Position) -> tuple[State, Array, Array]:
        """The state, the fixed coefficients, and minus the position's log prior."""
        tau2 = jnp.exp(2 * (position.log_ratio + position.log_slab))
        one = jnp.ones_like(tau2)
        slab2 = jnp.exp(2 * position.log_slab) if self.prior.slab else one * jnp.inf
        inverse_lambda2 = jnp.exp(-2 * position.log_lambda)
        # Large log odds leave few rows in doubt, and only those hold information.
        doubt = jnp.exp(-2 * self.log_size(position))

        def unscale(z: Array, precision: ArrayLike, information: Array) -> tuple:
            unit = lax.rsqrt(precision + doubt * information)
            kappa = precision * unit**2
            return unit * z, jnp.sum(kappa * z**2 - jnp.log(kappa)) / 2

        precision = inverse_lambda2 * (1 / tau2) + 1 / slab2
        beta, cost = unscale(position.z, precision, self.information)
        fixed, fixed_cost = unscale(
            position.z_fixed, self.data.fixed_precision, self.fixed_information
        )
        state = State(beta, tau2 / inverse_lambda2, tau2, one, slab2, jnp.zeros(0))
        cost += jnp.sum(position.log_lambda + jnp.log(1 + inverse_lambda2))
        return state, fixed, cost + fixed_cost - log_prior(self.prior, state)

    def locate(self, state: State, fixed: Array) -> Position:
        """The position that ``read`` turns into these."""
        log_slab = jnp.log(state.slab2 if self.prior.slab else 1.0) / 2
        log_ratio = jnp.log(state.tau2) / 2 - log_slab
        ones = jnp.ones_like(state.beta), jnp.ones_like(fixed)
        at = Position(jnp.log(state.d / state.tau2) / 2, *ones, log_ratio, log_slab)
        units, fixed_units, _ = self.read(at)
        return at._replace(z=state.beta / units.beta, z_fixed=fixed / fixed_units)

    def potential(self, position: Position) -> Array:
        """Minus the log posterior density."""
        state, fixed, cost = self.read(position)
        logits = self.data.X @ state.beta + self.data.fixed @ fixed
        return cost + jnp.sum(jnp.logaddexp(logits, 0) - self.data.y * logits)

    def slope(self, position: Position) -> Position:
        """The potential's gradient, by way of the rough X."""
        _, y, columns, _ = self.data

        def unpack(position: Position) -> tuple[Array, Array, Array]:
            state, fixed, cost = self.read(position)
            return state.beta, fixed, cost

        (beta, fixed, cost), pull_back = jax.vjp(unpack, position)
        logits = self.rough.times(beta, len(y)) + columns @ fixed
        miss = 1 / (1 + jnp.exp(-logits)) - y
        return pull_back(
            (self.rough.against(miss), miss @ columns, jnp.ones_like(cost))
        )[0]


def single(arrays: T) -> T:
    """The same, with real numbers in single precision."""

    def convert(array: Array) -> Array:
        array = jnp.asarray(array)
        return array.astype("float32") if array.dtype == float else array

    return jax.tree.map(convert, arrays)
