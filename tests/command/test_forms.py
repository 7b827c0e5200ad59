"""A table as people save it gives the clean file's result, or a message that names the cause."""

from __future__ import annotations

import datetime
from collections.abc import Callable

from harness import NILE, CommandTest

VALUES = ["1120.5", "963.25", "NA", "1210.75", "813.5", "774.0", "840.5"]
MODEL = NILE / "model.json"


def table(header: str, row: Callable[[int, str], str] = lambda _, value: value) -> str:
    return header + "".join(row(step, value) + "\n" for step, value in enumerate(VALUES))


def day(step: int) -> datetime.date:
    return datetime.date(2024, 2, 26) + datetime.timedelta(step)


CLEAN = table("flow\n")
DATED = table("date,flow\n", lambda step, value: f"{day(step)},{value}")
FORMS = {
    "commas and a date": DATED,
    "semicolons": DATED.replace(",", ";"),
    "tabs": DATED.replace(",", "\t"),
    "decimal commas": DATED.replace(",", ";").replace(".", ","),
    "decimal commas in one column": CLEAN.replace(".", ","),
    "quotes": table('"date","flow"\n', lambda step, value: f'"{day(step)}","{value}"'),
    "a quoted header": table('"flow"\n'),
    "a byte-order mark": "\ufeff" + CLEAN,
    "CRLF": DATED.replace("\n", "\r\n"),
    "CR": DATED.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "stray spaces": DATED.replace(",", " , ").replace("\n", " \n"),
    "letter case": table("SEQUENCE,Flow\n", lambda _, value: f"1,{value.lower()}"),
    "an empty cell for NA": DATED.replace("NA", ""),
    "a title": "Flow at Aswan\n" + DATED,
    "a title and an empty row": "Flow at Aswan\n\n" + CLEAN,
    "empty rows at the end": DATED + ",\n,\n\n",
    "R's index": table('"","flow"\n', lambda step, value: f'"{step + 1}",{value}'),
    "R's index with no name": table('"flow"\n', lambda step, value: f'"{step + 1}"\t{value}'),
    "pandas' index": table(",flow\n", lambda step, value: f"{step},{value}"),
    "a date after the values": table("flow,on\n", lambda t, value: f"{value},{day(t):%d/%m/%Y}"),
    "a year": table("Year,flow\n", lambda step, value: f"{1871 + step},{value}"),
    "seconds since 1970": table(
        "when,flow\n", lambda t, value: f"{1_700_000_000 + 60 * t},{value}"
    ),
    "a clock in tenths": table("secs,flow\n", lambda step, value: f"{step / 10},{value}"),
    "no header": table(""),
    "no header and a mark": table("\ufeff"),
    "no header and a date": DATED.split("\n", 1)[1],
}


class Forms(CommandTest):
    def test_every_form_gives_the_result_of_the_clean_file(self) -> None:
        def results(data: object, text: str) -> object:
            fit = ["fit", data, "--states", 1, "--out", self.folder / "model.json"]
            fitted = self.json(*fit, input=text)["log_likelihood"]
            return self.json("infer", MODEL, data, input=text), fitted

        expected = results("-", CLEAN)
        for name, text in FORMS.items():
            with self.subTest(name):
                self.assertEqual(results("-", text), expected)
                self.assertEqual(results(self.write("data.csv", text), ""), expected)

    def test_a_long_file_keeps_its_order_and_its_first_error(self) -> None:
        rows = [f"{700 + step % 500}" for step in range(100_000)]
        streamed = self.table("stream", MODEL, input="\n".join(rows))[-1]["log_likelihood"]
        whole = self.json("total", MODEL, "-", "--semiring", "log_sum_exp", input="\n".join(rows))
        self.assert_close(whole["sequences"][0]["value"], float(streamed), 1e-10)
        rows[60_000] = rows[99_000] = "?"
        self.assert_fails(1, "line 60001, column 1", "infer", MODEL, "-", input="\n".join(rows))

    def test_a_gap_is_never_silent(self) -> None:
        for warning, text in {
            "there is a gap": DATED.replace(f"{day(2)},NA\n", ""),
            "read as missing observations": CLEAN.replace("NA", ""),
        }.items():
            self.assertIn(warning, self.call("infer", MODEL, "-", input=text).stderr)

    def test_a_column_that_may_be_a_time_is_pointed_out(self) -> None:
        text = "when,flow\n" + "".join(f"{step**2},{step % 3}\n" for step in range(20))
        done = self.call("fit", "-", "--states", 1, "--out", self.folder / "a.json", input=text)
        self.assertIn('column "when" only rises', done.stderr)

    def test_a_column_with_no_values_is_named(self) -> None:
        done = self.call("infer", MODEL, "-", input="flow\nNA\nNA\n")
        self.assertIn('every value in column "flow" is missing', done.stderr)

    def test_what_is_ambiguous_names_the_option_that_settles_it(self) -> None:
        for text, option, clean in [
            ("flow\n1,120\n963\n", ["--decimal", "point"], "1120\n963\n"),
            ("Aswan\nflow\n1120\n963\n", ["--skip", "1"], "1120\n963\n"),
            ("rain,flow\n3,1120\n1,963\n", ["--column", "flow"], "1120\n963\n"),
        ]:
            self.assert_fails(1, option[0], "infer", MODEL, "-", input=text)
            self.assertEqual(
                self.json("infer", MODEL, "-", *option, input=text),
                self.json("infer", MODEL, "-", input=clean),
            )

    def test_other_encodings_are_refused_with_the_line(self) -> None:
        path = self.folder / "saved"
        long = table("flow\n") * 20
        for line, content in [
            (1, CLEAN.encode("utf-16")),
            (1, CLEAN.encode("utf-16-le")),
            (161, (long + "débit\n" + long).encode("latin-1")),
            (161, (long + "\0" + long).encode()),
        ]:
            path.write_bytes(content)
            message = f"saved, line {line}: this is not UTF-8"
            self.assert_fails(1, message, "infer", MODEL, path)
            self.assert_fails(1, message, "infer", path, NILE / "data.csv")

    def test_a_model_as_typed(self) -> None:
        def thirds(share: float) -> object:
            emission = {"family": "gaussian", "mean": [800, 950, 1100], "sd": [99, 99, 99]}
            parts = {"initial": [share] * 3, "transition": [[share] * 3] * 3, "emission": emission}
            model = self.model_like(NILE, states=["a", "b", "c"], **parts)
            model.write_text("\ufeff" + model.read_text().replace(",", ",\r\n"))
            return self.json("total", model, "-", "--semiring", "log_sum_exp", input=CLEAN)

        self.assert_close(thirds(0.333), thirds(1 / 3), 1e-14)
