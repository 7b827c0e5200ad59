"""Whole processes of the trellis command, with reading and printing."""

from __future__ import annotations

import json
import math
import re
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import clock
import numpy as np

from trellis import HMM, Categorical

# The usual number of steps for each line. A word in capitals is a file that `Files` makes.
LINES = {
    "infer MODEL DATA": clock.STEPS,
    "infer MODEL DATA --json": clock.STEPS,
    "infer MODEL DATA --table -": clock.STEPS,
    "infer MODEL DATA --segments -": clock.STEPS,
    "infer MODEL DATA --plot -": clock.STEPS,
    "infer MODEL SHORT": clock.STEPS,
    "infer MODEL SHORT --json": clock.STEPS,
    "infer BASES FASTA --segments -": clock.STEPS,
    "infer PAIRWISE UNARY": clock.STEPS,
    "total MODEL DATA --semiring log_sum_exp": clock.STEPS,
    "total MODEL DATA --semiring k_best --json": 10_000,
    "compare MODEL DATA": clock.STEPS,
    "compare MODEL DATA --json": clock.STEPS,
    "compare MODEL DATA --table -": clock.STEPS,
    "sample MODEL DATA": clock.STEPS,
    "sample MODEL DATA --json": clock.STEPS,
    "sample MODEL DATA --table -": clock.STEPS,
    "stream MODEL DATA": clock.STEPS,
    "stream MODEL DATA --json": clock.STEPS,
    "stream MODEL DATA --viterbi": clock.STEPS,
    "stream MODEL DATA --lag 10": clock.STEPS,
    "fit DATA --from MODEL --out OUT": clock.STEPS,
    "fit DATA --states 4 --out OUT": 10_000,
    "fit SHORT --supervised state --out OUT": clock.STEPS,
    "fit CONLL --supervised 2 --family categorical --out OUT": clock.STEPS,
    "select DATA --states 1-4": 1000,
    "gibbs MODEL DATA": 1000,
    "gibbs MODEL DATA --table -": 1000,
    "simulate MODEL --steps N": clock.STEPS,
    "simulate MODEL --steps N --json": clock.STEPS,
    "forecast MODEL DATA": clock.STEPS,
    "forecast MODEL DATA --one-step -": clock.STEPS,
    "residuals MODEL DATA": clock.STEPS,
    "residuals MODEL DATA --json": clock.STEPS,
    "residuals MODEL DATA --table -": clock.STEPS,
    "crf-train TOKENS --max-iterations 20 --out OUT": 10_000,
    "crf-tag TAGGER TOKENS": clock.STEPS,
    "crf-tag TAGGER TOKENS --marginals": clock.STEPS,
    "crf-tag TAGGER TOKENS --marginals --json": clock.STEPS,
}


class Seconds(NamedTuple):
    wall: float
    cpu: float


def timed(*words: object) -> Seconds:
    def so_far() -> np.ndarray:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return np.array([time.perf_counter(), usage.ru_utime + usage.ru_stime])

    before = so_far()
    subprocess.run(
        [*map(str, words)], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True
    )
    return Seconds(*(so_far() - before))


def printed(*words: object) -> str:
    return subprocess.run([*map(str, words)], stdout=subprocess.PIPE, text=True, check=True).stdout


class Files:
    """Makes each input once."""

    def __init__(self, trellis: Path, folder: Path) -> None:
        self.trellis, self.folder = trellis, folder

    def word(self, word: str, steps: int) -> Any:
        if word == "N":
            return steps
        if not word.isupper():
            return word
        path = self.folder / f"{word.lower()}-{steps}"
        if word != "OUT" and not path.exists():
            getattr(self, word.lower())(path, steps)
        return path

    def model(self, path: Path, _steps: int) -> None:
        clock.model().save(path)

    def data(self, path: Path, steps: int) -> None:
        values = clock.model().simulate(steps).observations.tolist()
        path.write_text("x\n" + "".join(f"{value}\n" for value in values))

    def short(self, path: Path, steps: int) -> None:
        sizes = "--steps", 50, "--sequences", steps // 50
        printed(self.trellis, "simulate", self.word("MODEL", steps), *sizes, "--out", path)

    def bases(self, path: Path, _steps: int) -> None:
        letters = Categorical([[0.2, 0.3, 0.3, 0.2], [0.3, 0.2, 0.2, 0.3]], "ACGT")
        HMM([0.5, 0.5], [[0.999, 0.001], [0.001, 0.999]], letters).save(path)

    def fasta(self, path: Path, steps: int) -> None:
        drawn = HMM.load(self.word("BASES", steps)).simulate(steps).observations
        letters = "".join("ACGT"[int(index)] for index in drawn.tolist())
        path.write_text("\n".join([">drawn", *re.findall(".{1,70}", letters), ""]))

    def pairwise(self, path: Path, _steps: int) -> None:
        with path.open("wb") as file:
            np.save(file, np.log(clock.model().transition))

    def unary(self, path: Path, steps: int) -> None:
        with path.open("wb") as file:
            np.save(file, np.random.default_rng(0).normal(size=(steps, 4)))

    def conll(self, path: Path, steps: int) -> None:
        tokens = self.word("TOKENS", steps).read_text()
        path.write_text(re.sub(r"(\S+)\t(\S+)\t.*", r"\2 \1", tokens))

    def tokens(self, path: Path, steps: int) -> None:
        with path.open("w") as file:
            for sentence, labels in zip(*clock.tagged_sentences(steps), strict=True):
                for token, label in zip(sentence, labels, strict=True):
                    print(label, *token, sep="\t", file=file)
                print(file=file)

    def tagger(self, path: Path, _steps: int) -> None:
        printed(self.trellis, "crf-train", self.word("TOKENS", 10_000), "--out", path)


def every_command(files: Files) -> None:
    listed = printed(files.trellis, "--help").split("Commands:")[1].split("Examples:")[0]
    clock.require_all({line.split()[0] for line in LINES}, set(re.findall(r"\n  (\S+)", listed)))
    clock.print_header("`trellis ..`")

    def measure(line: str, steps: int) -> Callable[[], float]:
        words = [files.word(word, steps) for word in line.split()]
        return lambda: timed(files.trellis, *words).cpu

    for line, usual in LINES.items():
        clock.compare_sizes(line, usual, partial(measure, line))


def beside_pandas(files: Files) -> None:
    inputs = [files.word(word, 10 * clock.STEPS) for word in ("MODEL", "DATA")]
    # The peer keeps its bytecode, as a usual install does, even if this one was made without.
    python = sys.executable, "-E", "-X", f"pycache_prefix={files.folder}"
    peer = *python, Path(__file__).with_name("with_hmmlearn.py"), *inputs
    contenders = {
        "`trellis infer`": (files.trellis, "infer", *inputs),
        "pandas and hmmlearn": (*peer, "log"),
        'The same with `implementation="scaling"`': (*peer, "scaling"),
    }
    ours = json.loads(printed(files.trellis, "infer", *inputs, "--json"))["sequences"][0]
    answers = ours["log_likelihood"], ours["viterbi"]["log_probability"], ours["occupancy"][0]
    for mine, theirs in zip(answers, printed(*peer, "scaling").split(), strict=True):
        if not math.isclose(mine, float(theirs), rel_tol=1e-8):
            raise SystemExit(f"Trellis gives {mine}, but hmmlearn {theirs}")

    rounds = [[timed(*words) for words in contenders.values()] for _ in range(4)]
    best = np.min(rounds, axis=0)
    clock.print_row("A million rows", "Wall, s", "CPU, s", "Ratio, wall", "Ratio, CPU")
    clock.print_row("---", *["---:"] * 4)
    for name, seconds in zip(contenders, best, strict=True):
        ratios = (f"{ratio:.1f}" for ratio in seconds / best[0])
        clock.print_row(name, *(f"{each:.3f}" for each in seconds), *ratios)
