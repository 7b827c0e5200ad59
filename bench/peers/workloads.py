"""The models and data that every contender gets, and the clock."""

from __future__ import annotations

import dataclasses
import math
import time
from collections.abc import Callable

import numpy as np

import trellis

SYMBOLS = 16


@dataclasses.dataclass
class Workload:
    """An HMM, Gaussian if it has `mean`, and sequences drawn from it, end to end."""

    initial: np.ndarray
    transition: np.ndarray
    mean: np.ndarray | None
    sd: np.ndarray | None
    probabilities: np.ndarray | None
    data: np.ndarray
    lengths: list[int]

    def model(self) -> trellis.HMM:
        if self.mean is None:
            return trellis.HMM(
                self.initial, self.transition, trellis.Categorical(self.probabilities)
            )
        return trellis.HMM(self.initial, self.transition, trellis.Gaussian(self.mean, self.sd))

    def unary(self) -> np.ndarray:
        """The Gaussian log-densities, with the initial distribution in the first row."""
        z = (self.data[:, None] - self.mean) / self.sd
        table = -0.5 * z * z - np.log(self.sd * math.sqrt(2 * math.pi))
        table[0] += np.log(self.initial)
        return table

    def sample(self) -> Workload:
        """A twentieth of the data, to see which peers are worth timing on all of it."""
        count = len(self.lengths)
        lengths = self.lengths[: count // 20] if count > 1 else [len(self.data) // 20]
        return dataclasses.replace(self, data=self.data[: sum(lengths)], lengths=lengths)


def workload(
    family: str, states: int, lengths: list[int], *, stay: float = 0.8, left_to_right: bool = False
) -> Workload:
    """Overlapping states that stay put with probability `stay` and otherwise move at random."""
    random = np.random.default_rng(states)
    steps = sum(lengths)
    initial = np.full(states, 1 / states)
    moves = random.uniform(0.5, 1.5, (states, states))
    if left_to_right:
        initial, moves, stay = np.eye(states)[0], np.eye(states, k=1), 1 - states / steps
        moves[-1, -1] = 1
    transition = stay * np.eye(states) + (1 - stay) * moves / moves.sum(axis=1, keepdims=True)
    path = np.zeros(steps, dtype=int)
    edges = transition.cumsum(axis=1)[:, :-1]
    for step, draw in enumerate(random.random(steps - 1)):
        path[step + 1] = edges[path[step]].searchsorted(draw, side="right")
    if family == "gaussian":
        mean, sd = 2.0 * np.arange(states) / math.sqrt(states / 2), random.uniform(0.5, 1.5, states)
        return Workload(
            initial, transition, mean, sd, None, random.normal(mean[path], sd[path]), lengths
        )
    table = random.dirichlet(np.ones(SYMBOLS), states)
    data = (random.random((steps, 1)) > table.cumsum(axis=1)[path, :-1]).sum(axis=1)
    return Workload(initial, transition, None, None, table, data, lengths)


def seconds(call: Callable[[], object], budget: float = 0.25) -> float:
    """The fastest of as many calls as fit in the budget.

    The first may pay for memory that was never touched, so there are three unless they are slow.
    """
    times: list[float] = []
    clock = time.perf_counter
    begun = clock()
    while not times or clock() - begun < (2 if len(times) < 3 else budget):
        start = clock()
        call()
        times.append(clock() - start)
    return min(times)
