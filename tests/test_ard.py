import numpy as np
import pytest
import reference
from numpy.testing import assert_allclose
from reference import PHI, T
from sklearn.linear_model import ARDRegression

from bayeslr import ConvergenceWarning, GaussianBasis, Observations, fit_ard


def sparse(seed, N, M, noise=0.3):
    rng = np.random.default_rng(seed)
    Phi = rng.normal(size=(N, M))
    Phi[:, 1:] += 0.5 * Phi[:, :-1]
    return Phi, Phi[:, :3] @ [2, -3, 1.5] + noise * rng.normal(size=N)


def bumps(seed):
    rng = np.random.default_rng(seed)
    x = rng.uniform(size=40)
    return GaussianBasis(x, 0.15)(x), np.sin(6 * x) + 0.1 * rng.normal(size=40)


def dense(Phi, t, alpha, beta):
    return reference.log_marginal(np.zeros(len(alpha)), np.diag(1 / alpha), Phi, t, beta)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    ("make", "options"),
    [
        (lambda seed: sparse(seed, 40, 15), {}),
        (bumps, {}),
        (lambda seed: sparse(seed, 20, 40), {"beta": 10}),
        (lambda seed: sparse(seed, 30, 60), {"penalty": 4}),
    ],
)
def test_no_single_change_raises_the_dense_evidence(seed, make, options):
    Phi, t = make(seed)
    fit = fit_ard(Observations(Phi, t), **options)
    assert fit.converged
    assert fit.log_evidence == pytest.approx(dense(Phi, t, fit.alpha, fit.beta))

    def score(alpha, beta=fit.beta):
        return dense(Phi, t, alpha, beta) - options.get("penalty", 0) * np.isfinite(alpha).sum()

    ceiling = score(fit.alpha) + 1e-6
    for j, current in enumerate(fit.alpha):
        for value in current * 0.95, current * 1.05, np.inf, 0.1, 10, 300, 1e4:
            assert score(np.where(np.arange(len(fit.alpha)) == j, value, fit.alpha)) < ceiling
    if "beta" not in options:
        assert max(score(fit.alpha, fit.beta * k) for k in (0.99, 1.01)) < ceiling

    m, S = reference.posterior_by_gain(0 * Phi[0], np.diag(1 / fit.alpha), Phi, t, fit.beta)
    assert_allclose(fit.posterior.mean, m, atol=1e-8)
    assert_allclose(fit.posterior.cov, S, atol=1e-8)
    assert np.array_equal(np.flatnonzero(fit.posterior.mean), fit.kept)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("make", [lambda seed: sparse(seed, 60, 25), bumps])
@pytest.mark.parametrize("t_scale", [1e-3, 1e8])
def test_units_do_not_matter(seed, make, t_scale):
    Phi, t = make(seed)
    units = 10 ** np.random.default_rng(seed).uniform(-6, 6, Phi.shape[1])
    fit, scaled = fit_ard(Observations(Phi, t)), fit_ard(Observations(Phi * units, t * t_scale))
    assert np.array_equal(fit.kept, scaled.kept)
    ours, theirs = fit.predict(Phi), scaled.predict(Phi * units)
    assert_allclose([ours.mean, ours.std], np.array([theirs.mean, theirs.std]) / t_scale, atol=1e-6)


def test_an_empty_model_still_predicts():
    fit = fit_ard(Observations(PHI, [1, -2, 0, 2, -0.5]))
    prediction = fit.predict(PHI)
    assert len(fit.kept) == 0 and not prediction.mean.any() and not fit.posterior.cov.any()
    assert_allclose(prediction.std, 1.3601, rtol=1e-4)
    assert not fit_ard(Observations(PHI, 0 * T)).predict(PHI).std.any()


@pytest.mark.parametrize("shape", [(50, 20), (40, 120)])
def test_exact_data_give_exactly_the_true_columns(shape):
    fit = fit_ard(Observations(*sparse(0, *shape, noise=0)))
    assert fit.beta == np.inf and fit.kept.tolist() == [0, 1, 2]
    assert_allclose(fit.posterior.mean[:3], [2, -3, 1.5])


def test_faint_noise_is_measured():
    assert fit_ard(Observations(*sparse(0, 400, 10, 1e-9))).beta ** -0.5 == pytest.approx(1e-9, 0.1)


def test_duplicate_and_zero_columns():
    Phi, t = sparse(1, 50, 6)
    once = fit_ard(Observations(Phi, t))
    twice = fit_ard(Observations(np.column_stack([Phi, 0 * t, 3 * Phi]), t))
    assert twice.log_evidence == pytest.approx(once.log_evidence, abs=1e-5)
    assert len(twice.kept) == len(once.kept)


def test_a_free_intercept_absorbs_any_shift():
    Phi, t = sparse(2, 50, 8)
    fit, moved = (
        fit_ard(Observations.with_intercept(Phi + c, t + c), free_intercept=True) for c in (0, 1e3)
    )
    assert fit.kept[0] == 0 and np.array_equal(fit.kept, moved.kept)
    assert_allclose(fit.posterior.mean[1:], moved.posterior.mean[1:], atol=1e-8)
    flat = fit_ard(Observations.with_intercept(Phi, 0 * t + 3), free_intercept=True)
    assert flat.predict(np.ones(9)).mean[0] == pytest.approx(3)


@pytest.mark.parametrize("M", [60, 100, 1000])
def test_wide_designs_get_honest_error_bars_by_default(M):
    covered = []
    for seed in range(15):
        Phi, t = sparse(seed, 260, M)
        fit = fit_ard(Observations(Phi[:50], t[:50]))
        low, high = fit.predict(Phi[50:]).interval(0.95)
        covered.append(np.mean((low < t[50:]) & (t[50:] < high)))
    assert np.mean(covered) > (0.85 if M >= 100 else 0.7)
    assert M < 100 or (fit.penalty == np.log(M) and "fitted the noise" in repr(fit))


def test_trouble_is_reported():
    with pytest.warns(ConvergenceWarning, match="fitting the noise"):
        fit = fit_ard(Observations(*sparse(0, 100, 300)), penalty=0)
    assert not fit.converged and "penalty" in repr(fit)
    with pytest.warns(ConvergenceWarning, match="max_rounds"):
        fit_ard(Observations(*bumps(0)), max_rounds=2)
    with pytest.raises(ValueError, match="cannot separate"):
        fit_ard(Observations(PHI[:1], T[:1]))
    with pytest.raises(ValueError, match="penalty must be positive"):
        fit_ard(Observations(PHI, T), penalty=-1)


@pytest.mark.parametrize(("N", "M", "k"), [(12, 200, 1), (20, 100, 2), (30, 60, 3)])
def test_a_clean_signal_is_found_in_few_rows(N, M, k):
    found = 0
    for seed in range(20):
        rng = np.random.default_rng(seed)
        Phi = rng.normal(size=(N, M))
        t = Phi[:, :k].sum(axis=1) + 0.01 * rng.normal(size=N)
        found += set(range(k)) <= set(fit_ard(Observations(Phi, t)).kept)
    assert found >= 19


@pytest.mark.parametrize("noise", [0, 1e-13, 1e-12, 1e-8, 1e-6])
@pytest.mark.parametrize("seed", range(5))
def test_faint_noise_converges_to_a_possible_model(noise, seed):
    fit = fit_ard(Observations(*sparse(seed, 100, 20, noise)))
    assert fit.converged and fit.log_evidence > 1000


@pytest.mark.parametrize("seed", range(20))
def test_of_two_proportional_columns_the_first_is_kept(seed):
    x, noise = np.random.default_rng(seed).normal(size=(2, 30))
    assert fit_ard(Observations(np.outer(x, [1, 3]), x + noise)).kept.tolist() == [0]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("seed", range(6))
def test_the_plain_evidence_is_no_lower_than_scikit_learns(seed):
    Phi, t = sparse(seed, 50, 300)
    peer = ARDRegression(fit_intercept=False).fit(Phi, t)
    alpha = np.where(peer.lambda_ < peer.threshold_lambda, peer.lambda_, np.inf)
    assert fit_ard(Observations(Phi, t), penalty=0).log_evidence > dense(Phi, t, alpha, peer.alpha_)


def test_log_evidence_with_a_free_intercept_is_the_limit_of_a_wide_prior():
    Phi, t = sparse(3, 40, 6)
    fit, wide = fit_ard(Observations.with_intercept(Phi, t + 5), free_intercept=True), 1e7
    design, alpha = np.column_stack([np.ones(40), Phi]), np.r_[1 / wide, fit.alpha[1:]]
    expected = dense(design, t + 5, alpha, fit.beta) + np.log(2 * np.pi * wide) / 2
    assert fit.log_evidence == pytest.approx(expected, abs=1e-4)
