"""Every query on raw chains, against enumeration."""

import itertools

import numpy as np
import pytest
from support import Enumeration, close, random_scores

import trellis

SHAPES = [(4, 3, False), (4, 3, True), (1, 2, False), (1, 2, True), (3, 1, False), (2, 17, True)]


@pytest.fixture(params=SHAPES, ids=str)
def both(request):
    scores = random_scores(0, *request.param)
    return trellis.Chain(*scores), Enumeration(*scores)


def test_totals_and_marginals(both):
    chain, want = both
    close([chain.log_partition(), chain.log_likelihood()], [want.log_total] * 2)
    close(chain.entropy(), want.entropy)
    close(chain.posterior(), want.posterior)
    close(chain.pair_posteriors().ravel(), want.pairs.ravel())
    close(chain.posterior_decoding(), want.posterior.argmax(1))
    counts = chain.expected_counts()
    close(counts.initial, want.posterior[0])
    close(counts.transitions, want.pairs.sum(0))
    close(counts.occupancy, want.posterior.sum(0))
    assert chain.impossible_at() is None


def test_paths(both):
    chain, want = both
    close(chain.viterbi().states, want.paths[0])
    for paths in (list(chain.paths()), chain.n_best(1000)):
        close([path.states for path in paths], want.paths)
        close([path.log_probability for path in paths], want.scores)
        close([path.posterior_probability for path in paths], want.shares)
    close(chain.path_score(want.paths[-1]), want.scores[-1])
    close(chain.log_posterior(want.paths[-1]), np.log(want.shares[-1]))
    assert chain.n_best(0) == []


def test_filtered():
    unary, pairwise, initial, _ = random_scores(1)
    want = [Enumeration(unary[:end], pairwise, initial).posterior[-1] for end in range(1, 5)]
    close(trellis.Chain(unary, pairwise, initial).filtered(), want)


def test_paths_are_lazy():
    paths = trellis.Chain(np.zeros((1000, 5)), np.zeros((5, 5))).paths()
    assert iter(paths) is paths
    assert len({path.states.tobytes() for path in itertools.islice(paths, 50)}) == 50


def test_states_subtract():
    states = trellis.Chain([[0, 1], [1, 0]], np.zeros((2, 2))).viterbi().states
    assert np.diff(states).tolist() == [-1]


def test_a_batch_answers_for_each_sequence():
    unary, *rest = random_scores(2, steps=6)
    wants = [Enumeration(part, *rest) for part in (unary[:2], unary[2:])]
    for chain in (
        trellis.Chain([unary[:2], unary[2:]], *rest),
        trellis.Chain(unary, *rest, [2, 4]),
    ):
        assert repr(chain) == "<trellis.Chain: 2 sequences, 6 steps, 3 states>"
        assert chain.lengths.tolist() == [2, 4]
        close(chain.path_score([want.paths[0] for want in wants]), [w.scores[0] for w in wants])
        for index, want in enumerate(wants):
            close(chain.log_partition()[index], want.log_total)
            close(chain.pair_posteriors()[index], want.pairs)
            close(next(chain.paths()[index]).states, want.paths[0])
