"""Cheap moves of σ and of the slab, given β."""

import jax.numpy as jnp
from jax import Array

from .dice import Dice
from .state import Problem, State, log_prior, metropolis


def move_sigma(problem: Problem, state: State, dice: Dice) -> State:
    """Propose σ from the residuals alone, holding στ, and so β's prior, fixed."""
    if problem.noise is not None:
        return state
    misfit = state.residual @ state.residual + problem.rounding
    sigma2 = misfit / dice.rolls.chi_squared
    gain = state.sigma2 / sigma2
    moved = state._replace(d=state.d * gain, tau2=state.tau2 * gain, sigma2=sigma2)
    log_ratio = log_prior(problem.prior, moved) - log_prior(problem.prior, state)
    return metropolis(dice.uniform(), log_ratio, moved, state)


def move_slab(problem: Problem, state: State, dice: Dice) -> State:
    """Random walks on log c, and then on log τ with every λ fixed.

    The second frees τ when it is so large that the slab holds every coefficient.
    """

    def log_density(at: State) -> Array:
        precision = (1 / at.d + at.ridge) / at.sigma2
        of_beta = jnp.sum(jnp.log(precision) - precision * at.beta**2) / 2
        return of_beta + log_prior(problem.prior, at)

    def offer(old: State, new: State) -> State:
        return metropolis(dice.uniform(), log_density(new) - log_density(old), new, old)

    # The steps are of mixed sizes, since the width of c's posterior is unknown.
    gain = jnp.exp(2 * dice.normal() * 0.15 ** dice.uniform())
    state = offer(state, state._replace(slab2=state.slab2 * gain))
    gain = jnp.exp(3 * dice.normal())
    return offer(state, state._replace(d=state.d * gain, tau2=state.tau2 * gain))
