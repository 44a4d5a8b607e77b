"""What the factor of a data set forgets about its rows: a bounded record that survives merging.

An exact copy of a row says nothing about the noise, and the factor cannot show that it is one.
"""

import zlib
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from .blocks import dense, row_blocks
from .checks import Array

Print = tuple[int, float]  # a checksum of one row of Phi, and its target


@dataclass(frozen=True, eq=False)
class Census:
    rows: float  # how many had a positive weight
    merges: int  # the longest chain of merges behind the factor, each of which added rounding error
    levels: frozenset[float]  # values of column 0: all of them if that is fewer than two
    prints: frozenset[Print] | None  # of the distinct rows; None once copies cannot matter
    totals: Array | None  # the weighted sum of each column of [Phi t], kept as long as the prints

    @classmethod
    def of(cls, X: NDArray[Any], t: NDArray[Any], weights: Array | None, intercept: bool) -> Self:
        width, used = X.shape[1] + intercept + 1, slice(None) if weights is None else weights > 0
        targets, levels = t[used], frozenset([1.0]) if intercept else _levels(X, used)
        if len(targets) > 2 * width and len(set(targets[: 3 * width].tolist())) > 2 * width:
            return cls(len(targets), 0, levels, None, None)  # the usual tall data set
        prints, totals = set[Print](), np.zeros(width)
        for part in row_blocks(len(t), max(width, 256)):
            rows = np.ones((part.stop - part.start, width))
            rows[:, intercept:-1], rows[:, -1] = dense(X, part), t[part]
            rows += 0.0  # so that minus zero has the checksum of zero
            if weights is None:
                totals += rows.sum(axis=0)
            else:
                totals += np.einsum("i,ij->j", weights[part], rows)
                rows = rows[weights[part] > 0]
            prints.update(zip(map(zlib.crc32, rows[:, :-1]), rows[:, -1].tolist(), strict=True))
            if _plenty(prints, width):
                return cls(len(targets), 0, levels, None, None)
        return cls(len(targets), 0, levels, frozenset(prints), totals)

    @classmethod
    def unknown(cls) -> Self:
        """The record of rows that were not seen: the count is then taken at its word."""
        return cls(0, 0, frozenset(), None, None)

    def __add__(self, other: "Census") -> "Census":
        levels = self.levels if len(self.levels) > 1 else self.levels | other.levels
        common = self.rows + other.rows, max(self.merges, other.merges) + 1, levels
        if (
            self.prints is None
            or other.prints is None
            or self.totals is None
            or other.totals is None
        ):
            return Census(*common, None, None)
        prints = self.prints | other.prints
        if _plenty(prints, len(self.totals)):
            return Census(*common, None, None)
        return Census(*common, prints, self.totals + other.totals)


def _levels(X: NDArray[Any], used: Any) -> frozenset[float]:
    column = (X[:, 0] if isinstance(X, np.ndarray) else X[:, [0]].toarray().ravel())[used]
    few = frozenset(column[:16].tolist())
    if len(few) > 1 or len(column) <= 16:
        return few
    return frozenset([float(column.min()), float(column.max())])


def _plenty(prints: set[Print] | frozenset[Print], width: int) -> bool:
    """Whether every copy may count as an observation. More rows never make this false again.

    It may when there are twice as many distinct rows as columns. It also may when inputs and
    targets each recur without the other, as categories and ratings do: rows then agree by chance.
    """
    if len(prints) > 2 * width:
        return True
    inputs = len({checksum for checksum, _ in prints})
    return inputs < len(prints) and len({target for _, target in prints}) < len(prints)
