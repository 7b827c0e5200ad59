"""Constrained and higher-order chains, which answer in the original chain's states."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from trellis._core import Chain
from trellis.results import ExpectedCounts, Floats, Path, States


@dataclass(frozen=True, eq=False, repr=False)
class Expanded:
    """What `constrained` and `higher_order` return. Its methods are those of a `Chain`.

    Attributes:
        chain: For any other query. Its states also remember something of the path so far.
        original: For each of those, the state that it stands for.
        states: The number of original states.
    """

    chain: Chain
    original: States
    states: int

    def log_likelihood(self) -> Any:
        """The log of the total weight of the allowed paths."""
        return self.chain.log_likelihood()

    log_partition = log_likelihood

    def entropy(self) -> Any:
        """The entropy of the posterior over the allowed paths."""
        return self.chain.entropy()

    def total(self, semiring: Any) -> Any:
        """The total of `chain`, whose states are those in any site or path."""
        return self.chain.total(semiring)

    def viterbi(self) -> Any:
        """The best allowed path."""
        return self._each(self.chain.viterbi(), self._path)

    def n_best(self, n: int) -> Any:
        """The n best allowed paths."""
        return self._each(self.chain.n_best(n), lambda paths: list(self._paths(paths)))

    def paths(self) -> Any:
        """An iterator over the allowed paths, best first."""
        return self._each(self.chain.paths(), self._paths)

    def sample_paths(self, n: int, seed: int = 1) -> Any:
        """n by T: draws from the posterior over the allowed paths."""
        return self._each(self.chain.sample_paths(n, seed), self.original.take)

    def posterior(self) -> Any:
        """T by K: row t holds P(state at t | all the data, and that the path is allowed)."""
        return self._each(self.chain.posterior(), self._summed)

    def expected_counts(self) -> Any:
        """How often an allowed path starts in each state, makes each move and is in each state."""
        return self._each(self.chain.expected_counts(), self._counts)

    def __repr__(self) -> str:
        return f"<trellis.Expanded: {self.states} states as {len(self.original)}>"

    def _each(self, answer: Any, restore: Callable[[Any], Any]) -> Any:
        if self.chain.lengths is None:
            return restore(answer)
        return [None if one is None else restore(one) for one in answer]

    def _path(self, path: Path) -> Path:
        return replace(path, states=self.original[path.states])

    def _paths(self, paths: Any) -> Iterator[Path]:
        return map(self._path, paths)

    def _summed(self, table: Floats) -> Floats:
        """Adds up the entries of the last axis that stand for the same state."""
        sums = np.zeros((*table.shape[:-1], self.states))
        np.add.at(sums.T, self.original, table.T)
        return sums

    def _counts(self, counts: ExpectedCounts) -> ExpectedCounts:
        transitions = self._summed(self._summed(counts.transitions).T).T
        return ExpectedCounts(
            self._summed(counts.initial), transitions, self._summed(counts.occupancy)
        )
