"""Prints the tables of docs/timings.md. After ./run-tests:

PYTHONPATH=build/dev/python build/venv/bin/python bench/timings [pandas] [commands] [calls]
"""

import argparse
import tempfile
import warnings
from pathlib import Path

import calls
import commands

import trellis

TABLES = {
    "pandas": commands.beside_pandas,
    "commands": commands.every_command,
    "calls": lambda _files: calls.every_call(),
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("tables", nargs="*", default=list(TABLES), help=", ".join(TABLES))
parser.add_argument("--command", type=Path, default="build/dev/trellis")
arguments = parser.parse_args()
warnings.simplefilter("ignore", trellis.TrellisWarning)
with tempfile.TemporaryDirectory() as folder:
    for table in arguments.tables:
        TABLES[table](commands.Files(arguments.command, Path(folder)))
        print()
