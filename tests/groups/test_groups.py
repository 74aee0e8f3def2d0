import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import expm, subspace_angles
from scipy.spatial.transform import Rotation
from scipy.stats import kstest, ortho_group

import erlangen as er
from erlangen import InputError
from erlangen.groups import SO2, SO3, SU2, Torus, as_group, lattice, structure
from erlangen.groups.linalg import orthonormal

REPRESENTATIONS = [
    SO2.representation([1, 3, 0]),
    Torus(2).representation([[1, 1, 2], [1, 2, -1]]),
    SO3.representation([1, 3, 5, 11]),
    SU2.representation([3, 4, 8, 12]),
    as_group("SU(3)").defining,
    as_group("SO(2) x SO(4)").defining,
]


@pytest.mark.parametrize("representation", REPRESENTATIONS, ids=repr)
def test_elements_act_as_the_matrix_exponential(representation):
    group = representation.group
    vectors = np.random.default_rng(0).normal(0, 1.5, (20, group.dim))
    vectors[0] = 0
    expected = expm(np.tensordot(vectors, representation.generators, 1))
    elements = group.exp(vectors)
    assert_allclose(representation.as_matrix(elements), expected, atol=1e-11)
    assert_allclose(representation.as_matrix(group.exp(group.log(elements))), expected, atol=1e-11)


@pytest.mark.parametrize("representation", REPRESENTATIONS, ids=repr)
def test_a_step_multiplies_on_the_left(representation):
    group = representation.group
    elements = group.sample(10, rng=1)
    vectors = np.random.default_rng(2).normal(0, 1e-6, (10, group.dim))
    expected = representation.as_matrix(group.exp(vectors)) @ representation.as_matrix(elements)
    assert_allclose(representation.as_matrix(group.step(elements, vectors)), expected, atol=1e-9)


def test_quaternions_follow_scipy():
    rotations = Rotation.random(10, rng=0)
    matrices = SO3.representation([3]).as_matrix(rotations.as_quat())
    assert_allclose(matrices, rotations.as_matrix(), atol=1e-14)
    assert_allclose(SO3.log(rotations.as_quat()), rotations.as_rotvec(), atol=1e-12)


@pytest.mark.parametrize(("dim", "j"), [(3, 1), (4, 0.5), (5, 2), (8, 1.5), (13, 6), (16, 3.5)])
def test_spin_generators_have_the_brackets_and_casimir(dim, j):
    a = SU2.irrep_generators(dim)
    assert_allclose(a[0] @ a[1] - a[1] @ a[0], a[2], atol=1e-13)
    assert_allclose(-(a @ a).sum(axis=0), j * (j + 1) * np.eye(dim), atol=1e-12)


def test_haar_rotation_angles_have_the_known_law():
    angles = np.linalg.norm(SO3.log(SO3.sample(4000, rng=0)), axis=1)
    assert kstest(angles, lambda t: (t - np.sin(t)) / np.pi).pvalue > 0.01


@pytest.mark.parametrize(("name", "second_moment"), [("SO(5)", 1), ("SU(3)", 2), ("Sp(2)", 4)])
def test_haar_samples_obey_schur_orthogonality(name, second_moment):
    group = as_group(name)
    matrices = group.defining.as_matrix(group.sample(6000, rng=0))
    assert np.abs(matrices.mean(axis=0)).max() < 0.03
    assert_allclose((matrices**2).mean(axis=0), 1 / group.defining.dim, rtol=0.1)
    assert_allclose(np.mean(np.einsum("nii->n", matrices) ** 2), second_moment, rtol=0.1)


@pytest.mark.parametrize(
    ("name", "text", "dim", "factors"),
    [
        ("so2", "SO(2)", 1, ("U1",)),
        ("U(1) x SO(2)", "T^2", 2, ("U1", "U1")),
        ("Sp(1)", "SU(2)", 3, ("A1",)),
        ("SO(4)", "SO(4)", 6, ("A1", "A1")),
        ("SU(2) x SU(2)", "SU(2) x SU(2)", 6, ("A1", "A1")),
        ("SO(3) x SO(2)", "SO(2) x SO(3)", 4, ("A1", "U1")),
        ("SO(5)", "SO(5)", 10, ("B2",)),
        ("Sp(2)", "Sp(2)", 10, ("B2",)),
        ("SO(6)", "SO(6)", 15, ("A3",)),
        ("SU(4)", "SU(4)", 15, ("A3",)),
        ("SO(7)", "SO(7)", 21, ("B3",)),
        ("Sp(3)", "Sp(3)", 21, ("C3",)),
        ("SO(8)", "SO(8)", 28, ("D4",)),
        ("U(3)", "SO(2) x SU(3)", 9, ("A2", "U1")),
    ],
)
def test_structure_theory_names_the_classical_groups(name, text, dim, factors):
    group = as_group(name)
    assert (str(group), group.dim, group.factors) == (text, dim, factors)


def test_the_stabiliser_of_the_octonion_form_is_g2():
    form = np.zeros((7, 7, 7))
    for start, order in itertools.product(range(7), itertools.permutations(range(3))):
        index = (start + np.array([0, 1, 3])[list(order)]) % 7
        form[tuple(index)] = np.linalg.det(np.eye(3)[list(order)])
    so7 = orthonormal(as_group("SO(7)").defining.generators)
    change = np.einsum("ail,ljk->aijk", so7, form)
    change = change + change.transpose(0, 2, 3, 1) + change.transpose(0, 3, 1, 2)
    kernel = np.linalg.svd(change.reshape(21, -1))[0][:, 7:]
    noise = np.random.default_rng(0).normal(0, 0.01, (14, 7, 7))
    algebra = structure.close(np.tensordot(kernel.T, so7, 1) + noise - noise.mT)
    assert structure.symmetry_of(structure.split(algebra)) == structure.Symmetry(14, ("G2",))


@pytest.mark.parametrize("name", ["SO(1)", "E(9)", "", "T^0", "SO(3) x", "SO(40)"])
def test_bad_names_are_refused(name):
    with pytest.raises(InputError, match=r"Unknown group|limit"):
        as_group(name)


def test_orbit_equivalence_of_the_talks_lattices():
    def make(weights):
        return Torus(2).representation(weights)

    found = make([[0, 1, 1], [2, -2, 1]])
    assert found.is_orbit_equivalent(make([[1, 2, 2], [2, 1, 2]]))
    assert not found.is_orbit_equivalent(make([[1, 1, 2], [1, 2, 1]]))
    assert SO2.representation([1, 2]).is_orbit_equivalent(SO2.representation([-4, 2]))
    assert not SO2.representation([1, 2]).is_orbit_equivalent(SO2.representation([1, 3]))


@pytest.mark.parametrize("seed", range(8))
def test_equivalence_survives_any_change_of_basis_with_many_planes(seed):
    rng = np.random.default_rng(seed)
    weights = rng.integers(1, 4, (3, 24)) * rng.choice([-1, 1], (3, 24))
    mixed = np.array([[1, 2, 0], [0, 1, 5], [0, 0, 3]]) @ weights
    mixed = rng.permutation(mixed, axis=1) * rng.choice([-1, 1], 24)
    assert lattice.equivalent(weights, mixed)
    mixed[0, 0] += 1
    assert not lattice.equivalent(weights, mixed)


def test_enumeration_counts():
    coprime = [w for w in itertools.combinations(range(1, 8), 3) if np.gcd.reduce(w) == 1]
    assert sorted(tuple(r.weights[0]) for r in SO2.representations(7, 7)) == coprime
    assert {r.dims for r in SU2.representations(6)} == {(3,), (4,), (5,), (3, 3)}
    assert len(SO3.representations(9)) == 7
    # In R^6 a lattice of rank 2 is known by its one relation, up to order and signs.
    columns = [w for w in itertools.product(range(-2, 3), repeat=2) if w > (0, 0)]
    crosses = [np.cross(*np.array(c).T) for c in itertools.combinations(columns, 3)]
    relations = {tuple(sorted(np.abs(c) // np.gcd.reduce(c))) for c in crosses if c.any()}
    assert len(Torus(2).representations(6, 2)) == len(relations)


@pytest.mark.parametrize(
    "truth",
    [
        SO2.representation([2, 4, 5, 7, 8]),
        Torus(2).representation([[1, 0, 1, 2, 0], [0, 1, 1, -1, 0]]),
        SU2.representation([1, 3, 4, 8]),
        SU2.representation([5, 5, 7]),
    ],
    ids=repr,
)
def test_a_noisy_algebra_is_read_off(truth):
    rng = np.random.default_rng(0)
    frame = ortho_group.rvs(truth.dim, random_state=rng)
    exact = orthonormal(frame @ truth.generators @ frame.T)
    noise = rng.normal(0, 0.002, exact.shape)
    found, axes = next(truth.group.read_off(orthonormal(exact + noise - noise.mT)))
    assert found.is_orbit_equivalent(truth)
    spans = [a.reshape(len(a), -1).T for a in (exact, axes @ found.generators @ axes.T)]
    assert subspace_angles(*spans).max() < 0.08


@pytest.mark.parametrize(
    "representation",
    [
        SO2.representation([6, 10, 15]),
        Torus(2).representation([[2, 3, 0, 1], [1, 0, 2, -4]]),
        SO3.representation([5]),
        SO3.representation([3, 9]),
        SU2.representation([3, 4]),
        SU2.representation([8]),
    ],
    ids=repr,
)
@pytest.mark.parametrize("seed", range(3))
def test_a_guess_finds_the_point_of_the_orbit(representation, seed):
    rng, group = np.random.default_rng(seed), representation.group
    base = rng.standard_normal(representation.dim)
    points = representation.act(group.sample(200, rng=rng), base)
    noisy = points + rng.normal(0, 1e-3, points.shape)
    found = representation.act(group.guess(representation.irreps, base, noisy), base)
    assert np.median(np.linalg.norm(found - points, axis=1)) < 0.02 * np.linalg.norm(base)


@pytest.mark.parametrize(
    "representation",
    [SO2.representation([2, 4]), SO3.representation([3]), SU2.representation([4])],
    ids=repr,
)
def test_there_is_no_guess_where_the_formula_fails(representation):
    base = np.arange(1.0, representation.dim + 1)
    assert representation.group.guess(representation.irreps, base, base[None]) is None


def test_representations_are_values():
    total = SU2.representation([3]) + SU2.representation([1, 4])
    assert {total} == {SU2.representation([4, 3, 1])}
    assert (str(total), total.dim) == ("(3, 4) + 1 fixed", 8)
    with pytest.raises(InputError, match="odd"):
        SO3.representation([4])


@pytest.mark.parametrize("name", ["T^2", "SO(3)", "SU(2)", "SO(5)"])
def test_an_element_times_its_inverse_is_neutral(name):
    sample = er.datasets.random_orbit(name, n_points=20, rng=0)
    action, elements = sample.representation, sample.elements
    products = action.as_matrix(elements) @ action.as_matrix(action.group.inverse(elements))
    assert np.allclose(products, np.eye(action.dim))


def test_groups_with_one_algebra_need_not_have_the_same_orbits():
    vectors, spinors = (er.groups.as_group(name).defining for name in ("SO(5)", "Sp(2)"))
    found = er.detect(er.datasets.random_orbit("SO(5)", n_points=1500, rng=0).points)
    assert not vectors.is_orbit_equivalent(spinors)
    assert vectors.is_orbit_equivalent(found.representation)
