"""What a call from Python costs: beside C++ on 100,000 steps, and beside hmmlearn on 10.

    cmake --build --preset dev --target trellis_python bench_timed_calls
    PYTHONPATH=build/dev/python build/venv/bin/python bench/python_overhead.py

Both sides run on one thread and take turns; each figure is the fastest call.
"""

import argparse
import subprocess
import tempfile
import timeit
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from hmmlearn import hmm

import trellis

QUERIES = {"log_likelihood": "score", "viterbi": "decode", "posterior": "predict_proba"}


def workloads() -> Iterator[tuple[str, Any]]:
    """Models that stay put four times in five, as hmmlearn holds them."""
    random = np.random.default_rng(0)
    for family, states in [("gaussian", 4), ("gaussian", 16), ("categorical", 4)]:
        if family == "gaussian":
            peer = hmm.GaussianHMM(states)
            peer.n_features = 1
            peer.means_ = np.linspace(0, 8, states, endpoint=False)[:, None]
            peer.covars_ = random.uniform(0.5, 1.5, (states, 1))
        else:
            peer = hmm.CategoricalHMM(states)
            peer.emissionprob_ = random.dirichlet(np.ones(20), states)
        peer.startprob_ = np.full(states, 1 / states)
        peer.transmat_ = 0.8 * np.eye(states) + 0.2 * random.dirichlet(np.ones(states), states)
        yield f"{family}, K = {states}", peer


def fastest(call: Callable[[], object], calls: int) -> float:
    return min(timeit.repeat(call, number=1, repeat=calls))


def in_turns(rounds: int, *timers: Callable[[], float]) -> Any:
    return np.min([[timer() for timer in timers] for _ in range(rounds)], axis=0)


def in_cpp(program: Any, query: str, calls: int) -> float:
    print(query, calls, file=program.stdin, flush=True)
    return float(program.stdout.readline())


def report(name: str, ours: float, theirs: float, ratio: str) -> None:
    print(f"{name:44}{ours * 1e6:10.1f}{theirs * 1e6:10.1f}{ratio:>8}")


def beside_cpp(baseline: Path, rounds: int, folder: Path) -> None:
    print(f"{'100,000 steps, microseconds':44}{'Python':>10}{'C++':>10}{'ratio':>8}")
    for name, peer in workloads():
        model = trellis.from_hmmlearn(peer)
        x = model.simulate(100_000).observations
        model.save(folder / "model.json")
        np.savetxt(folder / "data.csv", x, "%.17g", header="x", comments="")
        forms = {name: x} | ({f"{name}, int64": x.astype(int)} if "categorical" in name else {})
        command = [baseline, folder / "model.json", folder / "data.csv"]
        pipes: Any = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen(command, **pipes) as program:
            for form, data in forms.items():
                for query in QUERIES:
                    call = partial(getattr(model, query), data)
                    timers = partial(fastest, call, 10), partial(in_cpp, program, query, 10)
                    ours, theirs = in_turns(rounds, *timers)
                    report(f"{form}: {query}", ours, theirs, f"{ours / theirs:.2f}")


def beside_hmmlearn(rounds: int) -> None:
    print(f"{'10 steps, microseconds':44}{'Trellis':>10}{'hmmlearn':>10}{'ratio':>8}")
    for name, peer in workloads():
        model = trellis.from_hmmlearn(peer)
        x = model.simulate(10).observations[:, None].astype(int if "categorical" in name else float)
        for query, counterpart in QUERIES.items():
            calls = partial(getattr(model, query), x), partial(getattr(peer, counterpart), x)
            ours, theirs = in_turns(rounds, *(partial(fastest, call, 30) for call in calls))
            report(f"{name}: {query}", ours, theirs, f"1/{theirs / ours:.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--baseline", type=Path, default="build/dev/bench/bench_timed_calls")
    parser.add_argument("--rounds", type=int, default=10)
    arguments = parser.parse_args()
    trellis.set_threads(1)
    with tempfile.TemporaryDirectory() as folder:
        beside_cpp(arguments.baseline, arguments.rounds, Path(folder))
    print()
    beside_hmmlearn(arguments.rounds)


if __name__ == "__main__":
    main()
