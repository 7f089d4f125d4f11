"""One iteration of the sampler: the moves, in order, and the randomness they need."""

from collections.abc import Callable
from functools import partial
from math import ceil
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from ..polya_gamma import polya_gamma
from ..reduction import Data, GaussianData, LogisticData
from .block import draw_block
from .dice import Dice, Rolls, roll
from .glide import glide
from .kernel import as_one_kernel
from .logistic import draw_fixed, linearise
from .plan import Plan
from .scales import move_sigma, move_slab
from .state import Point, Problem, State
from .stretch import stretch
from .swap import swap
from .sweep import sweep
from .tau import move_tau
from .terrain import Terrain
from .trade import trade

Target = Problem | Terrain

SETTLING = 5  # iterations
SPARE = 20  # rolls for the moves of single numbers


class Turn(NamedTuple):
    """The randomness of one turn of the Gaussian moves."""

    key: np.ndarray
    rolls: Rolls
    rounds: Rolls


class Luck(NamedTuple):
    """The randomness of a batch of iterations."""

    number: np.ndarray  # of each iteration in its chain
    due: np.ndarray  # whether it makes the Gaussian moves
    turns: Turn  # for those that do
    others: Rolls  # for the moves that every iteration makes


def gaussian_step(
    plan: Plan, problem: Problem, state: State, dice: Dice, rounds: Rolls
) -> State:
    """A block, which costs O(m²p), and then rounds that cost O(mp)."""
    m, p = problem.X.shape

    def cheap_round(state: State, rolls: Rolls) -> tuple[State, None]:
        dice = Dice(rolls)
        state = as_one_kernel(
            partial(swap, problem, state, dice, plan.swaps), max(2 * m, p)
        )
        state = as_one_kernel(partial(sweep, problem, state, dice), m)
        state = as_one_kernel(partial(move_tau, problem, state, dice), max(m, p))
        state = move_sigma(problem, state, dice)
        if problem.prior.slab is not None:
            state = move_slab(problem, state, dice)
        return state, None

    def block(state: State) -> State:
        return draw_block(problem, state, dice, plan.with_tau)

    if plan.chance < 1:
        state = lax.cond(dice.uniform() < plan.chance, block, lambda same: same, state)
    else:
        state = block(state)
    return lax.scan(cheap_round, state, rounds)[0]


def weighted_step(plan: Plan, terrain: Terrain, point: Point, turn: Turn) -> Point:
    """Draw Pólya-Gamma weights, and make the Gaussian moves on the weighted rows."""
    data, prior, dice = terrain.data, terrain.prior, Dice(turn.rolls)
    assert isinstance(data, LogisticData)
    weights = polya_gamma(jnp.asarray(turn.key), data.y - point.state.residual)
    problem, fixed_rows = linearise(data, prior, weights)
    state = gaussian_step(plan, problem, point.state, dice, turn.rounds)
    fixed = draw_fixed(fixed_rows, state.beta, dice)
    residual = data.y - data.X @ state.beta - data.fixed @ fixed
    return point._replace(state=state._replace(residual=residual), fixed=fixed)


def iteration(
    plan: Plan, target: Target, luck: Luck
) -> Callable[[Point, Array], Point]:
    """A function that makes iteration ``i`` of the batch."""
    places = jnp.cumsum(luck.due) - 1

    def turn(i: Array) -> Turn:
        return jax.tree.map(lambda each: each[places[i]], luck.turns)

    def step(point: Point, i: Array) -> Point:
        dice = Dice(Rolls._make(each[i] for each in luck.others))
        if isinstance(target, Problem):
            _, rolls, rounds = turn(i)
            state = gaussian_step(plan, target, point.state, Dice(rolls), rounds)
            point = point._replace(state=state)
            if not plan.glides:
                return point
            terrain = Terrain.gaussian(target, state, dice.normal())
        else:
            terrain = target._replace(anchor=point.anchor)
            point = lax.cond(
                luck.due[i],
                lambda: weighted_step(plan, terrain, point, turn(i)),
                lambda: point,
            )
            point = stretch(terrain, point, dice)
            if plan.trades:
                state = trade(terrain, point.state, dice, plan.trades)
                point = point._replace(state=state)
        point, accuracy = glide(terrain, point, dice, plan.glides)
        # Warm-up aims to have this share accepted. Short paths can afford more.
        aim = 0.9 - 0.07 * terrain.wideness
        gain = (luck.number[i] < plan.warmup) * 4 / (luck.number[i] + 8)
        point = point._replace(step=point.step * jnp.exp(gain * (accuracy - aim)))
        if isinstance(target, Problem):
            return point
        shortfall = terrain.best_anchor(point) - point.anchor
        return point._replace(anchor=point.anchor + gain * shortfall)

    return step


def roll_batch(rng: np.random.Generator, plan: Plan, data: Data, done: int) -> Luck:
    """All the randomness of the ``plan.batch`` iterations that follow ``done``."""
    n, p = data.X.shape
    fixed = 0 if isinstance(data, GaussianData) else data.fixed.shape[1]
    rows = float(data.rows) if isinstance(data, GaussianData) else 1.0
    number = done + np.arange(plan.batch)
    # From a poor start, the weights find the posterior sooner than a glide does.
    due = (number < SETTLING) | (number % plan.period == 0)
    # Every batch gets as many as the first may need, or it would be compiled anew.
    count = min(SETTLING + ceil(plan.batch / plan.period), plan.batch)
    turns = Turn(
        rng.integers(2**32, size=(count, 2), dtype=np.uint32),
        roll(rng, (count,), SPARE, p + min(n, p + 1) + fixed + SPARE, rows),
        roll(
            rng,
            (count, plan.rounds),
            3 * p + 4 * plan.swaps + SPARE,
            p + 2 * plan.swaps + SPARE,
            rows,
        ),
    )
    normals = plan.glides * (2 * p + fixed + 4) + SPARE
    uniforms = 2 * plan.glides + 3 * plan.trades + SPARE
    return Luck(number, due, turns, roll(rng, (plan.batch,), uniforms, normals, rows))
