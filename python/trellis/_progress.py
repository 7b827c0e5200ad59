"""Progress bars and callbacks, as the bindings call them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Progress:
    """Where a fit stands. `objective` is the best so far among its starts."""

    states: int
    updates: int
    starts: int
    starts_finished: int
    objective: float


Watcher = bool | Callable[[Progress], bool | None]
"""True for a bar, or a function that may return False to stop with the best so far."""


def _bar(**settings: Any) -> Any:
    from tqdm.auto import tqdm  # Slow to import, and most runs show no bar.

    return tqdm(**settings)


@contextmanager
def fit_report(progress: Watcher) -> Iterator[Callable[[dict[str, Any]], bool] | None]:
    """What a fit calls after each update."""
    if callable(progress):
        yield lambda fields: (answer := progress(Progress(**fields))) is None or bool(answer)
    elif not progress:
        yield None
    else:
        with _bar(unit=" updates") as bar:

            def show(fields: dict[str, Any]) -> bool:
                now = Progress(**fields)
                starts = f", {now.starts_finished} of {now.starts} starts done" * (now.starts > 1)
                bar.set_description(f"{now.states} states", refresh=False)
                bar.set_postfix_str(f"objective {now.objective:.4f}{starts}", refresh=False)
                bar.update()
                return True

            yield show


@contextmanager
def sweep_report(progress: bool) -> Iterator[Callable[[int, int], bool] | None]:
    """What a sampler calls with the sweeps made and wanted."""
    if not progress:
        yield None
        return
    with _bar(unit=" sweeps") as bar:

        def show(made: int, wanted: int) -> bool:
            bar.total = wanted
            bar.update(made - bar.n)
            return True

        yield show


@contextmanager
def loss_report(
    progress: bool | Callable[[int, float], bool | None],
) -> Iterator[Callable[[int, float], bool] | None]:
    """What a CRF's training calls with the iterations made and the loss."""
    if callable(progress):
        yield lambda made, loss: (answer := progress(made, loss)) is None or bool(answer)
    elif not progress:
        yield None
    else:
        with _bar(unit=" iterations") as bar:

            def show(_made: int, loss: float) -> bool:
                bar.set_postfix_str(f"loss {loss:.4f}", refresh=False)
                bar.update()
                return True

            yield show
