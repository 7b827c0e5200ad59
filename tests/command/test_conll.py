"""CoNLL columns as the data of the commands for hidden Markov models."""

from __future__ import annotations

import csv
import io
from pathlib import Path
from typing import Any

from harness import CommandTest, load

SENTENCES = [
    [("The", "DT"), ("dog", "NN"), ("said", "VB"), ('"', "QT"), ("NA", "NN"), ('"', "QT")],
    [("#", "SY"), ("1,5", "NN"), (",", "SY"), ("nan", "NN"), ("said", "VB"), ("total", "NN")],
    [("The", "DT"), ("total", "NN")],
]


def columns(line: str, between: str = "\n", before: str = "") -> str:
    """The sentences, with a line for each token made from its number, word and tag."""
    return between.join(
        before + "".join(line.format(number, *token) for number, token in enumerate(one, 1))
        for one in SENTENCES
    )


CLEAN = columns("{1} {2}\n")
UNIVERSAL = columns(
    "{0}\t{1}\t_\t{2}\t_\t_\t0\troot\t_\t_\n",
    before="# sent_id = 1\n# a remark\n1-2\tboth" + "\t_" * 8 + "\n",
)


class Conll(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        text = io.StringIO()
        rows = [[name, *token] for name, one in enumerate(SENTENCES, 1) for token in one]
        csv.writer(text).writerows([["sequence", "word", "tag"], *rows])
        self.as_table = self.write("table.csv", text.getvalue())
        self.expected = self.tagger(self.as_table, "tag", "--na-is-symbol")
        self.model = self.write("tagger.json", self.expected)

    def tagger(self, data: Path, column: object, *options: object) -> Any:
        out = self.folder / "fitted.json"
        self.text(
            "fit", data, "--supervised", column, "--family", "categorical", "--out", out, *options
        )
        return load(out)

    def test_every_form_gives_the_result_of_the_table(self) -> None:
        forms = {
            "spaces": (CLEAN, 2),
            "tabs": (columns("{1}\t{2}\n"), 2),
            "aligned": (columns("  {1:<8} {2}  \n"), 2),
            "more tags": (columns("{1} O {2} B-NP\n"), 3),
            "CRLF and a mark": ("\ufeff" + CLEAN.replace("\n", "\r\n"), 2),
            "more blank lines": ("\n" + columns("{1} {2}\n", between="\n \n") + "\n\n", 2),
            "documents": ("-DOCSTART- -X-\n\n" + CLEAN, 2),
            "numbered tokens": (columns("{0}\t{1}\t{2}\n"), 3),
            "CoNLL-U": (UNIVERSAL, "upos"),
        }
        inferred = self.json("infer", self.model, self.as_table, "--column", "word")
        streamed = self.text("stream", self.model, self.as_table, "--column", "word")
        for name, (text, column) in forms.items():
            with self.subTest(name):
                data = self.write("train.txt", text)
                self.assertEqual(self.tagger(data, column), self.expected)
                self.assertEqual(self.json("infer", self.model, "-", input=text), inferred)
                self.assertEqual(self.text("stream", self.model, data), streamed)

    def test_a_token_is_never_missing(self) -> None:
        self.assertLessEqual({"NA", "nan"}, set(self.expected["emission"]["symbols"]))
        unseen, other = (
            self.json("infer", self.model, "-", input=f"The DT\n{word} NN\n")
            for word in ("N/A", "cat")
        )
        self.assertEqual(unseen, other)

    def test_bare_tokens_need_the_option_or_the_extension(self) -> None:
        bare, expected = columns("{1}\n"), self.json("infer", self.model, "-", input=CLEAN)
        self.assertEqual(self.json("infer", self.model, self.write("a.conll", bare)), expected)
        self.assertEqual(
            self.json("infer", self.model, "-", "--data-format", "conll", input=bare), expected
        )

    def test_tags_are_the_truth(self) -> None:
        data = self.write("test.txt", columns("{1} {2} B-NP\n"))
        for options in [["--truth", data], ["--truth-column", 2]]:
            result = self.json("compare", self.model, data, *options)
            self.assertEqual(result["decoders"]["viterbi"]["accuracy"], 1)

    def test_tables_of_symbols_stay_tables(self) -> None:
        out = self.folder / "weather.json"
        for text in [
            "weather\nlight rain\nheavy rain\n\nlight rain\n",
            "sequence\tx\nwet\tlight rain\n\nwet\theavy rain\n",
            "2024-01-01\tlight rain\n\n2024-01-02\theavy rain\n",
        ]:
            with self.subTest(text):
                words = ["--states", 1, "--family", "categorical", "--out", out]
                header = ["--no-header"] if text[0].isdigit() else []
                self.text("fit", "-", *words, *header, input=text)
                self.assertEqual(load(out)["emission"]["symbols"], ["heavy rain", "light rain"])

    def test_a_first_token_is_never_taken_for_a_header(self) -> None:
        data = self.write("one.txt", "The\tDT\ndog\tNN\nthat\tDT\n")
        fit = ["fit", data, "--supervised", 2, "--out", self.folder / "a.json"]
        self.assert_fails(1, "--data-format conll", "infer", self.model, data)
        self.assert_fails(1, "--data-format conll", *fit, "--family", "categorical")
        data.write_text(CLEAN)
        self.assert_fails(1, "--family categorical", *fit)

    def test_a_token_without_its_tag_is_refused(self) -> None:
        data = self.write("a.conll", CLEAN.replace("1,5 NN", "1,5"))
        self.assert_fails(1, "a.conll, line 9: the row has 1 cell", "infer", self.model, data)
