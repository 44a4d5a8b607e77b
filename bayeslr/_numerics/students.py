"""Mixtures of Student's t distributions, one for each row: densities and exact quantiles."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from .checks import Array


def variance_factor(dof: Any) -> Any:
    """The variance of a Student's t of unit scale.

    With two degrees of freedom or fewer there is none. The variance of the Gaussian that has
    the same 95% interval then stands in, so that a standard deviation is always a usable number.
    """
    if np.greater(dof, 2).all():
        return 1 + 2 / (dof - 2)
    stand_in = (special.stdtrit(dof, 0.975) / special.ndtri(0.975)) ** 2
    return np.where(dof > 2, 1 + 2 / np.maximum(dof - 2, 1e-300), stand_in)[()]


def student_logpdf(error: Array, scale: Array, dof: Any) -> Array:
    """The log density at a distance `error` from the centre."""
    peak = -special.betaln(dof / 2, 0.5) - np.log(np.sqrt(dof) * scale)
    return peak - (dof + 1) / 2 * np.log1p((error / scale) ** 2 / dof)


class Students(NamedTuple):
    """Arrays with a row for each distribution and a column for each component; they broadcast."""

    probability: Array
    centre: Array
    scale: Array
    dof: Any

    def average(self, values: Array) -> Array:
        if values.shape[1] == 1:
            return values
        return np.einsum("...j,...j->...", self.probability, values)[:, None]

    def logpdf(self, t: Array) -> Array:
        error, certain = t[:, None] - self.centre, self.scale == 0
        log = student_logpdf(error, np.where(certain, 1, self.scale), self.dof)
        log = special.logsumexp(log, b=self.probability, axis=1)
        return np.where(certain[:, 0], np.where(error[:, 0] == 0, math.inf, -math.inf), log)

    def interval(self, tail: float) -> tuple[Array, Array]:
        """The points that cut off the probability `tail` at each end, to 1e-6 of the scale."""
        mirrored = Students(self.probability, -self.centre, self.scale, self.dof)
        return self._quantile(tail), -mirrored._quantile(tail)  # a lower tail keeps more digits

    def _quantile(self, level: float) -> Array:
        standard, centre = special.stdtrit(self.dof, level), self.average(self.centre)
        between = self.average((self.centre - centre) ** 2) / variance_factor(self.dof)
        scale = np.sqrt(self.average(self.scale**2) + between)
        point = centre + standard * scale  # of the one Student's t with the same mean and variance

        # With many observations the components nearly coincide, and that is already the answer.
        unit = np.where(scale > 0, scale, 1)
        shift, stretch = np.abs(self.centre - centre) / unit, np.abs(self.scale - scale) / unit
        error = self.average(shift**3 + stretch * (shift + stretch)) * (1 + np.abs(standard) ** 3)
        if len(rows := np.flatnonzero(error > 1e-6)):
            point[rows] = self._take(rows)._solve(level, point[rows], scale[rows])
        return point[:, 0]

    def _take(self, rows: NDArray[np.intp]) -> "Students":
        return Students(*(part[rows] if np.ndim(part) and len(part) > 1 else part for part in self))

    def _solve(self, level: float, point: Array, scale: Array) -> Array:
        """Newton's method, kept between the lowest and the highest of the components' quantiles."""
        each = self.centre + special.stdtrit(self.dof, level) * self.scale
        low, high = each.min(axis=1, keepdims=True), each.max(axis=1, keepdims=True)
        rows = np.arange(len(point))
        for _ in range(200):
            part, at = self._take(rows), point[rows]
            excess = part.average(special.stdtr(part.dof, (at - part.centre) / part.scale)) - level
            slope = part.average(np.exp(student_logpdf(at - part.centre, part.scale, part.dof)))
            low[rows], high[rows] = np.where(excess < 0, (at, high[rows]), (low[rows], at))
            step = at - excess / np.maximum(slope, 1e-9 * level / scale[rows])
            inside = (low[rows] <= step) & (step <= high[rows])
            point[rows] = np.where(inside, step, (low[rows] + high[rows]) / 2)
            settled = (inside & (np.abs(excess) < 1e-4 * level)) | (point[rows] == at)
            if not len(rows := rows[~settled[:, 0]]):
                break
        return point
