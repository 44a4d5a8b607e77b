"""The pages and labs that come with the book. Only these are held to its house style.

An instructor's own are not listed here. They need only to run.
"""

from .execution import ROOT

CHAPTERS = [
    ROOT / "chapters" / f"{name}.ipynb"
    for name in (
        "00_toolkit",
        "01_likelihood",
        "02_regularisation",
        "03_posterior",
        "04_sequential",
        "05_prediction",
        "06_model_comparison",
        "07_evidence",
        "08_is_3_77_wrong",
        "09_effective_parameters",
        "10_failures",
        "11_full_bayes",
        "12_ard",
        "13_real_data",
        "14_choosing_the_basis",
        "15_using_the_uncertainty",
        "16_beyond_fixed_bases",
        "17_wrong_noise",
        "18_coefficients",
        "19_your_own_data",
    )
]
REFERENCE = "index", "notation", "formulas", "prml_index", "glossary", "bibliography"
MANUAL = "students", "library", "performance", "api"
FOR_INSTRUCTORS = "docs/instructors", "docs/course"  # the students' copy leaves these out

PAGES = [
    *(f"chapters/{path.stem}" for path in CHAPTERS),
    *(f"chapters/{name}" for name in REFERENCE),
    *(f"docs/{name}" for name in MANUAL),
    *FOR_INSTRUCTORS,
]
LABS = "1_posterior", "2_sequential", "3_evidence", "4_reestimation", "5_real_data", "6_basis"
