"""Whether the ARD search needs a second start, decided without a singular value decomposition."""

import math

import numpy as np
from scipy import special

from .checks import Array
from .products import matmul


def shared_ceiling(rows: Array, count: float) -> float:
    """An upper bound on the log evidence of any shared alpha, in O(M^2) from a full triangle.

    A ridge of r raises each squared pivot of R by at least r, which bounds the determinant.
    The Cauchy-Schwarz inequality bounds the misfit. Both are monotonic in r, so the worse end
    of each cell of a grid bounds the whole cell.
    """
    R, z, residual = rows[:-1, :-1], rows[:-1, -1], rows[-1, -1] ** 2
    pivots = R.diagonal() ** 2
    if len(rows) < rows.shape[1] or not (residual and z.any() and pivots.any()):
        return math.inf
    ratio = pivots.max() * np.exp(np.arange(-30, 12, 0.25))
    pull = np.sum(matmul(R.T, z) ** 2) / (z @ z)
    misfit = residual + np.append(0, z @ z / (1 + pull / ratio))
    occam = np.append(np.log1p(pivots / ratio[:, None]).sum(axis=1), 0)
    return float(np.max(-occam - count * (1 + np.log(2 * math.pi * misfit / count))) / 2)


def leaves_signal(rows: Array, count: float, n_kept: int, error: float) -> bool:
    """Whether all the columns together beat the squared `error` of `n_kept` by more than chance."""
    M = rows.shape[1] - 1
    if len(rows) <= M or not n_kept < M < count or error == 0:
        return False
    share = min(rows[-1, -1] ** 2 / error, 1)
    return bool(special.betainc((count - M) / 2, (M - n_kept) / 2, share) < 1e-3)  # an F test
