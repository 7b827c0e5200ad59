"""A model of several columns finds them by name."""

from __future__ import annotations

import random
from pathlib import Path

from harness import CommandTest, load


class ColumnNames(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        draw = random.Random(1).gauss
        self.rows = [(draw(5 * (step // 20 % 2), 1), draw(100, 9)) for step in range(80)]
        self.model = self.folder / "model.json"
        self.text("fit", self.data("rain,flow"), "--states", 2, "--out", self.model)
        self.expected = self.json("infer", self.model, self.data("rain,flow"))

    def data(self, header: str, row: str = "{0},{1}") -> Path:
        return self.write("data.csv", "\n".join([header, *(row.format(*one) for one in self.rows)]))

    def test_columns_may_come_in_any_order_and_among_others(self) -> None:
        self.assertEqual(load(self.model)["columns"], ["rain", "flow"])
        streamed = self.text("stream", self.model, self.data("rain,flow"))
        for header, row in [
            ("flow,rain", "{1},{0}"),
            ("FLOW,wind,Rain", "{1},7,{0}"),
            ("", "{},{}"),
        ]:
            with self.subTest(header):
                data = self.data(header, row)
                self.assertEqual(self.json("infer", self.model, data), self.expected)
                self.assertEqual(self.text("stream", self.model, data), streamed)

    def test_other_names_are_taken_in_order_with_a_warning(self) -> None:
        data = self.data("a,b")
        self.assertEqual(self.json("infer", self.model, data), self.expected)
        warning = 'the model\'s columns are "rain", "flow", but the data\'s are "a", "b"'
        self.assertIn(warning, self.call("infer", self.model, data).stderr)

    def test_a_name_in_the_wrong_place_is_refused_until_the_columns_are_given(self) -> None:
        data = self.data("flow,mm", "{1},{0}")
        self.assert_fails(1, "in the model's order with --column", "infer", self.model, data)
        chosen = self.json("infer", self.model, data, "--column", "mm", "--column", "flow")
        self.assertEqual(chosen, self.expected)

    def test_a_model_without_names_takes_the_order_of_the_file(self) -> None:
        content = load(self.model)
        del content["columns"]
        done = self.call("infer", self.write("old.json", content), self.data("a,b"), "--json")
        self.assertEqual(done.stderr, "")
        self.assertEqual(done.stdout, self.text("infer", self.model, self.data("a,b"), "--json"))

    def test_names_pass_through_further_fits_and_simulation(self) -> None:
        out = self.folder / "again.json"
        for header, row in [("flow,rain", "{1},{0}"), ("", "{},{}")]:
            self.text("fit", self.data(header, row), "--from", self.model, "--out", out)
            self.assertEqual(load(out)["columns"], ["rain", "flow"])
        self.text("select", self.data("rain,flow"), "--states", "1-2", "--out", out)
        self.assertEqual(list(self.table("simulate", out)[0])[-2:], ["rain", "flow"])

    def test_the_model_needs_a_name_for_each_column(self) -> None:
        model = self.write("short.json", load(self.model) | {"columns": ["rain"]})
        self.assert_fails(1, "but the model takes 2", "infer", model, self.data("rain,flow"))

    def test_a_column_with_nothing_to_fit_is_named(self) -> None:
        data = self.data("rain,flow", "{0},NA")
        message = 'data.csv: every value in column "flow" is missing'
        words = ["--column", "flow", "--states", 2, "--out", self.model]
        self.assert_fails(1, message, "fit", data, *words)
