"""Counts outside their range, and jobs that cannot fit, are refused by name."""

import json
import subprocess
import sys

import numpy as np
import pytest

import trellis

MODEL = trellis.HMM([0.5, 0.5], [[0.9, 0.1], [0.1, 0.9]], trellis.Gaussian([0, 3], [1, 1]))
X = np.array([0.1, 2.9, 3.2])

COUNTS = [
    ("n", lambda n: MODEL.n_best(X, n)),
    ("n", lambda n: MODEL.chain(X).n_best(n)),
    ("n", lambda n: MODEL.sample_paths(X, n)),
    ("n", lambda n: MODEL.n_best_labels(X, [0, 1], n)),
    ("cap", lambda n: MODEL.n_best_until(X, 0.9, n)),
    ("lag", lambda n: trellis.FixedLagSmoother(MODEL, n)),
]
OTHERS = [
    ("seed", lambda n: MODEL.sample_paths(X, 1, seed=n)),
    ("seed", lambda n: MODEL.simulate(5, seed=n)),
    ("seed", lambda n: MODEL.residuals(X, seed=n)),
    ("seed", lambda n: MODEL.gibbs(X, draws=1, burn_in=0, seed=n)),
    ("seed", lambda n: trellis.fit(X, 1, seed=n)),
    ("horizon", lambda n: MODEL.forecast(X, n)),
    ("most", lambda n: MODEL.count_distribution(X, most=n)),
    ("segments", lambda n: MODEL.best_path_with_segments(X, n)),
    ("switches", lambda n: trellis.Automaton.at_most_switches(2, n)),
    ("max_updates", lambda n: MODEL.fit(X, max_updates=n)),
]


@pytest.mark.filterwarnings("ignore::trellis.TrellisWarning")
@pytest.mark.parametrize(("name", "call"), COUNTS + OTHERS)
def test_a_count_must_be_whole_and_not_negative(name, call):
    with pytest.raises(trellis.InvalidInput, match=f"^{name} is -1; it must be a whole number"):
        call(-1)
    with pytest.raises(TypeError, match=f"^{name} is 1.5; it must be a whole number"):
        call(1.5)
    call(np.int64(2))


@pytest.mark.parametrize(("name", "call"), COUNTS)
@pytest.mark.parametrize("count", [1_000_001, 10**30])
def test_a_million_is_the_most(name, call, count):
    with pytest.raises(trellis.InvalidInput, match=f"^{name} is {count};.* to 1000000$"):
        call(count)


def changed(**keys):
    return trellis.HMM.from_json(json.dumps(json.loads(MODEL.to_json()) | keys))


@pytest.mark.parametrize(
    ("message", "call"),
    [
        ("from 1 to 10000", lambda: trellis.fit(X, 10_001)),
        ("from 1 to 10000", lambda: changed(states=[str(state) for state in range(10_001)])),
        ("from 1 to 10000", lambda: MODEL.total(X, trellis.semirings.KBest(10_001))),
        (
            "500000",
            lambda: trellis.fit(X, 2, durations=trellis.Durations("poisson", maximum=10**9)),
        ),
        ("nested more than 32 deep", lambda: trellis.HMM.from_json("[" * 100_000)),
        ("needs a newer one", lambda: changed(version=2)),
    ],
)
def test_stated_limits(message, call):
    with pytest.raises(trellis.InvalidInput, match=message):
        call()


CAPPED = """
import resource
import numpy as np
import trellis

wide = trellis.HMM(np.full(500, 0.002), np.eye(500), trellis.Gaussian(np.zeros(500), np.ones(500)))
x = np.zeros(2_000_000)
resource.setrlimit(resource.RLIMIT_AS, (4 * 10**9, 4 * 10**9))
resource.setrlimit(resource.RLIMIT_CPU, (10, 10))
for call in [
    lambda: wide.n_best(x, 10**6),
    lambda: wide.sample_paths(x, 10**4),
    lambda: wide.posterior(x),
    lambda: wide.pair_posteriors(x),
]:
    try:
        call()
    except trellis.InvalidInput as error:
        print(error)
"""


def test_a_job_that_cannot_fit_is_refused_before_it_starts():
    done = subprocess.run(
        [sys.executable, "-c", CAPPED], capture_output=True, text=True, check=True
    )
    assert done.stdout.count("GB of memory, and there is") == 4
