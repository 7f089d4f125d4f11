"""Exchange the coefficients and scales of two rival predictors in a logistic model.

Pólya-Gamma weights hold the log odds so tightly that a swap seldom gets past them. A
trade answers to the likelihood itself, and is cheap enough to offer in every iteration.
The prior treats all columns alike, so it cancels.
"""

import jax
import jax.numpy as jnp
from jax import Array, lax

from .dice import Dice
from .kernel import as_one_kernel
from .state import State, choose, metropolis
from .terrain import Terrain, misfit


def trade(terrain: Terrain, state: State, dice: Dice, count: int) -> State:
    """Offer ``count`` trades, one after another."""
    X, y = terrain.data.X, terrain.data.y

    def log_chances(logits: Array, giver: Array, effect: Array) -> Array:
        """Of each other column, by its gain from the effect, to first order."""
        without = (logits - X[:, giver] * effect).astype("float32")
        signal = terrain.rough.against(y - jax.nn.sigmoid(without))
        gain = abs(effect.astype("float32") * signal)
        return jax.nn.log_softmax(gain, where=jnp.arange(len(gain)) != giver)

    def offer(carry: tuple, uniforms: Array) -> tuple[tuple, None]:
        sites, logits, before = carry
        j = choose(sites[2], uniforms[0])
        there = log_chances(logits, j, sites[0, j])
        k = choose(jnp.exp(there).astype(float), uniforms[1])

        sign = jnp.where(X[:, j] @ X[:, k] < 0, -1, 1)
        held = sites[:, jnp.array([j, k])]
        traded = held[:, ::-1] * jnp.where(jnp.arange(3) == 0, sign, 1)[:, None]
        moved = logits + (traded[0, 0] - held[0, 0]) * (X[:, j] - sign * X[:, k])
        after = misfit(y, moved)
        log_ratio = before - after - there[k]
        # Most offers fail however likely the way back is, which spares a product.
        log_ratio += lax.cond(
            jnp.log(uniforms[2]) < log_ratio,
            lambda: log_chances(moved, k, traded[0, 1])[j],
            lambda: jnp.zeros((), "float32"),
        )
        held, *rest = metropolis(
            uniforms[2], log_ratio, (traded, moved, after), (held, logits, before)
        )
        return (sites.at[:, j].set(held[:, 0]).at[:, k].set(held[:, 1]), *rest), None

    def offers() -> tuple[Array, Array]:
        # The chance of being picked to give goes with the effect, and so it cancels.
        size = state.beta**2 * terrain.information.mean()
        sites = jnp.array([state.beta, state.d, (size / (30 + size)) ** 2])
        logits = y - state.residual
        start = sites, logits, misfit(y, logits)
        return lax.scan(offer, start, dice.uniform(count, 3))[0][:2]

    sites, logits = as_one_kernel(offers, max(X.shape))
    return state._replace(beta=sites[0], d=sites[1], residual=y - logits)
