from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import jax
import numpy as np
import numpyro
import numpyro.distributions as dist
import pytest
import reference
from scipy import stats

import horseshoe_utils as hs
from horseshoe_utils.priors import (
    Flat,
    Horseshoe,
    Prior,
    RegularisedHorseshoe,
    ScaleMixture,
)
from horseshoe_utils.samplers import nuts
from horseshoe_utils.samplers.reduction import GaussianData

RAW = {"standardize": False, "sampler": "nuts"}
HORSESHOE = Horseshoe(global_scale=0.5)
REGULARISED = RegularisedHorseshoe(global_scale=0.5, slab_scale=1.0)


@pytest.mark.parametrize(
    ("n", "prior", "noise"), [(12, REGULARISED, None), (2, HORSESHOE, 0.7)]
)
def test_gaussian_moments_match_quadrature(n, prior, noise):
    X, y = reference.correlated_problem(n, 3)
    model = {"noise": noise, "intercept": n > 3}
    posterior = hs.fit(X, y, prior, draws=10_000, **model, **RAW)
    errors = reference.errors(
        posterior, reference.gaussian_moments(X, y, prior, **model)
    )
    assert max(errors.values()) < 0.03, errors


def test_logistic_moments_match_quadrature():
    X, y = reference.correlated_problem(40, 2, "logistic")
    posterior = hs.fit(X, y, REGULARISED, family="logistic", draws=10_000, **RAW)
    errors = reference.errors(posterior, reference.logistic_moments(X, y, REGULARISED))
    assert max(errors.values()) < 0.03, errors


def test_the_posts_problem_is_healthy():
    X, y, beta = hs.datasets.post_problem()
    posterior = hs.fit(X, y, sampler="nuts")
    assert posterior.diagnostics.ok
    least_squares = np.linalg.lstsq(X, y)[0]
    error = np.linalg.norm(posterior.coef.mean(axis=(0, 1)) - beta)
    assert error < 0.8 * np.linalg.norm(least_squares - beta)


@pytest.mark.filterwarnings("ignore::horseshoe_utils.ConvergenceWarning")  # a short run
def test_a_noiseless_response_gives_the_exact_coefficients():
    X, _, beta = hs.datasets.post_problem()
    posterior = hs.fit(X, X @ beta, sampler="nuts", chains=2, draws=100)
    assert np.abs(posterior.coef - beta).max() < 1e-7


def test_five_rows_and_one_useless_predictor():
    X, y, _ = hs.datasets.sparse_problem(5, 1, nonzero=0)
    posterior = hs.fit(X, y, sampler="nuts")
    lower, upper = np.quantile(posterior.coef, [0.05, 0.95])
    assert posterior.diagnostics.ok
    assert lower < 0 < upper


@pytest.mark.parametrize("noise", [0.7, None])
def test_the_flat_prior_agrees_with_least_squares(noise):
    X, y = reference.correlated_problem(15, 3)
    posterior = hs.fit(X, y, Flat(), noise=noise, draws=5000, **RAW)
    ones_and_X = np.column_stack([np.ones(15), X])
    estimate, (squares,), *_ = np.linalg.lstsq(ones_and_X, y)
    sigma = np.linspace(0.05, 10, 2000)
    weight = stats.halfcauchy.pdf(sigma) * sigma**-11 * np.exp(-squares / 2 / sigma**2)
    variance = noise**2 if noise else np.average(sigma**2, weights=weight)
    sd = np.sqrt(variance * np.diag(np.linalg.inv(ones_and_X.T @ ones_and_X)))
    moments = {"alpha": (estimate[0], sd[0]), "beta": (estimate[1:], sd[1:])}
    assert max(reference.errors(posterior, moments).values()) < 0.03


def test_the_flat_prior_refuses_an_improper_posterior():
    X, y = reference.correlated_problem(15, 2)
    with pytest.raises(ValueError, match="linearly dependent"):
        hs.fit(np.column_stack([X, X.sum(axis=1)]), y, Flat())
    with pytest.raises(ValueError, match="separate the classes"):
        hs.fit(X, X[:, 0] > 0.1, Flat(), family="logistic")


class OwnScales(ScaleMixture):
    def __init__(self, values):
        self.values = values

    def scales(self, p, sigma=1.0):
        return self.values


@dataclass
class Shifted(Prior):
    centre: float

    def __call__(self, p, sigma=1.0):
        return numpyro.sample("b", dist.Normal(self.centre, sigma).expand([p]))


def assert_conjugate(prior, centre, scales):
    X, y = reference.correlated_problem(12, 3)
    posterior = hs.fit(X, y, prior, noise=0.7, intercept=False, draws=8000, **RAW)
    covariance = np.linalg.inv(X.T @ X + np.diag(scales**-2))
    mean = covariance @ (X.T @ y + centre / scales**2)
    moments = {"beta": (mean, 0.7 * np.sqrt(np.diag(covariance)))}
    assert reference.errors(posterior, moments)["beta"] < 0.03


def test_a_readers_scale_mixture_even_if_changed_between_fits():
    prior = OwnScales(np.array([2.0, 0.1, 0.5]))
    assert_conjugate(prior, 0.0, prior.values)
    prior.values[0] = 0.05
    assert_conjugate(prior, 0.0, prior.values)


def test_a_change_to_a_variable_that_a_prior_reads_is_noticed():
    class Reads(ScaleMixture):
        def scales(self, p, sigma=1.0):
            return np.full(p, scale)

    def problem():
        data = GaussianData(np.eye(2), np.ones(2), 2.0, None)
        return nuts._Problem.of(jax.device_put(data), Reads(), jax.random.key(0))

    scale = 1.0
    before = problem()
    assert problem() == before
    scale = 2.0
    assert problem() != before


def test_a_readers_prior_that_is_not_a_scale_mixture():
    assert_conjugate(Shifted(2.0), 2.0, np.ones(3))


def test_mistakes_in_a_readers_prior_are_named():
    class Switches(ScaleMixture):
        def scales(self, p, sigma=1.0):
            return numpyro.sample("on", dist.Bernoulli(0.5).expand([p]))

    X, y = reference.correlated_problem(12, 3)
    with pytest.raises(ValueError, match="'on' is discrete"):
        hs.fit(X, y, Switches())
    with pytest.raises(
        ValueError, match="OwnScales.scales must return .* each of the 3"
    ):
        hs.fit(X, y, OwnScales(1.0))


def test_chains_that_start_at_once_compile_once_whatever_the_data():
    def first_batch(seed):
        X, y = reference.correlated_problem(3, 2, seed=seed)
        data = GaussianData(np.triu(X), y, 10.0 + seed, 1.0 + seed)
        with jax.enable_x64(True):
            return next(filter(None, nuts.sampler(data, Flat())(jax.random.key(seed))))

    before = nuts._compile.cache_info().misses
    with ThreadPoolExecutor(4) as pool:
        batches = list(pool.map(first_batch, [0, 1, 2, 0]))
    assert nuts._compile.cache_info().misses == before + 1
    np.testing.assert_array_equal(batches[0]["beta"], batches[3]["beta"])
    assert batches[0].keys() == {"beta", "diverging"}
