"""Prints one table of the comparison, in Markdown. bench/compare-peers runs this."""

from __future__ import annotations

import os
import resource
import statistics
import subprocess
import sys
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

TABLE = sys.argv[1]
if TABLE != "threads":  # Before any library sizes its thread pool.
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})

import numpy as np  # noqa: E402
from workloads import Workload, seconds, workload  # noqa: E402

import trellis  # noqa: E402

Rows = Iterator[list[Any]]
PROGRAMS = "build/dev/bench"
LONG = [100_000]
UPDATES = 10
QUERIES = ["likelihood", "Viterbi", "posteriors", "EM update"]
SHAPES = [(states, LONG) for states in (2, 4, 16, 64, 256)] + [(8, [50] * 2000)]


def per_step(work: Workload, call: Callable[[], object]) -> float:
    return 1e9 * seconds(call) / len(work.data)


def ours(work: Workload, query: str) -> float:
    from contenders import with_trellis

    cost = per_step(work, with_trellis(work, UPDATES)[query])
    return cost / UPDATES if query == "EM update" else cost


def named(family: str, states: int, lengths: list[int]) -> str:
    return f"{family}, K = {states}" + (f", {len(lengths):,} sequences" if len(lengths) > 1 else "")


def agree(mine: Any, theirs: Any, tolerance: float = 1e-8) -> None:
    np.testing.assert_allclose(mine, theirs, rtol=tolerance, atol=tolerance)


def fastest_peer(work: Workload, peers: dict[str, Any], query: str) -> tuple[float, str]:
    """Tries every peer on a sample, and times on all the data those within twice the fastest."""
    from contenders import comparable, with_trellis

    def timed(on: Workload, call: Callable[[], Any], budget: float) -> float:
        answers: dict[str, Any] = {}
        cost = seconds(lambda: answers.update(last=call()), budget)
        mine = with_trellis(on)[query]()
        agree(comparable(on, query, mine), comparable(on, query, answers["last"]), 1e-7)
        return 1e9 * cost / len(on.data)

    trials = {name: timed(work.sample(), calls[0][query], 0.03) for name, calls in peers.items()}
    close = (name for name in peers if trials[name] < 2 * min(trials.values()))
    return min((timed(work, peers[name][1][query], 0.25), name) for name in close)


def hmm() -> Rows:
    from contenders import PEERS

    yield ["ns a step: Trellis / best peer = ratio", *QUERIES]
    peak = float(subprocess.check_output([f"{PROGRAMS}/bench_peak"]))
    ratios, shares = [], []
    for family in ("gaussian", "categorical"):
        for states, lengths in SHAPES:
            work = workload(family, states, lengths)
            peers = {name: (make(work.sample()), make(work)) for name, make in PEERS.items()}
            row = [named(family, states, lengths)]
            for query in QUERIES:
                (best, name), mine = fastest_peer(work, peers, query), ours(work, query)
                ratios.append(best / mine)
                row.append(f"{mine:,.1f} / {best:,.0f} {name[0]} = **{best / mine:.1f}**")
                if query == "likelihood" and states >= 64:
                    shares.append(f"{states**2 / mine / peak:.0%} ({family}, K = {states})")
            yield row
    print(f"\nGeometric mean {statistics.geometric_mean(ratios):.1f}, least {min(ratios):.1f}.")
    print(f"Likelihood against the peak of {peak} multiply-adds a nanosecond: {', '.join(shares)}.")


def log() -> Rows:
    from contenders import with_hmmlearn

    yield ["ns a step", "log-sum-exp", "sum-product", "hmmlearn, log", "Ratios"]
    for left_to_right in (False, True):
        for states in (4, 16, 64):
            work = workload("gaussian", states, [30_000], left_to_right=left_to_right)
            model, peer = work.model(), with_hmmlearn(work, "log")["likelihood"]
            in_logs = partial(model.total, work.data, "log_sum_exp")
            agree(in_logs(), peer())
            mine, theirs = [per_step(work, in_logs), ours(work, "likelihood")], per_step(work, peer)
            shape = "left-to-right" if left_to_right else "dense"
            yield [
                f"{shape}, K = {states}",
                *mine,
                theirs,
                ", ".join(f"**{theirs / t:.0f}**" for t in mine),
            ]


def ranking() -> Rows:
    yield ["ms, 1,000 steps", "Trellis", "OpenFst's search", "Ratio"]
    for states in (4, 16, 64):
        work = workload("gaussian", states, [1000])
        unary, pairwise = work.unary(), np.log(work.transition)
        for n in (100, 1000):
            text = " ".join(map(str, [1000, states, n, *unary.ravel(), *pairwise.ravel()]))
            output = subprocess.check_output([f"{PROGRAMS}/openfst"], input=text, text=True)
            theirs, worst = map(float, output.split())
            search = partial(work.model().n_best, work.data, n)
            agree(search()[-1].log_probability, worst)
            mine = seconds(search)
            yield [f"K = {states}, n = {n:,}", 1e3 * mine, 1e3 * theirs, f"**{theirs / mine:.0f}**"]


def entropy() -> Rows:
    import torch
    import torch_struct

    yield ["Entropy over likelihood", *(named("", *shape)[2:] for shape in SHAPES)]
    for family in ("gaussian", "categorical"):
        works = (workload(family, *shape) for shape in SHAPES)
        yield [family, *(ours(work, "entropy") / ours(work, "likelihood") for work in works)]
    work = workload("gaussian", 16, [1024])
    unary = torch.from_numpy(work.unary())
    edges = unary[1:, :, None] + torch.from_numpy(np.log(work.transition)).T
    edges[0] += unary[0]

    def peer() -> float:
        return torch_struct.LinearChain(torch_struct.EntropySemiring).sum(edges[None]).item()

    agree(work.model().entropy(work.data), peer(), 1e-7)
    mine, theirs = ours(work, "entropy"), per_step(work, peer)
    print(f"\nAt K = 16 and 1,024 steps: {mine:,.0f} ns a step; torch-struct {theirs:,.0f}.")


def crf() -> Rows:
    from layers import losses

    yield ["ms, forward and backward", "Trellis", "pytorch-crf", "torch-struct", "Ratio"]
    for states in (16, 64):
        mine, *peers = losses(32, 50, states)
        for peer in peers:
            agree(mine(), peer())
        times = [1e3 * seconds(call, 0.5) for call in (mine, *peers)]
        yield [f"K = {states}", *times, f"**{min(times[1:]) / times[0]:.1f}**"]


def sizes() -> Rows:
    yield ["ns a step, Gaussian", *QUERIES]
    ragged = np.random.default_rng(0).geometric(1 / 50, 2000).tolist()
    works = {f"K = {states}": workload("gaussian", states, LONG) for states in (3, 7, 23, 100)}
    for steps in (30_000, 3000):
        works[f"K = 1,000, {steps:,} steps"] = workload("gaussian", 1000, [steps])
    works["K = 8, 2,000 ragged sequences"] = workload("gaussian", 8, ragged)
    works["K = 4, 100 steps"] = workload("gaussian", 4, [100])
    works["K = 4, staying with 0.9999"] = workload("gaussian", 4, LONG, stay=0.9999)
    for states in (4, 64):
        works[f"K = {states}, left-to-right"] = workload(
            "gaussian", states, LONG, left_to_right=True
        )
    for name, work in works.items():
        yield [name, *(ours(work, query) for query in QUERIES)]
    work = workload("gaussian", 16, LONG)
    for real in (np.float64, np.float32):
        chain = trellis.Chain(work.unary().astype(real), np.log(work.transition).astype(real))
        calls = chain.log_partition, chain.viterbi, chain.posterior, chain.expected_counts
        yield [f"K = 16, arrays of {real.__name__}", *(per_step(work, call) for call in calls)]


def threads() -> Rows:
    yield ["Speed on 2 threads over 1", *QUERIES]
    for states, lengths in ((16, [1_000_000]), (8, [50] * 20_000)):
        work = workload("gaussian", states, lengths)
        times = []
        for count in (1, 2):
            trellis.set_threads(count)
            times.append(np.array([ours(work, query) for query in QUERIES]))
        yield [named("gaussian", states, lengths), *(f"{gain:.2f}" for gain in times[0] / times[1])]


def scale() -> Rows:
    yield ["ns a step, K = 16", "likelihood", "Viterbi", "counts", "MB beyond input and output"]
    for left_to_right, powers in ((False, (5, 6, 7, 8)), (True, (5, 7))):
        work = workload("gaussian", 16, LONG, left_to_right=left_to_right)
        model = work.model()
        for steps in (10**power for power in powers):
            work.data = data = (
                np.repeat(work.data, steps // len(work.data))
                if left_to_right
                else np.resize(work.data, steps)
            )
            with open("/proc/self/clear_refs", "w") as counter:
                counter.write("5")  # Resets the peak of resident memory.
            before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
            queries = model.log_likelihood, model.viterbi, model.expected_counts
            times = [per_step(work, partial(query, data)) for query in queries]
            grown = 1024 * (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) - 4 * steps
            yield [
                f"{'left-to-right' if left_to_right else 'dense'}, {steps:,} steps",
                *times,
                max(grown, 0) / 1e6,
            ]


warnings.simplefilter("ignore")  # Such as those of a fit to too little data.
trellis.set_threads(1)
TABLES = {
    table.__name__: table for table in (hmm, log, ranking, entropy, crf, sizes, threads, scale)
}
print()
for index, cells in enumerate(TABLES[TABLE]()):
    print(
        "|",
        " | ".join(cell if isinstance(cell, str) else f"{cell:,.1f}" for cell in cells),
        "|",
        flush=True,
    )
    if index == 0:
        print("|", " | ".join("---" for _ in cells), "|")
