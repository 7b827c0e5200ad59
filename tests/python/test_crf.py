"""trellis.CRF, against python-crfsuite where that can judge."""

import pickle
from types import MappingProxyType

import numpy as np
import pycrfsuite
import pytest
from numpy.testing import assert_allclose

import trellis

TOKENS = [[["the"], ["dog"], ["barks"]], [], [["dogs"], ["bark"]]]
LABELS = [["B-NP", "I-NP", "O"], [], ["B-NP", "O"]]


def corpus(seed):
    """Tokens in every form that python-crfsuite reads."""
    random = np.random.default_rng(seed)

    def token(label):
        word = f"wörd{label + random.integers(3)}"
        if random.random() < 0.3:
            return ["bias", f"word:{word}", b"bytes"]
        return {
            "bias": True,
            "word": word,
            "size": random.random() * (1 + label),
            "near": {"left": str(random.integers(3)), "count": 2},
            "tags": [f"t{random.integers(4)}", "all"],
        }

    states = [random.integers(4, size=random.integers(1, 8)) for _ in range(60)]
    features = [[token(label) for label in row] for row in states]
    return features, [["ABCD"[label] for label in row] for row in states]


@pytest.mark.parametrize(("l1", "all_pairs"), [(0, False), (0, True), (0.3, False)])
def test_finds_the_same_optimum_as_crfsuite(l1, all_pairs, tmp_path):
    features, labels = corpus(1)
    trainer = pycrfsuite.Trainer(verbose=False)
    for sequence in zip(features, labels, strict=True):
        trainer.append(*sequence)
    trainer.set_params({"c1": l1, "c2": 0.5, "epsilon": 1e-10, "delta": 1e-13})
    trainer.set_params({"feature.possible_transitions": 1, "feature.possible_states": all_pairs})
    trainer.train(str(tmp_path / "model"))
    tagger = pycrfsuite.Tagger()
    tagger.open(str(tmp_path / "model"))

    crf = trellis.CRF(l1=l1, l2=0.5, all_pairs=all_pairs, tolerance=0).fit(features, labels)
    assert crf.weights() == pytest.approx(tagger.info().state_features, abs=1e-4)
    unseen = corpus(2)[0]
    answers = zip(unseen, crf.best(unseen), crf.predict_marginals(unseen), strict=True)
    for tokens, best, marginals in answers:
        assert best.labels == tagger.tag(tokens)
        assert best.probability == pytest.approx(tagger.probability(best.labels), abs=1e-4)
        for step, row in enumerate(marginals):
            assert row == pytest.approx({y: tagger.marginal(y, step) for y in "ABCD"}, abs=1e-4)


@pytest.fixture(name="crf")
def chunker():
    return trellis.CRF(l2=0.01, bio=True).fit(TOKENS, LABELS)


def test_empty_sequences_and_unseen_features(crf):
    assert crf.predict(TOKENS) == LABELS
    assert crf.score(TOKENS, LABELS) == 1
    assert (crf.predict([]), crf.predict_single([]), crf.n_best([[]], 3)) == ([], [], [[]])
    assert crf.posterior([[]])[0].shape == (0, 3)
    assert crf.entropy(TOKENS)[1] == 0
    same = [MappingProxyType({"dogs": np.True_, "new": 3}), ("bark", "newer")]
    assert crf.best([iter(same)]) == crf.best(TOKENS[2:])


def test_n_best_entropy_and_the_chain_agree(crf):
    every = crf.n_best(TOKENS, 100)[0]
    shares = np.array([one.probability for one in every])
    assert len(every) == 13  # Of 27, those in which I-NP neither starts nor follows O.
    assert_allclose(shares.sum(), 1)
    assert_allclose(crf.entropy(TOKENS)[0], -(shares * np.log(shares)).sum())
    assert_allclose(crf.chain(TOKENS[0]).posterior(), crf.posterior(TOKENS)[0])
    assert crf.transition[2, 1] == -np.inf


def test_partial_labels_are_filled_in_by_the_rules():
    partly = [[None, "I-NP", "O"], None, [{"B-NP", "I-NP"}, "O"]]
    assert trellis.CRF(l2=0.01, bio=True).fit(TOKENS, partly).predict(TOKENS) == LABELS


def test_files_and_pickles_keep_the_model(crf, tmp_path):
    crf.save(tmp_path / "model.json")
    for copy in (trellis.CRF.load(tmp_path / "model.json"), pickle.loads(pickle.dumps(crf))):
        assert copy.n_best(TOKENS, 3) == crf.n_best(TOKENS, 3)
    assert pickle.loads(pickle.dumps(trellis.CRF(l1=2))).l1 == 2


def test_progress_can_stop_the_training():
    crf = trellis.CRF().fit(TOKENS, LABELS, progress=lambda made, _: made < 2)
    assert (crf.stopped, len(crf.history)) == ("interrupted", 3)


@pytest.mark.parametrize(
    ("features", "labels", "error", "message"),
    [
        (TOKENS, LABELS[:2], ValueError, "features has 3 sequences, but labels has 2"),
        (TOKENS, [["O"], [], []], ValueError, r"features\[0\] has 3 tokens, but labels\[0\] has 1"),
        (TOKENS[0], LABELS, TypeError, r"features\[0\]\[0\] is 'the'; it must be a token"),
        ([[{"a": None}]], [["O"]], TypeError, r'"a" in features\[0\]\[0\] is None'),
        ([[{"a": np.nan}]], [["O"]], ValueError, "sequence 0, token 0: .* nan"),
        ([[["a"]]], [[1]], TypeError, r"labels\[0\]\[0\] is 1"),
        ([[["a"]]], [[set()]], ValueError, "allows no label"),
        ([[["a"]]], [["I-NP"]], ValueError, "forbidden at the start"),
    ],
)
def test_mistakes_are_named_and_lose_nothing(crf, features, labels, error, message):
    with pytest.raises(error, match=message):
        crf.fit(features, labels)
    assert crf.predict(TOKENS) == LABELS


def test_an_untrained_model_says_so():
    with pytest.raises(trellis.InvalidInput, match="call fit"):
        trellis.CRF().predict(TOKENS)
