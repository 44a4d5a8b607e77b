"""Predictive distributions: one marginal for each input."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

from ._numerics.blocks import Rows
from ._numerics.checks import Array, frozen, per_row, require_finite, tail
from ._numerics.students import Students, student_logpdf


@dataclass(frozen=True, eq=False, repr=False)
class Prediction:
    r"""Gaussian predictions :math:`\mathcal N(t \mid \text{mean}, \text{std}^2)` (PRML 3.58).

    Attributes
    ----------
    mean : ndarray, shape (N,)
        The predicted value, :math:`\mathbf m_N^\top \boldsymbol\phi`.
    model_std : ndarray, shape (N,)
        Uncertainty about the curve alone,
        :math:`\sqrt{\boldsymbol\phi^\top S_N \boldsymbol\phi}`.
    noise_std : float
        The noise, :math:`1/\sqrt\beta`.

    Examples
    --------
    >>> from bayeslr import Gaussian
    >>> prediction = Gaussian([2.0], [[9.0]]).predict([[1.0]], beta=1 / 16)
    >>> print(prediction.mean, prediction.model_std, prediction.std)
    [2.] [3.] [5.]
    >>> low, high = prediction.interval(0.95)
    >>> print(low.round(1), high.round(1))
    [-7.8] [11.8]
    """

    mean: Array
    model_std: Array
    noise_std: float | Array

    def __post_init__(self) -> None:
        frozen(self.mean)
        frozen(self.model_std)

    @property
    def std(self) -> Array:
        """The standard deviation of a new target, noise included (PRML 3.59)."""
        return np.sqrt(self.model_std**2 + self.noise_std**2)

    def interval(self, level: float = 0.95) -> tuple[Array, Array]:
        """The central interval (low, high) that holds a new target with probability `level`."""
        half = -special.ndtri(tail(level)) * self.std
        return self.mean - half, self.mean + half

    def logpdf(self, t: ArrayLike) -> Array:
        """The log density of each target in `t`, of shape (N,); one number serves every row."""
        error, std = _targets(t, self.mean) - self.mean, self.std
        with np.errstate(divide="ignore", invalid="ignore"):
            density = -np.log(std) - (error / std) ** 2 / 2 - math.log(2 * math.pi) / 2
        return np.where(std > 0, density, np.where(error == 0, np.inf, -np.inf))

    def __repr__(self) -> str:
        return f"{type(self).__name__}(mean={brief(self.mean)}, std={brief(self.std)})"


@dataclass(frozen=True, eq=False, repr=False)
class MixturePrediction(Prediction):
    """Predictions that allow for doubt about the precisions: a mixture of Student's t for each row.

    It has the members of `Prediction`, and `interval` and `logpdf` are those of the mixture.
    With two degrees of freedom or fewer there is no variance, and the standard deviations are
    those of Gaussian components with the same 95% intervals.
    """

    components: Callable[[], Iterator[tuple[Rows, Students]]]  # a block at a time, on demand

    def interval(self, level: float = 0.95) -> tuple[Array, Array]:
        """The central interval (low, high) that holds a new target with probability `level`."""
        lower, (low, high) = tail(level), np.empty((2, len(self.mean)))
        for rows, students in self.components():
            low[rows], high[rows] = students.interval(lower)
        return low, high

    def logpdf(self, t: ArrayLike) -> Array:
        """The log density of each target in `t`, of shape (N,); one number serves every row."""
        targets = np.broadcast_arrays(_targets(t, self.mean), self.mean)[0]
        density = np.empty(len(targets))
        for rows, students in self.components():
            part = slice(None) if len(self.mean) == 1 else rows
            density[part] = students.logpdf(targets[part])
        return density


@dataclass(frozen=True, eq=False, repr=False)
class StudentPrediction:
    """Student-t predictions, which arise when the noise level is integrated out.

    Attributes
    ----------
    mean : ndarray, shape (N,)
        The centre of each distribution.
    model_scale : ndarray, shape (N,)
        The scale parameter of the curve alone.
    noise_scale : float
        The scale parameter of the noise alone.
    dof : float
        The degrees of freedom.

    Examples
    --------
    >>> from bayeslr import NormalGamma
    >>> NormalGamma([0.0], [[3.0]], shape=2, rate=2).predict([[1.0]])
    StudentPrediction(mean=[0.], scale=[2.], dof=4)
    """

    mean: Array
    model_scale: Array
    noise_scale: float
    dof: float

    def __post_init__(self) -> None:
        frozen(self.mean)
        frozen(self.model_scale)

    @property
    def scale(self) -> Array:
        """The scale parameter of a new target, noise included."""
        return np.hypot(self.model_scale, self.noise_scale)

    @property
    def std(self) -> Array:
        """The standard deviation of a new target; infinite unless ``dof > 2``."""
        return self._std(self.scale)

    @property
    def model_std(self) -> Array:
        """The standard deviation of the curve alone; infinite unless ``dof > 2``."""
        return self._std(self.model_scale)

    def _std(self, scale: Array) -> Array:
        if self.dof > 2:
            return scale * math.sqrt(self.dof / (self.dof - 2))
        return np.where(scale > 0, np.inf, 0.0)

    def interval(self, level: float = 0.95) -> tuple[Array, Array]:
        """The central interval (low, high) that holds a new target with probability `level`."""
        half = -special.stdtrit(self.dof, tail(level)) * self.scale
        return self.mean - half, self.mean + half

    def logpdf(self, t: ArrayLike) -> Array:
        """The log density of each target in `t`, of shape (N,); one number serves every row."""
        return student_logpdf(_targets(t, self.mean) - self.mean, self.scale, self.dof)

    def __repr__(self) -> str:
        return (
            f"StudentPrediction(mean={brief(self.mean)}, scale={brief(self.scale)}, "
            f"dof={self.dof:g})"
        )


def brief(vector: NDArray[Any]) -> str:
    """Format a vector to fit on one line."""
    return np.array2string(vector, precision=4, threshold=6, separator=", ", max_line_width=200)


def _targets(t: ArrayLike, mean: Array) -> Array:
    """Return the targets; many targets may share one prediction, or one target many."""
    targets = per_row("t", t, np.size(t) if 1 in (np.size(t), len(mean)) else len(mean))
    require_finite("t", targets)
    return targets
