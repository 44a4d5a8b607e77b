"""The singular value decomposition of a data set, by the cheapest accurate route."""

from dataclasses import dataclass, replace

import numpy as np
import scipy.linalg
from scipy.linalg import lapack

from .checks import Array
from .gram import is_safe
from .products import ROUNDING, column_norms, length, matmul, row_products, row_squares


@dataclass(frozen=True, eq=False)
class Spectrum:
    """Phi = U diag(s) V', with the directions that the data do not reach left out.

    V' is held as the product ``mix @ base``, which for M > N saves both the time and the
    memory of a second N x M matrix.
    """

    s: Array  # the non-zero singular values, largest first
    z: Array  # U't: the targets along each direction
    residual: float  # squared length of the part of t that no weights can fit
    mix: Array
    base: Array

    def to_axes(self, rows: Array) -> Array:
        """Return ``rows @ V``."""
        return matmul(matmul(rows, self.base.T), self.mix.T)

    def from_axes(self, rows: Array) -> Array:
        """Return ``rows @ V'``."""
        return matmul(matmul(rows, self.mix), self.base)

    def resolve(self, rows: Array, least: float) -> tuple[Array, Array]:
        """Return ``rows @ V``, and the squared length of each row's part across the directions.

        That part is found by subtracting squares, unless this would cost digits of a variance
        that counts it fully and counts the squares along the directions at `least` this much.
        """
        along = self.to_axes(rows)
        if len(self.s) == rows.shape[1]:
            return along, np.zeros(len(rows))
        total = row_squares(rows)
        across = total - row_squares(along)
        if (close := ~is_safe(across + least * total, total)).any():
            left = self.from_axes(along[close])
            left -= rows if close.all() else rows[close]
            squares, rounding = row_squares(left), (16 * ROUNDING) ** 2 * total[close]
            again = (squares > rounding) & ~is_safe(np.sqrt(squares), np.sqrt(total[close]))
            squares[again] -= row_squares(self.to_axes(left[again]))
            across[close] = np.where(squares > rounding, squares, 0)
        return along, np.maximum(across, 0)

    def scaled(self, factor: float) -> "Spectrum":
        """Return the spectrum of the same targets, with Phi multiplied by `factor`."""
        return replace(self, s=factor * self.s)


def decompose(F: Array, removed: Array | None = None) -> Spectrum:
    """Return the spectrum of the factor `F`, in O(min(N, M)^2 M).

    Centred data still carry the rounding error of their original size, so pass the length
    that centring `removed` from each column.
    """
    M = F.shape[1] - 1
    A, f = np.asfortranarray(F[:M, :M]), F[:, M]
    if not A.any():
        return Spectrum(np.empty(0), np.empty(0), float(f @ f), np.empty((0, 0)), np.empty((0, M)))
    U, s, mix, base = _by_eigenvectors(A) or _by_rotations(A)
    z = matmul(U.T, f[:M])
    keep, total = s > 0, f @ f
    if removed is not None:
        total += removed[M] ** 2
        doubtful = keep & (s <= ROUNDING * length(removed[:M]))
        if doubtful.any():
            mixed = matmul(mix[doubtful], base) * removed[:M]
            keep[doubtful] = s[doubtful] > ROUNDING * column_norms(mixed.T)
    lost = np.concatenate([z[~keep], f[M:]])
    residual = float(lost @ lost)
    if residual <= ROUNDING**2 * total:
        residual = 0.0
    if not keep.all():
        s, z, mix = s[keep], z[keep], mix[keep]
    return Spectrum(s, z, residual, mix, base)


Parts = tuple[Array, Array, Array, Array]  # U, s, mix, base


def _by_eigenvectors(A: Array) -> Parts | None:
    """Use the eigenvectors of AA', at half the cost of an SVD, unless that would lose digits."""
    if len(A) < 24:
        return None
    if len(A) == A.shape[1] and not A[-1, :-1].any() and lapack.dtrcon(A)[0] < 1e-8:
        return None  # a triangle shows cheaply that the attempt would fail
    squares, U, failed = lapack.dsyevd(row_products(A), overwrite_a=True)
    squares, U = squares[::-1], np.asfortranarray(U[:, ::-1])
    if failed or not squares[-1] > 0:
        return None
    s, small = np.sqrt(squares), ~is_safe(squares, squares[0])
    if not is_safe(s[-1], s[0]) or small.sum() * A.shape[1] > 2**21:
        return None
    if small.any():
        # Squaring blurs the small values but not the subspace they span: resolve it unsquared.
        turn, s[small], _ = _svd(matmul(U[:, small].T, A))
        U[:, small] = matmul(U[:, small], turn)
    return U, s, (U / s).T, A


def _by_rotations(A: Array) -> Parts:
    """Take a true SVD, and set to zero the singular values that are only rounding error."""
    if len(A) < A.shape[1]:
        Q, R = scipy.linalg.qr(
            np.array(A.T, order="F"), mode="economic", overwrite_a=True, check_finite=False
        )
        (U, s, mix), base = _svd(R.T), Q.T
    else:
        (U, s, base), mix = _svd(A), np.eye(len(A))
    noise = ROUNDING * s[0]
    if s[-1] < 1e-6 * s[0]:
        norms = column_norms(A)
        leading = np.sort(norms[norms > 0])[-len(A) :]
        if len(leading) and leading[-1] > 100 * leading[0]:
            # Columns in very different units. Jacobi's method finds every singular value to
            # full relative accuracy, so each is judged against the columns that it mixes.
            U, s, base = _jacobi_svd(A)
            mix, noise = np.eye(len(A)), ROUNDING * column_norms((base * norms).T)
    return U, np.where(s > noise, s, 0.0), mix, base


def _svd(A: Array) -> tuple[Array, Array, Array]:
    U, s, Vt, failed = lapack.dgesdd(A, full_matrices=False)
    return _jacobi_svd(A) if failed else (U, s, Vt)


def _jacobi_svd(A: Array) -> tuple[Array, Array, Array]:
    square = len(A) == A.shape[1]
    s, left, right, scale, _, failed = lapack.dgejsv(A if square else A.T, joba=2, jobp=0)
    if failed:
        raise np.linalg.LinAlgError("the singular value decomposition of Phi did not converge")
    s *= scale[0] / scale[1]
    return (left, s, right.T) if square else (right, s, left.T)
