"""Trains and tags on CoNLL-2000 with Trellis and with python-crfsuite, on one core.

    python bench/crf.py train.txt.gz test.txt.gz

Both get the same lists of feature strings, which are made beforehand. Everything from there on is
timed: reading and looking up the strings, 50 iterations with l2 = 1, and writing the model file.
Tagging starts from an opened model, and is the best of five runs. Times are CPU seconds.
"""

from __future__ import annotations

import argparse
import gzip
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import TypeVar

import pycrfsuite

import trellis

ITERATIONS = 50

Sentence = list[list[str]]  # A word, its part of speech and its chunk tag, for each token.
Features = list[list[list[str]]]
Labels = list[list[str]]
Result = TypeVar("Result")


def read_corpus(path: Path) -> list[Sentence]:
    raw = path.read_bytes()
    text = (gzip.decompress(raw) if path.suffix == ".gz" else raw).decode()
    return [[line.split() for line in part.split("\n")] for part in text.strip().split("\n\n")]


def near(sentence: Sentence, index: int, column: int) -> str:
    if 0 <= index < len(sentence):
        return sentence[index][column]
    return "<s>" if index < 0 else "</s>"


def pos_features(sentence: Sentence, index: int) -> list[str]:
    word = sentence[index][0]
    flags = {
        "capital": word[0].isupper(),
        "digit": any(map(str.isdigit, word)),
        "hyphen": "-" in word,
    }
    return [
        "bias",
        *(f"w{step}={near(sentence, index + step, 0).lower()}" for step in (-1, 0, 1)),
        *(f"last{count}={word[-count:]}" for count in (2, 3)),
        *(name for name, holds in flags.items() if holds),
    ]


def chunk_features(sentence: Sentence, index: int) -> list[str]:
    pos = {step: near(sentence, index + step, 1) for step in range(-2, 3)}
    return [
        "bias",
        *(f"w{step}={near(sentence, index + step, 0).lower()}" for step in (-1, 0, 1)),
        *(f"p{step}={tag}" for step, tag in pos.items()),
        *(f"pp{step}={pos[step]}|{pos[step + 1]}" for step in (-1, 0)),
    ]


def accuracy(truth: Labels, found: Labels) -> float:
    pairs = [pair for both in zip(truth, found, strict=True) for pair in zip(*both, strict=True)]
    return 100 * sum(a == b for a, b in pairs) / len(pairs)


def chunks(labels: Labels) -> Iterator[tuple[int, int, int, str]]:
    """As in the shared task's scoring, a stray I-X opens a chunk."""
    for number, tags in enumerate(labels):
        start, kind = 0, ""
        for index, tag in enumerate([*tags, "O"]):
            if tag != f"I-{kind}":
                if kind:
                    yield number, start, index, kind
                start, kind = index, tag[2:]


def f1(truth: Labels, found: Labels) -> float:
    wanted, given = set(chunks(truth)), set(chunks(found))
    return 200 * len(wanted & given) / (len(wanted) + len(given))


def timed(work: Callable[[], Result]) -> tuple[float, Result]:
    start = time.process_time()
    result = work()
    return time.process_time() - start, result


def train_crfsuite(features: Features, labels: Labels, path: str) -> None:
    trainer = pycrfsuite.Trainer(verbose=False)
    for tokens, tags in zip(features, labels, strict=True):
        trainer.append(tokens, tags)
    trainer.set_params({"c1": 0, "c2": 1, "max_iterations": ITERATIONS})
    trainer.train(path)


def train_trellis(features: Features, labels: Labels, path: str) -> None:
    trellis.CRF(l2=1, max_iterations=ITERATIONS).fit(features, labels).save(path)


def tag_singly(tag: Callable[[list[list[str]]], list[str]], features: Features) -> Labels:
    return [tag(tokens) for tokens in features]


def compare(
    train: tuple[Features, Labels],
    test: tuple[Features, Labels],
    score: Callable[[Labels, Labels], float],
) -> None:
    with tempfile.TemporaryDirectory() as folder:
        theirs, ours = f"{folder}/crfsuite", f"{folder}/trellis"
        their_training, _ = timed(partial(train_crfsuite, *train, theirs))
        our_training, _ = timed(partial(train_trellis, *train, ours))
        tagger = pycrfsuite.Tagger()
        tagger.open(theirs)
        model = trellis.CRF.load(ours)
    ways = {
        "CRFsuite": (their_training, partial(tag_singly, tagger.tag)),
        "Trellis": (our_training, model.predict),
        "Trellis, a call a sentence": (our_training, partial(tag_singly, model.predict_single)),
    }
    print(f"  {'':28}{score.__name__:>9}{'train':>17}{'tag':>18}")
    their_tagging = 0.0
    for name, (training, tag) in ways.items():
        tagging, found = min(timed(partial(tag, test[0])) for _ in range(5))
        their_tagging = their_tagging or tagging
        print(
            f"  {name:28}{score(test[1], found):9.2f}"
            f"{training:8.2f} s {their_training / training:5.1f}x"
            f"{tagging:9.4f} s {their_tagging / tagging:5.1f}x"
        )


def task(
    corpus: list[Sentence], features: Callable[[Sentence, int], list[str]], column: int
) -> tuple[Features, Labels]:
    return (
        [[features(sentence, index) for index in range(len(sentence))] for sentence in corpus],
        [[token[column] for token in sentence] for sentence in corpus],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description="Trellis and CRFsuite on CoNLL-2000")
    parser.add_argument("train", type=Path)
    parser.add_argument("test", type=Path)
    paths = parser.parse_args()
    train, test = read_corpus(paths.train), read_corpus(paths.test)
    trellis.set_threads(1)
    print(f"Parts of speech ({trellis.instruction_set()})")
    compare(task(train, pos_features, 1), task(test, pos_features, 1), accuracy)
    print("Chunks")
    compare(task(train, chunk_features, 2), task(test, chunk_features, 2), f1)


if __name__ == "__main__":
    main()
