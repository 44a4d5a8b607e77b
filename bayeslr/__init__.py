"""Bayesian linear regression and the evidence approximation (PRML chapter 3).

Throughout, alpha is the precision of the weights and beta the precision of the noise.
"""

from . import datasets
from .ard import ARDFit, fit_ard
from .bases import FourierBasis, GaussianBasis, PolynomialBasis, SigmoidBasis
from .evidence import Evidence
from .gaussian import Gaussian
from .iteration import ConvergenceWarning, Path, em, mackay
from .kernel import equivalent_kernel
from .normal_gamma import NormalGamma
from .observations import Observations
from .optimize import EvidenceFit, Peak, UnidentifiedError, maximize_evidence
from .prediction import Prediction, StudentPrediction
from .stream import one_step_ahead

__version__ = "0.1.0"

__all__ = [
    "ARDFit",
    "ConvergenceWarning",
    "Evidence",
    "EvidenceFit",
    "FourierBasis",
    "Gaussian",
    "GaussianBasis",
    "NormalGamma",
    "Observations",
    "Path",
    "Peak",
    "PolynomialBasis",
    "Prediction",
    "SigmoidBasis",
    "StudentPrediction",
    "UnidentifiedError",
    "datasets",
    "em",
    "equivalent_kernel",
    "fit_ard",
    "mackay",
    "maximize_evidence",
    "one_step_ahead",
]
