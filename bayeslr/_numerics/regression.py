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
from .intercept import Intercept, separate
from .products import ROUNDING, column_norms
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
            # A constant column has no spread, so its own size serves, and 1 if it is all zero.
            sizes = column_norms(rows)
            sizes = np.where(sizes > 0, sizes, intercept.removed)
            units[:-1] = np.where(sizes > 0, sizes / math.sqrt(count), 1)[:-1]
            rows = np.divide(rows, units, out=rows if intercept.free else None)
        left = count - intercept.free
        return cls(rows, left, intercept, np.arange(len(units) - 1), units[:-1], rounding)

    @property
    def n_features(self) -> int:
        return len(self.columns)

    @cached_property
    def spectrum(self) -> Spectrum:
        if self.known:
            return self.known
        removed = self.intercept.removed
        removed = np.append(removed[self.columns] / self.units, removed[-1])
        return decompose(self.rows, removed, self.rounding)

    def select(self, columns: NDArray[np.intp], units: Array) -> Self:
        """Keep some columns, and divide them by `units`. The other weights are then zero."""
        rows = shorten(self.rows[:, np.append(columns, -1)] / np.append(units, 1))
        units = self.units[columns] * units
        return replace(self, rows=rows, columns=self.columns[columns], units=units, known=None)

    def restore(self, posterior: Form, beta: float) -> Form:
        """Return the belief about the user's weights, given that about this problem's."""
        size = len(self.intercept.removed) - 1
        if self.n_features < size or (self.units != 1).any():
            posterior = Stretched(size, self.columns, self.units, posterior)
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
        free, distinct = self.intercept.free, len(census.prints or ())
        total = self.count + free
        points = max(total, census.rows)  # weights that average under 1 are relative, not counts
        if census.totals is None or not distinct or not self.rows[:, -1].any():
            return self._recounted(points)
        if distinct < points and distinct < 2 * (len(self.spectrum.s) + free):
            points = distinct
        if points != distinct or distinct > self.n_features + 1:
            return self._recounted(points)

        # There are columns enough to fit any targets, so a perfect fit proves nothing.
        sums = np.abs(census.totals / np.append(self.units, 1)) if not free else 0
        centred = free or bool(np.all(sums <= 1e-3 * total**0.5 * column_norms(self.rows)))
        inputs = len({checksum for checksum, _ in census.prints or ()})
        spectrum = self.spectrum.leading(inputs - centred)
        rank, left = len(spectrum.s), replace(self, known=spectrum)
        perfect = spectrum.residual == 0 and distinct - free <= min(self.n_features, 2 * rank - 1)
        if rank == distinct - centred or perfect:
            left = replace(left, known=replace(spectrum, residual=0.0))
            return replace(left._recounted(points), count=rank)
        return left._recounted(points)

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
