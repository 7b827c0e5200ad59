"""The pages of the manual, and their fenced blocks."""

from __future__ import annotations

import re
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


class Block(NamedTuple):
    language: str
    tag: str  # The word after the language; CONTRIBUTING.md says what it means.
    text: str
    line: int


def blocks(page: Path) -> list[Block]:
    text = page.read_text()
    return [
        Block(found[1], found[2], found[3], text.count("\n", 0, found.start(3)) + 1)
        for found in re.finditer(r"^```(\w*) ?(.*)\n((?:.*\n)*?)```", text, re.MULTILINE)
    ]
