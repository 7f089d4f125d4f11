"""The posterior that a glide crosses, in coordinates that even out its curvature."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array, lax
from jax.typing import ArrayLike

from ..marginal import gaussian_log_likelihood
from ..reduction import Data, GaussianData, LogisticData
from .rough import RoughMatrix
from .state import Point, Problem, Settings, State, log_prior

GAUSSIAN_CENTRING, LOGISTIC_CENTRING = 0.3, 0.19
"""The share of the data's information that is counted in scaling a ``z``."""

TETHER = 0.35
"""The standard deviation of the anchor, given log σ."""


class Position(NamedTuple):
    """A ``z`` is a coefficient over a rough posterior standard deviation.

    That non-centres a small coefficient, and centres one that the data pin down.
    """

    log_lambda: Array
    z: Array
    z_fixed: Array
    log_ratio: Array  # of στ to c
    log_slab: Array  # 0 if there is no slab
    log_sigma: Array


class Terrain(NamedTuple):
    data: Data
    rough: RoughMatrix
    information: Array
    fixed_information: Array
    fixed_precision: ArrayLike
    prior: Settings
    anchor: ArrayLike = 0.0  # each row counts as if its noise had this log σ

    @classmethod
    def logistic(cls, data: LogisticData, prior: Settings) -> "Terrain":
        shrunk, fixed = (
            LOGISTIC_CENTRING * (A**2).sum(axis=0) for A in (data.X, data.fixed)
        )
        rough = RoughMatrix.of(data.X)
        return cls(data, rough, shrunk, fixed, data.fixed_precision, prior)

    @classmethod
    def gaussian(cls, problem: Problem, state: State, normal: Array) -> "Terrain":
        """Coordinates that suit the present σ.

        They may not depend on σ itself, which moves. So they depend on an anchor: an
        auxiliary variable that is drawn near log σ, and then stays.
        """
        anchor = jnp.log(state.sigma2) / 2 + TETHER * normal
        information = GAUSSIAN_CENTRING * problem.norms
        data = GaussianData(problem.X, problem.y, problem.rows, problem.noise)
        none = jnp.zeros(0)
        return cls(data, problem.rough, information, none, none, problem.prior, anchor)

    @property
    def wideness(self) -> float:
        """Near 0 for tall logistic data. A Gaussian problem is reduced to about 1."""
        n, p = self.data.X.shape
        return min(1, p / n)

    def log_size(self, position: Position) -> Array:
        """The log of the log odds' spread, over a typical 7, as far as τ and c set it.

        They do when the classes separate. In tall data, the rows do.
        """
        if self.prior.slab is None or isinstance(self.data, GaussianData):
            return 0 * position.log_slab
        in_slab = 3 + len(position.z) / (1 + jnp.exp(-position.log_ratio))
        return self.wideness * (position.log_slab + jnp.log(in_slab / 7**2) / 2)

    def best_anchor(self, point: Point) -> Array:
        """For logistic data: the anchor that counts the information at ``point``."""
        chance = jax.nn.sigmoid(self.data.y - point.state.residual)
        per_row = (jnp.sum(chance * (1 - chance)) + 0.25) / len(chance)
        size = self.log_size(self.locate(point.state, point.fixed))
        return -jnp.log(per_row) / 2 - size

    def read(self, position: Position) -> tuple[State, Array, Array]:
        """The state, the fixed coefficients, and minus the position's log prior.

        The state lacks its residual.
        """
        spread2 = jnp.exp(2 * (position.log_ratio + position.log_slab))
        sigma2 = jnp.exp(2 * position.log_sigma)
        slab2 = jnp.exp(2 * position.log_slab) if self.prior.slab else sigma2 * jnp.inf
        inverse_lambda2 = jnp.exp(-2 * position.log_lambda)
        # Large log odds leave few rows in doubt, and only those hold information.
        doubt = jnp.exp(-2 * (self.anchor + self.log_size(position)))

        def unscale(z: Array, precision: ArrayLike, information: Array) -> tuple:
            unit = lax.rsqrt(precision + doubt * information)
            kappa = precision * unit**2
            return unit * z, jnp.sum(kappa * z**2 - jnp.log(kappa)) / 2

        ridge = 1 / slab2 if self.prior.slab else 0
        precision = inverse_lambda2 * (1 / spread2) + ridge
        beta, cost = unscale(position.z, precision, self.information)
        fixed, fixed_cost = unscale(
            position.z_fixed, self.fixed_precision, self.fixed_information
        )
        tau2 = spread2 / sigma2
        state = State(beta, tau2 / inverse_lambda2, tau2, sigma2, slab2, jnp.zeros(0))
        cost += jnp.sum(position.log_lambda + jnp.log(1 + inverse_lambda2))
        return state, fixed, cost + fixed_cost - log_prior(self.prior, state)

    def locate(self, state: State, fixed: Array) -> Position:
        """The position that ``read`` turns into these."""
        log_slab = jnp.log(state.slab2 if self.prior.slab else 1.0) / 2
        at = Position(
            log_lambda=jnp.log(state.d / state.tau2) / 2,
            z=jnp.ones_like(state.beta),
            z_fixed=jnp.ones_like(fixed),
            log_ratio=jnp.log(state.sigma2 * state.tau2) / 2 - log_slab,
            log_slab=log_slab,
            log_sigma=jnp.log(state.sigma2) / 2,
        )
        units, fixed_units, _ = self.read(at)
        return at._replace(z=state.beta / units.beta, z_fixed=fixed / fixed_units)

    def potential(
        self, position: Position, residual: Array | None = None, roughly: bool = False
    ) -> tuple[Array, Array]:
        """Minus the log posterior density, and the residual, which may be given."""
        (state, fixed, cost), data = self.read(position), self.data
        if residual is None:
            beta = state.beta
            fit = self.rough.times(beta, len(data.y)) if roughly else data.X @ beta
            if isinstance(data, LogisticData):
                fit += data.fixed @ fixed
            residual = data.y - fit
        if isinstance(data, LogisticData):
            return cost + misfit(data.y, data.y - residual), residual
        sigma = jnp.sqrt(state.sigma2)
        cost -= gaussian_log_likelihood(data, residual @ residual, sigma)
        return cost + ((position.log_sigma - self.anchor) / TETHER) ** 2 / 2, residual


@jax.custom_jvp
def misfit(y: Array, logits: Array) -> Array:
    """Minus the log likelihood."""
    # Logarithms are the dearest part, and a product of numbers in [1, 2] needs but one.
    factors = 1 + jnp.exp(-abs(logits))
    groups = jnp.pad(factors, (0, -len(y) % 16), constant_values=1).reshape(16, -1)
    return jnp.log(groups.prod(axis=0)).sum() + jnp.sum(logits * ((logits > 0) - y))


misfit.defjvps(
    None, lambda change, _, y, logits: jnp.sum(change * (jax.nn.sigmoid(logits) - y))
)
