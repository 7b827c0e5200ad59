"""crf-train and crf-tag."""

import math
from pathlib import Path

from harness import CASINO, CommandTest, load

DATA = """B-NP\tw=the\tlength:0.3
I-NP\tw=dog\tlength:0.3
O\tw=barks\tlength:0.5

B-NP\tw=dogs\tlength:0.4
O\tw=bark\tlength:0.4
O\tw=\\:\tw=a\\\\b
"""
TAGS = "B-NP\nI-NP\nO\n\nB-NP\nO\nO\n\n"
BY_HAND = {
    "format": "trellis-crf",
    "version": 1,
    "labels": ["A", "B"],
    "initial": [0, 0],
    "transition": [[0, "-inf"], [0, 0]],
    "features": [["f", [1], [math.log(2)]]],
}


class CrfTest(CommandTest):
    def train(self, text: str = DATA, *options: object) -> Path:
        model = self.folder / "model.json"
        self.text("crf-train", "-", "--out", model, "--l2", 0.01, *options, input=text)
        return model

    def refuses(self, text: str, message: str, *options: object) -> None:
        model = self.folder / "never.json"
        self.assert_fails(1, message, "crf-train", "-", "--out", model, *options, input=text)
        self.assertFalse(model.exists())

    def test_words_are_not_taken_for_labels(self) -> None:
        conll = "".join(f"word{i}\tNN\tB-NP\n" for i in range(30))
        out = self.folder / "model.json"
        self.assert_fails(1, "as in CoNLL", "crf-train", "-", "--out", out, input=conll)
        keypad = "".join(f"letter{i}\tkey={i // 4}\n" for i in range(26))
        self.text("crf-train", "-", "--out", out, input=keypad)

    def test_learns_its_training_data(self) -> None:
        model = self.train()
        self.assertEqual(self.text("crf-tag", model, "-", input=DATA), TAGS)
        report = self.json("crf-tag", model, "-", "--evaluate", input=DATA.replace("I-NP", "X"))
        self.assert_close(report, {"tokens": 6, "accuracy": 5 / 6, "sequence_accuracy": 0.5}, 1e-15)
        names = [feature[0] for feature in load(model)["features"]]
        self.assertEqual(names[-2:], ["w=:", "w=a\\b"])

    def test_reports_the_training(self) -> None:
        out = self.folder / "model.json"
        report = self.json("crf-train", "-", "--out", out, "--max-iterations", 2, input=DATA)
        self.assert_close(report, {"iterations": 2, "stopped": "max_iterations"}, 0)
        self.assertAlmostEqual(report["history"][0], 6 * math.log(3))
        self.assertEqual(report["history"][-1], report["loss"])

    def test_answers_for_a_model_worked_by_hand(self) -> None:
        model = self.write("model.json", BY_HAND)
        words = ("crf-tag", model, "-", "--n-best", 9, "--marginals", "--entropy")
        tokens = "\tf\tunseen\n\tf:2\n"  # BB, BA and AA weigh 8, 2 and 1.
        shares = [8 / 11, 2 / 11, 1 / 11]
        paths = [
            {"path": path, "posterior_probability": share, "log_probability": math.log(share)}
            for path, share in zip([[1, 1], [1, 0], [0, 0]], shares, strict=True)
        ]
        wanted = {
            "line": 1,
            "viterbi": paths[0],
            "n_best": paths,
            "entropy": -sum(share * math.log(share) for share in shares),
            "marginals": [[1 / 11, 10 / 11], [3 / 11, 8 / 11]],
        }
        self.assert_close(self.json(*words, input=tokens)["sequences"], [wanted], 1e-12)
        lines = self.text(*words, input=tokens).splitlines()
        self.assertEqual(lines[0], "@probability\t0.727273\t0.181818\t0.0909091")
        self.assertEqual(lines[3], "B\tA\tA\tA:0.272727\tB:0.727273")
        self.assertEqual(self.json(*words, input="\n\n")["sequences"], [])

    def test_partial_labels_and_forbidden_moves(self) -> None:
        more = DATA + "\n?\tw=the\nI-NP|O\tw=cat\n\tw=purrs\n"
        model = load(self.train(more, "--partial", "--bio", "--forbid", "I-NP B-NP"))
        self.assertEqual(model["labels"], ["B-NP", "I-NP", "O"])
        self.assertEqual(model["initial"], [0, "-inf", 0])
        forbidden = [[weight == "-inf" for weight in row] for row in model["transition"]]
        self.assertEqual(forbidden, [[0, 0, 0], [1, 0, 0], [0, 1, 0]])

    def test_reads_files_as_people_save_them(self) -> None:
        clean = self.train().read_text()
        for text in (
            "\ufeff" + DATA.replace("\n", "\r\n"),
            DATA.replace("\n", "\r"),
            "\n" + DATA.replace("\n", " \t\n") + "\n\n",
            DATA.rstrip(),
        ):
            self.assertEqual(self.train(text).read_text(), clean)

    def test_names_the_line_of_a_mistake(self) -> None:
        self.refuses(DATA.replace("0.5", "0,5"), 'line 3: in feature "length:0,5"')
        self.refuses(DATA.replace("0.5", "nan"), 'line 3: feature "length" has the value nan')
        self.refuses(DATA.replace("\t", " "), "line 1: ")
        self.refuses(DATA + "\tw=x\n", "line 8: the label is empty")
        self.refuses(DATA + "I-NP\tw=x\n", 'line 8: "I-NP" is forbidden after "O"', "--bio")
        self.refuses("", "no labelled token")

    def test_refuses_a_wrong_model_file(self) -> None:
        for change, message in (
            ({"version": 2}, "needs a newer one"),
            ({"transition": [[0, 0], [0]]}, "transition[1] has 1 entries"),
            ({"initial": [0, "inf"]}, 'initial[1] is "inf"'),
            ({"features": [["f", [-1], [1]]]}, "features[0] must be"),
            ({"features": [["f", [0, 1], [1]]]}, "2 labels, but 1 weights"),
        ):
            self.assert_fails(1, message, "crf-tag", self.write("bad.json", BY_HAND | change), "-")
        self.assert_fails(1, '"trellis-hmm"', "crf-tag", CASINO / "model.json", "-")
