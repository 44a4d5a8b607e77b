"""What every fit offers, however it chose its precisions."""

import math
from abc import ABC, abstractmethod
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from ._numerics.checks import Array, data_rows, finite_array
from ._numerics.downdate import Downdate
from ._numerics.left_out import LeftOut
from ._numerics.mixture import Mixture
from ._numerics.regression import FreeIntercept, Regression
from .observations import Observations, regression_of
from .prediction import MixturePrediction, Prediction


class UnidentifiedError(ValueError):
    """These data cannot tell signal from noise."""


def prepare(data: Observations, free_intercept: FreeIntercept, standardise: bool) -> Regression:
    """Return what a fit has to explain, when it must find the noise level too."""
    left = regression_of(data, free_intercept, standardise).discounted(data.census)
    if left.count <= 0:
        raise UnidentifiedError(
            f"the evidence cannot separate alpha from beta with {data.count:g} sample(s)"
            + (", all copies of one" if data.count > 1 else "")
        )
    return left


class Fit(ABC):
    """The methods that `IntegratedFit`, `EvidenceFit` and `ARDFit` share."""

    data: Observations
    mixture: Mixture  # the posterior on the spectrum of the data; for the library's own modules

    if TYPE_CHECKING:

        @property
        def posterior(self) -> Any: ...

    @abstractmethod
    def predict(self, Phi: ArrayLike) -> Prediction:
        """The predictive distribution at each row of `Phi`.

        A DataFrame's columns are matched by name. If the data were built `with_intercept`,
        the column of ones may be left out.
        """

    def predict_mixture(self, Phi: ArrayLike) -> MixturePrediction:
        # For the fits whose `predict` allows for doubt about the noise.
        design, mixture = self.data.columns.read(Phi).held(), self.mixture
        mean, model_std = design.times(self.posterior.mean), mixture.model_std(design)
        return MixturePrediction(
            mean, model_std, mixture.noise_std, partial(mixture.predict, design)
        )

    def predict_mean(self, Phi: ArrayLike) -> Array:
        """The mean of `predict`, without the cost of its error bars."""
        return self.data.columns.read(Phi).times(self.posterior.mean)

    def summary(self, level: float = 0.95) -> Any:
        """A pandas DataFrame with a row for each named weight: mean, sd, low and high.

        The last two bound the central interval of probability `level`.
        """
        import pandas as pd

        posterior = self.posterior
        low, high = posterior.interval(level)
        table = {"mean": posterior.mean, "sd": posterior.std, "low": low, "high": high}
        return pd.DataFrame(table, index=self.data.columns.labels())

    def leave_one_out(
        self, Phi: ArrayLike, t: ArrayLike, weights: ArrayLike | None = None
    ) -> Prediction:
        r"""Predict each row of the fit's own data from all the others, in closed form.

        A fit does not keep its rows, so pass them again. If row :math:`n` has the leverage
        :math:`h_n` and the residual :math:`e_n`, the others miss it by :math:`e_n/(1 - h_n)`.

        The prior stays as the whole data set made it. That includes any standardising, the
        precisions of a plug-in fit, and the columns that ARD kept. An integrated fit also forgets
        what the row said about the noise and about alpha / beta.

        Examples
        --------
        >>> from bayeslr import maximize_evidence
        >>> Phi, t = [[1, 0], [1, 1], [1, 2], [1, 3], [1, 4]], [1.1, 2.9, 5.2, 6.8, 9.1]
        >>> maximize_evidence(Observations(Phi, t)).leave_one_out(Phi, t).mean.round(2)
        array([0.94, 3.08, 4.97, 7.1 , 8.84])
        """
        design = self.data.columns.read(Phi)
        _, y, repeats = data_rows(design.array, t, weights, least_columns=0)
        y = finite_array("t", y)
        count, used = (len(y),) * 2 if repeats is None else (repeats.sum(), (repeats > 0).sum())
        agree, verbatim = design.compare(y, repeats, self.data.factor)
        if not (agree and math.isclose(count, self.data.count, rel_tol=1e-9)):
            raise ValueError("leave_one_out needs the rows, targets and weights that were fitted")
        if used < 2:
            raise ValueError("leave_one_out needs two rows at least")
        found = LeftOut(self.mixture, Downdate(self.mixture, design, y, repeats, verbatim), len(y))
        mean, model_std = found.mean, np.sqrt(found.model)
        if self.mixture.dof == math.inf:
            return Prediction(mean, model_std, self.mixture.noise_std)
        return MixturePrediction(mean, model_std, np.sqrt(found.noise), partial(iter, found.parts))
