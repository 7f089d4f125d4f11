"""Projection against direct fits, and the selection's record over simulations."""

import itertools
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure
from scipy.special import expit
from sklearn.linear_model import LinearRegression, LogisticRegression

import horseshoe_utils as hs
from horseshoe_utils.projection import LEAST_SHARE, forward_search, match_probabilities
from horseshoe_utils.selection import forgetting_weights, judge_sizes

N, P = 60, 80  # most fits have this shape, so little is compiled
pytestmark = pytest.mark.filterwarnings("ignore::horseshoe_utils.ConvergenceWarning")


def quick_fit(X, y, **options):
    return hs.fit(X, y, chains=2, draws=500, **options)


def true_names(beta):
    return {f"x{j}" for j in np.flatnonzero(beta)}


@pytest.fixture(scope="module")
def table():
    X, y, beta = hs.datasets.sparse_problem(N, P, nonzero=3, signal=2)
    return pd.DataFrame(X).add_prefix("x"), y, beta


@pytest.fixture(scope="module")
def posterior(table):
    return quick_fit(*table[:2])


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.integers(0, 999), st.integers(2, 15), st.floats(0, 0.95), st.integers(0, 2))
def test_search_matches_trying_every_column(seed, p, correlation, forced):
    X = hs.datasets.sparse_problem(
        12, p, nonzero=0, correlation=correlation, seed=seed
    ).X
    reference = np.random.default_rng(seed).normal(size=(3, p))
    keep = np.arange(12) % 6 != np.array([[-1], [0], [1]])
    steps = list(itertools.islice(forward_search(X, keep, reference, range(forced)), 5))
    for fold, rows in enumerate(keep):
        A, target, chosen = X[rows], X[rows] @ reference[fold], list(range(forced))
        for columns, coef in steps:
            assert columns[fold].tolist() == chosen
            assert np.allclose(coef[fold], np.linalg.lstsq(A[:, chosen], target)[0])
            residual = target - A[:, chosen] @ coef[fold]
            share = np.abs(reference[fold] * (residual @ A))
            fair = np.flatnonzero(share >= LEAST_SHARE * share.max())
            rest = sorted(set(fair) - set(chosen))
            error = [np.linalg.lstsq(A[:, [*chosen, j]], target)[1][0] for j in rest]
            chosen += [rest[j] for j in np.argsort(error)[:1]]


def test_a_column_that_vanishes_in_a_fold_gets_no_weight():
    X = np.c_[np.eye(5)[0], np.arange(5.0)]
    keep = np.array([[True] * 5, [False] + [True] * 4])
    *_, (_, coef) = forward_search(X, keep, np.full((2, 2), 3.0), forced=[0])
    assert np.allclose(coef, [[3, 3], [0, 3]])


@pytest.mark.parametrize("start", [0, 3])
def test_logistic_projection_matches_scikit_learn(start):
    X, _, beta = hs.datasets.sparse_problem(50, 6, signal=2)
    target, rows = expit(X @ beta), np.arange(50) > 4
    coef = match_probabilities(
        X,
        rows[None],
        target[None],
        np.array([[4, 0, 2]]),
        np.full((1, 3), float(start)),
    )
    model = LogisticRegression(C=np.inf, fit_intercept=False, tol=1e-10).fit(
        np.tile(X[rows][:, [4, 0, 2]], (2, 1)),
        np.repeat([1, 0], 45),
        sample_weight=np.r_[target[rows], 1 - target[rows]],
    )
    assert np.allclose(coef, model.coef_, atol=2e-3)


def test_weights_give_the_posterior_without_the_fold():
    rng = np.random.default_rng(0)
    y = np.r_[2.0, rng.normal(size=19)]
    draws = y.mean() + rng.normal(size=(20_000, 1)) / np.sqrt(20)
    weights = forgetting_weights(
        np.ones((20, 1)), y, [slice(0, 1)], draws, np.ones(20_000)
    )
    assert (weights @ draws).item() == pytest.approx(y[1:].mean(), abs=0.01)
    assert abs(y.mean() - y[1:].mean()) > 0.05


@pytest.mark.parametrize(
    ("totals", "wobble", "sizes"),
    [
        ([0, 4.4], 0, (0, 1)),
        ([0, 4.6], 0, (1, 1)),
        ([0, 4.6], 1, (0, 1)),
        (np.arange(20) * 0.4, 0, (0, 0)),
    ],
)
def test_the_size_rule(totals, wobble, sizes):
    scores = [np.full(100, total / 100) for total in totals]
    scores[-1] += np.resize([wobble, -wobble], 100)
    assert judge_sizes(scores, tolerance=4) == sizes


def test_an_idle_column_that_resembles_the_signal_must_wait():
    X = np.random.default_rng(0).normal(size=(30, 4))
    X[:, 3] += X[:, :3].sum(axis=1)
    reference = np.array([[1, 1, 1, 0.001]])
    *_, (columns, _) = forward_search(X, np.ones((1, 30), bool), reference, [])
    assert columns[0, -1] == 3


def test_small_model_is_least_squares_on_the_full_models_fit(table, posterior):
    X, _, beta = table
    selection = posterior.select()
    assert set(selection.names) == true_names(beta)
    assert selection.names == list(selection.path["added"][1:4])
    model = LinearRegression().fit(X[selection.names], posterior.predict(X))
    assert np.allclose(selection.coef, model.coef_)
    for rows in X, X[selection.names], X.to_numpy():
        assert np.allclose(selection.predict(rows), model.predict(X[selection.names]))
    with pytest.raises(ValueError, match=selection.names[0]):
        selection.predict(X[selection.names[1:]])


def test_size_can_be_chosen(table, posterior):
    X = table[0]
    assert posterior.select(2).names == posterior.select().names[:2]
    assert len(posterior.select(20).names) == 20
    assert np.allclose(posterior.select(0).predict(X), posterior.predict(X).mean())
    for size in -1, 1.5, P:
        with pytest.raises(ValueError, match="size"):
            posterior.select(size)


def test_units_and_a_constant_column_do_not_matter(table, posterior):
    X, y, _ = table
    units = 10.0 ** np.resize([9, -9, 0], P)
    changed = (X + 1e3) * units
    changed.insert(0, "constant", 0.1)
    before, after = posterior.select(), quick_fit(changed, 1e-9 * y + 1e-3).select()
    assert set(after.names) == set(before.names)
    assert np.allclose(
        (after.predict(changed) - 1e-3) * 1e9, before.predict(X), atol=0.1
    )


def test_a_noiseless_response_gives_exactly_its_predictors(table):
    X, _, beta = table
    assert set(quick_fit(X, X @ beta).select().names) == true_names(beta)


def test_pure_noise_gives_nothing_nine_times_in_ten():
    problems = (hs.datasets.sparse_problem(N, P, nonzero=0, seed=s) for s in range(20))
    assert sum(quick_fit(X, y).select().names == [] for X, y, _ in problems) >= 18


def test_clear_signals_are_found_with_one_of_two_twins():
    extras, sets = 0, 100  # one borderline set can add four, so ten would not tell
    for seed in range(sets):
        X, _, _ = hs.datasets.sparse_problem(N, P, seed=seed)
        noise, jitter = np.random.default_rng(100 + seed).normal(size=(2, N))
        X[:, 3] = X[:, 2] + 0.02 * (seed % 2) * jitter
        names = set(quick_fit(X, X[:, :3] @ [2, -2, 2] + noise).select().names)
        assert {"x0", "x1"} <= names and len(names & {"x2", "x3"}) == 1
        extras += len(names) - 3
    assert extras <= 0.3 * sets


def test_a_tall_table_keeps_unshrunk_columns_and_needs_no_intercept():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(1, 1, (3000, 6)), columns=list("abcdef"))
    X["site"] = rng.choice(["north", "south"], 3000)
    y = X["b"] + 3 * (X["site"] == "south") + rng.normal(size=3000)
    posterior = quick_fit(X, y, unshrunk=["f"], intercept=False)
    selection = posterior.select()
    assert selection.names[0] == "f" and set(selection.names[1:]) == {"b", "site=south"}
    assert (selection.size, selection.intercept) == (2, 0)
    expected = posterior.predict(X)
    assert np.allclose(selection.predict(X[["site", "f", "b"]]), expected, atol=0.2)
    assert posterior.select(0).names == ["f"]


def test_logistic_selection_finds_signals_and_matches_their_moments():
    X, y, beta = hs.datasets.sparse_problem(
        150, 10, nonzero=2, signal=2, family="logistic"
    )
    posterior = quick_fit(X, y, family="logistic")
    selection = posterior.select()
    assert set(selection.names) == true_names(beta)
    gap = selection.predict(X) - posterior.predict(X)
    assert np.allclose(gap @ np.c_[X[:, beta != 0], np.ones(150)], 0, atol=0.01)
    shuffled = np.random.default_rng(0).permutation(y)
    assert quick_fit(X, shuffled, family="logistic").select().names == []


def test_separable_noise_gives_nothing_nine_times_in_ten():
    rng = np.random.default_rng(0)
    problems = ((rng.normal(size=(40, 200)), rng.random(40) < 0.5) for _ in range(50))
    posteriors = (hs.fit(X, y, family="logistic") for X, y in problems)
    assert sum(each.select().names == [] for each in posteriors) >= 45


def test_nothing_is_kept_if_the_posterior_doubts_that_anything_helps():
    X, y, _ = hs.datasets.sparse_problem(
        150, 10, nonzero=2, signal=2, family="logistic"
    )
    sure = quick_fit(X, y, family="logistic")
    coef = sure.coef.copy()
    coef[:, ::10] = 0
    unsure = replace(sure, coef=coef)
    assert sure.select().size == 2 and unsure.select().size == 0
    assert "10% of the posterior's draws" in unsure.select().rule
    assert set(unsure.select(2).names) == set(sure.select().names)


def test_the_path_plot_marks_what_was_kept(posterior):
    selection = posterior.select()
    ax = hs.plots.selection_path(selection, ax=Figure().subplots())
    assert np.allclose(ax.lines[-1].get_xdata(), selection.path["elpd"][:4])
    assert ax.get_yticklabels()[1].get_text() == f"1: + {selection.names[0]}"
