"""Streamed answers equal those on the whole sequence."""

import numpy as np
import pytest
from support import close, coins, random_scores, sum_product, two_states

import trellis


@pytest.fixture(params=["model", "symbols", "scores", "varying scores"])
def setting(request):
    """A source, the arguments of each push, and the chain of the first so many steps."""
    if "scores" not in request.param:
        model, x = (
            (coins(), [*"HTTTTH", None, *"HHT"])
            if request.param == "symbols"
            else (two_states(), [0, 3.0, None, 3.1, 2, 0.5, np.nan, 0])
        )
        return model, [(one,) for one in x], lambda end: model.chain(x[:end])
    varying = request.param != "scores"
    unary, pairwise, initial, _ = random_scores(0, 8, 3, varying)
    pushes = [(row, pairwise[t - 1] if varying and t else None) for t, row in enumerate(unary)]
    feed = trellis.Feed(None if varying else pairwise, initial)
    return (
        feed,
        pushes,
        lambda end: trellis.Chain(
            unary[:end], pairwise[: end - 1] if varying else pairwise, initial
        ),
    )


def test_filter_and_python_semiring(setting):
    source, pushes, first = setting
    whole = first(len(pushes))
    stream, general = trellis.Filter(source), trellis.Stream(source, sum_product())
    close([stream.push(*push) for push in pushes], whole.filtered())
    close(stream.log_likelihood(), whole.log_likelihood())
    close([general.push(*push) for push in pushes], whole.forward(sum_product()))
    close(np.log(general.total()), whole.log_likelihood())
    assert repr(stream) == f"<trellis.Filter: {len(pushes)} steps>"


def test_fixed_lag(setting):
    source, pushes, first = setting
    stream = trellis.FixedLagSmoother(source, lag=2)
    rows = [stream.push(*push) for push in pushes]
    assert rows[:2] == [None, None]
    close(rows[2:], [first(end).posterior()[-3] for end in range(3, len(pushes) + 1)])
    close(stream.finish(), first(len(pushes)).posterior()[-2:])


def test_online_viterbi(setting):
    source, pushes, first = setting
    stream, best = trellis.OnlineViterbi(source), first(len(pushes)).viterbi()
    settled = [stream.push(*push) for push in pushes]
    close(np.concatenate([*settled, stream.finish().states]), best.states)
    close(stream.finish().log_probability, best.log_probability)


def test_a_refused_observation_loses_nothing():
    stream = trellis.Filter(coins())
    stream.push("H")
    for bad in (7, "Q", [0, 1], []):
        with pytest.raises(trellis.InvalidInput):
            stream.push(bad)
    close(stream.push("T"), coins().filtered("HT")[1])
    with pytest.raises(trellis.ImpossibleSequence, match="step 2"):
        stream.push("X")
    assert stream.impossible_at == 2


def test_a_semiring_cannot_reenter_its_stream():
    stream = trellis.Stream(two_states(), sum_product(lift=lambda w: stream.push(0)))
    with pytest.raises(ValueError, match="in use"):
        stream.push(0)
