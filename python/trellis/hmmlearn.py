"""Moving from hmmlearn, which need not be installed."""

from __future__ import annotations

from typing import Any

import numpy as np

from trellis import families
from trellis.hmm import HMM
from trellis.results import Floats, InvalidInput


def from_hmmlearn(model: Any) -> HMM:
    """The same model as a fitted GaussianHMM, GMMHMM, CategoricalHMM or PoissonHMM.

    A MultinomialHMM of two outcomes becomes a binomial model of the first column.
    """
    for base in type(model).__mro__:
        if base.__name__ in _EMISSIONS:
            if not hasattr(model, "transmat_"):
                raise InvalidInput(f"the {base.__name__} has not been fitted")
            return HMM(model.startprob_, model.transmat_, _EMISSIONS[base.__name__](model))
    raise TypeError(f"{type(model).__name__} is not one of {', '.join(_EMISSIONS)}")


def _normal(
    mean: Floats, given: Floats, kind: str
) -> families.Gaussian | families.MultivariateGaussian:
    """`given` has hmmlearn's covariance of that kind for each row of `mean`."""
    count, columns = mean.shape
    if kind in ("diag", "spherical"):
        given = np.reshape(given, (count, -1, 1)) * np.eye(columns)
    if columns == 1 and kind != "tied":
        return families.Gaussian(mean[:, 0], np.sqrt(given.ravel()))
    structure: Any = {"full": "full", "tied": "tied"}.get(kind, "diagonal")
    return families.MultivariateGaussian(mean, given, structure)


def _gaussian(model: Any) -> families.Emission:
    mean, given = np.asarray(model.means_), np.asarray(model._covars_)
    if model.covariance_type == "tied":
        given = np.broadcast_to(given, (len(mean), *given.shape))
    return _normal(mean, given, model.covariance_type)


def _mixture(model: Any) -> families.Emission:
    states, components, columns = np.shape(model.means_)
    given, kind = np.asarray(model.covars_), model.covariance_type
    if kind == "tied":  # Within a state, which no structure here keeps.
        given, kind = np.repeat(given[:, None], components, axis=1), "full"
    mean = np.reshape(model.means_, (-1, columns))
    given = given.reshape(states * components, *given.shape[2:])
    return families.GaussianMixture(model.weights_, _normal(mean, given, kind))


def _poisson(model: Any) -> families.Emission:
    columns = [families.Poisson(rate) for rate in np.transpose(model.lambdas_)]
    return columns[0] if len(columns) == 1 else families.Independent(columns)


def _multinomial(model: Any) -> families.Emission:
    trials = np.unique(model.n_trials)
    if np.shape(model.emissionprob_)[1] != 2 or len(trials) != 1:
        raise InvalidInput("a MultinomialHMM converts only with two outcomes and one n_trials")
    return families.Binomial(float(trials[0]), np.asarray(model.emissionprob_)[:, 0])


_EMISSIONS = {
    "GaussianHMM": _gaussian,
    "GMMHMM": _mixture,
    "CategoricalHMM": lambda model: families.Categorical(model.emissionprob_),
    "PoissonHMM": _poisson,
    "MultinomialHMM": _multinomial,
}
