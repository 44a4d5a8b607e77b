"""The only door for data: validate, compress, merge."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from ._numerics.census import Census
from ._numerics.checks import Array, data_rows, finite_array, frozen
from ._numerics.columns import Columns, names_of
from ._numerics.factor import compress, merge, shorten
from ._numerics.regression import FreeIntercept, Regression


class Observations:
    r"""A data set, reduced to what the likelihood (PRML 3.10) needs.

    It keeps the count :math:`N` and a matrix :math:`F` of at most :math:`M + 1` rows with
    :math:`F^\top F = [\Phi\ \mathbf t]^\top [\Phi\ \mathbf t]`. Observations are immutable,
    merge with ``+`` or `sum`, and pickle.

    Parameters
    ----------
    Phi : array_like, shape (N, M)
        The design matrix, dense or sparse; a DataFrame's column names are kept. A single
        row may be 1-D, with a single number for `t`.
    t : array_like, shape (N,) or (N, 1)
        The targets.
    weights : array_like, shape (N,), optional
        Repeat counts: a weight of 3 equals three copies of the row. Their sum is :math:`N`,
        but a fit takes weights that are all below 1 to be relative, and rescales them.

    Examples
    --------
    >>> first = Observations([[1, 0], [1, 1]], [1.1, 2.9])
    >>> first + Observations([[1, 2]], [5.2], weights=[3])
    Observations(N=5, M=2)
    """

    def __init__(self, Phi: ArrayLike, t: ArrayLike, weights: ArrayLike | None = None) -> None:
        self._read(Phi, t, weights, ones=False)

    @classmethod
    def with_intercept(cls, X: ArrayLike, t: ArrayLike, weights: ArrayLike | None = None) -> Self:
        """Observations of the design ``[1, X]``, without building that matrix.

        Fits then give the intercept a flat prior, and predict from `X` alone.

        Examples
        --------
        >>> Observations.with_intercept([[0], [1], [2]], [1.1, 2.9, 5.2])
        Observations(N=3, M=2)
        """
        return cls.__new__(cls)._read(X, t, weights, ones=True)

    @classmethod
    def from_factor(cls, factor: ArrayLike, count: float) -> Self:
        """Observations of `count` rows [Phi t] that have the same inner products as `factor`."""
        rows = shorten(finite_array("factor", factor))
        return cls.__new__(cls)._set(count, rows, Columns(rows.shape[1] - 1), Census())

    def _read(self, Phi: ArrayLike, t: ArrayLike, weights: ArrayLike | None, ones: bool) -> Self:
        X, y, repeats = data_rows(Phi, t, weights, least_columns=1 - ones)
        count = len(y) if repeats is None else float(repeats.sum())
        factor, columns = (
            compress(X, y, repeats, ones),
            Columns(X.shape[1] + ones, ones, names_of(Phi)),
        )
        verbatim = repeats is None and len(y) < factor.shape[1]
        return self._set(
            count, factor, columns, None if verbatim else Census.of(X, y, repeats, ones)
        )

    def _set(self, count: float, factor: Array, columns: Columns, census: Census | None) -> Self:
        # Undo the rounding in a sum of weights: a spare 1e-15 of an observation is not harmless.
        self._count = round(count) if math.isclose(count, round(count), rel_tol=1e-10) else count
        self._factor = frozen(np.asfortranarray(factor))
        self.columns, self._census = columns, census
        return self

    @cached_property
    def census(self) -> Census:
        # For the library's own modules, as is `columns`. A short factor is the rows themselves.
        return self._census or Census.of_rows(self._factor)

    @property
    def count(self) -> float:
        """N, the number of rows, or the sum of their weights."""
        return self._count

    @property
    def n_features(self) -> int:
        """M, the number of columns of the design matrix."""
        return self._factor.shape[1] - 1

    @property
    def factor(self) -> Array:
        """The read-only matrix F, which is upper triangular once it has M + 1 rows."""
        return self._factor

    def named(self, names: Sequence[str] | None) -> "Observations":
        """The same data with these column names, which leave out one added `with_intercept`."""
        columns = self.columns.named(names)
        return Observations.__new__(Observations)._set(
            self._count, self._factor, columns, self._census
        )

    def __add__(self, other: "Observations") -> "Observations":
        if not isinstance(other, Observations):
            return NotImplemented
        columns = self.columns.merge(other.columns)
        count, factor = self._count + other._count, merge(self._factor, other._factor)
        verbatim = not (self._census or other._census) and len(factor) < factor.shape[1]
        census = None if verbatim else self.census + other.census
        return Observations.__new__(Observations)._set(count, factor, columns, census)

    def __radd__(self, other: int) -> "Observations":
        return self if other == 0 else NotImplemented  # sum() starts from 0

    def __getstate__(self) -> dict[str, Any]:
        records = {"columns": vars(self.columns), "census": vars(self.census)}
        return {"format": 2, "count": self._count, "factor": self._factor} | records

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state["format"] > 2:
            raise ValueError("these Observations were saved by a newer bayeslr; upgrade to load")
        columns, census = Columns(state["factor"].shape[1] - 1), Census()  # as in format 1
        if state["format"] == 2:
            columns, census = Columns(**state["columns"]), Census(**state["census"])
        self._set(state["count"], state["factor"], columns, census)

    def __repr__(self) -> str:
        return f"Observations(N={self._count:.12g}, M={self.n_features})"


def require_observations(data: Observations) -> None:
    """Raise a helpful error if arrays were passed where Observations belong."""
    if not isinstance(data, Observations):
        raise TypeError(f"data must be Observations(Phi, t), but got {type(data).__name__}")


def regression_of(data: Observations, free: FreeIntercept, standardise: bool) -> Regression:
    """Return what is left for the prior to explain, once any free intercept is integrated out."""
    require_observations(data)
    free = data.columns.intercept if free is None else free
    return Regression.of(data.factor, data.count, data.census, free, standardise)
