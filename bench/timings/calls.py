"""The calls of the Python package that take data."""

from __future__ import annotations

import operator
import time
from collections.abc import Callable
from functools import cache, partial
from types import SimpleNamespace
from typing import Any

import clock
import numpy as np

import trellis

# Each call is the text that the table shows. It runs among the names that `inputs` gives.
CALLS = {
    clock.STEPS: """
        model.chain(x)
        model.log_likelihood(x)
        model.log_likelihood(x, lengths=short)
        model.log_partition(x)
        model.impossible_at(x)
        model.entropy(x)
        model.viterbi(x)
        model.viterbi(x, lengths=short)
        model.n_best(x, 10)
        next(model.paths(x))
        model.n_best_until(x, 0.9, 10)
        model.posterior(x)
        model.posterior(x, lengths=short)
        model.filtered(x)
        model.pair_posteriors(x)
        model.expected_counts(x)
        model.posterior_decoding(x)
        model.feasible_decoding(x)
        model.hybrid_decoding(x, 0.5)
        model.compare_decoders(x)
        model.sample_paths(x, 10)
        model.path_score(x, states)
        model.log_posterior(x, states)
        model.max_marginals(x)
        model.entropy_by_position(x)
        model.conditional_entropy_by_position(x)
        model.count_mean(x)
        model.count_variance(x)
        model.count_covariance(x, 0, 1)
        model.renyi_entropy(x, 2)
        model.kl_divergence(x, chain)
        model.cross_entropy(x, chain)
        model.total(x, "max_plus")
        model.given(x, {5: 1}).viterbi()
        model.probability_that(x, {5: 1})
        model.log_probability_that(x, {5: 1})
        model.higher_order(x, second_order).viterbi()
        model.simulate(len(x))
        model.forecast(x, 10)
        model.predicted_states(x)
        model.predictive_log_densities(x)
        model.residuals(x)
        model.fit(x)
        trellis.fit_supervised(x, states)
        trellis.Chain(unary, pairwise).log_partition()
        trellis.Chain(unary, pairwise).viterbi()
        trellis.Chain(unary, pairwise).posterior()
    """,
    10_000: """
        model.n_best_labels(x, [0, 0, 1, 1], 3)
        model.count_distribution(x, most=20)
        model.constrained(x, few_switches).viterbi()
        trellis.fit(x, 4)
        push_all(trellis.Filter(model), x)
        push_all(trellis.FixedLagSmoother(model, 10), x)
        push_all(trellis.OnlineViterbi(model), x)
        trellis.CRF(max_iterations=20).fit(features, labels)
        crf.predict(features)
        crf.best(features)
        crf.n_best(features, 3)
        crf.posterior(features)
        crf.predict_marginals(features)
        crf.entropy(features)
        crf.score(features, labels)
    """,
    1000: """
        trellis.select(x, range(1, 5))
        model.gibbs(x)
        model.best_path_with_segments(x, 20)
        model.total(x, in_python)
        model.forward(x, in_python)
        model.backward(x, in_python)
        model.marginals(x, in_python)
        model.pair_marginals(x, in_python)
        model.traceback(x, in_python)
        push_all(trellis.Stream(model, in_python), x)
    """,
}


def push_all(stream: Any, x: np.ndarray) -> None:
    for value in x.tolist():
        stream.push(value)


@cache
def inputs(steps: int) -> dict[str, Any]:
    model = clock.model()
    drawn = model.simulate(steps)
    x = drawn.observations
    features, labels = clock.tagged_sentences(min(steps, clock.STEPS))
    max_plus = {"zero": lambda: -np.inf, "one": float, "plus": max, "times": operator.add}
    return {
        "trellis": trellis,
        "push_all": push_all,
        "model": model,
        "x": x,
        "states": drawn.states,
        "short": np.full(steps // 50, 50),
        "chain": model.replace(emission=trellis.Gaussian([0, 2, 4, 6], [1] * 4)).chain(x),
        "unary": -0.5 * (x[:, None] - model.emission.mean) ** 2,
        "pairwise": np.log(model.transition),
        "second_order": np.zeros((4, 4, 4)),
        "few_switches": trellis.Automaton.at_most_switches(4, 20),
        "in_python": SimpleNamespace(**max_plus, lift=float, selective=True),
        "features": features,
        "labels": labels,
        "crf": trellis.CRF(max_iterations=20).fit(features[:500], labels[:500]),
    }


def measure(call: str, steps: int) -> Callable[[], float]:
    code, names = compile(call, "<call>", "eval"), inputs(steps)

    def once() -> float:
        start = time.process_time()
        eval(code, names)
        return time.process_time() - start

    return once


def every_call() -> None:
    calls = {
        line.strip(): size for size, text in CALLS.items() for line in text.strip().split("\n")
    }
    named = {name for call in calls for name in compile(call, "<call>", "eval").co_names}
    clock.require_all(named, {name for name in vars(trellis.Model) if not name.startswith("_")})
    trellis.set_threads(1)
    clock.print_header("Call")
    for call, usual in calls.items():
        clock.compare_sizes(call, usual, partial(measure, call))
