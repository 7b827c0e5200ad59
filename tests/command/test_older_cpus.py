"""One binary must run on CPUs with narrower vectors, and use the widest that each has."""

import os

from harness import EMITTERS, CommandTest


class OlderCpus(CommandTest):
    def check(self, cpu, isa):
        os.environ.pop("TRELLIS_ISA", None)
        self.launcher = (os.environ["QEMU"], "-cpu", cpu)
        self.assertIn(f"({isa})", self.text("--version"))
        self.assert_infers(EMITTERS)

    def test_without_avx(self):
        self.check("Nehalem", "baseline")

    def test_without_avx512(self):
        self.check("Haswell", "avx2")
