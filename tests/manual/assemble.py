"""Writes one program, to the file that is named, which runs every C++ fragment of the manual.

A fragment sees the names in given.hpp, and first those in the namespace of its page.
"""

import re
import sys
from pathlib import Path

from pages import PAGES, blocks

includes, functions, calls = set(), [], []
for page in PAGES:
    for block in blocks(page):
        if block.language != "cpp" or block.tag or "int main()" in block.text:
            continue
        includes.update(re.findall(r"^#include .*", block.text, re.MULTILINE))
        text = re.sub(r"^#include .*", "", block.text, flags=re.MULTILINE)
        # A struct with a member template cannot be local to a function.
        structs = re.match(r"(\s*^struct .*^};)?", text, re.MULTILINE | re.DOTALL)[0]
        name = f"{page.stem.replace('-', '_')}_page"
        functions.append(
            f'namespace {name} {{\n#line {block.line} "{page}"\n'
            f"{structs} void line_{block.line}() {{ {text.removeprefix(structs)}}}\n}}\n"
        )
        calls.append(f"  {name}::line_{block.line}();\n")

program = [*(f"{line}\n" for line in sorted(includes)), '#include "given.hpp"\n', *functions]
Path(sys.argv[1]).write_text("".join([*program, "int main() {\n", *calls, "}\n"]))
