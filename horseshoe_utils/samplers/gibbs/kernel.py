"""A hint to the compiler, which changes no result."""

from collections.abc import Callable

import jax
import jax.numpy as jnp
from jax.experimental.xla_metadata import set_xla_metadata

from .state import T

LONGEST = 3900
"""XLA hands sums of 4,096 terms in all to a library, which such a kernel cannot call.
A swap pads its sums a little."""


def as_one_kernel(move: Callable[[], T], length: int) -> T:
    """Run ``move``, whose sums have at most ``length`` terms, as one CPU kernel.

    JAX 0.10 otherwise dispatches every small operation of a loop by itself, which
    takes up to five times as long. Later versions join them unasked.

    ``move`` must use no NumPy constant and no empty array: XLA optimises those away,
    and can then abort on finding an input that the kernel never reads.
    """
    if length > LONGEST:
        return move()
    (first, *others), shape = jax.tree.flatten(jax.jit(move)())
    hint = {"xla_cpu_small_call": "true", "inlineable": "false"}
    return jax.tree.unflatten(shape, [set_xla_metadata(first, **hint), *others])


def without_empty_inputs(arrays: T) -> T:
    """Call this inside a move, to make its empty arrays there."""
    return jax.tree.map(lambda a: a if jnp.size(a) else jnp.zeros(a.shape), arrays)
