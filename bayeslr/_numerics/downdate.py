"""Take one row back out of a fit, at given ratios alpha / beta, for many rows at once.

Leaving out a row of leverage h turns its residual e into e / (1 - h). Both are written here as
the least-squares value plus what the prior adds, so that nothing cancels when h is close to 1.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from .axes import Resolved
from .blocks import Rows, row_blocks
from .checks import Array
from .columns import Design
from .copies import label_copies
from .gram import is_safe
from .mixture import Mixture
from .products import matmul


class Without(NamedTuple):
    """What the others say about each row. Arrays have a column for each ratio."""

    centre: Array
    spread: Array  # the model's variance, in units of the noise's
    noise: Array
    dof: Any
    slack: Array  # 1 - h
    leverage: Array  # h under least squares, so a single column


class Downdate:
    """`verbatim` says that the factor of the data is these very rows, in this order."""

    def __init__(
        self, mixture: Mixture, Phi: Design, t: Array, weights: Array | None, verbatim: bool
    ) -> None:
        left = mixture.regression
        self._mixture, self._Phi, self._t = mixture, Phi, t
        weight: Any = 1.0 if weights is None else weights
        self._counts = weight if left.worth == 1 else np.sign(weight)  # of degrees of freedom
        self._weights = weight = left.worth * weight
        self._along = left.own_rows(weight * np.ones(len(t))) if verbatim else None
        if left.worth < 1:  # copies were discounted, so they leave together
            self._weights = _with_copies(Phi, t, weight * np.ones(len(t)))
        # A row with next to no weight need not lie in the span of the data.
        self._outside = None if weights is None else weights <= 1e-20 * weights.max()

    def blocks(self, n_rows: int, nodes: int) -> list[slice]:
        if self._along is None:
            return self._mixture.blocks(n_rows, max(nodes, 8))
        return row_blocks(n_rows, nodes, least=64)

    def without(self, rows: Rows, ratio: Array, noise: Array) -> Without:
        """`noise` is that of the whole fit at each ratio."""
        left, t, weight = self._mixture.regression, self._t[rows, None], _of(self._weights, rows)
        s, z, shrunk = left.spectrum.s, left.spectrum.z, left.spectrum.shrunk(ratio).T
        # The left singular vectors are `along` / s; that division moves to the other factor.
        offset, free, along, across = self._resolve(rows)
        residual = t - (offset + matmul(along, z / s))[:, None]
        shortfall = matmul(along, shrunk * (z / s)[:, None])
        squares = np.square(along, out=along)
        variance = (free + matmul(squares, s**-2))[:, None]
        leverage, relief = weight * variance, matmul(squares, shrunk / s[:, None] ** 2)
        slack, excess = 1 - leverage, np.zeros(1)

        # Where least squares fits a row, both are zero but for rounding error. That error partly
        # cancels the error in the prior's share, so drop it only where that share is tiny, or
        # where discounting has shown that no row is to spare.
        if 0 < left.count <= len(s) and s[-1] > 1e-6 * s[0]:
            real = slack > 0.75  # centring by hand leaves a half at most
            slack, residual = real * slack, real * residual
        elif slack.min() < 1e-9:
            real = (np.abs(slack) >= 1e-9) | is_safe(relief)
            slack, residual = real * slack, real * residual
        if left.count < 2 * len(s):  # rounding can let a row claim more than the whole residual
            claim = weight * residual**2 / np.where(slack > 1e-9, slack, np.inf)
            excess = np.maximum(claim - left.spectrum.residual, 0)
        slack = slack + weight * relief
        error = (residual + shortfall) / slack
        spread = np.maximum((variance - relief) / slack, 0)
        if self._outside is not None:
            spread += (self._outside[rows] * across)[:, None] / ratio

        dof: Any = self._mixture.dof
        # The row also told us about the noise. Take that back, unless nothing would be left.
        if 1 < dof < math.inf and noise[0] > 0:
            before, dof = dof * noise[None], np.maximum(dof - _of(self._counts, rows), 1)
            after = before - (weight * slack * error**2 - excess)
            return Without(
                t - error, spread, np.maximum(after / dof, 1e-16 * before), dof, slack, leverage
            )
        return Without(t - error, spread, noise[None], dof, slack, leverage)

    def _resolve(self, rows: Rows) -> Resolved:
        if self._along is None:
            inside = self._outside is None or not self._outside[rows].any()
            return self._mixture.resolve(self._Phi, rows, inside)
        share = self._mixture.regression.intercept.share(self._Phi, rows)
        return Resolved(*share, np.array(self._along[rows]), np.zeros(1))


def _of(values: Any, rows: Rows) -> Any:
    """Return some rows' values as a column, unless one number stands for them all."""
    return values[rows, None] if isinstance(values, np.ndarray) else values


def _with_copies(Phi: Design, t: Array, weights: Array) -> Array:
    """Return the weight of each row together with that of its copies."""
    used = weights > 0
    labels = label_copies(np.column_stack([Phi[:], t])[used])[1]
    weights[used] = np.bincount(labels, weights[used])[labels]
    return weights
