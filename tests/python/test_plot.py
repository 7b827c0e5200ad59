"""Each plot draws the numbers that it claims to."""

import io

import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from support import close, coins, two_states

import trellis

MODEL = two_states(state_names=["_calm", "$\\wild$"])
X = MODEL.simulate(80).observations


@pytest.fixture(autouse=True)
def rendered():
    matplotlib.use("Agg")
    yield
    for number in plt.get_fignums():
        plt.figure(number).savefig(io.BytesIO(), format="raw", dpi=30)
    plt.close("all")


def test_decoded():
    series = pd.Series(X, pd.period_range("2020", periods=80, freq="M"))
    top, bottom = trellis.plot.decoded(MODEL, series)
    close(top.lines[0].get_ydata(), X)
    assert len(top.get_legend().texts) == len(bottom.collections) == 2
    top, _ = trellis.plot.decoded(coins(), "HTTH")
    assert [label.get_text() for label in top.get_yticklabels()] == ["H", "T", "X"]


def test_n_best():
    ax = plt.subplots()[1]
    assert trellis.plot.n_best(MODEL, X, 3, ax=ax) is ax
    close(ax.images[0].get_array(), [path.states for path in MODEL.n_best(X, 3)])


def test_residuals():
    gapped = np.where(np.arange(80) == 7, np.nan, X)
    in_time, _, quantiles, lags = trellis.plot.residuals(MODEL, gapped)
    close(in_time.lines[0].get_ydata(), MODEL.residuals(gapped))
    assert len(quantiles.lines[0].get_ydata()) == 79
    assert all(abs(bar.get_height()) < 0.4 for bar in lags.patches)


def test_selection():
    table = trellis.select(X, [1, 2], restarts=1, held_out=0)
    aic, _ = trellis.plot.selection(table).lines
    close(aic.get_ydata(), [one.aic - table.best_by_aic.aic for one in table.candidates])


def test_many_sequences_are_refused():
    with pytest.raises(trellis.InvalidInput, match="one sequence"):
        trellis.plot.decoded(MODEL, [X, X])
