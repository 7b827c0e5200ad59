"""Fits and decoding on a local cluster of two worker processes."""

import os
import signal

import dask.bag
import numpy as np
import pytest
from distributed import Client, LocalCluster
from support import check_examples, close, coins, two_states

import trellis

START = two_states(trellis.Gaussian([-1, 2], [2, 2]))
DATA = [one.observations for one in two_states().simulate(range(1, 400, 3))]


@pytest.fixture(scope="module")
def client():
    settings = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    # With no dashboard the scheduler still serves its status, by default on a fixed port.
    scheduler = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=2, scheduler_kwargs=scheduler, **settings) as cluster,
        Client(cluster) as connected,
    ):
        yield connected


def bag(sequences, partitions=10):
    return dask.bag.from_sequence(sequences, npartitions=partitions)


def assert_same(got, want):
    assert (got.updates, got.stopped, got.collapsed) == (want.updates, want.stopped, want.collapsed)
    close(got.history, want.history)
    close(got.log_likelihood, want.log_likelihood)
    close(got.model.initial, want.model.initial)
    close(got.model.transition, want.model.transition)
    for key, value in vars(want.model.emission).items():
        if isinstance(value, np.ndarray):
            np.testing.assert_allclose(getattr(got.model.emission, key), value, rtol=1e-9)


@pytest.mark.parametrize(
    "options",
    [{}, {"training": "viterbi"}, {"prior": trellis.Prior(sticky=5), "frozen": ["initial"]}],
)
def test_a_fit_equals_that_of_one_process(client, options):
    options = {"tolerance": 1, **options}
    assert_same(trellis.dask.fit(START, bag(DATA), **options), START.fit(DATA, **options))


def test_a_fit_survives_a_killed_worker(client):
    pids = client.run(os.getpid)
    holders = []

    def kill_one(progress):
        if progress.updates == 3:
            held = client.has_what()
            holders.append(max(held, key=lambda worker: len(held[worker])))
            assert held[holders[0]]
            os.kill(pids[holders[0]], signal.SIGKILL)

    options = {"max_updates": 6, "tolerance": 0}
    got = trellis.dask.fit(START, bag(DATA), progress=kill_one, **options)
    assert_same(got, START.fit(DATA, **options))
    client.wait_for_workers(2, timeout=120)
    assert pids[holders[0]] not in client.run(os.getpid).values()


def test_a_collapsed_state_has_the_same_floor(client):
    data = [np.r_[x, 50.0, 50.0] for x in DATA]
    model = two_states(trellis.Gaussian([1, 50], [2, 1]))
    with pytest.warns(trellis.TrellisWarning, match="collapsed"):
        assert_same(trellis.dask.fit(model, bag(data)), model.fit(data))


def test_the_data_stay_on_the_workers(client):
    here = os.getpid()

    def load(seed):
        assert os.getpid() != here
        return two_states().simulate(2_000_000, seed).observations

    sent = lambda dask_worker: dask_worker.transfer_outgoing_bytes_total  # noqa: E731
    before = sum(client.run(sent).values())
    trellis.dask.fit(START, bag([1, 2], 2).map(load), max_updates=2, tolerance=0)
    assert sum(client.run(sent).values()) - before < 1_000_000


def test_statistics_that_hold_observations_warn(client):
    model, options = (
        two_states(trellis.Logistic([0, 3], [1, 1])),
        {"max_updates": 1, "tolerance": 0},
    )
    with pytest.warns(trellis.TrellisWarning, match="travel"):
        got = trellis.dask.fit(model, bag(DATA, 3), **options)
    close(got.log_likelihood, model.fit(DATA, **options).log_likelihood)


def test_decoding(client):
    sequences = bag(DATA)
    close(trellis.dask.log_likelihood(START, sequences).compute(), START.log_likelihood(DATA))
    paths = trellis.dask.viterbi(START, sequences).compute()
    assert [p.states.tolist() for p in paths] == [p.states.tolist() for p in START.viterbi(DATA)]
    close(trellis.dask.posterior(START, sequences).compute()[-1], START.posterior(DATA[-1]))
    ranked = trellis.dask.query(coins(), bag(["HT", "X", "T"], 2), "n_best", 3).compute()
    assert list(map(len, ranked)) == [3, 0, 2]


def test_empty_partitions_are_passed_over(client):
    long = bag(DATA).filter(lambda x: len(x) > 300)
    assert_same(
        trellis.dask.fit(START, long, tolerance=10), START.fit(long.compute(), tolerance=10)
    )
    with pytest.raises(trellis.InvalidInput, match="no sequences"):
        trellis.dask.fit(START, long.filter(lambda x: False))


def test_errors_name_the_place(client):
    with pytest.raises(trellis.InvalidInput, match="partition 1: sequence 1 is impossible"):
        trellis.dask.fit(coins(), bag(["HT", "TT", "H", "HX"], 2))
    with pytest.raises(trellis.InvalidInput, match="partition 1: sequence 0, step 1"):
        trellis.dask.fit(coins(), bag(["HT", "TT", "HQ", "H"], 2))
    with pytest.raises(TypeError, match="Bag"):
        trellis.dask.fit(START, DATA)


def test_the_manual(tmp_path):
    check_examples("docs/dask.md", tmp_path)
