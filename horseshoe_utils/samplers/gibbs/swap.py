"""Hand one predictor's effect to a rival.

Correlated columns give the posterior a mode for each, with a valley between that no
single coefficient can cross. So split a large d into a base, drawn from the prior,
and an excess, and split its β likewise. The excess is then a coefficient in search of
a column, and one product with X scores every column for it.
"""

import jax.numpy as jnp
from jax import Array, lax

from .dice import Dice
from .state import Problem, State, choose, half_cauchy_squared, metropolis

SHARPEST = 1000.0
"""Rounding would decide between higher scores, so they are scaled down to this."""


def swap(problem: Problem, state: State, dice: Dice, count: int) -> State:
    """Offer ``count`` effects, one after another, to every column."""
    columns, norms = problem.columns, problem.norms
    tau2, sigma2, ridge = state.tau2, state.sigma2, state.ridge

    def prominence(d: Array, norm: Array) -> Array:
        return (d * norm / (20 + d * norm)) ** 2

    def offer(carry: tuple, draws: tuple) -> tuple[tuple, None]:
        sites, residual = carry
        (which, whither, uniform), size, (split, settle) = draws

        j = choose(sites[2], which)
        beta, d, _ = sites[:, j]
        base = jnp.minimum(tau2 * size, d)
        excess, share = d - base, base / d
        kept = share * beta + jnp.sqrt(sigma2 * share * excess) * split
        residual += columns[j] * (beta - kept)
        sites = sites.at[:, j].set(jnp.array([kept, base, prominence(base, norms[j])]))

        signal = problem.rough.against(residual) - ridge * sites[0]
        score = excess * signal**2 / (1 + excess * (norms + ridge)) / (2 * sigma2)
        score = (score - score.max()) / jnp.maximum(score.max() / SHARPEST, 1)
        pair = jnp.array([j, choose(jnp.exp(score), whither)])

        # Metropolis then allows for all that the scores left out: their error, the
        # prior, and the chance that the new holder would be picked to give.
        (beta, d, before), norm = sites[:, pair], norms[pair]
        signal = columns[pair] @ residual - ridge * beta
        kappa, grown = 1 / (1 + excess * (norm + ridge)), d + excess
        mean, after = excess * kappa * signal, prominence(grown, norm)
        misfit = jnp.sum((residual - mean[:, None] * columns[pair]) ** 2, axis=1)
        misfit += mean * (kappa * signal + ridge * (2 * beta + mean))
        prior = jnp.sqrt((1 + grown * ridge) / (1 + d * ridge) / grown) / (tau2 + grown)
        picked = after / (sites[2].sum() - before + after)
        weight = jnp.log(jnp.sqrt(kappa) * prior * picked)
        weight -= misfit / (2 * sigma2) + score[pair]
        home = metropolis(uniform, weight[1] - weight[0], 1, 0)

        effect = mean + jnp.sqrt(excess * kappa * sigma2) * settle
        site = jnp.array([beta + effect, grown, after])[:, home]
        residual -= columns[pair[home]] * effect[home]
        return (sites.at[:, pair[home]].set(site), residual), None

    sizes = half_cauchy_squared(dice.uniform(count))
    draws = dice.uniform(count, 3), sizes, dice.normal(count, 2)
    sites = jnp.array([state.beta, state.d, prominence(state.d, norms)])
    sites, residual = lax.scan(offer, (sites, state.residual), draws)[0]
    return state._replace(beta=sites[0], d=sites[1], residual=residual)
