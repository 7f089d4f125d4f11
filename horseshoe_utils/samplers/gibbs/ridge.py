"""Carry τ and σ across the ridge that they form when p > n, with β integrated out.

Every λ stays fixed, so M = I + t G, where t is the factor that multiplies τ². One
reduction of G to a tridiagonal matrix then gives the evidence for any t in O(m) steps.
"""

import jax
import jax.numpy as jnp
from jax import Array, lax

from .dice import Dice
from .kernel import as_one_kernel
from .state import Problem, State, log_prior

RUNGS = 48
SPACING = 0.12  # in log τ


def cross_ridge(
    problem: Problem, state: State, gram: Array, ceiling: Array, dice: Dice
) -> tuple[State, Array]:
    """Choose from a ladder of factors, none above ``ceiling``. Also return the factor.

    The chain stands on a random rung, so any rung would have built the same ladder.
    """
    here = (RUNGS * dice.uniform()).astype(int)
    factors = jnp.exp(2 * SPACING * (jnp.arange(RUNGS) - here))
    log_dets, misfits = _evidence(gram, problem.y, factors)
    misfits += problem.rounding

    def at(rung: Array) -> State:
        moved = state.stretched(factors[rung])
        if problem.noise is not None:
            return moved
        # σ follows τ, keeping the misfit as many σ² as it was. The slab follows σ, so
        # that G stands.
        sigma2 = state.sigma2 * misfits[rung] / misfits[here]
        return moved._replace(sigma2=sigma2, slab2=sigma2 / moved.ridge)

    ladder = jax.vmap(at)(jnp.arange(RUNGS))
    deviance = problem.rows * jnp.log(ladder.sigma2) + misfits / ladder.sigma2
    density = log_prior(problem.prior, ladder) - (log_dets + deviance) / 2
    # Refusing both to enter and to leave the steep region keeps the move exact.
    weights = jax.nn.softmax(density, where=factors <= ceiling)
    rung = jnp.where(ceiling >= 1, _mirror(weights, here, dice.uniform()), here)
    return at(rung), factors[rung]


def _evidence(gram: Array, y: Array, factors: Array) -> tuple[Array, Array]:
    """log det M and yᵀM⁻¹y, for each factor."""
    # Bordering G with y makes the reduction turn y into the first axis.
    bordered = jnp.pad(gram, [(1, 0), (1, 0)]).at[1:, 0].set(y)
    _, diagonal, beside, _ = lax.linalg.tridiagonal(bordered, lower=True)
    rows = jnp.column_stack([diagonal[1:], jnp.append(beside[1:], 0)])

    def eliminate(below: tuple, row: Array) -> tuple[tuple, None]:
        pivot = 1 + factors * row[0] - (factors * row[1]) ** 2 / below[1]
        return (below[0] + jnp.log(pivot), pivot), None

    def upwards() -> tuple[Array, Array]:
        start = jnp.zeros_like(factors), jnp.ones_like(factors)
        return lax.scan(eliminate, start, rows, reverse=True)[0]

    log_dets, pivots = as_one_kernel(upwards, len(factors))
    return log_dets, y @ y / pivots


def _mirror(weights: Array, here: Array, uniform: Array) -> Array:
    """The index as far from the top of the distribution as ``here`` is from the bottom.

    The λs have settled around the old τ and pull it back. A fresh draw would go half
    as far against them as this does.
    """
    ends = jnp.cumsum(weights)
    return jnp.sum(ends < ends[-1] - (ends[here] - uniform * weights[here]))
