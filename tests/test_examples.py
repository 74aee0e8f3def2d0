"""Every example runs, finds what it is meant to show, and draws its figure."""

import runpy
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

FOLDER = Path(__file__).parents[1] / "examples"
EXAMPLES = runpy.run_path(str(FOLDER / "run_all.py"))["EXAMPLES"]


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Return a function that runs an example in an empty folder and gives its variables."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(FOLDER)
    plt.switch_backend("agg")

    def variables(name):
        for package in EXAMPLES[name]:
            pytest.importorskip(package)
        found = runpy.run_path(str(FOLDER / f"{name}.py"))
        assert capsys.readouterr().out
        assert plt.imread(f"{name}.png").std() > 0
        return found

    yield variables
    plt.close("all")


def test_every_example_is_listed_and_in_the_gallery():
    assert {path.stem for path in FOLDER.glob("*.py")} == {*EXAMPLES, "run_all", "angles"}
    gallery = (FOLDER.parent / "docs/gallery.md").read_text(encoding="utf-8")
    assert [name for name in EXAMPLES if f"figures/{name}.png" not in gallery] == []


def test_pixel_permutations(run):
    found = run("pixel_permutations")
    assert [str(fit.group) for fit in found["fits"].values()] == ["SO(2)", "T^2", "SO(2)"]
    assert max(found["errors"].values()) < 2
    assert (found["made"] - found["new"]).std() < 0.3 * (found["start"] - found["new"]).std()


def test_orientation(run):
    found = run("orientation")
    assert 4 * found["error"] < found["tuned"]


def test_mechanics(run):
    *circles, torus = run("mechanics")["fits"].values()
    weights = [fit.representation.weights.tolist() for fit in circles]
    assert weights == [[[1, 5]], [[3, 4]], [[1, 3]], [[2, 5]], [[2, 3]]]
    assert str(torus.group) == "T^2"


def test_cyclooctane(run):
    answers = [(fit.verdict, str(fit.group)) for fit in run("cyclooctane")["fits"].values()]
    assert answers == [("orbit", "T^2"), ("invariant", "SO(2)")]


def test_equivariant_networks(run):
    for table in run("equivariant_networks")["tables"].values():
        assert list(table.verdict) == ["orbit"] * 5
        assert table.relative_residual.max() < 0.1


def test_density(run):
    kernel, cloud, orbit = run("density")["scores"].values()
    assert min(cloud, orbit) > kernel + 3


def test_rigidity(run):
    found = run("rigidity")
    assert found["least"].min() > 0.2
    assert found["slope"] == pytest.approx(-0.5, abs=0.12)


def test_model_audit(run):
    found = run("model_audit")
    plain, augmented = found["audits"].values()
    assert (found["in_data"].verdict, found["in_data"].name) == ("exact", "se(2)")
    assert (augmented.verdict, augmented.name) == ("approximate", "se(2)")
    assert augmented.spectrum[2] < 0.7 * plain.spectrum[2]


def test_grid_cells(run):
    found = run("grid_cells")
    assert str(found["fit"].group) == "T^2"
    assert found["error"] < 8


def test_head_direction(run):
    found = run("head_direction")
    assert found["error"] < min(8, found["alone"] / 2)
    assert 0.85 < found["covered"] < 0.96


def test_several_orbits(run):
    found = run("several_orbits")
    assert sorted(str(fit.group) for fit in found["fits"]) == ["SO(2)", "SO(3)", "T^2"]
    assert found["accuracy"] > 0.98


def test_networks(run):
    found = run("networks")
    assert found["different"].pvalue < 0.01 < found["alike"].pvalue
