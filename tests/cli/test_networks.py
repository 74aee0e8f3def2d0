from pathlib import Path

import igraph
import numpy as np
import pandas as pd
import pytest

import erlangen as er


@pytest.fixture
def club(erlangen):
    edges = igraph.Graph.Famous("Zachary").get_edgelist()
    rows = [f"=n{u},=n{v}" for u, v in edges]
    Path("club.csv").write_text("\n".join(["source,target", *rows]))
    Path("ring.txt").write_text("".join(f"{i} {(i + k) % 60}\n" for i in range(60) for k in (1, 2)))
    return er.read_graph("club.csv")


@pytest.mark.parametrize("method", ["multilevel", "routing", "mds"])
def test_embed_writes_the_library_s_coordinates(erlangen, club, method):
    outcome = erlangen("embed", "club.csv", "--method", method, "--json", "--coordinates", "o.csv")
    assert outcome.record.items() >= {"n_nodes": 34, "n_edges": 78, "method": method}.items()
    table, embedding = pd.read_csv("o.csv"), er.embed(club, method)
    assert table["node"].tolist() == [f"'{node}" for node in embedding.nodes]
    expected = np.column_stack([embedding.r, embedding.theta, embedding.poincare])
    np.testing.assert_allclose(table[["r", "theta", "x", "y"]], expected)


def test_embed_summary_and_figure(erlangen, club):
    outcome = erlangen("embed", "club.csv", "--plot", "disc.SVG")
    assert outcome.out == f"{er.embed(club).summary()}\nWrote disc.SVG\n"
    assert "<svg" in Path("disc.SVG").read_text(encoding="utf-8")


def test_letters_that_the_font_lacks_get_one_note(erlangen):
    Path("towns.csv").write_text("source,target\n北京,上海\n上海,$x^$\n", encoding="utf-8")
    outcome = erlangen("embed", "towns.csv", "--plot", "disc.png")
    assert (outcome.status, outcome.err.count("\n")) == (0, 1)
    assert "font" in outcome.err


def test_embed_without_edges_has_no_quality(erlangen):
    np.save("none.npy", np.zeros((5, 5)))
    record = erlangen("embed", "none.npy", "--json", "--report", "r.html").record
    assert (record["n_nodes"], record["n_edges"], record["quality"]) == (5, 0, None)


@pytest.mark.parametrize("method", ["split", "exact", "helgason"])
def test_compare_gives_the_library_s_result(erlangen, club, method):
    flags = "--method", method, "--seed", 3, "--resamples", 19, "--json"
    record = erlangen("compare", "club.csv", "ring.txt", *flags).record
    result = er.compare(club, er.read_graph("ring.txt"), method, n_resamples=19, rng=3)
    for name in ("statistic", "pvalue", "distance", "aspects", "method"):
        assert record[name] == getattr(result, name)


def test_a_report_tells_like_names_apart_without_their_folders(erlangen, club, tmp_path):
    for folder, source in (("secret-1", "club.csv"), ("secret-2", "ring.txt")):
        Path(folder).mkdir()
        Path(source).rename(Path(folder, "edges.txt"))
    files = tmp_path / "secret-1/edges.txt", tmp_path / "secret-2/edges.txt"
    assert "B (edges.txt): 60 nodes" in erlangen("compare", *files, "--report", "r.html").out
    page = Path("r.html").read_text(encoding="utf-8")
    assert "A (edges.txt)" in page
    assert "secret-" not in page


def test_compare_takes_a_key_for_each_file(erlangen, club):
    ring = er.read_graph("ring.txt")
    np.savez("g.npz", left=club.get_adjacency().data, right=ring.get_adjacency().data)
    record = erlangen("compare", "g.npz", "g.npz", "--key=left", "--key=right", "--json").record
    assert record["n_nodes"] == [34, 60]
    assert record["keys"] == ["left", "right"]
    assert "Read g.npz from 'left'." in erlangen("embed", "g.npz", "--key=left").out
    assert erlangen("compare", "g.npz", "g.npz", *["--key=left"] * 3).refused("--key")


def test_bad_networks_get_one_message(erlangen, club):
    Path("small.txt").write_text("1 2\n2 3\n3 4\n")
    assert erlangen("compare", "club.csv", "small.txt").refused("second graph", "too small")
    assert erlangen("embed", "club.csv", "--layout", "matrix").refused("club.csv", "square")
    outcome = erlangen("compare", "club.csv", "ring.txt", "--method", "guess")
    assert (outcome.status, outcome.out) == (2, "")
    assert "helgason" in outcome.err


def test_columns_choose_the_ends_of_an_edge_list(erlangen):
    Path("contacts.csv").write_text("when,who,whom\n1,a,b\n2,b,c\n3,c,a\n")
    record = erlangen("embed", "contacts.csv", "--columns", "who,whom", "--json").record
    assert (record["n_nodes"], record["n_edges"]) == (3, 3)


def test_correlation_matrices_differ_in_their_weights(erlangen):
    rng = np.random.default_rng(0)
    for name, loading in (("noise.csv", 0), ("blocks.csv", 1)):
        signals = rng.normal(size=(40, 200)) + loading * rng.normal(size=(4, 200)).repeat(
            10, axis=0
        )
        np.savetxt(name, np.corrcoef(signals), delimiter=",")
    assert erlangen("compare", "noise.csv", "blocks.csv").out.startswith(
        "The networks differ in weights"
    )
    assert "weights are not used" in erlangen("compare", "noise.csv", "blocks.csv", "--simple").out


@pytest.fixture
def folders(erlangen):
    matrices = np.random.default_rng(0).uniform(1, 2, (2, 12, 8, 8))
    matrices[0, :, 3] *= 2
    matrices += matrices.mT
    for folder, group in zip(("before", "after"), matrices, strict=True):
        Path(folder).mkdir()
        for subject, matrix in enumerate(group):
            np.save(f"{folder}/sub{subject:02}_{folder}.npy", matrix)
    return matrices


@pytest.mark.parametrize("paired", [False, True])
def test_two_folders_are_two_groups(erlangen, folders, paired):
    Path("before/.DS_Store").write_bytes(b"\0")
    Path("before/old.html").write_text("<p>")
    flags = "--matched", "--json", "--report", "r.html", "--plot", "g.png", *["--paired"] * paired
    record = erlangen("compare", "before", "after", *flags).record
    result = er.compare_groups(*folders, matched=True, paired=paired, rng=0)
    assert (record["pvalue"], record["statistic"]) == (result.pvalue, result.statistic)
    assert record["node_pvalues"] == result.node_pvalues.tolist()
    assert len(record["edges"]) == len(result.different_edges()) > 0
    assert "The groups differ" in Path("r.html").read_text(encoding="utf-8")


def test_bad_folders_get_one_message(erlangen, folders):
    file = "after/sub03_after.npy"
    assert erlangen("compare", "before", file).refused("before is a folder")
    assert erlangen("compare", file, file, "--matched").refused("two folders")
    assert erlangen("compare", "before", "after", "--method", "exact").refused("--method")
    assert erlangen("compare", "before", "after", "--report", file).refused("same file")
    Path(file).rename("after/sub13_after.npy")
    assert erlangen("compare", "before", "after", "--paired").refused("sub03_before", "partner")
    Path("empty").mkdir()
    assert erlangen("compare", "before", "empty").refused("empty", "two network files")
