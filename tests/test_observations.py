import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from numpy.testing import assert_allclose
from reference import PHI, SHAPES, T, problem

from bayeslr import Observations, maximize_evidence


def assert_holds(data, Phi, t):
    rows = np.column_stack([Phi, t])
    assert data.count == len(t)
    assert len(data.factor) <= Phi.shape[1] + 1
    assert_allclose(data.factor.T @ data.factor, rows.T @ rows, rtol=1e-11, atol=1e-9)


@pytest.mark.parametrize("shape", [*SHAPES, (0, 3), (70_000, 3), (5000, 90)])
def test_factor_reproduces_the_gram_matrix(shape):
    Phi, t = problem(0, *shape)
    assert_holds(Observations(Phi, t), Phi, t)
    with_ones = np.column_stack([np.ones(len(t)), Phi + 5])
    assert_holds(Observations.with_intercept(Phi + 5, t), with_ones, t)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("pieces", [2, 7])
def test_merging_pieces_equals_the_whole(shape, pieces):
    Phi, t = problem(1, *shape)
    parts = np.array_split(np.arange(len(t)), pieces)
    assert_holds(sum(Observations(Phi[p], t[p]) for p in parts), Phi, t)


@pytest.mark.parametrize("shape", SHAPES)
def test_weights_are_repeat_counts(shape):
    Phi, t = problem(2, *shape)
    counts = np.random.default_rng(2).integers(0, 4, len(t))
    Phi_r, t_r = Phi.repeat(counts, axis=0), t.repeat(counts)
    assert_holds(Observations(Phi, t, weights=counts), Phi_r, t_r)
    with_ones = np.column_stack([np.ones(len(t_r)), Phi_r])
    assert_holds(Observations.with_intercept(Phi, t, weights=counts), with_ones, t_r)


def read_only(array):
    array = array.copy()
    array.setflags(write=False)
    return array


@pytest.mark.parametrize(
    ("Phi", "t"),
    [
        (PHI.tolist(), T.tolist()),
        (PHI.astype(np.int8), T),
        (pd.DataFrame({"one": True, "x": pd.array(range(5), dtype="Int64")}), pd.Series(T)),
        (pd.DataFrame(PHI), pd.DataFrame(T)),
        (np.asfortranarray(PHI), T[:, None]),
        (read_only(PHI), read_only(T)),
        (PHI.repeat(2, axis=1)[:, ::2], T.repeat(3)[::3]),
        (PHI.astype(">f8"), T.astype(np.longdouble)),
    ],
)
def test_ordinary_containers(Phi, t):
    assert_allclose(Observations(Phi, t).factor, Observations(PHI, T).factor, rtol=1e-14)


@pytest.mark.parametrize("shape", [(3, 8), (3000, 12)])
@pytest.mark.parametrize("order", "CF")
def test_inputs_are_neither_changed_nor_kept(shape, order):
    Phi, t = problem(3, *shape)
    given, weights = np.array(Phi, order=order), np.full(len(t), 2.0)
    data = Observations(given, t, weights)
    factor = data.factor.copy()
    maximize_evidence(data, free_intercept="rescaled", standardise=True).predict(given)
    assert np.array_equal(given, Phi) and (weights == 2).all()
    given[:] = 0
    assert np.array_equal(data.factor, factor)
    with pytest.raises(ValueError, match="read-only"):
        data.factor[0, 0] = 1


@pytest.mark.parametrize("shape", [(4, 9), (40, 3), (30_000, 5)])
@pytest.mark.parametrize(("bad", "word"), [(np.nan, "NaN"), (-np.inf, "an infinite value")])
@pytest.mark.parametrize("build", [Observations, Observations.with_intercept])
@pytest.mark.parametrize("weighted", [False, True])
def test_non_finite_values_are_located(shape, bad, word, build, weighted):
    Phi, t = problem(4, *shape)
    row = len(t) - 1
    weights = np.r_[np.ones(row), 0] if weighted else None
    spoiled = Phi.copy()
    spoiled[row, 2] = bad
    with pytest.raises(ValueError, match=f"Phi contains {word}.* at row {row}, column 2"):
        build(spoiled, t, weights)
    t[row] = bad
    with pytest.raises(ValueError, match=f"t contains {word}.* at row {row}"):
        build(Phi, t, weights)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((PHI, T[:4]), "t has length 4, but Phi has 5 rows"),
        ((PHI, PHI), "t must hold one value per row"),
        ((T, T), r"Phi must have shape \(N, M\)"),
        ((PHI.astype(str), T), "Phi holds text"),
        ((PHI, pd.Series(T.astype(str))), "t holds text"),
        ((PHI * 1j, T), "Phi holds complex"),
        ((PHI, np.arange(5).astype("datetime64[D]")), "t holds datetime"),
        (([[1, 2], [3]], [1, 2]), "Phi has rows of different lengths"),
        ((PHI, [1, 2, None, 4, 5]), "t contains NaN at row 2"),
        ((PHI, np.ma.masked_greater(T, 9)), "t contains NaN at row 4"),
        ((PHI * 1e200, T), "too large"),
        ((PHI, T, [1, 1, -1, 1, 1]), "weights must not be negative, but row 2"),
        ((PHI, T, [1, 1]), "weights has length 2"),
        ((scipy.sparse.csr_array(PHI * 1j), T), "Phi holds complex"),
    ],
)
def test_bad_input_names_the_argument_and_the_cause(arguments, message):
    with pytest.raises((ValueError, TypeError), match=message):
        Observations(*arguments)


def test_merging_needs_equal_widths():
    with pytest.raises(ValueError, match="2 and 1 columns"):
        Observations(PHI, T) + Observations(PHI[:, :1], T)


@pytest.mark.parametrize("shape", [(3, 8), (40, 3)])
def test_pickle_round_trip(shape):
    Phi, t = problem(5, *shape)
    loaded = pickle.loads(pickle.dumps(Observations(Phi, t)))
    assert_holds(loaded, Phi, t)
    assert not loaded.factor.flags.writeable


def test_pickles_from_the_first_release_load_and_merge():
    stored = pickle.loads((Path(__file__).parent / "stored/observations_1.pickle").read_bytes())
    for name, first in ("tall", problem(0, 30, 4)), ("wide", problem(1, 3, 8)):
        assert_holds(stored[name], *first)
        more = problem(9, 5, first[0].shape[1])
        merged = pickle.loads(pickle.dumps(stored[name] + Observations(*more)))
        assert_holds(merged, *map(np.concatenate, zip(first, more, strict=True)))
    assert_holds(stored["weighted"], *(a.repeat(2, axis=0) for a in problem(3, 30, 4)))
    old, new = problem(2, 30, 4), problem(9, 5, 4)
    merged = stored["with_intercept"] + Observations.with_intercept(*new)
    whole = Observations.with_intercept(*map(np.concatenate, zip(old, new, strict=True)))
    assert_allclose(*(maximize_evidence(data).posterior.mean for data in (merged, whole)))


def test_pickles_of_the_second_format_load_with_their_names_and_copies():
    stored = pickle.loads((Path(__file__).parent / "stored/observations_2.pickle").read_bytes())
    assert_holds(stored["tall"], *problem(0, 30, 4))
    data = Observations.with_intercept(*problem(1, 6, 9))
    expected = maximize_evidence(data.named(list("abcdefghi"))).summary()
    found = maximize_evidence(stored["wide"] + stored["weighted"] + data).summary()
    pd.testing.assert_frame_equal(found, expected)


def test_a_pickle_keeps_names_and_copies_and_refers_to_one_class_only():
    X, t = problem(7, 6, 9)
    data = Observations.with_intercept(pd.DataFrame(X, columns=list("abcdefghi")), t)
    stored = pickle.dumps(data)
    assert b"bayeslr.observations" in stored and b"_numerics.c" not in stored
    twice = maximize_evidence(pickle.loads(stored) + data)
    pd.testing.assert_frame_equal(twice.summary(), maximize_evidence(data).summary())
    with pytest.raises(ValueError, match="newer bayeslr"):
        data.__setstate__({"format": 3})


@pytest.mark.parametrize("build", [Observations, Observations.with_intercept])
def test_the_number_of_threads_changes_no_digit(build, monkeypatch):
    Phi, t = problem(6, 150_001, 12)
    factors = []
    for threads in "1", "2", "3":
        monkeypatch.setenv("OMP_NUM_THREADS", threads)
        factors.append(build(Phi, t).factor)
    assert np.array_equal(factors[0], factors[1]) and np.array_equal(factors[0], factors[2])
    assert_holds(Observations(Phi, t), Phi, t)
