"""Every problem's answers, against the library, over many seeds."""

import re
from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, stats

from bayeslr import Evidence, Gaussian, NormalGamma, Observations, equivalent_kernel, mackay
from bayeslr.teaching.problems import CHAPTER_OF, PROBLEMS, versions
from bayeslr.teaching.problems.problem import tex
from tools.exam.paper import choose, write_paper
from tools.ours import CHAPTERS

FLAT = 1e-12
STEP = 1e-5  # of a central difference, whose error is then about 1e-10


def fitted(Phi, t, alpha, beta):
    return Gaussian.isotropic(Phi.shape[1], alpha).condition(Observations(Phi, t), beta)


def derivative(function, at):
    return (function(at + STEP) - function(at - STEP)) / (2 * STEP)


# Each of these has the name of a problem, takes what it gives, and returns its answers.


def least_squares(Phi, t):
    data = Observations(Phi, t)
    return fitted(Phi, t, FLAT, 1).mean[1], Evidence(data).squared_error(FLAT, 1) / len(t)


def ridge(Phi, penalty, truth, noise):
    influence = np.array([fitted(Phi, unit, penalty, 1).mean[0] for unit in np.eye(3)])
    return influence @ Phi[:, 0] * truth - truth, noise * influence @ influence


def one_weight(Phi, t, m0, S0, beta):
    found = Gaussian([m0], [[S0]]).condition(Observations(Phi, t), beta)
    return found.cov[0, 0], found.mean[0]


one_more_point = one_weight


def posterior(Phi, t, alpha, beta):
    found = fitted(Phi, t, alpha, beta)
    return found.cov[0, 1], found.mean[1]


def prediction(m, S, beta, x):
    def at(x):
        return Gaussian(m, S).predict([1, x], beta)

    safest = optimize.brentq(lambda x: derivative(lambda u: at(u).std[0] ** 2, x), -9, 9)
    return at(x).mean[0], at(x).std[0] ** 2, safest


def kernel(Phi, t, alpha, beta, x):
    (k,) = equivalent_kernel(fitted(Phi, t, alpha, beta), [[1, x]], Phi, beta)
    return k[0], k.sum()


def two_models(Phi, t, alpha, beta):
    log = Evidence(Observations(Phi, t)).log([alpha, np.inf], beta)
    variance = Gaussian.isotropic(1, alpha).predict(Phi, beta).std[0] ** 2
    return variance, log[0] - log[1], stats.logistic.cdf(log[0] - log[1])


def energy(evidence, alpha, beta):
    return (
        beta * evidence.squared_error(alpha, beta) + alpha * evidence.squared_norm(alpha, beta)
    ) / 2


def log_evidence(Phi, t, alpha, beta):
    evidence = Evidence(Observations(Phi, t))
    return energy(evidence, alpha, beta), evidence.log(alpha, beta)


def reestimation(Phi, t, alpha, beta):
    with pytest.warns(RuntimeWarning, match="did not converge"):
        path = mackay(Observations(Phi, t), alpha, beta, max_steps=1, tol=1e-300)
    return Evidence(Observations(Phi, t)).gamma(alpha, beta), path.alpha[1], path.beta[1]


def envelope(Phi, t, alpha, beta):
    evidence = Evidence(Observations(Phi, t))
    return (
        derivative(lambda a: fitted(Phi, t, a, beta).mean[0], alpha),
        derivative(lambda a: energy(evidence, a, beta), alpha),
        derivative(lambda a: evidence.log(a, beta), alpha),
    )


def directions(gram, w_ml, alpha, beta):
    Phi = np.linalg.cholesky(gram).T
    gamma = Evidence(Observations(Phi, Phi @ w_ml)).gamma(alpha, beta)
    return gamma, fitted(Phi, Phi @ w_ml, alpha, beta).mean[0]


def unknown_noise(Phi, t, V0, a0, b0, x):
    belief = NormalGamma([0], [[V0]], a0, b0).condition(Observations(Phi, t))
    return belief.rate, belief.predict([x]).dof, belief.predict([x]).scale[0] ** 2


def left_out(Phi, t, alpha, beta, n):
    n = int(n)
    leverage = equivalent_kernel(fitted(Phi, t, alpha, beta), Phi, Phi, beta)[n, n]
    others = fitted(np.delete(Phi, n, 0), np.delete(t, n), alpha, beta)
    return leverage, t[n] - others.predict(Phi[n], beta).mean[0]


@pytest.mark.parametrize("name", PROBLEMS)
def test_the_answers_are_the_librarys(name):
    statements = set()
    for seed in range(60):
        problem = PROBLEMS[name](np.random.default_rng(seed))
        given = {key: np.array(value, dtype=float)[()] for key, value in problem.given.items()}
        answers = [float(part.answer) for part in problem.parts]
        assert_allclose(answers, globals()[name](**given), rtol=1e-7, atol=1e-8)
        for part in problem.parts:
            assert tex(part.answer) in part.steps[-1], "the working must end at the answer"
            assert not isinstance(part.answer, Fraction) or part.answer.denominator < 10_000
        statements.add(problem.statement)
    assert len(statements) > 45


@pytest.mark.parametrize("make", CHAPTER_OF, ids=PROBLEMS)
def test_each_problem_is_in_its_chapter(make):
    (chapter,) = (path for path in CHAPTERS if int(path.name[:2]) == CHAPTER_OF[make])
    assert rf"practise(\"{make.__name__}\")" in chapter.read_text("utf-8")


def test_a_paper_is_a_function_of_its_seed_and_is_not_on_the_web():
    published = {problem.statement for name in PROBLEMS for problem in versions(name)}
    papers = [[problem.statement for _, problem in choose(seed, set())] for seed in range(12)]
    assert papers[3] == [problem.statement for _, problem in choose(3, set())]
    assert len(set(map(tuple, papers))) == 12 and {len(paper) for paper in papers} == {7}
    assert not any(statement in published for paper in papers for statement in paper)


def test_a_paper_keeps_to_its_chapters_and_its_answers_to_themselves(tmp_path):
    titles = [title for title, _ in choose(1, {0, 3, 4})]
    assert titles == ["A prior with an opinion", "The posterior of a line", "One more point"]
    with pytest.raises(ValueError, match="have no problems"):
        choose(1, {0})
    write_paper(tmp_path, 5817, {3, 4})
    questions, answers = (
        (tmp_path / f"{name}.html").read_text() for name in ("questions", "answers")
    )
    assert (
        "Answer:" not in questions and "5817" not in questions and "Precisions add" not in questions
    )
    assert answers.count("Answer:") == 6 and "Precisions add" in answers
    total = sum(map(int, re.findall(r"\[(\d)\]</span>", questions)))
    assert f"There are {total} marks" in questions and total == answers.count('"marks">1<')
