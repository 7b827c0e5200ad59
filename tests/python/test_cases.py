"""The reference cases, read as a pandas user would."""

import json

import numpy as np
import pandas as pd
import pytest
from support import CASES, close

import trellis

FOLDERS = sorted(path.parent for path in CASES.rglob("expected.json"))


def expected(folder):
    return json.loads((folder / "expected.json").read_text())


def load(folder):
    model = trellis.HMM.load(folder / "model.json")
    symbols = isinstance(model.emission, trellis.Categorical)
    table = pd.read_csv(folder / "data.csv", dtype=str if symbols else None)
    if "sequence" not in table:
        return model, [table]
    return model, [
        part.drop(columns="sequence") for _, part in table.groupby("sequence", sort=False)
    ]


def check(want, answer):
    """`answer(query, arguments...)` is for the sequence that `want` describes."""
    close(answer("log_likelihood"), float(want["log_likelihood"]))
    assert answer("impossible_at") == want.get("impossible_at")
    paths = answer("n_best", 10)
    close([path.log_probability for path in paths], want.get("n_best", []))
    if not paths:
        assert len(answer("viterbi").states) == 0
        return
    if "path" in want["viterbi"]:
        assert answer("viterbi").states.tolist() == want["viterbi"]["path"]
    close(answer("entropy"), want["entropy"], 1e-7)
    close(answer("expected_counts").transitions, want["transition_counts"], 1e-7)
    steps = list(map(int, want["posterior"]))
    close(answer("posterior")[steps], list(want["posterior"].values()), 1e-8)


def test_the_cases_are_found():
    assert len(FOLDERS) >= 20


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_inference_alone_and_in_a_batch(folder):
    model, data = load(folder)
    for index, (x, want) in enumerate(zip(data, expected(folder)["sequences"], strict=True)):
        check(want, lambda query, *more, x=x: getattr(model, query)(x, *more))
        check(want, lambda query, *more, i=index: getattr(model, query)(data, *more)[i])


@pytest.mark.parametrize(
    "folder",
    [folder for folder in FOLDERS if "iterations" in expected(folder).get("fit", {})],
    ids=lambda folder: folder.name,
)
def test_fits(folder):
    model, data = load(folder)
    want = expected(folder)["fit"]
    fit = model.fit(data, max_updates=want["iterations"], tolerance=0)
    assert (fit.updates, fit.stopped) == (want["iterations"], "max_updates")
    close(fit.log_likelihood, want["log_likelihood"], 1e-6)
    close(fit.model.log_likelihood(data).sum(), fit.log_likelihood)
    if "model" in want:
        close(fit.model.transition, want["model"]["transition"], 1e-6)


def test_impossible_sequences_raise_alone_and_not_in_a_batch():
    model, data = load(CASES / "hard" / "impossible-sequences")
    for query in ("posterior", "filtered", "expected_counts", "posterior_decoding", "forecast"):
        with pytest.raises(trellis.ImpossibleSequence, match="step 4") as raised:
            getattr(model, query)(data[1])
        assert raised.value.step == 4
        assert [one is None for one in getattr(model, query)(data)] == [True, True, False, True]
    assert np.isnan(model.entropy(data)).tolist() == [True, True, False, True]
    with pytest.raises(trellis.InvalidInput, match="sequence 0 is impossible"):
        model.fit(data)
