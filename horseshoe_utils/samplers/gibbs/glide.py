"""Move every coefficient and scale at once, along a Hamiltonian path (Neal 2011).

Pólya-Gamma weights hold a confidently classified row far more tightly than its
likelihood does, so the moves that use them creep. This one uses the logistic likelihood
itself. Its forces are found in single precision, which is twice as fast. Any force
gives a valid proposal, and the Metropolis test is made in double precision.
"""

import jax
import jax.numpy as jnp
from jax import Array, lax

from .dice import Dice
from .kernel import as_one_kernel
from .state import Point, State, metropolis
from .terrain import Position, Terrain, single

MOST_STEPS = 100  # in a path of average length
CAUTION = 0.6  # the pace grows as this power of the log odds' spread
JITTER = 0.1


def glide(
    terrain: Terrain, point: Point, dice: Dice, count: int
) -> tuple[Point, Array]:
    """Follow ``count`` paths. Also return how well they kept energy, from 0 to 1."""
    state, fixed, potential, step = point
    rough = single(terrain)
    mean_steps = jnp.minimum((3 + 4 * terrain.wideness) / step, MOST_STEPS)

    def usual_pace(position: Position) -> Array:
        return jnp.exp(CAUTION * terrain.log_size(position)) / step

    def attempt(old: tuple[Position, Array], draws: tuple) -> tuple[tuple, Array]:
        (start, potential), (momentum, normal, (length, uniform)) = old, draws
        steps = jnp.ceil(mean_steps * (0.4 + 1.2 * length)).astype(int)
        pace = usual_pace(start) * jnp.exp(JITTER * normal)
        end, last_momentum, last_pace = _travel(rough, start, momentum, pace, steps)
        new = end, terrain.potential(end)
        gain = potential + _kinetic(momentum) - new[1] - _kinetic(last_momentum)
        # The pace is one more variable, log-normal given the position.
        back_normal = jnp.log(last_pace / usual_pace(end)) / JITTER
        log_ratio = gain + (normal**2 - back_normal**2) / 2 + jnp.log(pace / last_pace)
        accuracy = jnp.nan_to_num(jnp.exp(jnp.minimum(gain, 0)))
        return metropolis(uniform, log_ratio, new, old), accuracy

    def paths() -> tuple[State, Array, Array, Array]:
        start = terrain.locate(state, fixed)
        momenta = Position(*(dice.normal(count, *each.shape) for each in start))
        draws = momenta, dice.normal(count), dice.uniform(count, 2)
        (end, height), accuracy = lax.scan(attempt, (start, potential), draws)
        return *terrain.read(end)[:2], height, accuracy.mean()

    longest = max(*terrain.shape, fixed.size)
    *moved, accuracy = as_one_kernel(paths, longest) if fixed.size else paths()
    return Point._make([*moved, step]), accuracy


def _travel(
    rough: Terrain, position: Position, momentum: Position, pace: Array, steps: Array
) -> tuple[Position, Position, Array]:
    """Leapfrog steps of length 1 / pace, which shorten as the log odds grow.

    Large log odds make a wall of each row's likelihood. The pace follows them as in
    Hairer & Söderlind (2005), so that the path stays reversible and keeps volume.
    """
    speeds = _speeds(rough)

    def push(what: Position, by: Position, time: Array) -> Position:
        return jax.tree.map(lambda x, dx, v: x + time * v * dx, what, by, speeds)

    def quickening(position: Position, momentum: Position) -> Array:
        velocity = jax.tree.map(jnp.multiply, speeds, momentum)
        return CAUTION * jax.jvp(rough.log_size, [position], [velocity])[1]

    def leap(_: Array, now: tuple) -> tuple:
        position, momentum, pace = now
        position = push(position, momentum, 0.5 / pace)
        slope = rough.slope(single(position))
        momentum = push(momentum, slope, -1 / pace)
        position = push(position, momentum, 0.5 / pace)
        return position, momentum, pace + quickening(position, momentum)

    start = position, momentum, pace + quickening(position, momentum) / 2
    position, momentum, pace = lax.fori_loop(0, steps, leap, start)
    return position, momentum, pace - quickening(position, momentum) / 2


def _speeds(terrain: Terrain) -> Position:
    """Each coordinate's speed at unit momentum. τ and c move much, so go slowly."""
    (n, p), wide = terrain.shape, terrain.wideness
    slab = (16 + n * wide**2 / 20) ** -0.5 if terrain.prior.slab else 0.0
    speeds = 0.85 + 0.6 * wide, 1.35 - 0.6 * wide, 0.6, (3 + min(n, p) / 30) ** -0.5
    return Position._make([*speeds, slab])


def _kinetic(momentum: Position) -> Array:
    return jnp.array([jnp.sum(each**2) for each in momentum]).sum() / 2
