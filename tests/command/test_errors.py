"""Wrong usage exits with 2, any other error with 1, and each says where and why."""

import re

from harness import CASES, CASINO, NILE, CommandTest, files


class Usage(CommandTest):
    def test_every_command_has_help_with_examples(self):
        listing = self.text("--help").split("Commands:\n")[1].split("\n\n")[0]
        names = re.findall(r"^  ([\w-]+)", listing, re.MULTILINE)
        self.assertIn("infer", names)
        for name in names:
            self.assertRegex(self.text(name, "--help"), rf"Examples:\n  .*trellis {name} ")

    def test_wrong_usage(self):
        self.assert_fails(2, "no command was given")
        self.assert_fails(2, '"decode" is not a command', "decode")
        self.assert_fails(2, "DATA is required", "infer", NILE / "model.json")
        self.assert_fails(2, "--bogus", "infer", *files(NILE), "--bogus")
        self.assert_fails(2, "--semiring is required", "total", *files(NILE))
        self.assert_fails(2, "max_plus", "total", *files(NILE), "--semiring", "maxplus")
        self.assert_fails(2, "standard output", "infer", *files(NILE), "--json", "--table", "-")

    def test_limits(self):
        for count in (0, -1, 2.5, "many", 1_000_001, 10**30):
            self.assert_fails(2, "from 1 to 1000000", "infer", *files(NILE), "--n-best", count)

    def test_the_input_is_never_overwritten(self):
        data = self.write("data.csv", "x\n1000\n")
        self.assert_fails(2, "would overwrite", "infer", NILE / "model.json", data, "--table", data)
        self.assertEqual(data.read_text(), "x\n1000\n")


class BadInput(CommandTest):
    def test_unreadable_files(self):
        model, data = files(NILE)
        self.assert_fails(1, "absent.json", "infer", self.folder / "absent.json", data)
        self.assert_fails(1, "absent.csv: No such file", "infer", model, self.folder / "absent.csv")
        self.assert_fails(1, "Is a directory", "infer", model, self.folder)
        self.assert_fails(1, "data.csv", "infer", data, model)

    def test_observations(self):
        for case, data, message in [
            (NILE, "", "standard input is empty"),
            (NILE, "x\n1\nten\n", 'line 3, column "x": "ten" is not a finite number'),
            (NILE, "a,b\n1,2\n", "--column"),
            (CASINO, "x\n1\n7\n", 'line 3, column "x": unknown symbol "7"'),
            (CASINO, "x\n1\n\x1b[2J\n", '"\\x1b[2J"'),
            (CASES / "hard/large-counts", "x\n1\n-1\n", 'line 3, column "x": -1 is not a count'),
        ]:
            self.assert_fails(1, message, "infer", case / "model.json", "-", input=data)

    def test_rows_of_probabilities(self):
        data = NILE / "data.csv"
        wrong = self.model_like(NILE, transition=[[0.8, 0.1], [0, 1]])
        self.assert_fails(1, '"before" sums to 0.9', "infer", wrong, data)
        rounded = self.call("infer", self.model_like(NILE, initial=[0.666, 0.333]), data, "--json")
        self.assertEqual(rounded.returncode, 0)
        self.assertIn("warning", rounded.stderr)
