"""Hold the JavaScript to bayeslr, for every number that a scene shows, on seeded random states."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import linalg, special, stats

from bayeslr import (
    Evidence,
    Gaussian,
    GaussianBasis,
    Observations,
    PolynomialBasis,
    SigmoidBasis,
    em,
    equivalent_kernel,
    integrate_evidence,
    mackay,
    maximize_evidence,
)
from benchmarks.scenes import SETTINGS, write_page

SHOW = """(element, patch) => {
  element.reset();
  Object.assign(element.state, patch);
  element.draw();
  const { posterior, ...shown } = element.shown;
  return [element.state, shown];
}"""


def close(found, expected, tolerance=1e-6):
    assert_allclose(np.array(found, dtype=float), expected, rtol=tolerance, atol=tolerance)


class Case:
    def __init__(self, seed, scene):
        self.rng = rng = np.random.default_rng(seed)
        self.x = rng.uniform(size=[2, 3, 5, 9, 20, 60][seed % 6])
        self.t = np.sin(6 * self.x + seed) + rng.uniform(0.05, 0.8) * rng.normal(size=len(self.x))
        self.alpha, self.beta = np.exp(rng.uniform([-3, 0], [3, 5])).tolist()
        self.basis = SETTINGS[scene].get("basis", PolynomialBasis(1))

    def show(self, element, **patch):
        points = [{"x": x, "t": t} for x, t in zip(self.x, self.t, strict=True)]
        patch = {"points": points, "alpha": self.alpha, "beta": self.beta} | patch
        self.state, shown = element.evaluate(SHOW, patch)
        return shown

    @property
    def data(self):
        return Observations(self.basis(self.x), self.t)

    def posterior(self, alpha=None):
        prior = Gaussian.isotropic(self.basis.n_features, alpha or self.alpha)
        return prior.condition(self.data, self.beta)

    def check_band(self, shown, xs, posterior=None, beta=None, tolerance=1e-6):
        p = (posterior or self.posterior()).predict(self.basis(xs), beta or self.beta)
        found = [shown["mean"], shown["modelStd"], shown["std"]]
        close(found, [p.mean, p.model_std, p.std], tolerance)

    def draws(self, n):
        posterior = self.posterior()
        u = np.array(self.state["normals"])[:n, : posterior.n_features]
        return posterior.mean + u @ linalg.sqrtm(posterior.cov)


def sketch(case, element):
    shown, fit, evidence = case.show(element), maximize_evidence(case.data), Evidence(case.data)
    close(
        [shown[name] for name in ("alpha", "beta", "gamma")], [fit.alpha, fit.beta, fit.gamma], 1e-4
    )
    case.check_band(shown, shown["xs"], fit.posterior, fit.beta, 1e-4)
    ratio = np.exp([*np.linspace(-12, 8, 120), shown["peak"]])
    beta = evidence.best_beta(ratio)
    close([*shown["profile"], shown["top"]], evidence.log(ratio * beta, beta))


def likelihood(case, element):
    w, Phi = case.rng.normal(size=5), case.basis(case.x)
    shown, sd = case.show(element, w=w.tolist()), case.beta**-0.5
    close(shown["parts"], (case.basis(shown["xs"]) * w).T)
    close(shown["curve"], case.basis(shown["xs"]) @ w)
    close([*shown["fitted"], shown["error"]], [*Phi @ w, np.sum((case.t - Phi @ w) ** 2) / 2])
    both = [
        stats.norm.logpdf(case.t, Phi @ v, sd).sum() for v in (w, np.linalg.lstsq(Phi, case.t)[0])
    ]
    close([shown["logLikelihood"], shown["highest"]], both)


def sequential(case, element):
    shown, posterior = case.show(element), case.posterior()
    close([shown["mean"], shown["std"]], [posterior.mean, posterior.std])
    close(shown["lines"], case.draws(6) @ case.basis([-1, 1]).T)
    close(shown["chosen"], posterior.mean + linalg.sqrtm(posterior.cov) @ case.state["offset"])


def prediction(case, element):
    width, at, centers = case.rng.uniform(0.02, 0.5), case.rng.uniform(), case.basis.centers
    bases = {"bumps": GaussianBasis(centers, width), "steps": SigmoidBasis(centers, width)}
    for kind, case.basis in (bases | {"powers": PolynomialBasis(8)}).items():
        shown = case.show(element, kind=kind, width=width, at=at)
        case.check_band(shown, shown["xs"])
        case.check_band(shown["here"], [at])
        close(shown["curves"], case.draws(4) @ case.basis(shown["xs"]).T)
        others = case.basis([*shown["xs"], *case.x])
        kernel = equivalent_kernel(case.posterior(), case.basis(at), others, case.beta)[0]
        close(shown["kernel"] + shown["counts"], kernel)


def comparison(case, element):
    shown, scores, fits = case.show(element), [], []
    for case.basis in map(PolynomialBasis, range(10)):
        scores.append(Evidence(case.data).log(case.alpha, case.beta))
        fitted = case.basis(case.x) @ case.posterior().mean
        fits.append(stats.norm.logpdf(case.t, fitted, case.beta**-0.5).sum())
    close([shown["evidence"], shown["fit"]], [scores, fits])
    close(
        [shown["degree"], shown["probability"]], [np.argmax(scores), special.softmax(scores).max()]
    )
    case.basis = PolynomialBasis(shown["degree"])
    case.check_band(shown, shown["xs"])


def surface(case, element):
    at = case.alpha, case.beta
    shown, evidence = case.show(element, spot=np.log(at).tolist()), Evidence(case.data)
    case.check_band(shown, shown["xs"])
    close([shown["gamma"], shown["evidence"]], [evidence.gamma(*at), evidence.log(*at)])
    best = maximize_evidence(case.data)
    close(shown["peak"], np.log([best.alpha, best.beta]), 1e-4)
    assert shown["summit"] == pytest.approx(best.log_evidence, abs=0.01)
    for drop, regions in zip([32, 16, 8, 4, 2, 1, 0.25], shown["contours"], strict=True):
        outline = np.concatenate([region for region in regions if region])
        close(evidence.log(*np.exp(outline).T), shown["summit"] - drop, 1e-4)
    for method in mackay, em:
        path, found = method(case.data, *at, tol=1e-300, max_steps=8), shown[method.__name__][:9]
        expected = np.log([path.alpha, path.beta]).T
        n = min(len(found), len(expected))
        assert n > 2
        close(found[:n], expected[:n], 1e-5)


def envelope(case, element):
    pull, Phi, h = case.rng.normal(size=2), case.basis(case.x), 1e-5 * case.alpha
    shown, mean = case.show(element, pull=pull.tolist()), case.posterior().mean

    def terms(w, alpha=case.alpha):
        return np.array([case.beta * np.sum((case.t - Phi @ w) ** 2), alpha * w @ w]) / 2

    close(shown["w"], mean + pull)
    above, below = (terms(case.posterior(case.alpha + d).mean + pull) for d in (h, -h))
    close(shown["hidden"], (above - below) / (2 * h), 1e-4)
    close(shown["refitted"], [terms(case.posterior(a).mean, a).sum() for a in shown["alphas"]])
    close(shown["frozen"], [terms(mean + pull, a).sum() for a in (0, case.alpha, 40)])
    close(shown["path"], [case.posterior(20 * np.exp(u)).mean for u in np.linspace(-7, 7, 50)])
    close(shown["curves"], [mean, mean + pull] @ case.basis(shown["xs"]).T)


def directions(case, element):
    shown, evidence = case.show(element), Evidence(case.data)
    case.check_band(shown, shown["xs"])
    eigenvalues = evidence.eigenvalues(case.beta)
    close(shown["factors"], eigenvalues / (eigenvalues + case.alpha))
    close(shown["evidence"], evidence.log(case.alpha, case.beta))
    vectors = np.linalg.svd(case.basis(case.x), full_matrices=False)[2]
    close(np.abs(shown["curves"])[: len(vectors)], np.abs(vectors @ case.basis(shown["xs"]).T))


def integrated(case, element):
    shown, plug_in, fit = (
        case.show(element),
        maximize_evidence(case.data),
        integrate_evidence(case.data),
    )
    case.check_band(shown["plugIn"], shown["xs"], plug_in.posterior, plug_in.beta, 1e-4)
    close(shown["sd"], plug_in.beta**-0.5, 1e-4)
    close([shown["low"], shown["high"]], fit.predict(case.basis(shown["xs"])).interval(0.95), 1e-3)
    close(shown["density"], fit.noise.pdf(shown["sds"]), 1e-2)


def gaussian(case, element):
    angle, sizes, at = case.rng.uniform(0, 7), case.rng.uniform(0.2, 2, 2), case.rng.normal()
    shown = case.show(element, angle=angle, sizes=sizes.tolist(), at=at)
    root = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]]) * sizes
    joint = Gaussian([0, 0], root @ root.T)
    given = joint.condition(Observations([1, 0], at), np.inf)
    close(
        [*shown["cov"], shown["mean"], shown["sd"]],
        [*joint.cov.flat[[0, 1, 3]], given.mean[1], given.std[1]],
    )
    for name, belief in ("before", joint), ("after", given):
        close(shown[name], stats.norm.pdf(shown["vs"], belief.mean[1], belief.std[1]))
    close(element.evaluate("e => (e.reset(), e.draw(), e.shown.cov)"), [2, 1, 1.5])


def contest(case, element):
    picks = case.x[:15]
    shown = case.show(element, picks=picks.tolist(), game=int(case.rng.integers(99)))
    xs, w = np.array(shown["xs"]), np.array(shown["hidden"][:10]) / case.alpha**0.5
    assert stats.kstest(np.ravel(shown["dice"]), "norm").pvalue > 1e-4
    close(shown["truth"], case.basis(xs) @ w)
    case.x, case.t, noise = np.empty(0), np.empty(0), np.array(shown["noise"]) / case.beta**0.5
    for n in range(len(picks)):
        belief = case.posterior()
        guess = case.basis(xs) @ (belief.mean + linalg.sqrtm(belief.cov) @ shown["dice"][n][:10])
        case.x = np.append(case.x, xs[guess.argmax()])
        case.t = case.basis(case.x) @ w + noise[: n + 1]
    close(shown["guess"], guess)
    for player, inputs in zip(shown["players"], [picks, case.x], strict=True):
        case.x = inputs
        case.t = case.basis(case.x) @ w + noise[: len(picks)]
        close(player["total"], case.t.sum())
        case.check_band(player, xs)


@pytest.mark.filterwarnings("ignore::bayeslr.ConvergenceWarning")
@pytest.mark.parametrize("scene", SETTINGS)
def test_every_number_agrees_with_the_library(visit, tmp_path, scene):
    element = visit(write_page(tmp_path, [scene])).locator("bayeslr-playground")
    for seed in range(18):
        globals()[scene](Case(seed, scene), element)
