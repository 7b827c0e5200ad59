"""Runs the command that the environment variable TRELLIS names."""

from __future__ import annotations

import csv
import io
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

TRELLIS = os.environ["TRELLIS"]
CASES = Path(__file__).resolve().parents[1] / "cases"
CASINO = CASES / "textbook/casino"
EMITTERS = CASES / "textbook/emitters-hard"
NILE = CASES / "real/nile"
IMPOSSIBLE = CASES / "hard/impossible-sequences"


def files(case: Path) -> tuple[Path, Path]:
    return case / "model.json", case / "data.csv"


def strict_json(text: str) -> Any:
    """Python would accept NaN and Infinity, which are not JSON."""
    return json.loads(text, parse_constant=lambda word: json.loads(f"not JSON: {word}"))


def load(path: Path) -> Any:
    return strict_json(path.read_text())


def rows_of(text: str) -> list[dict[str, str]]:
    return list(csv.DictReader(io.StringIO(text)))


def true_states(case: Path) -> list[int]:
    names = load(case / "model.json")["states"]
    return [names.index(row["state"]) for row in rows_of((case / "truth.csv").read_text())]


class CommandTest(unittest.TestCase):
    launcher: tuple[str, ...] = ()

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, name: str, content: Any) -> Path:
        path = self.folder / name
        path.write_text(content if isinstance(content, str) else json.dumps(content))
        return path

    def model_like(self, case: Path, **changes: Any) -> Path:
        return self.write("changed.json", load(case / "model.json") | changes)

    def call(self, *words: object, **options: Any) -> subprocess.CompletedProcess[str]:
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "input": ""} | options
        command = [*self.launcher, TRELLIS, *map(str, words)]
        return subprocess.run(command, text=True, timeout=120, check=False, **options)

    def text(self, *words: object, **options: Any) -> str:
        done = self.call(*words, **options)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def json(self, *words: object, **options: Any) -> Any:
        return strict_json(self.text(*words, "--json", **options))

    def table(self, *words: object, **options: Any) -> list[dict[str, str]]:
        return rows_of(self.text(*words, **options))

    def assert_fails(self, status: int, message: str, *words: object, **options: Any) -> None:
        done = self.call(*words, **options)
        self.assertEqual(done.returncode, status, done.stderr)
        self.assertIn(message, done.stderr)
        self.assertFalse(done.stdout)

    def assert_close(self, got: Any, want: Any, tolerance: float, at: str = "") -> None:
        """Compares nested values. `got` may have keys that `want` lacks."""
        if isinstance(want, dict):
            for key, value in want.items():
                self.assert_close(got[key], value, tolerance, f"{at}/{key}")
        elif isinstance(want, list):
            self.assertEqual(len(got), len(want), at)
            for index, value in enumerate(want):
                self.assert_close(got[index], value, tolerance, f"{at}/{index}")
        elif isinstance(want, float):
            self.assertAlmostEqual(got, want, delta=tolerance * max(1, abs(want)), msg=at)
        else:
            self.assertEqual(got, want, at)

    def assert_infers(self, case: Path) -> None:
        """Checks every field that the case's expected.json gives for its sequences."""
        results = self.json("infer", *files(case), "--n-best", 10)["sequences"]
        expected = load(case / "expected.json")["sequences"]
        tolerances = {"posterior": 1e-8, "entropy": 1e-7, "transition_counts": 1e-7}
        self.assertEqual(len(results), len(expected))
        for got, want in zip(results, expected, strict=True):
            if "n_best" in want:
                paths = [tuple(entry["path"]) for entry in got["n_best"]]
                self.assertEqual(len(set(paths)), len(paths))
                self.assertEqual(got["n_best"][0], got["viterbi"])
                got["n_best"] = [entry["log_probability"] for entry in got["n_best"]]
                got["posterior"] = {str(step): row for step, row in enumerate(got["posterior"])}
            else:
                self.assertEqual(set(got), {"name", "log_likelihood", "impossible_at"})
            for key, value in want.items():
                self.assert_close(got[key], value, tolerances.get(key, 1e-9), key)
