"""What a fit works on: the data less any intercept, in the prior's units, with copies discounted."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray

from .census import Census
from .checks import Array, require_moderate
from .factor import shorten
from .form import Form
from .forms import Isotropic, Stretched
from .gram import is_safe
from .intercept import Intercept, separate
from .products import ROUNDING, column_norms, length, row_squares
from .spectrum import Spectrum, decompose

FreeIntercept = bool | Literal["rescaled"] | None


@dataclass(frozen=True, eq=False)
class Regression:
    """A problem for an isotropic prior, and the way back to the user's weights."""

    rows: Array  # a factor of [Phi t]
    count: float  # N, less one for a free intercept
    intercept: Intercept
    columns: NDArray[np.intp]  # which of the user's penalised columns these are
    units: Array  # what each was divided by
    rounding: float  # the relative error that the rows may carry
    worth: float = 1.0  # what each row's weight was multiplied by
    known: Spectrum | None = None  # the spectrum, if it need not be worked out

    @classmethod
    def of(
        cls, factor: Array, count: float, census: Census, free: FreeIntercept, standardise: bool
    ) -> Self:
        rounding = ROUNDING * math.sqrt(1 + census.merges)
        intercept, rows = separate(factor, free if count else False, census.levels, rounding)
        units = np.ones(rows.shape[1])
        if standardise and count:
            units[:-1] = _spreads(column_norms(rows)[:-1], intercept.removed[:-1], count)
            rows = np.divide(rows, units, out=rows if intercept.free else None)
        left = count - intercept.free
        return cls(rows, left, intercept, np.arange(len(units) - 1), units[:-1], rounding)

    @property
    def n_features(self) -> int:
        return len(self.columns)

    @property
    def size(self) -> int:
        """How many penalised columns the user has, selected or not."""
        return len(self.intercept.head) - 2

    @cached_property
    def spectrum(self) -> Spectrum:
        if self.known:
            return self.known
        return decompose(self.rows, self._removed, self.rounding)

    @property
    def _removed(self) -> Array:
        removed = self.intercept.removed
        return np.append(removed[self.columns] / self.units, removed[-1])

    def rounding_error(self) -> float:
        """The size of the error that float64 alone leaves in a least-squares prediction."""
        spectrum, sizes = self.spectrum, np.hypot(column_norms(self.rows), self._removed)
        w = spectrum.from_axes((spectrum.z / spectrum.s)[None])[0]
        return self.rounding * length(sizes * np.append(w, 1)) / math.sqrt(self.count)

    def own_rows(self, weights: Array) -> Array | None:
        """Return the factor's rows along the directions, without their `weights`.

        They are U diag(s), so this saves a product as large as the fit's own. It is None if
        the rows have since been mixed, or if one is so light that its row of U is blurred.
        """
        U, s = self.spectrum.U, self.spectrum.s
        mixed = len(U) + self.intercept.free != len(weights) or len(s) == 0
        if mixed or not is_safe(weights.min(), weights.max()):
            return None
        return self.intercept.reflect_back(U * s) / np.sqrt(weights)[:, None]

    def select(self, columns: NDArray[np.intp], units: Array) -> Self:
        """Keep some columns, and divide them by `units`. The other weights are then zero."""
        rows = shorten(self.rows[:, np.append(columns, -1)] / np.append(units, 1))
        units = self.units[columns] * units
        return replace(self, rows=rows, columns=self.columns[columns], units=units, known=None)

    def restore(self, posterior: Form, beta: float) -> Form:
        """Return the belief about the user's weights, given that about this problem's."""
        if self.n_features < self.size or (self.units != 1).any():
            posterior = Stretched(self.size, self.columns, self.units, posterior)
        return self.intercept.restore(posterior, beta)

    @cached_property
    def unit_prior(self) -> Form:
        """The user's weights if this problem's were standard normal, and beta were 1."""
        return self.restore(Isotropic(self.n_features, 1.0), 1.0)

    def discounted(self, census: Census) -> "Regression":
        """Count only what can tell us about the noise.

        If copies, weights or centring alone make the count exceed the rank, the residual is
        zero by construction, and the evidence would have a pole at beta = inf.
        """
        require_moderate(self.rows)
        free, total = self.intercept.free, self.count + self.intercept.free
        points, found = census.observations(total, self.n_features), census.distinct()
        if census.totals is None or found is None or not self.rows[:, -1].any():
            return self._recounted(points)
        distinct, inputs = found
        if distinct == total and self._has_residual():
            return self  # nothing to discount, and no need of the spectrum to see that
        if distinct >= 2 * (len(self.spectrum.s) + free):
            return self._recounted(points)

        sums = 0 if free else np.abs(census.totals / np.append(self.units, 1))
        centred = free or bool(np.all(sums <= 1e-3 * total**0.5 * column_norms(self.rows)))
        spectrum = self.spectrum.leading(inputs - centred * (distinct <= self.n_features + 1))
        # A perfect fit proves nothing if the rows, and not the columns, are what limits the rank.
        rank = len(spectrum.s)
        if rank == distinct - centred or (spectrum.residual == 0 and self._mixes_all(rank)):
            left = replace(self, known=replace(spectrum, residual=0.0))._recounted(distinct)
            return replace(left, count=rank)
        return replace(self, known=spectrum)._recounted(distinct)

    def _mixes_all(self, rank: int) -> bool:
        """Whether every column is a combination of the others, so that no weight is determined."""
        if rank == self.n_features:
            return False
        sizes = column_norms(self.rows)[:-1]  # a column in large units would only seem not to be
        even = self.select(np.arange(len(sizes)), np.where(sizes > 0, sizes, 1))
        return bool(np.all(column_norms(even.spectrum.leading(rank).directions()) < 1 - 1e-8))

    def _has_residual(self) -> bool:
        """Whether a full triangle shows plainly that no weights fit the targets."""
        rows = self.rows
        return (
            len(rows) == rows.shape[1] and is_safe(rows.diagonal() ** 2, row_squares(rows.T)).all()
        )

    def _recounted(self, points: float) -> "Regression":
        """Scale the weights of the rows so that they add up to `points`."""
        total = self.count + self.intercept.free
        if points == total:
            return self
        root, spectrum = math.sqrt(points / total), self.spectrum
        return replace(
            self,
            rows=root * self.rows,
            count=points - self.intercept.free,
            intercept=self.intercept.scaled(root),
            worth=root**2,
            known=spectrum.scaled(root, root),
        )


def _spreads(centred: Array, removed: Array, count: float) -> Array:
    """The unit of each column, given its length after centring and the length that took away.

    A constant column has no spread, so its own size serves. One of zeros is most often a
    category not seen yet, so it gets the spread of the columns that could be other categories.
    """
    spreads = np.where(centred > 0, centred, removed) / math.sqrt(count)
    if spreads.all():
        return spreads
    indicators = spreads[(0.5 / math.sqrt(count) < spreads) & (spreads < 1)]
    return np.where(spreads > 0, spreads, np.median(indicators) if len(indicators) else 1)
