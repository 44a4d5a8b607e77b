"""The labs' checks: each model answer passes, and each known mistake draws its own hint."""

import json
import re

import nbformat
import numpy as np
import pytest
import reference

from bayeslr import Evidence, Gaussian, Observations
from bayeslr.teaching.labs import check, checking
from tools import ours
from tools.execution import ROOT, code_cells, read
from tools.labs.handouts import write_handouts
from tools.labs.source import SOURCE, Lab, read_labs

LABS = {name: Lab(SOURCE / name / f"{name}.ipynb") for name in ours.LABS}
KEYS = {key.name: key for lab in LABS.values() for key in lab.keys}


def solution(name, old="", new=""):
    """A model answer, as a student might have altered it."""
    (lab,) = [lab for lab in LABS.values() if name in [key.name for key in lab.keys]]
    source = "\n".join(c.source for c in code_cells(lab.source) if "BEGIN SOLUTION" in c.source)
    assert old in source
    names = {}
    exec(lab.setup.replace("use_style()", "") + source.replace(old, new), names)
    return names[name]


def verdict(name, function):
    return KEYS[name].judge(KEYS[name].attempt(function))


@pytest.mark.parametrize("name", KEYS)
def test_the_answer_passes_a_hard_coded_one_does_not_and_no_two_mistakes_look_alike(name):
    key, right = KEYS[name], solution(name)
    assert verdict(name, right).right
    first = tuple(map(np.array, key.right[0]))
    assert not verdict(name, lambda *_: first).right
    for hint, wrong in key.mistakes.items():
        assert hint in key.judge([{"values": values, "kinds": []} for values in wrong]).message


def left_out_by_refitting(Phi, t, alpha, beta):
    prior, rows = Gaussian.isotropic(Phi.shape[1], alpha), np.arange(len(t))
    each = [
        prior.condition(Observations(Phi, t, rows != n), beta).predict(Phi[n], beta) for n in rows
    ]
    return np.concatenate([p.mean for p in each]), np.concatenate([p.std**2 for p in each])


def test_the_answers_agree_with_independent_ones():
    for name in "log_evidence", "forecast_score":
        assert verdict(name, reference.log_evidence).right
    assert verdict("general_posterior", reference.posterior_by_gain).right
    Phi, t, alpha, beta = problem = [np.array(part) for part in KEYS["left_out"].problems[0]]
    assert np.allclose(left_out_by_refitting(*problem), KEYS["left_out"].right[0])
    gamma = Evidence(Observations(Phi, t)).gamma(alpha, beta)
    assert solution("leverages")(Phi, alpha, beta).sum() == pytest.approx(gamma)


def in_place(Phi, *_):
    Phi += 1


def broken(Phi, *_):
    return np.linalg.inv(Phi)


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda Phi, t, *at: Evidence(Observations(Phi, t)).log(*at), "calls bayeslr"),
        (in_place, "changes its arguments"),
        (lambda *_: None, "returns nothing"),
        (lambda *_: "seven", "should return numbers"),
        (lambda Phi, *_: Phi, "should return a number, not an array of shape"),
        (lambda *_: 7, "the same for every problem"),
        (lambda Phi, *_: Phi.sum(), 'wrong values for the log evidence. Reread "Do the integral"'),
        (broken, r"raised LinAlgError.*in `broken` at the line\n    return np.linalg.inv\(Phi\)$"),
    ],
)
def test_other_faults_are_named(function, message):
    with pytest.raises(AssertionError, match=message):
        check("log_evidence", function)


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("posterior", "@ t, S", "@ t, 2 * S", "wrong values for S."),
        ("posterior", " * np.eye(Phi.shape[1])", "", "belongs on the diagonal"),
        ("reestimate", "if np.allclose", "if _ == 4 or np.allclose", "wrong values"),
        ("model_probabilities", "- log_evidences.max()", "+ 2000", "model_probabilities"),
        # Right numbers in a form that would crash the lab's last question.
        ("posterior", "@ t, S", "@ t, np.asmatrix(S)", "S is a matrix. Wrap it"),
        ("posterior", "@ t, S", "@ t[:, None], S", "m is a column, of shape"),
        ("energy", "* m @ m", "* m[None] @ m[:, None]", ".item()"),
        ("effective_parameters", "lam))", "lam)),", "gamma should be a number"),
    ],
)
def test_a_student_is_told_what_to_change(name, old, new, message):
    found = verdict(name, solution(name, old, new))
    assert not found.right and message in found.message
    assert found.doubtful == ("right numbers" in found.message)


def returning(name, form):
    """The model answer, with each array that it returns put into another form."""
    right = solution(name)

    def one(value):
        return form(value) if np.ndim(value) else value

    def function(*arguments):
        result = right(*arguments)
        return tuple(map(one, result)) if isinstance(result, tuple) else one(result)

    return function


def as_tuples(array):
    return tuple(map(as_tuples, array)) if np.ndim(array) else float(array)


@pytest.mark.parametrize("form", [np.ndarray.tolist, as_tuples])
@pytest.mark.parametrize("lab", LABS)
def test_lists_and_tuples_pass_and_the_last_cell_prints_the_same(lab, form, capsys):
    functions = {key.name: returning(key.name, form) for key in LABS[lab].keys}
    for name, function in functions.items():
        assert verdict(name, function).right
    last = code_cells(LABS[lab].source)[-1]
    setup = LABS[lab].setup.replace("use_style()", "")
    exec(setup + "\n" + last.source.replace("plt.show()", "plt.close()"), functions)
    assert capsys.readouterr().out == "".join(output.get("text", "") for output in last.outputs)


def test_a_list_passes_with_a_word_about_arithmetic():
    assert "wrap h in np.asarray()" in verdict("leverages", returning("leverages", list)).message


@pytest.mark.parametrize("name", ["predict", "model_probabilities", "leverages", "left_out"])
@pytest.mark.parametrize("form", [lambda a: a[:, None], lambda a: a[:, None].tolist()])
def test_a_column_is_told_that_its_numbers_are_right(name, form):
    found = verdict(name, returning(name, form))
    assert not found.right and found.doubtful
    assert re.search(r"right numbers, but .* is a column.*np\.ravel", found.message)


@pytest.mark.parametrize("name", KEYS)
@pytest.mark.parametrize("factor", [1 + 0j, 2 + 1j])
def test_a_complex_result_is_named_whether_or_not_its_real_part_is_right(name, factor):
    right, several = solution(name), len(KEYS[name].returns) > 1

    def function(*arguments):
        result = right(*arguments)
        return [factor * part for part in result] if several else factor * result

    found = verdict(name, function)
    assert not found.right and "complex" in found.message and "eigvalsh" in found.message
    assert found.doubtful == (factor == 1)


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("effective_parameters", "eigvalsh", "eigvals"),
        ("reestimate", "eigvalsh", "eigvals"),
        (
            "process_log_evidence",
            ".logpdf(t)",
            ".logpdf(t) + 0 * np.linalg.eigvals(K + np.eye(len(x)) / beta).sum()",
        ),
    ],
)
def test_the_public_problems_show_up_eigvals(name, old, new):
    with pytest.raises(AssertionError, match="use eigvalsh"):
        check(name, solution(name, old, new))


def swapped(name):
    right = solution(name)
    return lambda *arguments: right(*arguments[:-2], arguments[-1], arguments[-2])


@pytest.mark.parametrize(
    "name",
    [
        *("posterior", "forecast_score", "energy", "log_evidence"),
        *("effective_parameters", "mackay_step", "leverages", "left_out"),
    ],
)
def test_swapped_precisions_are_named(name):
    assert "swapped alpha and beta" in verdict(name, swapped(name)).message


@pytest.mark.parametrize(
    ("name", "slip", "hint"),
    [
        ("design_matrix", lambda Phi: np.roll(Phi, -1, axis=1), "first, not last"),
        ("posterior", lambda r: (r[0], np.linalg.inv(r[1])), "returned the precision"),
        ("general_posterior", lambda r: (r[0], np.linalg.inv(r[1])), "returned the precision"),
        ("update", lambda r: (r[0], np.linalg.inv(r[1])), "returned the precision"),
        ("mackay_step", lambda r: r[::-1], "Return alpha first"),
        ("reestimate", lambda r: r[::-1], "Return alpha first"),
        ("predict", lambda r: (r[0], np.sqrt(r[1])), "returned the standard deviation"),
        ("left_out", lambda r: (r[0], np.sqrt(r[1])), "returned the standard deviation"),
        ("fit_and_predict", lambda r: (r[0], r[1] ** 2), "returned the variance"),
    ],
)
def test_a_slip_in_the_result_is_named(name, slip, hint):
    right = solution(name)
    assert hint in verdict(name, lambda *arguments: slip(right(*arguments))).message


@pytest.mark.parametrize("name", ["forecast_score", "log_evidence", "process_log_evidence"])
def test_a_dropped_two_pi_is_named(name):
    right = solution(name)
    found = verdict(name, lambda x, t, *rest: right(x, t, *rest) + len(t) * np.log(2 * np.pi) / 2)
    assert "lost its 2 pi" in found.message


@pytest.mark.parametrize(("name", "factor"), [("design_matrix", 2), ("process_log_evidence", 4)])
def test_missing_brackets_are_named(name, factor):
    slipped = solution(name, f"/ ({factor} * width**2)", f"/{factor}*width**2")
    assert "needs brackets" in verdict(name, slipped).message


def test_hints_send_students_to_sections_that_exist():
    for heading, chapter in re.findall(
        r'"(.+?)" in chapter (\d+)', str([k.reread for k in KEYS.values()])
    ):
        cells = read(ours.CHAPTERS[int(chapter)]).cells
        heading = heading.replace("\\'", "'")
        assert any(f"## {heading}\n" in cell.source for cell in cells), heading


def test_handouts_hold_no_answer_and_check_with_the_package_alone(tmp_path, monkeypatch, capsys):
    write_handouts(tmp_path)
    for name, lab in LABS.items():
        handout = read(tmp_path / name / f"{name}.ipynb")
        text = "\n".join(cell.source for cell in handout.cells)
        secrets = re.findall(
            r"BEGIN SOLUTION\n(.*?) *###", "\n".join(c.source for c in lab.source.cells), re.S
        )
        assert secrets and not any(s in text for s in [*secrets, lab.parts[-1].rubric, "rng."])
        monkeypatch.setattr(checking, "KEYS", {})
        with pytest.raises(AssertionError, match="not loaded"):
            check(lab.keys[0].name, id)
        exec(code_cells(handout)[1].source, {"labs": checking})
        for key in lab.keys:
            check(key.name, solution(key.name))
            assert key.problems[-1] not in checking.KEYS[key.name].problems
    package = "".join(path.read_text() for path in ROOT.glob("bayeslr/teaching/labs/*.py"))
    assert not any(f"def {name}(" in package for name in KEYS)


def test_a_handout_that_was_worked_on_is_kept(tmp_path):
    write_handouts(tmp_path)
    path = tmp_path / "1_posterior/1_posterior.ipynb"
    worked = read(path)
    worked.cells[-1].source = "My answer."
    nbformat.write(worked, path)
    write_handouts(tmp_path)
    assert "My answer." in path.read_text()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("### END SOLUTION", "", "would reach the students"),
        ("return beta * S @", "return S * beta @", "has no"),
        ("bumps = np", "bumps = pn", "NameError"),
        ('"grade_id": "posterior"', '"grade_id": "design_matrix"', "another cell has the grade_id"),
        ('"points"', '"marks"', "needs grade_id and points"),
        ('"points": 3', '"points": "3"', "a number without quotes"),
    ],
)
def test_a_slip_in_a_source_stops_the_handouts(tmp_path, old, new, message):
    text = (SOURCE / "1_posterior/1_posterior.ipynb").read_text().replace(old, new)
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/mine.ipynb").write_text(json.dumps(json.loads(text)))
    with pytest.raises(SystemExit, match=rf"^\S*mine.ipynb, cell \d+: .*{message}.*\Z"):
        read_labs(tmp_path)


def test_a_model_answer_typed_into_a_new_cell_stops_the_handouts(tmp_path):
    source = read(SOURCE / "1_posterior/1_posterior.ipynb")
    source.cells[3] = nbformat.v4.new_code_cell(re.sub(".*SOLUTION", "", source.cells[3].source))
    nbformat.write(source, tmp_path / "mine.ipynb")
    with pytest.raises(SystemExit, match="cell 4: design_matrix would reach the students"):
        Lab(tmp_path / "mine.ipynb")


def test_pictures_of_an_answer_stay_out_of_the_handout(tmp_path):
    source = read(SOURCE / "1_posterior/1_posterior.ipynb")
    for cell, picture in (source.cells[0], "QUESTION"), (source.cells[-1], "ANSWER"):
        cell.source += "\n![](attachment:my%20image.png)"
        cell.attachments = {"my image.png": {"image/png": picture}}
    source.metadata.widgets = {"state": "ANSWER"}
    nbformat.write(source, tmp_path / "mine.ipynb")
    text = nbformat.writes(Lab(tmp_path / "mine.ipynb").for_students())
    assert '"QUESTION"' in text and '"ANSWER"' not in text


def test_a_copy_without_labs_says_why(tmp_path):
    with pytest.raises(SystemExit, match="public copy"):
        write_handouts(tmp_path / "release", tmp_path)
