"""``fit``: from a table and a prior to a checked posterior."""

import builtins
import sys
import warnings
from functools import partial
from numbers import Integral
from typing import Any

import jax
import numpy as np
import psutil
from tqdm import tqdm

from .design import Design, build_design
from .diagnostics import ConvergenceWarning, Diagnostics, diagnose
from .posterior import Posterior
from .priors import Horseshoe, Prior, RegularisedHorseshoe
from .priors.base import require_positive
from .samplers import gibbs, nuts
from .samplers.chains import MAX_KEPT, Batch, Chain, run_chains
from .samplers.reduction import Reduction, reduce


def fit(
    X: Any,
    y: Any,
    prior: Prior | None = None,
    *,
    family: str = "gaussian",
    noise: float | None = None,
    unshrunk: Any = (),
    standardize: bool = True,
    intercept: bool = True,
    sampler: str = "auto",
    chains: int = 4,
    draws: int | None = None,
    seed: int | None = 0,
    time_limit: float = 600,
    progress: bool | None = None,
) -> Posterior:
    """Fit a sparse Bayesian regression, and answer in the data's own units.

    Parameters
    ----------
    X, y
        Predictors and response: arrays, or a DataFrame and a Series.
    prior
        By default the horseshoe, or for logistic regression the regularised horseshoe.
    family
        ``"gaussian"``, or ``"logistic"`` for a response with two classes.
    noise
        A known standard deviation of the noise, in the units of ``y``.
    unshrunk
        Names or positions of columns that are exempt from shrinkage.
    standardize
        Scale the columns and a Gaussian ``y`` to unit standard deviation, so that the
        prior means the same in any units.
    intercept
        Whether the model has an intercept. Its prior is flat, or for logistic
        regression Normal(0, 10).
    sampler
        ``"gibbs"`` serves the two horseshoes, and ``"nuts"`` any prior. ``"auto"``
        takes the first that applies.
    chains
        The number of independent chains. They share out the cores.
    draws
        Draws for each chain, after warm-up. With None, each chain makes 500 and then
        goes on until R-hat is at most 1.01 and ESS at least 400, or until it has made
        32,000 or ``time_limit`` is reached. At most 2,000 of them are kept.
    seed
        The same seed gives the same draws on the same machine. None takes a new one.
    time_limit
        Seconds beyond which ``draws=None`` does not plan to extend the run.
    progress
        Show a progress bar. By default one appears in a terminal or a notebook, once
        a fit has taken two seconds.

    Raises
    ------
    ValueError
        For bad data or arguments, or a fit too large for the machine's memory.

    Warns
    -----
    ConvergenceWarning
        If ``posterior.diagnostics.ok`` is false.
    """
    _check_settings(family, noise, chains, draws, seed, time_limit)
    if prior is None:
        prior = RegularisedHorseshoe() if family == "logistic" else Horseshoe()
    sampler = _choose_sampler(sampler, prior)
    kept = chains * (draws or MAX_KEPT)
    design = build_design(
        X,
        y,
        family=family,
        unshrunk=unshrunk,
        standardize=standardize,
        intercept=intercept,
        check_size=partial(_check_memory, kept=kept, family=family, chains=chains),
    )
    if not design.shrunk.any():
        raise ValueError(
            "unshrunk lists every column that varies, which leaves the prior nothing "
            "to shrink. For least squares, use prior=priors.Flat() instead."
        )
    prior = prior.resolve(len(design.y), int(design.shrunk.sum()), family)
    reduction = reduce(design, None if noise is None else noise / design.y_scale)

    make_sampler = gibbs.sampler if sampler == "gibbs" else nuts.sampler
    with jax.enable_x64(True):
        chain = make_sampler(reduction.data, prior)
    converters = [
        _Converter(design, reduction, rng)
        for rng in np.random.default_rng(seed).spawn(chains)
    ]
    with _progress_bar(progress) as bar:
        sampled, health = run_chains(
            [each(chain(each.key())) for each in converters],
            partial(_judge, design),
            draws=draws,
            time_limit=time_limit,
            bar=bar,
        )
    if not health.ok:
        warnings.warn(repr(health), ConvergenceWarning, stacklevel=2)
    if noise is not None:
        sampled["sigma"] = np.full_like(sampled["intercept"], noise)
    return Posterior(
        coef=sampled["coef"],
        intercept=sampled["intercept"],
        sigma=sampled.get("sigma"),
        tau=sampled.get("tau"),
        slab=sampled.get("slab"),
        shrinkage=np.mean([each.shrinkage() for each in converters], axis=0),
        design=design,
        diagnostics=health,
        prior=repr(prior),
        sampler=sampler,
    )


class _Converter:
    """Turns one chain's standardised batches into draws in the data's units."""

    def __init__(
        self, design: Design, reduction: Reduction, rng: np.random.Generator
    ) -> None:
        self.design, self.reduction, self.rng = design, reduction, rng
        self.shrunk = np.flatnonzero(design.varying)[design.shrunk]
        information = np.einsum("ij,ij->j", reduction.data.X, reduction.data.X)
        self.information = information / (4 if design.family == "logistic" else 1)
        self.kappa_total, self.count = np.zeros(len(self.shrunk)), 0

    def key(self) -> Any:
        """A raw JAX key, made without the compiling that ``jax.random.key`` does."""
        return self.rng.integers(2**32, size=2, dtype=np.uint32)

    def __call__(self, chain: Chain) -> Chain:
        return (batch and self._convert(batch) for batch in chain)

    def _convert(self, batch: Batch) -> Batch:
        design, batch = self.design, {k: np.asarray(v) for k, v in batch.items()}
        shrunk = batch.pop("beta")
        if (scales := batch.pop("scales", None)) is not None:
            self.kappa_total += np.sum(1 / (1 + self.information * scales**2), axis=0)
            self.count += len(scales)
        if (fixed := batch.pop("fixed", None)) is None:
            fixed = self.reduction.draw_fixed(self.rng, shrunk, batch.get("sigma"))
        beta = np.empty((len(shrunk), len(design.shrunk)))
        beta[:, design.shrunk] = shrunk
        beta[:, ~design.shrunk] = fixed[:, int(design.intercept) :]
        alpha = fixed[:, 0] if design.intercept else 0.0
        batch["coef"], batch["intercept"] = design.to_data_units(beta, alpha)
        if "sigma" in batch:
            batch["sigma"] = batch["sigma"] * design.y_scale
        return batch

    def shrinkage(self) -> np.ndarray:
        """The mean shrinkage weight of each column, or NaN where it has none."""
        kappa = np.full(len(self.design.varying), np.nan)
        if self.count:
            kappa[self.shrunk] = self.kappa_total / self.count
        return kappa


def _judge(design: Design, sampled: Batch, divergences: int) -> Diagnostics:
    columns = np.flatnonzero(design.varying)
    scalars: list[str] = [key for key in ("tau", "sigma", "slab") if key in sampled]
    scalars += ["intercept"] * design.intercept
    return diagnose(
        [sampled["coef"][..., j] for j in columns] + [sampled[key] for key in scalars],
        [f"the coefficient of {design.names[j]}" for j in columns] + scalars,
        divergences,
    )


def _progress_bar(progress: bool | None) -> tqdm:
    bar = partial(tqdm, desc="Sampling", unit=" draws", leave=False, file=sys.stdout)
    if progress is not None:
        return bar(disable=not progress)
    # Leaving `disable` unset lets the TQDM_DISABLE variable decide.
    interactive = sys.stdout.isatty() or hasattr(builtins, "__IPYTHON__")
    return bar(delay=2) if interactive else bar(disable=True)


def _check_settings(
    family: str, noise: Any, chains: Any, draws: Any, seed: Any, time_limit: Any
) -> None:
    require_positive(noise=noise, time_limit=time_limit or 0)
    if noise is not None and family == "logistic":
        raise ValueError('family="logistic" has no noise level: leave noise out.')
    counts = {"chains": (chains, 1)}
    counts |= {} if draws is None else {"draws": (draws, 4)}
    counts |= {} if seed is None else {"seed": (seed, 0)}
    for name, (value, least) in counts.items():
        if not isinstance(value, Integral) or int(value) < least:
            raise ValueError(
                f"{name} must be a whole number, at least {least}; got {value!r}."
            )


def _choose_sampler(sampler: str, prior: Prior) -> str:
    if not isinstance(prior, Prior):
        raise ValueError(
            "prior must be an instance of a class in horseshoe_utils.priors, such as "
            f"Horseshoe(), or of your own subclass of Prior; got {prior!r}."
        )
    if sampler not in ("auto", "gibbs", "nuts"):
        raise ValueError(f'sampler must be "auto", "gibbs" or "nuts", got {sampler!r}.')
    # A subclass may have changed the prior, which the Gibbs sampler would not notice.
    served = type(prior) in (Horseshoe, RegularisedHorseshoe)
    if sampler == "gibbs" and not served:
        raise ValueError(
            'sampler="gibbs" serves only Horseshoe and RegularisedHorseshoe, not '
            f'{type(prior).__name__}. Use sampler="auto" or "nuts".'
        )
    return "gibbs" if served and sampler != "nuts" else "nuts"


def _check_memory(shape: tuple[int, ...], kept: int, family: str, chains: int) -> None:
    if len(shape) != 2:
        return  # build_design says what is wrong
    n, p = map(int, shape)
    # Each running chain scales the matrix that it samples from, and solves with it.
    sampled_rows = n if family == "logistic" else min(n, p)
    copies = 2 + 2 * min(chains, psutil.cpu_count() or 1)
    needed = 8 * p * (2 * n + copies * sampled_rows + 2 * kept) / 1e9
    available = psutil.virtual_memory().total / 1e9
    if needed > available:
        raise ValueError(
            f"Fitting X of shape {n:,} × {p:,} and keeping up to {kept:,} draws needs "
            f"about {needed:,.0f} GB of memory, and this machine has {available:,.0f} "
            "GB. Use fewer rows or columns, or set a smaller number of draws."
        )
