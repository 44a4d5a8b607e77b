"""The evidence fit, validation and posterior mean included."""

import re
import tracemalloc
from typing import Any

import mlpack
import numpy as np
from scipy.stats import gmean
from sklearn.linear_model import BayesianRidge

from bayeslr import Evidence, Observations, maximize_evidence
from bayeslr.estimator import BayesianRegressor

from .harness import header, ms, problem, require_agreement, row, timed, times

SHAPES = [
    ("tiny", 10, 4, 0),
    ("tiny", 100, 10, 0),
    ("tall", 5_000, 30, 0),
    ("tall", 1_000_000, 10, 0),
    ("tall", 400_000, 40, 0),
    ("tall", 100_000, 90, 0),
    ("tall", 50_000, 200, 0),
    ("tall", 10_000, 1_000, 0),
    ("near-square", 220, 200, 0),
    ("near-square", 500, 500, 0),
    ("near-square", 1_200, 1_000, 0),
    ("wide", 50, 500, 0),
    ("wide", 300, 3_000, 0),
    ("wide", 100, 5_000, 0),
    ("ill-conditioned", 100_000, 30, 8),
    ("ill-conditioned", 5_000, 200, 8),
    ("ill-conditioned", 500, 400, 8),
]


def functions(X: Any, t: Any) -> Any:
    return maximize_evidence(Observations(X, t)).posterior.mean


def evidence_fit() -> None:
    header(
        "design",
        "N x M",
        "functions, ms",
        "`BayesianRidge`",
        "estimator, ms",
        "`BayesianRidge`",
        "mlpack",
    )
    ratios: list[list[tuple[str, float]]] = [[], [], []]
    for kind, N, M, decades in SHAPES:
        data = X, t = problem(N, M, decades)
        ours, mean = timed(functions, *data)
        theirs, model = timed(BayesianRidge(fit_intercept=False).fit, *data)
        estimator, fitted = timed(BayesianRegressor().fit, *data)
        centred, peer = timed(BayesianRidge().fit, *data)
        # The peers stop at a loose tolerance, so compare where they stopped with our peak.
        evidence, best = Evidence(Observations(X, t)), maximize_evidence(Observations(X, t))
        if evidence.log(model.lambda_, model.alpha_) > best.log_evidence + 1e-6:
            raise SystemExit(f"{N} x {M}: BayesianRidge found a higher evidence")
        if N > M:
            require_agreement(f"{N} x {M}", mean, model.coef_, 1e-2)
        if N >= 1000:
            require_agreement(
                f"{N} x {M} with intercept", fitted.predict(X[:99]), peer.predict(X[:99]), 2e-2
            )
        ratios[0].append((kind, theirs / ours))
        ratios[1].append((kind, centred / estimator))
        compiled = ""
        if N * M >= 1e6 and N > M:
            seconds, peer = timed(mlpack.BayesianLinearRegression().fit, *data)
            require_agreement(f"{N} x {M} mlpack", X[:99] @ mean, peer.predict(X[:99]), 1e-2)
            ratios[2].append((kind, seconds / ours))
            compiled = times(seconds / ours)
        row(
            kind,
            f"{N:,} x {M:,}",
            ms(ours),
            times(theirs / ours),
            ms(estimator),
            times(centred / estimator),
            compiled,
        )
    groups = {"all": "", "well-conditioned": "tiny|tall|near|wide", "tall": "tall"}
    for name, kinds in groups.items():
        means = [times(gmean([r for kind, r in c if re.match(kinds, kind)])) for c in ratios]
        row("**geometric mean**", name, "", means[0], "", *means[1:])


def wide() -> None:
    """What it costs to read a posterior with far more weights than rows."""
    header(
        "N x M", "fit, ms", "`posterior.std`", "N new rows with std", "the N rows it was fitted to"
    )
    for N, M in (100, 20_000), (200, 50_000), (300, 100_000):
        X = problem(2 * N, M)[0]
        X[:, :5] *= (M / N) ** 0.5  # a few strong columns, so that there is a signal to find
        t = X[:N, :5].sum(axis=1)
        seconds, fit = timed(lambda *data: maximize_evidence(Observations(*data)), X[:N], t)
        jobs = (getattr, fit.posterior, "std"), (fit.predict, X[N:]), (fit.predict, X[:N])
        row(f"{N} x {M:,}", ms(seconds), *(ms(timed(*job)[0]) for job in jobs))


def scaling() -> None:
    def fit_and_predict(X: Any, t: Any) -> Any:
        return maximize_evidence(Observations(X, t)).predict(X[:100]).std

    header("N x M", "fit and 100 predictions, ms", "memory beyond the input, MB")
    for N, M in (10_000, 50), (100_000, 50), (1_000_000, 50), (100, 50_000):
        data = problem(N, M)
        seconds, _ = timed(fit_and_predict, *data)
        tracemalloc.start()
        fit_and_predict(*data)
        row(f"{N:,} x {M:,}", ms(seconds), f"{tracemalloc.get_traced_memory()[1] / 1e6:.1f}")
        tracemalloc.stop()


def surface() -> None:
    grid = np.logspace(-3, 3, 200)

    def loop(X: Any, t: Any) -> Any:
        (N, M), gram, projection = X.shape, X.T @ X, X.T @ t

        def log_evidence(alpha: float, beta: float) -> float:
            A = alpha * np.eye(M) + beta * gram
            m = beta * np.linalg.solve(A, projection)
            energy = beta * np.sum((t - X @ m) ** 2) + alpha * m @ m
            volume = M * np.log(alpha) + N * np.log(beta / (2 * np.pi)) - np.linalg.slogdet(A)[1]
            return (volume - energy) / 2

        return [[log_evidence(alpha, beta) for beta in grid] for alpha in grid]

    header("N x M", "200 x 200 surface, ms", "loop over 3.86")
    for N, M in (10, 3), (25, 10), (500, 50):
        data = problem(N, M)
        ours, values = timed(lambda *d: Evidence(Observations(*d)).log(grid[:, None], grid), *data)
        theirs, expected = timed(loop, *data)
        require_agreement("surface", values, expected, 1e-10)
        row(f"{N} x {M}", ms(ours), times(theirs / ours))
