"""Seeded random files: any mix of habits gives the clean answer, and damage is never silent."""

import contextlib
import csv
import io

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import erlangen as er
from erlangen.files.tables import text as tables

pytestmark = pytest.mark.filterwarnings("ignore:.*Empty rows")

SEEDS = range(100)
STEMS = ["n", "Rat ", "\xe9\u732b", 'a "b", c', "NA-"]


def spell(rng, header, rows):
    """Return a table as text with a random mix of habits, and the line number of each row."""
    separator = rng.choice([",", ";", "\t", " "])
    mark = rng.choice([".", ","]) if separator == ";" else "."
    quoting = [csv.QUOTE_MINIMAL, csv.QUOTE_ALL][rng.integers(2)]

    def line(row):
        cells = [str(cell).replace(".", mark) if isinstance(cell, float) else cell for cell in row]
        text = io.StringIO()
        csv.writer(text, delimiter=separator, quoting=quoting, lineterminator="").writerow(cells)
        return text.getvalue()

    lines = [each for each in ["# exported, by Ann", "Results", ""] if rng.random() < 0.3]
    lines += [line(header)] if rng.random() < 0.6 else []
    numbers = []
    for row in rows:
        lines += [each for each in ["", "% note", separator] if rng.random() < 0.05]
        lines.append(line(row))
        numbers.append(len(lines))
    end = rng.choice(["\n", "\r\n", "\r"])
    return rng.choice(["", "\ufeff"]) + end.join(lines) + rng.choice(["", end]), numbers


def random_table(rng):
    count, width = rng.integers(4, 30), rng.integers(2, 7)
    points = rng.normal(size=(count, width)) * 10.0 ** rng.integers(-8, 9, size=width)
    header, rows = [f"x{column}" for column in range(width)], points.tolist()
    if rng.random() < 0.5:
        column, stem = rng.integers(width + 1), rng.choice(STEMS)
        header.insert(column, "name")
        for number, row in enumerate(rows):
            row.insert(column, f"{stem}{number}")
    return points, header, rows


@pytest.mark.parametrize("seed", SEEDS)
def test_tables_come_back_exactly(saved, seed):
    rng = np.random.default_rng(seed)
    points, header, rows = random_table(rng)
    assert_array_equal(er.read_points(saved(spell(rng, header, rows)[0])), points)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_bad_cell_is_reported_where_it_is(saved, seed):
    rng = np.random.default_rng(seed)
    _, header, rows = random_table(rng)
    row = rng.choice([0, rng.integers(len(rows)), len(rows) - 1])
    column = rng.choice([column for column, name in enumerate(header) if name != "name"])
    rows[row][column] = rng.choice(["inf", "oops", "#DIV/0!", "1.2.3"])
    text, lines = spell(rng, header, rows)
    with pytest.raises(er.InputError, match=f"line {lines[row]}, column {column + 1},"):
        er.read_points(saved(text))


@pytest.mark.parametrize("seed", SEEDS)
def test_edge_lists_come_back_whatever_the_labels(saved, seed):
    rng = np.random.default_rng(seed)
    graph = nx.connected_watts_strogatz_graph(int(rng.integers(6, 20)), 4, 0.3, seed=seed)
    stem = rng.choice(["", "", *STEMS])
    labels = [f"{stem}{number}" for number in rng.permutation(100)]
    weighted = rng.random() < 0.5
    rows = [
        [labels[source], labels[target], *[rng.random()] * weighted]
        for source, target in rng.permutation(list(graph.edges))
    ]
    header = ["Source", "Target", *["Weight"] * weighted]
    found = er.read_graph(saved(spell(rng, header, rows)[0]))
    assert [set(found.vs[edge]["name"]) for edge in found.get_edgelist()] == [
        set(row[:2]) for row in rows
    ]
    assert found.is_weighted() == weighted
    assert not weighted or found.es["weight"] == [row[2] for row in rows]


@pytest.mark.parametrize("seed", SEEDS)
def test_arbitrary_text_gives_a_sound_result_or_an_input_error(saved, seed):
    rng = np.random.default_rng(seed)
    pieces = [*'0011,,,;\t  \n\n\n"#.-', "2.5", "a", "id", "NaN", "to", "from", "1e999", "\0"]
    for _ in range(4):
        path = saved("".join(rng.choice(pieces, size=rng.integers(1, 30))))
        with contextlib.suppress(er.InputError):
            points = er.read_points(path)
            assert points.size
            assert not np.isinf(points).any()
        with contextlib.suppress(er.InputError):
            names = er.read_graph(path).vs["name"]
            assert len(set(names)) == len(names)


def outcome(path, **options):
    try:
        return vars(er.read_point_cloud(path, **options))
    except er.InputError as error:
        return str(error)


@pytest.mark.parametrize("seed", SEEDS)
def test_long_tables_read_the_same_through_arrow_and_cell_by_cell(saved, monkeypatch, seed):
    rng = np.random.default_rng(seed)
    separator = rng.choice([",", ";", "\t", " "])
    columns = {name: rng.normal(size=80).round(4).tolist() for name in "xyz"}
    extras = {"frame": range(80), "id": rng.permutation(80), "note": [f"n{at}" for at in range(80)]}
    columns |= {name: list(cells) for name, cells in extras.items() if rng.random() < 0.3}
    names = rng.permutation(list(columns)).tolist()
    rows = [[str(columns[name][at]) for name in names] for at in range(80)]
    for odd in ["", "NA", "inf", "oops", "1,5", '"a\nb"', "# c", " 2 ", "1e999", "0x1F", "+1"]:
        if rng.random() < 0.1:
            rows[rng.integers(40, 80)][rng.integers(len(names))] = odd
    for cell in ["", "", " ", '""', "NA", "# note", "#note", "%", " # note", "#\r1"]:
        if rng.random() < 0.15:
            place = rng.choice([0, rng.integers(80), len(rows)])
            rows.insert(place, [cell] * rng.choice([1, len(names)]))
    top = [["Title"]] * (rng.random() < 0.2) + [names] * (rng.random() < 0.8)
    text = "".join(separator.join(row) + rng.choice(["\n", "\r\n"]) for row in top + rows)
    path = saved(text.replace(".", ",") if separator == ";" and seed % 2 else text)
    options = [{}, {}, {"time": 0}, {"columns": "2,1"}][seed % 4]
    found = outcome(path, **options)
    monkeypatch.setattr(tables, "_read_regular", lambda *_: None)
    np.testing.assert_equal(found, outcome(path, **options))


@pytest.mark.parametrize("seed", SEEDS)
def test_a_quote_in_a_comment_does_not_change_how_lines_are_split(saved, seed):
    rng = np.random.default_rng(seed)
    separator = rng.choice([",", ";", "\t", " ", "  "])
    rows = [separator.join(map(str, row)) for row in rng.normal(size=(9, 3)).round(2)]
    for piece in rng.choice([" ", "\t", "\n", " # note", "\n#note\n", separator, "\xa0"], 3):
        at = rng.integers(len(rows))
        rows[at] = rng.choice([piece + rows[at], rows[at] + piece])
    plain, quoted = (outcome(saved("\n".join([*rows, end]))) for end in ("# a", '# "a"'))
    np.testing.assert_equal(plain, quoted)


def test_a_regular_table_is_not_split_cell_by_cell(saved, monkeypatch):
    monkeypatch.setattr(tables, "read_table", lambda *_: pytest.fail("The slow way was taken."))
    rows = "".join(f"{at},c{at},{at / 7},{'' if at % 9 else 0.5},-1\n" for at in range(500))
    rows = rows.replace("\n7,", "\n\n#note\n7,").replace("\n70,", "\n# a, b\n,,,,\n70,")
    cloud = er.read_point_cloud(saved("# preamble\n" * 30 + "Title\n,name,x,y,z\n" + rows))
    assert cloud.empty_rows == (40, 106)
    assert (cloud.columns, cloud.labels[-1], cloud.points[-1, 0]) == (tuple("xyz"), "c499", 499 / 7)
