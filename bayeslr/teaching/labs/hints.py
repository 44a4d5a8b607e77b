"""What to tell a student who has made a known mistake, and where to send them."""

from typing import NamedTuple


class Section(NamedTuple):
    chapter: int
    heading: str

    def __str__(self) -> str:
        return f'Reread "{self.heading}" in chapter {self.chapter}.'


class Hint(NamedTuple):
    text: str
    section: Section

    def __str__(self) -> str:
        return f"{self.text} {self.section}"


BASES = Section(1, "Linear in the weights")
SQUARE = Section(3, "Completing the square")
ISOTROPIC = Section(3, "The prior that we shall mostly use")
UPDATE = Section(4, "Today's posterior is tomorrow's prior")
PREDICTIVE = Section(5, "Average over everything you do not know")
MODELS = Section(6, "Bayes' theorem, one level up")
ENERGY = Section(7, "Complete the square")
INTEGRAL = Section(7, "Do the integral")
ALGORITHM = Section(7, "The algorithm")
NOISE = Section(9, "Dividing by the right number")
INTERCEPT = Section(10, "The intercept has a prior it should not have")
COVERAGE = Section(13, "Your own data")
HELD_OUT = Section(13, "Penguins: which inputs?")

HINTS = {
    "no constant": Hint("The column of ones is missing; it comes first.", BASES),
    "no factor two": Hint("The exponent's denominator is 2 * width**2.", BASES),
    "no identity": Hint(
        "You added alpha to every entry of the matrix. It belongs on the diagonal only: "
        "multiply it by the identity matrix.",
        ISOTROPIC,
    ),
    "mean without beta": Hint("The posterior mean is missing its factor of beta.", ISOTROPIC),
    "precision returned": Hint(
        "You returned the precision; the covariance is its inverse.", SQUARE
    ),
    "prior mean dropped": Hint(
        "The prior mean is missing from the posterior mean. Equation 3.53 holds only when it is "
        "zero; use 3.50.",
        SQUARE,
    ),
    "covariance added": Hint("Precisions add, so the prior covariance must be inverted.", SQUARE),
    "inner product": Hint(
        "For a 1-D array, phi @ phi.T is a single number. You need the outer product.", UPDATE
    ),
    "no noise": Hint(
        "The predictive variance is missing the noise, 1/beta: you have the uncertainty about "
        "the curve alone.",
        PREDICTIVE,
    ),
    "precision as variance": Hint("The noise variance is 1/beta, not beta.", PREDICTIVE),
    "sd returned": Hint("You returned the standard deviation, not the variance.", PREDICTIVE),
    "peeking": Hint("Each point must be predicted before it is used to update.", UPDATE),
    "no halves": Hint("Both terms of E carry a factor of one half.", ENERGY),
    "M for N": Hint("The last term of the log evidence is N ln 2 pi, not M ln 2 pi.", INTEGRAL),
    "determinant sign": Hint(
        "The log-determinant has the wrong sign: minus for the precision A, plus for the "
        "covariance.",
        INTEGRAL,
    ),
    "energy dropped": Hint("E(m_N) is constant in w, but it must stay in the evidence.", INTEGRAL),
    "underflow": Hint(
        "The evidences underflow to zero. Subtract the largest log evidence before you "
        "exponentiate.",
        MODELS,
    ),
    "logs normalised": Hint("Normalise the evidences, not their logarithms.", MODELS),
    "eigenvalues without beta": Hint(
        "Your eigenvalues are taken without beta. They are those of beta * Phi.T @ Phi.", ALGORITHM
    ),
    "unsquared norm": Hint(
        "You used the norm of the mean, unsquared. It must be the squared norm, m @ m.",
        Section(7, "A slip that converges"),
    ),
    "N for N - gamma": Hint("The noise estimate divides by N - gamma, not by N.", NOISE),
    "variance returned": Hint("Equation 3.95 gives 1/beta; return beta itself.", ALGORITHM),
    "one pass": Hint("You stopped after one update. Repeat until nothing changes.", ALGORITHM),
    "test statistics": Hint(
        "You scaled the test rows by their own mean and spread. Use the training rows' for both.",
        HELD_OUT,
    ),
    "sample sd": Hint("Use np.std as it stands, which divides by N.", HELD_OUT),
    "penalised intercept": Hint(
        "The intercept shares alpha. Build the data with Observations.with_intercept.", INTERCEPT
    ),
    "variance for sd": Hint("You returned the variance, not the standard deviation.", PREDICTIVE),
    "fixed level": Hint("1.96 suits only 95%. Work the quantile out from the level.", COVERAGE),
    "no axis": Hint("Each column needs its own mean and spread: pass axis=0.", HELD_OUT),
    "one-sided": Hint("A central 90% interval leaves 5% in each tail, not 10%.", COVERAGE),
}
