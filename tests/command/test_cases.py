"""The reference cases, on whichever instruction set TRELLIS_ISA allows."""

import math

from harness import CASES, CASINO, EMITTERS, CommandTest, files, load, true_states


class Inference(CommandTest):
    def test_every_case(self):
        cases = sorted(path.parent for path in CASES.rglob("expected.json"))
        self.assertGreaterEqual(len(cases), 20)
        for case in cases:
            with self.subTest(case.name):
                self.assert_infers(case)

    def test_totals_match_every_case(self):
        for file in sorted(CASES.rglob("expected.json")):
            expected = load(file)["sequences"]
            answers = {
                "log_sum_exp": [one["log_likelihood"] for one in expected],
                "max_plus": [one.get("n_best", ["-inf"])[0] for one in expected],
            }
            for semiring, want in answers.items():
                with self.subTest(file.parent.name, semiring=semiring):
                    got = self.json("total", *files(file.parent), "--semiring", semiring)
                    self.assert_close([one["value"] for one in got["sequences"]], want, 1e-9)

    def viterbi_errors(self, case):
        path = self.json("infer", *files(case))["sequences"][0]["viterbi"]["path"]
        return sum(a != b for a, b in zip(path, true_states(case), strict=True))

    def test_casino(self):
        model, data = files(CASINO)
        result = self.json("infer", model, data)["sequences"][0]
        self.assertAlmostEqual(result["log_likelihood"], -512.3911, places=4)
        for path in result["n_best"]:
            want = math.exp(path["log_probability"] - result["log_likelihood"])
            self.assertAlmostEqual(path["posterior_probability"] / want, 1, places=9)
        self.assertEqual(1 - self.viterbi_errors(CASINO) / 300, 0.72)

        eight_rolls = "\n".join(data.read_text().split()[:9])
        result = self.json("infer", model, "-", input=eight_rolls)["sequences"][0]
        self.assertAlmostEqual(result["log_likelihood"], -14.981317, places=6)

    def test_hard_emitters(self):
        result = self.json("infer", *files(EMITTERS))["sequences"][0]
        self.assertAlmostEqual(result["log_likelihood"], -309.6714, places=4)
        self.assertEqual(self.viterbi_errors(EMITTERS), 14)
