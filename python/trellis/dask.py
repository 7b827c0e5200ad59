"""Baum-Welch and decoding over a Dask bag of sequences.

The sequences stay on the workers: only the model and merged statistics travel. The work is plain
Dask tasks, so whatever a lost worker held is computed again.
"""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

import dask
import numpy as np
from dask.bag import Bag

from trellis import _core
from trellis._arrays import Rows, joined
from trellis._progress import Watcher, fit_report
from trellis.fitting import Fit, FitOptions, option_fields, reported
from trellis.hmm import HMM
from trellis.results import InvalidInput, TrellisWarning

if TYPE_CHECKING:
    from typing_extensions import Unpack

_MERGED_AT_ONCE = 8


def fit(
    model: HMM, sequences: Bag, *, progress: Watcher = False, **options: Unpack[FitOptions]
) -> Fit:
    """`model.fit` on all the sequences, with the same options but for `known_states`."""
    if options.get("known_states") is not None:
        raise InvalidInput("a fit over Dask takes no known_states")
    parts = [
        dask.delayed(_read)(model, part, index) for index, part in enumerate(_partitions(sequences))
    ]
    parts = list(dask.persist(*parts))
    sizes = dask.compute(*map(dask.delayed(_steps), parts))
    parts = [part for part, size in zip(parts, sizes, strict=True) if size > 0]
    indices = [index for index, size in enumerate(sizes) if size > 0]
    if not parts:
        raise InvalidInput("the bag has no sequences; it needs at least one")

    def ask(task: Callable[..., Any], current: HMM, *arguments: Any) -> list[Any]:
        shared = dask.delayed(current, traverse=False)
        return [
            dask.delayed(_in_partition)(index, task, shared, part, *arguments)
            for index, part in zip(indices, parts, strict=True)
        ]

    def statistics(current: HMM, training: str) -> dict[str, Any]:
        merged: dict[str, Any] = _merged(ask(_statistics, current, training)).compute()
        if not told and _holds_observations(merged):
            told.append(True)
            warnings.warn(_TRAVELLING, TrellisWarning, stacklevel=3)
        return merged

    def total(current: HMM) -> float:
        return float(sum(dask.compute(*ask(_log_likelihood, current))))

    told: list[bool] = []
    samples: Any = []
    for part in parts:
        samples = dask.delayed(_sample_columns)(samples, part, sum(sizes))
    samples = samples.compute()
    fields = option_fields(options)
    with fit_report(progress) as report:
        found = _core.fit_corpus(model, sum(sizes), samples, statistics, total, fields, report)
    return reported(found)


def query(model: HMM, sequences: Bag, name: str, *arguments: Any, **options: Any) -> Bag:
    """A lazy bag of what the model's method `name` gives for each sequence, such as "n_best"."""
    getattr(model, name)
    shared = dask.delayed(model, traverse=False)
    return dask.bag.from_delayed(
        [
            dask.delayed(_answer)(shared, part, index, name, arguments, options)
            for index, part in enumerate(_partitions(sequences))
        ]
    )


def log_likelihood(model: HMM, sequences: Bag) -> Bag:
    """A lazy bag of each sequence's log-likelihood."""
    return query(model, sequences, "log_likelihood")


def viterbi(model: HMM, sequences: Bag) -> Bag:
    """A lazy bag of each sequence's best `Path`."""
    return query(model, sequences, "viterbi")


def posterior(model: HMM, sequences: Bag) -> Bag:
    """A lazy bag of each sequence's state probabilities, or None if it is impossible."""
    return query(model, sequences, "posterior")


_TRAVELLING = (
    "this model has no statistics shorter than its weighted observations, "
    "so those, or a pooled sample of them, travel at every update"
)


def _partitions(sequences: Bag) -> list[Any]:
    if not isinstance(sequences, Bag):
        raise TypeError(f"sequences is a {type(sequences).__name__}; it must be a dask.bag.Bag")
    return list(sequences.to_delayed())


def _in_partition(index: int, task: Callable[..., Any], *arguments: Any) -> Any:
    try:
        return task(*arguments)
    except InvalidInput as error:
        raise InvalidInput(f"partition {index}: {error}") from None


def _read(model: HMM, sequences: Iterable[Any], index: int) -> Rows | None:
    listed = list(sequences)
    rows: Rows | None = _in_partition(index, joined, listed, model) if listed else None
    return rows


def _answer(
    model: HMM, sequences: Iterable[Any], index: int, name: str, arguments: Any, options: Any
) -> list[Any]:
    if (data := _read(model, sequences, index)) is None:
        return []
    method = getattr(model, name)
    return list(
        _in_partition(index, lambda: method(data[0], *arguments, lengths=data[1], **options))
    )


def _steps(data: Rows | None) -> int:
    return 0 if data is None else len(data[0])


def _log_likelihood(model: HMM, data: Rows) -> float:
    return float(np.sum(model.log_likelihood(*data)))


# The module's own functions do not pickle, so tasks go through these.
def _statistics(model: HMM, data: Rows, training: str) -> dict[str, Any]:
    return _core.statistics(model, data, training)


def _merge(*parts: dict[str, Any]) -> dict[str, Any]:
    return _core.merge_statistics(parts)


def _sample_columns(samples: Any, data: Rows, steps: int) -> Any:
    return _core.sample_columns(samples, data, steps)


def _merged(parts: list[Any]) -> Any:
    """Merges in a tree whose order is fixed, so that scheduling never changes a result."""
    while len(parts) > 1:
        firsts = range(0, len(parts), _MERGED_AT_ONCE)
        parts = [dask.delayed(_merge)(*parts[at : at + _MERGED_AT_ONCE]) for at in firsts]
    return parts[0]


def _holds_observations(statistics: dict[str, Any]) -> bool:
    emission = statistics.get("emission", statistics)
    return bool(statistics.get("moves") or emission["samples"]) or any(
        map(_holds_observations, emission["parts"])
    )
