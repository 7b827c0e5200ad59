"""The linear-chain conditional random field."""

from __future__ import annotations

import os
import warnings
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, fields
from typing import Any

import numpy as np

from trellis import _core
from trellis._progress import loss_report
from trellis.results import Floats, InvalidInput, TrellisWarning

Token = Iterable[str] | Mapping[str, Any]
"""Names of features, or a dict from a name to a number, a bool, a string, a list or a dict."""

Features = Iterable[Iterable[Token]]
Labels = Iterable[Iterable[str | Collection[str] | None] | None]


@dataclass(frozen=True, slots=True)
class Labelling:
    """A label for each token of one sequence, and their probability given the tokens."""

    labels: list[str]
    log_probability: float
    probability: float


@dataclass(eq=False)
class CRF:
    """A tagger that takes python-crfsuite's features. `l1` and `l2` are its c1 and c2.

    `bio` lets I-X come only after B-X or I-X, and `forbidden` lists further moves as pairs of
    labels. `all_pairs` gives each feature a weight for every label, seen with it or not.

    Unless they say otherwise, methods take a list of sequences and answer for each. Features that
    were not seen in training are ignored. After `fit`, `history` has the loss at the start and
    after each iteration, and `stopped` is one of "converged", "max_iterations", "interrupted" and
    "stalled".
    """

    _: KW_ONLY
    l1: float = 0.0
    l2: float = 1.0
    max_iterations: int = 1000
    tolerance: float = 1e-5
    bio: bool = False
    forbidden: Sequence[tuple[str, str]] = ()
    all_pairs: bool = False

    def __post_init__(self) -> None:
        self.history: list[float] = []
        self.stopped: str | None = None
        self._trained: _core.CrfModel | None = None
        self._names: list[str] = []

    def fit(
        self,
        features: Features,
        labels: Labels,
        *,
        progress: bool | Callable[[int, float], bool | None] = False,
    ) -> CRF:
        """Trains from weights of zero, and returns this object.

        A label is a string, None if it is unknown, or a set of strings if it is one of those.
        `progress` is True for a bar, or a function of the iteration and the loss that may return
        False to stop there.
        """
        data = _core.CrfData(features, labels)
        with loss_report(progress) as report:
            model, history, stopped, messages = _core.CrfModel.train(data, self._options(), report)
        self._adopt(model)
        self.history, self.stopped = history, stopped
        for message in messages:
            warnings.warn(message, TrellisWarning, stacklevel=2)
        return self

    def predict(self, features: Features) -> list[list[str]]:
        """The most probable labelling."""
        return [found[0] for found in self._tag(features)]

    def predict_single(self, tokens: Iterable[Token]) -> list[str]:
        """The same for one sequence. Many are several times quicker in one call to `predict`."""
        return self.predict([tokens])[0]

    def best(self, features: Features) -> list[Labelling]:
        """The most probable labelling, with its probability."""
        return [
            Labelling(labels, log_probability, float(np.exp(log_probability)))
            for labels, log_probability, *_ in self._tag(features, probability=True)
        ]

    def n_best(self, features: Features, n: int) -> list[list[Labelling]]:
        """The n most probable labellings, or all that are allowed if there are fewer."""
        return [[Labelling(*path) for path in found[2]] for found in self._tag(features, n_best=n)]

    def posterior(self, features: Features) -> list[Floats]:
        """The marginal probabilities, token by label, with columns in the order of `labels`."""
        return [found[3] for found in self._tag(features, marginals=True)]

    def predict_marginals(self, features: Features) -> list[list[dict[str, float]]]:
        """The same as a dict for each token."""
        return [
            [dict(zip(self._names, row, strict=True)) for row in table.tolist()]
            for table in self.posterior(features)
        ]

    def entropy(self, features: Features) -> Floats:
        """The entropy over whole labellings, in nats: how unsure the model is of a sequence."""
        return np.array([found[4] for found in self._tag(features, entropy=True)], dtype=float)

    def score(self, features: Features, labels: Labels) -> float:
        """The share of all the labelled tokens that `predict` gets right."""
        return self._model.accuracy(_core.CrfData(features, labels))

    def chain(self, tokens: Iterable[Token]) -> _core.Chain:
        """One sequence's log-potentials, for every other query. States are indices of `labels`."""
        return self._model.chain(_core.CrfData([tokens]))

    @property
    def labels(self) -> list[str]:
        """In the order in which training met them."""
        return self._model.labels()

    @property
    def transition(self) -> Floats:
        """The weights of moves, from by to. A forbidden one is minus infinity."""
        return self._model.transition()

    def weights(self) -> dict[tuple[str, str], float]:
        """The weight of each feature and label, where it is not zero."""
        return {
            (feature, self._names[label]): weight
            for feature, labels, weights in self._model.weights()
            for label, weight in zip(labels, weights, strict=True)
        }

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> CRF:
        """Reads a model file. It holds weights and forbidden moves, not the options of training."""
        os.stat(path)  # So that a missing file raises FileNotFoundError.
        crf = cls()
        crf._adopt(_core.CrfModel.load(path))
        return crf

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a model file, which replaces any old one atomically."""
        self._model.save(path)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_trained": self._trained and self._trained.format()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        text = state["_trained"]
        vars(self).update(state, _trained=text and _core.CrfModel.parse(text))

    @property
    def _model(self) -> _core.CrfModel:
        if self._trained is None:
            raise InvalidInput("this CRF has no weights yet; call fit, or use CRF.load")
        return self._trained

    def _adopt(self, model: _core.CrfModel) -> None:
        self._trained, self._names = model, model.labels()

    def _options(self) -> dict[str, Any]:
        options = {field.name: getattr(self, field.name) for field in fields(self)}
        flags = {"bio": bool(self.bio), "all_pairs": bool(self.all_pairs)}
        return options | flags | {"forbidden": list(self.forbidden)}

    def _tag(self, features: Features, **wanted: Any) -> list[Any]:
        return self._model.tag(_core.CrfData(features), self._names, **wanted)
