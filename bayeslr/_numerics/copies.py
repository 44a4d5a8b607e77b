"""Find the rows of [Phi t] that are copies of one another, exactly or but for rounding."""

import numpy as np
from numpy.typing import NDArray

from .checks import Array
from .products import arbitrary, matmul

Labels = NDArray[np.intp]


def label_copies(rows: Array) -> tuple[Labels, Labels]:
    """Number the rows so that equal inputs share the first label, and copies share the second.

    Values are equal if they differ by under a thousandth of their interquartile range, or less
    among more than 100 rows. That covers float32, and four decimals at unit scale.
    """
    high, low = rows.max(axis=0), rows.min(axis=0)
    sizes = high - low + 1e-3 * np.maximum(high, -low)  # not the rounding in a constant column
    mix = np.zeros((len(sizes), 4))
    mix[:-1, :3], mix[-1, 3] = arbitrary(len(sizes) - 1, 3), 1
    *inputs, targets = matmul(rows, mix / np.where(sizes > 0, sizes, 1)[:, None]).T
    labels = np.zeros(len(rows), dtype=np.intp)
    for values in inputs:
        labels = _split(labels, values)
    return labels, _split(labels, targets)


def _split(labels: Labels, values: Array) -> Labels:
    """Divide each group wherever its sorted `values` leave a gap."""
    n = len(labels)
    if labels.max() == n - 1:
        return labels
    ranked, order = np.sort(values), np.lexsort((values, labels))
    least = (ranked[-1 - n // 4] - ranked[n // 4]) * 0.1 / max(n, 100) + 1e-9
    values, labels = values[order], labels[order]
    gaps = (values[1:] - values[:-1] > least) | (labels[1:] != labels[:-1])
    split = np.zeros(n, dtype=np.intp)
    split[order[1:]] = gaps.cumsum()
    return split


def without_exact_copies(rows: Array) -> Array:
    """Return one of each row, in the order in which they first come."""
    rows = np.add(rows, 0.0, order="C")  # so that minus zero has the bytes of zero
    unique = dict.fromkeys(rows.view(f"V{8 * rows.shape[1]}").ravel().tolist())
    return np.frombuffer(b"".join(unique)).reshape(-1, rows.shape[1])
