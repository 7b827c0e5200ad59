"""Arrays of log-potentials in NumPy's format, in place of a model and its data."""

from __future__ import annotations

import itertools
import math
import random
import struct
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from harness import NILE, CommandTest

STEPS, STATES = 4, 3


def npy(header: str, data: bytes, version: int = 1) -> bytes:
    length = len(header).to_bytes(2 if version == 1 else 4, "little")
    return b"\x93NUMPY" + bytes([version, 0]) + length + header.encode() + data


def array_bytes(
    entries: Sequence[float], shape: tuple[int, ...], kind: str = "<f8", fortran: bool = False
) -> bytes:
    """`entries` are row-major."""
    cells = sorted(
        zip(itertools.product(*map(range, shape)), entries, strict=True),
        key=lambda cell: cell[0][::-1] if fortran else cell[0],
    )
    code = kind[0] + {"4": "f", "8": "d"}[kind[2]]
    header = f"{{'descr': '{kind}', 'fortran_order': {fortran}, 'shape': {shape}, }}    \n"
    return npy(header, b"".join(struct.pack(code, value) for _, value in cells))


class Potentials(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        draw = random.Random(3).randrange
        self.unary, self.moves, self.ends = (
            [draw(-3000, 3000) / 1024 for _ in range(size)]  # exact in float32
            for size in (STEPS * STATES, (STEPS - 1) * STATES**2, 2 * STATES)
        )
        self.unary[4] = self.moves[2] = -math.inf

    def array(self, name: str, *arguments: Any) -> Path:
        path = self.folder / f"{name}.npy"
        path.write_bytes(arguments[0] if len(arguments) == 1 else array_bytes(*arguments))
        return path

    def pair(self, *form: Any, varying: bool = True) -> tuple[Path, Path]:
        shape = (STEPS - 1, STATES, STATES) if varying else (STATES, STATES)
        return (
            self.array("pairwise", self.moves[: math.prod(shape)], shape, *form),
            self.array("unary", self.unary, (STEPS, STATES), *form),
        )

    def scores(self, varying: bool = True, ends: bool = False) -> dict[tuple[int, ...], float]:
        """Of every feasible path."""
        scores = {}
        for path in itertools.product(range(STATES), repeat=STEPS):
            score = sum(self.unary[step * STATES + state] for step, state in enumerate(path))
            for step, (source, target) in enumerate(itertools.pairwise(path)):
                score += self.moves[(step * varying * STATES + source) * STATES + target]
            if score > -math.inf:
                scores[path] = score + ends * (self.ends[path[0]] + self.ends[STATES + path[-1]])
        return scores

    def assert_answers(self, scores: dict[tuple[int, ...], float], *words: object) -> None:
        log_total = math.log(sum(map(math.exp, scores.values())))
        shares = {path: math.exp(score - log_total) for path, score in scores.items()}
        posterior = [[0.0] * STATES for _ in range(STEPS)]
        counts = [[0.0] * STATES for _ in range(STATES)]
        for path, share in shares.items():
            for step, state in enumerate(path):
                posterior[step][state] += share
            for source, target in itertools.pairwise(path):
                counts[source][target] += share
        best = [
            {"path": list(path), "log_probability": scores[path]}
            for path in sorted(scores, key=scores.__getitem__, reverse=True)[:5]
        ]
        expected = {
            "log_likelihood": log_total,
            "viterbi": best[0],
            "n_best": best,
            "entropy": -sum(share * math.log(share) for share in shares.values()),
            "posterior": posterior,
            "transition_counts": counts,
        }
        self.assert_close(self.json("infer", *words, "--n-best", 5)["sequences"], [expected], 1e-11)

    def test_every_layout_agrees_with_enumeration(self) -> None:
        for kind, fortran, varying in itertools.product(
            ["<f8", ">f8", "<f4", ">f4"], [False, True], [False, True]
        ):
            with self.subTest(kind=kind, fortran=fortran, varying=varying):
                pair = self.pair(kind, fortran, varying=varying)
                self.assert_answers(self.scores(varying), *pair)

    def test_scores_for_the_first_and_last_state(self) -> None:
        initial = self.array("initial", self.ends[:STATES], (STATES,))
        final = self.array("final", self.ends[STATES:], (STATES,))
        options = ["--initial", initial, "--final", final]
        self.assert_answers(self.scores(ends=True), *self.pair(), *options)

    def test_totals_in_named_semirings(self) -> None:
        scores = self.scores()
        for name, value in {"max_plus": max(scores.values()), "counting": str(len(scores))}.items():
            result = self.json("total", *self.pair(), "--semiring", name)
            self.assertEqual(result["sequences"][0]["value"], value)

    def test_names_tables_pictures_and_other_commands(self) -> None:
        words = [*self.pair(), "--state-names", "B,I,O"]
        scores = self.scores()
        best = ["BIO"[state] for state in max(scores, key=scores.__getitem__)]
        self.assertIn("3 states, log-potentials; 1 sequence, 4 steps", self.text("infer", *words))
        rows = self.table("infer", *words, "--table", "-")
        self.assertEqual([row["viterbi"] for row in rows], best)
        picture = ElementTree.fromstring(self.text("infer", *words, "--plot", "-"))
        self.assertIn("B", [text.strip() for text in picture.itertext()])
        truth = self.write("truth.csv", "\n".join(["state", *best]))
        compared = self.json("compare", *words, "--truth", truth)
        self.assertEqual(compared["decoders"]["viterbi"]["accuracy"], 1)
        self.assertEqual(self.json("sample", *words)["states"], ["B", "I", "O"])

    def test_one_step_from_standard_input_in_a_later_version(self) -> None:
        header = "{'descr': '<f8', 'fortran_order': False, 'shape': (1, 2)}"
        unary = self.array("unary", npy(header, struct.pack("<2d", 1, 2), version=3))
        pairwise = self.array("pairwise", [], (0, 2, 2))
        with unary.open() as file:
            result = self.json("infer", pairwise, "-", stdin=file, input=None)
        self.assertEqual(result["sequences"][0]["viterbi"]["path"], [1])

    def test_an_impossible_step_is_a_result(self) -> None:
        self.unary[2 * STATES : 3 * STATES] = [-math.inf] * STATES
        self.assertEqual(self.json("infer", *self.pair())["sequences"][0]["impossible_at"], 2)
        self.assertIn("unary.npy, row 2", self.text("infer", *self.pair()))

    def test_other_arrays_are_refused(self) -> None:
        good = array_bytes(self.unary, (STEPS, STATES))
        huge = "{'descr': '<f8', 'fortran_order': False, 'shape': (4294967296, 4294967296)}"
        pairwise, _ = self.pair()
        for message, content in {
            "holds int64": good.replace(b"<f8", b"<i8"),
            "holds float16": good.replace(b"<f8", b"<f2"),
            "holds Python objects": good.replace(b"'<f8'", b"'|O' "),
            "holds records": good.replace(b"'<f8'", b"[('a'"),
            "it is cut short": good[:-1],
            "needs 1.4757": npy(huge, b""),
            "save one array in a file": good + good,
            "header is damaged": good[:30],
            "version 9": good.replace(b"Y\x01", b"Y\x09"),
            "such as an .npz": b"PK\x03\x04",
            "not a NumPy array": b"x\n1\n",
            "is 12 numbers; unary": array_bytes(self.unary, (12,)),
            "is 1 by 4 by 3; unary": array_bytes(self.unary, (1, STEPS, STATES)),
            "has 4 dimensions": array_bytes(self.unary, (1, 1, STEPS, STATES)),
            "is 0 by 3; unary": array_bytes([], (0, STATES)),
            "must be 4 by 4, or 2 by 4 by 4": array_bytes(self.unary, (STATES, STEPS)),
            "bad.npy, entry [3, 1]: nan": array_bytes([0] * 10 + [math.nan, 0], (STEPS, STATES)),
            "entry [0, 0]: inf": array_bytes([math.inf] * 12, (STEPS, STATES)),
        }.items():
            with self.subTest(message):
                self.assert_fails(1, message, "infer", pairwise, self.array("bad", content))

    def test_mistakes_on_the_command_line(self) -> None:
        pairwise, unary = self.pair()
        model, data = NILE / "model.json", NILE / "data.csv"
        self.assert_fails(1, "are swapped", "infer", unary, pairwise)
        self.assert_fails(1, "PAIRWISE.npy UNARY.npy", "infer", model, unary)
        self.assert_fails(1, "PAIRWISE.npy UNARY.npy", "forecast", pairwise, unary)
        self.assert_fails(1, "must be 3 numbers", "infer", pairwise, unary, "--final", unary)
        self.assert_fails(2, "each of the 3", "infer", pairwise, unary, "--state-names", "a,b")
        self.assert_fails(2, "no columns", "infer", pairwise, unary, "--column", 1)
        self.assert_fails(2, "go with log-potentials", "infer", model, data, "--final", unary)
