"""Independent answers to test against: dense textbook formulas, in float64 and in 80 digits."""

import mpmath as mp
import numpy as np
from scipy import stats

X = np.arange(5.0)
PHI = np.column_stack([np.ones(5), X])
T = np.array([1.1, 2.9, 5.2, 6.8, 9.1])

SHAPES = [(1, 1), (1, 4), (3, 3), (4, 3), (5, 9), (40, 6), (30, 30), (31, 300), (3000, 12)]


def problem(seed, N, M, noise=0.5):
    rng = np.random.default_rng(seed)
    Phi = rng.normal(size=(N, M))
    return Phi, Phi @ rng.normal(size=M) + noise * rng.normal(size=N)


def dense_prior(seed, M):
    rng = np.random.default_rng(seed)
    root = rng.normal(size=(M, M))
    return rng.normal(size=M), root @ root.T / M + np.eye(M)


def posterior(m0, S0, Phi, t, beta):
    S = np.linalg.inv(np.linalg.inv(S0) + beta * Phi.T @ Phi)
    return S @ (np.linalg.solve(S0, m0) + beta * Phi.T @ t), S


def posterior_by_gain(m0, S0, Phi, t, beta):
    """The N x N form, which also holds for a singular S0 and for beta = inf."""
    gain = S0 @ Phi.T @ np.linalg.inv(np.eye(len(t)) / beta + Phi @ S0 @ Phi.T)
    return m0 + gain @ (t - Phi @ m0), S0 - gain @ Phi @ S0


def log_marginal(m0, S0, Phi, t, beta):
    cov = np.eye(len(t)) / beta + Phi @ S0 @ Phi.T
    return stats.multivariate_normal(
        Phi @ m0, stats.Covariance.from_cholesky(np.linalg.cholesky(cov))
    ).logpdf(t)


def log_evidence(Phi, t, alpha, beta):
    M = Phi.shape[1]
    return log_marginal(np.zeros(M), np.eye(M) / alpha, Phi, t, beta)


def exact(Phi, t, alpha, beta):
    """The posterior mean and the log evidence (PRML 3.86), in 80-digit arithmetic."""
    with mp.workdps(80):
        P, y, (N, M) = mp.matrix(Phi.tolist()), mp.matrix(t.tolist()), Phi.shape
        alpha, beta = mp.mpf(alpha), mp.mpf(beta)
        A = alpha * mp.eye(M) + beta * P.T * P
        m = mp.lu_solve(A, beta * P.T * y)
        energy = beta * mp.norm(y - P * m) ** 2 + alpha * mp.norm(m) ** 2
        log = M * mp.log(alpha) + N * mp.log(beta / (2 * mp.pi)) - energy - mp.log(mp.det(A))
        return np.array([float(v) for v in m]), float(log / 2)


def profile(Phi, t):
    """The log evidence at the best beta along a fine grid of alpha / beta, from the N x N Gaussian."""
    K, N = Phi @ Phi.T, len(t)
    C = np.eye(N) + K / (np.trace(K) * np.logspace(-9, 7, 800))[:, None, None]
    Q = np.linalg.solve(C, t[:, None])[..., 0] @ t
    return -(N * np.log(2 * np.pi * Q / N) + N + np.linalg.slogdet(C)[1]) / 2
