"""What `infer` and `total` print."""

import decimal
import math
import os
import random

from harness import CASINO, IMPOSSIBLE, NILE, CommandTest, files, rows_of


class Summary(CommandTest):
    def test_gives_the_five_answers(self):
        text = self.text("infer", *files(NILE))
        result = self.json("infer", *files(NILE))["sequences"][0]
        self.assertIn(f"Log-likelihood: {result['log_likelihood']:.4f}", text)
        self.assertRegex(text, r"0 +27 +before\n +28 +99 +after")
        self.assertRegex(text, rf"2 +{result['n_best'][1]['log_probability']:.4f}")
        self.assertIn(f"{result['transition_counts'][0][0]:.4f}", text)
        self.assertIn(f"{result['entropy']:.4f} nats", text)

    def test_names_the_instruction_set(self):
        narrow = os.environ | {"TRELLIS_ISA": "baseline"}
        self.assertIn("running on baseline", self.text("infer", *files(NILE), env=narrow))
        self.assertRegex(self.text("--version", env=narrow), r"^trellis [\d.]+ \(baseline\)\n$")

    def test_shows_the_dates_of_segments(self):
        flows = (NILE / "data.csv").read_text().split()[1:]
        data = "Year;Flow\n" + "".join(f"{1871 + t};{flow}\n" for t, flow in enumerate(flows))
        self.assertIn("1899 to 1970", self.text("infer", NILE / "model.json", "-", input=data))

    def test_stays_short(self):
        rolls = random.Random(1).choices("1234566", k=100_000)
        long = "x\n" + "\n".join(rolls)
        many = "sequence,x\n" + "".join(f"s{t // 20},{roll}\n" for t, roll in enumerate(rolls))
        for data in (long, many):
            lines = self.text("infer", CASINO / "model.json", "-", input=data).splitlines()
            self.assertLess(len(lines), 35)
            self.assertLessEqual(max(map(len, lines)), 140)

    def test_an_impossible_sequence_is_a_result(self):
        self.assertRegex(
            self.text("infer", *files(IMPOSSIBLE)), "first-step .* impossible at step 0"
        )
        text = self.text("infer", IMPOSSIBLE / "model.json", "-", input="x\nc\n")
        self.assertIn("impossible at step 0 (standard input, line 2)", text)


class Tables(CommandTest):
    def test_steps(self):
        model, data = files(CASINO)
        rows = self.table("infer", model, data, "--table", "-")
        result = self.json("infer", model, data)["sequences"][0]
        names = ["Fair", "Loaded"]
        self.assertEqual([int(row["step"]) for row in rows], list(range(300)))
        self.assertEqual([names.index(row["viterbi"]) for row in rows], result["viterbi"]["path"])
        for row, posterior in zip(rows, result["posterior"], strict=True):
            self.assert_close([float(row[f"smoothed_{name}"]) for name in names], posterior, 1e-12)
            self.assertEqual(row["posterior_decoding"], names[posterior[1] > posterior[0]])
        # The first roll is a 5.
        self.assertAlmostEqual(float(rows[0]["filtered_Loaded"]), 0.1 / (0.1 + 1 / 6))
        self.assertAlmostEqual(float(rows[-1]["filtered_Fair"]), float(rows[-1]["smoothed_Fair"]))

    def test_an_infinite_total_names_the_impossible_step(self):
        command = ("total", *files(IMPOSSIBLE), "--semiring", "entropy")
        self.assertIn("(impossible at step 0)", self.text(*command))
        self.assertRegex(self.text(*command, "--json"), r'"impossible_at": ?0')

    def test_impossible_sequences_keep_their_rows(self):
        rows = self.table("infer", *files(IMPOSSIBLE), "--table", "-")
        self.assertEqual(len(rows), len(rows_of((IMPOSSIBLE / "data.csv").read_text())))
        self.assertEqual(set(list(rows[0].values())[2:]), {"NA"})

    def test_segments(self):
        file = self.folder / "segments.csv"
        self.assertIn("Log-likelihood", self.text("infer", *files(NILE), "--segments", file))
        self.assertEqual(
            file.read_text(),
            "sequence,start,end,length,state\n1,0,28,28,before\n1,28,100,72,after\n",
        )

    def test_segments_carry_the_dates(self):
        data = "year,flow\n1897,1100\n1898,1200\n1899,600\n1900,700\n1901,650\n"
        rows = self.table("infer", NILE / "model.json", "-", "--segments", "-", input=data)
        spans = [(row["first_year"], row["last_year"]) for row in rows]
        self.assertEqual(spans, [("1897", "1898"), ("1899", "1901")])

    def test_names_stay_text(self):
        names = ["=1+1", 'a,"b"\x1b[2J']
        model, data = self.model_like(NILE, states=names), NILE / "data.csv"
        self.assertEqual(self.json("infer", model, data)["states"], names)
        self.assertNotIn("\x1b", self.text("infer", model, data))
        rows = self.table("infer", model, data, "--segments", "-")
        self.assertEqual([row["state"] for row in rows], ["'=1+1", 'a,"b"\\x1b[2J'])


class Total(CommandTest):
    def value(self, semiring, *options, **more):
        result = self.json(
            "total", CASINO / "model.json", "-", "--semiring", semiring, *options, **more
        )
        return result["sequences"][0]["value"]

    def test_a_value_below_every_double_is_a_decimal_string(self):
        rolls = "x\n" + "1\n6\n" * 1500
        total = self.value("sum_product", input=rolls)
        self.assertIsInstance(total, str)
        self.assert_close(
            float(decimal.Decimal(total).ln()), self.value("log_sum_exp", input=rolls), 1e-12
        )
        self.assertAlmostEqual(self.value("sum_product", input="x\n6\n"), (1 / 6 + 0.5) / 2)

    def test_k_best(self):
        paths = self.value("k_best", "--k", 3, input="x\n6\n")
        self.assertEqual([path["path"] for path in paths], [[1], [0]])
        self.assertAlmostEqual(paths[0]["log_probability"], math.log(0.25))

    def test_options_reach_the_semirings(self):
        rolls = {"input": "x\n6\n1\n6\n"}
        self.assertEqual(int(self.value("counting", **rolls)), 8)
        best, total = self.value("max_plus", **rolls), self.value("log_sum_exp", **rolls)
        self.assertAlmostEqual(self.value("tempered", "--temperature", 0, **rolls), best)
        self.assertAlmostEqual(self.value("tempered", "--temperature", 1, **rolls), total)
        self.assertAlmostEqual(self.value("renyi", "--order", 0, **rolls), math.log(8))
        visits = self.value("polynomial", "--state", "Loaded", **rolls)
        mean = self.value("expectation", "--state", "Loaded", **rolls)
        self.assertAlmostEqual(sum(count * share for count, share in enumerate(visits)), mean)
        result = self.json("infer", CASINO / "model.json", "-", **rolls)["sequences"][0]
        self.assertAlmostEqual(mean, result["occupancy"][1])
        capped = self.value("polynomial", "--state", "Loaded", "--degree", 1, **rolls)
        self.assert_close(capped, [visits[0], 1 - visits[0]], 1e-12)

    def test_every_semiring_in_the_help_runs(self):
        listing = self.text("total", "--help").split("Semirings:\n")[1].split("\n\n")[0]
        names = [line.split()[0] for line in listing.splitlines()]
        self.assertIn("entropy", names)
        for name in names:
            for case in (NILE, IMPOSSIBLE):
                with self.subTest(name, case=case.name):
                    self.assertIn(name, self.text("total", *files(case), "--semiring", name))
                    result = self.json("total", *files(case), "--semiring", name)
                    self.assertIn("value", result["sequences"][0])
