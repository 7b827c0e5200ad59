"""Differentiable queries on padded batches, and a CRF layer.

Every function takes

    unary      B by T by K scores. Steps past a sequence's length are never read.
    pairwise   K by K, from by to; or anything that broadcasts to B by T - 1 by K by K.
    lengths    B lengths from 1 to T, or None if all are T.
    initial, final   K scores on each sequence's first and last state, or None.

Minus infinity forbids whatever uses it. The work is done on the CPU, in float64 if `unary` is and
otherwise in float32; results are on the device of `unary`. There are no second derivatives.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from trellis import _core
from trellis.results import InvalidInput

Lengths: TypeAlias = Tensor | Sequence[int] | None


class Paths(NamedTuple):
    """States, which are -1 where there is no step or no path, and the scores of those paths."""

    states: Tensor
    scores: Tensor


def log_partition(
    unary: Tensor,
    pairwise: Tensor,
    lengths: Lengths = None,
    *,
    initial: Tensor | None = None,
    final: Tensor | None = None,
) -> Tensor:
    """Each sequence's log of the total weight of its paths: minus infinity if there are none."""
    return _score("log_partition", (unary, pairwise, initial, final), lengths)


def path_score(
    unary: Tensor,
    pairwise: Tensor,
    states: Tensor,
    lengths: Lengths = None,
    *,
    initial: Tensor | None = None,
    final: Tensor | None = None,
) -> Tensor:
    """The sum of the scores along each row of `states`, which is B by T."""
    return _score("path_score", (unary, pairwise, initial, final), lengths, states)


def log_probability(
    unary: Tensor,
    pairwise: Tensor,
    states: Tensor,
    lengths: Lengths = None,
    *,
    initial: Tensor | None = None,
    final: Tensor | None = None,
) -> Tensor:
    """`path_score` less `log_partition`, in one call."""
    return _score("log_probability", (unary, pairwise, initial, final), lengths, states)


def entropy(
    unary: Tensor,
    pairwise: Tensor,
    lengths: Lengths = None,
    *,
    initial: Tensor | None = None,
    final: Tensor | None = None,
) -> Tensor:
    """The entropy of each sequence's distribution over paths, in nats: 0 if it has no path."""
    return _score("entropy", (unary, pairwise, initial, final), lengths)


def marginals(
    unary: Tensor,
    pairwise: Tensor,
    lengths: Lengths = None,
    *,
    initial: Tensor | None = None,
    final: Tensor | None = None,
) -> Tensor:
    """B by T by K probabilities of the states, zero in the padding. They have no gradient."""
    batch = _arrays((unary, pairwise, initial, final), lengths)
    return _like(unary, _core.padded_scores(batch, "log_partition", None, True)[1])


def n_best(
    unary: Tensor,
    pairwise: Tensor,
    n: int,
    lengths: Lengths = None,
    *,
    initial: Tensor | None = None,
    final: Tensor | None = None,
) -> Paths:
    """Each sequence's n best paths: states B by n by T, and scores B by n, with no gradient."""
    states, scores = _core.padded_paths(_arrays((unary, pairwise, initial, final), lengths), n)
    return Paths(torch.from_numpy(states).to(unary.device), _like(unary, scores))


def viterbi(
    unary: Tensor,
    pairwise: Tensor,
    lengths: Lengths = None,
    *,
    initial: Tensor | None = None,
    final: Tensor | None = None,
) -> Paths:
    """Each sequence's best path: states B by T, and B scores, with no gradient."""
    states, scores = n_best(unary, pairwise, 1, lengths, initial=initial, final=final)
    return Paths(states[:, 0], scores[:, 0])


class CRF(torch.nn.Module):  # type: ignore[misc]
    """A linear-chain CRF over B by T by K scores, which learns `pairwise`, `initial` and `final`.

    The three `allowed` masks are Boolean, and forbid moves, first states and last states.
    """

    def __init__(
        self,
        states: int,
        *,
        allowed: Tensor | None = None,
        allowed_initial: Tensor | None = None,
        allowed_final: Tensor | None = None,
    ) -> None:
        super().__init__()
        self.states = states
        self.pairwise = torch.nn.Parameter(torch.zeros(states, states))
        self.initial = torch.nn.Parameter(torch.zeros(states))
        self.final = torch.nn.Parameter(torch.zeros(states))
        masks = {"pairwise": allowed, "initial": allowed_initial, "final": allowed_final}
        for name, mask in masks.items():
            forbidden = None if mask is None else ~torch.as_tensor(mask, dtype=torch.bool)
            if forbidden is not None and forbidden.shape != (shape := getattr(self, name).shape):
                raise InvalidInput(
                    f"the mask on {name} has shape {tuple(forbidden.shape)}; "
                    f"it must have {tuple(shape)}"
                )
            self.register_buffer(f"forbidden_{name}", forbidden)

    def forward(
        self,
        unary: Tensor,
        states: Tensor,
        lengths: Lengths = None,
        reduction: Literal["mean", "sum", "none"] = "mean",
    ) -> Tensor:
        """The loss: minus the log-probability of the true states, reduced over the sequences."""
        if reduction not in ("mean", "sum", "none"):
            raise InvalidInput(f"reduction is {reduction!r}; it must be one of mean, sum, none")
        losses = -log_probability(unary, states=states, lengths=lengths, **self._scores())
        return losses if reduction == "none" else getattr(losses, reduction)()

    def log_partition(self, unary: Tensor, lengths: Lengths = None) -> Tensor:
        """As the function of this name, with the layer's scores."""
        return log_partition(unary, lengths=lengths, **self._scores())

    def entropy(self, unary: Tensor, lengths: Lengths = None) -> Tensor:
        """As the function of this name, with the layer's scores."""
        return entropy(unary, lengths=lengths, **self._scores())

    def marginals(self, unary: Tensor, lengths: Lengths = None) -> Tensor:
        """As the function of this name, with the layer's scores."""
        return marginals(unary, lengths=lengths, **self._scores())

    def viterbi(self, unary: Tensor, lengths: Lengths = None) -> Paths:
        """As the function of this name, with the layer's scores."""
        return viterbi(unary, lengths=lengths, **self._scores())

    def n_best(self, unary: Tensor, n: int, lengths: Lengths = None) -> Paths:
        """As the function of this name, with the layer's scores."""
        return n_best(unary, n=n, lengths=lengths, **self._scores())

    def extra_repr(self) -> str:
        return f"states={self.states}"

    def _scores(self) -> dict[str, Tensor]:
        scores = {name: getattr(self, name) for name in ("pairwise", "initial", "final")}
        for name in scores:
            if (forbidden := getattr(self, f"forbidden_{name}")) is not None:
                scores[name] = scores[name].masked_fill(forbidden, -torch.inf)
        return scores


_Scores = tuple[Tensor, Tensor, Tensor | None, Tensor | None]


def _array(tensor: Tensor, dtype: torch.dtype) -> Any:
    return torch.as_tensor(tensor).detach().to("cpu", dtype).contiguous().numpy()


def _indices(values: Any, name: str) -> Any:
    tensor = torch.as_tensor(values)
    if tensor.is_floating_point() or tensor.dtype == torch.bool:
        raise TypeError(f"{name} has dtype {tensor.dtype}; it must hold integers")
    return _array(tensor, torch.int64)


def _arrays(scores: _Scores, lengths: Lengths) -> tuple[Any, Any, Any, Any, Any]:
    if not (isinstance(scores[0], Tensor) and scores[0].is_floating_point()):
        raise TypeError("unary must be a tensor of floating-point scores")
    dtype = torch.float64 if scores[0].dtype == torch.float64 else torch.float32
    unary, pairwise = (_array(tensor, dtype) for tensor in scores[:2])
    initial, final = (None if tensor is None else _array(tensor, dtype) for tensor in scores[2:])
    if unary.ndim != 3:
        raise InvalidInput(f"unary has shape {unary.shape}; it must be batch by steps by states")
    pairwise = np.array(pairwise, copy=False, ndmin=4)
    count, steps, _ = unary.shape
    sizes = np.full(count, steps, np.int64) if lengths is None else _indices(lengths, "lengths")
    return unary, pairwise, initial, final, sizes


def _like(unary: Tensor, array: Any) -> Tensor:
    return torch.from_numpy(array).to(unary.device, unary.dtype)


def _score(quantity: str, scores: _Scores, lengths: Lengths, states: Any = None) -> Tensor:
    wanted = torch.is_grad_enabled() and any(getattr(one, "requires_grad", False) for one in scores)
    batch = _arrays(scores, lengths)
    paths = None if states is None else _indices(states, "states")
    values, *gradients = _core.padded_scores(batch, quantity, paths, wanted)
    if not wanted:
        return torch.from_numpy(values).to(scores[0].device)
    return _KnownGradient.apply(*scores, (values, *gradients, batch[-1]))


class _KnownGradient(torch.autograd.Function):  # type: ignore[misc]
    """Joins to the graph a value for each sequence whose gradient the engine has already found."""

    @staticmethod
    def forward(
        context: Any, unary: Tensor, pairwise: Tensor, _initial: Any, _final: Any, found: Any
    ) -> Tensor:
        values, *rest = (torch.from_numpy(array).to(unary.device) for array in found)
        context.save_for_backward(*rest)
        context.pairwise_shape = np.shape(pairwise)
        return values

    @staticmethod
    @once_differentiable  # type: ignore[untyped-decorator]
    def backward(context: Any, weights: Tensor) -> tuple[Tensor | None, ...]:
        in_unary, in_pairwise, lengths = context.saved_tensors
        wanted = context.needs_input_grad
        unary = in_unary * weights[:, None, None]
        pairwise = initial = final = None
        if wanted[1] and len(shape := context.pairwise_shape) == 2:
            pairwise = (weights @ in_pairwise.flatten(1)).view(shape)
        elif wanted[1]:
            pairwise = (in_pairwise * weights[:, None, None, None]).sum_to_size(shape)
        if wanted[2]:
            initial = unary[:, 0].sum(0)
        if wanted[3]:
            final = unary[torch.arange(len(lengths), device=lengths.device), lengths - 1].sum(0)
        return unary if wanted[0] else None, pairwise, initial, final, None
