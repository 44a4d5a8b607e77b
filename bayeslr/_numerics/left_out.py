"""Predict each training row from all the others, without refitting.

Leaving out a row of leverage h turns its residual e into e / (1 - h). Both are written here as
the least-squares value plus what the prior adds, so that nothing cancels when h is close to 1.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .axes import Resolved
from .blocks import Rows, row_blocks
from .checks import Array
from .columns import Design
from .copies import label_copies
from .gram import is_safe
from .mixture import Mixture
from .products import column_norms, matmul
from .quadrature import gauss_rule, quadrature
from .students import Students, variance_factor


class Without(NamedTuple):
    """What the others say about each row. Arrays have a column for each ratio."""

    centre: Array
    spread: Array  # the model's variance, in units of the noise's
    noise: Array
    dof: Any
    slack: Array  # 1 - h
    leverage: Array  # under least squares, for a weight of 1


class LeftOut:
    """The rows' distributions in `parts`, and their means and variances.

    `verbatim` says that the factor of the data is these very rows, in this order.
    """

    def __init__(
        self, mixture: Mixture, Phi: Design, t: Array, weights: Array, verbatim: bool
    ) -> None:
        regression = mixture.regression
        self._mixture, self._spectrum, self._Phi, self._t = mixture, regression.spectrum, Phi, t
        # What each row takes from the degrees of freedom:
        self._counts = weights if regression.worth == 1 else np.sign(weights)
        self._weights = regression.worth * weights
        self._along = regression.own_rows(self._weights) if verbatim else None
        if regression.worth < 1:  # copies were discounted, so they leave together
            self._weights = _with_copies(Phi, t, self._weights)
        self._inside = self._weights > 1e-20 * self._weights.max()  # of the span of the data

        self.parts: list[tuple[Rows, Students]] = []  # a later part overrules an earlier one
        self.mean, self.model, self.noise = np.empty((3, len(t)))
        rest, nodes = np.arange(len(t)), len(mixture.ratio)
        # With few rows to spare the posterior is too broad for a few nodes.
        spare = min(len(t), regression.count) >= 2 * len(self._spectrum.s)
        if mixture.log_posterior and spare and len(t) * nodes > 4000:
            rest = self._integrate_cheaply()
        for rows in self._blocks(len(rest), nodes):
            self._integrate(rest[rows] if len(rest) < len(t) else rows)

    def _blocks(self, n_rows: int, nodes: int) -> list[slice]:
        if self._along is None:
            return self._mixture.blocks(n_rows, max(nodes, 8))
        return row_blocks(n_rows, nodes, least=64)

    def _integrate_cheaply(self) -> NDArray[np.intp]:
        """Use a few nodes, and return the rows that need more: outliers in t or in phi."""
        mixture, spectrum = self._mixture, self._spectrum
        swayed = np.empty(len(self._t), dtype=bool)
        ratio, before = gauss_rule(mixture.ratio, mixture.probability, self._nodes_needed())
        noise = spectrum.misfit(ratio) / mixture.dof
        for rows in self._blocks(len(self._t), len(ratio)):
            found, log = self._weigh(rows, ratio, np.log(before), noise)
            after = self._record(rows, found, log)
            # How far the row moves the nodes' weights (chi-squared), or with one node, the noise.
            moved = matmul(after**2, 1 / before) - 1
            sway = moved if len(ratio) > 1 else 1 - found.noise[:, 0] / noise
            # For most rows that is about 1 / N, and the leverage is about (rank + 1) / N.
            far = found.leverage * self._weights[rows] / (len(spectrum.s) + 1)
            swayed[rows] = (sway > 100 / len(self._t)) | (far > 20 / len(self._t))
        return np.flatnonzero(swayed)

    def _nodes_needed(self) -> int:
        """The more the fit's nodes disagree on the fitted values and the noise, the more it takes.

        The scales are set to keep every row within 0.01 standard deviations of the full sum.
        """
        mixture, probability = self._mixture, self._mixture.probability
        unit = math.sqrt(mixture.dof * probability @ mixture.noise)
        fitted = self._shrunk(mixture.ratio) * self._spectrum.z[:, None] / unit
        varying = np.vstack([3 * fitted, np.log(mixture.noise)])
        doubt = column_norms(varying - matmul(varying, probability)[:, None]) ** 2 @ probability
        needed = math.ceil(math.log(max(float(doubt) / 2e-6, 2), 4))
        return min(max(needed, 1500 // len(self._t)), 12)

    def _integrate(self, rows: Rows) -> None:
        """Average over the fit's nodes, by their probabilities given the others."""
        mixture = self._mixture
        log = np.log(mixture.probability)
        after = self._record(rows, *self._weigh(rows, mixture.ratio, log, mixture.noise))
        if not mixture.log_posterior:
            return
        # Without an outlier, the posterior may lie beyond those nodes or between two of them.
        strays = (np.maximum(after[:, 0], after[:, -1]) > 1e-7) | (after.max(axis=1) > 0.35)
        for row in np.arange(len(self._t))[rows][strays, None]:
            self._integrate_afresh(row, mixture.log_posterior)

    def _integrate_afresh(self, row: Rows, log_posterior: Callable[[Array], Array]) -> None:
        def weigh(log_ratio: Array) -> tuple[Without, Array]:
            ratio = np.exp(log_ratio)
            noise = self._spectrum.misfit(ratio) / self._mixture.dof
            return self._weigh(row, ratio, log_posterior(log_ratio), noise)

        # The row can hold all but 1e-16 of the misfit, and so raise the ratio by as much.
        low, high = np.log([1e-26 * self._mixture.ratio[0], 1e12 * np.sum(self._spectrum.s**2)])
        self._record(row, *weigh(quadrature(lambda x: weigh(x)[1][0], low, high)[0]))

    def _weigh(self, rows: Rows, ratio: Array, log: Array, noise: Array) -> tuple[Without, Array]:
        """Divide the nodes' probabilities, given as a `log`, by each row's density there."""
        found = self._without(rows, ratio, noise)
        if len(ratio) == 1:
            return found, log[None]
        log = log + self._mixture.dof / 2 * np.log(noise)
        return found, log - (np.log(found.slack) + found.dof * np.log(found.noise)) / 2

    def _without(self, rows: Rows, ratio: Array, noise: Array) -> Without:
        s, z, regression = self._spectrum.s, self._spectrum.z, self._mixture.regression
        t, weight, parts = self._t[rows, None], self._weights[rows, None], self._resolve(rows)
        # The left singular vectors are parts.along / s; that division moves to the other factor.
        along, shrunk = parts.along, self._shrunk(ratio)
        residual = t - (parts.offset + matmul(along, z / s))[:, None]
        shortfall = matmul(along, shrunk * (z / s)[:, None])
        squares = np.square(along, out=along)
        leverage = (parts.free + matmul(squares, s**-2))[:, None]
        slack, relief = 1 - weight * leverage, matmul(squares, shrunk / s[:, None] ** 2)

        # Where least squares fits a row, both are zero but for rounding error. That error partly
        # cancels the error in the prior's share, so drop it only where that share is tiny, or
        # where discounting has shown that no row is to spare.
        if 0 < regression.count <= len(s) and s[-1] > 1e-6 * s[0]:
            real = slack > 0.75  # centring by hand leaves a half at most
            slack, residual = real * slack, real * residual
        elif slack.min() < 1e-9:
            real = (np.abs(slack) >= 1e-9) | is_safe(relief)
            slack, residual = real * slack, real * residual
        # Rounding can also let a row claim more than the whole least-squares misfit.
        claim = weight * residual**2 / np.where(slack > 1e-9, slack, np.inf)
        excess = np.maximum(claim - self._spectrum.residual, 0)
        slack = slack + weight * relief
        error = (residual + shortfall) / slack
        spread = np.maximum((leverage - relief) / slack, 0)
        if parts.across.any():
            spread += np.where(self._inside[rows], 0, parts.across)[:, None] / ratio

        dof: Any = self._mixture.dof
        # The row also told us about the noise. Take that back, unless nothing would be left.
        if 1 < dof < math.inf and noise.any():
            before, counts = dof * noise, self._counts[rows, None]
            dof = np.maximum(dof - (counts if (counts != counts[0]).any() else counts[0, 0]), 1)
            after = before - weight * slack * error**2 + excess
            noise = np.maximum(after / dof, 1e-16 * before)
        return Without(t - error, spread, np.atleast_2d(noise), dof, slack, leverage[:, 0])

    def _shrunk(self, ratio: Array) -> Array:
        """For each direction and ratio, the share of the least-squares weight that is lost."""
        return 1 / (1 + self._spectrum.s[:, None] ** 2 / ratio)

    def _resolve(self, rows: Rows) -> Resolved:
        if self._along is None:
            return self._mixture.resolve(self._Phi, rows, inside=bool(self._inside[rows].all()))
        share = self._mixture.regression.intercept.share(self._Phi, rows)
        return Resolved(*share, np.array(self._along[rows]), np.zeros(1))

    def _record(self, rows: Rows, found: Without, log: Array) -> Array:
        """Keep these rows' distributions. Return the nodes' probabilities, from their `log`."""
        probability = np.exp(log - log.max(axis=1, keepdims=True))
        probability /= probability.sum(axis=1, keepdims=True)
        model, factor = found.noise * found.spread, variance_factor(found.dof)
        students = Students(probability, found.centre, np.sqrt(found.noise + model), found.dof)
        self.parts.append((rows, students))
        self.mean[rows, None] = mean = students.average(found.centre)
        self.noise[rows, None] = factor * students.average(found.noise)
        self.model[rows, None] = students.average(factor * model + (found.centre - mean) ** 2)
        return probability


def _with_copies(Phi: Design, t: Array, weights: Array) -> Array:
    """Return the weight of each row together with that of its copies."""
    labels = label_copies(np.column_stack([Phi[:], t])[weights > 0])[1]
    together = weights.copy()
    together[weights > 0] = np.bincount(labels, weights[weights > 0])[labels]
    return together
