"""What any install must do. It needs nothing but the package and pytest."""

import os
import platform
import shutil
from pathlib import Path

import pytest
from support import check_examples, run_python

QEMU = shutil.which("qemu-x86_64")
ASK = "import trellis; print(trellis.instruction_set())"
on_x86_linux = pytest.mark.skipif(
    (platform.system(), platform.machine()) != ("Linux", "x86_64"), reason="needs x86-64 Linux"
)


@pytest.fixture(autouse=True)
def no_limit(monkeypatch):
    monkeypatch.delenv("TRELLIS_ISA", raising=False)


def test_the_readme_example(tmp_path):
    check_examples("README.md", tmp_path)


def test_the_extras_are_not_imported():
    loaded = run_python("import sys, trellis; print(*sys.modules)").split()
    assert not {"torch", "matplotlib", "dask", "pandas", "hmmlearn", "tqdm"} & set(loaded)


@on_x86_linux
def test_the_widest_vectors_of_this_cpu_are_used():
    flags = set(Path("/proc/cpuinfo").read_text().split())
    widest = "avx512" if "avx512bw" in flags else "avx2" if "avx2" in flags else "baseline"
    assert run_python(ASK).strip() == widest
    assert run_python(ASK, env=os.environ | {"TRELLIS_ISA": "baseline"}).strip() == "baseline"


@on_x86_linux
@pytest.mark.skipif(not QEMU, reason="needs qemu-user")
@pytest.mark.parametrize(("cpu", "vectors"), [("SandyBridge", "baseline"), ("Haswell", "avx2")])
def test_older_cpus(cpu, vectors, tmp_path):
    launcher = (QEMU, "-cpu", cpu)
    assert run_python(ASK, launcher).strip() == vectors
    check_examples("README.md", tmp_path, launcher)
