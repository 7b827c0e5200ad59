"""The picture is well-formed SVG, and its colours are where the answers say."""

from __future__ import annotations

import re
from itertools import pairwise
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from harness import CASINO, EMITTERS, IMPOSSIBLE, NILE, CommandTest, files, load

WIDTH = 720
FIRST_COLOUR = "#0072b2"


class Picture:
    def __init__(self, text: str) -> None:
        self.size = len(text.encode())
        self.root = ElementTree.fromstring(text)
        self.texts = [node.text for node in self.root.findall(".//{*}text")]
        self.paths = [node.attrib for node in self.root.findall(".//{*}path")]

    def stacks(self, colour: str) -> list[list[tuple[float, float]]]:
        """For each strip and then the posteriors: each x at which the colour's height changes."""
        found = []
        for path in self.paths:
            if path["fill"] == colour and (
                stack := re.fullmatch(r"M0 ([\d.]+)((?:H[\d.]+V[\d.]+)*)", path["d"])
            ):
                stairs = re.findall(r"H([\d.]+)V([\d.]+)", stack[2])
                found.append([(float(x), float(stack[1]) - float(y)) for x, y in stairs])
        return found


def height_at(stack: list[tuple[float, float]], share_of_width: float) -> float:
    return ([0.0] + [height for x, height in stack if x <= share_of_width * WIDTH])[-1]


def gaussian_model(states: int, stay: float) -> dict[str, Any]:
    move = (1 - stay) / (states - 1)
    return {
        "format": "trellis-hmm",
        "version": 1,
        "states": [f"s{state}" for state in range(states)],
        "initial": [1 / states] * states,
        "transition": [[stay if i == j else move for j in range(states)] for i in range(states)],
        "emission": {"family": "gaussian", "mean": list(range(states)), "sd": [1] * states},
    }


class PlotTest(CommandTest):
    def picture(self, *words: object) -> Picture:
        picture = Picture(self.text(*words, "--plot", "-"))
        for path in picture.paths:
            self.assertRegex(path["d"], r"^[MLHV\d. -]+$")
            self.assertLess(max(map(float, re.findall(r"[\d.]+", path["d"]))), 2000)
        return picture

    def simulated(self, model: Path, *options: object) -> Path:
        self.text("simulate", model, "--out", self.folder / "drawn.csv", *options)
        return self.folder / "drawn.csv"

    def test_it_shows_the_path_and_the_posteriors(self) -> None:
        answer = self.json("infer", *files(CASINO))["sequences"][0]
        picture = self.picture("infer", *files(CASINO))
        strip, posteriors = picture.stacks(FIRST_COLOUR)
        for step, state in enumerate(answer["viterbi"]["path"]):
            place = (step + 0.5) / 300
            self.assertEqual(height_at(strip, place) > 0, state == 0)
            self.assertAlmostEqual(
                height_at(posteriors, place) / 100, answer["posterior"][step][0], delta=1e-3
            )
        self.assertLessEqual({"Fair", "Loaded", "Viterbi", "step", "6", "250"}, set(picture.texts))

    def test_a_long_sequence_shows_means_and_stays_small(self) -> None:
        model = self.write("model.json", gaussian_model(2, 0.9))
        data = self.simulated(model, "--steps", 10 * WIDTH)
        rows = self.json("infer", model, data)["sequences"][0]["posterior"]
        posteriors = self.picture("infer", model, data).stacks(FIRST_COLOUR)[-1]
        for column, (first, end) in enumerate(pairwise(range(0, len(rows) + 1, 10))):
            mean = sum(row[0] for row in rows[first:end]) / 10
            height = height_at(posteriors, (column + 0.5) / WIDTH)
            self.assertAlmostEqual(height / 100, mean, delta=1e-3)

        picture = self.picture("infer", model, self.simulated(model, "--steps", 1_000_000))
        self.assertLess(picture.size, 100_000)
        self.assertIn("500,000", picture.texts)

    def test_many_states_and_sequences(self) -> None:
        model = self.write("model.json", gaussian_model(100, 0.9))
        data = self.simulated(model, "--steps", 30, "--sequences", 500)
        picture = self.picture("infer", model, data)
        self.assertLess(picture.size, 400_000)
        self.assertLessEqual({"s0 to s4", "s95 to s99"}, set(picture.texts))
        self.assertIn("step, through 500 sequences", picture.texts)

    def test_many_symbols(self) -> None:
        words = [f"w{index % 40 if index % 2 else 0}" for index in range(3000)]
        data = self.write("words.csv", "word\n" + "\n".join(words))
        options = "--states", 2, "--family", "categorical", "--restarts", 1
        picture = self.picture("fit", data, *options, "--out", self.folder / "model.json")
        self.assertLessEqual({"w0", "10 others", "share"}, set(picture.texts))

    def test_many_columns_and_missing_values(self) -> None:
        rows = [",".join(f"{(row * (7 + at)) % 23}.5" for at in range(8)) for row in range(60)]
        rows[5] = ",".join(["NA"] * 8)
        data = self.write("wide.csv", "\n".join(["a,b,c,d,e,f,g,h", *rows]))
        picture = self.picture("fit", data, "--states", 1, "--out", self.folder / "model.json")
        self.assertLessEqual({*"abcdef", "missing"}, set(picture.texts))
        self.assertIn("The first 6 of 8 variables are shown.", picture.texts)

    def test_awkward_numbers(self) -> None:
        for values in ("5", "5 5", "NA NA", "1e308 -1e308", "1e-320 0", "1e15 1000000000000001"):
            with self.subTest(values):
                data = self.write("data.csv", "x\n" + values.replace(" ", "\n"))
                texts = self.picture("infer", NILE / "model.json", data).texts
                self.assertFalse([text for text in texts if "nan" in text or "inf" in text])

    def test_an_impossible_sequence_has_no_colour(self) -> None:
        for command in ("infer", "compare"):
            picture = self.picture(command, *files(IMPOSSIBLE))
            self.assertIn("no state: the sequence is impossible", picture.texts)
            self.assertIn("forbidden-move", picture.texts)
            posteriors = picture.stacks(FIRST_COLOUR)[-1]
            self.assertEqual([height_at(posteriors, step / 17) for step in (1, 9.5)], [0, 100])

    def test_times_label_the_axis(self) -> None:
        for name, form, label in (("year", "{}", "1900"), ("date", "{}-06-30", "1891-06-30")):
            rows = "".join(f"{form.format(year)},900\n" for year in range(1871, 1971))
            data = self.write("data.csv", f"{name},flow\n{rows}")
            picture = self.picture("infer", NILE / "model.json", data)
            self.assertLessEqual({name, label, "flow"}, set(picture.texts))

    def test_names_stay_text(self) -> None:
        model = self.model_like(NILE, states=["<script>&]]>", "a\x1b\uffff" + "é" * 500])
        picture = self.picture("infer", model, NILE / "data.csv")
        self.assertIn("<script>&]]>", picture.texts)
        self.assertIn("a\\x1b\ufffd" + "é" * 20 + "…", picture.texts)

    def test_compare_has_a_strip_for_each_decoder(self) -> None:
        picture = self.picture("compare", *files(CASINO), "--truth", CASINO / "truth.csv")
        names = {"viterbi", "posterior", "feasible", "hybrid_0.5", "truth"}
        self.assertLessEqual(names, set(picture.texts))
        self.assertEqual(len(picture.stacks(FIRST_COLOUR)), len(names) + 1)

    def test_fit_draws_the_model_that_it_saves(self) -> None:
        model, data = files(EMITTERS)
        out, plot = self.folder / "out.json", self.folder / "plot.svg"
        self.assertIn(
            "Saved", self.text("fit", data, "--from", model, "--out", out, "--plot", plot)
        )
        self.assertEqual(plot.read_text(), self.text("infer", out, data, "--plot", "-"))

        labelled = self.simulated(model)
        picture = self.picture("fit", labelled, "--supervised", "state", "--out", out)
        self.assertLessEqual({"given", *load(out)["states"]}, set(picture.texts))

    def test_refusals(self) -> None:
        model, data = files(NILE)
        self.assert_fails(2, "must end in .svg", "infer", model, data, "--plot", "states.png")
        self.assert_fails(2, "standard output", "infer", model, data, "--plot", "-", "--json")
        copy = self.write("flow", data.read_text())
        self.assert_fails(2, "would overwrite", "compare", model, copy, "--plot", copy)
        self.assert_fails(1, "cannot write", "infer", model, data, "--plot", "/dev/full")
        out = self.folder / "out"
        fit = "fit", data, "--states", 2, "--out", out, "--plot"
        self.assert_fails(2, "would overwrite", *fit, out)
        self.assert_fails(1, "cannot write", *fit, self.folder / "absent/plot.svg")
        self.assertFalse(out.exists())
