"""The built-in semirings, for `total`, and what a semiring written in Python must have."""

from __future__ import annotations

import inspect
import math
import re
from collections.abc import Callable
from dataclasses import asdict, dataclass, fields, is_dataclass
from functools import partial
from typing import Any, Protocol, TypeVar

import numpy as np

from trellis import _core
from trellis.results import Site

Value = TypeVar("Value")


class _Operations(Protocol[Value]):
    def zero(self) -> Value: ...
    def one(self) -> Value: ...
    def plus(self, a: Value, b: Value, /) -> Value: ...
    def times(self, a: Value, b: Value, /) -> Value: ...


class Semiring(_Operations[Value], Protocol[Value]):
    """A semiring written in Python. Its methods must not change their arguments.

    It may declare the properties `selective`, `commutative` and `strictly_monotone` as attributes.
    """

    def lift(self, log_weight: float, /) -> Value: ...


class SiteSemiring(_Operations[Value], Protocol[Value]):
    """One whose `lift` is told where the factor sits.

    It is faster if it sets `time_invariant`, which says that only unary factors use the step.
    """

    def lift(self, log_weight: float, site: Site, /) -> Value: ...


@dataclass(frozen=True)
class BuiltIn:
    """A semiring that runs in C++. Where it has no settings, its name will do in its place."""

    @property
    def name(self) -> str:
        """As the command and `catalogue` spell it."""
        return re.sub("(?<=.)(?=[A-Z])", "_", type(self).__name__).lower()


class SumProduct(BuiltIn):
    """The likelihood: a float, or a Decimal where no float holds it."""


class LogSumExp(BuiltIn):
    """The log-likelihood."""


class MaxPlus(BuiltIn):
    """The log-probability of the best path."""


class MinPlus(BuiltIn):
    """The cost, or minus the log-probability, of the best path."""


class MaxTimes(BuiltIn):
    """The probability of the best path: a float, or a Decimal where no float holds it."""


class Bottleneck(BuiltIn):
    """The log of the weakest factor, on the path where that is strongest."""


class Boolean(BuiltIn):
    """Whether any path is feasible."""


class Counting(BuiltIn):
    """The exact number of feasible paths."""


class Entropy(BuiltIn):
    """The entropy of the posterior over paths."""


@dataclass(frozen=True)
class KBest(BuiltIn):
    """The k best paths."""

    k: int = 5


@dataclass(frozen=True)
class Tempered(BuiltIn):
    """From `MaxPlus` at temperature 0 to `LogSumExp` at 1."""

    temperature: float = 1


@dataclass(frozen=True)
class Renyi(BuiltIn):
    """The Renyi entropy of the posterior over paths."""

    order: float = 2


@dataclass(frozen=True)
class Expectation(BuiltIn):
    """The expected number of visits to `state`, or without one, of switches."""

    state: int | None = None


@dataclass(frozen=True)
class SecondOrder(BuiltIn):
    """The variance of the number of visits to `state`, or without one, of switches."""

    state: int | None = None


@dataclass(frozen=True)
class Polynomial(BuiltIn):
    """The distribution of the number of visits or switches; entry `degree` is for that or more."""

    state: int | None = None
    degree: int = 1000


def catalogue() -> dict[str, str]:
    """The name of each built-in semiring, and what its total is."""
    return _core.catalogue()


@dataclass(frozen=True, repr=False)
class Report:
    """Each claim that was checked, with the simplest counterexample found or None."""

    findings: dict[str, str | None]

    @property
    def passed(self) -> bool:
        """Whether every claim held."""
        return not any(self.findings.values())

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        failed = [f"FAILED: {claim}\n  {why}\n" for claim, why in self.findings.items() if why]
        count = len(self.findings)
        return f"{''.join(failed)}{count - len(failed)} of {count} checks passed"


def check(
    semiring: Semiring[Any] | SiteSemiring[Any],
    *,
    close: Callable[[Any, Any], bool] | None = None,
    tolerance: float = 1e-9,
    seed: int = 1,
    spread: float = 3,
    most_steps: int = 4000,
    most_states: int = 17,
) -> Report:
    """Runs the conformance kit: the laws, declared properties, and the engine against enumeration.

    Args:
        close: Whether two values agree. By default, floats do to within `tolerance`, also inside
            tuples, lists, dicts, arrays and dataclasses, and anything else by ==.
        spread: Generated log-weights lie between -spread and spread.
        most_steps, most_states: Bounds on the sites that `lift` sees.
    """
    limits = {"seed": seed, "spread": spread, "most_steps": most_steps, "most_states": most_states}
    found = _core.check_semiring(semiring, close or partial(_equal, tolerance=tolerance), limits)
    properties = ("selective:", "commutative:", "strictly_monotone:")
    undeclared = tuple(name for name in properties if not getattr(semiring, name[:-1], False))
    return Report({claim: why for claim, why in found if not claim.startswith(undeclared)})


def _built_in(semiring: Any) -> tuple[str, dict[str, Any]] | None:
    if isinstance(semiring, str):
        return semiring, {}
    return (semiring.name, asdict(semiring)) if isinstance(semiring, BuiltIn) else None


def _takes_site(semiring: Any) -> bool:
    """Checks that the object is a semiring, and says whether its `lift` needs a site."""
    if _built_in(semiring):
        raise TypeError("only `total` takes a built-in semiring; this needs one written in Python")
    if isinstance(semiring, type):
        raise TypeError(f"{semiring.__name__} is a class; pass {semiring.__name__}()")
    methods = ("zero", "one", "plus", "times", "lift")
    if missing := [name for name in methods if not callable(getattr(semiring, name, None))]:
        raise TypeError(f"{semiring!r} is no semiring: it lacks {', '.join(missing)}")
    try:
        inspect.signature(semiring.lift).bind(0.0)
    except TypeError:
        return True
    except ValueError:  # A built-in function may have no signature.
        pass
    return False


def _equal(a: Any, b: Any, tolerance: float = 0) -> bool:
    if (
        isinstance(a, float)
        and isinstance(b, float | int)
        or isinstance(a, int)
        and isinstance(b, float)
    ):
        return math.isclose(a, b, rel_tol=tolerance, abs_tol=tolerance)
    if isinstance(a, np.ndarray | np.generic) or isinstance(b, np.ndarray | np.generic):
        return _equal(np.asarray(a).tolist(), np.asarray(b).tolist(), tolerance)
    if isinstance(a, tuple | list) and isinstance(b, tuple | list):
        return len(a) == len(b) and all(_equal(x, y, tolerance) for x, y in zip(a, b, strict=True))
    if isinstance(a, dict) and isinstance(b, dict):
        return a.keys() == b.keys() and all(_equal(a[key], b[key], tolerance) for key in a)
    if is_dataclass(a) and type(a) is type(b):
        return all(_equal(getattr(a, f.name), getattr(b, f.name), tolerance) for f in fields(a))
    return bool(a == b)
