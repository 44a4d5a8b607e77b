"""ARD on sparse truth. Every library's evidence is recomputed from the N x N Gaussian."""

import warnings
from typing import Any

import numpy as np
from fastrvm._sparsebayes_bindings import SparseBayes  # its estimator accepts only kernels
from sklearn.linear_model import ARDRegression

from bayeslr import Observations, fit_ard

from .harness import header, ms, row, timed, times


def log_evidence(columns: Any, t: Any, alpha: Any, beta: float) -> float:
    R: Any = np.linalg.qr(
        np.vstack([(columns / np.sqrt(alpha)).T, np.eye(len(t)) / beta**0.5]), "r"
    )
    distance = np.sum(np.linalg.solve(R.T, t) ** 2)
    return -np.log(np.abs(R.diagonal())).sum() - (distance + len(t) * np.log(2 * np.pi)) / 2


def ours(X: Any, t: Any, penalty: float | None) -> Any:
    with warnings.catch_warnings(action="ignore"):
        fit = fit_ard(Observations(X, t), penalty=penalty)
    return fit, fit.posterior.mean


def sparse_truth() -> None:
    header(
        "N x M",
        "`penalty=0`, ms",
        "`ARDRegression`",
        "fastrvm",
        "log evidence above theirs",
        "default, ms",
        "`ARDRegression`",
        "noise sd: our default, then theirs",
    )
    shapes = (1000, 300), (3000, 600), (100, 300), (250, 500), (200, 1000), (150, 3000), (400, 2000)
    for N, M in shapes:
        rng = np.random.default_rng([N, M])
        X = rng.normal(size=(N, M))
        t = X[:, :10] @ rng.normal(size=10) + 0.3 * rng.normal(size=N)
        X /= np.linalg.norm(X, axis=0) / N**0.5
        seconds, (fit, _) = timed(ours, X, t, 0)  # the peers' objective
        guarded, (default, _) = timed(ours, X, t, None)
        level = log_evidence(X[:, fit.kept], t, fit.alpha[fit.kept], fit.beta)

        first, model = timed(ARDRegression(fit_intercept=False).fit, X, t)
        kept = model.lambda_ < model.threshold_lambda
        gaps = [level - log_evidence(X[:, kept], t, model.lambda_[kept], model.alpha_)]

        # With columns of unit length, fastrvm's precisions need no conversion.
        unit = X / N**0.5
        second, found = timed(lambda *d: SparseBayes(iterations=10_000).inference(*d), unit, t)
        columns = unit[:, found["relevant_idx"].ravel()]
        gaps.append(level - log_evidence(columns, t, found["alpha"].ravel(), found["beta"]))
        row(
            f"{N:,} x {M:,}",
            ms(seconds),
            times(first / seconds),
            times(second / seconds),
            ", ".join(f"{gap:+.1f}" for gap in gaps),
            ms(guarded),
            times(first / guarded),
            ", ".join(f"{b**-0.5:.3f}" for b in (default.beta, model.alpha_, found["beta"])),
        )
