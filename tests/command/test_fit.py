"""`fit`, `select` and `gibbs`."""

import functools
import itertools
import json
import math
import os
import pty
import random
import resource
import signal
import subprocess

from harness import (
    CASES,
    CASINO,
    EMITTERS,
    IMPOSSIBLE,
    NILE,
    TRELLIS,
    CommandTest,
    files,
    load,
    true_states,
)


class Fitting(CommandTest):
    def fit(self, *words, **options):
        """The printed result and the saved model."""
        self.out = self.folder / "fitted.json"
        return self.json("fit", *words, "--out", self.out, **options), load(self.out)

    def improve(self, case, *words):
        return self.fit(case / "data.csv", "--from", case / "model.json", *words)

    def update(self, case):
        updates = load(case / "expected.json")["fit"].get("iterations", 30)
        return self.improve(case, "--max-updates", updates, "--tolerance", 0)

    def assert_never_falls(self, history):
        for before, after in itertools.pairwise(history):
            self.assertGreaterEqual(after, before - 1e-9)


class Cases(Fitting):
    def test_every_case(self):
        for file in sorted(CASES.rglob("expected.json")):
            want = load(file).get("fit")
            if want is None:
                continue
            with self.subTest(file.parent.name):
                result, model = self.update(file.parent)
                rescored = self.json("infer", self.out, file.parent / "data.csv")["sequences"]
                total = sum(one["log_likelihood"] for one in rescored)
                self.assert_close(result["log_likelihood"], total, 1e-9)
                self.assert_close(total, want.get("log_likelihood", total), 1e-6)
                self.assert_close(model, want.get("model", {}), 1e-6)
                if "iterations" in want:
                    self.assertEqual(result["updates"], want["iterations"])
                    self.assertEqual(result["stopped"], "max_updates")

    def test_singular_covariances_are_held_and_reported(self):
        result, model = self.update(CASES / "hard/fit-collinear")
        self.assertEqual(result["collapsed"], [0, 1])
        self.assertIn("singular", " ".join(result["warnings"]))
        for (a, b), (c, d) in model["emission"]["covariance"]:
            self.assertGreater(min(a, a * d - b * c), 0)

    def test_a_collapsed_state_is_held_and_named(self):
        result, model = self.update(CASES / "hard/fit-variance-collapse")
        self.assertRegex(" ".join(result["warnings"]), r'"B".* collapsed')
        self.assertGreater(min(model["emission"]["sd"]), 0)

    def test_an_offset_changes_nothing(self):
        result, model = self.update(CASES / "hard/fit-huge-offset")
        self.assert_close(model["emission"]["sd"], [0.96, 0.63], 0.01)
        self.assert_never_falls(result["history"])

    def test_a_starved_state_does_no_harm(self):
        result, model = self.update(CASES / "hard/fit-starved-state")
        self.assert_close([sum(row) for row in model["transition"]], [1.0] * 3, 1e-12)
        self.assertGreater(min(model["emission"]["sd"]), 0)
        self.assert_never_falls(result["history"])

    def test_hard_emitters(self):
        result, model = self.improve(EMITTERS, "--tolerance", 1e-5)
        self.assertEqual((result["updates"], result["stopped"]), (6, "converged"))
        self.assertAlmostEqual(result["log_likelihood"], -40.400787, places=6)
        means = [round(mean, 6) for mean in model["emission"]["mean"]]
        self.assertEqual(means, [2.027118, 2.962835, 4.044831])
        path = self.json("infer", self.out, EMITTERS / "data.csv")["sequences"][0]["viterbi"][
            "path"
        ]
        truth = true_states(EMITTERS)
        self.assertEqual([step for step, state in enumerate(path) if state != truth[step]], [90])

    def test_a_search_reaches_the_reference_fit(self):
        for case, states, family in [
            (NILE, 2, "gaussian"),
            (CASINO, 2, "categorical"),
            (EMITTERS, 3, "gaussian"),
        ]:
            result, _ = self.fit(case / "data.csv", "--states", states, "--family", family)
            want = load(case / "expected.json")["fit"]["log_likelihood"]
            self.assertGreater(result["log_likelihood"], want - 0.01)
            self.assertEqual(result["collapsed"], [])


class Options(Fitting):
    def test_the_summary_is_honest(self):
        out = self.folder / "out.json"
        text = self.text("fit", NILE / "data.csv", "--states", 2, "--out", out)
        self.assertRegex(text, r"Converged after \d+ updates\n\d+ of \d+ starts")
        text = self.text(
            "fit",
            CASINO / "data.csv",
            "--from",
            CASINO / "model.json",
            "--out",
            out,
            "--max-updates",
            1,
        )
        self.assertIn("Not converged", text)

    def test_threads_never_change_a_fit(self):
        one, two = (self.fit(EMITTERS / "data.csv", "--states", 3, "--threads", n) for n in (1, 2))
        self.assertEqual(one, two)

    def test_frozen_parameters_and_topologies(self):
        start = load(EMITTERS / "model.json")
        _, model = self.improve(EMITTERS, "--freeze", "sd", "--freeze", "transition")
        self.assertEqual(model["emission"]["sd"], start["emission"]["sd"])
        self.assertEqual(model["transition"], start["transition"])
        self.assertNotEqual(model["emission"]["mean"], start["emission"]["mean"])
        _, model = self.fit(NILE / "data.csv", "--states", 2, "--topology", "left_to_right")
        self.assertEqual(model["transition"][1], [0, 1])
        _, model = self.fit(NILE / "data.csv", "--states", 2, "--topology", "mixture")
        self.assertEqual(model["transition"], [model["initial"]] * 2)

    def test_priors_add_to_the_counts_of_known_states(self):
        data = self.write("data.csv", "x,die\n1,Fair\n2,Fair\n6,Loaded\n6,Loaded\n6,Loaded\n")
        words = (data, "--from", CASINO / "model.json", "--known-states", "die")
        _, model = self.fit(
            *words, "--pseudocount", 1, "--sticky", 2, "--transition-counts", "0,1/0,0"
        )
        self.assert_close(model["initial"], [2 / 3, 1 / 3], 1e-12)
        self.assert_close(model["transition"], [[4 / 7, 3 / 7], [1 / 6, 5 / 6]], 1e-12)
        self.assert_close(model["emission"]["probabilities"][1][5], 4 / 9, 1e-12)

    def test_viterbi_training_counts_along_the_best_path(self):
        _, model = self.improve(NILE, "--training", "viterbi")
        self.assert_close(model["transition"][0], [27 / 28, 1 / 28], 1e-12)

    def test_supervised(self):
        data = "sequence,word,tag\n1,the,D\n1,cat,N\n2,the,D\n2,dog,N\n"
        _, model = self.fit("-", "--supervised", "tag", "--family", "categorical", input=data)
        self.assertEqual(model["states"], ["D", "N"])
        self.assert_close(model["transition"][0], [0.1 / 2.2, 2.1 / 2.2], 1e-12)
        rows = self.table("infer", self.out, "-", "--table", "-", input="word\nthe\nyak\n")
        self.assertEqual([row["viterbi"] for row in rows], ["D", "N"])
        words = ("fit", "-", "--supervised", "tag", "--out", self.out)
        self.assert_fails(
            1, 'line 3, column "tag": the state is missing', *words, input="x,tag\n1,a\n2,\n"
        )

    def test_covariates_and_mixed_columns(self):
        draw = random.Random(1)
        rows = [
            (z := draw.gauss(0, 1), 1 + 2 * z + draw.gauss(0, 0.1), draw.choice("ab"))
            for _ in range(200)
        ]
        data = self.write(
            "data.csv", "z,y,mark\n" + "".join(f"{z},{y},{mark}\n" for z, y, mark in rows)
        )

        regression = ("--column", "y", "--covariate", "z")
        _, model = self.fit(data, "--states", 1, "--family", "gaussian_regression", *regression)
        self.assert_close(model["emission"], {"intercept": [1.0], "slopes": [[2.0]]}, 0.03)

        result, model = self.fit(
            data, "--states", 2, "--column", "y", "--transition-covariate", "z", "--restarts", 2
        )
        self.assertIn("transition_covariates", model)
        again = self.json("infer", self.out, data, *regression)["sequences"][0]
        self.assert_close(again["log_likelihood"], result["log_likelihood"], 1e-9)

        parts = ("--family", "independent", "--parts", "gaussian,student_t,categorical")
        _, model = self.fit(data, "--states", 1, *parts)
        self.assertEqual(model["emission"]["columns"][2]["symbols"], ["a", "b"])

    def test_errors(self):
        out = ("--out", self.folder / "out.json")
        model, data = files(NILE)
        self.assert_fails(2, "--states K, --from MODEL or", "fit", data, *out)
        self.assert_fails(2, "excludes", "fit", data, "--from", model, "--states", 2, *out)
        self.assert_fails(2, "poisson", "fit", data, "--states", 2, "--family", "poison", *out)
        self.assert_fails(2, "from 1 to 10000", "fit", data, "--states", 10_001, *out)
        self.assert_fails(
            1, "GB of memory", "fit", data, "--states", 9999, "--restarts", 9999, *out
        )
        copy = self.write("data.csv", data.read_text())
        self.assert_fails(2, "would overwrite", "fit", copy, "--states", 2, "--out", copy)
        self.assert_fails(
            1, "No such file", "fit", data, "--states", 2, "--out", self.folder / "a/b.json"
        )
        counts = ("fit", "-", "--states", 2, "--family", "poisson", *out)
        self.assert_fails(1, 'line 3, column "x": 1.5 is not a count', *counts, input="x\n1\n1.5\n")
        model, data = files(IMPOSSIBLE)
        message = 'line 2: sequence "first-step" is impossible under the model from step 0'
        self.assert_fails(1, message, "fit", data, "--from", model, *out)


class Safety(Fitting):
    def test_ctrl_c_saves_the_best_model_so_far(self):
        terminal, device = pty.openpty()
        self.addCleanup(os.close, terminal)
        self.addCleanup(os.close, device)
        out = self.folder / "out.json"
        data = self.write(
            "data.csv", self.text("simulate", CASINO / "model.json", "--steps", 50_000)
        )
        words = ["fit", data, "--from", CASINO / "model.json", "--out", out, "--json"]
        words += ["--tolerance", "0", "--max-updates", "100000"]
        with subprocess.Popen([TRELLIS, *words], stdout=subprocess.PIPE, stderr=device) as process:
            progress = os.read(terminal, 1000)
            process.send_signal(signal.SIGINT)
            result = json.loads(process.communicate(timeout=60)[0])
        self.assertIn(b"2 states, update", progress)
        self.assertEqual((process.returncode, result["stopped"]), (130, "interrupted"))
        saved = self.json("total", out, data, "--semiring", "log_sum_exp")["sequences"][0]["value"]
        self.assert_close(saved, result["log_likelihood"], 1e-9)

    def test_a_failed_write_leaves_the_old_model(self):
        old = (NILE / "model.json").read_text()
        model = self.write("model.json", old)
        words = ("fit", NILE / "data.csv", "--from", model, "--out", model)
        limit = functools.partial(resource.setrlimit, resource.RLIMIT_FSIZE, (50, 50))
        self.assert_fails(1, "File too large", *words, preexec_fn=limit)
        self.assertEqual(model.read_text(), old)
        self.assertEqual(list(self.folder.iterdir()), [model])


class Selection(CommandTest):
    def test_finds_the_three_emitters(self):
        out = self.folder / "best.json"
        result = self.json("select", EMITTERS / "data.csv", "--states", "1-3,4", "--out", out)
        self.assertEqual([one["states"] for one in result["candidates"]], [1, 2, 3, 4])
        self.assertEqual((result["best"]["bic"], len(load(out)["states"])), (3, 3))
        three = result["candidates"][2]
        self.assertEqual(three["parameters"], 2 + 6 + 6)
        self.assertAlmostEqual(three["bic"], 14 * math.log(230) - 2 * three["log_likelihood"])
        self.assertIsInstance(three["held_out_log_likelihood"], float)

    def test_tables(self):
        words = ("select", NILE / "data.csv", "--states", "1,2")
        self.assertRegex(self.text(*words), r"\n +2 +7 +-629\.80.*BIC")
        self.assertEqual(
            [row["states"] for row in self.table(*words, "--format", "csv")], ["1", "2"]
        )
        self.assert_fails(2, "from 3 to", "select", NILE / "data.csv", "--states", "3-2")


class Gibbs(CommandTest):
    def test_one_state_has_the_conjugate_posterior(self):
        emission = {"family": "poisson", "rate": [1]}
        model = self.model_like(
            NILE, states=["only"], initial=[1], transition=[[1]], emission=emission
        )
        words = ("gibbs", model, "-", "--draws", 4000, "--rate-shape", 2, "--rate-mean", 1)
        rate = self.json(*words, input="x\n3\n5\n4\n")["parameters"]["only.rate"]
        self.assert_close(rate, {"mean": 14 / 5, "sd": math.sqrt(14) / 5}, 0.03)

    def test_draws_are_seeded_and_keep_zeros(self):
        words = ("gibbs", *files(NILE), "--draws", 50)
        draws = self.table(*words, "--table", "-")
        self.assertEqual(len(draws), 50)
        self.assertEqual({draw["after.to[before]"] for draw in draws}, {"0"})
        self.assertEqual(draws, self.table(*words, "--table", "-"))
        self.assertNotEqual(draws, self.table(*words, "--table", "-", "--seed", 2))
        self.assertRegex(self.text(*words), r"after\.mean +8\d\d")
