"""Explicit durations, which make an HMM semi-Markov."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from numpy.typing import ArrayLike


@dataclass(frozen=True, eq=False)
class Durations:
    """How many steps each state lasts once it is entered.

    A Poisson or negative binomial duration is `minimum` plus such a count, on condition that the
    sum is at most `maximum`. `trellis.fit` and `trellis.select` need only a family and bounds.

    Attributes:
        probabilities: Of a table: state by duration, from `minimum` to `maximum`.
        mean: Of the other two, for each state: the mean duration if there were no maximum.
        size: Of the negative binomial, for each state. 1 is geometric.
    """

    family: Literal["table", "poisson", "negative_binomial"]
    maximum: int
    minimum: int = 1
    probabilities: ArrayLike | None = None
    mean: ArrayLike | None = None
    size: ArrayLike | None = None
