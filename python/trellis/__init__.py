"""Dynamic programming on chains, in any semiring.

`trellis.torch`, `trellis.plot` and `trellis.dask` need the extras of the same names.
"""

from importlib import import_module
from types import ModuleType

from trellis import semirings
from trellis._core import (
    Automaton,
    Chain,
    Feed,
    Filter,
    FixedLagSmoother,
    Model,
    OnlineViterbi,
    SparseTransitions,
    Stream,
    __version__,
    instruction_set,
    set_threads,
)
from trellis._progress import Progress
from trellis.crf import CRF, Labelling
from trellis.durations import Durations
from trellis.expanded import Expanded
from trellis.families import (
    Beta,
    Binomial,
    Categorical,
    Emission,
    Exponential,
    Gamma,
    Gaussian,
    GaussianMixture,
    GaussianRegression,
    Independent,
    Logistic,
    LogNormal,
    MultivariateGaussian,
    NegativeBinomial,
    Poisson,
    StudentT,
    VonMises,
)
from trellis.fitting import Candidate, Family, Fit, Prior, Selection, fit, fit_supervised, select
from trellis.hmm import HMM, Forecast, Simulation, TransitionCovariates
from trellis.hmmlearn import from_hmmlearn
from trellis.results import (
    CredibleSet,
    Decoding,
    ExpectedCounts,
    ImpossibleSequence,
    InvalidInput,
    LabelledPath,
    MaxMarginals,
    Path,
    RankedPath,
    Site,
    Traced,
    TrellisWarning,
)

__all__ = [
    "Automaton",
    "Beta",
    "Binomial",
    "CRF",
    "Candidate",
    "Categorical",
    "Chain",
    "CredibleSet",
    "Decoding",
    "Durations",
    "Emission",
    "Expanded",
    "ExpectedCounts",
    "Exponential",
    "Family",
    "Feed",
    "Filter",
    "Fit",
    "FixedLagSmoother",
    "Forecast",
    "Gamma",
    "Gaussian",
    "GaussianMixture",
    "GaussianRegression",
    "HMM",
    "ImpossibleSequence",
    "Independent",
    "InvalidInput",
    "Labelling",
    "LabelledPath",
    "LogNormal",
    "Logistic",
    "MaxMarginals",
    "Model",
    "MultivariateGaussian",
    "NegativeBinomial",
    "OnlineViterbi",
    "Path",
    "Poisson",
    "Prior",
    "Progress",
    "RankedPath",
    "Selection",
    "Simulation",
    "Site",
    "SparseTransitions",
    "Stream",
    "StudentT",
    "Traced",
    "TransitionCovariates",
    "TrellisWarning",
    "VonMises",
    "__version__",
    "fit",
    "fit_supervised",
    "from_hmmlearn",
    "instruction_set",
    "select",
    "semirings",
    "set_threads",
]


def __getattr__(name: str) -> ModuleType:
    if name in ("dask", "plot", "torch"):
        return import_module(f"trellis.{name}")
    raise AttributeError(f"module 'trellis' has no attribute {name!r}")
