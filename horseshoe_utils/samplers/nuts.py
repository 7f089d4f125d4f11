"""NumPyro's No-U-Turn sampler (Hoffman & Gelman 2014), run in short pieces.

One compiled function both warms a chain up and samples from it. It takes the data as
an argument, so it serves every later fit of the same shape and prior.
"""

import pickle
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache, partial

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from joblib import wrap_non_picklable_objects
from numpyro import deterministic, handlers
from numpyro.distributions import biject_to
from numpyro.infer import init_to_uniform
from numpyro.infer.hmc import HMCState, hmc
from numpyro.infer.util import constrain_fn, potential_energy
from scipy.optimize import linprog

from .. import model
from ..priors import Flat, Prior, ScaleMixture
from .chains import Chain
from .reduction import LOGISTIC_INTERCEPT_SCALE, Data, LogisticData

WARMUP = 400
BATCH = 50
WORK = 1e9
"""Roughly the arithmetic in a piece, so that Ctrl-C is never kept waiting."""

TARGET_ACCEPTANCE: dict[object, float] = {
    model.integrated: 0.9,
    model.least_squares: 0.8,
    model.as_written: 0.95,
    model.logistic: 0.99,
}

_compiling = threading.Lock()


def sampler(data: Data, prior: Prior) -> Callable[[Array], Chain]:
    """A function from a key to a chain. All its chains share one copy of the data."""
    if isinstance(prior, Flat):
        _require_proper(data)
    return partial(_chain, jax.device_put(data), prior)


def _chain(data: Data, prior: Prior, key: Array) -> Chain:
    with _compiling:
        start, advance = _compile(_Problem.of(data, prior, key))
    state = start(data, key)
    while int(state.i) < WARMUP:
        state, _, _ = advance(data, state)
        yield {}
    while True:
        state, count, draws = advance(data, state)
        yield {name: np.asarray(draws[name])[: int(count)] for name in draws}


@dataclass(frozen=True)
class _Problem:
    """All that the compiled code depends on."""

    data: Data
    key: Array
    pickled_prior: bytes
    prior: Prior = field(compare=False)

    @classmethod
    def of(cls, data: Data, prior: Prior, key: Array) -> "_Problem":
        data, key = jax.tree.map(
            lambda array: jax.ShapeDtypeStruct(array.shape, array.dtype), (data, key)
        )
        # By value: a reader's prior may hold arrays, or read a notebook's variables,
        # and those may have changed since the last fit.
        return cls(data, key, pickle.dumps(wrap_non_picklable_objects(prior)), prior)


@lru_cache(maxsize=32)
def _compile(problem: _Problem) -> tuple[Callable, Callable]:
    form = _form(problem.data, problem.prior)

    def joint(data: Data, key: Array) -> None:
        deterministic("kept", form(data, problem.prior, key))

    sites = jax.eval_shape(partial(_unconstrained, joint), problem.data, problem.key)
    ends = np.cumsum([0, *(site.size for site in sites.values())])

    def split(z: Array) -> dict[str, Array]:
        spans = zip(sites.items(), ends[:-1], ends[1:], strict=True)
        return {name: z[a:b].reshape(site.shape) for (name, site), a, b in spans}

    @jax.jit
    def potential(data: Data, z: Array) -> Array:
        return potential_energy(joint, (data, jax.random.key(0)), {}, split(z))

    def kernel(data: Data, key: Array) -> tuple[HMCState, Callable]:
        initialise, step = hmc(partial(potential, data))
        for_position, key = jax.random.split(key)
        z = jax.random.uniform(for_position, (int(ends[-1]),), minval=-2, maxval=2)
        target = TARGET_ACCEPTANCE[form]
        return initialise(z, WARMUP, target_accept_prob=target, rng_key=key), step

    def record(data: Data, state: HMCState) -> dict[str, Array]:
        arguments = data, jax.random.fold_in(state.rng_key, state.i)
        values = constrain_fn(joint, arguments, {}, split(state.z), True)
        kept = {**values["kept"], "diverging": state.diverging}
        for name in {"tau", "slab"} & values.keys():
            if jnp.ndim(values[name]) == 0:
                kept[name] = values[name]
        if getattr(data, "noise", None) is not None:
            del kept["sigma"]
        return kept

    def advance(data: Data, state: HMCState) -> tuple:
        m, p = data.X.shape
        gradients = WORK / (1 + m * p * (m if form is model.integrated else 4))
        step = kernel(data, state.rng_key)[1]
        return _piece(step, partial(record, data), state, gradients)

    start = jax.jit(lambda data, key: kernel(data, key)[0])
    lowered = start.lower(problem.data, problem.key)
    return (
        lowered.compile(),
        jax.jit(advance).lower(problem.data, lowered.out_info).compile(),
    )


def _piece(
    step: Callable, record: Callable, state: HMCState, gradients: float
) -> tuple:
    """Step until the batch is full, the gradients are spent or warm-up ends.

    Returns the new state, the number of steps and a batch with that many rows filled.
    """
    record = jax.jit(record)
    size = jnp.where(state.i < WARMUP, jnp.minimum(BATCH, WARMUP - state.i), BATCH)

    def unfinished(carry: tuple) -> Array:
        _, count, _, spent = carry
        return (count < size) & (spent < gradients)

    def iterate(carry: tuple) -> tuple:
        state, count, draws, spent = carry
        state = step(state)
        draws = {k: draws[k].at[count].set(v) for k, v in record(state).items()}
        return state, count + 1, draws, spent + state.num_steps

    shapes = jax.eval_shape(record, state)
    blank = {k: jnp.zeros((BATCH, *v.shape), v.dtype) for k, v in shapes.items()}
    return lax.while_loop(unfinished, iterate, (state, 0, blank, 0))[:3]


def _form(data: Data, prior: Prior) -> Callable:
    if isinstance(data, LogisticData):
        return model.logistic
    if isinstance(prior, ScaleMixture):
        return model.integrated
    return model.least_squares if isinstance(prior, Flat) else model.as_written


def _unconstrained(joint: Callable, data: Data, key: Array) -> dict[str, Array]:
    """A value for each site that NUTS must sample, on the scale that it moves on."""
    seeded = handlers.substitute(
        handlers.seed(joint, key), substitute_fn=_refuse_discrete
    )
    trace = handlers.trace(seeded).get_trace(data, key)
    return {
        name: biject_to(site["fn"].support).inv(site["value"])
        for name, site in trace.items()
        if site["type"] == "sample" and not site["is_observed"]
    }


def _refuse_discrete(site: dict) -> Array | None:
    if site["type"] == "sample" and not site["is_observed"] and site["fn"].is_discrete:
        raise ValueError(
            f"The prior's site {site['name']!r} is discrete, and NUTS needs gradients. "
            "Sum it out, for example with numpyro.distributions.Mixture."
        )
    return init_to_uniform(site)


def _require_proper(data: Data) -> None:
    """Under a flat prior, the data alone must pin every coefficient down."""
    X, separable = data.X, False
    if isinstance(data, LogisticData):
        # The intercept's prior is so wide that it would only hide the trouble.
        intercept = data.fixed_precision == LOGISTIC_INTERCEPT_SCALE**-2
        X = np.hstack([X, data.fixed[:, intercept]])
        # Is there a direction that helps some rows' likelihood and harms none?
        signed = X * (2 * data.y - 1)[:, None]
        best = linprog(-signed.sum(axis=0), -signed, np.zeros(len(X)), bounds=(-1, 1))
        separable = best.fun < -1e-6
    if separable or np.linalg.matrix_rank(X, rtol=1e-10) < X.shape[1]:
        cause = "separate the classes" if separable else "are linearly dependent"
        raise ValueError(
            "The Flat prior gives no proper posterior here, because the columns "
            f"{cause}. Use a prior that shrinks, such as RegularisedHorseshoe()."
        )
