"""Multiply every coefficient and scale of a logistic model by one factor.

When the classes nearly separate, the data say little about that factor, and a glide is
slow to cross its range.
"""

import jax.numpy as jnp
from jax import Array, lax

from .dice import Dice
from .kernel import as_one_kernel, without_empty_inputs
from .state import Point, log_prior, metropolis
from .terrain import Terrain, misfit


def stretch(terrain: Terrain, point: Point, dice: Dice) -> Point:
    y, state, fixed = terrain.data.y, point.state, point.fixed
    logits = y - state.residual

    def attempt(old: tuple, draws: tuple) -> tuple[tuple, None]:
        precision, unshrunk = without_empty_inputs((terrain.fixed_precision, fixed))
        shift = old[0] + draws[0]
        density = (
            log_prior(terrain.prior, state.stretched(jnp.exp(2 * shift)))
            + len(fixed) * shift
            - jnp.exp(2 * shift) * jnp.sum(precision * unshrunk**2) / 2
            - misfit(y, jnp.exp(shift) * logits)
        )
        return metropolis(draws[1], density - old[1], (shift, density), old), None

    def attempts() -> Array:
        # The first step only finds the density where the chain is. The second suits
        # classes that overlap, and the third classes that separate.
        sizes = 0.0, 5 / len(logits) ** 0.5, 0.6
        steps = jnp.array([size * dice.normal() for size in sizes])
        start = jnp.zeros(()), -jnp.inf
        return lax.scan(attempt, start, (steps, dice.uniform(3)))[0][0]

    factor = jnp.exp(as_one_kernel(attempts, max(len(y), len(fixed))))
    state = state.stretched(factor**2)._replace(
        beta=state.beta * factor, residual=y - logits * factor
    )
    return point._replace(state=state, fixed=fixed * factor)
