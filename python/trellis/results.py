"""What queries return and raise."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
States = NDArray[np.int32]


class InvalidInput(ValueError):
    """A caller's mistake. The message says where it is, what was found and what was wanted."""


class ImpossibleSequence(ValueError):
    """A query has no answer, as no path survives `step`."""

    def __init__(self, message: str, step: int) -> None:
        super().__init__(message)
        self.step = step

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (str(self), self.step)


class TrellisWarning(UserWarning):
    """A parameter was repaired, or a fit should not be trusted as it stands."""


@dataclass(slots=True, eq=False)
class Path:
    """A state for each step, or none if the sequence is impossible.

    `log_probability` is the sum of its log-weights: in an HMM, it is joint with the data.
    """

    states: States
    log_probability: float


@dataclass(slots=True, eq=False)
class RankedPath(Path):
    """A path with its share of the weight of all paths."""

    posterior_probability: float


@dataclass(slots=True, eq=False)
class LabelledPath(RankedPath):
    """A sequence of labels, with its best path. The probabilities are of that one path."""

    labels: States


@dataclass(slots=True, eq=False)
class CredibleSet:
    """The best paths and their total probability; `capped` if the cap kept it short."""

    paths: list[RankedPath]
    mass: float
    capped: bool


@dataclass(slots=True, eq=False)
class MaxMarginals:
    """The Viterbi score, and T by K the score of the best path through each state, less that."""

    best: float
    relative: Floats


@dataclass(slots=True, eq=False)
class ExpectedCounts:
    """How often a posterior path starts in each state, makes each move and is in each state."""

    initial: Floats
    transitions: Floats
    occupancy: Floats


@dataclass(slots=True, eq=False)
class Traced:
    """The total in a selective semiring, and a path that achieves it."""

    value: Any
    states: States


@dataclass(frozen=True, eq=False)
class Decoding:
    """What one decoder found, over all the possible sequences together.

    `paths` has one for each sequence. `differences` counts the steps at which they leave the
    Viterbi path, and `accuracy` is None without true states.
    """

    paths: list[States]
    log_probability: float
    posterior_probability: float
    feasible: bool
    expected_accuracy: float
    accuracy: float | None
    differences: int
    seconds: float


@dataclass(frozen=True, slots=True)
class Site:
    """Where a factor sits. A pairwise one joins `source` at `step` to `target` at `step + 1`.

    The others have one state, which is both.
    """

    factor: Literal["initial", "unary", "pairwise", "final"]
    step: int
    source: int
    target: int
