"""Written coordinates keep their digits, and labels stay text."""

import csv

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import erlangen as er
from erlangen.files import write_coordinates


def test_coordinates_and_labels_come_back_exactly(tmp_path):
    values = np.random.default_rng(0).normal(size=(4, 2))
    labels = ('say "a", b', "# 1", "two\nlines", "Ren\xe9;=1")
    write_coordinates(tmp_path / "out.csv", values, ["r", "theta"], labels=labels)
    cloud = er.read_point_cloud(tmp_path / "out.csv")
    assert_array_equal(cloud.points, values)
    assert (cloud.columns, cloud.labels) == (("r", "theta"), labels)


def test_formulas_are_disarmed_and_numbers_are_not(tmp_path):
    formulas, plain = ["=1+1", "+A1", "-1+1", "@SUM(A1)", "\t1", " =1"], ["-1.5", "a=b", 7]
    path = tmp_path / "out.csv"
    write_coordinates(path, np.full((9, 1), -0.5), ["=x"], labels=formulas + plain)
    with path.open(newline="", encoding="utf-8") as file:
        header, *rows = csv.reader(file)
    assert header == ["label", "'=x"]
    assert rows == [[label, "-0.5"] for label in [*(f"'{f}" for f in formulas), *map(str, plain)]]


def test_shapes_must_agree(tmp_path):
    with pytest.raises(er.InputError, match="one label for each row"):
        write_coordinates(tmp_path / "out.csv", [[1.0]], ["x"], labels=["a", "b"])
