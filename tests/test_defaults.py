"""Data as people really have them must give the right answer with no option set."""

import threading

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from numpy.testing import assert_allclose
from reference import PHI, T, problem
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from bayeslr import (
    Evidence,
    Gaussian,
    GaussianBasis,
    Observations,
    datasets,
    estimator,
    fit_ard,
    integrate_evidence,
    mackay,
    maximize_evidence,
)
from bayeslr.estimator import BayesianRegressor

FITS = [integrate_evidence, maximize_evidence, fit_ard]


def covered(prediction, t):
    low, high = prediction.interval(0.95)
    return np.mean((low < t) & (t < high))


def wide(seed, N=100, M=110):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(N + 300, M))
    t = X[:, :3].sum(axis=1) + rng.normal(size=len(X))
    return X[:N], t[:N], X[N:], t[N:]


def assert_same(first, second, rows, **tolerance):
    a, b = first.predict(rows), second.predict(rows)
    assert_allclose([a.mean, a.std], [b.mean, b.std], **({"atol": 1e-6} | tolerance))


@pytest.mark.parametrize(("N", "M", "signal"), [(5, 3, 1), (20, 19, 1000), (10, 50, 10)])
def test_few_rows_give_honest_intervals(N, M, signal):
    rates = []
    for seed in range(200):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(N + 20, M))
        t = X @ rng.normal(0, (signal / M) ** 0.5, M) + rng.normal(size=len(X))
        rates.append(
            covered(BayesianRegressor().fit(X[:N], t[:N]).predict_distribution(X[N:]), t[N:])
        )
    assert 0.92 < np.mean(rates) < (0.999 if signal == 1000 else 0.985)


def test_a_weak_slope_is_never_certainly_zero():
    held = []
    for seed in range(200):
        x, noise = np.random.default_rng(seed).normal(size=(2, 50))
        slope = BayesianRegressor().fit(x[:, None], 0.2 * x + noise).summary().loc["x0"]
        assert slope["high"] - slope["low"] > 0.2
        held.append(slope["low"] < 0.2 < slope["high"])
    assert np.mean(held) > 0.85


@pytest.mark.parametrize("fit", FITS)
@pytest.mark.parametrize("build", [Observations, Observations.with_intercept])
class TestCopies:
    @pytest.mark.parametrize("weight", [1e-3, 0.02, 1.001, 3, 1000])
    @pytest.mark.parametrize("M", [110, 90])
    def test_a_common_weight_changes_nothing(self, fit, build, weight, M):
        X, t, new, _ = wide(0, M=M)
        assert_same(fit(build(X, t, np.full(100, weight))), fit(build(X, t)), new)

    @pytest.mark.parametrize("seed", range(3))
    def test_one_repeated_row_changes_little(self, fit, build, seed):
        X, t, new, _ = wide(seed)
        data = build(X, t)
        assert_same(fit(data + build(X[7], t[7])), fit(data), new, atol=0.25)

    @pytest.mark.parametrize("M", [110, 104])
    @pytest.mark.parametrize(
        "saved", [np.float32, lambda a: a.round(4), np.vectorize(lambda a: float(f"{a:.5g}"))]
    )
    def test_copies_that_were_rounded_are_still_copies(self, fit, build, saved, M):
        X, t, new, _ = wide(0, M=M)
        X[:, 5], new[:, 5], X[:, 6], new[:, 6] = 0.1, 0.1, 1e4 * X[:, 6], 1e4 * new[:, 6]
        data = build(X, t)
        exact, rounded = data + build(X[:20], t[:20]), data + build(saved(X[:20]), saved(t[:20]))
        assert_same(fit(rounded), fit(exact), new, atol=0.01)

    def test_neither_order_nor_batches_matter(self, fit, build):
        # Smooth spectra far from zero, as a spectrometer gives them, with a fifth repeated.
        rng = np.random.default_rng(1)
        X = 3 + rng.normal(size=(80, 100)).cumsum(axis=1).cumsum(axis=1) / 1000
        t = 400 * (X[:, 40] - 2 * X[:, 50] + X[:, 60]) + rng.normal(size=80)
        rows = np.r_[:80, :20]
        expected = fit(build(X[rows], t[rows]))
        assert 0.6 < np.mean(expected.predict(X).noise_std) < 1.5
        for _ in range(4):
            parts = np.array_split(rng.permutation(rows), rng.integers(1, 6))
            assert_same(fit(sum(build(X[p], t[p]) for p in parts)), expected, X, atol=1e-3)

    def test_exact_data_with_copies_stay_exact(self, fit, build):
        X, t = problem(2, 50, 40, noise=0)
        rows = np.r_[:45, :45]
        assert_allclose(fit(build(X[rows], t[rows])).predict(X).mean, t, atol=1e-9)


@pytest.mark.parametrize("fit", FITS)
@pytest.mark.parametrize(("M", "dtype"), [(110, float), (99, float), (110, np.float32)])
def test_centring_by_hand_is_close_to_an_intercept(fit, M, dtype):
    X, t, new, _ = wide(3, M=M)
    X, t = (X + 9).astype(dtype), t.astype(dtype)
    by_hand = fit(Observations(X - X.mean(axis=0), t - t.mean())).predict(new + 9 - X.mean(axis=0))
    proper = fit(Observations.with_intercept(X, t)).predict(new + 9)
    assert_allclose([by_hand.mean + t.mean(), by_hand.std], [proper.mean, proper.std], atol=0.02)


@pytest.mark.parametrize("M", [110, 97])
@pytest.mark.parametrize("unit", [1, 1e5])
def test_centring_within_groups_makes_no_pole(M, unit):
    X, t, *_ = wide(4, M=M)
    X[:, -1] *= unit
    rows = np.column_stack([X, t]).reshape(5, 20, -1)
    rows = (rows - rows.mean(axis=1, keepdims=True)).reshape(100, -1)
    assert 0.5 < integrate_evidence(Observations(rows[:, :-1], rows[:, -1])).noise.median < 2.5


def test_exact_data_with_a_repeated_column_stay_exact():
    X, t = problem(2, 50, 40, noise=0)
    assert BayesianRegressor().fit(X[:, [0, *range(40)]], t).noise_precision_ == np.inf


@pytest.mark.parametrize("N", [8, 12, 40, 3000])
@pytest.mark.parametrize("offset", [0, 1e6])
def test_a_total_of_other_columns_is_found_and_lies_inside_its_intervals(N, offset):
    # Eleven columns of rank 6, so that even 8 rows have one to spare.
    parts = offset + np.random.default_rng(N).uniform(0, 100, (N + 200, 6))
    X = np.column_stack([parts, 16 - parts[:, :2], parts[:, :3] / 7])
    t = parts[:, 4] + parts[:, 5] - 0.3 * parts[:, 0]
    found = BayesianRegressor().fit(X[:N], t[:N]).predict_distribution(X[N:])
    assert covered(found, t[N:]) > 0.95 and found.std.max() < 1e-11 * np.abs(t).max()


def test_a_constant_target_lies_inside_its_intervals():
    X = problem(3, 60, 3)[0]
    found = BayesianRegressor().fit(X[:7], np.full(7, 0.1)).predict_distribution(X)
    assert covered(found, 0.1) == 1 and found.std.max() < 1e-13


def test_a_replicate_and_a_tie_do_not_make_copies_count():
    X, t, new, _ = wide(5, 60, 55)
    X[1], t[3] = X[0], t[2]
    assert_same(*(integrate_evidence(Observations(X, t, np.full(60, w))) for w in (1, 5)), new)


def test_a_clean_table_of_categories_is_exact():
    X = np.eye(5)[np.arange(1000) % 5]
    assert_allclose(
        BayesianRegressor().fit(X, X @ [1, 2, 3, 4, 10]).predict(X[:5]), [1, 2, 3, 4, 10]
    )


def test_weighted_means_of_categories_are_not_taken_to_be_exact():
    model = BayesianRegressor().fit(np.eye(5), [1.2, 2.1, 2.9, 4.4, 9.7], [30, 55, 80, 21, 47])
    assert model.predict(np.eye(5), return_std=True)[1].min() > 0.5


@pytest.mark.parametrize(
    "x",
    [1.7e9 + np.arange(12.0), np.append(np.arange(11.0), 1e7), np.linspace(0, 1e-9, 12)],
    ids=["times", "one far off", "tiny"],
)
def test_rows_that_are_merely_close_all_count(x):
    X = np.outer(x, np.arange(1, 21))
    t = (x - x[0]) / (x[1] - x[0]) + np.tile([0, 1, 0.5], 4)  # with ties
    assert BayesianRegressor().fit(X, t).result_.mixture.dof == 11


def test_smooth_rows_are_told_apart():
    x, t = datasets.sinusoid(40, rng=0)
    bumps = GaussianBasis(np.linspace(-3, 4, 5000), 0.1, bias=False)
    fit = integrate_evidence(Observations(bumps(x), np.sign(t)))
    assert fit.mixture.dof == 40
    with pytest.raises(ValueError, match="that were fitted"):
        fit.leave_one_out(bumps(x + 0.01), np.sign(t))


def test_an_unseen_category_gets_the_spread_of_the_seen_ones():
    rng, group = np.random.default_rng(0), np.arange(600) // 3
    X, t = np.eye(200)[group], rng.normal(0, 3, 200)[group] + rng.normal(size=600)
    assert (
        covered(BayesianRegressor().fit(X[:300], t[:300]).predict_distribution(X[300:]), t[300:])
        > 0.9
    )


@pytest.mark.parametrize("scale", [1, 0.01])
def test_fading_weights_do_not_count_as_whole_rows(scale):
    X, t = problem(6, 1000, 3)
    faint = scale * np.where(np.arange(1000) < 15, 1, 1e-12)
    assert_same(
        *(integrate_evidence(Observations(*d)) for d in [(X, t, faint), (X[:15], t[:15])]), X
    )
    fading = integrate_evidence(Observations(X, t, scale * 0.9 ** np.arange(1000)))
    assert fading.posterior.std.min() > 0.5 / 100**0.5


def test_the_estimator_refuses_reordered_labels_that_are_not_text():
    X, t = problem(12, 30, 3)
    frame = pd.DataFrame(X, columns=[2019, 2020, 2021])
    model = BayesianRegressor().fit(frame, t)
    for call in model.predict, lambda rows: model.partial_fit(rows, t):
        with pytest.raises(ValueError, match="in the same order"):
            call(frame.iloc[:, ::-1])


def test_rows_that_agree_by_chance_all_count():
    rng = np.random.default_rng(5)
    group = rng.integers(4, size=4000)
    t = rng.uniform(size=4000) < np.array([0, 0.3, 0.5, 1])[group]
    prediction = BayesianRegressor().fit(np.eye(4)[group], t).predict_distribution(np.eye(4))
    assert_allclose(prediction.mean, [0, 0.3, 0.5, 1], atol=0.04)
    assert prediction.model_std.max() < 0.015


def test_weights_on_tall_data_are_still_repeat_counts():
    X, t = problem(6, 50, 3)
    once, often = (integrate_evidence(Observations(X, t, np.full(50, w))) for w in (1, 100))
    assert_allclose(often.posterior.std, once.posterior.std / 10, rtol=0.15)


def test_normalised_weights_are_relative():
    (X, t), weights = problem(7, 50, 3), np.linspace(0.5, 1.5, 50)
    expected = BayesianRegressor().fit(X, t, weights).result_
    for total in 0.3, 1, 2:
        assert_same(BayesianRegressor().fit(X, t, weights * total / 50).result_, expected, X)


@pytest.mark.parametrize("weight", [0, 1e-60])
@pytest.mark.parametrize("first", [0, 1])
def test_rows_without_weight_may_hold_anything(weight, first):
    X, t = problem(8, 2000, 3)
    weights, kept = np.ones(2000), slice(1 - first, None, 2)
    weights[first::2], t[first::2], X[first::2] = weight, 1e20, -1e18
    expected = BayesianRegressor().fit(X[kept], t[kept]).coef_
    assert_allclose(
        BayesianRegressor().fit(X, t, weights).coef_, expected, rtol=1e-3 if weight else 1e-9
    )


def test_columns_in_their_own_units():
    table = pd.DataFrame(datasets.penguins()).select_dtypes("number")
    mass = table.pop("body_mass_g")
    table["area"] = np.random.default_rng(0).lognormal(11, 1, len(table))  # huge and useless
    model = BayesianRegressor().fit(table, mass)
    least_squares = np.linalg.lstsq(np.column_stack([mass**0, table]), mass)[0]
    summary = model.summary()
    assert list(summary.index) == ["intercept", *table.columns]
    assert (np.abs(summary["mean"] - least_squares) < summary["sd"] / 2).all()


@pytest.mark.parametrize("fit", FITS)
def test_data_built_with_an_intercept_get_a_free_one(fit):
    X, t = problem(9, 12, 3)
    near, far = (fit(Observations.with_intercept(X, t + level)) for level in (0, 1e4))
    assert_allclose(far.predict(X).mean - 1e4, near.predict(np.column_stack([t**0, X])).mean)
    shrunk = fit(Observations.with_intercept(X, t + 5), free_intercept=False)
    assert_same(shrunk, fit(Observations(np.column_stack([t**0, X]), t + 5)), np.eye(4))


def test_the_iterations_follow_the_same_default():
    data = Observations.with_intercept(*problem(9, 12, 3))
    fit = maximize_evidence(data)
    assert mackay(data, 1, 1).log_evidence[-1] == pytest.approx(fit.log_evidence)
    assert Evidence(data).log(fit.alpha, fit.beta) == pytest.approx(fit.log_evidence)


@pytest.mark.parametrize("fit", FITS)
def test_a_free_intercept_needs_a_constant_column(fit):
    X, t = problem(10, 40, 3)
    late = np.column_stack([np.arange(40) < 39, X])
    for data in Observations(X, t), Observations(late, t), sum(map(Observations, X, t)):
        with pytest.raises(ValueError, match="needs a constant column"):
            fit(data, free_intercept=True)
    size = np.linspace(0.5, 1.5, 40)
    scaled = Observations(np.column_stack([t**0, X]) * size[:, None] ** 0.5, t * size**0.5)
    expected = fit(Observations.with_intercept(X, t, size))
    assert_same(fit(scaled, free_intercept="rescaled"), expected, np.eye(4))


def test_a_long_stream_equals_the_batch():
    a, b, noise = np.random.default_rng(11).normal(size=(3, 30_000))
    X, t = np.column_stack([a, b, a + b, np.full(len(a), 9.81)]), 2 * a + 3
    for targets in t, t + noise:
        stream = sum(map(Observations.with_intercept, X, targets))
        for fit in integrate_evidence, fit_ard:
            batch = fit(Observations.with_intercept(X, targets))
            assert_allclose(fit(stream).posterior.mean, batch.posterior.mean, atol=1e-6)


@pytest.mark.parametrize("fit", FITS)
@pytest.mark.parametrize("labels", [list("abc"), [0, 1, 2]])
def test_columns_are_matched_by_name(fit, labels):
    X, t = problem(12, 30, 3)
    frame = pd.DataFrame(X, columns=labels)
    turned, data = frame[labels[::-1]], Observations.with_intercept(frame, t)
    result = fit(data)
    expected = result.predict(X).mean
    assert_allclose(result.predict(turned).mean, expected)
    assert_allclose(result.predict(turned.assign(one=1)).mean, expected)
    with pytest.raises(ValueError, match="a column more than the 3"):
        result.predict(frame.assign(target=t))
    assert_allclose(result.predict(turned.iloc[0]).mean, expected[0])
    assert list(result.summary().index) == ["intercept", *map(str, labels)]
    with pytest.raises(ValueError, match="in the same order"):
        data + Observations.with_intercept(turned, t)
    belief = Gaussian.isotropic(4, 1).condition(data, 1)
    assert_allclose(belief.predict(turned, 1).mean, belief.predict(X, 1).mean)
    with pytest.raises(ValueError, match="in the same order"):
        belief.condition(Observations.with_intercept(turned, t), 1)


def test_unknown_column_names_are_refused():
    frame = pd.DataFrame(PHI, columns=["one", "x"])
    with pytest.raises(ValueError, match=r"has the columns \['one', 'z'\], but the model has"):
        maximize_evidence(Observations(frame, T)).predict(frame.rename(columns={"x": "z"}))


def test_masked_values_are_refused():
    X, t = problem(13, 9, 2)
    X[2, 1] = t[3] = -9999
    with pytest.raises(ValueError, match="y contains NaN at row 3"):
        BayesianRegressor().fit(X, np.ma.masked_equal(t, -9999))
    for call in (
        BayesianRegressor().fit(X, t).predict,
        lambda rows: BayesianRegressor().fit(rows, t),
    ):
        with pytest.raises(ValueError, match="X contains NaN at row 2, column 1"):
            call(np.ma.masked_equal(X, -9999))


@pytest.mark.parametrize("known", [2, 3])
def test_two_rows_give_a_finite_wide_prediction(known):
    X = problem(14, 12, 3)[0]
    mean, std = BayesianRegressor().fit(X[:known, 1:], X[:known, 0]).predict(X[:, 1:], True)
    assert np.isfinite([mean, std]).all() and std.min() > np.ptp(X[:known, 0])
    X[known:, 0] = np.nan
    imputer = IterativeImputer(BayesianRegressor(), sample_posterior=True, random_state=0)
    assert np.isfinite(imputer.fit_transform(X)).all()


@pytest.mark.parametrize("N", [15, 3000])
def test_sparse_input_gives_the_dense_fit(N):
    rng = np.random.default_rng(15)
    groups = rng.integers(12, size=(N, 3))
    t = groups[:, 0] + rng.normal(size=N)
    sparse, dense = (
        make_pipeline(OneHotEncoder(sparse_output=flag), BayesianRegressor()).fit(groups, t)
        for flag in (True, False)
    )
    assert_allclose(*(model.predict(groups, return_std=True) for model in (sparse, dense)))
    with pytest.raises(ValueError, match="Phi contains NaN at row 1, column 0"):
        Observations(scipy.sparse.csc_array([[1, 0], [np.nan, 2]]), [1, 2])


def test_a_read_during_an_update_leaves_no_stale_result(monkeypatch):
    X, t = problem(16, 40, 2)
    model, reading, updated = BayesianRegressor(), threading.Event(), threading.Event()
    model.partial_fit(X[:5], t[:5])

    def slowly(*arguments, **options):
        reading.set()
        updated.wait(30)
        return integrate_evidence(*arguments, **options)

    monkeypatch.setattr(estimator, "integrate_evidence", slowly)
    reader = threading.Thread(target=model.predict, args=[X])
    reader.start()
    reading.wait(30)
    model.partial_fit(X[5:], t[5:])
    updated.set()
    reader.join()
    assert_allclose(model.coef_, BayesianRegressor().fit(X, t).coef_)


def test_with_no_signal_and_no_noise_nothing_is_determined():
    evidence = Evidence(Observations(PHI, T))
    assert evidence.gamma(np.inf, np.inf) == evidence.squared_norm(np.inf, np.inf) == 0
    assert evidence.squared_error(np.inf, np.inf) == pytest.approx(T @ T)
