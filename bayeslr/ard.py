"""Automatic relevance determination: one prior precision for each weight."""

import math
import warnings
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._numerics.ard_search import FLOOR, Problem, search
from ._numerics.checks import Array, frozen, positive, whole_number
from ._numerics.forms import Independent, squeeze
from ._numerics.intercept import Regression
from ._numerics.products import column_norms
from .gaussian import Gaussian
from .iteration import ConvergenceWarning
from .observations import Observations, require_observations
from .optimize import UnidentifiedError, require_fittable
from .prediction import Prediction, brief

TROUBLE = {
    "saturated": (
        "ARD kept a column for every observation, so it is fitting the noise and its error bars "
        "are too narrow; raise penalty, or pass beta if the noise is known"
    ),
    "stalled": "ARD did not converge: the kept columns are too nearly collinear to go further",
    "out of rounds": "ARD did not converge; raise max_rounds",
}


@dataclass(frozen=True, eq=False, repr=False)
class ARDFit:
    """The result of `fit_ard`.

    Attributes
    ----------
    alpha : ndarray, shape (M,)
        Each weight's prior precision: infinite for a pruned column, 0 for a free intercept.
    beta : float
        The noise precision; infinite if the kept columns fit the targets exactly.
    log_evidence : float
        The log evidence at these precisions, without any penalty.
    posterior : Gaussian
        The posterior over all M weights. Pruned weights are exactly zero.
    penalty : float
        The log evidence that each kept column had to earn.
    converged : bool
        Whether no change to one precision could still raise the penalised evidence.
    message : str
        Why the search stopped.
    """

    alpha: Array
    beta: float
    log_evidence: float
    posterior: Gaussian
    penalty: float
    converged: bool
    message: str

    @property
    def kept(self) -> NDArray[np.intp]:
        """The indices of the columns that were not pruned, in increasing order."""
        return np.flatnonzero(np.isfinite(self.alpha))

    def predict(self, Phi: ArrayLike) -> Prediction:
        """The predictive distribution at each row of `Phi`, which has all M columns."""
        return self.posterior.predict(Phi, self.beta)

    def __repr__(self) -> str:
        return (
            f"ARDFit(kept={brief(self.kept)} of {len(self.alpha)} columns, beta={self.beta:.4g}, "
            f"log_evidence={self.log_evidence:.5g})"
        ) + ("" if self.message == "converged" else f"\n  {self.message}")


def fit_ard(
    data: Observations,
    *,
    beta: float | None = None,
    penalty: float | None = None,
    free_intercept: bool = False,
    max_rounds: int = 5000,
) -> ARDFit:
    r"""Maximise the evidence with a precision :math:`\alpha_j` for each weight (PRML 7.2).

    This is Tipping and Faul's fast marginal-likelihood algorithm, with several columns
    added, deleted or re-estimated in each round. It starts from the empty model and reaches
    a local maximum. The result does not depend on the units of any column or of the targets.

    With at least as many columns as observations, the plain evidence can go on adding columns
    until they reproduce the noise. By default, if it keeps more than N/2 of them, the search
    starts again with a `penalty` of ln M, and the result says so.

    Parameters
    ----------
    data : Observations
    beta : float, optional
        The noise precision, if it is known. By default it is estimated.
    penalty : float, optional
        Log evidence that a column must earn to be kept: the log prior odds against it.
        ``np.log(M)`` suits a search for a few relevant columns among M. Pass 0 to maximise
        the plain evidence whatever happens; that search goes no further than N columns.
    free_intercept : bool, default False
        Give the weight of column 0 a flat prior, so that it is always kept.
    max_rounds : int, default 5000

    Returns
    -------
    ARDFit

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> Phi = rng.normal(size=(50, 200))
    >>> t = 2 * Phi[:, 3] - Phi[:, 70] + rng.normal(0, 0.1, 50)
    >>> fit_ard(Observations(Phi, t)).kept
    array([ 3, 70])
    """
    require_observations(data)
    rest = Regression.of(data.factor, data.count, free_intercept)
    require_fittable(rest, data)
    beta = None if beta is None else positive("beta", beta)
    guarded = penalty is None and beta is None and rest.n_features >= rest.count
    penalty = 0.0 if penalty is None or penalty == 0 else positive("penalty", penalty)
    max_rounds = whole_number("max_rounds", max_rounds, least=1)

    norms = column_norms(rest.rows)
    unit = rest.rows / np.where(norms > 0, norms, 1)
    size = float(norms[-1])  # of t
    if beta is None and size and rest.count <= 1:
        raise UnidentifiedError("the evidence cannot separate alpha from beta with 1 sample")
    t_squared = (size or 1) ** 2  # the search measures variances in this unit
    problem = Problem(unit[:, :-1], unit[:, -1], rest.count, beta and beta * t_squared)
    model, outcome = search(problem, penalty, max_rounds, rest.count / 2 if guarded else math.inf)
    note = ""
    if guarded and outcome == "saturated":
        penalty = math.log(rest.n_features)
        model, outcome = search(problem, penalty, max_rounds)
        note = f" with a penalty of ln M = {penalty:.3g} a column; without one it fitted the noise"
    if outcome != "converged":
        warnings.warn(TROUBLE[outcome], ConvergenceWarning, stacklevel=2)

    def prior_with(variance: Array) -> Independent:
        return Independent(
            rest.n_features, model.kept, np.sqrt(variance) * size / norms[model.kept]
        )

    log_evidence = -math.inf
    if beta is None and model.residual @ model.residual < FLOOR:  # perhaps an exact fit
        prior, noise = prior_with(model.mean**2), math.inf
        log_evidence = Gaussian.of(prior).log_evidence(
            Observations.from_factor(rest.rows, rest.count), noise
        )
    if log_evidence == -math.inf:
        prior = prior_with(model.v[model.kept] / model.beta)
        noise = beta or float(model.beta) / t_squared
        log_evidence = model.log_evidence - rest.count / 2 * math.log(2 * math.pi * t_squared)

    alpha = np.full(rest.n_features, np.inf)
    alpha[model.kept] = prior.std**-2
    return ARDFit(
        frozen(rest.restore_precisions(alpha)),
        noise,
        float(log_evidence + rest.log_evidence_offset),
        Gaussian.of(rest.restore(squeeze(prior, rest.rows, noise), noise)),
        penalty,
        outcome == "converged",
        TROUBLE.get(outcome, outcome + note),
    )
