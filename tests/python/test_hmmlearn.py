"""Agreement with hmmlearn, on models that it fitted."""

import numpy as np
import pytest
from hmmlearn import hmm
from support import close

import trellis

LENGTHS = [120, 80]
KINDS = ["spherical", "diag", "full", "tied"]


def normal(columns):
    random = np.random.default_rng(columns)
    return random.normal(size=(200, columns)) + 3 * (np.arange(200) // 25 % 2)[:, None]


def counts(columns):
    return np.random.default_rng(0).poisson(np.abs(normal(columns)) + 0.1)


PEERS = {
    **{
        f"{peer.__name__} {kind} {columns}": (
            peer,
            {"covariance_type": kind} | more,
            normal(columns),
        )
        for peer, more in [(hmm.GaussianHMM, {}), (hmm.GMMHMM, {"n_mix": 2})]
        for kind in KINDS
        for columns in (1, 3)
    },
    "categorical": (hmm.CategoricalHMM, {}, counts(1)),
    "poisson": (hmm.PoissonHMM, {}, counts(1)),
    "poisson 2": (hmm.PoissonHMM, {}, counts(2)),
    "binomial": (hmm.MultinomialHMM, {}, [0, 20] + counts(1) * [1, -1]),
}


@pytest.mark.parametrize("name", PEERS)
def test_a_converted_model_answers_alike(name):
    kind, options, x = PEERS[name]
    peer = kind(n_components=2, n_iter=3, random_state=0, **options).fit(x, LENGTHS)
    model = trellis.from_hmmlearn(peer)
    ours = x[:, : model.columns]
    close(model.log_likelihood(ours, LENGTHS).sum(), peer.score(x, LENGTHS))
    close(np.concatenate(model.posterior(ours, LENGTHS)), peer.predict_proba(x, LENGTHS))
    score, states = peer.decode(x)
    close(model.viterbi(ours).log_probability, score)
    close(model.path_score(ours, states), score)  # Discrete data has tied paths.


@pytest.mark.parametrize("name", ["GaussianHMM full 3", "GaussianHMM diag 1", "categorical"])
def test_updates_agree(name):
    kind, options, x = PEERS[name]
    if kind is hmm.GaussianHMM:
        options = options | {"covars_prior": 0, "covars_weight": 0}
    peer = kind(n_components=2, n_iter=1, random_state=0, **options).fit(x, LENGTHS)
    fit = trellis.from_hmmlearn(peer).fit(x, LENGTHS, max_updates=4, tolerance=0)
    peer.init_params, peer.n_iter, peer.monitor_.n_iter, peer.monitor_.tol = "", 4, 4, -np.inf
    peer.fit(x, LENGTHS)
    close(fit.log_likelihood, peer.score(x, LENGTHS))
    close(fit.model.transition, peer.transmat_)


def test_what_does_not_convert():
    with pytest.raises(trellis.InvalidInput, match="not been fitted"):
        trellis.from_hmmlearn(hmm.GaussianHMM(2))
    with pytest.raises(TypeError, match="GaussianHMM"):
        trellis.from_hmmlearn("model")
    with pytest.raises(trellis.InvalidInput, match="two outcomes"):
        trellis.from_hmmlearn(
            hmm.MultinomialHMM(2, n_iter=1).fit(np.eye(3, dtype=int).repeat(9, 0))
        )
