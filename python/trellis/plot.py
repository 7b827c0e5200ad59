"""Plots with matplotlib. Each draws on the axes given, or on a new figure, and returns them."""

from __future__ import annotations

from collections.abc import Sequence
from statistics import NormalDist
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from trellis._arrays import Data
from trellis.fitting import Selection
from trellis.hmm import HMM
from trellis.results import Floats, InvalidInput


def decoded(model: HMM, x: Data, column: int = 0, axes: Sequence[Axes] | None = None) -> Any:
    """Two axes: a column of the data over its Viterbi states, and the states' posteriors.

    A pandas index gives the times.
    """
    rows = _one_sequence(model, x)
    probabilities = model.posterior(rows)
    times, colours = _times(x, len(rows)), _colours(model)
    if axes is None:
        axes = plt.subplots(2, sharex=True, height_ratios=[2, 1], layout="constrained")[1]
    top, bottom = axes
    top.plot(times, rows[:, column], color="black", linewidth=0.8)
    states = model.viterbi(rows).states
    for state, colour in enumerate(colours):
        shading: Any = {"transform": top.get_xaxis_transform(), "alpha": 0.3, "linewidth": 0}
        top.fill_between(times, 0, states == state, step="mid", color=colour, **shading)
    if alphabet := model._alphabets.get(column):
        top.set_yticks(range(len(alphabet.indices)), _plain(alphabet.indices))
    top.set(ylabel="observation", xmargin=0)
    _legend(top, model)
    bottom.stackplot(times, probabilities.T, colors=colours, step="mid", alpha=0.7)
    bottom.set(ylabel="posterior", ylim=(0, 1), xmargin=0)
    return axes


def n_best(model: HMM, x: Data, n: int = 10, ax: Axes | None = None) -> Axes:
    """The n best paths as rows of coloured states, each labelled with its posterior probability."""
    paths = model.n_best(_one_sequence(model, x), n)
    if not paths:
        raise InvalidInput("there is no path to draw")
    ax = ax or plt.subplots(layout="constrained")[1]
    colouring: Any = {
        "cmap": ListedColormap(_colours(model)),
        "vmin": -0.5,
        "vmax": model.states - 0.5,
    }
    ax.imshow([path.states for path in paths], aspect="auto", interpolation="nearest", **colouring)
    ax.hlines(np.arange(0.5, len(paths) - 1), *ax.get_xlim(), color="white")
    ax.set_yticks(range(len(paths)), [f"{path.posterior_probability:.3g}" for path in paths])
    ax.set(xlabel="step", ylabel="posterior probability")
    _legend(ax, model)
    return ax


def residuals(model: HMM, x: Data, column: int = 0, axes: Sequence[Axes] | None = None) -> Any:
    """Four axes of pseudo-residuals: in time, a histogram, a Q-Q plot and autocorrelations."""
    rows = _one_sequence(model, x)
    values = model.residuals(rows, randomised=True).reshape(len(rows), -1)[:, column]
    seen = np.sort(values[~np.isnan(values)])
    if len(seen) < 2:
        raise InvalidInput(f"column {column} has fewer than two residuals to draw")
    if axes is None:
        axes = plt.subplots(2, 2, layout="constrained")[1].ravel()
    in_time, histogram, quantiles, lags = np.ravel(np.array(axes, dtype=object))
    normal, guide = NormalDist(), {"color": "grey", "linestyle": "--", "linewidth": 0.8}

    in_time.plot(_times(x, len(rows)), values, ".", markersize=3)
    in_time.set(ylabel="residual")
    histogram.hist(seen, bins="sturges", density=True)
    grid = np.linspace(-4, 4, 200)
    histogram.plot(grid, [normal.pdf(z) for z in grid], **guide)
    histogram.set(xlabel="residual", ylabel="density")
    expected = [normal.inv_cdf((rank + 0.5) / len(seen)) for rank in range(len(seen))]
    quantiles.plot(expected, seen, ".", markersize=3)
    quantiles.axline((0, 0), slope=1, **guide)
    quantiles.set(xlabel="normal quantile", ylabel="residual")
    centred = np.nan_to_num(values - seen.mean())
    shifts = range(1, min(21, len(values)))
    lags.bar(shifts, [centred[lag:] @ centred[:-lag] / (centred @ centred) for lag in shifts])
    lags.set(xlabel="lag", ylabel="autocorrelation")
    for bound in (-1.96, 1.96):
        in_time.axhline(bound, **guide)
        lags.axhline(bound / np.sqrt(len(seen)), **guide)
    return axes


def selection(table: Selection, ax: Axes | None = None) -> Axes:
    """AIC, BIC and held-out deviance by the number of states, each above its best."""
    ax = ax or plt.subplots(layout="constrained")[1]
    held_out = [one.held_out_log_likelihood for one in table.candidates]
    criteria = {
        "AIC": np.array([one.aic for one in table.candidates]),
        "BIC": np.array([one.bic for one in table.candidates]),
        "-2 held-out log-likelihood": -2 * np.array(held_out, dtype=float),
    }
    for name, values in criteria.items():
        if np.isfinite(values).any():
            counts = [one.states for one in table.candidates]
            ax.plot(counts, values - np.nanmin(values), "o-", label=name)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.set(xlabel="states", ylabel="above the lowest")
    ax.legend()
    return ax


def _one_sequence(model: HMM, x: Data) -> Floats:
    rows, lengths = model._read(x, None)
    if lengths is not None:
        raise InvalidInput(f"a plot takes one sequence, but there are {len(lengths)}")
    return rows


def _times(x: Any, steps: int) -> Any:
    if not hasattr(x, "iloc"):
        return np.arange(steps)
    return x.index.to_timestamp() if hasattr(x.index, "to_timestamp") else x.index


def _colours(model: HMM) -> list[Any]:
    if model.states <= 10:
        return [f"C{state}" for state in range(model.states)]
    return list(plt.get_cmap("turbo")(np.linspace(0, 1, model.states)))


def _plain(names: Any) -> list[str]:
    """Keeps matplotlib from reading a name as mathematics."""
    return [name.replace("$", r"\$") for name in names]


def _legend(ax: Axes, model: HMM) -> None:
    patches = [Patch(color=colour) for colour in _colours(model)]
    ax.legend(patches, _plain(model.state_names), loc="upper left", bbox_to_anchor=(1, 1))
