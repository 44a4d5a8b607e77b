"""Timing, test problems and table output."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np


def timed(
    job: Callable[..., Any], *arguments: Any, fresh: Callable[[], Any] | None = None
) -> tuple[float, Any]:
    """The best time in seconds over half a second of runs (three at least, unless slow).

    If given, `fresh` makes a first argument for each run, off the clock.
    """
    time.sleep(0.25)  # let the previous library's BLAS threads stop spinning
    times: list[float] = []
    while sum(times) < 0.5 or (len(times) < 3 and sum(times) < 3):
        first = [fresh()] if fresh else []
        start = time.perf_counter()
        result = job(*first, *arguments)
        times.append(time.perf_counter() - start)
    return min(times), result


def problem(N: int, M: int, decades: float = 0) -> tuple[Any, Any]:
    """Gaussian columns, mixed so that singular values span `decades`; signal twice the noise."""
    rng = np.random.default_rng([N, M])
    X = rng.normal(size=(N, M))
    if decades:
        X = X * np.logspace(0, -decades, M) @ np.linalg.qr(rng.normal(size=(M, M)))[0]
    signal = X @ rng.normal(size=M)
    return X, signal + signal.std() / 2 * rng.normal(size=N)


def header(*names: str) -> None:
    row(*names)
    print("|" + "---|" * len(names))


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def ms(seconds: float) -> str:
    return f"{seconds * 1e3:,.0f}" if seconds > 0.1 else f"{seconds * 1e3:.3g}"


def times(ratio: float) -> str:
    return f"{ratio:.2f}x" if ratio < 2 else f"{ratio:,.1f}x"


def require_agreement(what: str, ours: Any, theirs: Any, tolerance: float) -> None:
    gap = np.linalg.norm(np.ravel(ours) - np.ravel(theirs)) / np.linalg.norm(ours)
    if not gap < tolerance:
        raise SystemExit(f"{what}: the answers differ by {gap:.1e}")
