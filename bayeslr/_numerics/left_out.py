"""Predict each training row from all the others, without refitting.

Leaving out a row of leverage h turns its residual e into e / (1 - h). Both are written here as
the least-squares value plus what the prior adds, so that nothing cancels when h is close to 1.
"""

import math
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from .checks import Array
from .columns import Design
from .gram import is_safe
from .mixture import Mixture
from .products import matmul
from .students import Students, variance_factor

MANY = 300
"""From this many rows on, only a gross outlier moves the posterior of the ratio, so one value serves."""


class LeftOut:
    def __init__(self, mixture: Mixture, Phi: Design, t: Array, weights: Array) -> None:
        regression = mixture.regression
        if regression.count >= MANY and len(mixture.ratio) > 1:
            worst = np.max(weights * (t - Phi.times(mixture.mean)) ** 2)
            if worst < regression.spectrum.misfit(mixture.ratio[:1])[0] / 5:
                mixture = _at_typical_ratio(mixture)
        self.mixture, self.Phi, self.t = mixture, Phi, t
        self.counts = weights  # what each row takes from the degrees of freedom
        if regression.worth < 1:  # copies were discounted, so they leave together
            keys = [(row.tobytes(), t[n]) for n in range(len(t)) for row in Phi[n : n + 1] + 0.0]
            together = Counter[tuple[bytes, float]]()
            for key, weight in zip(keys, weights, strict=True):
                together[key] += weight
            weights = np.array([together[key] for key in keys])
        if regression.worth != 1:
            self.counts = np.sign(weights)
        self.weights = regression.worth * weights
        self.blocks = mixture.blocks(len(t), 4 * len(mixture.ratio))

    def moments(self) -> tuple[Array, Array, Array]:
        """Return each row's mean, and its standard deviations from the model and from the noise."""
        mean, model, noise = np.empty((3, len(self.t), 1))
        for rows in self.blocks:
            students, noises = self._predict(rows)
            mean[rows], factor = students.average(students.centre), variance_factor(students.dof)
            noise[rows] = factor * students.average(noises)
            within = factor * students.average(students.scale**2 - noises)
            model[rows] = within + students.average((students.centre - mean[rows]) ** 2)
        return mean[:, 0], np.sqrt(np.maximum(model[:, 0], 0)), np.sqrt(noise[:, 0])

    def predict(self) -> Iterator[tuple[slice, Students]]:
        self.Phi.require_unchanged()
        for rows in self.blocks:
            yield rows, self._predict(rows)[0]

    def _predict(self, rows: slice) -> tuple[Students, Array]:
        mixture, spectrum = self.mixture, self.mixture.regression.spectrum
        t, weight = self.t[rows], self.weights[rows]
        parts = mixture.resolve(self.Phi, rows, inside=bool(weight.all()))
        # The left singular vectors are parts.along / s; that division moves to the other factor.
        s, along, squares = spectrum.s[:, None], parts.along, parts.along**2
        shrunk = np.column_stack([np.ones(len(s)), 1 / (1 + s**2 / mixture.ratio)])
        leverages, fits = (
            matmul(squares, shrunk / s**2),
            matmul(along, shrunk * spectrum.z[:, None] / s),
        )
        leverage = parts.free + leverages[:, 0]
        slack, residual = 1 - weight * leverage, t - parts.offset - fits[:, 0]
        t, weight, relief = t[:, None], weight[:, None], leverages[:, 1:]

        # Where least squares fits a row, both are zero but for rounding error. That error partly
        # cancels the error in the prior's share, so drop it only where that share is tiny, or
        # where discounting has shown that no row is to spare.
        slack, residual = slack[:, None], residual[:, None]
        no_spare = mixture.regression.count <= len(s) and s[-1, 0] > 1e-6 * s[0, 0]
        real = ~((np.abs(slack) < 1e-9) & ~is_safe(relief) | no_spare & (weight > 0))
        slack = real * slack + weight * relief  # 1 - h, at each ratio
        error = (real * residual + fits[:, 1:]) / slack
        unseen = np.where(weight > 0, 0, parts.across[:, None])
        spread = 1 + (leverage[:, None] - relief + unseen / mixture.ratio) / slack
        probability, noise = mixture.probability[None], mixture.noise[None]
        dof: Any = mixture.dof
        if dof < math.inf and mixture.noise.any():
            # The row also told us about the noise and the ratio: take both back.
            before, dof = dof * noise, np.maximum(dof - self.counts[rows, None], 1)
            after = np.maximum(before - weight * slack * error**2, 1e-15 * before)
            noise = after / dof
            if len(mixture.ratio) > 1:
                log = np.log(probability) + mixture.dof / 2 * np.log(before)
                log = log - (np.log(slack) + dof * np.log(after)) / 2
                probability = np.exp(log - log.max(axis=1, keepdims=True))
                probability /= probability.sum(axis=1, keepdims=True)
        return Students(probability, t - error, np.sqrt(noise * spread), dof), noise


def _at_typical_ratio(mixture: Mixture) -> Mixture:
    """The one component whose effective number of parameters is the posterior mean of that."""
    spectrum, log_ratio = mixture.regression.spectrum, np.log(mixture.ratio)
    s2 = spectrum.s**2
    shrunk = (1 / (1 + s2[:, None] / mixture.ratio)).sum(axis=0)
    ratio = np.exp(np.interp(np.log([shrunk @ mixture.probability]), np.log(shrunk), log_ratio))
    return Mixture(
        mixture.regression, ratio, np.ones(1), spectrum.misfit(ratio) / mixture.dof, mixture.dof
    )
