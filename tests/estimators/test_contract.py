"""The estimators as scikit-learn sees them."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import erlangen as er

DATA = er.datasets.random_orbit("SO(2)", (1, 2), n_points=240, n_features=6, noise=0.01, rng=0)
X, ANGLES = DATA.points, DATA.elements[:, 0]
METHODS = {
    er.OrbitCoordinates: "transform",
    er.HarmonicRegressor: "predict",
    er.OrbitDensity: "score_samples",
}


@pytest.mark.filterwarnings("ignore::erlangen.NoOrbitWarning")
@parametrize_with_checks([kind() for kind in METHODS])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(("kind", "method"), METHODS.items())
def test_pickles_stacks_and_data_frames_agree(kind, method):
    expected = getattr(kind().fit(X, np.sin(ANGLES)), method)(X)
    for given in (X.reshape(-1, 2, 3), pd.DataFrame(X, columns=list("abcdef")), X.tolist()):
        model = pickle.loads(pickle.dumps(kind().fit(given, np.sin(ANGLES))))
        assert np.allclose(getattr(model, method)(given), expected)


def test_pipeline_with_pandas_output():
    steps = StandardScaler(), er.OrbitCoordinates(output="continuous"), LinearRegression()
    pipeline = make_pipeline(*steps).set_output(transform="pandas").fit(X, np.cos(ANGLES + 1))
    assert pipeline.score(X, np.cos(ANGLES + 1)) > 0.999
    assert list(pipeline[:2].transform(X)) == ["orbitcoordinates0", "orbitcoordinates1"]


def test_grid_searches_find_the_truth():
    search = GridSearchCV(er.HarmonicRegressor("SO(2)"), {"bandwidth": [1, 2, 3]}, cv=3)
    assert search.fit(X, np.sin(3 * ANGLES)).best_params_ == {"bandwidth": 3}
    search = GridSearchCV(er.OrbitDensity("SO(2)"), {"bandwidth": [0.005, 0.01, 0.02]}, cv=3)
    assert search.fit(X).best_params_ == {"bandwidth": 0.01}


def test_no_orbit_warns_and_invents_nothing():
    rng = np.random.default_rng(0)
    blob, y = rng.normal(size=(200, 3)), rng.normal(size=200)
    with pytest.warns(er.NoOrbitWarning, match="same coordinates"):
        assert not er.OrbitCoordinates("SO(2)").fit_transform(blob).any()
    with pytest.warns(er.NoOrbitWarning, match="mean target"):
        assert np.allclose(er.HarmonicRegressor("SO(2)").fit(blob, y).predict(blob), y.mean())
    with pytest.warns(er.NoOrbitWarning, match="kernel estimate"):
        density = er.OrbitDensity("SO(2)").fit(blob)
    entropy = 1.5 * np.log(2 * np.pi * np.e)
    assert density.score(rng.normal(size=(2000, 3))) / 2000 == pytest.approx(-entropy, abs=0.25)


@pytest.mark.parametrize(
    ("estimator", "points", "message"),
    [
        (er.OrbitCoordinates(output="angles"), X, "output"),
        (er.OrbitCoordinates(), np.where(X > 0.5, np.inf, X), "infinity"),
        (er.OrbitCoordinates("E8"), X, "Unknown group"),
        (er.HarmonicRegressor(bandwidth=-1), X, "bandwidth"),
        (er.HarmonicRegressor(), X[:50], "inconsistent"),
        (er.OrbitDensity(source="all"), X, "source"),
        (er.OrbitDensity(bandwidth=0), X, "bandwidth"),
    ],
)
def test_bad_input(estimator, points, message):
    with pytest.raises(er.InputError, match=message):
        estimator.fit(points, ANGLES)


def test_a_bandwidth_that_needs_too_much_memory_is_refused(monkeypatch):
    monkeypatch.setattr("erlangen.estimators.regression._MOST", 50)
    with pytest.raises(er.InputError, match="lower it"):
        er.HarmonicRegressor(bandwidth=1e6).fit(X, ANGLES)
