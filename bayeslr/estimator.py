"""A scikit-learn estimator on top of the library. Needs the ``sklearn`` extra."""

import re
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import validate_data

from ._numerics.blocks import row_blocks
from ._numerics.checks import Array, require_finite
from ._numerics.products import matmul
from .observations import Observations
from .optimize import EvidenceFit, UnidentifiedError, maximize_evidence


class BayesianRegressor(RegressorMixin, BaseEstimator):
    """Bayesian linear regression at the global maximum of the evidence.

    There is nothing to tune: no starting values, hyperpriors or tolerances. All the
    coefficients share one prior, so standardise columns that are in different units.

    Parameters
    ----------
    fit_intercept : bool, default True
        Add an intercept with a flat prior. It is integrated out, so its uncertainty is part
        of every predictive standard deviation.

    Attributes
    ----------
    coef_ : ndarray, shape (n_features,)
    intercept_ : float
    weight_precision_ : float
        PRML's alpha; `BayesianRidge` calls it ``lambda_``.
    noise_precision_ : float
        PRML's beta; `BayesianRidge` calls it ``alpha_``.
    result_ : EvidenceFit
        The whole fit. Its posterior has the intercept, if any, as weight 0.
    observations_ : Observations
        All the data seen so far, compressed.

    Examples
    --------
    >>> X, y = [[100], [101], [102], [103], [104]], [1.1, 2.9, 5.2, 6.8, 9.1]
    >>> model = BayesianRegressor().fit(X, y)
    >>> mean, std = model.predict([[102], [0]], return_std=True)
    >>> print(mean.round(2), std.round(2))
    [   5.02 -197.78] [0.21 6.09]
    """

    _has_intercept: bool  # as fit_intercept was when the data were compressed

    def __init__(self, fit_intercept: bool = True) -> None:
        self.fit_intercept = fit_intercept

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit to `X` of shape (N, n_features) and `y`; `sample_weight` holds repeat counts."""
        before = dict(self.__dict__)
        try:
            data = self._observe(X, y, sample_weight, first=True)
            if data.count == 0:
                raise ValueError("every sample_weight is zero, which leaves no data")
            self._result = maximize_evidence(data, free_intercept=self._has_intercept)
        except Exception:
            self.__dict__ = before  # a failed refit leaves the earlier model whole
            raise
        self.observations_ = data
        return self

    def partial_fit(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Add rows; the model then equals one `fit` to all the rows so far.

        The evidence is maximised when a result is next read, so a stream may start with
        batches too small to fit by themselves.
        """
        first = not hasattr(self, "observations_")
        data = self._observe(X, y, sample_weight, first)
        self.observations_ = data if first else self.observations_ + data
        self.__dict__.pop("_result", None)
        return self

    def predict(self, X: ArrayLike, return_std: bool = False) -> Any:
        """Return the predictive mean, or (mean, std) with the noise included in std."""
        result = self.result_
        rows = self._validate(X, reset=False)
        require_finite("X", rows)
        mean, std = np.empty(len(rows)), np.empty(len(rows))
        coef, intercept = self.coef_, self.intercept_
        for part in row_blocks(len(rows), rows.shape[1], least=8):
            Phi = np.asarray(rows[part], dtype=float)
            mean[part] = matmul(Phi, coef) + intercept
            if return_std:
                Phi = np.column_stack([np.ones(len(Phi)), Phi]) if self._has_intercept else Phi
                std[part] = result.predict(Phi).std
        return (mean, std) if return_std else mean

    @property
    def result_(self) -> EvidenceFit:
        if not hasattr(self, "observations_"):
            raise NotFittedError("this BayesianRegressor is not fitted yet; call fit first")
        if not hasattr(self, "_result"):
            try:
                self._result = maximize_evidence(
                    self.observations_, free_intercept=self._has_intercept
                )
            except UnidentifiedError as error:
                raise NotFittedError(f"partial_fit needs more rows: {error}") from error
        return self._result

    @property
    def coef_(self) -> Array:
        return self.result_.posterior.mean[-self.n_features_in_ :]

    @property
    def intercept_(self) -> float:
        mean = self.result_.posterior.mean
        return float(mean[0]) if self._has_intercept else 0.0

    @property
    def weight_precision_(self) -> float:
        return self.result_.alpha

    @property
    def noise_precision_(self) -> float:
        return self.result_.beta

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "observations_")

    def _observe(self, X: Any, y: Any, weights: ArrayLike | None, first: bool) -> Observations:
        if not isinstance(self.fit_intercept, bool | np.bool_):
            raise ValueError(f"fit_intercept must be True or False, not {self.fit_intercept!r}")
        if not first and self.fit_intercept != self._has_intercept:
            raise ValueError("fit_intercept changed between calls to partial_fit; call fit")
        if _plain(X, 2) and _plain(y, 1):
            X = self._validate(X, reset=first)
        else:
            X, y = validate_data(self, X, y, reset=first, ensure_all_finite=False, y_numeric=True)
        self._has_intercept = bool(self.fit_intercept)
        observe = Observations.with_intercept if self.fit_intercept else Observations
        try:
            return observe(X, y, weights)
        except ValueError as error:  # use the names that the caller knows
            names = {"Phi": "X", "t": "y", "weights": "sample_weight"}
            raise ValueError(
                re.sub(r"\b(Phi|t|weights)\b", lambda m: names[m[0]], str(error))
            ) from None

    def _validate(self, X: Any, reset: bool) -> Array:
        if not _plain(X, 2) or hasattr(self, "feature_names_in_"):
            return validate_data(self, X, reset=reset, ensure_all_finite=False)
        if reset:
            self.n_features_in_ = X.shape[1]
        elif X.shape[1] != self.n_features_in_:
            validate_data(self, X, reset=False)  # raises scikit-learn's own message
        return X


def _plain(array: Any, ndim: int) -> bool:
    """Whether scikit-learn's conversions, which take longer than a small fit, can be skipped."""
    return (
        type(array) is np.ndarray
        and (array.ndim, array.dtype.kind) == (ndim, "f")
        and array.size > 0
    )
