"""Semirings written in Python, and the built-in ones."""

import decimal
import math
import operator
import re
import sys

import numpy as np
import pytest
from support import Enumeration, close, random_scores, sum_product, two_states

import trellis
from trellis import semirings

SCORES = random_scores(3)
CHAIN, WANT = trellis.Chain(*SCORES), Enumeration(*SCORES)


def max_product(**changes):
    return sum_product(**{"plus": max, "selective": True} | changes)


BOTTLENECK = max_product(zero=lambda: -math.inf, one=lambda: math.inf, times=min, lift=float)


class Languages:
    """The set of paths, each spelt out in order, so that `times` does not commute."""

    def zero(self):
        return frozenset()

    def one(self):
        return frozenset([()])

    def plus(self, a, b):
        return a | b

    def times(self, a, b):
        return frozenset(x + y for x in a for y in b)

    def lift(self, log_weight, site):
        return frozenset([(site.target,) if site.factor == "unary" else ()])


def test_a_python_semiring_runs_every_general_query():
    weight = math.exp(WANT.log_total)
    close(CHAIN.total(sum_product()), weight)
    close(CHAIN.marginals(sum_product()), WANT.posterior * weight)
    close(CHAIN.pair_marginals(sum_product()), WANT.pairs * weight)
    both = np.multiply(CHAIN.forward(sum_product()), CHAIN.backward(sum_product()))
    close(both, WANT.posterior * weight)
    best = CHAIN.traceback(max_product())
    close(math.log(best.value), WANT.scores[0])
    close(best.states, WANT.paths[0])


def test_sites_and_the_order_of_operands():
    assert CHAIN.total(Languages()) == set(map(tuple, WANT.paths.tolist()))


def test_values_may_be_arrays():
    powers = max_product(plus=np.maximum, lift=lambda w: np.exp(w * np.array([1, 2])))
    powers.zero, powers.one = lambda: np.zeros(2), lambda: np.ones(2)
    best = CHAIN.traceback(powers)
    close(np.log(best.value), WANT.scores[0] * np.array([1, 2]))
    close(best.states, WANT.paths[0])


def test_models_and_batches():
    x = [[0.0, 1], [3.0, 2, 1]]
    close(np.log(two_states().total(x, sum_product())), two_states().log_likelihood(x))


def test_errors_pass_through_and_leak_nothing():
    token = object()
    failing = sum_product(one=lambda: token, lift=lambda w: token, times=lambda a, b: 1 / 0)
    before = sys.getrefcount(token)
    with pytest.raises(ZeroDivisionError):
        CHAIN.total(failing)
    assert sys.getrefcount(token) == before


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: CHAIN.total(sum_product(times=None)), "lacks times"),
        (lambda: CHAIN.total(Languages), r"pass Languages\(\)"),
        (lambda: CHAIN.traceback(sum_product()), "selective"),
        (lambda: CHAIN.marginals("max_plus"), "written in Python"),
    ],
)
def test_what_is_no_semiring(call, message):
    with pytest.raises(TypeError, match=message):
        call()


def test_built_in_semirings():
    switches = (np.diff(WANT.paths) != 0).sum(1)
    for semiring, want in [
        (semirings.SumProduct(), math.exp(WANT.log_total)),
        (semirings.LogSumExp(), WANT.log_total),
        (semirings.MaxPlus(), WANT.scores[0]),
        (semirings.MinPlus(), -WANT.scores[0]),
        (semirings.MaxTimes(), math.exp(WANT.scores[0])),
        (semirings.Entropy(), WANT.entropy),
        (semirings.Tempered(0.5), 0.5 * np.logaddexp.reduce(2 * WANT.scores)),
        (semirings.Renyi(0), math.log(len(WANT.paths))),
        (semirings.Expectation(), WANT.shares @ switches),
        (semirings.Expectation(state=1), WANT.posterior[:, 1].sum()),
        (semirings.SecondOrder(), np.cov(switches, aweights=WANT.shares, ddof=0)),
        (semirings.Polynomial(), np.bincount(switches, WANT.shares)),
        (semirings.Bottleneck(), CHAIN.total(BOTTLENECK)),
    ]:
        close(CHAIN.total(semiring), want)
    assert CHAIN.total(semirings.Boolean()) is True
    assert CHAIN.total(semirings.Counting()) == len(WANT.paths)
    assert {kind().name for kind in semirings.BuiltIn.__subclasses__()} == set(
        semirings.catalogue()
    )
    assert CHAIN.total("max_plus") == CHAIN.total(semirings.MaxPlus())
    close([path.states for path in CHAIN.total(semirings.KBest(3))], WANT.paths[:3])
    with pytest.raises(trellis.InvalidInput, match="choose one of"):
        CHAIN.total("tropical")


def test_totals_that_no_float_holds():
    chain = trellis.Chain(np.full((20_000, 2), -1), np.zeros((2, 2)))
    tiny = chain.total("sum_product")
    assert isinstance(tiny, decimal.Decimal)
    close(float(tiny.ln()), chain.log_partition())
    assert chain.total("counting") == 2**20_000


def test_the_kit_passes_semirings():
    for semiring in (sum_product(commutative=True), max_product(), BOTTLENECK, Languages()):
        report = semirings.check(semiring, most_steps=6, most_states=3)
        assert report.passed, report
        assert "the engine agrees with enumerating the paths" in report.findings


def commuting_languages():
    semiring = Languages()
    semiring.commutative = True
    return semiring


@pytest.mark.parametrize(
    ("semiring", "claim"),
    [
        (sum_product(times=operator.add, one=float), "times distributes"),
        (sum_product(zero=lambda: 0.5), r"zero\(\) is the identity"),
        (sum_product(lift=lambda w: 1.0), r"lift\(-infinity\)"),
        (sum_product(selective=True), "selective"),
        (commuting_languages(), "commutative: a b = b a"),
    ],
)
def test_the_kit_catches_broken_ones(semiring, claim):
    report = semirings.check(semiring, most_steps=4, most_states=3)
    assert not report
    assert re.search(f"FAILED: {claim}", repr(report))
