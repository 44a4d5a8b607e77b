"""Show that two routes to one quantity give the same numbers."""

import numpy as np
from numpy.typing import ArrayLike


def agree(what: str, /, *, tolerance: float = 1e-6, digits: int = 4, **routes: ArrayLike) -> None:
    """Print the value that each route gives for `what`, and assert that they are the same.

    Parameters
    ----------
    what : str
    tolerance : float, default 1e-6
        The largest difference allowed, as a fraction of the largest value, or of 1 if that is less.
    digits : int, default 4
        How many significant digits to print.
    **routes : array_like
        Two or more results, named for how each was found. Of an array, the first few entries
        are shown, and all are compared.

    Examples
    --------
    >>> agree("1 + 2 + ... + 100", by_adding=sum(range(101)), by_formula=100 * 101 / 2)
    1 + 2 + ... + 100
      by adding   5050
      by formula  5050
    """
    if len(routes) < 2:
        raise TypeError("agree needs two results, as in agree('the mean', by_hand=a, library=b)")
    values = {name.replace("_", " "): np.ravel(value) for name, value in routes.items()}
    (first_name, first), width = next(iter(values.items())), max(map(len, values))
    size = max(np.abs(first).max(initial=0), 1)
    print(what)
    for name, value in values.items():
        shown = np.where(np.abs(value[:4]) < 1e-9 * size, 0, value[:4])  # hide rounding error
        more = f"  ... ({value.size} numbers)" if value.size > 4 else ""
        print(f"  {name:{width}}  " + "  ".join(f"{v:.{digits}g}" for v in shown) + more)
    for name, value in values.items():
        assert value.shape == first.shape, (
            f"{what}: '{first_name}' gives {first.size} numbers, but '{name}' gives {value.size}"
        )
        gap = np.abs(value - first).max(initial=0)
        assert gap <= tolerance * size, (
            f"{what}: '{first_name}' and '{name}' should agree, but differ by {gap:.2g}. "
            "If you changed a formula, look there first."
        )
