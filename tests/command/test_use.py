"""`simulate`, `forecast` and `residuals`."""

import statistics

from harness import CASINO, EMITTERS, IMPOSSIBLE, NILE, CommandTest, files

REGRESSION = {
    "family": "gaussian_regression",
    "intercept": [0, 0],
    "slopes": [[2], [2]],
    "sd": [1e-3, 1e-3],
}


class Simulate(CommandTest):
    def test_is_seeded_and_follows_the_model(self):
        words = ("simulate", CASINO / "model.json", "--steps", 30_000)
        rows = self.table(*words)
        self.assertEqual(rows, self.table(*words))
        self.assertNotEqual(rows, self.table(*words, "--seed", 2))
        sixes = [row["x"] == "6" for row in rows if row["state"] == "Loaded"]
        self.assertAlmostEqual(len(sixes) / len(rows), 1 / 3, delta=0.03)
        self.assertAlmostEqual(statistics.mean(sixes), 0.5, delta=0.02)
        path = self.json(*words)["sequences"][0]["path"]
        self.assertEqual(path, [int(row["state"] == "Loaded") for row in rows])

    def test_its_table_is_data_for_the_model(self):
        emission = {
            "family": "categorical",
            "symbols": ["=a", "b, c"],
            "probabilities": [[0.5, 0.5]] * 2,
        }
        for model in (NILE / "model.json", self.model_like(NILE, emission=emission)):
            data = self.text("simulate", model, "--steps", 20, "--sequences", 3)
            done = self.call("infer", model, "-", "--table", "-", input=data)
            self.assertEqual((done.stdout.count("\n"), done.stderr), (61, ""))

    def test_covariates(self):
        model = self.model_like(NILE, emission=REGRESSION)
        self.assert_fails(2, "--covariates is required", "simulate", model)
        rows = self.table("simulate", model, "--covariates", "-", input="z\n1\n5\n")
        self.assert_close([float(row["x"]) for row in rows], [2.0, 10.0], 0.01)


class Forecast(CommandTest):
    def test_an_absorbed_chain_forecasts_its_last_state(self):
        words = ("forecast", *files(NILE), "--horizon", 2, "--level", 0.9)
        reach = 150 * statistics.NormalDist().inv_cdf(0.95)
        want = {"mean": 850.0, "median": 850.0, "lower": 850 - reach, "upper": 850 + reach}
        forecasts = self.json(*words)["sequences"][0]["forecasts"]
        self.assert_close(
            forecasts, [{"state_probabilities": [0.0, 1.0], "columns": [want]}] * 2, 1e-6
        )
        row = self.table(*words, "--table", "-")[1]
        self.assert_close({key: float(row[key]) for key in want}, want, 1e-6)
        self.assertRegex(self.text(*words), r"2 +850 +850 +603\.27")

    def test_symbols_tend_to_the_stationary_distribution(self):
        self.assert_close(
            self.json("forecast", *files(CASINO))["stationary"], [2 / 3, 1 / 3], 1e-12
        )
        last = self.table("forecast", *files(CASINO), "--horizon", 300, "--table", "-")[-1]
        self.assertAlmostEqual(float(last["symbol_6"]), 2 / 3 / 6 + 1 / 3 / 2)

    def test_one_step_densities_add_up_to_the_likelihood(self):
        rows = self.table("forecast", *files(EMITTERS), "--one-step", "-")
        self.assertAlmostEqual(sum(float(row["log_density"]) for row in rows), -309.6714, places=4)

    def test_covariates(self):
        model = self.model_like(NILE, emission=REGRESSION)
        future = self.write("future.csv", "z\n3\n4\n")
        rows = self.table(
            "forecast", model, "-", "--future", future, "--table", "-", input="x,z\n2,1\n"
        )
        self.assert_close([float(row["mean"]) for row in rows], [6.0, 8.0], 1e-12)

    def test_an_impossible_sequence_is_an_error(self):
        self.assert_fails(1, '"first-step" is impossible', "forecast", *files(IMPOSSIBLE))


class Residuals(CommandTest):
    def test_those_of_a_true_model_are_standard_normal(self):
        counts = self.model_like(CASINO, emission={"family": "poisson", "rate": [0.5, 4]})
        for model in (EMITTERS / "model.json", counts):
            data = self.text("simulate", model, "--steps", 20_000, "--seed", 5)
            column = self.json("residuals", model, "-", "--randomised", input=data)["columns"][0]
            self.assert_close(
                column, {"mean": 0.0, "sd": 1.0, "upper": 1.96, "autocorrelation": 0.0}, 0.03
            )

    def test_table_and_summary(self):
        words, data = ("residuals", NILE / "model.json", "-"), "flow\n1400\nNA\n1000\n"
        rows = self.table(*words, "--table", "-", input=data)
        self.assertAlmostEqual(float(rows[0]["residual_flow"]), 2)
        self.assertEqual(rows[1]["residual_flow"], "NA")
        self.assertEqual(self.json(*words, input=data)["sequences"][0]["residuals"][1], [None])
        self.assertRegex(
            self.text(*words, input=data), r"2\.0000 +1400 +flow +standard input, line 2"
        )
