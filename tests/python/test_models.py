"""Families, files, fitting, simulation and forecasts."""

import copy
import pickle

import numpy as np
import pytest
from support import close, coins, two_states

import trellis
from trellis import Family

NORMAL = trellis.Gaussian([0, 4], [1, 0.5])
COUNTS = trellis.Poisson([1, 9])
EMISSIONS = [
    NORMAL,
    COUNTS,
    trellis.Categorical([[0.8, 0.1, 0.1], [0.1, 0.2, 0.7]], ["a", "b", "c"], "c"),
    trellis.MultivariateGaussian([[0, 0], [3, 3]], [np.eye(2), 2 * np.eye(2)], "diagonal"),
    trellis.Logistic([0, 6], [1, 0.5]),
    trellis.GaussianMixture([[0.5, 0.5], [0.3, 0.7]], trellis.Gaussian([0, 3, 8, 12], [1] * 4)),
    trellis.Exponential([0.1, 5]),
    trellis.Gamma([2, 30], [1, 0.5]),
    trellis.LogNormal([0, 3], [0.5, 0.5]),
    trellis.Beta([2, 9], [9, 2]),
    trellis.Binomial(10, [0.1, 0.7]),
    trellis.NegativeBinomial([2, 30], [3, 8]),
    trellis.StudentT([0, 8], [1, 1], [3, 5]),
    trellis.VonMises([-1, 2], [4, 8]),
    trellis.GaussianRegression([0, 5], [[1], [-1]], [1, 1]),
    trellis.Independent([NORMAL, COUNTS]),
]


def test_every_family_has_a_class():
    assert sorted(one.name for one in EMISSIONS) == sorted(trellis._core.family_names())


@pytest.mark.parametrize("emission", EMISSIONS, ids=lambda emission: emission.name)
def test_a_family_is_saved_pickled_simulated_and_fitted(emission, tmp_path):
    model = two_states(emission, state_names=["low", "hög"])
    model.save(tmp_path / "model.json")
    copies = [trellis.HMM.load(tmp_path / "model.json"), pickle.loads(pickle.dumps(model))]
    for other in [*copies, copy.deepcopy(model), trellis.HMM.from_json(model.to_json())]:
        assert other.to_json() == model.to_json()
        assert type(other.emission) is type(emission)
    assert repr(emission) in repr(model)

    covariates = np.linspace(-1, 1, 2000) if emission.name == "gaussian_regression" else None
    drawn = model.simulate(2000, seed=3, covariates=covariates)
    assert np.mean(model.viterbi(drawn.observations).states == drawn.states) > 0.85
    fit = model.fit(drawn.observations, max_updates=5, tolerance=0)
    assert fit.history[-1] > fit.history[0] and (np.diff(fit.history) > -1e-9).all()
    close(fit.model.transition, model.transition, 0.05)
    assert pickle.loads(pickle.dumps(fit)).log_likelihood == fit.log_likelihood


def test_a_repr_makes_the_model_again():
    model = two_states(state_names=["a", "b"])
    assert eval(repr(model), vars(trellis)).to_json() == model.to_json()
    assert repr(trellis.Poisson(range(100))) == "Poisson(rate=[0, 1, 2, ..., 97, 98, 99])"


def test_models_are_immutable():
    model = two_states()
    with pytest.raises(AttributeError, match="replace"):
        model.transition = np.eye(2)
    with pytest.raises(AttributeError, match="immutable"):
        model.emission.mean = [1, 2]
    with pytest.raises(ValueError, match="read-only"):
        model.emission.mean[0] = 1
    assert model.replace(initial=[1, 0]).initial.tolist() == [1, 0]


def test_repairs_and_doubtful_fits_warn():
    with pytest.warns(trellis.TrellisWarning, match="normalised"):
        assert two_states().replace(initial=[0.5, 0.499]).initial.sum() == pytest.approx(1)
    with pytest.warns(trellis.TrellisWarning, match="not converged") as shown:
        fit = two_states().fit(two_states().simulate(100).observations, max_updates=1)
    assert (fit.stopped, shown[0].filename) == ("max_updates", __file__)


def test_file_errors(tmp_path):
    with pytest.raises(FileNotFoundError):
        trellis.HMM.load(tmp_path / "absent.json")
    with pytest.raises(FileNotFoundError, match="cannot write"):
        two_states().save(tmp_path / "absent" / "model.json")
    (tmp_path / "binary.json").write_bytes(b'{"\xff\xfe')
    with pytest.raises(trellis.InvalidInput, match="binary.json"):
        trellis.HMM.load(tmp_path / "binary.json")


@pytest.fixture(scope="module")
def drawn():
    return two_states().simulate(600, seed=5)


def test_fit_options(drawn):
    model, x = two_states(state_names=["a", "b"]), drawn.observations
    plain = model.fit(x)
    assert plain.stopped == "converged"
    assert model.fit(x, frozen="sd").model.emission.sd.tolist() == [1, 0.5]
    assert model.fit(x, topology="left_to_right").model.transition[1, 0] == 0
    sticky = model.fit(x, prior=trellis.Prior(sticky=1000)).model
    assert (sticky.transition.diagonal() > plain.model.transition.diagonal()).all()
    hard = model.fit(x, training="viterbi")
    close(hard.history[-1], hard.model.viterbi(x).log_probability)
    for known in (drawn.states, np.array(["a", "b"])[drawn.states]):
        means = [x[drawn.states == state].mean() for state in (0, 1)]
        close(model.fit(x, known_states=known).model.emission.mean, means)
    assert model.fit(x, known_states=[-1, None] * 300).log_likelihood == plain.log_likelihood


def test_progress(drawn, capsys):
    model, x, seen = two_states(), drawn.observations, []
    fit = model.fit(x, progress=seen.append)
    assert [now.objective for now in seen] == fit.history[1:].tolist()
    stopped = model.fit(x, progress=lambda now: now.updates < 2)
    assert (stopped.updates, stopped.stopped) == (2, "interrupted")
    with pytest.raises(ZeroDivisionError):
        model.fit(x, progress=lambda now: 1 / 0)
    assert capsys.readouterr().err == ""
    model.fit(x, progress=True)
    assert f"{fit.updates} updates" in capsys.readouterr().err


def test_fitting_with_no_start(drawn):
    fit = trellis.fit(drawn.observations, ["low", "high"], restarts=4)
    assert (fit.model.state_names, fit.starts) == (["low", "high"], 4)
    close(fit.log_likelihood, two_states().fit(drawn.observations).log_likelihood, 1e-5)
    words = trellis.fit([list("aabab"), list("bbbc")], 1, "categorical").model.emission
    assert words.symbols == ["a", "b", "c"]
    close(words.probabilities, [[3 / 9, 5 / 9, 1 / 9]])
    mixed = [[0.5, "x"], [1.5, "y"], [1.0, "y"]]
    parts = trellis.fit(mixed, 1, Family("independent", parts=["gaussian", "categorical"]))
    assert parts.model.emission.columns[1].symbols == ["x", "y"]


@pytest.mark.filterwarnings("ignore::trellis.TrellisWarning")
def test_transition_covariates():
    slopes = [[[0], [2]], [[0], [0]]]
    model = two_states(covariates=trellis.TransitionCovariates([0], slopes))
    x = model.simulate(3000, covariates=np.sin(np.arange(3000))).observations
    assert pickle.loads(pickle.dumps(model)).log_likelihood(x) == model.log_likelihood(x)
    found = model.fit(x, max_updates=5).model.covariates.slopes
    assert found[0, 1, 0] - found[0, 0, 0] == pytest.approx(2, abs=0.4)
    assert trellis.fit(x, 2, transition_covariates=1, restarts=1, max_updates=2).model.columns == 2


def test_selection(drawn):
    table = trellis.select(drawn.observations, range(1, 4), restarts=2, max_updates=50)
    best = table.best_by_bic
    assert (best.states, best.parameters) == (2, best.fit.model.free_parameters)
    close(best.aic, 2 * best.parameters - 2 * best.fit.log_likelihood)
    assert f"{best.bic:.2f}*" in repr(table)


def test_supervised():
    words, tags = [["the", "dog"], ["a", "cat", "sat"]], [["D", "N"], ["D", "N", "V"]]
    model = trellis.fit_supervised(words, tags, "categorical").model
    assert [model.state_names[s] for s in model.viterbi(["a", "yak", "sat"]).states] == tags[1]


def test_gibbs(drawn):
    models = two_states().gibbs(drawn.observations, draws=50, burn_in=10, prior={"sticky": 1})
    assert len(models) == 50
    close(np.mean([model.emission.mean for model in models], axis=0), [0, 3], 0.2)


def test_simulation_is_seeded():
    first, second = two_states().simulate([5, 7], seed=2)
    assert (first.observations == two_states().simulate(5, seed=2).observations).all()
    assert (second.observations[:5] != first.observations).all()


def test_forecasts(drawn):
    model, x = two_states(), drawn.observations
    close(model.stationary_distribution(), [2 / 3, 1 / 3])
    close(model.predictive_log_densities(x).sum(), model.log_likelihood(x))
    close(model.predicted_states(x)[1:], model.filtered(x)[:-1] @ model.transition)
    ahead = model.forecast(x, 3, level=0.5)
    close(ahead.state_probabilities[0], model.filtered(x)[-1] @ model.transition)
    close(ahead.mean, ahead.state_probabilities @ model.emission.mean)
    assert (ahead.lower < ahead.median).all() and (ahead.median < ahead.upper).all()
    tosses = coins().forecast("HTT", 2)
    want = tosses.state_probabilities @ coins().emission.probabilities
    close(tosses.symbol_probabilities[0], want)
    residuals = model.residuals(x)
    close([residuals.mean(), residuals.std()], [0, 1], 0.12)
    close(model.residuals(x, [100, 500])[0], residuals[:100])
