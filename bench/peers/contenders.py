"""Each library's fastest way to the same four answers, as functions of no arguments."""

from __future__ import annotations

import logging
import runpy
import types
from collections.abc import Callable
from typing import Any

import dynamax
import hmmlearn.hmm
import jax
import jax.numpy as jnp
import numpy as np
from workloads import SYMBOLS, Workload

jax.config.update("jax_enable_x64", True)
logging.getLogger("hmmlearn").setLevel(logging.ERROR)

# The package around this file would import much that is not needed.
inference = types.SimpleNamespace(
    **runpy.run_path(f"{dynamax.__path__[0]}/hidden_markov_model/inference.py")
)

Calls = dict[str, Callable[[], Any]]


def with_trellis(work: Workload, updates: int = 1) -> Calls:
    model, data = work.model(), work.data
    split = {"lengths": np.array(work.lengths)} if len(work.lengths) > 1 else {}
    return {
        "likelihood": lambda: model.log_likelihood(data, **split),
        "Viterbi": lambda: model.viterbi(data, **split),
        "posteriors": lambda: model.posterior(data, **split),
        "EM update": lambda: model.fit(
            data, max_updates=updates, tolerance=0, **split
        ).model.transition,
        "entropy": lambda: model.entropy(data, **split),
    }


def with_hmmlearn(work: Workload, implementation: str) -> Calls:
    options = {"implementation": implementation, "n_iter": 1, "init_params": ""}

    def model() -> Any:
        if work.mean is None:
            made = hmmlearn.hmm.CategoricalHMM(len(work.initial), n_features=SYMBOLS, **options)
            made.emissionprob_ = work.probabilities
        else:
            made = hmmlearn.hmm.GaussianHMM(len(work.initial), covars_prior=0, **options)
            made.n_features, made.means_, made.covars_ = (
                1,
                work.mean[:, None],
                work.sd[:, None] ** 2,
            )
        made.startprob_, made.transmat_ = work.initial, work.transition
        return made

    fixed, data = model(), (work.data[:, None], work.lengths)
    return {
        "likelihood": lambda: fixed.score(*data),
        "Viterbi": lambda: fixed.decode(*data)[1],
        "posteriors": lambda: fixed.predict_proba(*data),
        "EM update": lambda: model().fit(*data).transmat_,
    }


def with_dynamax(work: Workload) -> Calls:
    """Jitted, in float64, vmapped over a batch and compiled before it is timed."""
    chain = jnp.asarray(work.initial), jnp.asarray(work.transition)
    batch = jnp.asarray(work.data.reshape(len(work.lengths), -1))

    def densities(x: Any) -> Any:
        if work.mean is None:
            return jnp.log(work.probabilities).T[x]
        return jax.scipy.stats.norm.logpdf(x[:, None], work.mean, work.sd)

    def statistics(x: Any) -> Any:
        found = inference.hmm_smoother(*chain, densities(x))
        terms = jax.nn.one_hot(x, SYMBOLS) if work.mean is None else x[:, None] ** jnp.arange(3)
        return found.trans_probs, found.smoothed_probs[0], found.smoothed_probs.T @ terms

    def update(sums: Any) -> Any:
        moves, starts, moments = (part.sum(axis=0) for part in sums)
        return moves / moves.sum(axis=1, keepdims=True), starts, moments

    def compiled(each: Any, finish: Any = lambda answer: (answer,)) -> Callable[[], Any]:
        def run(data: Any) -> Any:
            if len(data) > 1:
                return finish(jax.vmap(each)(data))
            return finish(jax.tree.map(lambda part: part[None], each(data[0])))

        ready = jax.jit(run).lower(batch).compile()
        return lambda: jax.block_until_ready(ready(batch))[0]

    def smoothed(x: Any) -> Any:
        return inference.hmm_smoother(*chain, densities(x)).smoothed_probs

    return {
        "likelihood": compiled(
            lambda x: inference.hmm_filter(*chain, densities(x)).marginal_loglik
        ),
        "Viterbi": compiled(lambda x: inference.hmm_posterior_mode(*chain, densities(x))),
        "posteriors": compiled(smoothed),
        "EM update": compiled(statistics, update),
    }


PEERS: dict[str, Callable[[Workload], Calls]] = {
    "hmmlearn, log": lambda work: with_hmmlearn(work, "log"),
    "hmmlearn, scaling": lambda work: with_hmmlearn(work, "scaling"),
    "dynamax": with_dynamax,
}


def comparable(work: Workload, query: str, answer: Any) -> np.ndarray:
    """An answer in one form. A path becomes its score, since tied paths may differ."""
    if query == "Viterbi":
        parts = answer if isinstance(answer, list) else [answer]
        states = np.concatenate([np.ravel(getattr(part, "states", part)) for part in parts])
        lengths = work.lengths
        return np.sum(work.model().path_score(work.data, states, lengths=lengths))
    if query == "likelihood":
        return np.sum(answer)
    return (
        np.concatenate([np.ravel(part) for part in answer])
        if isinstance(answer, list)
        else np.ravel(answer)
    )
