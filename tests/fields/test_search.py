"""Symmetries that are known by construction are found, and no others."""

import fields_cases as cases
import numpy as np
import pytest
from fields_accuracy import trials
from sklearn.tree import DecisionTreeRegressor

import erlangen as er


def normal(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape)


def ripple(X):
    return np.sin(1.5 * np.linalg.norm(X, axis=1))


def check(make, noise, seeds, tolerance):
    for case, found, _ in trials(make, noise, seeds):
        assert (found.verdict, found.name) == ("exact", case.name)
        assert case.error(found) < tolerance


GROUPS = [cases.so3, cases.so13, cases.se2, cases.se3, cases.so5]


@pytest.mark.parametrize("make", [*GROUPS, cases.inertia, cases.two_body, cases.bent_cycle])
def test_callables(make):
    check(make, None, range(2), 1e-6)


@pytest.mark.parametrize("make", GROUPS)
def test_noisy_samples(make):
    check(make, 0.05, [700], 0.1)


def test_two_bodies_on_a_thin_set_of_rank_four():
    check(cases.two_body, 0.0, [0, 700, 10_007], 1e-3)  # The last has only 26 trajectories.


def test_cubic_symmetry_of_a_bent_cycle():
    check(cases.bent_cycle, 0.01, [0, 1], 0.05)


def test_inertia_tensor_with_redundant_noisy_entries():
    check(cases.inertia, 0.01, [0], 0.05)


def distances(X):
    bodies = X.reshape(len(X), -1, 3)
    first, second = np.triu_indices(bodies.shape[1], 1)
    return np.linalg.norm(bodies[:, first] - bodies[:, second], axis=2)


def test_like_bodies_whose_second_index_is_hard_to_find():
    X = normal(1000, 9)
    y = np.tanh(np.sin(1.5 * distances(X)).sum(axis=1))
    found = er.symmetries(X, y + 0.05 * y.std() * normal(1000, seed=1), blocks=3)
    assert found.name == "se(3)"
    assert found.noise < 0.16


def test_many_bodies_with_a_steep_potential_in_slightly_unequal_units():
    X = normal(1000, 15)
    y = (1 / (0.3 + distances(X * np.tile([1, 1.2, 0.9], 5)))).sum(axis=1)
    found = er.symmetries(X, y + 0.05 * y.std() * normal(1000, seed=1), blocks=3)
    assert (found.verdict, found.name) == ("exact", "se(3)")
    assert found.noise < 0.07


@pytest.mark.parametrize("make", [cases.generic_function, cases.generic_map])
def test_generic_functions_have_none(make):
    verdicts = [found.verdict for _, found, _ in trials(make, 0.01, [700, 702])]
    assert "none" in verdicts
    assert set(verdicts) <= {"none", "undetermined"}


@pytest.mark.parametrize("seed", [2, 3, 4])
def test_a_small_break_is_not_exact(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(1000, 3))
    y, waves = ripple(X + 0.5), np.sin(X @ rng.normal(size=(3, 3)) * 0.866 + 1).sum(axis=1)
    y += y.std() * (0.02 * waves / waves.std() + 0.01 * rng.normal(size=1000))
    found = er.symmetries(X, y)
    assert (found.verdict, found.name) == ("approximate", "so(3)")
    assert found.noise < 0.016  # The break is part of the fit, and not counted as noise.


def test_a_cusp_that_the_kernel_misses_is_no_break():
    X = normal(1000, 2, seed=4) + 0.5
    y = X / (0.2 + np.linalg.norm(X, axis=1, keepdims=True))
    assert er.symmetries(X, y, output="same").verdict == "exact"


def test_a_smooth_break_below_the_error_of_single_derivatives_is_seen():
    X = normal(1000, 3)
    y = X * np.cos(np.linalg.norm(X, axis=1))[:, None] + 0.05 * normal(1000, 3, seed=1)
    assert er.symmetries(X, y, output="same").verdict == "exact"
    found = er.symmetries(X, y + 0.025 * np.sin(X[:, [1, 2, 0]] + 1), output="same")
    assert (found.verdict, found.dim) == ("approximate", 3)
    assert found.spectrum[2] < 1.5 * found.floors[2]


def test_an_exact_part_of_an_approximate_algebra():
    found = er.symmetries(normal(500, 3), lambda X: ripple(X) + 0.02 * X[:, 2])
    assert (found.verdict, found.formulas) == ("exact", ("x d/dy - y d/dx",))
    assert "A larger algebra, so(3), holds approximately" in found.summary()


@pytest.mark.parametrize("slope", [0, 0.5])
def test_noise_cannot_tell(slope):
    X = normal(400, 3)
    found = er.symmetries(X, slope * X[:, 0] + normal(400, seed=1))
    assert (found.verdict, found.dim, found.name) == ("undetermined", 0, "0")
    assert found.fields(X).shape == (0, 400, 3)


def test_many_outputs_that_follow_few_directions():
    X = normal(400, 6)
    y = np.sin(X @ normal(6, 2, seed=1) @ normal(2, 5, seed=2) / 2 + 1)
    assert er.symmetries(X, y + 0.01 * normal(400, 5, seed=3)).dim == 4 * 7


def test_a_field_that_is_only_unresolved_does_not_settle_the_dimension():
    X = normal(150, 5)
    y = np.sin(X[:, 0] * X[:, 1]) + X[:, 2] + 0.2 * normal(150, seed=1)
    # Any affine field along the two idle columns, and x1 d/dx1 - x2 d/dx2.
    assert er.symmetries(X, y).dim in (0, 2 * 6 + 1)


def test_a_short_step_does_not_commute_with_everything():
    found = er.symmetries(
        normal(300, 2), lambda X: X + 1e-3 * np.sin(2 * X[:, ::-1] + X), output="same"
    )
    assert found.verdict == "none"


def test_polynomial_invariances_are_reported_by_their_generators():
    X = normal(500, 3)
    assert er.symmetries(X, ripple, degree=3).name == "so(3)"
    found = er.symmetries(X, lambda X: X[:, 0] ** 2 + X[:, 1] ** 2 + X[:, 2] ** 3, degree=2)
    assert found.name == "3 generators"
    assert found.formulas == ("x d/dy - y d/dx", "x d/dz - 1.5 z^2 d/dx", "y d/dz - 1.5 z^2 d/dy")


def test_without_blocks_three_bodies_have_33_symmetries():
    case = cases.se3(np.random.default_rng(0), 500)
    assert er.symmetries(case.X, case.function).dim == 33


@pytest.mark.parametrize("seed", range(3))
def test_the_answer_follows_a_change_of_coordinates(seed):
    X, mix = normal(300, 3), normal(3, 3, seed=seed + 1) * [1e-4, 1, 1e4]
    shift = 50 * mix[0]
    found = er.symmetries(
        X @ mix + shift, lambda Z: 1e-9 * ripple((Z - shift) @ np.linalg.inv(mix))
    )
    velocities = found.fields(X @ mix + shift) @ np.linalg.inv(mix)
    assert found.name == "so(3)"
    assert np.abs((velocities * X).sum(axis=2)).max() < 1e-6 * np.abs(velocities).max()


def test_rotations_about_a_far_point_are_not_taken_for_translations():
    X = normal(1000, 3) + 4
    assert er.symmetries(X, ripple(X) + 0.035 * normal(1000, seed=1)).name == "so(3)"


@pytest.mark.parametrize(
    ("function", "name"),
    [
        (lambda X: X[:, 0] / X[:, 1] + X[:, 2] / X[:, 0], "R"),
        (lambda X: ripple(X[:, :2]) * X[:, 2], "so(2)"),
    ],
)
def test_one_field_is_a_rotation_only_if_it_turns(function, name):
    assert er.symmetries(np.exp(normal(300, 3) / 3), function).name == name


def test_single_precision_and_stepwise_models():
    X = normal(600, 2)
    single = er.symmetries(X, lambda X: ripple(X.astype(np.float32)))
    assert (single.verdict, single.name) == ("exact", "so(2)")
    dense = normal(20_000, 2, seed=1)
    tree = er.symmetries(X, DecisionTreeRegressor(random_state=0).fit(dense, ripple(dense)).predict)
    assert tree.name == "so(2)"
    assert tree.noise > 0


def test_a_callable_may_change_its_argument_or_end_at_the_data():
    X = np.abs(normal(300, 2))
    X[:50, 0] = 0

    def function(X):
        X **= 2
        return X.sum(axis=1)

    before = X.copy()
    assert er.symmetries(X, function).name == "so(2)"
    assert (before == X).all()
    assert er.symmetries(X, lambda X: (np.sqrt(X) ** 4).sum(axis=1)).name == "so(2)"


def test_a_few_wrong_values_do_not_hide_a_symmetry():
    X = normal(800, 2)
    y = X * np.cos(np.linalg.norm(X, axis=1))[:, None] + 0.01 * normal(800, 2, seed=1)
    y[:8] += 3 * normal(8, 2, seed=2)
    found = er.symmetries(X, y, output="same")
    assert found.name == "so(2)"
    assert found.defect[0] < 0.01


def test_repeated_rows_do_not_vouch_for_themselves():
    X, y = normal(100, 2), normal(100, seed=1)
    assert er.symmetries(np.tile(X, (9, 1)), np.tile(y, 9)).verdict == "undetermined"


def test_all_rows_count_beyond_those_that_choose_the_model():
    X = normal(8000, 2)
    y = X * (X**2).sum(axis=1, keepdims=True) + normal(8000, 2, seed=1)
    few, many = (er.symmetries(X[:n], y[:n], output="same") for n in (2000, 8000))
    assert many.floors[0] < 0.7 * few.floors[0]


@pytest.mark.parametrize("noise", [0, 0.02])
def test_samples_on_a_surface_have_only_the_symmetries_along_it(noise):
    rng = np.random.default_rng(0)
    X, errors = rng.normal(size=(400, 3)), noise * rng.normal(size=400)
    directions = (X / np.linalg.norm(X, axis=1, keepdims=True)).round(4)
    labelled = np.column_stack([X[:, :2], X[:, 2] > 0])
    for points, y in [(directions, directions[:, 2] ** 2), (labelled, (labelled**2).sum(axis=1))]:
        assert er.symmetries(points, y + errors).name == "so(2)"


def test_an_exact_fit_does_not_vouch_for_slopes_that_three_levels_leave_open():
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.normal(size=(1000, 2)), rng.integers(3, size=1000)])
    found = er.symmetries(X, (X[:, 0] ** 2 + X[:, 1] ** 2) * (1 + X[:, 2]))
    assert found.verdict == "undetermined"
