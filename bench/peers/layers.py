"""The loss of a CRF layer and its gradient, in Trellis, pytorch-crf and torch-struct."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
import torch
import torch_struct
import torchcrf

import trellis.torch


def losses(batch: int, steps: int, states: int) -> list[Callable[[], np.ndarray]]:
    """For each library, a call that returns the gradient of the same loss in the unary scores."""
    torch.set_num_threads(1)
    torch.set_default_dtype(torch.float64)
    torch.manual_seed(0)
    unary = torch.randn(batch, steps, states, requires_grad=True)
    tags = torch.randint(states, (batch, steps))
    peer = torchcrf.CRF(states, batch_first=True)
    pairwise, initial, final = peer.transitions, peer.start_transitions, peer.end_transitions

    def with_trellis() -> torch.Tensor:
        return trellis.torch.log_probability(unary, pairwise, tags, initial=initial, final=final)

    def with_torch_struct() -> torch.Tensor:
        edges = unary[:, 1:, :, None] + pairwise.T
        edges[:, 0] += (unary[:, 0] + initial)[:, None]
        edges[:, -1] += final[:, None]
        gold = edges[
            torch.arange(batch)[:, None], torch.arange(steps - 1), tags[:, 1:], tags[:, :-1]
        ]
        return gold.sum(1) - torch_struct.LinearChain(torch_struct.LogSemiring).sum(edges)

    def gradient(loss: Callable[[], torch.Tensor]) -> Callable[[], np.ndarray]:
        return lambda: torch.autograd.grad(loss().sum(), (unary, pairwise, initial, final))[
            0
        ].numpy()

    return [gradient(loss) for loss in (with_trellis, lambda: peer(unary, tags), with_torch_struct)]
