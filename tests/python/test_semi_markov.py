"""A model with durations has the same methods as any other, and answers in its states."""

import pickle

import numpy as np
import pytest
from support import close, two_states

import trellis

PLAIN = two_states()
GEOMETRIC = PLAIN.replace(
    transition=[[0, 1], [1, 0]],
    durations=trellis.Durations("negative_binomial", 400, mean=[10, 5], size=[1, 1]),
)
X = PLAIN.simulate(25, seed=3).observations
PATH = PLAIN.viterbi(X).states


class FewestVisits:
    """Max-plus, with a price on each visit to state 1."""

    selective = True
    time_invariant = True
    plus = staticmethod(max)

    def zero(self):
        return -np.inf

    def one(self):
        return 0.0

    def times(self, a, b):
        return a + b

    def lift(self, log_weight, site):
        return log_weight - (site.factor == "unary" and site.target == 1)


def streamed_path(model):
    decoder = trellis.OnlineViterbi(model)
    return np.concatenate([*map(decoder.push, X), decoder.finish().states])


@pytest.mark.parametrize(
    "ask",
    [
        lambda model: model.log_likelihood([X, X[:7]]),
        lambda model: model.entropy(X),
        lambda model: model.viterbi([X[:7], X])[1].states,
        lambda model: [path.states for path in model.n_best(X, 5)],
        lambda model: next(model.paths([X[:7], X])[1]).states,
        lambda model: model.posterior([X[:7], X])[1],
        lambda model: model.posterior_decoding(X),
        lambda model: model.filtered(X),
        lambda model: model.pair_posteriors(X),
        lambda model: model.expected_counts(X).transitions,
        lambda model: model.expected_counts([X[:7], X])[1].occupancy,
        lambda model: model.path_score(X, PATH),
        lambda model: model.log_posterior(X, PATH),
        lambda model: model.total(X, "expectation"),
        lambda model: model.total(X, FewestVisits()),
        lambda model: model.traceback(X, FewestVisits()).states,
        lambda model: model.chain(X).states,
        lambda model: model.count_distribution(X, 1),
        lambda model: model.count_variance(X, (0, 0)),
        lambda model: model.renyi_entropy(X, 2),
        lambda model: model.n_best_until(X, 0.9).paths[-1].states,
        lambda model: model.hybrid_decoding(X, 0.5),
        lambda model: model.compare_decoders(X)["feasible"].expected_accuracy,
        lambda model: model.given(X, {3: 1}).posterior(),
        lambda model: model.probability_that(X, {3: 1}),
        lambda model: model.constrained(X, trellis.Automaton.at_most_switches(2, 1)).posterior(),
        lambda model: list(map(trellis.Filter(model).push, X)),
        lambda model: list(map(trellis.FixedLagSmoother(model, 2).push, X))[2:],
        streamed_path,
        lambda model: model.forecast(X, 3).state_probabilities,
        lambda model: model.residuals(X),
        lambda model: model.stationary_distribution(),
    ],
)
def test_geometric_durations_answer_as_the_hmm_does(ask):
    close(ask(GEOMETRIC), ask(PLAIN))


def test_durations_survive_files_and_pickles():
    assert PLAIN.durations is None
    for copy in (trellis.HMM.from_json(GEOMETRIC.to_json()), pickle.loads(pickle.dumps(GEOMETRIC))):
        assert copy.to_json() == GEOMETRIC.to_json()
        assert (copy.durations.maximum, copy.durations.probabilities) == (400, None)


def test_a_search_finds_the_durations():
    truth = GEOMETRIC.replace(durations=trellis.Durations("poisson", 30, mean=[5, 12]))
    x = truth.simulate(2000).observations
    found = trellis.fit(x, 2, durations=trellis.Durations("poisson", 30), restarts=2)
    close(sorted(found.model.durations.mean), [5, 12], 0.08)
    close(truth.fit(x).log_likelihood, found.log_likelihood, 1e-6)


@pytest.mark.parametrize(
    "ask",
    [
        lambda model: model.marginals(X, FewestVisits()),
        lambda model: model.max_marginals(X),
        lambda model: model.best_path_with_segments(X, 2),
        lambda model: PLAIN.kl_divergence(X, model.chain(X)),
        lambda model: trellis.Stream(model, FewestVisits()),
    ],
)
def test_what_would_answer_in_nodes_is_refused(ask):
    with pytest.raises(trellis.InvalidInput, match="model with durations"):
        ask(GEOMETRIC)
