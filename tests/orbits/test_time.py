"""Recordings: timelines, the two priors, and what `detect` makes of time."""

from itertools import product

import measured_cases as measured
import numpy as np
import orbit_cases as cases
import pandas as pd
import pytest
import recording_cases as recordings
from numpy.testing import assert_allclose, assert_array_equal

import erlangen as er
from erlangen.groups import SO2, Torus
from erlangen.orbits.data.timeline import Timeline
from erlangen.orbits.inference.cycles import Cycle
from erlangen.orbits.inference.smoothing import smooth_step
from erlangen.orbits.models.priors import Grid, MarkovChain, Motion
from erlangen.orbits.recordings.overtones import fundamental

CONDITIONS = recordings.RECORDINGS | recordings.APERIODIC


@pytest.mark.parametrize("name", CONDITIONS)
def test_one_sample_of_each_condition(name):
    case = CONDITIONS[name](np.random.default_rng(1))
    fit = er.detect(case.points, **case.options)
    assert case.is_right(fit), fit


def test_a_torus_found_by_its_shape_may_have_the_holes_of_a_path():
    case = recordings.grid_cells(np.random.default_rng(702))
    assert case.is_right(er.detect(case.points, time=True))


def test_a_gap_or_a_step_back_starts_a_stretch():
    timeline = Timeline.of([0, 1, 2, 4, 4, 100, 101, 50, 51], 9)
    assert_array_equal(timeline.slots, [0, 1, 2, 4, 4, 5, 6, 7, 8])
    assert timeline.stretches == [slice(0, 5), slice(5, 7), slice(7, 9)]
    assert_allclose(timeline.means(np.arange(9.0)[:, None])[2:5, 0], [2, np.nan, 3.5])


@pytest.mark.parametrize("grid", [Grid(SO2, 5), Grid(Torus(2), 3)], ids=["circle", "torus"])
def test_the_chain_equals_a_sum_over_all_paths(grid):
    dim, size = grid.group.dim, len(grid)
    motion = Motion(np.array([0.5, -1.0])[:dim], np.array([1.0, 2.5])[:dim], 1.0, "rows")
    chain = MarkovChain(grid, motion, np.array([True, False, False, True]))
    table = np.random.default_rng(0).normal(size=(4, size))
    step = np.kron(*chain._kernels) if dim == 2 else chain._kernels[0]
    joint = np.zeros((size,) * 4)
    for path in product(range(size), repeat=4):
        joint[path] = (
            np.exp(table[range(4), path].sum()) * step[path[:2]] * step[path[1:3]] / size**2
        )
    weights, value = chain.posterior(table.copy())
    assert_allclose(weights[1], joint.sum(axis=(0, 2, 3)) / joint.sum(), rtol=1e-4)
    assert_allclose(value, np.log(joint.sum()), atol=1e-4)


def test_the_banded_step_solves_the_dense_equations():
    rng = np.random.default_rng(0)
    roots, scores, stiffness = (
        rng.normal(size=(6, 2, 2)),
        rng.normal(0, 0.01, (6, 2)),
        np.array([2.0, 3.0]),
    )
    starts, information = np.arange(6) % 4 == 0, roots @ roots.mT + np.eye(2)
    steps = np.diff(np.eye(6), axis=0)[~starts[1:]]
    dense = np.kron(steps.T @ steps, np.diag(stiffness))
    for slot, block in enumerate(information):
        dense[2 * slot : 2 * slot + 2, 2 * slot : 2 * slot + 2] += block
    step = smooth_step(np.zeros((6, 2)), scores, information, np.zeros(2), stiffness, starts)
    assert_allclose(step.ravel(), np.linalg.solve(dense, scores.ravel()), rtol=1e-6)


def test_neighbouring_rows_inform_each_other(tmp_path):
    rng = np.random.default_rng(0)
    angles = recordings.wander(rng, 8000, 0.1)[:, 0]
    counts = rng.poisson(measured.tuning(angles, rng, 20, 0.7))
    er.detect(counts, time=True).save(tmp_path / "fit.npz")
    fit = er.load(tmp_path / "fit.npz")
    errors = cases.angle_errors(fit.transform(counts, time=True), angles)
    assert np.median(errors) < np.median(cases.angle_errors(fit.transform(counts), angles)) / 2
    assert np.mean(errors <= fit.uncertainty(counts, time=True)) == pytest.approx(0.9, abs=0.05)
    assert fit.motion.variance[0] == pytest.approx(0.1**2, rel=0.3)
    assert "diffusion rate" in fit.summary()


def test_a_fit_made_without_time_can_use_it():
    rng = np.random.default_rng(0)
    angles = recordings.wander(rng, 20_000, 0.05)[:, 0]
    points = cases.bury(measured.harmonics(angles), rng, noise=0.15)
    fit = er.detect(points)
    assert cases.angle_error(fit.transform(points, time=True), angles) < 0.7 * cases.angle_error(
        fit.transform(points), angles
    )


def test_dates_give_the_period_in_days():
    weekly = recordings.seasons(np.random.default_rng(0)).points
    dates = pd.date_range("1990-01-01", periods=len(weekly), freq="7D", tz="UTC")
    assert "period of 365" in er.detect(pd.Series(weekly), time=dates).summary()


def period_of(fit):
    return 2 * np.pi * fit.motion.step / abs(fit.motion.drift[0])


@pytest.mark.parametrize("seed", range(6))
def test_the_period_is_not_that_of_a_strong_overtone(seed):
    phases = np.arange(400) * 2 * np.pi / 28.1
    signal = np.random.default_rng(seed).normal(np.sin(phases) + np.sin(2 * phases + 1), 0.6)
    assert period_of(er.detect(signal, time=True)) == pytest.approx(28.1, rel=0.02)


@pytest.mark.parametrize("factor", [1 / 5, 1 / 2, 1, 3, 7])
def test_the_fundamental_is_found_from_any_line_in_step_with_it(factor):
    phases = np.arange(3000) * 2 * np.pi / 61.3
    values = np.random.default_rng(0).normal(phases % (2 * np.pi), 0.1)[:, None]
    line = Cycle.at(values, Timeline.of(True, 3000), factor * phases[1], factor * phases)
    assert fundamental(line, values).period == pytest.approx(61.3, rel=0.01)


@pytest.mark.parametrize("seed", range(6))
def test_a_weaker_slow_wave_does_not_lengthen_the_period(seed):
    rng, steps = np.random.default_rng(seed), np.arange(300)
    signal = np.sin(steps / 3) + 0.5 * np.sin(steps / 9.1 + seed) + rng.normal(0, 0.3, 300)
    assert period_of(er.detect(signal, time=True)) == pytest.approx(6 * np.pi, rel=0.02)


def test_a_few_artefacts_do_not_hide_a_cycle():
    rng = np.random.default_rng(0)
    signal = rng.normal(np.sin(np.arange(400) / 1.1), 0.6)
    signal[rng.choice(400, 4)] += 30
    assert period_of(er.detect(signal, time=True)) == pytest.approx(2.2 * np.pi, rel=0.02)


def test_a_cycle_of_counts_is_followed():
    rng = np.random.default_rng(0)
    phases = measured.beats(rng, 60, 50, 0.02)
    counts = rng.poisson(measured.tuning(phases, rng, 12, 1.0))
    fit = er.detect(counts, time=True)
    assert (fit.noise, fit.motion.cyclic) == ("counts", True)
    assert cases.angle_error(fit.transform(counts, time=True), phases) < 5


def test_without_time_the_order_changes_only_the_hint():
    walk = np.random.default_rng(0).normal(size=(300, 3)).cumsum(axis=0)
    ordered, shuffled = er.detect(walk), er.detect(np.random.default_rng(1).permutation(walk))
    assert ordered.reason == shuffled.reason
    assert "time=True" in ordered.summary()
    assert "time=True" not in shuffled.summary()


@pytest.mark.parametrize(
    ("time", "message"),
    [
        (np.arange(5), "one time for each"),
        (np.r_[np.nan, np.arange(49)], "row 0 is missing"),
        (-np.arange(50), "never advance"),
        (["noon"] * 50, "numbers or dates"),
    ],
)
def test_bad_times_name_their_cause(time, message):
    with pytest.raises(er.InputError, match=message):
        er.detect(np.random.default_rng(0).random(50), time=time)
