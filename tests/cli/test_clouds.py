from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import erlangen as er
from erlangen.cli.terminal import working


def test_summary_leads_with_the_answer_and_accounts_for_columns(erlangen, angles):
    outcome = erlangen("detect", "loop.csv")
    assert (outcome.status, outcome.err) == (0, "")
    assert outcome.out.startswith("The points lie on an orbit of SO(2) with weights (1, 3).")
    assert "200 rows, 4 columns: a, b, c, d; left out: cell (text)" in outcome.out


def test_every_output_at_once(erlangen, angles):
    outputs = {"coordinates": "a.csv", "save": "a.npz", "plot": "a.png", "report": "a.html"}
    flags = [f"--{option}={name}" for option, name in outputs.items()]
    record = erlangen("detect", "loop.csv", "--group", "SO(2)", "--json", *flags).record
    expected = {"verdict": "orbit", "group": "SO(2)", "weights": [[1, 3]], "dims": [2, 2]}
    assert record.items() >= (expected | {"n_points": 200, "n_features": 4}).items()
    assert record["written"] == outputs
    assert er.load("a.npz").residual == record["residual"] < 1e-6

    table = pd.read_csv("a.csv")
    assert list(table) == ["label", "angle"]
    assert table["label"].tolist() == [f"cell {i}" for i in range(200)]
    agreement = [abs(np.exp(1j * (table["angle"] + sign * angles)).mean()) for sign in (1, -1)]
    assert max(agreement) == pytest.approx(1)
    with Image.open("a.png") as image:
        assert image.format == "PNG"
    assert "weights (1, 3)" in Path("a.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("group", "representation", "names"),
    [("T^2", [[1, 0], [0, 1]], "angle_1,angle_2"), ("SO(3)", (3, 5), "qx,qy,qz,qw")],
)
def test_coordinates_are_those_of_the_saved_fit(erlangen, group, representation, names):
    points = er.datasets.random_orbit(group, representation, n_points=1500, rng=0).points
    np.save("p.npy", points)
    erlangen("detect", "p.npy", "--group", group, "--coordinates", "g.csv", "--save", "f.npz")
    assert Path("g.csv").read_text().split()[0] == names
    elements = np.loadtxt("g.csv", delimiter=",", skiprows=1)
    np.testing.assert_allclose(er.load("f.npz").inverse_transform(elements), points, atol=1e-5)


def test_no_orbit_is_an_answer_without_coordinates(erlangen):
    np.save("p.npy", np.random.default_rng(0).normal(size=(200, 3)))
    Path("old.csv").write_text("old")
    outcome = erlangen(
        "detect", "p.npy", "--group=SO(2)", "--json", "--coordinates=old.csv", "--save=f.npz"
    )
    assert outcome.record.items() >= {"verdict": "none", "group": None, "weights": None}.items()
    assert outcome.record["written"] == {"save": "f.npz"}
    assert "Nothing was written to old.csv" in outcome.err
    assert "from before" in outcome.err
    assert Path("old.csv").read_text() == "old"
    assert erlangen("apply", "f.npz", "p.npy").refused("f.npz", "no orbit")


def test_apply_decodes_another_recording(erlangen, angles):
    erlangen("detect", "loop.csv", "--save", "f.npz", "--coordinates", "all.csv")
    pd.read_csv("loop.csv")[:7].to_csv("few.csv", index=False)
    outcome = erlangen("apply", "f.npz", "few.csv", "--coordinates=o.csv", "--distances", "--json")
    assert (outcome.record["n_points"], outcome.err) == (7, "")
    table = pd.read_csv("o.csv")
    assert table.pop("distance").max() < 1e-6
    pd.testing.assert_frame_equal(table, pd.read_csv("all.csv")[:7])


def test_apply_notices_other_columns(erlangen, angles):
    erlangen("detect", "loop.csv", "--save", "f.npz")
    assert erlangen("apply", "f.npz", "loop.csv", "--columns", "a:c").refused("4 coordinates")
    swapped = pd.read_csv("loop.csv")[["b", "a", "c", "d"]]
    swapped.to_csv("renamed.csv", index=False, header=list("wxyz"))
    assert erlangen("apply", "f.npz", "renamed.csv").refused("not those of the fit")
    swapped.to_csv("unnamed.csv", index=False, header=False)
    assert "far from the orbit" in erlangen("apply", "f.npz", "unnamed.csv").err

    swapped.to_csv("swapped.csv", index=False)
    for name in ("loop", "swapped"):
        erlangen("apply", "f.npz", f"{name}.csv", "--coordinates", f"{name}_angles.csv")
    found, expected = (
        pd.read_csv(f"{name}_angles.csv").iloc[:, -1] for name in ("swapped", "loop")
    )
    pd.testing.assert_series_equal(found, expected)


def test_reader_options_are_passed_on(erlangen, angles):
    points = er.read_points("loop.csv")
    np.savez("two.npz", loop=points, other=points[:50])
    assert erlangen("detect", "two.npz").refused("--key", "loop", "other")
    record = erlangen("detect", "two.npz", "--key", "loop", "--columns", "1-2", "--json").record
    assert (record["weights"], record["n_points"]) == ([[1]], 200)
    np.savetxt("bare.txt", points)
    assert erlangen("detect", "bare.txt", "--header", "--json").record["n_points"] == 199


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["detect", "absent.csv"], ["absent.csv"]),
        (["detect", "loop.csv", "--group", "E8"], ["Unknown group", "E8"]),
        (["detect", "loop.csv", "--columns", "a,z"], ["z"]),
        (["detect", "loop.csv", "--distances"], ["--coordinates"]),
        (["detect", "gap.csv"], ["gap.csv", "ine 3"]),
        (["detect", "tiny.csv"], ["tiny.csv", "points"]),
        (["apply", "loop.csv", "loop.csv"], ["loop.csv", "fit"]),
    ],
)
def test_bad_input_gets_one_message(erlangen, angles, arguments, words):
    Path("gap.csv").write_text("x,y\n1.5,2\n3,oops\n4,5\n")
    Path("tiny.csv").write_text("x,y\n1.5,2\n3,4\n")
    assert erlangen(*arguments).refused(*words)


def test_names_cannot_drive_the_terminal(erlangen, angles):
    text = Path("loop.csv").read_text().replace("cell,a,", "cell,a\x1b[2J[bold],")
    Path("loop.csv").write_text(text)
    assert r"a\x1b[2J[bold]" in erlangen("detect", "loop.csv").out
    assert erlangen("detect", "\x1b]0;x\x07.csv").refused(r"\x1b]0;x\x07.csv")


def test_coordinates_give_the_input_row_where_rows_were_skipped(erlangen, angles):
    erlangen("detect", "loop.csv", "--save", "f.npz", "--coordinates", "all.csv")
    lines = Path("loop.csv").read_text().splitlines()
    lines[5], lines[9] = ",,,,", "cell 8,,NA,,"
    Path("gaps.csv").write_text("\n".join(lines))
    record = erlangen("apply", "f.npz", "gaps.csv", "--coordinates", "o.csv", "--json").record
    assert record["empty_rows"] == [6, 10]
    table = pd.read_csv("o.csv")
    expected = pd.read_csv("all.csv").iloc[table.pop("row") - 2]
    pd.testing.assert_frame_equal(table, expected.reset_index(drop=True))


def test_a_transposed_table_gets_a_hint_that_works(erlangen, angles):
    pd.read_csv("loop.csv", index_col=0).T.to_csv("side.csv")
    outcome = erlangen("detect", "side.csv")
    assert "--transpose" in outcome.out + outcome.err
    record = erlangen("detect", "side.csv", "--transpose", "--json").record
    assert (record["weights"], record["columns"]) == ([[1, 3]], list("abcd"))


def test_warnings_are_plain_notes(erlangen):
    Path("a.gml").write_text("graph [ node [ id 1 graphics [ x 1 ] ] ]")
    with working("Reading"):
        er.read_graph("a.gml")
    assert erlangen("--version").err.startswith("Warning: Reading GML: ")
