"""The Gibbs sampler's posterior, through ``fit``."""

import numpy as np
import pytest
from reference import correlated_problem, errors, gaussian_moments, logistic_moments
from scipy.special import expit

import horseshoe_utils as hs
from horseshoe_utils.priors import Horseshoe, RegularisedHorseshoe
from horseshoe_utils.samplers.gibbs import chain

PRIORS = [
    Horseshoe(global_scale=0.5),
    RegularisedHorseshoe(global_scale=0.5, slab_scale=1.0),
]


@pytest.mark.parametrize("prior", PRIORS, ids=["plain", "regularised"])
@pytest.mark.parametrize(
    ("n", "noise", "intercept"), [(12, None, True), (2, None, False), (2, 0.7, False)]
)
def test_gaussian_moments_match_quadrature(prior, n, noise, intercept):
    X, y = correlated_problem(n, 3)
    options = {"noise": noise, "intercept": intercept}
    expected = gaussian_moments(X, y, prior, **options)
    posterior = hs.fit(X, y, prior, standardize=False, draws=20_000, **options)
    assert posterior.sampler == "gibbs"
    if n == 2 and noise is None and type(prior) is Horseshoe:
        # Here β has no fourth moment, so no run of any length pins down its sd.
        mean, sd = expected.pop("beta")
        assert np.all(np.abs(posterior.coef.mean(axis=(0, 1)) - mean) < 0.03 * sd)
    assert max(errors(posterior, expected).values()) < 0.03


@pytest.mark.parametrize("prior", PRIORS, ids=["plain", "regularised"])
def test_the_schedule_for_wide_data_matches_quadrature(monkeypatch, prior):
    """Quadrature needs few columns, which would not get glides or the ladder."""
    plan = chain.make_plan
    wide = {"with_tau": True, "rounds": 1, "glides": 2}
    monkeypatch.setattr(chain, "make_plan", lambda data: plan(data)._replace(**wide))
    X, y = correlated_problem(12, 3)
    posterior = hs.fit(X, y, prior, standardize=False, draws=20_000)
    expected = gaussian_moments(X, y, prior, intercept=True)
    assert max(errors(posterior, expected).values()) < 0.03


@pytest.mark.parametrize("prior", PRIORS, ids=["plain", "regularised"])
def test_logistic_moments_match_quadrature(prior):
    X, y = correlated_problem(40, 2, "logistic")
    posterior = hs.fit(X, y, prior, family="logistic", standardize=False, draws=20_000)
    assert max(errors(posterior, logistic_moments(X, y, prior)).values()) < 0.03


@pytest.mark.parametrize("prior", PRIORS, ids=["plain", "regularised"])
def test_separable_wide_data_match_weighted_prior_draws(prior):
    """Under a flat intercept, the plain horseshoe would have no posterior here."""
    rng, size = np.random.default_rng(0), 1_000_000
    X, y = rng.normal(size=(6, 10)), np.array([1, 1, 1, 1, 0, 0])
    X -= X.mean(axis=0)
    tau = prior.global_scale * np.abs(rng.standard_cauchy(size))
    precision = (tau[:, None] * rng.standard_cauchy((size, 10))) ** -2
    if type(prior) is RegularisedHorseshoe:
        precision += rng.chisquare(4, (size, 1)) / 4
    beta, alpha = rng.normal(0, precision**-0.5), rng.normal(0, 10, size)
    weights = expit((beta @ X.T + alpha[:, None]) * (2 * y - 1)).prod(axis=1)

    posterior = hs.fit(X, y, prior, family="logistic", standardize=False, draws=20_000)
    drawn = np.dstack([posterior.coef, posterior.intercept, posterior.tau])
    expected = np.column_stack([beta, alpha, tau])
    # The tails are too heavy for moments, so compare the distribution functions.
    for level in 0.05, 0.25, 0.5, 0.75, 0.95:
        below = expected < np.quantile(drawn, level, axis=(0, 1))
        np.testing.assert_allclose(weights @ below / weights.sum(), level, atol=0.025)


def test_unshrunk_columns_are_least_squares_given_the_rest():
    X, y = correlated_problem(12, 3)
    y += 5 * X[:, 2]
    prior = PRIORS[0]
    posterior = hs.fit(X, y, prior, unshrunk=[2], standardize=False, draws=10_000)

    fixed = np.column_stack([np.ones(12), X[:, 2]])
    complement = np.linalg.svd(fixed)[0][:, 2:].T
    expected = gaussian_moments(complement @ X[:, :2], complement @ y, prior)
    (mean, sd), coef = expected["beta"], posterior.coef.reshape(-1, 3)
    assert np.all(np.abs(coef[:, :2].mean(axis=0) - mean) < 0.03 * sd)

    drawn = np.column_stack([posterior.intercept.ravel(), coef[:, 2]])
    centres = np.linalg.lstsq(fixed, (y - coef[:, :2] @ X[:, :2].T).T)[0].T
    whitened = (drawn - centres) @ np.linalg.cholesky(fixed.T @ fixed)
    whitened /= posterior.sigma.reshape(-1, 1)
    np.testing.assert_allclose(whitened.mean(axis=0), 0, atol=0.03)
    np.testing.assert_allclose(np.cov(whitened.T), np.eye(2), atol=0.03)


@pytest.mark.parametrize(("jitter", "noise"), [(0, 1), (1e-4, 1), (0, 0)])
def test_four_copies_share_an_effect_equally_in_every_chain(jitter, noise):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(60, 600))
    copies = [3, 150, 420, 599]
    X[:, copies] = X[:, [3]] + jitter * rng.normal(size=(60, 4))
    y = 4 * X[:, 3] + noise * rng.normal(size=60)
    posterior = hs.fit(X, y)
    means = posterior.coef[..., copies].mean(axis=1)
    assert posterior.diagnostics.ok
    np.testing.assert_allclose(
        means / means.sum(axis=1, keepdims=True), 0.25, atol=0.07
    )


def test_copies_share_a_logistic_effect_in_every_chain_whatever_their_sign():
    rng = np.random.default_rng(0)
    X, signs = rng.normal(size=(200, 100)), np.array([1, -1, 1, -1])
    X[:, :4] = X[:, [0]] * signs
    y = rng.binomial(1, expit(3 * X[:, 0]))
    posterior = hs.fit(X, y, family="logistic", draws=1000)
    means = posterior.coef[..., :4].mean(axis=1) * signs
    assert posterior.diagnostics.ok
    np.testing.assert_allclose(
        means / means.sum(axis=1, keepdims=True), 0.25, atol=0.07
    )


@pytest.mark.parametrize("noise", [1.0, 0.05])
def test_prediction_intervals_cover_when_columns_far_outnumber_rows(noise):
    covered = []
    for seed in range(16):
        X, y, _ = hs.datasets.sparse_problem(
            560, 600, nonzero=3, signal=2, noise=noise, seed=seed
        )
        with pytest.warns(hs.ConvergenceWarning):  # short runs, as coverage is pooled
            posterior = hs.fit(X[:60], y[:60], chains=2, draws=100, seed=seed)
        lower, upper = posterior.predict_interval(X[60:]).T
        covered.append(np.mean((lower < y[60:]) & (y[60:] < upper)))
    assert 0.87 < np.mean(covered) < 0.93


@pytest.mark.parametrize(("noise", "glides"), [(1.0, True), (1e-7, False)])
def test_a_chain_gives_up_glides_only_if_they_stall(monkeypatch, noise, glides):
    plans, advance = [], chain._advance
    monkeypatch.setattr(
        chain,
        "_advance",
        lambda plan, *rest: plans.append(plan) or advance(plan, *rest),
    )
    X, y, beta = hs.datasets.sparse_problem(200, 45, noise=noise)
    posterior = hs.fit(X, y)
    assert plans[0].glides and bool(plans[-1].glides) == glides
    assert posterior.diagnostics.ok
    assert posterior.sigma.mean() == pytest.approx(noise, rel=0.2)
    np.testing.assert_allclose(posterior.coef.mean(axis=(0, 1)), beta, atol=0.3 * noise)
