"""The forms that data may take, and the errors for those it may not."""

import numpy as np
import pandas as pd
import pytest
from support import close, coins, two_states

import trellis

X = np.array([0.0, 3.0, 2.0, -1.0, 4.0, 1.0])
GAPPED = np.array([0.0, np.nan, 2.0])


def frozen(array):
    array = array.copy()
    array.flags.writeable = False
    return array


@pytest.mark.parametrize(
    "form",
    [
        list,
        tuple,
        iter,
        frozen,
        pd.Series,
        pd.DataFrame,
        lambda x: x.tolist(),
        lambda x: x[:, None],
        lambda x: x[:, None].tolist(),
        lambda x: x.astype(np.float32),
        lambda x: x.astype(np.int8),
        lambda x: x.astype(np.int64)[:, None],
        lambda x: x.astype(">f8"),
        lambda x: x.astype(object),
        lambda x: np.repeat(x, 3)[::3],
        lambda x: x[::-1].copy()[::-1],
        lambda x: np.frombuffer(b"." + x.tobytes(), offset=1),
        lambda x: pd.Series(x, dtype="Int64", index=range(10, 16)),
    ],
)
def test_every_form_gives_the_same_answer(form):
    model = two_states()
    assert model.log_likelihood(form(X)) == model.log_likelihood(X)
    assert type(model.log_likelihood(form(X))) is float
    assert model.posterior(form(X)).shape == (6, 2)


@pytest.mark.parametrize(
    "x",
    [
        [0, None, 2],
        np.ma.masked_equal([0.0, 99.0, 2.0], 99),
        np.ma.masked_equal([0, 99, 2], 99),
        pd.Series([0, pd.NA, 2], dtype="Int64"),
        pd.DataFrame({"x": [0, pd.NA, 2]}, dtype="Float64"),
    ],
)
def test_missing_values(x):
    assert two_states().log_likelihood(x) == two_states().log_likelihood(GAPPED)


def test_a_missing_step_has_weight_one():
    close(two_states().log_likelihood([np.nan, np.nan]), 0)


@pytest.mark.parametrize(
    "x",
    [
        "HTTH",
        ["H", "T", 1, 0],
        np.array(list("HTTH")),
        pd.Series(list("HTTH")),
        pd.Categorical(list("HTTH"), categories=["T", "H"]),
        np.array([False, True, True, False]),
    ],
)
def test_symbols_by_name(x):
    assert coins().log_likelihood(x) == coins().log_likelihood([0, 1, 1, 0])


def test_the_unknown_symbol_stands_for_others():
    model = two_states(trellis.Categorical([[0.5, 0.5], [0.1, 0.9]], ["a", "?"], unknown="?"))
    assert model.log_likelihood(["a", "zebra", None]) == model.log_likelihood([0, 1, np.nan])


@pytest.mark.parametrize(
    ("x", "lengths"),
    [
        ([X[:2], X[2:]], None),
        ([X[:2].tolist(), X[2:].tolist()], None),
        ((pd.Series(X[:2]), X[2:, None]), None),
        (pd.Series([X[:2], X[2:]]), None),
        (X, [2, 4]),
        (X[:, None].tolist(), np.array([2, 4], np.int32)),
    ],
)
def test_many_sequences(x, lengths):
    model = two_states()
    want = [model.log_likelihood(X[:2]), model.log_likelihood(X[2:])]
    close(model.log_likelihood(x, lengths=lengths), want)
    assert [len(path.states) for path in model.viterbi(x, lengths=lengths)] == [2, 4]


def test_rows_and_sequences_are_told_apart():
    assert two_states().log_likelihood([X]).shape == (1,)
    assert two_states().log_likelihood(X.reshape(2, 3).tolist()).shape == (2,)
    model = two_states(trellis.MultivariateGaussian([[0, 0], [1, 1]], [np.eye(2)] * 2))
    rows = X.reshape(3, 2)
    for form in (rows.tolist(), list(rows), np.asfortranarray(rows), pd.DataFrame(rows)):
        assert model.log_likelihood(form) == model.log_likelihood(rows)
    for many in ([rows, rows], np.stack([rows, rows]), [rows.tolist()] * 2):
        close(model.log_likelihood(many), [model.log_likelihood(rows)] * 2)


def test_nothing_is_copied_when_the_layout_fits():
    unary = np.zeros((1, 2))
    chain = trellis.Chain(unary, np.zeros((2, 2)))
    unary[0, 1] = 5
    assert chain.viterbi().log_probability == 5
    assert not two_states().posterior(X).flags.owndata


@pytest.mark.parametrize(
    ("x", "lengths", "message"),
    [
        ([], None, "no sequences|empty|no steps"),
        (np.zeros(0), None, "empty|no steps"),
        (np.zeros((3, 0)), None, "0 columns"),
        (np.zeros((3, 2)), None, "has 2 columns, but the model needs 1"),
        (np.zeros((1, 1, 1, 1)), None, "4 dimensions"),
        ([0, np.inf], None, "step 1"),
        ([X, [0, np.inf]], None, "sequence 1, step 1"),
        ([X, []], None, "sequence 1 is empty"),
        ([X, np.zeros((2, 2))], None, "sequence 1 has 2 columns"),
        (["1.5"], None, "step 0: '1.5' is text"),
        (X, [2, 2], "add up to 4"),
        (X, [7], "length 7"),
        (X, [-1, 7], "lengths holds -1"),
        (X, [2.5, 3.5], "lengths holds 2.5"),
        (X, [], "no sequences"),
        ([X], [6], "list of them"),
    ],
)
def test_bad_data(x, lengths, message):
    for call in (two_states().log_likelihood, two_states().fit, two_states().residuals):
        with pytest.raises(trellis.InvalidInput, match=message):
            call(x, lengths)


@pytest.mark.parametrize(
    "x", [None, 1.5, {"a": 1}, {1, 2}, b"bytes", X + 1j, [object()], X.astype("datetime64[D]")]
)
def test_data_of_the_wrong_type(x):
    with pytest.raises(TypeError):
        two_states().viterbi(x)


@pytest.mark.parametrize("x", [[0, 3], [0, -1], [0, 0.5], "HQ", [0, 2**40]])
def test_bad_symbols(x):
    with pytest.raises(ValueError, match="step 1.*unknown symbol"):
        coins().posterior(x)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((np.zeros(3), np.zeros((3, 3))), "unary is 3 long"),
        ((np.zeros((0, 3)), np.zeros((3, 3))), "unary is 0 by 3"),
        ((np.zeros((4, 2)), np.zeros((1, 4))), "pairwise is 1 by 4"),
        ((np.zeros((4, 2)), np.zeros((4, 2, 2))), "2 by 2, or 3 by 2 by 2"),
        ((np.zeros((4, 2)), 0), "pairwise is a number"),
        ((np.zeros((4, 2)), [[0, 0], [0]]), "different lengths"),
        ((np.zeros((4, 2)), np.zeros((2, 2)), [0]), "initial has 1 entries"),
        (([[0, 0], [0, np.nan]], np.zeros((2, 2))), "step 1.*state 1 is NaN"),
        ((np.zeros((2, 2)), [[0, np.inf], [0, 0]]), "from state 0 to 1 is plus infinity"),
    ],
)
def test_bad_chains(arguments, message):
    with pytest.raises(trellis.InvalidInput, match=message):
        trellis.Chain(*arguments).log_partition()


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: trellis.Gaussian([0, 1], [1, -1]), "sd"),
        (lambda: trellis.Gaussian([0, 1], [1]), "sd"),
        (lambda: trellis.Gaussian([[0, 1]], [1]), "mean has 2 dimensions"),
        (lambda: trellis.Gaussian([], []), "states"),
        (lambda: trellis.MultivariateGaussian([[0]], [[[1]]], "round"), "one of full"),
        (lambda: trellis.MultivariateGaussian([[0, 0]], [[[1, 2], [2, 1]]]), "positive definite"),
        (lambda: two_states().replace(transition=[[0.5, 0.4], [0, 1]]), "sums to 0.9"),
        (lambda: two_states().replace(initial=[1]), "1"),
        (lambda: two_states().path_score(X, [0, 0, 0, 0, 0, 2]), "step 5"),
        (lambda: two_states().path_score(X, [0]), "6 steps"),
        (lambda: two_states().fit(X, topology="ring"), "left_to_right"),
        (lambda: two_states().fit(X, frozen=["rate"]), "rate"),
        (lambda: trellis.fit(X, 2, "cauchy"), "gaussian"),
        (lambda: trellis.fit(X, 10**9), "states"),
        (lambda: trellis.HMM.from_json("{"), "not JSON"),
    ],
)
def test_bad_values(make, message):
    with pytest.raises(trellis.InvalidInput, match=message):
        make()


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: trellis.HMM([1], [[1]], "gaussian"), "emission is 'gaussian'"),
        (lambda: trellis.HMM([1], [[1]], None), "emission is None"),
        (lambda: trellis.Categorical([[1]], [7]), r"symbols\[0\] is 7"),
        (lambda: two_states().n_best(X, "3"), "n is '3'"),
        (lambda: two_states().fit(X, n_iter=5), "n_iter"),
    ],
)
def test_bad_types(make, message):
    with pytest.raises(TypeError, match=message):
        make()


def test_column_names_survive_saving_and_fitting_and_order_a_frame():
    emission = trellis.MultivariateGaussian([[0, 10], [3, 20]], [np.eye(2), np.eye(2)])
    named = trellis.HMM([0.5, 0.5], [[0.9, 0.1], [0.1, 0.9]], emission, column_names=["a", "b"])
    model = trellis.HMM.from_json(named.to_json())
    frame = pd.DataFrame({"b": 15 + X[::-1], "note": "text", "a": X})
    assert model.log_likelihood(frame) == model.log_likelihood(np.c_[X, 15 + X[::-1]])
    fitted = model.fit(frame, max_updates=1, tolerance=0, frozen=["covariance"]).model
    assert fitted.column_names == ["a", "b"]
    assert model.replace(initial=[1, 0]).column_names == ["a", "b"]
    with pytest.raises(trellis.InvalidInput, match="but the model takes"):
        model.log_likelihood(pd.DataFrame({"b": X, "c": X}))
