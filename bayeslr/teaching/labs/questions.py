"""The labs' questions: a random problem for each, and its answer with or without a mistake."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy import special, stats

from ..._numerics.checks import Array
from ...bases import GaussianBasis
from ...observations import Observations
from ...optimize import maximize_evidence
from . import hints

Problem = tuple[Any, ...]


@dataclass(frozen=True)
class Question:
    problem: Callable[[Generator], Problem]
    answer: Callable[..., Any]  # takes the problem, and the name of a mistake or ""
    mistakes: tuple[str, ...]
    section: hints.Section
    may_use_library: bool = False


QUESTIONS: dict[str, Question] = {}


def question(
    problem: Callable[[Generator], Problem], section: hints.Section, *mistakes: str, **options: bool
) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Register the decorated answer under its own name."""

    def register(answer: Callable[..., Any]) -> Callable[..., Any]:
        QUESTIONS[answer.__name__] = Question(problem, answer, mistakes, section, **options)
        return answer

    return register


def data(rng: Generator) -> Problem:
    N, M = rng.integers(12, 20), rng.integers(3, 7)
    Phi = rng.normal(size=(N, M))
    return Phi, Phi @ (rng.uniform(1, 3, M) * rng.choice([-1, 1], M)) + rng.normal(0, 0.5, N)


def model(rng: Generator) -> Problem:
    return *data(rng), rng.uniform(1.5, 4), rng.uniform(2, 9)


def slow_to_converge(rng: Generator) -> Problem:
    x = np.linspace(0, 1, 12) + rng.normal(0, 0.02, 12)
    t = 2 * np.sin(2 * np.pi * x) + rng.normal(0, 0.5, 12)
    return GaussianBasis(np.linspace(0, 1, 9), 0.1)(x), t, rng.uniform(30, 60), rng.uniform(2, 9)


def belief_and_data(rng: Generator) -> Problem:
    Phi, t, _, beta = model(rng)
    root = rng.normal(size=(Phi.shape[1], 20))
    return rng.normal(size=len(root)), root @ root.T / 40, Phi, t, beta


def belief_and_point(rng: Generator) -> Problem:
    m, S, Phi, t, beta = belief_and_data(rng)
    return m, S, Phi[0], t[0], beta


def belief_and_inputs(rng: Generator) -> Problem:
    m, S, Phi, _, beta = belief_and_data(rng)
    return m, S, Phi, beta


def study(rng: Generator) -> Problem:
    X, t = data(rng)
    return X, t + 50, rng.normal(1, 2, (7, X.shape[1]))


@question(
    lambda rng: (rng.uniform(size=8), rng.uniform(size=rng.integers(2, 6)), rng.uniform(0.1, 0.3)),
    hints.BASES,
    "no constant",
    "no factor two",
)
def design_matrix(x: Array, centers: Array, width: float, mistake: str) -> Array:
    width /= 2**0.5 if mistake == "no factor two" else 1
    return GaussianBasis(centers, width, bias=mistake != "no constant")(x)


@question(model, hints.ISOTROPIC, "no identity", "mean without beta", "precision returned")
def posterior(Phi: Array, t: Array, alpha: float, beta: float, mistake: str) -> Problem:
    A = alpha * (1 if mistake == "no identity" else np.eye(Phi.shape[1])) + beta * Phi.T @ Phi
    m = np.linalg.solve(A, Phi.T @ t) * (1 if mistake == "mean without beta" else beta)
    return m, A if mistake == "precision returned" else np.linalg.inv(A)


@question(belief_and_data, hints.SQUARE, "prior mean dropped", "covariance added")
def general_posterior(
    m0: Array, S0: Array, Phi: Array, t: Array, beta: float, mistake: str
) -> Problem:
    before = S0 if mistake == "covariance added" else np.linalg.inv(S0)
    S = np.linalg.inv(
        before + beta * (np.sum(Phi**2) if mistake == "inner product" else Phi.T @ Phi)
    )
    return S @ (before @ m0 * (mistake != "prior mean dropped") + beta * Phi.T @ t), S


@question(belief_and_point, hints.UPDATE, "prior mean dropped", "inner product")
def update(m: Array, S: Array, phi: Array, t: float, beta: float, mistake: str) -> Problem:
    return general_posterior(m, S, phi[None], np.array([t]), beta, mistake)


@question(belief_and_inputs, hints.PREDICTIVE, "no noise", "precision as variance", "sd returned")
def predict(m: Array, S: Array, Phi: Array, beta: float, mistake: str) -> Problem:
    noise = {"no noise": 0, "precision as variance": beta}.get(mistake, 1 / beta)
    variance = noise + np.sum(Phi @ S * Phi, axis=-1)
    return Phi @ m, variance ** (0.5 if mistake == "sd returned" else 1)


@question(model, hints.UPDATE, "peeking", "no noise")
def forecast_score(Phi: Array, t: Array, alpha: float, beta: float, mistake: str) -> float:
    total = 0.0
    for n in range(len(t)):
        seen = n + (mistake == "peeking")
        m, S = posterior(Phi[:seen], t[:seen], alpha, beta, "")
        mean, variance = predict(m, S, Phi[n], beta, mistake)
        total += stats.norm.logpdf(t[n], mean, variance**0.5)
    return total


def size(m: Array, mistake: str) -> Array:
    return (m @ m) ** (0.5 if mistake == "unsquared norm" else 1)


@question(model, hints.ENERGY, "no halves", "unsquared norm", "no identity")
def energy(Phi: Array, t: Array, alpha: float, beta: float, mistake: str) -> float:
    m, _ = posterior(Phi, t, alpha, beta, mistake)
    twice = beta * np.sum((t - Phi @ m) ** 2) + alpha * size(m, mistake)
    return twice if mistake == "no halves" else twice / 2


@question(model, hints.INTEGRAL, "M for N", "determinant sign", "energy dropped", "no identity")
def log_evidence(Phi: Array, t: Array, alpha: float, beta: float, mistake: str) -> float:
    (N, M), (_, S) = Phi.shape, posterior(Phi, t, alpha, beta, mistake)
    volume = np.linalg.slogdet(S)[1] * (-1 if mistake == "determinant sign" else 1)
    constant = (M if mistake == "M for N" else N) * np.log(2 * np.pi)
    E = energy(Phi, t, alpha, beta, mistake) * (mistake != "energy dropped")
    return (M * np.log(alpha) + N * np.log(beta) + volume - constant) / 2 - E


@question(lambda rng: (rng.normal(-2000, 2, 6),), hints.MODELS, "underflow", "logs normalised")
def model_probabilities(log_evidences: Array, mistake: str) -> Array:
    if mistake:
        values = np.exp(log_evidences) if mistake == "underflow" else log_evidences
        return values / values.sum()
    return special.softmax(log_evidences)


@question(lambda rng: (data(rng)[0], *model(rng)[2:]), hints.ALGORITHM, "eigenvalues without beta")
def effective_parameters(Phi: Array, alpha: float, beta: float, mistake: str) -> float:
    lam = np.linalg.eigvalsh(Phi.T @ Phi) * (1 if mistake == "eigenvalues without beta" else beta)
    return np.sum(lam / (alpha + lam))


SLIPS = "unsquared norm", "eigenvalues without beta", "N for N - gamma", "no identity"


@question(model, hints.ALGORITHM, *SLIPS, "variance returned")
def mackay_step(Phi: Array, t: Array, alpha: float, beta: float, mistake: str) -> Problem:
    m, _ = posterior(Phi, t, alpha, beta, mistake)
    gamma = effective_parameters(Phi, alpha, beta, mistake)
    beta = (len(t) - gamma * (mistake != "N for N - gamma")) / np.sum((t - Phi @ m) ** 2)
    return gamma / size(m, mistake), 1 / beta if mistake == "variance returned" else beta


@question(slow_to_converge, hints.ALGORITHM, *SLIPS, "one pass")
def reestimate(Phi: Array, t: Array, alpha: float, beta: float, mistake: str) -> Problem:
    for _ in range(1 if mistake == "one pass" else 100):
        alpha, beta = mackay_step(Phi, t, alpha, beta, mistake)
    return alpha, beta


@question(lambda rng: study(rng)[::2], hints.HELD_OUT, "test statistics", "sample sd", "no axis")
def standardise(train: Array, test: Array, mistake: str) -> Problem:
    guides = train, test if mistake == "test statistics" else train
    axis, ddof = None if mistake == "no axis" else 0, int(mistake == "sample sd")
    return tuple(
        (X - by.mean(axis)) / by.std(axis, ddof=ddof)
        for X, by in zip((train, test), guides, strict=True)
    )


@question(
    study,
    hints.INTERCEPT,
    "penalised intercept",
    "no noise",
    "variance for sd",
    may_use_library=True,
)
def fit_and_predict(X: Array, t: Array, X_new: Array, mistake: str) -> Problem:
    free = mistake != "penalised intercept"
    fit = maximize_evidence(Observations.with_intercept(X, t), free_intercept=free)
    p = fit.predict(np.column_stack([np.ones(len(X_new)), X_new]))
    return p.mean, {"no noise": p.model_std, "variance for sd": p.std**2}.get(mistake, p.std)


@question(
    lambda rng: (*rng.uniform(1, 2, (2, 400)), rng.normal(1, 2, 400), rng.uniform(0.6, 0.95)),
    hints.COVERAGE,
    "one-sided",
    "fixed level",
)
def coverage(mean: Array, sd: Array, t: Array, level: float, mistake: str) -> np.floating:
    z = stats.norm.ppf(level if mistake == "one-sided" else (1 + level) / 2)
    return np.mean(np.abs(t - mean) < (1.96 if mistake == "fixed level" else z) * sd)
