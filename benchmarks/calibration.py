"""How often 95% intervals hold a new target, when the truth is known."""

import itertools
from typing import Any

import numpy as np
from sklearn.linear_model import BayesianRidge

from bayeslr.estimator import BayesianRegressor

from .harness import header, row

SHAPES = (
    (5, 2),
    (5, 3),
    (5, 25),
    (10, 9),
    (20, 5),
    (20, 19),
    (20, 100),
    (50, 50),
    (200, 20),
    (200, 1000),
)
SIGNALS = 0.1, 1, 1000  # the signal's variance over the noise's


def simulated() -> None:
    header("N x M", *(f"signal {signal:g}" for signal in SIGNALS))
    rates = {
        regime: _coverage(*regime[0], regime[1]) for regime in itertools.product(SHAPES, SIGNALS)
    }

    def cell(values: Any) -> str:
        return f"**{values[0]:.1%}**, {values[1]:.0%}, {values[2]:.0%}"

    for N, M in SHAPES:
        row(f"{N} x {M:,}", *(cell(rates[(N, M), signal]) for signal in SIGNALS))
    every = np.array(list(rates.values()))
    print(f"\nLowest: {cell(every.min(axis=0))}. Mean: {cell(every.mean(axis=0))}.")


def _coverage(N: int, M: int, signal: float) -> Any:
    """For the default, the plug-in fit and BayesianRidge."""
    rng, rates = np.random.default_rng([N, M, round(10 * signal)]), []
    for _ in range(max(30, 3000 // N)):
        X = rng.normal(size=(N + 50, M))
        t = X @ rng.normal(0, (signal / M) ** 0.5, M) + rng.normal(size=len(X))
        seen, new = (X[:N], t[:N]), X[N:]
        intervals = [
            BayesianRegressor(integrate=flag).fit(*seen).predict_distribution(new).interval(0.95)
            for flag in (True, False)
        ]
        mean, std = BayesianRidge().fit(*seen).predict(new, return_std=True)
        intervals.append((mean - 1.96 * std, mean + 1.96 * std))
        rates.append([np.mean((low < t[N:]) & (t[N:] < high)) for low, high in intervals])
    return np.mean(rates, axis=0)
