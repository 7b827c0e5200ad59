"""Threads, interrupts and lifetimes."""

import gc
import itertools
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import coins, run_python, two_states

import trellis

SLOW = """
import numpy as np, trellis
K = 1500
big = trellis.HMM(np.full(K, 1 / K), np.full((K, K), 1 / K), trellis.Gaussian(range(K), [1] * K))
small = trellis.HMM([0.5, 0.5], [[0.9, 0.1], [0.1, 0.9]], trellis.Gaussian([0, 1], [1, 1]))
x = np.random.default_rng(0).normal(size=1_000_000)
"""


@pytest.mark.parametrize(
    "call",
    [
        "big.log_likelihood(x)",
        "big.entropy(x, lengths=[1000] * 1000)",
        "small.n_best(x[:200], 10**6)",
        "small.fit(x[:10000], max_updates=10**8, tolerance=0)",
        "small.gibbs(x[:10000], burn_in=10**7)",
    ],
)
def test_ctrl_c_interrupts(call):
    code = f"""{SLOW}
import signal, time
signal.signal(signal.SIGALRM, signal.default_int_handler)
signal.setitimer(signal.ITIMER_REAL, 0.3)
start = time.monotonic()
try:
    {call}
except KeyboardInterrupt:
    print(time.monotonic() - start, small.log_likelihood([0]) < 0)
"""
    seconds, usable = run_python(code).split()
    assert float(seconds) < 5 and usable == "True"


def test_exit_under_a_busy_daemon_thread_is_clean():
    code = f"""{SLOW}
import threading, time
def work():
    while True:
        small.viterbi(x[:1000])
threading.Thread(target=work, daemon=True).start()
time.sleep(0.1)
print("done")
"""
    assert run_python(code) == "done\n"


def test_the_gil_is_released():
    chain = trellis.Chain(np.zeros((2000, 300)), np.zeros((300, 300)))
    returned = []
    worker = threading.Thread(target=lambda: returned.append(chain.entropy()))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(100)  # This thread then runs again only if the call lets it.
    try:
        worker.start()
        ran_meanwhile = not returned
    finally:
        sys.setswitchinterval(interval)
        worker.join()
    assert ran_meanwhile and returned


def test_threads_change_no_result():
    model = two_states()
    x = model.simulate(200_000).observations
    trellis.set_threads(1)
    alone = model.posterior(x)
    trellis.set_threads(10**9)
    assert (model.posterior(x) == alone).all()
    trellis.set_threads(0)
    with ThreadPoolExecutor(3) as pool:
        assert all((table == alone).all() for table in pool.map(model.posterior, [x] * 3))


def test_an_iterator_outlives_its_model_and_data():
    model, x = coins(), np.array([0.0, 1, 1, 0, 1])
    want = [path.log_probability for path in model.n_best(x, 100)]
    paths, chain = model.paths(x), model.chain(x)
    x[:] = 1e9
    del model, x
    gc.collect()
    assert [path.log_probability for path in paths] == want
    assert next(paths, None) is None
    assert chain.viterbi().log_probability == want[0]


def test_a_chain_keeps_its_arrays_and_a_result_its_numbers():
    paths = trellis.Chain(np.ones((3, 100)), np.ones((100, 100))).paths()
    rows = two_states().posterior([np.zeros(3), np.zeros(2)])[1]
    churn = [np.zeros((100, 100)) for _ in range(10)]
    assert [next(paths).log_probability for _ in churn] == [5] * 10
    assert rows.sum() == pytest.approx(2)


def test_an_iterator_survives_changes_to_its_arrays():
    pairwise = np.random.default_rng(0).normal(size=(3, 3))
    paths = trellis.Chain(np.zeros((4, 3)), pairwise).paths()
    for value in (-np.inf, np.nan, np.inf):
        pairwise[:] = value
        assert all(path.states.max() < 3 for path in itertools.islice(paths, 3))


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_unmade_objects_raise():
    with pytest.raises(TypeError):
        trellis.HMM.__new__(trellis.HMM).viterbi([0])
    with pytest.raises((TypeError, RuntimeError)):
        two_states(trellis.Gaussian.__new__(trellis.Gaussian))
    with pytest.raises(TypeError):
        trellis.Model()
