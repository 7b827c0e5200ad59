"""`compare`, `sample` and `stream`."""

import collections
import json
import select
import subprocess

from harness import CASES, CASINO, EMITTERS, IMPOSSIBLE, NILE, TRELLIS, CommandTest, files

FEW_PATHS = CASES / "hard/fewer-paths-than-asked"


class Compare(CommandTest):
    casino = ("compare", *files(CASINO), "--truth", CASINO / "truth.csv")

    def test_casino(self):
        decoders = self.json(*self.casino)["decoders"]
        self.assert_close(
            decoders, {"viterbi": {"accuracy": 0.72}, "posterior": {"accuracy": 0.78}}, 1e-12
        )
        self.assertAlmostEqual(decoders["viterbi"]["log_probability"], -535.5139, places=4)
        self.assertRegex(self.text(*self.casino), r"viterbi .* 72\.0% .*\n +posterior .* 78\.0%")

    def test_formats(self):
        self.assertRegex(
            self.text(*self.casino, "--format", "markdown"), r"\n\| viterbi \|.*\| 72\.0% \|"
        )
        latex = self.text(*self.casino, "--format", "latex")
        self.assertRegex(latex, r"^\\begin\{tabular\}(.|\n)*& 72\.0\\% &(.|\n)*hybrid\\_0\.5")
        self.assertEqual(self.table(*self.casino, "--format", "csv")[1]["accuracy"], "0.78")

    def test_the_table_shows_where_they_differ(self):
        rows = self.table(*self.casino, "--table", "-", "--hybrid", "0,1")
        self.assertEqual(sum(row["viterbi"] == row["truth"] for row in rows), 216)
        self.assertTrue(all(row["hybrid_1"] == row["viterbi"] for row in rows))
        stretches = self.json(*self.casino, "--hybrid", "0,1")["sequences"][0]["disagreements"]
        self.assertEqual(
            [step for first, last in stretches for step in range(first, last + 1)],
            [step for step, row in enumerate(rows) if row["viterbi"] != row["posterior"]],
        )

    def test_posterior_decoding_can_be_impossible(self):
        model = self.model_like(
            NILE,
            states=["a", "b", "c"],
            initial=[0.4, 0.3, 0.3],
            transition=[[1, 0, 0], [0, 1, 0], [0, 1, 0]],
            emission={"family": "poisson", "rate": [1, 1, 1]},
        )
        decoders = self.json("compare", model, "-", input="x\nNA\nNA\n")["decoders"]
        self.assert_close(
            decoders["posterior"],
            {"paths": [[0, 1]], "feasible": False, "log_probability": "-inf"},
            0,
        )
        self.assert_close(
            decoders["feasible"], {"feasible": True, "expected_accuracy": 0.45}, 1e-12
        )

    def test_the_truth_is_matched_to_the_rows(self):
        data = self.write("data.csv", "sequence,x,tag\na,2,A\nb,4,C\na,2,A\nb,4,C\n")
        words = ("compare", self.model_like(EMITTERS, states=["A", "B", "C"]), data)
        results = [self.json(*words, "--truth-column", "tag")]
        words += ("--column", "x", "--truth", "-")
        for truth in ("A\nC\nNA\nC\n", "sequence,state\nb,C\nb,C\na,A\na,A\n"):
            results.append(self.json(*words, input=truth))
        self.assertEqual([result["decoders"]["viterbi"]["accuracy"] for result in results], [1] * 3)
        self.assert_fails(1, "has 1 state, but the data have 4 steps", *words, input="state\nA\n")
        self.assert_fails(
            1, 'line 3, column "state": unknown symbol "D"', *words, input="state\nA\nD\n"
        )

    def test_impossible_sequences_are_left_out(self):
        result = self.json("compare", *files(IMPOSSIBLE))
        self.assertEqual(result["sequences"][0]["impossible_at"], 0)
        self.assertTrue(result["decoders"]["viterbi"]["feasible"])
        self.assert_fails(
            1, "impossible", "compare", IMPOSSIBLE / "model.json", "-", input="x\nc\n"
        )


class Sample(CommandTest):
    def test_frequencies_match_the_posterior(self):
        drawn = self.json("sample", *files(FEW_PATHS), "--draws", 10_000)["sequences"]
        exact = self.json("infer", *files(FEW_PATHS), "--n-best", 10)["sequences"]
        for sample, result in zip(drawn, exact, strict=True):
            counts = collections.Counter(tuple(one["path"]) for one in sample["paths"])
            for path in result["n_best"]:
                share = counts.pop(tuple(path["path"]), 0) / 10_000
                self.assertAlmostEqual(share, path["posterior_probability"], delta=0.02)
            self.assertFalse(counts)

    def test_outputs_agree_and_are_seeded(self):
        words = ("sample", *files(CASINO), "--draws", 3)
        last = self.json(*words)["sequences"][0]["paths"][2]
        rows = self.table(*words, "--table", "-")
        self.assertEqual([int(row["draw_3"] == "Loaded") for row in rows], last["path"])
        self.assertIn(f"3        {last['log_probability']:.4f}", self.text(*words))
        self.assertNotEqual(rows, self.table(*words, "--table", "-", "--seed", 2))

    def test_an_impossible_sequence_is_a_result(self):
        self.assertEqual(
            self.json("sample", *files(IMPOSSIBLE))["sequences"][0]["impossible_at"], 0
        )
        self.assertIn("impossible at step 0", self.text("sample", *files(IMPOSSIBLE)))


class Stream(CommandTest):
    def assert_matches_batch(self, model, data):
        batch = self.table("infer", model, "-", "--table", "-", input=data)
        for options, columns in [
            ((), "filtered_"),
            (("--lag", 10_000), "smoothed_"),
            (("--viterbi",), "viterbi"),
        ]:
            rows = self.table("stream", model, *options, input=data)
            for got, want in zip(rows, batch, strict=True):
                self.assertEqual((got["sequence"], got["step"]), (want["sequence"], want["step"]))
                if columns == "viterbi":
                    self.assertEqual(got["state"], want["viterbi"])
                    continue
                for key in (key for key in want if key.startswith(columns)):
                    self.assertAlmostEqual(float(got[key]), float(want[key]), delta=1e-9)

    def test_matches_the_batch_results(self):
        hard = ("missing-values", "length-one", "drift-left-to-right", "outlier-left-to-right")
        for case in (CASINO, *(CASES / "hard" / name for name in hard)):
            with self.subTest(case.name):
                self.assert_matches_batch(case / "model.json", (case / "data.csv").read_text())

    def test_reads_the_forms_of_a_file(self):
        for data in (
            "1100\n\n800\n\n",
            "\ufeffYear;Flow\r\n1;1100,5\r\n2;\r\n3;800",
            "x\n900\n800,5\n",
        ):
            with self.subTest(data):
                self.assert_matches_batch(NILE / "model.json", data)

    def test_a_lag_uses_only_that_many_later_steps(self):
        model, data = files(CASINO)
        lines = self.text("stream", model, data, "--lag", 3, "--json").splitlines()
        start = self.json("infer", model, "-", input="\n".join(data.read_text().split()[:15]))
        self.assert_close(
            json.loads(lines[10])["smoothed"], start["sequences"][0]["posterior"][10], 1e-12
        )
        last = self.table("stream", model, data)[-1]
        self.assertAlmostEqual(float(last["log_likelihood"]), -512.3911, places=4)

    def test_answers_each_row_before_the_next_arrives(self):
        command = [TRELLIS, "stream", CASINO / "model.json", "--json"]
        with subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
        ) as process:
            for step in range(3):
                process.stdin.write(b"6\n")
                self.assertTrue(select.select([process.stdout], [], [], 60)[0])
                self.assertEqual(json.loads(process.stdout.readline())["step"], step)
        self.assertEqual(process.returncode, 0)

    def test_an_impossible_sequence_leaves_the_others_alone(self):
        batch = self.table("infer", *files(IMPOSSIBLE), "--table", "-")
        for options in ((), ("--lag", 2), ("--viterbi",)):
            rows = self.table("stream", *files(IMPOSSIBLE), *options)
            ends = {
                got["sequence"]: (got["state"], want["viterbi"])
                for got, want in zip(rows, batch, strict=True)
            }
            for got, want in ends.values():
                self.assertEqual(got == "NA", want == "NA")

    def test_a_bad_row_stops_it_after_the_earlier_answers(self):
        done = self.call("stream", CASINO / "model.json", input="x\n1\n2\n7\n3\n")
        self.assertEqual((done.returncode, done.stdout.count("\n")), (1, 3))
        self.assertIn('line 4, column "x": unknown symbol "7"', done.stderr)
        self.assert_fails(1, "no rows", "stream", CASINO / "model.json", input="x\n")
        self.assert_fails(
            1, "limit of 16 MB", "stream", CASINO / "model.json", input="1" * 16_000_001
        )
        gap = self.call("stream", CASINO / "model.json", input="year,x\n1,1\n2,1\n4,1\n")
        self.assertIn('"4" follows "2"', gap.stderr)
