"""Padded batches and their gradients. This needs a CPU build of torch, and fails without one."""

import numpy as np
import pytest
import torch
from support import Enumeration, check_examples, close

import trellis
from trellis import torch as chains

LENGTHS = [4, 1, 3]
STATES = torch.tensor([[0, 0, 1, 2], [1, -100, -100, -100], [0, 2, 2, -100]])
PAIRWISE = {
    "shared": (3, 3),
    "by step": (3, 3, 3),
    "each": (3, 3, 3, 3),
    "by sequence": (3, 1, 3, 3),
}
QUANTITIES = {
    "log_partition": (),
    "entropy": (),
    "path_score": (STATES,),
    "log_probability": (STATES,),
}


def scores(pairwise="shared", dtype=torch.float64):
    torch.manual_seed(0)
    shapes = [(3, 4, 3), PAIRWISE[pairwise], (3,), (3,)]
    return [torch.randn(shape, dtype=torch.float64).to(dtype).requires_grad_() for shape in shapes]


def quantity(name, unary, pairwise, initial=None, final=None):
    arguments = (unary, pairwise, *QUANTITIES[name], LENGTHS)
    return getattr(chains, name)(*arguments, initial=initial, final=final)


def forbidding(unary, pairwise, *rest):
    """Forbids a state and a move that `STATES` does not use."""
    no_state, no_move = torch.zeros(4, 3), torch.zeros(3, 3)
    no_state[1, 1] = no_move[1, 0] = -torch.inf
    return unary + no_state, pairwise + no_move, *rest


def enumerations(unary, pairwise, initial, final):
    unary, pairwise, initial, final = (
        x.detach().numpy() for x in (unary, pairwise, initial, final)
    )
    pairwise = np.broadcast_to(pairwise, (3, 3, 3, 3))
    return [
        Enumeration(unary[index, :length], pairwise[index, : length - 1], initial, final)
        for index, length in enumerate(LENGTHS)
    ]


@pytest.mark.parametrize("pairwise", PAIRWISE)
def test_values_agree_with_enumeration(pairwise):
    given = forbidding(*scores(pairwise))
    found = {name: quantity(name, *given).detach() for name in QUANTITIES}
    ends = {"lengths": LENGTHS, "initial": given[2], "final": given[3]}
    best, ranked = chains.viterbi(*given[:2], **ends), chains.n_best(*given[:2], 5, **ends)
    marginals = chains.marginals(*given[:2], **ends)
    for index, want in enumerate(enumerations(*given)):
        length, count = LENGTHS[index], min(5, len(want.paths))
        own = want.scores[(want.paths == STATES[index, :length].numpy()).all(1)][0]
        expected = [want.log_total, want.entropy, own, own - want.log_total]
        close([values[index] for values in found.values()], expected)
        close(marginals[index], np.pad(want.posterior, [(0, 4 - length), (0, 0)]))
        assert best.states[index].tolist() == [*want.paths[0], *[-1] * (4 - length)]
        close(ranked.scores[index], [*want.scores[:count], *[-np.inf] * (5 - count)])
        close(ranked.states[index, :count, :length], want.paths[:count])


@pytest.mark.parametrize("pairwise", PAIRWISE)
@pytest.mark.parametrize("name", QUANTITIES)
def test_gradcheck(name, pairwise):
    assert torch.autograd.gradcheck(lambda *x: quantity(name, *x), scores(pairwise))
    assert torch.autograd.gradcheck(lambda *x: quantity(name, *forbidding(*x)), scores(pairwise))


def test_gradcheck_where_the_likely_states_cannot_be_joined():
    gaps = torch.tensor([[[0, -900, -900], [-900, 0, -900]] * 2])
    moves = torch.tensor([[0, -900, 0], [-900, 0, 0], [0, 0, 0]])
    for name in ("entropy", "log_partition"):
        assert torch.autograd.gradcheck(
            lambda u, p, n=name: quantity(n, u + gaps, p + moves), scores()[:2]
        )


@pytest.mark.parametrize("name", QUANTITIES)
@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float32, 1e-5), (torch.bfloat16, 0.05)])
def test_narrower_floats(name, dtype, tolerance):
    narrow, wide = scores(dtype=dtype), scores()
    got, want = quantity(name, *narrow), quantity(name, *wide)
    assert got.dtype == torch.float32
    close(got.detach(), want.detach(), tolerance)
    for ours, theirs in zip(
        *map(torch.autograd.grad, (got.sum(), want.sum()), (narrow, wide)), strict=True
    ):
        assert ours.dtype == dtype
        close(ours.double(), theirs, tolerance)


@pytest.mark.parametrize("pairwise", ["shared", "each"])
@pytest.mark.parametrize("name", QUANTITIES)
def test_padding_and_impossible_sequences_give_no_nan(name, pairwise):
    given = scores(pairwise)
    clean = quantity(name, *given).detach()
    with torch.no_grad():
        given[0][1, 1:] = torch.nan
        given[0][2, 1] = -torch.inf
    values = quantity(name, *given)
    close(values.detach(), [*clean[:2], 0 if name == "entropy" else -np.inf])
    gradients = torch.autograd.grad(values.sum(), given)
    assert all(gradient.isfinite().all() for gradient in gradients)
    assert not gradients[0][1, 1:].any()


@pytest.mark.parametrize("states", [16, 64])
def test_a_full_batch_agrees_with_autograd_through_a_plain_loop(states):
    torch.manual_seed(1)
    unary = torch.randn(32, 50, states, dtype=torch.float64).transpose(0, 1).contiguous()
    given = unary.requires_grad_(), torch.randn(states, states).double().requires_grad_()
    message = unary[0]
    for step in unary[1:]:
        message = step + (message.exp() @ given[1].exp()).log()
    total = message.logsumexp(1).sum()
    marginals = torch.autograd.grad(total, given, create_graph=True)
    entropy = total - sum((p * x).sum() for p, x in zip(marginals, given, strict=True))
    for ours, want in [(chains.log_partition, total), (chains.entropy, entropy)]:
        got = ours(unary.transpose(0, 1), given[1]).sum()
        close(got.item(), want.item())
        theirs = torch.autograd.grad(want, given, retain_graph=True)
        for a, b in zip(torch.autograd.grad(got, given), theirs, strict=True):
            close(a, b, 1e-8)


def test_one_step_and_one_state():
    unary = torch.ones(2, 1, 1, requires_grad=True)
    for shape in [(1, 1), (2, 0, 1, 1)]:
        pairwise = torch.ones(shape, requires_grad=True)
        in_unary, in_pairwise = torch.autograd.grad(
            (chains.log_partition(unary, pairwise) + chains.entropy(unary, pairwise)).sum(),
            (unary, pairwise),
        )
        close(in_unary, np.ones((2, 1, 1)), 1e-6)
        assert not in_pairwise.any()


def test_the_layer_learns_within_its_constraints():
    allowed = torch.tensor([[1, 1, 0], [0, 1, 1], [1, 0, 1]], dtype=torch.bool)
    layer = chains.CRF(3, allowed=allowed, allowed_initial=[True, False, False])
    unary, truth = torch.zeros(2, 6, 3), torch.tensor([[0, 1, 2] * 2] * 2)
    optimiser = torch.optim.SGD(layer.parameters(), lr=0.5)
    for _ in range(60):
        optimiser.zero_grad()
        layer(unary, truth, [6, 3]).backward()
        optimiser.step()
    copy = chains.CRF(3, allowed=allowed, allowed_initial=[True, False, False])
    copy.load_state_dict(layer.state_dict())
    assert torch.equal(copy.viterbi(unary).states, truth)
    assert torch.equal(copy.marginals(unary).argmax(2), truth)
    ranked = copy.n_best(unary, 40)
    assert ranked.scores[0].isfinite().sum() == 2**5
    loss = copy(unary, truth, reduction="none")
    close(loss.detach(), (copy.log_partition(unary) - ranked.scores[:, 0]).detach(), 1e-5)
    assert (copy.entropy(unary) < 0.5).all()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda u, p: chains.entropy(u[0], p), "batch by steps by states"),
        (lambda u, p: chains.entropy(u[:0], p), "none of them 0"),
        (lambda u, p: chains.entropy(u, p[:2]), "must broadcast to 3 by 3 by 3 by 3"),
        (lambda u, p: chains.entropy(u, p, [4, 5, 4]), "sequence 1 has length 5"),
        (lambda u, p: chains.entropy(u, p, [4, 0, 4]), "sequence 1 has length 0"),
        (lambda u, p: chains.entropy(u, p, [4]), "must have 3 entries"),
        (lambda u, p: chains.entropy(u, p, initial=p), "initial is 3 by 3"),
        (lambda u, p: chains.log_partition(u * torch.nan, p), "sequence 0, step 0.*NaN"),
        (lambda u, p: chains.path_score(u, p, STATES), "sequence 1, step 1: the state is -100"),
        (lambda u, p: chains.path_score(u, p, STATES[:2]), "states is 2 by 4"),
        (lambda u, p: chains.n_best(u, p, 10**12), "at most"),
        (lambda u, p: chains.CRF(3, allowed=[True]), "mask on pairwise"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(trellis.InvalidInput, match=message):
        call(*scores()[:2])


def test_a_mask_is_not_taken_for_lengths():
    with pytest.raises(TypeError, match="lengths has dtype torch.bool"):
        chains.log_partition(*scores()[:2], torch.ones(3, 4, dtype=torch.bool))


def test_the_manual(tmp_path):
    check_examples("docs/pytorch.md", tmp_path)
