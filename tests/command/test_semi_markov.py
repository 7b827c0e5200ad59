"""A model file with durations goes through the same commands as any other."""

import math

from harness import CommandTest, load

STEPS = 30
STAY = (0.9, 0.8)
PLAIN = {
    "format": "trellis-hmm",
    "version": 1,
    "states": ["calm", "wild"],
    "initial": [0.6, 0.4],
    "transition": [[0.9, 0.1], [0.2, 0.8]],
    "emission": {"family": "gaussian", "mean": [0, 2], "sd": [1, 0.7]},
}
GEOMETRIC = {
    "family": "table",
    "maximum": 40,
    "probabilities": [[p**n * (1 - p if n < 39 else 1) for n in range(40)] for p in STAY],
}
POISSON = {"family": "poisson", "minimum": 3, "maximum": 30, "mean": [6, 14]}


def lasting(durations):
    return PLAIN | {"transition": [[0, 1], [1, 0]], "durations": durations}


class SemiMarkov(CommandTest):
    def test_geometric_durations_answer_as_the_hmm_does(self):
        plain, semi = self.write("a.json", PLAIN), self.write("b.json", lasting(GEOMETRIC))
        table = self.text("simulate", plain, "--steps", STEPS, "--sequences", 2)
        data = self.write("data.csv", table)
        for command, *options in [
            ("infer", "--n-best", 5),
            ("total", "--semiring", "k_best"),
            ("total", "--semiring", "polynomial"),
            ("total", "--semiring", "expectation", "--state", "wild"),
            ("forecast", "--horizon", 3),
            ("residuals",),
        ]:
            with self.subTest(command=command, options=options):
                got, want = (self.json(command, one, data, *options) for one in (semi, plain))
                self.assert_close(got["sequences"], want["sequences"], 1e-9)
        for command, *options in [
            ("infer", "--table", "-"),
            ("compare", "--table", "-"),
            ("stream",),
            ("stream", "--lag", 3),
            ("stream", "--viterbi"),
        ]:
            with self.subTest(command=command, options=options):
                got, want = (self.table(command, one, data, *options) for one in (semi, plain))
                self.assertEqual(len(got), 2 * STEPS)
                self.assert_close(numeric(got), numeric(want), 1e-9)

    def test_fit_finds_the_durations_and_draws_keep_them(self):
        model, out = self.write("model.json", lasting(POISSON)), self.folder / "fitted.json"
        data = self.write("data.csv", self.text("simulate", model, "--steps", 2000))
        shape = ("--durations", "poisson", "--min-duration", 3, "--max-duration", 30)
        summary = self.text("fit", data, "--states", 2, *shape, "--restarts", 2, "--out", out)
        self.assertIn("poisson durations from 3 to 30", summary)
        self.assertIn("mean_duration", summary)
        self.assert_close(sorted(load(out)["durations"]["mean"]), [6.0, 14.0], 0.1)

        self.json("fit", data, "--from", model, "--freeze", "durations", "--out", out)
        self.assertEqual(load(out)["durations"], POISSON)
        for drawn in self.json("sample", model, data, "--draws", 3)["sequences"][0]["paths"]:
            self.assertTrue(math.isfinite(drawn["log_probability"]))
            self.assertEqual(set(drawn["path"]), {0, 1})

    def test_refusals(self):
        data, out = self.write("data.csv", "x\n0\n1\n"), self.folder / "out.json"
        staying = self.write("staying.json", PLAIN | {"durations": POISSON})
        self.assert_fails(1, 'from "calm" to itself is 0.9', "infer", staying, data)
        self.assert_fails(1, "durations", "gibbs", self.write("m.json", lasting(POISSON)), data)
        fit = ("fit", data, "--states", 2, "--out", out)
        self.assert_fails(2, "--max-duration", *fit, "--durations", "table")
        self.assert_fails(2, "--trials", *fit, "--family", "binomial")


def numeric(rows):
    return [{key: number_or_text(cell) for key, cell in row.items()} for row in rows]


def number_or_text(cell):
    try:
        return float(cell)
    except ValueError:
        return cell
