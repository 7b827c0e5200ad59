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
    close(chain.pair_posteriors(), want.pairs)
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


SCORES = random_scores(4, steps=5)
CHAIN, WANT = trellis.Chain(*SCORES), Enumeration(*SCORES)


def entropy_of(shares, axis=None):
    return -(shares * np.log(np.where(shares > 0, shares, 1))).sum(axis)


def test_profiles():
    found = CHAIN.max_marginals()
    through = WANT.paths[:, :, None] == np.arange(3)
    want = np.where(through, WANT.scores[:, None, None], -np.inf).max(0)
    close(found.best + found.relative, want)
    close(CHAIN.entropy_by_position(), entropy_of(WANT.posterior, 1))
    close(CHAIN.conditional_entropy_by_position().sum(), WANT.entropy)


def test_decoders():
    hits = WANT.posterior[np.arange(5), WANT.paths].sum(1)
    close(CHAIN.feasible_decoding(), WANT.paths[hits.argmax()])
    close(CHAIN.hybrid_decoding(1), WANT.paths[0])
    best = CHAIN.compare_decoders(truth=[*WANT.paths[0, :4], -1])["viterbi"]
    close([best.accuracy, best.expected_accuracy], [1, hits[0] / 5])
    assert "hybrid_0.25" in CHAIN.compare_decoders(hybrid_weights=[0.25])


def test_lists_of_paths():
    half = CHAIN.n_best_until(0.5)
    assert (len(half.paths), half.capped) == (np.searchsorted(WANT.shares.cumsum(), 0.5) + 1, False)
    assert CHAIN.n_best_until(1, cap=2).capped
    labels = np.array([0, 1, 1])
    distinct = list(dict.fromkeys(map(tuple, labels[WANT.paths].tolist())))
    close([path.labels for path in CHAIN.n_best_labels(labels, 6)], distinct[:6])


def test_sampling():
    draws = CHAIN.sample_paths(20_000, seed=7)
    close(np.eye(3)[draws].mean(0), WANT.posterior, 0.015)
    assert (draws[:5] == CHAIN.sample_paths(5, seed=7)).all()
    first, second = trellis.Chain([SCORES[0]] * 2, SCORES[1]).sample_paths(50)
    assert (first != second).any()


def test_counts():
    switches, visits = (np.diff(WANT.paths) != 0).sum(1), (WANT.paths == 2).sum(1)
    moves = ((WANT.paths[:, :-1] == 0) & (WANT.paths[:, 1:] == 1)).sum(1)

    def late(site):
        return site.step * (site.factor == "unary" and site.target == 0)

    sums = {None: switches, 2: visits, (0, 1): moves, late: (WANT.paths == 0) @ np.arange(5)}
    for feature, counts in sums.items():
        close(CHAIN.count_mean(feature), WANT.shares @ counts)
        close(CHAIN.count_variance(feature), np.cov(counts, aweights=WANT.shares, ddof=0))
        close(CHAIN.count_distribution(feature), np.bincount(counts, WANT.shares))
    both = np.cov(switches, visits, aweights=WANT.shares, ddof=0)
    close(CHAIN.count_covariance(None, 2), both[0, 1])
    close(CHAIN.best_path_with_segments(3).states, WANT.paths[switches == 2][0])
    with pytest.raises(trellis.InvalidInput, match="no state 3"):
        CHAIN.count_mean(3)
    with pytest.raises(ZeroDivisionError):
        CHAIN.count_mean(lambda site: 1 / 0)


def test_information():
    close(CHAIN.renyi_entropy(2), -np.log(WANT.shares @ WANT.shares))
    uniform = trellis.Chain(np.zeros((5, 3)), np.zeros((3, 3)))
    close(CHAIN.cross_entropy(uniform), 5 * np.log(3))
    close(CHAIN.kl_divergence(uniform), 5 * np.log(3) - WANT.entropy)
    with pytest.raises(trellis.InvalidInput, match="lengths"):
        CHAIN.kl_divergence(trellis.Chain(*SCORES, lengths=[2, 3]))
