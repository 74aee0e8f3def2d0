"""The result, its figure, the command, and bad input."""

import json

import fields_cases as cases
import numpy as np
import pandas as pd
import pytest
from scipy.spatial.transform import Rotation
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import erlangen as er
from erlangen.cli import run

X = np.random.default_rng(0).normal(size=(200, 3))


def radius(X):
    return np.linalg.norm(X, axis=1)


@pytest.fixture(scope="module")
def found():
    return er.symmetries(pd.DataFrame(X, columns=["u", "v", "w $ (m)$"]), radius)


def test_formulas_use_the_columns_names(found):
    assert found.formulas[:2] == ("u d/dv - v d/du", "u d/d[w $ (m)$] - [w $ (m)$] d/du")
    assert all(formula in found.summary() for formula in found.formulas)
    assert repr(found).startswith("<Symmetries: exact so(3), dim 3")
    assert found.defect.shape == (3,)


def test_noise_does_not_clutter_formulas():
    y = np.sin(radius(X - [1, 0, 0])) + 0.02 * np.random.default_rng(1).normal(size=200)
    formulas = er.symmetries(X, y).formulas
    assert formulas == ("x d/dy - y d/dx - d/dy", "x d/dz - z d/dx - d/dz", "y d/dz - z d/dy")


def test_formulas_keep_a_centre_that_is_far_from_zero():
    centre = np.array([523_430, -4_312_280])
    places = centre + 30 * X[:, :2]
    y = np.exp(-radius(places - centre) / 40) + 0.005 * np.random.default_rng(1).normal(size=200)
    assert er.symmetries(places, y).formulas == (
        "(x - 523400) d/dy - (y + 4312300) d/dx + 20 d/dx - 30 d/dy",
    )


def test_a_model_that_knows_its_columns_by_name_is_given_them():
    table = pd.DataFrame(X, columns=["a", "b", "c"])
    squares = make_column_transformer((FunctionTransformer(np.square), ["a", "c"]))
    model = make_pipeline(squares, LinearRegression()).fit(table, table.a**2 + table.c**2)
    found = er.symmetries(table[["b", "c", "a"]], model.predict)
    assert "c d/da - a d/dc" in found.formulas
    with pytest.raises(er.InputError, match="Give its method"):
        er.symmetries(table, model)


def test_act_is_the_rotation_that_the_formulas_say(found):
    t = np.random.default_rng(1).normal(size=(200, 3))
    turns = Rotation.from_rotvec(t[:, ::-1] * [1, -1, 1])
    assert found.act(t, X) == pytest.approx(turns.apply(X), abs=1e-7)
    assert found.act(t[0], X) == pytest.approx(turns[0].apply(X), abs=1e-7)
    assert found.act(t, X[0]) == pytest.approx(turns.apply(X[0]), abs=1e-7)
    assert found.act(t[0], X[0]) == pytest.approx(turns[0].apply(X[0]), abs=1e-7)


def test_a_polynomial_flow_commutes_with_the_motion_and_closes():
    case = cases.bent_cycle(np.random.default_rng(0), 200)
    found = er.symmetries(case.X, case.function, **case.options)
    moved = found.act(0.7, case.X)
    assert case.function(moved) == pytest.approx(found.act(0.7, case.function(case.X)), abs=1e-6)
    assert np.abs(moved - case.X).max() > 0.5
    assert found.act(np.full(200, 2 * np.pi), case.X) == pytest.approx(case.X, abs=1e-5)


def test_a_flow_to_infinity_is_an_error():
    x = np.linspace(0.1, 1, 50)
    found = er.symmetries(x, lambda x: x / (1 + x), output="same", degree=2)
    assert found.formulas == ("x^2 d/dx",)
    assert found.act(0.5, x)[:, 0] == pytest.approx(x / (1 - 0.5 * x))
    with pytest.raises(er.InputError, match="infinity"):
        found.act(2, x)


def test_figures(found, tmp_path):
    figure = found.plot()
    figure.savefig(tmp_path / "figure.png", dpi=30)
    assert [axes.get_title() for axes in figure.axes[1:]] == list(found.formulas)
    assert len(er.symmetries(X[:, 0], np.sin).plot().axes) == 1
    assert len(er.symmetries(X[:, 0], np.exp, output="affine").plot().axes) == 2


@pytest.mark.parametrize(
    ("inputs", "y", "options", "message"),
    [
        (np.where(X > 2.5, np.nan, X), radius, {}, "X has NaN.*Remove"),
        (X, np.where(X[:, 0] > 1, np.inf, 1), {}, "y has NaN or infinite"),
        (np.ma.masked_greater(X, 2), radius, {}, "X has NaN"),
        (X, np.full(200, 0.1), {}, "y is constant"),
        (X, lambda X: 0 * X, {}, "y is constant"),
        (X, X, {"output": "same"}, "y equals X"),
        (X, X[1:], {}, "200 rows but y has 199"),
        (X, X[:, 0], {"output": "same"}, "3 columns of X"),
        (X * [1, 1, 0], X, {"output": "same"}, "span 2 of 3"),
        (X, lambda X: X[:, 5], {}, "callable y failed.*IndexError"),
        (X, lambda X: np.log(X), {}, "callable y has NaN"),
        (X, lambda X: X[0], {}, "gave 3 rows for 200"),
        (X, lambda X: None, {}, "callable y has shape"),
        (X, ["a"] * 200, {}, "real numbers"),
        (X * 1j, radius, {}, "complex"),
        (np.ones((50, 2)), radius, {}, "rows of X are the same"),
        (X[:5], radius, {}, "at least 20"),
        (X[:30], radius, {"degree": 2}, "too few to tell 30 fields"),
        (X, radius, {"output": "other"}, "output must be"),
        (X, radius, {"degree": 1.5}, "degree must be"),
        (X, radius, {"blocks": 2}, "divide X's 3 columns"),
        (X.reshape(30, 20), pytest.fail, {"degree": 2}, "4,620 fields.*Lower degree, set blocks"),
        (np.ones((30, 400)), pytest.fail, {}, "400 columns"),
    ],
)
def test_bad_input(inputs, y, options, message):
    with pytest.raises(er.InputError, match=message):
        er.symmetries(inputs, y, **options)


def test_bad_use_of_the_result(found):
    with pytest.raises(er.InputError, match=r"shape \(3,\) or \(200, 3\)"):
        found.act([1, 2], X)
    with pytest.raises(er.InputError, match="3 columns"):
        found.fields(X[:, :2])
    with pytest.raises(er.InputError, match="another order"):
        found.fields(pd.DataFrame(X, columns=found.columns[::-1]))
    with pytest.raises(er.InputError, match="no field"):
        er.symmetries(X[:, 0], np.sin).act(1, X[:, 0])


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def call(line):
        with pytest.raises(SystemExit) as ending:
            run(["symmetries", *line.split()])
        return ending.value.code or 0, *capsys.readouterr()

    return call


def test_command(command, tmp_path):
    table = pd.DataFrame({"name": "a", "p": X[:, 0], "Energy": radius(X[:, :2]) ** 2, "q": X[:, 1]})
    table.to_csv("table.csv", index=False, sep=";", decimal=",")
    status, out, _ = command("table.csv --target energy --plot out.png")
    assert status == 0
    assert "p d/dq - q d/dp" in out
    assert "Energy as a function of p, q; left out: name" in out
    assert (tmp_path / "out.png").stat().st_size

    np.save("steps.npy", np.hstack([X, X * radius(X)[:, None] ** 2]))
    record = json.loads(command("steps.npy --target 4-6 --output same --json")[1])
    assert (record["verdict"], record["name"], record["columns"]) == (
        "exact",
        "so(3)",
        ["x1", "x2", "x3"],
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--target w", "no column 'w'"),
        ("--target x:z", "leaves no column"),
        ("--target z --blocks 3", "divide"),
    ],
)
def test_command_refuses(command, options, message):
    pd.DataFrame(X, columns=list("xyz")).to_csv("table.csv", index=False)
    status, out, err = command(f"table.csv {options}")
    assert (status, out) == (2, "")
    assert message in err


def test_command_does_not_pair_inputs_with_another_rows_target(command):
    table = pd.DataFrame(X, columns=list("xyz"))
    table.loc[3, "z"] = table.loc[8, ["x", "y"]] = np.nan
    table.to_csv("table.csv", index=False)
    status, _, err = command("table.csv --columns x,y --target z")
    assert status == 2
    assert "Row 5 lacks" in err
