"""Chains made from chains, against enumeration."""

import numpy as np
import pytest
from support import Enumeration, close, random_scores, two_states

import trellis
from trellis import Automaton

SCORES = random_scores(5, steps=5)
CHAIN, EVERY = trellis.Chain(*SCORES), Enumeration(*SCORES)


def check(chain, want):
    close(chain.log_partition(), want.log_total)
    close(chain.entropy(), want.entropy)
    close(chain.viterbi().states, want.paths[0])
    close([path.states for path in chain.paths()], want.paths)
    close([path.posterior_probability for path in chain.n_best(3)], want.shares[:3])
    close(chain.posterior(), want.posterior)
    close(chain.expected_counts().transitions, want.pairs.sum(0))
    assert set(map(tuple, chain.sample_paths(50).tolist())) <= set(map(tuple, want.paths.tolist()))


def test_evidence():
    evidence = {1: 0, 3: {0, 2}}
    want = Enumeration(*SCORES, wanted=lambda path: path[1] == 0 and path[3] != 1)
    check(CHAIN.given(evidence), want)
    close(CHAIN.probability_that(evidence), np.exp(want.log_total - EVERY.log_total))


@pytest.mark.parametrize(
    ("automaton", "wanted"),
    [
        (Automaton.at_most_switches(3, 1), lambda path: np.count_nonzero(np.diff(path)) <= 1),
        (Automaton.containing(3, [0, 2]), lambda path: b"\0\2" in bytes(path)),
        (Automaton.containing(3, [0, 2]).negated(), lambda path: b"\0\2" not in bytes(path)),
        (Automaton([[0, 1, 0], [1, -1, 1]], accepting=[1]), lambda path: path.count(1) == 1),
    ],
)
def test_automata(automaton, wanted):
    want = Enumeration(*SCORES, wanted=wanted)
    check(CHAIN.constrained(automaton), want)
    close(CHAIN.log_probability_that(automaton), want.log_total - EVERY.log_total)


def test_a_constraint_adds_no_factor():
    chain = trellis.Chain(np.full((3, 2), 5), np.full((2, 2), 5))
    assert chain.constrained(Automaton.containing(2, [0, 1])).total("bottleneck") == 5


def test_higher_order():
    triples = np.random.default_rng(0).normal(size=(3, 3, 3))
    paths = EVERY.paths
    scores = EVERY.scores + triples[paths[:, :-2], paths[:, 1:-1], paths[:, 2:]].sum(1)
    chain = CHAIN.higher_order(triples)
    close(chain.log_partition(), np.logaddexp.reduce(scores))
    close(chain.viterbi().states, paths[scores.argmax()])


def test_sparse_transitions():
    unary, pairwise, *ends = SCORES
    allowed = np.isfinite(pairwise).nonzero()
    moves = trellis.SparseTransitions(3, *allowed, pairwise[allowed])
    check(trellis.Chain(unary, moves, *ends), EVERY)
    states = np.arange(100_000)
    ring = trellis.SparseTransitions(len(states), states, np.roll(states, 1), 0 * states)
    close(trellis.Chain(np.zeros((3, len(states))), ring).entropy(), np.log(len(states)))


def test_models_and_batches():
    model, x = two_states(), [np.array([0.0, 3, 0]), np.array([3.0, 0])]
    steady = model.constrained(x, Automaton.at_most_switches(2, 0))
    assert [path.states.tolist() for path in steady.viterbi()] == [[0, 0, 0], [0, 0]]
    assert model.given(x, {4: 1}).viterbi()[1].states[1] == 1
    close(model.probability_that(x, {4: 0}), [1, model.posterior(x[1])[1, 0]])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: CHAIN.given({5: 0}), "step 5"),
        (lambda: CHAIN.probability_that({0: 3}), "state 3"),
        (lambda: Automaton([[0, 2]], [0]), "moves to node 2"),
        (lambda: CHAIN.constrained(Automaton([[0, 0]], [0])), "reads 2 states"),
        (lambda: Automaton.at_most_switches(3, 10**12), "entries"),
        (lambda: CHAIN.higher_order(np.zeros((3, 2, 3))), "3 by 2 by 3"),
        (lambda: trellis.SparseTransitions(2, [0], [2], [0]), "only 2 states"),
        (lambda: trellis.SparseTransitions(2, [0], [], [0]), "0 targets"),
        (lambda: trellis.Chain(SCORES[0], trellis.SparseTransitions(2, [], [], [])), "3 states"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(trellis.InvalidInput, match=message):
        call()
