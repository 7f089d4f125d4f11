"""The shortcuts that guide the sampler's proposals, against plain linear algebra."""

import jax
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit, log_expit

from horseshoe_utils.samplers.gibbs import glide, ridge
from horseshoe_utils.samplers.gibbs.rough import RoughMatrix
from horseshoe_utils.samplers.gibbs.state import Settings
from horseshoe_utils.samplers.gibbs.terrain import Position, Terrain, misfit
from horseshoe_utils.samplers.reduction import LogisticData


@pytest.fixture(autouse=True, scope="module")
def float64():
    with jax.enable_x64(True):
        yield


@settings(max_examples=10, deadline=None, derandomize=True)
@given(st.sampled_from([(1, 1), (16, 33), (35, 7)]), st.integers(0, 2**32))
def test_rough_products_hold_four_digits_in_any_units(shape, seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=shape) * 10 ** rng.uniform(-8, 8, shape[1])
    sizes = np.abs(X).max(axis=0)
    beta, residual = rng.normal(size=shape[1]) / sizes, rng.normal(size=shape[0])
    matrix = RoughMatrix.of(X)
    error = matrix.times(beta, len(X)) - X @ beta
    assert np.all(np.abs(error) < 4e-5 * np.abs(beta) @ sizes)
    error = matrix.against(residual) - residual @ X
    assert np.all(np.abs(error) < 4e-5 * np.abs(residual).sum() * sizes)


def test_extreme_and_empty_columns_do_not_overflow():
    X = np.array([[-1.0, 1, -1, 0], [-1, 1, 1, 0], [1, -1, -1, 0]])
    matrix = RoughMatrix.of(X)
    np.testing.assert_allclose([matrix.against(row) for row in np.eye(3)], X, atol=4e-5)


@settings(max_examples=10, deadline=None, derandomize=True)
@given(st.sampled_from([1, 16, 50]), st.integers(0, 2**32))
def test_the_logistic_misfit_and_its_slope_at_any_log_odds(n, seed):
    rng = np.random.default_rng(seed)
    y = rng.integers(2, size=n).astype(float)
    logits = rng.normal(size=n) * rng.choice([0, 1, 30, 1e6], n)
    value, slope = jax.value_and_grad(misfit, argnums=1)(y, logits)
    assert value == pytest.approx(-log_expit(logits * (2 * y - 1)).sum(), rel=1e-12)
    np.testing.assert_allclose(slope, expit(logits) - y, atol=1e-15)


@pytest.mark.parametrize("slab", [None, (4.0, 2.0)])
def test_the_rough_force_is_the_potentials_gradient(slab):
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=20).astype(float)
    data = LogisticData(
        rng.normal(size=(20, 6)), y, rng.normal(size=(20, 2)), np.ones(2)
    )
    terrain = Terrain.logistic(data, Settings(0.3, slab))
    position = Position(*(rng.normal(size=shape) for shape in (6, 6, 2, (), (), ())))
    exact = jax.grad(lambda at: terrain.potential(at)[0])(position)
    rough = glide._slope(glide._single(terrain), position)
    np.testing.assert_allclose(np.hstack(rough), np.hstack(exact), atol=2e-3)


@pytest.mark.parametrize("m", [1, 2, 30])
def test_one_reduction_gives_the_evidence_for_every_factor(m):
    rng = np.random.default_rng(0)
    A, y = rng.normal(size=(m, 40)) * rng.standard_cauchy(40), rng.normal(size=m)
    factors = np.geomspace(1e-4, 1e4, 5)
    log_dets, misfits = ridge._evidence(jax.numpy.asarray(A @ A.T), y, factors)
    M = np.eye(m) + factors[:, None, None] * (A @ A.T)
    np.testing.assert_allclose(log_dets, np.linalg.slogdet(M)[1], rtol=1e-8)
    np.testing.assert_allclose(misfits, np.linalg.solve(M, y) @ y, rtol=1e-8)
