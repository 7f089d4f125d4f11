"""Products with X to four or five digits, for moves that only need them as a guide.

A product's time goes on fetching X from memory, so X is held as 16-bit integers.
"""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax import Array, lax

LARGEST = 2**15 - 1
GROUP = 16  # rows summed in one pass, and the width of a vector register


class RoughMatrix(NamedTuple):
    by_row: Array
    by_column: Array
    units: Array  # of each column

    @classmethod
    def of(cls, X: Any) -> "RoughMatrix":
        """X may be a NumPy array, which spares compiling."""
        units = abs(X).max(axis=0) / LARGEST + 1e-30
        whole = (X / units).round().astype("int32")
        return cls(_pack(whole), _pack(whole.T), (units / 2**16).astype("float32"))

    def times(self, beta: Array, rows: int) -> Array:
        """Xβ, which JAX can differentiate."""

        def product(beta: Array) -> tuple:
            return _combine(self.by_column, beta * self.units)[:rows], self.against

        return jax.custom_gradient(product)(beta)

    def against(self, residual: Array) -> Array:
        """Xᵀ times ``residual``."""
        return _combine(self.by_row, residual)[: len(self.units)] * self.units


def _pack(whole: Any) -> Array:
    """Groups of rows, with two rows to a 32-bit word."""
    padding = [(0, -size % GROUP) for size in whole.shape]
    whole = whole.__array_namespace__().pad(whole, padding)
    pairs = whole.reshape(-1, GROUP // 2, 2, whole.shape[1])
    return pairs[:, :, 0] * 2**16 + pairs[:, :, 1]


def _combine(words: Array, weights: Array) -> Array:
    """The weighted sum of the packed rows, times 2¹⁶."""
    # Without the barrier, XLA would unpack X before the loop that calls this.
    words, weights = lax.optimization_barrier((words, weights.astype("float32")))
    weights = jnp.pad(weights, (0, -len(weights) % GROUP)).reshape(-1, GROUP, 1)
    pairs = range(GROUP // 2)
    # The low half of a word disturbs the high half no more than rounding did.
    high = sum(words[:, k].astype("float32") * weights[:, 2 * k] for k in pairs)
    low = sum(
        (words[:, k] << 16).astype("float32") * weights[:, 2 * k + 1] for k in pairs
    )
    return jnp.ones(len(words), "float32") @ (high + low)
