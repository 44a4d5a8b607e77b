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
    """The default is the record of rows that were not seen, whose count is taken at its word."""

    rows: float = 0  # how many had more than a negligible weight
    heaviest: float = 1  # the largest weight
    squares: float = 0  # the sum of the squared weights
    levels: frozenset[float] = frozenset()  # values of column 0: all, if they are fewer than two
    merges: int = 0  # the longest chain of merges behind the factor; each added rounding error
    # These three are kept only while the distinct rows number at most twice the columns.
    prints: frozenset[Print] | None = None
    totals: Array | None = None  # the weighted sum of each column of [Phi t]
    whole: bool = False  # whether Phi holds whole numbers only

    @classmethod
    def of(cls, X: NDArray[Any], t: NDArray[Any], weights: Array | None, intercept: bool) -> Self:
        heaviest = min(len(t), 1) if weights is None else float(weights.max(initial=0))
        squares = len(t) if weights is None else float(np.sum(weights**2))
        used: Any = slice(None) if weights is None else weights > 1e-9 * heaviest
        width, targets = X.shape[1] + intercept + 1, t[used]
        sizes = len(targets), heaviest, squares, frozenset([1.0]) if intercept else _levels(X, used)
        if len(targets) > 2 * width and len(set(targets[: 3 * width].tolist())) > 2 * width:
            return cls(*sizes)  # the usual tall data set
        prints, totals, whole = set[Print](), np.zeros(width), True
        for part in row_blocks(len(t), width):
            rows = np.ones((part.stop - part.start, width))
            rows[:, intercept:-1], rows[:, -1] = dense(X, part), t[part]
            rows += 0.0  # so that minus zero has the checksum of zero
            if weights is None:
                totals += rows.sum(axis=0)
            else:
                totals += np.einsum("i,ij->j", weights[part], rows)
                rows = rows[used[part]]
            if len(rows) > 2 * width:  # most may be copies, so drop those before going row by row
                unique = set(rows.view(f"V{8 * width}").ravel().tolist())
                rows = np.frombuffer(b"".join(unique)).reshape(-1, width)
            prints.update(zip(map(zlib.crc32, rows[:, :-1]), rows[:, -1].tolist(), strict=True))
            whole = whole and bool((rows[:, :-1] == np.rint(rows[:, :-1])).all())
            if len(prints) > 2 * width:
                return cls(*sizes)
        return cls(*sizes, 0, frozenset(prints), totals, whole)

    def __add__(self, other: "Census") -> "Census":
        sizes = (
            self.rows + other.rows,
            max(self.heaviest, other.heaviest),
            self.squares + other.squares,
            self.levels if len(self.levels) > 1 else self.levels | other.levels,
            max(self.merges, other.merges) + 1,
        )
        if self.totals is None or other.totals is None:
            return Census(*sizes)
        prints = frozenset[Print]().union(self.prints or (), other.prints or ())
        if len(prints) > 2 * len(self.totals):
            return Census(*sizes)
        return Census(*sizes, prints, self.totals + other.totals, self.whole and other.whole)

    @property
    def inputs(self) -> int:
        """The number of distinct rows of Phi."""
        return len({checksum for checksum, _ in self.prints or ()})

    def observations(self, total: float, n_features: int) -> float:
        """How many observations weights that sum to `total` stand for.

        They are counts, unless all are below 1 or they are too few to fit. Then they are
        relative, and every row counts, up to twice Kish's effective sample size.
        """
        if total >= self.rows or (self.heaviest >= 1 and total > n_features + 1):
            return total
        return max(total, min(self.rows, 2 * total**2 / self.squares))

    def distinct(self, total: float) -> int | None:
        """The number of distinct rows; None if there are plenty, or if copies are to be expected.

        Rows agree by chance when the targets take few values and some inputs recur with different
        ones. They agree by design when whole-number inputs, such as categories, recur many times.
        """
        if not self.prints:
            return None
        count, targets = len(self.prints), len({target for _, target in self.prints})
        by_chance = self.inputs < count and 2 * targets <= count + 1
        return None if by_chance or (self.whole and total >= 10 * count) else count


def _levels(X: NDArray[Any], used: Any) -> frozenset[float]:
    column = (X[:, 0] if isinstance(X, np.ndarray) else X[:, [0]].toarray().ravel())[used]
    few = frozenset(column[:16].tolist())
    if len(few) > 1 or len(column) <= 16:
        return few
    return frozenset([float(column.min()), float(column.max())])
