"""Each limit is refused quickly and in little memory, with its cause."""

from __future__ import annotations

import os
import resource
from pathlib import Path
from typing import Any

from harness import CASINO, NILE, CommandTest, files
from test_potentials import array_bytes

MEMORY, SECONDS = 500_000_000, 3
SWITCHES = [[0, 1], [1, 0]]


def cap() -> None:
    """The time is the processor's, so that a busy machine does not fail a test."""
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))
    # Each thread takes address space of its own.
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])


class Capped(CommandTest):
    def refuses(self, message: str, *words: object, status: int = 1, **options: Any) -> None:
        with self.subTest(message=message, command=words[0]):
            self.assert_fails(status, message, *words, preexec_fn=cap, **options)

    def fit(self, data: Path, *options: object) -> list[object]:
        return ["fit", data, "--out", self.folder / "out.json", *options]

    def column(self, header: str, cell: str, rows: int) -> Path:
        return self.write("long.csv", "\n".join([header, *map(cell.format, range(rows))]))

    def timed(self, maximum: float) -> Path:
        durations = {"family": "poisson", "maximum": maximum, "mean": [3, 4]}
        return self.model_like(NILE, transition=SWITCHES, durations=durations)


class StatedLimits(Capped):
    def test_states(self) -> None:
        data, message = NILE / "data.csv", "from 1 to 10000"
        names = [str(state) for state in range(10_001)]
        self.refuses(message, "infer", self.model_like(NILE, states=names), data)
        self.refuses(message, *self.fit(data, "--states", 10_001), status=2)
        self.refuses(message, "select", data, "--states", "10001", status=2)
        tagged = self.column("x,tag", "1.5,t{0}", 10_001)
        self.refuses(message, *self.fit(tagged, "--supervised", "tag"))
        unary, pairwise = self.folder / "unary.npy", self.folder / "pairwise.npy"
        unary.write_bytes(array_bytes([0] * 10_001, (1, 10_001)))
        pairwise.write_bytes(array_bytes([], (0, 10_001, 10_001)))
        self.refuses("the limit is 10000 states", "infer", pairwise, unary)

    def test_labels(self) -> None:
        data = self.column("L\tbias", "L{0}\tbias", 10_000)
        self.refuses("the limit is 10000", "crf-train", data, "--out", self.folder / "out.json")
        crf = {"format": "trellis-crf", "version": 1, "labels": ["L"] * 10_001}
        self.refuses("from 1 to 10000", "crf-tag", self.write("crf.json", crf), data)

    def test_counts_on_the_command_line(self) -> None:
        for limit, command, *options in [
            (1_000_000, "infer", "--n-best"),
            (1_000_000, "sample", "--draws"),
            (1_000_000, "gibbs", "--draws"),
            (1_000_000, "forecast", "--horizon"),
            (1_000_000, "stream", "--lag"),
            (1_000_000, "crf-tag", "--n-best"),
            (10_000, "total", "--semiring", "k_best", "--k"),
            (100_000, "total", "--semiring", "polynomial", "--degree"),
        ]:
            self.refuses(f" to {limit};", command, *files(NILE), *options, limit + 1, status=2)
        search = self.fit(NILE / "data.csv", "--states", 2)
        self.refuses("to 10000;", *search, "--restarts", 10_001, status=2)
        self.refuses("to 1000;", *search, "--components", 1_001, status=2)
        self.refuses("to 1000000000;", "simulate", NILE / "model.json", "--steps", 2e9, status=2)

    def test_durations(self) -> None:
        for maximum in (500_001, 1e15):
            self.refuses("500000", "infer", self.timed(maximum), NILE / "data.csv")
        search = self.fit(NILE / "data.csv", "--states", 2, "--durations", "poisson")
        self.refuses("500000", *search, "--max-duration", 500_001)
        self.refuses("to 1000000", *search, "--max-duration", 1e12, status=2)

    def test_json(self) -> None:
        for command in ("infer", "crf-tag"):
            for message, text in {
                "nested more than 32 deep": "[" * 1_000_000,
                "more than 10000 objects": "[" + "{}," * 1_000_000,
                "of memory": "[" + "[]," * 10_000_000,
            }.items():
                self.refuses(message, command, self.write("a.json", text), NILE / "data.csv")

    def test_a_newer_format(self) -> None:
        newer = self.model_like(NILE, version=2, something_new=1)
        self.refuses("the file needs a newer one", "infer", newer, NILE / "data.csv")
        newer = self.write("crf.json", {"format": "trellis-crf", "version": 2})
        self.refuses("the file needs a newer one", "crf-tag", newer, NILE / "data.csv")

    def test_sizes_of_files_and_lines(self) -> None:
        model, data = files(NILE)
        huge = self.write("huge", "")
        os.truncate(huge, 4_000_000_001)
        self.refuses("limit of 4 GB", "infer", model, huge)
        self.refuses("limit of 4 GB", "infer", huge, data)
        self.refuses("limit of 16 MB", "stream", model, huge)
        title = ">" + "a" * 1_000_001 + "\n1\n"
        self.refuses("limit of 1 MB", "infer", CASINO / "model.json", "-", input=title)

    def test_a_limit_itself_is_allowed(self) -> None:
        paths = self.json("infer", *files(NILE), "--n-best", 1_000_000, preexec_fn=cap)
        self.assertEqual(len(paths["sequences"][0]["n_best"]), 100)


class Memory(Capped):
    def test_files(self) -> None:
        huge = self.write("huge.csv", "")
        os.truncate(huge, 2 * MEMORY)
        self.refuses("would need 1.0 GB of memory", "infer", NILE / "model.json", huge)
        empty_rows = self.write("rows.csv", "\n" * 50_000_000)
        self.refuses("there is 500 MB", "infer", NILE / "model.json", empty_rows)

    def test_queries(self) -> None:
        pair = [NILE / "model.json", self.column("x", "900", 200_000)]
        self.refuses("--n-best 1000 would need", "infer", *pair, "--n-best", 1000)
        self.refuses("--draws 1000 would need", "sample", *pair, "--draws", 1000)
        self.refuses("--k 1000 would need", "total", *pair, "--semiring", "k_best", "--k", 1000)
        self.refuses("would need", "simulate", pair[0], "--steps", 1e9)
        for command in ("infer", "compare", "sample"):
            self.refuses("would need", command, self.timed(10_000), pair[1])

    def test_fits(self) -> None:
        data = self.column("x", "{0}", 200_000)
        message = "states from 20 starts would need"
        self.refuses(message, *self.fit(data, "--states", 5000))
        self.refuses(message, "select", data, "--states", "2-5000")
        self.refuses(message, *self.fit(data, "--states", 20, "--family", "categorical"))
        timed = ["--durations", "poisson", "--max-duration", 400_000]
        self.refuses("would need", *self.fit(data, "--states", 2, *timed))
        wide = self.write("wide.csv", ("1.5," * 20_000 + "\n") * 3)
        self.refuses("would need", *self.fit(wide, "--states", 2))
