"""Everything particular to an intercept: reading data beside it, and integrating it out."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import blas

from .checks import Array
from .form import Form
from .products import ROUNDING, column_norms, length, matmul
from .spectrum import Spectrum, decompose


@dataclass(frozen=True, eq=False)
class Origin:
    """Beside a column of ones any origin will do, and one amid the data keeps the most digits."""

    inputs: Array  # with a zero in front, for the ones
    level: Array

    @classmethod
    def amid(cls, X: NDArray[Any], t: NDArray[Any], weights: Array | None) -> Self:
        sample = np.arange(0, len(t), 1 + len(t) // 1024)
        if weights is not None and weights[sample].any():
            sample = sample[weights[sample] > 0]
        return cls(np.concatenate([[0], _mean(X[sample])]), _mean(t[sample]))

    def shift(self, X: Array, t: Array) -> tuple[Array, Array]:
        """Return [1, X] and t, measured from here."""
        by_column = X.flags.fnc or X.shape[1] < 16  # the faster layout to fill
        Phi = np.empty((len(t), len(self.inputs)), order="F" if by_column else "C")
        Phi[:, 0], Phi[:, 1:] = 1, X
        Phi -= self.inputs
        return Phi, t - self.level

    def unshift(self, triangle: Array) -> Array:
        """Move a factor of shifted rows back, in place. Only its first row changes."""
        triangle[0] += triangle[0, 0] * np.append(self.inputs, self.level)
        return triangle


def _mean(values: NDArray[Any]) -> Array:
    """The mean along the first axis, which is exact for a constant column."""
    return values[0] + np.subtract(values, values[0], dtype=float).sum(axis=0) / len(values)


@dataclass(frozen=True, eq=False)
class Regression:
    """What is left for a prior to explain, once any free intercept is integrated out."""

    rows: Array  # a factor of [Phi t], centred if there was an intercept
    count: float  # N, less one for the intercept
    head: Array  # the row [1, mean of phi, mean of t] times sqrt(N); empty with no intercept

    @classmethod
    def of(cls, factor: Array, count: float, free_intercept: bool) -> Self:
        """One reflection gathers column 0 into the first row, and leaves the others centred."""
        if not (free_intercept and count):
            return cls(factor, count, np.empty(0))
        size = length(factor[:, 0])
        if size == 0:
            raise ValueError("a free intercept needs data whose first column is not all zero")
        if count < 1:
            raise ValueError(
                f"weights are repeat counts, and these sum to {count:g}: "
                "a free intercept alone uses up one observation"
            )
        head, rest = factor[0], np.array(factor[1:, 1:], order="F")
        if factor[1:, 0].any():
            normal = factor[:, 0].copy()
            normal[0] += math.copysign(size, normal[0])
            along = matmul(factor.T, normal) / (size * abs(normal[0]))
            head = factor[0] - normal[0] * along
            rest = blas.dger(-1.0, normal[1:], along[1:], a=rest, overwrite_a=True)
        rest[:, column_norms(rest) <= ROUNDING * np.abs(head[1:])] = 0  # constant columns
        return cls(rest, count - 1, head)

    @property
    def n_features(self) -> int:
        return self.rows.shape[1] - 1

    @cached_property
    def spectrum(self) -> Spectrum:
        return decompose(self.rows, removed=np.abs(self.head[1:]) if len(self.head) else None)

    @property
    def log_evidence_offset(self) -> float:
        """What the integral over the intercept, under a density of 1, adds to the log evidence."""
        return -math.log(abs(self.head[0])) if len(self.head) else 0.0

    def restore(self, others: Form, beta: float) -> Form:
        """Return the posterior over all the weights, given that over the penalised ones."""
        return FreeIntercept(self.head, beta, others) if len(self.head) else others

    def restore_precisions(self, alpha: Array) -> Array:
        """Return a prior precision for every weight, given those of the penalised ones."""
        return np.append(0.0, alpha) if len(self.head) else alpha


class FreeIntercept(Form):
    """A flat-prior first weight, which the `head` row of the data fixes given the `others`."""

    def __init__(self, head: Array, beta: float, others: Form) -> None:
        self.head, self.beta, self.others = head, beta, others
        self.centre, self.level = head[1:-1] / head[0], head[-1] / head[0]
        self.std = beta**-0.5 / abs(head[0])
        self.size, self.rank, self.n_rows = others.size + 1, others.rank + 1, others.n_rows + 1
        self.has_density = others.has_density and beta < math.inf

    @cached_property
    def mean(self) -> Array:
        w = self.others.mean
        return np.concatenate([self.level - matmul(self.centre[None], w), w])

    def triangle(self) -> Array:
        triangle = np.zeros((self.size + 1, self.size + 1), order="F")
        triangle[0], triangle[1:, 1:] = math.sqrt(self.beta) * self.head, self.others.triangle()
        return triangle

    def root(self, Phi: Array) -> Array:
        return np.column_stack([self.std * Phi[:, 0], self.others.root(self._centred(Phi))])

    def spread(self, u: Array) -> Array:
        w = self.others.spread(u[:, 1:])
        return np.column_stack([self.std * u[:, 0] - matmul(w, self.centre), w])

    def variance(self, Phi: Array) -> Array:
        return (self.std * Phi[:, 0]) ** 2 + self.others.variance(self._centred(Phi))

    def diagonal(self) -> Array:
        return np.append(self.variance(np.eye(1, self.size)), self.others.diagonal())

    def _centred(self, Phi: Array) -> Array:
        centred = Phi[:, 1:] - Phi[:, :1] * self.centre
        if self.beta == math.inf:  # with no noise, rounding error would be all of the error bar
            centred[np.abs(centred) < ROUNDING * np.abs(Phi[:, 1:])] = 0
        return centred
