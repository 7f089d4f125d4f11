"""Every move of the Gibbs sampler leaves the joint distribution as it is.

This is Geweke's (2004) test with independent replicates. Draw parameters from the prior
and data from the likelihood: the parameters are then an exact posterior draw. After a
correct move they still are, so no bounded function of them changes on average.
"""

import jax
import numpy as np
import pytest
from jax.flatten_util import ravel_pytree
from scipy.special import expit

from horseshoe_utils.samplers.gibbs import (
    block,
    glide,
    rough,
    scales,
    schedule,
    stretch,
    swap,
    sweep,
    tau,
    trade,
)
from horseshoe_utils.samplers.gibbs.dice import Dice, roll
from horseshoe_utils.samplers.gibbs.plan import make_plan
from horseshoe_utils.samplers.gibbs.state import Point, Problem, Settings, State
from horseshoe_utils.samplers.gibbs.terrain import Position, Terrain
from horseshoe_utils.samplers.reduction import GaussianData, LogisticData

REPLICATES, REPEATS = 40_000, 4
PLAIN, REGULARISED = Settings(0.7, None), Settings(0.7, (4.0, 1.0))
X = np.array([[1.0, 0.9, -0.3, 2.0], [0.5, 0.7, 1.1, 0.2], [-1.2, -0.8, 0.4, -1.5]])


@pytest.fixture(autouse=True)
def float64():
    with jax.enable_x64(True):
        yield


def from_prior(rng, prior, p, noise):
    def cauchy_squared(*shape):
        return rng.standard_cauchy((REPLICATES, *shape)) ** 2

    tau2 = prior.global_scale**2 * cauchy_squared()
    sigma2 = cauchy_squared() if noise is None else np.full(REPLICATES, noise**2)
    slab2 = np.full(REPLICATES, np.inf)
    if prior.slab:
        df, scale = prior.slab
        slab2 = df * scale**2 / rng.chisquare(df, REPLICATES)
    d = tau2[:, None] * cauchy_squared(p)
    variance = 1 / (1 / (sigma2[:, None] * d) + 1 / slab2[:, None])
    beta = rng.normal(0, np.sqrt(variance))
    return State(beta, d, tau2, sigma2, slab2, np.zeros(REPLICATES))


def features(state, *others):
    """Bounded functions of the state, and their products two at a time."""
    beta, d, tau2, sigma2, slab2 = (np.reshape(a, (REPLICATES, -1)) for a in state[:5])
    z2 = beta**2 * (1 / (sigma2 * d) + 1 / slab2)
    positive = np.hstack([tau2, sigma2, slab2, d, d / tau2, z2, *others])
    single = np.hstack([1 / (1 + positive) - 0.5, np.tanh(beta)])
    first, second = np.triu_indices(single.shape[1])
    return np.hstack([single, single[:, first] * single[:, second]])


def assert_unchanged_on_average(before, after):
    change = after - before
    assert np.isfinite(change).all()
    assert np.mean(np.abs(change).max(axis=1) > 1e-6) > 0.3, "the move hardly moved"
    z = change.mean(axis=0) / (change.std(axis=0) / np.sqrt(REPLICATES) + 1e-12)
    # A few hundred z-scores: a correct move passes 9,999 times in 10,000.
    assert np.abs(z).max() < 5.2


def check_gaussian(move, prior, noise=None):
    rng = np.random.default_rng(0)
    n, p = X.shape
    state = from_prior(rng, prior, p, noise)
    residual = np.sqrt(state.sigma2)[:, None] * rng.standard_normal((REPLICATES, n))
    state, y = state._replace(residual=residual), state.beta @ X.T + residual

    def run(replicate):
        state, y, rolls = replicate
        problem = Problem.of(GaussianData(jax.numpy.asarray(X), y, n, noise), prior)
        return jax.lax.scan(
            lambda state, rolls: (move(problem, state, Dice(rolls)), None), state, rolls
        )[0]

    def summarise(state):
        return features(state, (y - state.beta @ X.T) ** 2 / state.sigma2[:, None])

    rolls = roll(rng, (REPLICATES, REPEATS), 3 * p, 7 * p, n)
    moved = jax.device_get(jax.lax.map(run, (state, y, rolls)))
    assert_unchanged_on_average(summarise(state), summarise(moved))
    error = moved.residual - (y - moved.beta @ X.T)
    assert np.all(np.abs(error) < 1e-6 * (1 + np.abs(y)))


def block_move(problem, state, dice):
    return block.draw_block(problem, state, dice, with_tau=True)


def swap_move(problem, state, dice):
    return swap.swap(problem, state, dice, count=2)


def glide_move(problem, state, dice):
    terrain = Terrain.gaussian(problem, state, dice.normal())
    point = Point(state, np.zeros(0), 0.5, 0.0)
    return glide.glide(terrain, point, dice, count=2)[0].state


@pytest.mark.parametrize("prior", [PLAIN, REGULARISED], ids=["plain", "regularised"])
@pytest.mark.parametrize(
    "move",
    [block_move, swap_move, glide_move, sweep.sweep, tau.move_tau, scales.move_sigma],
)
def test_move(move, prior):
    check_gaussian(move, prior)


def test_slab_move():
    check_gaussian(scales.move_slab, REGULARISED)


@pytest.mark.parametrize("prior", [PLAIN, REGULARISED], ids=["plain", "regularised"])
@pytest.mark.parametrize("move", [block_move, glide_move])
def test_known_noise(move, prior):
    check_gaussian(move, prior, noise=0.5)


def test_steep_coefficients_are_handled_exactly(monkeypatch):
    monkeypatch.setattr(block, "STEEP", 1.0)  # so that most replicates have some
    check_gaussian(block_move, REGULARISED)


def test_a_swap_is_exact_however_poor_its_scores(monkeypatch):
    monkeypatch.setattr(swap, "SHARPEST", 0.5)
    monkeypatch.setattr(rough, "LARGEST", 1)
    check_gaussian(swap_move, REGULARISED)


def check_logistic(make_move, prior, n, p, step=0.5):
    rng = np.random.default_rng(0)
    columns, fixed_columns = rng.normal(size=(n, p)), rng.normal(1, 1, size=(n, 2))
    precision = np.array([0.5, 2.0])
    state = from_prior(rng, prior, p, noise=1.0)
    fixed = rng.normal(0, precision**-0.5, (REPLICATES, 2))

    def log_odds(state, fixed):
        return state.beta @ columns.T + fixed @ fixed_columns.T

    y = rng.binomial(1, expit(log_odds(state, fixed)))
    state = state._replace(residual=y - log_odds(state, fixed))
    data = LogisticData(columns, y[0], fixed_columns, precision)
    plan = make_plan(data)._replace(
        batch=REPLICATES, warmup=0, glides=REPEATS, period=1
    )

    def run(replicate):
        point, y, i = replicate
        own = terrain._replace(data=terrain.data._replace(y=y.astype(float)))
        return make_move(plan, own, luck)(point, i)

    def summarise(point):
        logits = log_odds(point.state, point.fixed)
        margins = np.exp(np.tanh(logits * (2 * y - 1)))
        return features(point.state, point.fixed**2, margins)

    start = Point(state, fixed, np.full(REPLICATES, step), np.ones(REPLICATES))
    terrain = jax.device_put(Terrain.logistic(data, prior))
    luck = jax.device_put(schedule.roll_batch(rng, plan, data, 0))
    moved = jax.device_get(jax.lax.map(run, (start, y, np.arange(REPLICATES))))
    assert_unchanged_on_average(summarise(start), summarise(moved))
    logits = log_odds(moved.state, moved.fixed)
    np.testing.assert_allclose(y - moved.state.residual, logits, atol=1e-6)
    np.testing.assert_array_equal(moved[2:], start[2:])  # nothing adapts after warm-up


def weights_alone(plan, terrain, luck):
    return lambda point, i: schedule.weighted_step(
        plan, terrain, point, jax.tree.map(lambda each: each[i], luck.turns)
    )


def alone(move):
    def make_move(plan, terrain, luck):
        return lambda point, i: move(
            terrain, point, Dice(jax.tree.map(lambda each: each[i], luck.others))
        )

    return make_move


def glides(terrain, point, dice):
    return glide.glide(terrain._replace(anchor=point.anchor), point, dice, REPEATS)[0]


def trades(terrain, point, dice):
    return point._replace(state=trade.trade(terrain, point.state, dice, count=3))


@pytest.mark.parametrize(("n", "p"), [(3, 4), (6, 3)], ids=["wide", "tall"])
@pytest.mark.parametrize(
    "move",
    [weights_alone, alone(glides), alone(trades), alone(stretch.stretch)],
    ids=["weights", "glides", "trades", "stretch"],
)
def test_logistic_move(move, n, p):
    check_logistic(move, REGULARISED, n, p)


@pytest.mark.parametrize("prior", [PLAIN, REGULARISED], ids=["plain", "regularised"])
def test_logistic_iteration(prior):
    check_logistic(schedule.iteration, prior, 3, 4)


def test_a_path_is_reversible_and_keeps_volume():
    rng = np.random.default_rng(0)
    data = LogisticData(X, np.array([1.0, 0.0, 1.0]), np.ones((3, 1)), np.ones(1))
    terrain = Terrain.logistic(data, REGULARISED)
    position, momentum = (
        Position(*(rng.normal(size=shape) for shape in (4, 4, 1, (), (), ())))
        for _ in range(2)
    )
    start, unflatten = ravel_pytree((position, momentum, np.array(4.0)))

    def there_and_turn(flat):
        position, momentum, pace = glide._travel(terrain, *unflatten(flat), 9)
        return ravel_pytree((position, jax.tree.map(lambda m: -m, momentum), pace))[0]

    end = there_and_turn(start)
    assert abs(end[-1] - start[-1]) > 0.1, "the pace hardly changed"
    np.testing.assert_allclose(there_and_turn(end), start, atol=1e-9)
    volume = np.linalg.det(jax.jacfwd(there_and_turn)(start))
    assert abs(volume) == pytest.approx(1, abs=1e-4)
