"""Turn a logistic regression into a Gaussian one, for a few moves.

Given Pólya-Gamma weights ω, the likelihood is that of observing (y - ½)/ω with
variance 1/ω (Polson, Scott & Windle 2013), so every Gaussian move applies, with σ = 1.
"""

import jax.numpy as jnp
from jax import Array, lax
from jax.scipy.linalg import solve_triangular

from ..reduction import GaussianData, LogisticData
from .dice import Dice
from .state import Problem, Settings


def linearise(
    data: LogisticData, prior: Settings, weights: Array
) -> tuple[Problem, Array]:
    """The Gaussian problem without the fixed columns, and their rows of its R."""
    count, p = data.fixed.shape[1], data.X.shape[1]
    root = jnp.sqrt(weights)
    table = jnp.vstack([data.fixed.T, data.X.T, (data.y - 0.5) / weights]) * root
    prior_rows = jnp.eye(len(table), count) * jnp.sqrt(data.fixed_precision)
    table = jnp.hstack([table, prior_rows])
    if len(root) > p + 1:
        # Rounding can leave the Gram matrix of duplicate columns just indefinite.
        gram = (table @ table.T) * (1 + 1e-12 * jnp.eye(len(table)))
        table = lax.linalg.cholesky(gram, symmetrize_input=False)
        fixed_rows, rest = table[:, :count], table[count:, count:]
    else:
        basis = jnp.linalg.qr(table[:count].T)[0]
        fixed_rows = table @ basis
        rest = table[count:] - fixed_rows[count:] @ basis.T
    gaussian = GaussianData(rest[:-1].T, rest[-1], len(root), 1.0)
    return Problem.of(gaussian, prior), fixed_rows.T


def draw_fixed(fixed_rows: Array, beta: Array, dice: Dice) -> Array:
    count = len(fixed_rows)
    centre = fixed_rows[:, -1] - fixed_rows[:, count:-1] @ beta
    return solve_triangular(fixed_rows[:, :count], centre + dice.normal(count))
