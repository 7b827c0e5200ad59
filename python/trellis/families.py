"""The emission families. Parameters have one entry per state, under the model file's keys."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, ClassVar, Literal

import numpy as np
from numpy.typing import ArrayLike

from trellis import _core
from trellis._arrays import read_only
from trellis.results import Floats

Covariance = Literal["full", "diagonal", "tied"]


class Emission(_core.Emission):
    """The distribution of an observation in each state. It is immutable."""

    _classes: ClassVar[dict[str, type[Emission]]] = {}
    _family: ClassVar[str]

    def __init_subclass__(cls, family: str | None = None) -> None:
        if family is not None:
            cls._family = family
            cls._classes[family] = cls

    def __init__(self, **parameters: Any) -> None:
        super().__init__(self._family, parameters)
        self._show_parameters()

    def _show_parameters(self) -> None:
        for key, value in self._parameters().items():
            vars(self)[key] = read_only(value) if isinstance(value, np.ndarray) else value

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError(f"a {type(self).__name__} is immutable; make a new one")

    def __reduce__(self) -> tuple[Any, ...]:
        return self._classes[self.name], tuple(self._parameters().values())

    def __repr__(self) -> str:
        fields = (f"{key}={brief(value)}" for key, value in vars(self).items() if value is not None)
        return f"{type(self).__name__}({', '.join(fields)})"


def brief(value: Any) -> str:
    """A parameter on one line, with the middle of a large one left out."""
    if not isinstance(value, np.ndarray | list):
        return f"{value:.6g}" if isinstance(value, float) else repr(value)
    if len(value) <= 8:
        return f"[{', '.join(map(brief, value))}]"
    return f"{brief(value[:3])[:-1]}, ..., {brief(value[-3:])[1:]}"


def _wrapped(core: _core.Emission) -> Emission:
    family = Emission._classes[core.name]
    emission = family.__new__(family)
    _core.Emission.__init__(emission, core)
    emission._show_parameters()
    return emission


class Categorical(Emission, family="categorical"):
    """Symbols, with `probabilities` state by symbol.

    An observation is a symbol's index or, as a string, its name. `unknown` names the symbol that
    stands for any that is not listed.
    """

    probabilities: Floats
    symbols: list[str]
    unknown: str | None

    def __init__(
        self, probabilities: ArrayLike, symbols: Sequence[str] = (), unknown: str | None = None
    ) -> None:
        super().__init__(probabilities=probabilities, symbols=symbols, unknown=unknown)


class Gaussian(Emission, family="gaussian"):
    """Normal numbers; `sd` is the standard deviation."""

    mean: Floats
    sd: Floats

    def __init__(self, mean: ArrayLike, sd: ArrayLike) -> None:
        super().__init__(mean=mean, sd=sd)


class MultivariateGaussian(Emission, family="multivariate_gaussian"):
    """Rows of D numbers: `mean` is K by D and `covariance` is K by D by D.

    `structure` is what fitting preserves. A partly missing row has the density of the rest.
    """

    mean: Floats
    covariance: Floats
    structure: Covariance

    def __init__(
        self, mean: ArrayLike, covariance: ArrayLike, structure: Covariance = "full"
    ) -> None:
        super().__init__(mean=mean, covariance=covariance, structure=structure)


class GaussianMixture(Emission, family="gaussian_mixture"):
    """A mixture in each state, with `weights` state by component.

    `components` has a "state" for each entry of `weights`, row after row.
    """

    weights: Floats
    components: Gaussian | MultivariateGaussian

    def __init__(self, weights: ArrayLike, components: Gaussian | MultivariateGaussian) -> None:
        super().__init__(weights=weights, components=components)


class Binomial(Emission, family="binomial"):
    """Successes in a number of `trials` that is the same in every state."""

    trials: float
    probability: Floats

    def __init__(self, trials: float, probability: ArrayLike) -> None:
        super().__init__(trials=trials, probability=probability)


class Poisson(Emission, family="poisson"):
    """Counts. A rate of 0 is legal."""

    rate: Floats

    def __init__(self, rate: ArrayLike) -> None:
        super().__init__(rate=rate)


class Logistic(Emission, family="logistic"):
    """Numbers with heavier tails than the normal."""

    location: Floats
    scale: Floats

    def __init__(self, location: ArrayLike, scale: ArrayLike) -> None:
        super().__init__(location=location, scale=scale)


class Exponential(Emission, family="exponential"):
    """Waiting times, with mean 1 / rate."""

    rate: Floats

    def __init__(self, rate: ArrayLike) -> None:
        super().__init__(rate=rate)


class Gamma(Emission, family="gamma"):
    """Positive numbers, with mean shape * scale."""

    shape: Floats
    scale: Floats

    def __init__(self, shape: ArrayLike, scale: ArrayLike) -> None:
        super().__init__(shape=shape, scale=scale)


class LogNormal(Emission, family="log_normal"):
    """Positive numbers whose logarithms are normal."""

    mean_log: Floats
    sd_log: Floats

    def __init__(self, mean_log: ArrayLike, sd_log: ArrayLike) -> None:
        super().__init__(mean_log=mean_log, sd_log=sd_log)


class Beta(Emission, family="beta"):
    """Numbers between 0 and 1."""

    alpha: Floats
    beta: Floats

    def __init__(self, alpha: ArrayLike, beta: ArrayLike) -> None:
        super().__init__(alpha=alpha, beta=beta)


class NegativeBinomial(Emission, family="negative_binomial"):
    """Counts, with variance mean + mean ** 2 / size."""

    mean: Floats
    size: Floats

    def __init__(self, mean: ArrayLike, size: ArrayLike) -> None:
        super().__init__(mean=mean, size=size)


class StudentT(Emission, family="student_t"):
    """Numbers with outliers."""

    location: Floats
    scale: Floats
    degrees_of_freedom: Floats

    def __init__(
        self, location: ArrayLike, scale: ArrayLike, degrees_of_freedom: ArrayLike
    ) -> None:
        super().__init__(location=location, scale=scale, degrees_of_freedom=degrees_of_freedom)


class VonMises(Emission, family="von_mises"):
    """Angles in radians. A concentration of 0 is uniform."""

    mean: Floats
    concentration: Floats

    def __init__(self, mean: ArrayLike, concentration: ArrayLike) -> None:
        super().__init__(mean=mean, concentration=concentration)


class GaussianRegression(Emission, family="gaussian_regression"):
    """A response in the first column, on covariates in the rest; `slopes` is state by covariate."""

    intercept: Floats
    slopes: Floats
    sd: Floats

    def __init__(self, intercept: ArrayLike, slopes: ArrayLike, sd: ArrayLike) -> None:
        super().__init__(intercept=intercept, slopes=slopes, sd=sd)


class Independent(Emission, family="independent"):
    """Columns that are independent given the state, each of its own family."""

    columns: list[Emission]

    def __init__(self, columns: Sequence[Emission]) -> None:
        super().__init__(columns=columns)
