"""A column of numbers, dates or clock times becomes the points' times."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import erlangen as er

DAYS = np.array(["2024-02-01", "2024-02-13"], "datetime64[s]")


def table(first, second):
    return f"x;when;y\n1.5;{first};2\n0.5;{second};3\n"


@pytest.mark.parametrize(
    ("cells", "times"),
    [
        (("0,25", "7"), [0.25, 7]),
        (("2024-02-01", "2024-02-13 00:00:00"), DAYS),
        (("2024-02-01T01:00+01:00", "2024-02-12T19:00-05:00"), DAYS),
        (("01/02/2024", "13/02/2024"), DAYS),
        (("2/1/2024 00:00", "2/13/2024 00:00"), DAYS),
        (("01.02.2024", "13.02.2024"), DAYS),
        (("1 Feb 2024", "13 Feb 2024"), DAYS),
        (("00:01:30.5", "25:00:00"), [90.5, 90000]),
    ],
)
def test_notations(saved, cells, times):
    cloud = er.read_point_cloud(saved(table(*cells)), time="When")
    assert_array_equal(cloud.times, times)
    assert (cloud.columns, cloud.left_out) == (("x", "y"), {"when": "time"})


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (("01/02/2024", "02/02/2024"), "row 2, '01/02/2024' may have the day or the month first"),
        (("13/02/2024", "02/14/2024"), "row 3, '02/14/2024' is not read as a time"),
        (("2024-02-01", "soon"), "row 3, 'soon'"),
        (("1", "soon"), "row 3, 'soon'"),
        (("2024-02-01", ""), "Row 3 has no time"),
        (("NA", "5"), "Row 2 has no time"),
    ],
)
def test_doubtful_times_are_refused(saved, cells, message):
    with pytest.raises(er.InputError, match=message):
        er.read_point_cloud(saved(table(*cells)), time=1)


@pytest.mark.parametrize(("suffix", "method"), [("xlsx", "to_excel"), ("parquet", "to_parquet")])
def test_typed_dates(tmp_path, suffix, method):
    path = tmp_path / f"a.{suffix}"
    getattr(pd.DataFrame({"x": [1.5, 0.5]}, pd.Index(DAYS, name="day")), method)(path)
    assert_array_equal(er.read_point_cloud(path, time="day").times, DAYS)
    with pytest.raises(er.InputError, match=r"no column 't'. Set time"):
        er.read_point_cloud(path, time="t")
