"""The hidden Markov model."""

from __future__ import annotations

import os
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from trellis import _core
from trellis._arrays import Alphabet, Data, Rows, observations, read_only, split
from trellis._progress import Watcher, fit_report, sweep_report
from trellis.durations import Durations
from trellis.families import Emission, brief
from trellis.fitting import Fit, FitOptions, option_fields, reported
from trellis.results import Floats, States, TrellisWarning

if TYPE_CHECKING:
    from typing_extensions import Unpack


@dataclass(frozen=True, eq=False)
class TransitionCovariates:
    """Makes transitions depend on the last columns z of the step moved into.

    A move's probability is proportional to transition[i, j] * exp(slopes[i, j] @ (z - centre)).
    """

    centre: ArrayLike
    slopes: ArrayLike


@dataclass(frozen=True, eq=False)
class Simulation:
    """One drawn sequence. `observations` is data for the model, covariates included."""

    states: States
    observations: Floats


@dataclass(frozen=True, eq=False)
class Forecast:
    """Row h is for h + 1 steps ahead; several modelled columns add a second axis.

    `lower` and `upper` bound the central interval. For symbols the four summaries are NaN, and
    `symbol_probabilities` maps the column to a table, step by symbol.
    """

    state_probabilities: Floats
    mean: Floats
    median: Floats
    lower: Floats
    upper: Floats
    symbol_probabilities: dict[int, Floats]


class HMM(_core.Hmm):
    """An immutable hidden Markov model, with `transition` from by to.

    Data `x` has a number or a row for each step, and NaN is missing. Many sequences go in as a list
    of arrays, or end to end with `lengths`; results then have an entry for each.

    A row of probabilities within 0.01 of summing to 1 is normalised with a warning.

    With `durations` it is semi-Markov: `transition` then says which state comes next, and has 0 on
    its diagonal, or 1 for a state that never ends.

    With `column_names`, a data frame that has those columns is read by name.
    """

    def __init__(
        self,
        initial: ArrayLike,
        transition: ArrayLike,
        emission: Emission,
        state_names: Sequence[str] = (),
        covariates: TransitionCovariates | None = None,
        durations: Durations | None = None,
        column_names: Sequence[str] | None = None,
    ) -> None:
        super().__init__(
            {
                "initial": initial,
                "transition": transition,
                "emission": emission,
                "state_names": state_names,
                "covariates": asdict(covariates) if covariates else {},
                "durations": asdict(durations) if durations else None,
                "column_names": () if column_names is None else column_names,
            }
        )
        self._warned()

    @classmethod
    def _of(cls, core: _core.Hmm) -> HMM:
        model = cls.__new__(cls)
        _core.Hmm.__init__(model, core)
        return model

    def _warned(self) -> HMM:
        for message in self._warnings():
            warnings.warn(message, TrellisWarning, stacklevel=3)
        return self

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> HMM:
        """Reads a model file."""
        os.stat(path)  # So that a missing file raises FileNotFoundError.
        return cls._of(_core.load_model(path))._warned()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a model file, which replaces any old one atomically."""
        _core.save_model(self, path)

    @classmethod
    def from_json(cls, text: str) -> HMM:
        """Reads the text of a model file."""
        return cls._of(_core.parse_model(text))._warned()

    def to_json(self) -> str:
        """The text of a model file, whose numbers read back exactly."""
        return _core.format_model(self)

    def replace(self, **parts: Any) -> HMM:
        """A model with some of the constructor's arguments changed."""
        return HMM(**self._parts() | parts)

    def _parts(self) -> dict[str, Any]:
        keys = ("initial", "transition", "emission", "state_names", "covariates", "durations")
        return {key: getattr(self, key) for key in keys} | {
            "column_names": self.column_names or None
        }

    def __reduce__(self) -> tuple[Any, ...]:
        return HMM, tuple(self._parts().values())

    def __repr__(self) -> str:
        parts = (
            f"    {key}={brief(value)},\n"
            for key, value in self._parts().items()
            if value is not None
        )
        return f"HMM(\n{''.join(parts)})"

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError("an HMM is immutable; model.replace(...) makes a changed copy")

    @cached_property
    def initial(self) -> Floats:
        """The probability of starting in each state."""
        return read_only(self._initial())

    @cached_property
    def transition(self) -> Floats:
        """From by to. With covariates, it holds at their centre."""
        return read_only(self._transition())

    @cached_property
    def emission(self) -> Emission:
        """The family, with its parameters as attributes."""
        return self._emission()

    @property
    def covariates(self) -> TransitionCovariates | None:
        """What the transitions depend on, if anything."""
        fields = self._covariates()
        return TransitionCovariates(**fields) if len(fields["centre"]) else None

    @property
    def durations(self) -> Durations | None:
        """How long the states last, if the model is semi-Markov."""
        fields = self._durations()
        if not fields:
            return None
        return Durations(**{key: one for key, one in fields.items() if np.size(one)})

    @property
    def free_parameters(self) -> int:
        """How many numbers a fit from this model may choose, for AIC and BIC."""
        return _core.free_parameters(self)

    @cached_property
    def _alphabets(self) -> Mapping[int, Alphabet]:
        found = map(self.emission._alphabet, range(self.columns))
        return {column: Alphabet(**fields) for column, fields in enumerate(found) if fields}

    def _read(self, x: Data, lengths: ArrayLike | None) -> Rows:
        return observations(x, lengths, self.columns, self)

    def fit(
        self,
        x: Data,
        lengths: ArrayLike | None = None,
        *,
        progress: Watcher = False,
        **options: Unpack[FitOptions],
    ) -> Fit:
        """Improves on this model by Baum-Welch. The new one is the result's `model`.

        Args:
            max_updates: 1000 by default.
            tolerance: The fit has converged when an update gains less than this, by default 1e-6.
                0 makes exactly `max_updates`.
            training: "viterbi" counts along the best path only.
            topology: "full", "left_to_right" or "mixture". Zeros stay zero under any of them.
            prior: Pseudocounts, as a `Prior`.
            frozen: "initial", "transition", "durations", "emission", or its keys such as "sd".
            known_states: A state for each step, by index or name; -1, None or NaN if unknown.
            floor: No spread falls below this share (1e-4) of the typical change between steps.
            progress: True for a bar, or a function of a `Progress` that may return False to stop
                with the best so far.
        """
        fields = option_fields(options, self.state_names)
        with fit_report(progress) as report:
            return reported(_core.fit(self, self._read(x, lengths), fields, report))

    def gibbs(
        self,
        x: Data,
        lengths: ArrayLike | None = None,
        *,
        draws: int = 1000,
        burn_in: int = 200,
        thinning: int = 1,
        prior: Mapping[str, float] | None = None,
        seed: int = 1,
        progress: bool = False,
    ) -> list[HMM]:
        """Draws categorical, Poisson or Gaussian models from the posterior, starting at this one.

        `prior` may set the Dirichlet concentrations initial, transition, sticky and symbol; a
        rate's rate_shape and rate_mean; and mean, mean_weight, variance and variance_weight.
        """
        sweeps = {"draws": draws, "burn_in": burn_in, "thinning": thinning}
        fields = {**sweeps, "prior": dict(prior or {}), "seed": seed}
        with sweep_report(progress) as report:
            return _core.gibbs(self, self._read(x, lengths), fields, report)

    def simulate(
        self, steps: int | Sequence[int], seed: int = 1, covariates: Data | None = None
    ) -> Any:
        """Draws a `Simulation`, or a list of them if `steps` is a list of lengths.

        `covariates` has a row for each step: the emission's, and then the transitions'.
        """
        drawn = _core.simulate(self, np.atleast_1d(steps), _covariate_rows(covariates), seed)
        found = [Simulation(one["states"], _squeezed(one["observations"])) for one in drawn]
        return found if np.ndim(steps) else found[0]

    def stationary_distribution(self) -> Floats:
        """The long-run share of time in each state; with covariates, at their centre."""
        return _core.stationary_distribution(self)

    def predicted_states(self, x: Data, lengths: ArrayLike | None = None) -> Any:
        """Row t holds P(state at t | observations before t)."""
        return self._each(x, lengths, lambda rows: _core.predicted_states(self, rows))

    def predictive_log_densities(self, x: Data, lengths: ArrayLike | None = None) -> Any:
        """Entry t is log p(observation t | those before it). They add up to the log-likelihood."""
        return self._each(x, lengths, lambda rows: _core.predictive_log_densities(self, rows))

    def forecast(
        self,
        x: Data,
        horizon: int = 1,
        lengths: ArrayLike | None = None,
        *,
        level: float = 0.95,
        covariates: Data | None = None,
    ) -> Any:
        """A `Forecast` of the steps after `x`. `covariates` has a row for each of them."""
        ahead = _covariate_rows(covariates)
        return self._each(
            x, lengths, lambda rows: _forecast_of(_core.forecast(self, rows, horizon, level, ahead))
        )

    def residuals(
        self, x: Data, lengths: ArrayLike | None = None, *, randomised: bool = False, seed: int = 1
    ) -> Any:
        """The normal quantile of each observation under its one-step forecast.

        Under the true model they are standard normal; for counts, only if `randomised`.
        """
        rows, lengths = self._read(x, lengths)
        found = _squeezed(_core.pseudo_residuals(self, (rows, lengths), randomised, seed))
        return found if lengths is None else split(found, lengths)

    def _each(self, x: Data, lengths: ArrayLike | None, answer: Callable[[Floats], Any]) -> Any:
        rows, lengths = self._read(x, lengths)
        if lengths is None:
            return answer(rows)
        impossible = self.impossible_at(rows, lengths)
        parts = zip(split(rows, lengths), impossible, strict=True)
        return [answer(part) if step is None else None for part, step in parts]


def _covariate_rows(covariates: Data | None) -> Floats:
    return observations([] if covariates is None else covariates, None, None, None)[0]


def _squeezed(table: Floats) -> Floats:
    return table[:, 0] if table.shape[1] == 1 else table


def _forecast_of(steps: list[dict[str, Any]]) -> Forecast:
    summaries = {
        key: _squeezed(np.array([[column[key] for column in step["columns"]] for step in steps]))
        for key in ("mean", "median", "lower", "upper")
    }
    symbols = {
        index: np.array([step["columns"][index]["symbol_probabilities"] for step in steps])
        for index, column in enumerate(steps[0]["columns"])
        if len(column["symbol_probabilities"])
    }
    states = np.array([step["state_probabilities"] for step in steps])
    return Forecast(states, **summaries, symbol_probabilities=symbols)
