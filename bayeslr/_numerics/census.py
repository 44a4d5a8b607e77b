"""What the factor of a data set forgets about its rows: a bounded record that survives merging.

A copy of a row says nothing about the noise, and the factor cannot show that it is one.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from .blocks import dense, row_blocks
from .checks import Array
from .copies import label_copies, without_exact_copies


class Distinct(NamedTuple):
    rows: int  # of [Phi t]
    inputs: int  # rows of Phi


@dataclass(frozen=True, eq=False)
class Census:
    """The default is the record of rows that were not seen, whose count is taken at its word."""

    rows: float = 0  # how many had more than a negligible weight
    heaviest: float = 1  # the largest weight
    squares: float = 0  # the sum of the squared weights
    levels: frozenset[float] = frozenset()  # values of column 0: all, if they are fewer than two
    merges: int = 0  # the longest chain of merges behind the factor; each added rounding error
    # These two are kept only while the distinct rows number at most twice the columns.
    seen: Array | None = None  # the rows of [Phi t], some perhaps more than once
    totals: Array | None = None  # the weighted sum of each of those columns

    @classmethod
    def of(cls, X: NDArray[Any], t: NDArray[Any], weights: Array | None, intercept: bool) -> Self:
        heaviest = min(len(t), 1) if weights is None else float(weights.max(initial=0))
        squares = len(t) if weights is None else float(np.sum(weights**2))
        used: Any = slice(None) if weights is None else weights > 1e-9 * heaviest
        width, targets = X.shape[1] + intercept + 1, t[used]
        sizes = len(targets), heaviest, squares, frozenset([1.0]) if intercept else _levels(X, used)
        if len(targets) > 2 * width and len(set(targets[: 3 * width].tolist())) > 2 * width:
            return cls(*sizes)  # the usual tall data set
        seen, totals = np.empty((0, width)), np.zeros(width)
        for part in row_blocks(len(t), width, least=2 * width + 1):
            rows = np.ones((part.stop - part.start, width))
            rows[:, intercept:-1], rows[:, -1] = dense(X, part), t[part]
            if weights is None:
                totals += rows.sum(axis=0)
            else:
                totals += np.einsum("i,ij->j", weights[part], rows)
                rows = rows[used[part]]
            if len(seen := _gather(seen, rows)) > 2 * width:
                return cls(*sizes)
        return cls(*sizes, 0, seen, totals)

    @classmethod
    def of_rows(cls, rows: Array) -> Self:
        """The census of a few rows of [Phi t], which it shares, each of weight 1."""
        n = len(rows)
        return cls(n, min(n, 1), n, _levels(rows, slice(None)), 0, rows, rows.sum(axis=0))

    def __add__(self, other: "Census") -> "Census":
        sizes = (
            self.rows + other.rows,
            max(self.heaviest, other.heaviest),
            self.squares + other.squares,
            self.levels if len(self.levels) > 1 else self.levels | other.levels,
            max(self.merges, other.merges) + 1,
        )
        if self.seen is None or other.seen is None or self.totals is None or other.totals is None:
            return Census(*sizes)
        seen = _gather(self.seen, other.seen)
        if len(seen) > 2 * seen.shape[1]:
            return Census(*sizes)
        return Census(*sizes, seen, self.totals + other.totals)

    def observations(self, total: float, n_features: int) -> float:
        """How many observations weights that sum to `total` stand for.

        They are counts, unless all are below 1 or they are too few to fit. Then they are
        relative, and every row counts, up to twice Kish's effective sample size.
        """
        if total >= self.rows or (self.heaviest >= 1 and total > n_features + 1):
            return total
        return max(total, min(self.rows, 2 * total**2 / self.squares))

    def distinct(self) -> Distinct | None:
        """The number of distinct rows; None if there are plenty, or if copies are to be expected.

        Rows agree by chance when the targets take few values and some inputs recur with different
        ones. They agree by design when whole-number inputs, such as categories, recur many times.
        A heavy weight shows neither: its row is most often the mean of rows that did not agree.
        """
        if self.seen is None or len(self.seen) == 0:
            return None
        inputs, copies = label_copies(self.seen)
        count = n_inputs = int(copies.max()) + 1
        if inputs.max() < copies.max():  # inputs that only nearly recur still add a direction
            firsts = np.unique(copies, return_index=True)[1]
            n_inputs = len({hash((self.seen[n, :-1] + 0.0).tobytes()) for n in firsts})
            if n_inputs < count and 2 * len(set(self.seen[firsts, -1].tolist())) <= count + 1:
                return None
        by_design = self.rows >= 10 * count and not (self.seen[:, :-1] % 1).any()
        return None if by_design else Distinct(count, n_inputs)


def _gather(first: Array, second: Array) -> Array:
    rows = np.concatenate([first, second]) if len(first) else second
    return without_exact_copies(rows) if len(rows) > 2 * rows.shape[1] else rows


def _levels(X: NDArray[Any], used: Any) -> frozenset[float]:
    column = (X[:, 0] if isinstance(X, np.ndarray) else X[:, [0]].toarray().ravel())[used]
    few = frozenset(column[:16].tolist())
    if len(few) > 1 or len(column) <= 16:
        return few
    return frozenset([float(column.min()), float(column.max())])
