"""Move every coefficient and scale at once, along a Hamiltonian path (Neal 2011).

The other moves change one thing given the rest, and so diffuse where many must change
together: along the ridge of τ and σ, or under Pólya-Gamma weights, which hold a
confidently classified row far more tightly than its likelihood does.

The forces are rough, which makes them fast. Any force gives a valid proposal, and the
Metropolis test is made in double precision.
"""

import jax
import jax.numpy as jnp
from jax import Array, lax

from ..reduction import GaussianData
from .dice import Dice
from .kernel import as_one_kernel, without_empty_inputs
from .state import Point, State, T, metropolis
from .terrain import Position, Terrain

MOST_STEPS = 100  # in a path of average length
CAUTION = 0.6  # the pace grows as this power of the log odds' spread
JITTER = 0.1


def glide(
    terrain: Terrain, point: Point, dice: Dice, count: int
) -> tuple[Point, Array]:
    """Follow ``count`` paths. Also return how well they kept energy, from 0 to 1."""

    def paths() -> tuple[State, Array, Array]:
        inside, fixed = without_empty_inputs((terrain, point.fixed))
        start = inside.locate(point.state, fixed)
        momenta = Position(*(dice.normal(count, *each.shape) for each in start))
        (end, _, residual), accuracy = lax.scan(
            lambda old, draws: _attempt(inside, point.step, old, *draws),
            (start, *inside.potential(start, point.state.residual)),
            (momenta, dice.normal(count), dice.uniform(count, 2)),
        )
        state, fixed, _ = inside.read(end)
        return state._replace(residual=residual), fixed, accuracy.mean()

    longest = max(*terrain.data.X.shape, point.fixed.size)
    state, fixed, accuracy = as_one_kernel(paths, longest)
    return point._replace(state=state, fixed=fixed), accuracy


def _attempt(
    terrain: Terrain,
    step: Array,
    old: tuple[Position, Array, Array],
    momentum: Position,
    normal: Array,
    uniforms: Array,
) -> tuple[tuple, Array]:
    """One path from ``old``: a position, its potential and its residual."""

    def usual_pace(position: Position) -> Array:
        return jnp.exp(CAUTION * terrain.log_size(position)) / step

    start, before, _ = old
    mean_steps = jnp.minimum((2.7 + 2.4 * terrain.wideness) / step, MOST_STEPS)
    steps = jnp.ceil(mean_steps * (0.4 + 1.2 * uniforms[0])).astype(int)
    pace = usual_pace(start) * jnp.exp(JITTER * normal)
    end, last_momentum, last_pace = _travel(terrain, start, momentum, pace, steps)
    after, residual = terrain.potential(end)
    gain = before + _kinetic(momentum) - after - _kinetic(last_momentum)
    # The pace is one more variable, log-normal given the position.
    back_normal = jnp.log(last_pace / usual_pace(end)) / JITTER
    log_ratio = gain + (normal**2 - back_normal**2) / 2 + jnp.log(pace / last_pace)
    accuracy = jnp.nan_to_num(jnp.exp(jnp.minimum(gain, 0)))
    return metropolis(uniforms[1], log_ratio, (end, after, residual), old), accuracy


def _travel(
    terrain: Terrain, position: Position, momentum: Position, pace: Array, steps: Array
) -> tuple[Position, Position, Array]:
    """Leapfrog steps of length 1 / pace, which shorten as the log odds grow.

    Large log odds make a wall of each row's likelihood. The pace follows them as in
    Hairer & Söderlind (2005), so that the path stays reversible and keeps volume.
    """
    speeds, rough = _speeds(terrain), _single(terrain)

    def push(what: Position, by: Position, time: Array) -> Position:
        return jax.tree.map(lambda x, dx, v: x + time * v * dx, what, by, speeds)

    def quickening(position: Position, momentum: Position) -> Array:
        velocity = jax.tree.map(jnp.multiply, speeds, momentum)
        return CAUTION * jax.jvp(rough.log_size, [position], [velocity])[1]

    def leap(_: Array, now: tuple) -> tuple:
        """From the middle of one step to the middle of the next."""
        position, momentum, pace = now
        momentum = push(momentum, _slope(rough, position), -1 / pace)
        then = pace + quickening(push(position, momentum, 0.5 / pace), momentum)
        return push(position, momentum, 0.5 / pace + 0.5 / then), momentum, then

    pace += quickening(position, momentum) / 2
    start = push(position, momentum, 0.5 / pace), momentum, pace
    position, momentum, pace = lax.fori_loop(0, steps, leap, start)
    position = push(position, momentum, -0.5 / pace)
    return position, momentum, pace - quickening(position, momentum) / 2


def _slope(rough: Terrain, position: Position) -> Position:
    return jax.grad(lambda at: rough.potential(at, roughly=True)[0])(_single(position))


def _speeds(terrain: Terrain) -> Position:
    """Each coordinate's speed at unit momentum. The scales move much, so go slowly."""
    data, wide = terrain.data, terrain.wideness
    n, p = data.X.shape
    ratio = (2 + min(n, p) / 45) ** -0.5
    slab = (11 + n * wide**2 / 20) ** -0.5 if terrain.prior.slab else 0.0
    sigma = 0.0
    if isinstance(data, GaussianData) and data.noise is None:
        sigma = 2 * (10 + data.rows) ** -0.5
    return Position._make(
        [0.85 + 0.6 * wide, 1.1 - 0.4 * wide, 0.6, ratio, slab, sigma]
    )


def _kinetic(momentum: Position) -> Array:
    return jnp.array([jnp.sum(each**2) for each in momentum]).sum() / 2


def _single(arrays: T) -> T:
    """The same, with real numbers in single precision."""

    def convert(array: Array) -> Array:
        return array.astype("float32") if array.dtype == float else array

    return jax.tree.map(lambda each: convert(jnp.asarray(each)), arrays)
