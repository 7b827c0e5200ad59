"""The manual's shell examples run and print what it shows, and its links and quotations hold."""

from __future__ import annotations

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from pages import PAGES, ROOT, Block, blocks

GENOME = Path("/usr/share/doc/bowtie/examples/genomes/NC_008253.fna.gz")
# Lines that build Trellis or time it, which cannot be done from within its tests.
BUILDS = re.compile(r"^(\./run-tests|\.ci/|cmake |pip |sudo apt-get |.*\bbench/).*", re.MULTILINE)


def steady(output: str) -> str:
    """Without the instruction set, and without compare's times."""
    return re.sub(r"running on \w+| +\d+\.\d{3}$", "", output, flags=re.MULTILINE)


def words(code: str) -> str:
    return " ".join(re.sub(r"//.*", "", code).split())


def anchors(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


class Pages(unittest.TestCase):
    def shell(self, script: str, folder: Path) -> str:
        done = subprocess.run(
            ["bash", "-e", "-o", "pipefail", "-c", BUILDS.sub("", script)],
            cwd=folder,
            env=os.environ | {"PATH": f"{folder}:{os.environ['PATH']}"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=300,
        )
        self.assertEqual(done.returncode, 0, script + done.stderr)
        return done.stdout

    def run_block(self, block: Block, folder: Path) -> None:
        if block.language == "sh":
            self.shell(block.text, folder)
        elif block.language == "console":
            for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block.text, re.M):
                parts = re.split(r"^\.\.\.\n", steady(shown), flags=re.MULTILINE)
                pattern = "(?s)\\A" + ".*".join(map(re.escape, parts)) + "\\Z"
                self.assertRegex(steady(self.shell(command, folder)), pattern)
        elif block.tag and block.language != "cpp":
            (folder / block.tag).write_text(block.text)

    def run_page(self, page: Path) -> None:
        """In a folder that looks like a checkout. Pictures must be what the commands draw."""
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            for link in ("docs", "tests"):
                (folder / link).symlink_to(ROOT / link)
            (folder / "trellis").symlink_to(os.environ["TRELLIS"])
            (folder / "run").write_text('#!/bin/sh\n[ $# = 0 ] || exec trellis "$@"\n')
            (folder / "run").chmod(0o755)
            for block in blocks(page):
                self.run_block(block, folder)
            for image in re.findall(r"\]\((?:docs/)?images/(.*?)\)", page.read_text()):
                kept = ROOT / "docs/images" / image
                is_current = (folder / image).read_text() == kept.read_text()
                self.assertTrue(is_current, f"{kept} is not what {page.name} draws")

    def test_the_commands(self) -> None:
        for page in PAGES:
            with self.subTest(page.name):
                if page.name != "genome.md":
                    self.run_page(page)

    @unittest.skipUnless(GENOME.exists(), "needs the files of Debian's bowtie-examples")
    def test_the_genome(self) -> None:
        self.run_page(ROOT / "docs/genome.md")

    def test_code_is_quoted_from_the_examples(self) -> None:
        for block in (block for page in PAGES for block in blocks(page)):
            self.assertIn(block.language, "cpp python sh console json csv text".split(), block)
            if block.language == "cpp" and block.tag:
                source = words((ROOT / "docs/examples" / block.tag).read_text())
                for line in block.text.splitlines():
                    self.assertIn(words(line), source)

    def test_links(self) -> None:
        for page in PAGES:
            prose = re.sub(r"```.*?```|`.*?`", "", page.read_text(), flags=re.DOTALL)
            for path, anchor in re.findall(r"\]\((?!http)([^#)]*)#?([^)]*)\)", prose):
                target = page.parent / path if path else page
                self.assertTrue(target.exists(), f"{page.name} links to {path}")
                if anchor:
                    self.assertIn(anchor, anchors(target), page.name)

    def test_the_readme_lists_every_page(self) -> None:
        readme = (ROOT / "README.md").read_text()
        for page in set(PAGES) - {ROOT / "README.md"}:
            self.assertIn(f"]({page.relative_to(ROOT)})", readme)
