"""FASTA as the data of any command."""

from __future__ import annotations

import gzip
from pathlib import Path
from typing import Any

from harness import NILE, CommandTest, load

ONE, TWO = "ACGTNNGCGCGGCATTA", "GGCATAT"
CLEAN = f">one first record\n{ONE}\n>two\n{TWO}\n"


class Fasta(CommandTest):
    def model(self, symbols: str = "ACGT", **emission: Any) -> Path:
        weights = range(1, len(symbols) + 1)
        rising = [weight / sum(weights) for weight in weights]
        emission |= {"symbols": list(symbols), "probabilities": [rising, rising[::-1]]}
        return self.model_like(
            NILE, states=["i", "o"], emission={"family": "categorical"} | emission
        )

    def as_table(self, missing: str = "NA") -> Path:
        rows = [f"one,{letter}\n" for letter in ONE] + [f"two,{letter}\n" for letter in TWO]
        return self.write("table.csv", "sequence,x\n" + "".join(rows).replace("N", missing))

    def fitted_symbols(self, text: str, *options: str) -> list[str]:
        out = self.folder / "fitted.json"
        words = ["--states", 2, "--family", "categorical", "--out", out, *options]
        self.text("fit", "-", *words, input=text)
        return load(out)["emission"]["symbols"]

    def test_every_form_gives_the_result_of_the_table(self) -> None:
        wrapped = f">one\n{ONE[:5]}\n{ONE[5:10]}\n{ONE[10:]}\n>two\n{TWO[:5]}\n{TWO[5:]}"
        forms = {
            "clean": CLEAN,
            "lower case": CLEAN.lower(),
            "masked": CLEAN.replace("GCGC", "gcgc"),
            "wrapped": wrapped,
            "CRLF": wrapped.replace("\n", "\r\n"),
            "CR": wrapped.replace("\n", "\r"),
            "byte-order marks": CLEAN.replace(">", "\ufeff>"),
            "blank lines": "\n" + wrapped.replace("\n", "\n\n"),
            "spaces": CLEAN.replace("GC", "G C").replace("\n", " \n").replace(">", "> "),
            "comments": ";made up\n" + CLEAN.replace(">two", ";ACGT\n>two"),
            "an empty record": CLEAN.replace(">two", ">none\n>two"),
        }
        model, table = self.model(), self.as_table()
        inferred, streamed = self.json("infer", model, table), self.text("stream", model, table)
        for name, text in forms.items():
            with self.subTest(name):
                self.assertEqual(self.json("infer", model, self.write("a.fa", text)), inferred)
                self.assertEqual(self.text("stream", model, input=text), streamed)

    def test_every_command_reads_it(self) -> None:
        model, table = self.model(), self.as_table()
        for command, *options in [["total", "--semiring", "max_plus"], ["sample"], ["forecast"]]:
            with self.subTest(command):
                self.assertEqual(
                    self.json(command, model, "-", *options, input=CLEAN),
                    self.json(command, model, table, *options),
                )

    def test_a_stream_may_be_one_long_line(self) -> None:
        text = ">long\n" + "ACGGT" * 30_000
        last = self.table("stream", self.model(), input=text)[-1]
        whole = self.json("total", self.model(), "-", "--semiring", "log_sum_exp", input=text)
        self.assertEqual(last["step"], "149999")
        self.assert_close(float(last["log_likelihood"]), whole["sequences"][0]["value"], 1e-10)

    def test_n_is_a_symbol_if_the_model_lists_it(self) -> None:
        model = self.model("ACGTN")
        self.assertEqual(
            self.json("infer", model, "-", input=CLEAN.lower()),
            self.json("infer", model, self.as_table(missing="N")),
        )

    def test_case_counts_only_if_the_model_lists_both(self) -> None:
        def total(symbols: str, letters: str) -> float:
            result = self.json("infer", self.model(symbols), "-", input=">a\n" + letters)
            return result["sequences"][0]["log_likelihood"]

        self.assertEqual(total("acgt", "AACG"), total("ACGT", "AACG"))
        self.assertEqual(total("AaCc", "AAaC"), total("ACGT", "AACG"))

    def test_when_fitting_n_is_missing_only_among_nucleotides(self) -> None:
        self.assertEqual(self.fitted_symbols(CLEAN.lower()), list("ACGT"))
        self.assertEqual(self.fitted_symbols(">rna\nACGUNNACGUACRU"), list("ACGRU"))
        self.assertEqual(self.fitted_symbols(CLEAN, "--na-is-symbol"), list("ACGNT"))
        self.assertEqual(self.fitted_symbols(">protein\nMKNLAGNE"), list("AEGKLMN"))
        self.assertEqual(self.fitted_symbols(">protein\nMKNHAGNT"), list("AGHKMNT"))

    def test_true_states_may_be_letters(self) -> None:
        letters = self.write("truth.fa", f">two\n{'o' * 7}\n>one\n{'i' * 17}\n")
        rows = self.write("truth.csv", "state\n" + "i\n" * 17 + "o\n" * 7)
        got = self.json("compare", self.model(), "-", "--truth", letters, input=CLEAN)
        want = self.json("compare", self.model(), self.as_table(), "--truth", rows)
        self.assertEqual(*(one["decoders"]["viterbi"]["accuracy"] for one in (got, want)))

    def test_repeated_and_absent_names_stay_apart(self) -> None:
        result = self.json("infer", self.model(), "-", input=">a\nAC\n>a\nG\n>\nT\n")
        self.assertEqual([one["name"] for one in result["sequences"]], ["a", "a (2)", "3"])

    def test_errors_give_the_place_and_the_cause(self) -> None:
        for text, message in {
            ">a\nACGT\r\nAC X\n": 'line 3, column 4: unknown symbol "X"',
            ">a\nAC>b\nGT\n": "line 2, column 3: a title must start a line",
            ">a\nACé\n": "line 2, column 3: this character is not a letter",
            ">a\n\n": "has no letters",
        }.items():
            with self.subTest(text):
                self.assert_fails(1, message, "infer", self.model(), "-", input=text)
        self.assert_fails(1, "need a categorical", "infer", NILE / "model.json", "-", input=CLEAN)
        self.assert_fails(1, "do not apply", "infer", self.model(), "-", "--skip", 1, input=CLEAN)

    def test_a_compressed_file_is_named_as_such(self) -> None:
        path = self.folder / "genome.fa.gz"
        path.write_bytes(gzip.compress(CLEAN.encode()))
        for command in ["infer", "stream"]:
            self.assert_fails(1, "is compressed with gzip", command, self.model(), path)
