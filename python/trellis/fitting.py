"""Fitting with no starting model, choosing the number of states, and what a fit reports."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any, Literal, TypedDict

from numpy.typing import ArrayLike

from trellis import _core
from trellis._arrays import Alphabet, Alphabets, Data, Rows, observations
from trellis._progress import Watcher, fit_report
from trellis.durations import Durations
from trellis.families import Covariance
from trellis.results import Floats, InvalidInput, TrellisWarning

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from trellis.hmm import HMM


@dataclass(frozen=True)
class Prior:
    """Pseudocounts, added to the expected counts of every probability that is not zero.

    `emission` is for each symbol, and `sticky` for each state's count of staying. The two arrays
    give further counts for each entry.
    """

    initial: float = 0
    transition: float = 0
    emission: float = 0
    sticky: float = 0
    initial_counts: ArrayLike | None = None
    transition_counts: ArrayLike | None = None


class FitOptions(TypedDict, total=False):
    """The keyword arguments of every fit; `HMM.fit` describes them."""

    max_updates: int
    tolerance: float
    training: Literal["baum_welch", "viterbi"]
    topology: Literal["full", "left_to_right", "mixture"]
    prior: Prior
    frozen: Sequence[str]
    known_states: Data
    floor: float


@dataclass(frozen=True)
class Family:
    """Which family to fit, where its name alone does not say enough.

    Attributes:
        name: As in a model file. "gaussian" on several columns is "multivariate_gaussian".
        covariance: The structure of a multivariate Gaussian or a mixture of them.
        components: Of a Gaussian mixture.
        trials: Of a binomial, which requires it.
        parts: For "independent", a family's name for each column.
        symbols: Of a categorical; by default those in the data.
    """

    name: str = "gaussian"
    covariance: Covariance = "full"
    components: int = 2
    trials: float | None = None
    parts: Sequence[str] = ()
    symbols: Sequence[str] = ()


@dataclass(frozen=True, eq=False)
class Fit:
    """A fitted model and how it was reached.

    Attributes:
        log_likelihood: Of `model`, whatever was maximised.
        stopped: "converged", "max_updates" (which is not convergence), "interrupted", or
            "decreased" if an update lost more than rounding explains and was undone.
        history: The objective at the start and after each update.
        collapsed: The states whose spread is held at the floor.
        starts_at_best: How many of the starts ended within 0.01 of this one.
    """

    model: HMM = field(repr=False)
    log_likelihood: float
    updates: int
    stopped: Literal["converged", "max_updates", "interrupted", "decreased"]
    history: Floats = field(repr=False)
    collapsed: list[int]
    warnings: list[str]
    starts: int
    starts_at_best: int


@dataclass(frozen=True, eq=False)
class Candidate:
    """One number of states in a selection. Lower AIC and BIC are better."""

    states: int
    fit: Fit
    parameters: int
    aic: float
    bic: float
    held_out_log_likelihood: float | None


@dataclass(frozen=True, eq=False, repr=False)
class Selection:
    """Fits with different numbers of states, and the best by each criterion."""

    candidates: list[Candidate]
    held_out_steps: int
    best_by_aic: Candidate
    best_by_bic: Candidate
    best_by_held_out: Candidate | None
    interrupted: bool

    def __repr__(self) -> str:
        lines = [f"states{'log-likelihood':>16}{'AIC':>14} {'BIC':>14} {'held out':>14}"]
        for one in self.candidates:
            cells = (
                "" if value is None else f"{value:14.2f}{'*' if one is best else ' '}"
                for value, best in [
                    (one.aic, self.best_by_aic),
                    (one.bic, self.best_by_bic),
                    (one.held_out_log_likelihood, self.best_by_held_out),
                ]
            )
            note = " collapsed" if one.fit.collapsed else ""
            lines.append(f"{one.states:6}{one.fit.log_likelihood:16.2f}{''.join(cells)}{note}")
        return "\n".join(line.rstrip() for line in lines)


def fit(
    x: Data,
    states: int | Sequence[str],
    family: str | Family = "gaussian",
    lengths: ArrayLike | None = None,
    *,
    restarts: int | None = None,
    seed: int | None = None,
    transition_covariates: int = 0,
    durations: Durations | None = None,
    progress: Watcher = False,
    **options: Unpack[FitOptions],
) -> Fit:
    """The best fit from several seeded starts. A collapsed fit never beats a sound one.

    Args:
        states: Their number, or their names.
        restarts: 20 by default.
        seed: A fixed one by default.
        transition_covariates: How many of the last columns the transitions depend on.
        durations: For a semi-Markov model, such as `Durations("poisson", maximum=50)`.
        progress, options: As for `HMM.fit`.
    """
    names = list(states) if isinstance(states, Iterable) else []
    data, search = _search(x, lengths, family, restarts, seed, transition_covariates, durations)
    search |= {"states": len(names) or states, "state_names": names}
    with fit_report(progress) as report:
        return reported(_core.search(search, data, option_fields(options, names), report))


def select(
    x: Data,
    states: Iterable[int],
    family: str | Family = "gaussian",
    lengths: ArrayLike | None = None,
    *,
    held_out: float = 0.2,
    restarts: int | None = None,
    seed: int | None = None,
    transition_covariates: int = 0,
    durations: Durations | None = None,
    progress: Watcher = False,
    **options: Unpack[FitOptions],
) -> Selection:
    """Fits each number of states as `fit` does, and compares AIC, BIC and held-out likelihood.

    The last `held_out` share of the steps is held out of a second fit; 0 halves the work.
    """
    data, search = _search(x, lengths, family, restarts, seed, transition_covariates, durations)
    with fit_report(progress) as report:
        fields = _core.select(list(states), search, data, option_fields(options), held_out, report)
    candidates = [Candidate(**one | {"fit": _fit_of(one["fit"])}) for one in fields["candidates"]]
    best = {
        key: None if index is None else candidates[index]
        for key, index in fields.items()
        if key.startswith("best_by_")
    }
    fields.update(best, candidates=candidates)
    return Selection(**fields)


def fit_supervised(
    x: Data,
    states: Data,
    family: str | Family = "gaussian",
    lengths: ArrayLike | None = None,
    *,
    state_names: Sequence[str] = (),
    pseudocount: float | None = None,
    unknown_symbol: str | None = None,
) -> Fit:
    """Estimates a model from data whose every state is known, by index or by name.

    `pseudocount` (0.1) is added to every start, move and symbol. `unknown_symbol` ("<unknown>")
    joins each alphabet and stands for any symbol not seen here; pass "" for none.
    """
    data, choice = _read_for(family, x, lengths)
    names = Alphabet(state_names, is_open=not state_names)
    labels, sizes = observations(states, None, 1, Alphabets({0: names}))
    if sizes is not None and data[1] is not None and list(data[1]) != sizes:
        raise InvalidInput("the sequences of states and of data differ in their lengths")
    fields = {
        "family": choice,
        "state_names": list(names.indices),
        "pseudocount": pseudocount,
        "unknown_symbol": unknown_symbol,
    }
    return reported(_core.fit_supervised(data, labels, fields))


def option_fields(options: FitOptions, state_names: Sequence[str] = ()) -> dict[str, Any]:
    """Options as the bindings take them."""
    fields: dict[str, Any] = dict(options)
    if isinstance(fields.get("prior"), Prior):
        fields["prior"] = asdict(fields["prior"])
    if isinstance(fields.get("frozen"), str):
        fields["frozen"] = [fields["frozen"]]
    if (known := fields.get("known_states")) is not None:
        names = Alphabets({0: Alphabet(state_names)})
        fields["known_states"] = observations(known, None, 1, names)[0]
    return fields


def reported(fields: dict[str, Any]) -> Fit:
    """The fit, once its warnings have been shown to the caller of the public function."""
    for message in fields["warnings"]:
        warnings.warn(message, TrellisWarning, stacklevel=3)
    return _fit_of(fields)


def _fit_of(fields: dict[str, Any]) -> Fit:
    return Fit(**fields | {"collapsed": fields["collapsed"].tolist()})


def _read_for(family: str | Family, x: Data, lengths: Any) -> tuple[Rows, dict[str, Any]]:
    """Reads data for a family, and collects the symbols that it holds."""
    chosen = family if isinstance(family, Family) else Family(family)
    alphabets = {
        column: Alphabet(chosen.symbols, is_open=not chosen.symbols)
        for column, name in enumerate(chosen.parts or [chosen.name])
        if name == "categorical"
    }
    columns = len(chosen.parts) or (None if "gaussian" in chosen.name else 1)
    data = observations(x, lengths, columns, Alphabets(alphabets))
    fields = asdict(chosen)
    del fields["symbols"]
    fields["alphabets"] = [
        {"symbols": list(alphabets[column].indices) if column in alphabets else []}
        for column in range(data[0].shape[1])
    ]
    return data, fields


def _search(
    x: Data,
    lengths: Any,
    family: str | Family,
    restarts: int | None,
    seed: int | None,
    covariates: int,
    durations: Durations | None,
) -> tuple[Rows, dict[str, Any]]:
    data, choice = _read_for(family, x, lengths)
    settings = {"restarts": restarts, "seed": seed, "transition_covariates": covariates}
    return data, {"family": choice, "durations": durations and asdict(durations), **settings}
