"""What the tests share: paths, small models, and answers by enumeration."""

import itertools
import math
import operator
import re
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np

import trellis

ROOT = Path(__file__).parents[2]
CASES = ROOT / "tests" / "cases"


def close(got, want, tolerance=1e-9):
    np.testing.assert_allclose(got, want, rtol=tolerance, atol=tolerance)


def two_states(emission=None, **more):
    emission = emission or trellis.Gaussian([0, 3], [1, 0.5])
    return trellis.HMM([0.6, 0.4], [[0.9, 0.1], [0.2, 0.8]], emission, **more)


def coins():
    return two_states(trellis.Categorical([[0.5, 0.5, 0], [0.1, 0.9, 0]], "HTX"))


def random_scores(seed, steps=4, states=3, varying=False):
    """The arguments of a Chain that forbids some moves, but never staying in state 0."""
    random = np.random.default_rng(seed)
    pairwise = random.normal(size=(steps - 1,) * varying + (states, states))
    pairwise[..., 1:, :][random.random(pairwise[..., 1:, :].shape) < 0.25] = -np.inf
    return random.normal(size=(steps, states)), pairwise, *random.normal(size=(2, states))


class Enumeration:
    """Every feasible path that `wanted` accepts, best first."""

    def __init__(self, unary, pairwise, initial=0, final=0, wanted=lambda path: True):
        steps, self.states = unary.shape
        pairwise = np.broadcast_to(pairwise, (steps - 1, self.states, self.states))
        every = itertools.product(range(self.states), repeat=steps)
        paths = np.array(list(filter(wanted, every)))
        scores = unary[np.arange(steps), paths].sum(1)
        scores += pairwise[np.arange(steps - 1), paths[:, :-1], paths[:, 1:]].sum(1)
        scores += np.broadcast_to(initial, self.states)[paths[:, 0]]
        scores += np.broadcast_to(final, self.states)[paths[:, -1]]
        order = np.argsort(-scores)[: np.isfinite(scores).sum()]
        self.paths, self.scores = paths[order], scores[order]
        self.log_total = np.logaddexp.reduce(self.scores)
        self.shares = np.exp(self.scores - self.log_total)
        self.entropy = self.shares @ (self.log_total - self.scores)
        visits = np.eye(self.states)[self.paths]
        self.posterior = np.einsum("p,pts->ts", self.shares, visits)
        self.pairs = np.einsum("p,pti,ptj->tij", self.shares, visits[:, :-1], visits[:, 1:])


def run_python(code, launcher=(), **options):
    """What a new interpreter prints, which must exit cleanly."""
    command = [*launcher, sys.executable, "-B", "-c", code]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def check_examples(page, folder, launcher=()):
    """Runs a page's Python blocks as one program, which must print what their comments say."""
    code = "".join(re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL))
    script = folder / "example.py"
    script.write_text(code)
    printed = run_python(
        f"import runpy; runpy.run_path({str(script)!r}, run_name='__main__')", launcher, cwd=folder
    )
    promised = re.findall(r"# Prints: (.*)", code)
    assert promised
    assert printed.splitlines() == promised, printed


def sum_product(**changes):
    methods = {"zero": float, "one": lambda: 1.0, "plus": operator.add, "times": operator.mul}
    return SimpleNamespace(**methods | {"lift": math.exp} | changes)
