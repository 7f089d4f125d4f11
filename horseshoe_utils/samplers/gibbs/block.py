"""Move the scales with β integrated out, then draw all of β at once.

Both steps go through M = I + X diag(d) Xᵀ, as in Johndrow, Orenstein & Bhattacharya
(2020). The draw is that of Bhattacharya, Chakraborty & Mallick (2016).
"""

import jax.numpy as jnp
from jax import Array, lax
from jax.scipy.linalg import solve_triangular

from .dice import Dice
from .ridge import cross_ridge
from .state import STEEP, Problem, State


def draw_block(problem: Problem, state: State, dice: Dice, with_tau: bool) -> State:
    """Redraw β, after moving τ and σ if ``with_tau``."""
    gram = _gram(problem, state)
    if with_tau:
        ceiling = STEEP / jnp.max(state.variance(state.d) * problem.norms)
        state, factor = cross_ridge(problem, state, gram, ceiling, dice)
        gram *= factor
    L = lax.linalg.cholesky(jnp.eye(len(gram)) + gram, symmetrize_input=False)
    return _draw_beta(problem, state, L, dice)


def _draw_beta(problem: Problem, state: State, L: Array, dice: Dice) -> State:
    X, (m, p) = problem.X, problem.X.shape
    # A steep coefficient is given a noisy observation of its present value, just
    # precise enough to bring its variance down to the limit. Such an auxiliary
    # variable leaves the posterior as it is. For every other, `pull` is zero.
    pull = 1 - 1 / _steepness(problem, state)
    variance, sigma = _tamed_variance(problem, state), jnp.sqrt(state.sigma2)
    guess = pull * state.beta + sigma * jnp.sqrt(variance * (1 + pull)) * dice.normal(p)
    gap = problem.y - X @ guess - sigma * dice.normal(m)
    weights = solve_triangular(L, solve_triangular(L, gap, lower=True), 1, lower=True)
    beta = guess + variance * (weights @ X)
    return state._replace(beta=beta, residual=problem.y - X @ beta)


def _steepness(problem: Problem, state: State) -> Array:
    """How many times each prior variance exceeds what M can hold; at least 1."""
    return jnp.maximum(state.variance(state.d) * problem.norms / STEEP, 1)


def _tamed_variance(problem: Problem, state: State) -> Array:
    return state.variance(state.d) / _steepness(problem, state)


def _gram(problem: Problem, state: State) -> Array:
    scaled = problem.X * jnp.sqrt(_tamed_variance(problem, state))
    return scaled @ scaled.T
