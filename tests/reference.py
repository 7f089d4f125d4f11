"""Posterior moments of tiny horseshoe regressions, by numerical integration.

Nothing here shares code with the package: only a prior's settings are read. Scales are
integrated on evenly spaced grids of their logarithms, where the trapezoid rule
converges exponentially. Results map a name to its posterior (mean, sd).
"""

import numpy as np
from scipy import stats
from scipy.special import log_expit


def gaussian_moments(X, y, prior, noise=None, intercept=False, step=0.9):
    """Moments of beta, and of the logs of tau, sigma and slab, for p <= 3.

    X and y are used as given, and should be of order one. ``prior`` has a
    ``global_scale``. An intercept is flat, and is integrated out.
    """
    rows, p = X.shape
    if intercept:
        X, y, rows = X - X.mean(axis=0), y - y.mean(), rows - 1

    # Integrate over log(tau lambda_j), so that tau appears in the prior alone.
    axis = np.arange(-15, 14, step)
    log_tau = np.arange(-14, 14, step / 2)
    index = np.indices([len(axis)] * p).reshape(p, -1).T
    given_tau = _log_half_cauchy_pdf(axis[:, None] - log_tau)[index].prod(axis=1)
    joint = given_tau * _log_half_cauchy_pdf(log_tau - np.log(prior.global_scale))
    mass = joint.sum(axis=1)
    tau_powers = joint @ _powers(log_tau).T / mass[:, None]

    log_sigma = np.arange(-6, 5, step / 6) if noise is None else np.log([noise])
    sigma_mass = _log_half_cauchy_pdf(log_sigma) * np.exp(-rows * log_sigma)
    # The slab enters the scales only through its ratio to sigma.
    has_slab = hasattr(prior, "slab_scale")
    log_ratios = np.arange(-5, 8, step / 2) if has_slab else [np.inf]

    total, sums = 0.0, {}
    for log_ratio in log_ratios:
        precision = np.exp(-2 * axis)[index] + np.exp(-2 * log_ratio)
        inner = X.T @ X + precision[:, :, None] * np.eye(p)
        covariance = np.linalg.inv(inner)
        mean = covariance @ (X.T @ y)
        squares = ((y - mean @ X.T) ** 2).sum(1) + (precision * mean**2).sum(1)
        evidence = mass * np.sqrt(precision.prod(axis=1) / np.linalg.det(inner))
        weight = np.exp(-np.outer(squares, np.exp(-2 * log_sigma)) / 2)
        weight *= np.outer(evidence, sigma_mass)
        if has_slab:
            weight *= _log_slab_pdf(log_sigma + log_ratio, prior)
        by_scales, by_sigma = weight.sum(axis=1), weight.sum(axis=0)
        spread = weight @ np.exp(2 * log_sigma) @ np.einsum("kjj->kj", covariance)
        terms = {
            "beta": by_scales @ _powers(mean) + [0 * spread, spread],
            "log_tau": by_scales @ tau_powers,
        }
        if noise is None:
            terms["log_sigma"] = _powers(log_sigma) @ by_sigma
        if has_slab:
            terms["log_slab"] = _powers(log_sigma + log_ratio) @ by_sigma
        total += by_scales.sum()
        sums = {name: sums.get(name, 0) + term for name, term in terms.items()}
    return _mean_and_sd(sums, total)


def logistic_moments(X, y, prior, intercept=True, step=0.1, limit=8.0):
    """Moments of beta and alpha, and of the logs of tau and slab, for p = 2.

    The prior's pole is handled by giving each cell of a grid its exact probability.
    The posterior must lie well within ``limit`` of zero. An intercept is Normal(0, 10).
    """
    beta = step * np.arange(-round(limit / step), round(limit / step) + 1)
    edges = np.append(beta - step / 2, beta[-1] + step / 2)
    axis, log_tau = np.arange(-18, 12, 0.5), np.arange(-14, 8, 0.5)
    has_slab = hasattr(prior, "slab_scale")
    log_slab = np.arange(-3, 5, 0.25) if has_slab else np.array([np.inf])
    scale = (np.exp(-2 * axis)[:, None] + np.exp(-2 * log_slab)) ** -0.5
    cells = np.diff(stats.norm.cdf(edges / scale[..., None]))
    given_tau = 0.5 * _log_half_cauchy_pdf(axis - log_tau[:, None])
    cells = np.einsum("ts,scb->tcb", given_tau, cells)
    hyper = np.outer(
        _log_half_cauchy_pdf(log_tau - np.log(prior.global_scale)),
        _log_slab_pdf(log_slab, prior) if has_slab else 1.0,
    )

    alpha = np.arange(-4, 4, 2 * step) if intercept else np.zeros(1)
    first, second, shift = np.ix_(beta, beta, alpha)
    likelihood = np.exp(
        sum(
            log_expit((2 * label - 1) * (a * first + b * second + shift))
            for (a, b), label in zip(X, y, strict=True)
        )
        - (shift / 10) ** 2 / 2
    )
    prior_mass = np.einsum("tc,tca,tcb->ab", hyper, cells, cells, optimize=True)
    weight = likelihood * prior_mass[..., None]
    by_hyper = hyper * np.sum((cells @ likelihood.sum(axis=2)) * cells, axis=2)
    by_beta = np.column_stack([weight.sum(axis=(1, 2)), weight.sum(axis=(0, 2))])
    sums = {
        "beta": _powers(beta) @ by_beta,
        "log_tau": _powers(log_tau) @ by_hyper.sum(axis=1),
    }
    if intercept:
        sums["alpha"] = _powers(alpha) @ weight.sum(axis=(0, 1))
    if has_slab:
        sums["log_slab"] = _powers(log_slab) @ by_hyper.sum(axis=0)
    return _mean_and_sd(sums, weight.sum())


def errors(posterior, moments):
    """Each quantity's worst error in its mean or sd, in posterior sds."""
    fields = {"beta": "coef", "alpha": "intercept"}
    worst = {}
    for name, (mean, sd) in moments.items():
        draws = getattr(posterior, fields.get(name, name.removeprefix("log_")))
        draws = np.log(draws) if name.startswith("log_") else draws
        gaps = draws.mean(axis=(0, 1)) - mean, draws.std(axis=(0, 1)) - sd
        worst[name] = float(np.max(np.abs(gaps) / sd))
    return worst


def correlated_problem(n, p, family="gaussian", seed=0):
    """Columns correlated at 0.7, with a large, a zero and a small coefficient."""
    rng = np.random.default_rng(seed)
    X = 0.7**0.5 * rng.normal(size=(n, 1)) + 0.3**0.5 * rng.normal(size=(n, p))
    mean = X @ np.array([1.5, 0.0, -0.4])[:p]
    if family == "logistic":
        return X, (mean + rng.logistic(size=n) > 0).astype(float)
    return X, mean + 0.7 * rng.normal(size=n)


def _log_half_cauchy_pdf(value):
    """The density of the logarithm of a HalfCauchy(1) variable."""
    return 1 / (np.pi * np.cosh(value))


def _log_slab_pdf(value, prior):
    shape = prior.slab_df / 2
    variance = stats.invgamma(shape, scale=shape * prior.slab_scale**2)
    return variance.pdf(np.exp(2 * value)) * 2 * np.exp(2 * value)


def _powers(values):
    return np.stack([values, values**2])


def _mean_and_sd(sums, total):
    return {
        name: (first / total, np.sqrt(second / total - (first / total) ** 2))
        for name, (first, second) in sums.items()
    }
