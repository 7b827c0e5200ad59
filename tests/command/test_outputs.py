"""Every output reports a failed write, and keeps users' names as text."""

from __future__ import annotations

import csv
import io
import os
import resource
import unittest

from harness import NILE, CommandTest, files, load

FORMULAS = ["=1+1", "+A1", "-A1", "@SUM(A1)", " =A1", "\t=A1", '=A1,"B1"\n=C1']


class FailedWrites(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        model, data = files(NILE)
        tokens = self.write("tokens.txt", "A\ta\nB\tb\n")
        self.crf, self.model = self.folder / "crf.json", self.folder / "model.json"
        self.text("crf-train", tokens, "--out", self.crf)
        fit = ["fit", data, "--states", 2]
        select = ["select", data, "--states", "1-2"]
        self.savers = [fit, select, ["crf-train", tokens]]
        self.commands = [
            *([name, model, data] for name in ("infer", "compare", "sample", "stream", "forecast")),
            ["total", model, data, "--semiring", "max_plus"],
            ["residuals", model, data],
            ["gibbs", model, data, "--draws", 20],
            ["simulate", model],
            ["crf-tag", self.crf, tokens],
            *([*saver, "--out", self.model] for saver in self.savers),
        ]

    def assert_every_command_fails(self, message: str, stdout: object) -> None:
        for words in self.commands:
            for form in ([], ["--json"], ["--help"]):
                with self.subTest(command=words[0], form=form):
                    self.assert_fails(1, message, *words, *form, stdout=stdout)

    def test_closed_pipe(self) -> None:
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        self.assert_every_command_fails("standard output: Broken pipe", writer)

    @unittest.skipUnless(os.path.exists("/dev/full"), "needs /dev/full")
    def test_full_disk(self) -> None:
        with open("/dev/full", "w") as full:
            self.assert_every_command_fails("standard output: No space left", full)

    def test_a_file_that_fills_the_disk_half_way(self) -> None:
        def fill_at_20_bytes() -> None:
            resource.setrlimit(resource.RLIMIT_FSIZE, (20, 20))

        tried = 0
        for words in self.commands:
            usage = self.text(words[0], "--help")
            for option in ("--table", "--segments", "--plot", "--out"):
                if f"  {option} FILE" not in usage or words[-1] == self.model:
                    continue
                tried += 1
                with self.subTest(command=words[0], option=option):
                    call = [*words, option, self.folder / "out"]
                    self.assert_fails(1, "out: File too large", *call, preexec_fn=fill_at_20_bytes)
        self.assertGreaterEqual(tried, 9)

        for words in self.savers:
            with self.subTest(command=words[0]):
                self.model.write_text("the old model")
                before = set(self.folder.iterdir())
                call = [*words, "--out", self.model]
                self.assert_fails(1, "File too large", *call, preexec_fn=fill_at_20_bytes)
                self.assertEqual(self.model.read_text(), "the old model")
                self.assertEqual(set(self.folder.iterdir()), before)


class Names(CommandTest):
    def named(self, name: str) -> list[object]:
        """A model and data in which that names a state, a symbol, a column and a sequence."""
        emission = {
            "family": "categorical",
            "symbols": [name, "b"],
            "probabilities": [[0.9, 0.1], [0.1, 0.9]],
        }
        model = self.model_like(NILE, states=[name, "b"], emission=emission, columns=[name])
        text = io.StringIO()
        rows = [["sequence", name], [name, name], [name, name], [name, "b"]]
        csv.writer(text, quoting=csv.QUOTE_ALL).writerows(rows)
        return [model, self.write("data.csv", text.getvalue())]

    def test_no_cell_of_csv_is_a_formula(self) -> None:
        for name in FORMULAS:
            model, data = self.named(name)
            for words in [
                *([command, model, data, "--table", "-"] for command in ("infer", "compare")),
                *([command, model, data, "--table", "-"] for command in ("sample", "forecast")),
                ["infer", model, data, "--segments", "-"],
                ["stream", model, "-"],
                ["simulate", model],
            ]:
                with self.subTest(name=name, command=words[0]):
                    rows = list(csv.reader(io.StringIO(self.text(*words, input="x\nb\n"))))
                    self.assertEqual(len({len(row) for row in rows}), 1)
                    cells = [cell.strip() for row in rows for cell in row]
                    self.assertTrue(any("A1" in cell or "1+1" in cell for cell in cells))
                    for cell in cells:
                        self.assertNotRegex(cell, r"^[=+@]|^-\D")

    def test_a_guarded_symbol_reads_back(self) -> None:
        model = self.model_like(NILE, emission=load(self.named("=1+1")[0])["emission"])
        table = self.text("simulate", model)
        self.assertIn("'=1+1", table)
        self.assertEqual(
            self.json("infer", model, "-", input=table),
            self.json("infer", model, "-", input=table.replace("'", "")),
        )

    def test_no_markup_reaches_latex_markdown_or_the_terminal(self) -> None:
        model, data = self.named("\\input{x} | <b>$&\x1b[2J")
        search = ["select", data, "--states", "1-2", "--family", "categorical", "--header"]
        for words in (["compare", model, data], search):
            for form in ("latex", "markdown", "text"):
                with self.subTest(command=words[0], form=form):
                    done = self.call(*words, "--format", form)
                    self.assertEqual(done.returncode, 0, done.stderr)
                    self.assertNotIn("\x1b", done.stdout + done.stderr)
                    if form != "text":
                        self.assertNotRegex(done.stdout, r"\\input|<b>")
        self.assertIn("\\x1b[2J", self.text("infer", model, data))
