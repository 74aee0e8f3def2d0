"""Tables as people save them give the clean answer, or an error that names the cause."""

import gzip
import subprocess
import sys

import numpy as np
import openpyxl
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import erlangen as er

POINTS = [[1.5, -2.25], [0.5, 3.0], [4.75, 0.125]]
ROWS = "1.5,-2.25\n0.5,3\n4.75,0.125\n"
LABELLED = "a,1.5,-2.25\nb,0.5,3\nc,4.75,0.125\n"
INDEXED = "0,1.5,-2.25\n1,0.5,3\n2,4.75,0.125\n"

SAME_POINTS = {
    "bare": ROWS,
    "header": "x,y\n" + ROWS,
    "mark and CRLF": "\ufeff" + ROWS.replace("\n", "\r\n"),
    "CR": ROWS.replace("\n", "\r"),
    "title": "Run 3\n" + ROWS,
    "title with a comma": "Run 3, second try\n\nx,y\n" + ROWS,
    "padded title": "Results,\n,\nx,y\n" + ROWS + ",\n,\n",
    "details": "Rate,1000\nBy,Ann\n\nx,y\n" + ROWS,
    "units": "x,y\n(mm),(mm)\n" + ROWS,
    "no units": "x,y\n-,-\n" + ROWS,
    "comments": '# a 5" disc\n%more\n1.5,-2.25\n  # here too\n\n0.5,3\n   \n4.75,0.125',
    "decimal commas": "x;y\n" + ROWS.replace(",", ";").replace(".", ","),
    "decimal commas and spaces": ROWS.replace(",", " ").replace(".", ","),
    "decimal commas and tabs": ROWS.replace(",", "\t").replace(".", ","),
    "quoted decimal commas": '"1,5","-2,25"\n"0,5",3\n"4,75","0,125"\n',
    "separator line": "sep=;\n" + ROWS.replace(",", ";"),
    "aligned": "A table of 3 points\n   1.5 \t-2.25\n   0.5    3 # note\n  4.75  0.125  \n",
    "spaced": ROWS.replace(",", " , "),
    "trailing separator": ROWS.replace("\n", ",\n"),
    "signs": "+15e-1,\N{MINUS SIGN}2.25\n.5,3.\n4.75,1.25E-01\n",
    "Fortran": "1.5D+00 -2.25D+00\n5.0D-01 3.0D+00\n4.75D+00 1.25D-01\n",
    "labels with semicolons": "a;1,1.5,-2.25\nb;x,0.5,3\nc;x,4.75,0.125\n",
    "labels": LABELLED,
    "labels and title": "Results\n" + LABELLED,
    "labels with marks": LABELLED.replace("a,", "#1,").replace("b,", "%b,"),
    "labels with spaces": "Rat 1\t1.5\t-2.25\nRat 2\t0.5\t3\nRat 3\t4.75\t0.125\n",
    "label with a line break": LABELLED.replace("b,", '"b,\nb",'),
    "a last label like a statistic": LABELLED.replace("c,", "Max,"),
    "hours within a group": ",WT,WT\n,0,4\n" + LABELLED,
    "wavelengths": "sample,400,410\n" + LABELLED,
    "wavelengths without a corner": ",400,410\n" + LABELLED,
    "numbers above a repeating index": ",0,1\n" + INDEXED.replace("2,4.75", "1,4.75"),
    "wavelengths above an index": ",400,410\n" + INDEXED,
    "wavelengths above ids": "id,400,410\n" + INDEXED,
    "R": '"x" "y"\n"1" 1.5 -2.25\n"2" 0.5 3\n"3" 4.75 0.125\n',
    "numbered classes": "x,y,Label\n1.5,-2.25,0\n0.5,3,1\n4.75,0.125,0\n",
    "sparse notes": "x,y,note\n1.5,-2.25,\n0.5,3,odd\n4.75,0.125,\n",
    "dates": "t,x,y\n2024-01-01,1.5,-2.25\n2024-01-02,0.5,3\n2024-01-03,4.75,0.125\n",
}


@pytest.mark.parametrize("text", SAME_POINTS.values(), ids=SAME_POINTS)
@pytest.mark.filterwarnings("ignore:.*Empty rows")
def test_variants_give_the_clean_points(saved, text):
    assert_array_equal(er.read_points(saved(text)), POINTS)


REFUSED = [
    ("x,y\n1,2\n\n3,oops\n5,6\n", "line 4, column 2, 'oops'"),
    ("1.5,oops\n" + ROWS, "line 1, column 2, 'oops'"),
    ("oops,1.5\n" + ROWS, "line 1, column 1, 'oops'"),
    ("1.5\n" + ROWS, "line 1, column 2, an empty cell"),
    ("x,y\n1,12%\n2,13%\n", "line 2, column 2, '12%'"),
    (ROWS + "#REF!,1\n", "line 4, column 1, '#REF!'"),
    (ROWS + "1e999,1\n", "line 4, column 1, '1e999' is too large"),
    (ROWS + "1,2,3\n", "Line 4 has 3 cells"),
    ("1,2,3\n" + ROWS, "Line 1 has 3 cells"),
    (ROWS + '"1,2\n3,4\n', "Line 4 .* unclosed quote"),
    (LABELLED + "Total,6.75,0.875\n", "line 4, column 1, 'Total'"),
    (LABELLED + "mean,2.25,0.29\nstd,2.2,2.6\n", "line 4, column 1, 'mean'"),
    ("1,234\t5\n2,500\t6\n", "decimal comma or a thousands"),
    ("1,5;2,5\n1.234;3,5\n", "line 2, column 1, '1.234' mixes"),
    ("x,y\n1,5,2,25\n3,5,4,75\n", "both separators and decimal marks"),
    ("0,1\n1,0\n0,-1\n-1,0\n", "Line 1 may be a point"),
    ("name,city\nAnn,Rome\nBob,Oslo\n", "No column holds coordinates"),
    ("[[1.5, 2, 3],\n [3, 4, 5]]\n", "line 1, column 1, .*not a plain"),
    ("2 3 a 4\n1 2 3 b 4\n1 2 3 c 4\n", "line 1, column 3"),
    ("x,y\n", "no data"),
    ("", "no data"),
    (ROWS.encode("utf-16"), "not UTF-8"),
]


@pytest.mark.parametrize(("text", "message"), REFUSED)
def test_bad_tables_are_refused_with_the_place(saved, text, message):
    with pytest.raises(er.InputError, match=f"data.csv: .*{message}"):
        er.read_points(saved(text))


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
@pytest.mark.parametrize("index", [False, True])
@pytest.mark.parametrize("names", [None, ["x", "y", "z"]])
def test_what_pandas_writes(tmp_path, suffix, index, names):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(12, 3)), rng.permutation(40)[:12], names)
    path = tmp_path / f"frame.{suffix}"
    getattr(frame, "to_excel" if suffix == "xlsx" else f"to_{suffix}")(path, index=index)
    cloud = er.read_point_cloud(path)
    assert_allclose(cloud.points, frame, rtol=1e-14)
    assert cloud.columns == tuple(map(str, frame.columns))
    assert cloud.labels == (tuple(map(str, frame.index)) if index else None)


def test_the_record_accounts_for_every_column_and_line(saved):
    rows = "".join(f"{row + 1},{row / 8},NA {row},{-row},\n" for row in range(12))
    cloud = er.read_point_cloud(saved("Trial 7\nframe,x,cell,y,note\n" + rows))
    assert cloud.left_out == {"frame": "row numbers", "cell": "text", "note": "empty"}
    assert cloud.labels == tuple(f"NA {row}" for row in range(12))
    assert cloud.skipped_lines == (1, 2)
    assert str(cloud).startswith("12 rows, 2 columns: x, y; left out: frame (row numbers)")


@pytest.mark.parametrize("columns", ["x,y", " X, Y", "x:y", "2-3", "2,3", ["x", "y"], [1, -2]])
def test_columns_are_chosen_by_name_range_or_position(saved, columns):
    path = saved("name,x,y,z\n" + LABELLED.replace("\n", ",n/a\n"))
    assert_array_equal(er.read_points(path, columns=columns), POINTS)


def test_an_unknown_column_lists_the_known_ones(saved):
    with pytest.raises(er.InputError, match=r"no column 'w'.*x, y"):
        er.read_points(saved("x,y\n" + ROWS), columns="x,w")


def test_header_settles_an_ambiguous_first_row(saved):
    path = saved("0,1\n1,0\n0,-1\n")
    assert len(er.read_points(path, header=True)) == 2
    assert len(er.read_points(path, header=False)) == 3


def test_numpy_writes_its_header_as_a_comment(tmp_path):
    np.savetxt(tmp_path / "points.txt.gz", POINTS, header="x y")
    cloud = er.read_point_cloud(tmp_path / "points.txt.gz")
    assert (cloud.points.tolist(), cloud.columns) == (POINTS, ("x", "y"))


def test_a_truncated_archive_is_refused(saved):
    with pytest.raises(er.InputError, match="cut short"):
        er.read_points(saved(gzip.compress(ROWS.encode())[:-9], "data.csv.gz"))


def test_a_sheet_is_chosen_by_key_and_its_table_may_start_anywhere(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "book.xlsx"
    for title, last in [("good", POINTS[-1]), ("bad", [1, "#DIV/0!"])]:
        sheet = book.create_sheet(title)
        for row in [["Results"], [], ["x", "y"], *POINTS[:-1], last]:
            sheet.append([None, *row])
    book.save(path)
    assert_array_equal(er.read_points(path, key="good"), POINTS)
    with pytest.raises(er.InputError, match=r"one of: 'good', 'bad'\."):
        er.read_points(path)
    with pytest.raises(er.InputError, match="line 6, column 3"):
        er.read_points(path, key="bad")


def test_parquet_lists_are_coordinates_and_nulls_are_missing(tmp_path):
    path = tmp_path / "table.parquet"
    frame = pd.DataFrame({"kind": pd.Categorical([*"aba"]), "v": POINTS, "w": [1, None, 2]})
    frame.to_parquet(path)
    cloud = er.read_point_cloud(path, columns="v")
    assert (cloud.points.tolist(), cloud.columns) == (POINTS, ("v[0]", "v[1]"))
    assert cloud.labels == ("a", "b", "a")
    assert_array_equal(er.read_points(path)[:, 2], [1, np.nan, 2])


def test_parquet_keeps_what_pandas_knows_of_ranges_and_categories(tmp_path):
    frame = pd.DataFrame(POINTS, pd.RangeIndex(100, 103, name="trial"), ["x", "y"])
    frame.to_parquet(tmp_path / "a.parquet")
    assert er.read_point_cloud(tmp_path / "a.parquet").labels == ("100", "101", "102")
    frame.assign(dose=pd.Categorical([5, 1, 5])).to_parquet(tmp_path / "a.parquet")
    assert_array_equal(er.read_points(tmp_path / "a.parquet"), POINTS)


def test_a_format_loads_only_the_packages_that_it_needs(saved, tmp_path):
    np.save(tmp_path / "data.npy", POINTS)
    script = (
        "import sys, erlangen as er\n"
        "heavy = {'scipy', 'igraph', 'h5py', 'PIL', 'openpyxl'}\n"
        "er.read_points(sys.argv[1]); print(*(heavy | {'pyarrow'}) & set(sys.modules))\n"
        "er.read_points(sys.argv[2]); print(*heavy & set(sys.modules))\n"
    )
    command = [sys.executable, "-c", script, tmp_path / "data.npy", saved(ROWS)]
    assert subprocess.check_output(command, text=True).split() == []


@pytest.mark.parametrize("gap", ["", "NaN", "na", "#N/A", "NULL"])
def test_gaps_are_missing_values(saved, gap):
    cloud = er.read_point_cloud(saved(f"id,x,y,z\n7,{gap},2,{gap}\n{gap},3.5,{gap},\n9,1,4,\n"))
    assert_array_equal(cloud.points, [[np.nan, 2], [3.5, np.nan], [1, 4]])
    assert (cloud.left_out, cloud.rows) == ({"id": "identifiers", "z": "empty"}, None)


def test_empty_rows_are_reported_and_the_others_keep_their_line(saved):
    path = saved("name,x,y\n,,\na,1.5,-2.25\n# note\nz,NA,\n\nb,0.5,3\nc,4.75,0.125\n,,\n\n")
    cloud = er.read_point_cloud(path)
    assert (cloud.rows.tolist(), cloud.labels) == ([3, 7, 8], ("a", "b", "c"))
    assert str(cloud).endswith("empty rows skipped: 4 (at 2, 5, 6, 9)")
    with pytest.warns(UserWarning, match="Empty rows were skipped: 4"):
        assert_array_equal(er.read_points(path), POINTS)


@pytest.mark.parametrize(
    ("names", "scale"),
    [("2,10,16,28,39,43", 1), ("903,417,652,288,731,150", 1), ("9,4,6,2,7,1", 0.37)],
)
def test_a_header_of_unit_numbers_is_not_taken_for_a_point(tmp_path, names, scale):
    rates = np.random.default_rng(0).poisson(20, size=(60, 6)) * scale
    np.savetxt(tmp_path / "a.csv", rates, "%g", ",", header=names, comments="")
    with pytest.raises(er.InputError, match=r"Line 1 .* header of numbers"):
        er.read_points(tmp_path / "a.csv")
    assert_allclose(er.read_points(tmp_path / "a.csv", header=True), rates)


def test_a_table_on_its_side_gets_a_hint_and_can_be_transposed(tmp_path):
    values = np.random.default_rng(0).normal(size=(3, 20))
    cells = [f"c{at}" for at in range(20)]
    pd.DataFrame(values, ["t", "x", "y"], cells).to_csv(tmp_path / "a.csv")
    assert "--transpose" in str(er.read_point_cloud(tmp_path / "a.csv"))
    cloud = er.read_point_cloud(tmp_path / "a.csv", transpose=True, time="t")
    assert (cloud.columns, cloud.labels, cloud.hint) == (("x", "y"), tuple(cells), "")
    assert_array_equal(np.column_stack([cloud.times, cloud.points]), values.T)


def test_columns_numbered_from_one_above_fractions(tmp_path):
    values = np.random.default_rng(0).normal(size=(12, 3))
    np.savetxt(tmp_path / "a.csv", values, delimiter=",", header="1,2,3", comments="")
    assert_array_equal(er.read_points(tmp_path / "a.csv"), values)


@pytest.mark.parametrize("width", [1, 2])
def test_a_curve_may_begin_at_the_numbers_of_pandas_header(saved, width):
    angles = np.linspace(0, 6, 50)
    points = np.column_stack([np.sin(angles), np.cos(angles)])[:, :width]
    plain = "".join(",".join(f"{value:g}" for value in row) + "\n" for row in points)
    for text in (plain, pd.DataFrame(points).to_csv(index=False)):
        assert er.read_points(saved(text)) == pytest.approx(points, abs=1e-6)


def test_a_lone_zero_above_one_column_is_a_header_or_in_doubt(saved):
    noise = np.random.default_rng(0).normal(size=30)
    assert len(er.read_points(saved(pd.Series(noise + 50).to_csv(index=False)))) == 30
    with pytest.raises(er.InputError, match="pandas"):
        er.read_points(saved(pd.Series(noise).to_csv(index=False)))


def test_the_faces_of_a_mesh_are_not_taken_for_points(saved):
    vertices = "".join(f"v {x} {y} 1.5\n" for x, y in POINTS)
    assert_array_equal(er.read_points(saved(vertices, "a.obj"))[:, :2], POINTS)
    for text, name in [(vertices + "f 1 2 3\n", "a.obj"), ("OFF\n1 0 0\n0.5 1 2\n", "a.off")]:
        with pytest.raises(er.InputError, match="mesh"):
            er.read_points(saved(text, name))
