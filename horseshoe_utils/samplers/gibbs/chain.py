"""Start a chain, and run it in compiled batches."""

from collections.abc import Callable
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from ...priors import Prior, RegularisedHorseshoe
from ...priors.horseshoe import GlobalLocal
from ..chains import Chain
from ..reduction import RESOLUTION, Data, GaussianData, LogisticData
from .plan import Plan, make_plan
from .schedule import Luck, Target, iteration, roll_batch
from .state import Point, Problem, Settings, State
from .terrain import Terrain

SHORTEST_STEP = 0.05
"""If warm-up leaves a glide's step below this, the other moves are a better buy."""

# XLA otherwise leaves half of each register idle on processors with AVX-512.
_WIDE_VECTORS = {"xla_cpu_prefer_vector_width": 512}


def sampler(data: Data, prior: Prior) -> Callable[[Array], Chain]:
    """A function from a key to a chain. All its chains share one copy of the data."""
    return partial(_chain, data, prepare(data, settings(prior)))


def _chain(data: Data, target: Target, key: Array) -> Chain:
    rng = np.random.Generator(np.random.SFC64(np.asarray(key)))  # NumPy's fastest
    plan, point, done = make_plan(data), _start(rng, data, target.prior), 0
    while True:
        point, draws = _advance(plan, target, point, roll_batch(rng, plan, data, done))
        draws = jax.device_get(draws)
        yield draws if done >= plan.warmup else {}
        done += plan.batch
        stalled = done == plan.warmup and float(point.step) < SHORTEST_STEP
        if stalled and plan.glides and isinstance(data, GaussianData):
            # The noise is too faint for rough forces, or the columns are too alike.
            plan, done = make_plan(data, gliding=False), 0


def settings(prior: Prior) -> Settings:
    assert isinstance(prior, GlobalLocal) and prior.global_scale is not None
    if isinstance(prior, RegularisedHorseshoe):
        slab = float(prior.slab_df), float(prior.slab_scale)
        return Settings(prior.global_scale, slab)
    return Settings(prior.global_scale, None)


def prepare(data: Data, prior: Settings) -> Target:
    if isinstance(data, GaussianData):
        return jax.device_put(Problem.of(data, prior))
    return jax.device_put(Terrain.logistic(data, prior))


@partial(jax.jit, static_argnums=0, compiler_options=_WIDE_VECTORS)
def _advance(
    plan: Plan, target: Target, point: Point, luck: Luck
) -> tuple[Point, dict[str, Array]]:
    step = iteration(plan, target, luck)

    def iterate(point: Point, i: Array) -> tuple:
        point = step(point, i)
        state = point.state
        draw = {
            "beta": state.beta,
            "scales": jnp.sqrt(state.variance(state.d)),
            "tau": jnp.sqrt(state.tau2),
        }
        if target.prior.slab is not None:
            draw["slab"] = jnp.sqrt(state.slab2)
        if isinstance(target, Terrain):
            draw["fixed"] = point.fixed
        elif target.noise is None:
            draw["sigma"] = jnp.sqrt(state.sigma2)
        return point, draw

    return lax.scan(iterate, point, jnp.arange(plan.batch))


def _start(rng: np.random.Generator, data: Data, prior: Settings) -> Point:
    """A starting point, scattered so that R-hat can tell if chains remember theirs."""
    X, y = np.asarray(data.X), np.asarray(data.y)
    (n, p), scatter = X.shape, rng.lognormal(size=3)
    tau2 = scatter[0] * min(1, n / p) ** 2 * p / np.einsum("ij,ij->", X, X)
    if isinstance(data, LogisticData):
        sigma2, fixed = 1.0, np.zeros(data.fixed.shape[1])
    else:
        typical = scatter[1] * (y @ y + RESOLUTION**2) / float(data.rows)
        sigma2 = typical if data.noise is None else float(data.noise) ** 2
        fixed = np.zeros(0)
    slab2 = np.inf if prior.slab is None else scatter[2] * float(prior.slab[1]) ** 2
    d = tau2 * rng.standard_cauchy(p) ** 2
    state = State._make([0 * d, d, tau2, sigma2, slab2, y])
    point = Point._make([state, fixed, 0.2, 1.5])
    return jax.device_put(jax.tree.map(np.asarray, point))
