"""Edge lists and adjacency matrices keep their nodes, edges, weights and direction."""

import warnings

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse
from numpy.testing import assert_array_equal

import erlangen as er

EDGES = "a,b\nb,c\nc,a\nc,d\nd,d\na,b\n"
NUMBERED = EDGES.translate(str.maketrans("abcd", "1234"))


def named_edges(graph):
    names = graph.vs["name"]
    order = tuple if graph.is_directed() else sorted
    return ["".join(order(names[end] for end in edge)) for edge in graph.get_edgelist()]


def each_line(text, template):
    return "".join(
        template.format(*line.split(","), n=n) + "\n" for n, line in enumerate(text.split())
    )


SAME_EDGES = {
    "bare": "{}",
    "header": "From,To\n{}",
    "twins": "gene_1,gene_2\n{}",
    "title": "Friends\n\nsource,target\n{}",
    "title alone": "Friends\n{}",
    "details": "Author,Ann\nRows,6\n\nSource,Target\n{}",
    "comments": "# made by Ann\n%sym unweighted now\n{}\n# the end",
}


@pytest.mark.parametrize("template", SAME_EDGES.values(), ids=SAME_EDGES)
@pytest.mark.parametrize("separator", [",", " ", "\t", "; "])
@pytest.mark.parametrize(("rows", "labels"), [(EDGES, "abcd"), (NUMBERED, "1234")])
def test_edge_lists_keep_loops_and_repeats(saved, template, separator, rows, labels):
    graph = er.read_graph(saved(template.format(rows).replace(",", separator)))
    assert graph.vs["name"] == list(labels)
    assert graph.get_edgelist() == [(0, 1), (1, 2), (0, 2), (2, 3), (3, 3), (0, 1)]
    assert not graph.is_weighted()


@pytest.mark.parametrize(
    ("header", "line", "directed"),
    [
        ("", "{} {} {n}.5", False),
        ("", "{};{};{n},5", False),
        ("", "{} {} {{'weight': np.float64({n}.5), 'kind': 'x'}}", False),
        ("% asym posweighted\n% 6 4 4\n", "{} {} {n}.5 99", True),
        ("# Directed graph\n# FromNodeId\tToNodeId\n", "{}\t{}\t{n}.5", True),
        ("Id,Target,Source,Type,Label,Weight\n", "{n},{1},{0},Directed,,{n}.5", True),
        (",0,1,2\n", "{n},{},{},{n}.5", False),
        ("0,1,2\n", "{},{},{n}.5", False),
        ("calls,caller,called,year\n", "{n}.5,{},{},2020", False),
    ],
)
def test_weights_and_declared_direction(saved, header, line, directed):
    graph = er.read_graph(saved(header + each_line(EDGES, line)))
    assert named_edges(graph) == ["ab", "bc", "ca" if directed else "ac", "cd", "dd", "ab"]
    assert graph.es["weight"] == [n + 0.5 for n in range(6)]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("NA,007\n007,7\n7,null\nx,y\nx,7\n", ["NA", "007", "7", "null", "x", "y"]),
        ("1.000e+00 2.0\n2 3\n3 1\n", ["1", "2", "3"]),
        ("#py,#c\n#c,go\ngo,#py\n", ["#py", "#c", "go"]),
        ("Node 1,Node 2\nNode 2,Node 3\n", ["Node 1", "Node 2", "Node 3"]),
        ("node1 node2\nnode2 node3\n", ["node1", "node2", "node3"]),
        ("Ren\xe9,b\nb,c\nc,Rene\u0301\n", ["Ren\xe9", "b", "c"]),
        ("10.0.0.1 10.0.0.2\n10.0.0.2 10.0.0.3\n", ["10.0.0.1", "10.0.0.2", "10.0.0.3"]),
        ("% bip unweighted\n1 1\n1 2\n2 2\n", ["left 1", "right 1", "right 2", "left 2"]),
        ("1 2\t1\t99\n2 3\t1\t99\n", ["1", "2", "3"]),
        ("a pp b\nb pd c\nc pp a\nd pp a\n", ["a", "b", "c", "d"]),
        ("1 -> 2\n2 -> 3\n3 -> 1\n4 -> 1\n", ["1", "2", "3", "4"]),
        ("0,a,b\n1,b,c\n2,c,a\n3,c,d\n", ["a", "b", "c", "d"]),
        ("1,a,2\n2,a,1\n2,b,1\n1,b,1\n", ["1", "a", "2", "b"]),
        ("0,1,2\n0,1,0\n1,0,1\n0,1,0\n", ["0", "1", "2"]),
        ("1 2\n2 3\n", ["1", "2", "3"]),
        ("1 2 5\n2 3 5\n3 1 5\n", ["1", "2", "3"]),
        ("0 1 1\n1 0 0\n1 0 0\n", ["0", "1", "2"]),
        (",a,b\nb,1,\na,,1\n", ["b", "a"]),
        ('"","X7","A.b"\n"7",0,1\n"a b",1,0\n', ["7", "a b"]),
        (",a,b,c,d\n" + "".join(f"{row},0,1,1,0\n" for row in "1234"), [*"abcd"]),
        ("0,1\na,b\nb,c\n", ["a", "b", "c"]),
    ],
)
def test_labels(saved, text, names):
    assert er.read_graph(saved(text)).vs["name"] == names


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (EDGES + "e\n", "line 7, column 2, an empty cell"),
        ("a\n" + EDGES, "line 1, column 2, an empty cell"),
        (EDGES + "New,York,a\n", "Line 7 has 3 cells"),
        (NUMBERED + "NaN,2\n", "line 7, column 1, 'NaN'"),
        ("a,b,heavy\n" + each_line(EDGES, "{},{},1"), "line 1, column 3, 'heavy'"),
        ("(1, 2)\n(2, 3)\n(3, 1)\n", "line 1, column 1"),
        ("person,friend\n" + EDGES, "line 1, .* header or an edge"),
        (f"from,to\n{EDGES}from,to\n{EDGES}", "line 8, .* repeats the header"),
        (EDGES + "#a,d\n", "line 7, .* comment or be a node"),
        ("0 1 0 0 1 1\n" * 5, "5 rows and 6 columns"),
        ("0.5,1.5\n2.5,0.1\n0.3,0.2\n", "no two columns"),
        ("0 1 0 0 1\n" * 4 + "0 1 x 0 1\n", "line 5, column 3, 'x'"),
        ("0 1 2\n2 0 1\n1 2 0\n", "adjacency matrix or an edge list"),
        ('{"nodes": [1, 2],\n"links": []}', "JSON"),
        ("digraph G {\na -> b\n}", "DOT"),
        ("graph [\nnode [ id 1 ]\nedge [ source 1", "GML"),
        ("%%MatrixMarket matrix coordinate pattern general\n2 3 1\n1 3\n", "square"),
        ("%%MatrixMarket matrix coordinate pattern general\n3 3 2\n1 3\n", "cut short"),
    ],
)
def test_bad_networks_are_refused_with_the_cause(saved, text, message):
    with pytest.raises(er.InputError, match=message):
        er.read_graph(saved(text))


def test_options_settle_what_is_ambiguous(saved):
    square = saved("0 1 2\n2 0 1\n1 2 0\n")
    assert er.read_graph(square, layout="edges", header=False).ecount() == 3
    assert er.read_graph(square, layout="matrix").ecount() == 6
    words = saved("person,friend\n" + EDGES)
    assert [er.read_graph(words, header=header).ecount() for header in (True, False)] == [6, 7]


def framed(matrix):
    return pd.DataFrame(matrix, *[[f"node {at}" for at in range(len(matrix))]] * 2)


MATRIX_WRITERS = {
    "plain.txt": np.savetxt,
    "numbered.csv": lambda path, matrix: pd.DataFrame(matrix).to_csv(path),
    "numbered-above.csv": lambda path, matrix: pd.DataFrame(matrix).to_csv(path, index=False),
    "labelled.csv": lambda path, matrix: framed(matrix).to_csv(path, index_label="name"),
    "above.csv": lambda path, matrix: framed(matrix).to_csv(path, index=False),
    "beside.csv": lambda path, matrix: framed(matrix).to_csv(path, header=False),
    "r.txt": lambda path, matrix: framed(matrix).to_csv(path, sep=" ", index_label=False),
    "reordered.xlsx": lambda path, matrix: framed(matrix).iloc[:, ::-1].to_excel(path),
    "dense.npy": np.save,
    "sparse.npz": lambda path, matrix: scipy.sparse.save_npz(path, scipy.sparse.csr_array(matrix)),
    "sparse.mat": lambda path, matrix: scipy.io.savemat(
        path, {"A": scipy.sparse.csc_array(matrix)}
    ),
    "sparse.mtx": lambda path, matrix: scipy.io.mmwrite(path, scipy.sparse.coo_array(matrix)),
    "dense.mtx": scipy.io.mmwrite,
}


@pytest.mark.parametrize("name", MATRIX_WRITERS)
@pytest.mark.parametrize("directed", [False, True])
def test_adjacency_matrices(tmp_path, name, directed):
    matrix = np.random.default_rng(0).integers(3, size=(6, 6))
    matrix[2] = matrix[:, 2] = 0
    matrix = matrix if directed else matrix + matrix.T
    MATRIX_WRITERS[name](tmp_path / name, matrix)
    graph = er.read_graph(tmp_path / name)
    assert graph.is_directed() == directed
    assert graph.ecount() == np.count_nonzero(matrix if directed else np.triu(matrix))
    sources, targets = np.transpose(graph.get_edgelist())
    assert_array_equal(graph.es["weight"], matrix[sources, targets])
    assert graph.degree(2) == 0


KARATE = [(source + 1, target + 1) for source, target in nx.karate_club_graph().edges]


def karate(line):
    rows = (line.format(*edge, n=n, t=20 * (n // 3) + 500) for n, edge in enumerate(KARATE))
    return "\n".join(rows)


@pytest.mark.parametrize(
    ("header", "line"),
    [
        ('"from" "to"\n', '"{n}" {} {}'),
        ('"V1" "V2"\n', '"{n}" {} {}'),
        ("from\tto\n", "{n}\t{}\t{}"),
        ("t,i,j\n", "{t},{},{}"),
        ("contact_time,a,b\n", "{t},{},{}"),
        ("", "{t} {} {}"),
        ("", "{t}.5 {} {}"),
        ("", "{t}\t{}\t{}\tMED\tNUR"),
        ("", "{n},{},{}"),
        (",u,v\n", "{n},{},{}"),
        (",0,1\n", "{n},{},{}"),
    ],
)
def test_nodes_that_follow_a_time_or_an_index(saved, header, line):
    graph = er.read_graph(saved(header + karate(line)))
    names = list(map(int, graph.vs["name"]))
    assert [tuple(sorted(names[end] for end in edge)) for edge in graph.get_edgelist()] == KARATE
    assert not graph.is_weighted()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (karate("Ann{0} Lee{0} Ann{1} Lee{1}"), "inside the nodes' names"),
        (karate("Node {} Node {}"), "inside the nodes' names"),
        ("source target\n" + karate("Ann{0} Lee{0} Ann{1} Lee{1}"), "inside the nodes' names"),
        ("0,1\n" + karate("{},{}"), "as pandas numbers its columns"),
        ("0,1,2\n" + karate("{},{},3"), "as pandas numbers its columns"),
        ("34 78\n" + karate("{} {}"), "count the nodes"),
        (karate("{t} {} {}") + "\n100 5 5", "columns 1 and 2, .* columns 2 and 3"),
    ],
    ids=range(7),
)
def test_an_edge_list_with_two_readings_is_refused(saved, text, message):
    with pytest.raises(er.InputError, match=message):
        er.read_graph(saved(text))


def as_csv(edges):
    return "".join(f"{source},{target}\n" for source, target in edges)


@pytest.mark.parametrize(
    "edges",
    [
        [edge for edge in nx.gnp_random_graph(200, 0.2, seed=0).edges if edge != (0, 1)],
        np.random.default_rng(0).permutation(KARATE[1:]) - 1,
        [(0, 1), (1, 2), (2, 0)],
    ],
    ids=["sparse", "shuffled", "short"],
)
def test_pandas_header_is_not_taken_for_an_unlikely_edge(saved, edges):
    path = saved("0,1\n" + as_csv(edges))
    with pytest.raises(er.InputError, match=r"pandas .* header=True"):
        er.read_graph(path)
    assert (
        er.read_graph(path, header=False).ecount() == er.read_graph(path, header=True).ecount() + 1
    )


RING = [(node, (node + step) % 30) for node in range(30) for step in (2, 5)]


@pytest.mark.parametrize(
    "edges",
    [
        nx.karate_club_graph().edges,
        [(1, 0), *RING, (4, 17)],
        [*KARATE, *(edge[::-1] for edge in KARATE)],
        np.flip(KARATE),
        [(source - 1, target + 50) for source, target in KARATE],
        nx.random_regular_graph(3, 40, seed=1).edges,
        [(node, target) for node in range(30) for target in (5 + node % 2, 20, 10 + node // 9)],
    ],
    ids=["row twice", "pair twice", "both ways", "falling", "bipartite", "regular", "neighbours"],
)
def test_pandas_header_is_known_by_the_habit_that_it_breaks(saved, edges):
    text = "0,1\n" + as_csv(edges)
    for spelling in (text, text.replace(",", " "), f"# Exported today\n{text}"):
        assert er.read_graph(saved(spelling)).ecount() == len(edges)


@pytest.mark.parametrize(
    "edges",
    [
        nx.karate_club_graph().edges,
        nx.path_graph(50).edges,
        nx.cycle_graph(50).edges,
        nx.barabasi_albert_graph(300, 1, seed=1).edges,
        [(0, 1), (2, 3), *[(node // 3, node) for node in range(4, 30)], (1, 3), (0, 2), (4, 0)],
        sorted([(0, 1), (1, 0), *RING, *(edge[::-1] for edge in RING)]),
        [(0, 1), (1, 2), (1, 3)],
    ],
    ids=["karate", "path", "cycle", "tree", "as seen", "both ways", "short"],
)
@pytest.mark.filterwarnings("error")
def test_ordinary_lists_may_begin_with_the_edge_0_1(saved, edges):
    assert er.read_graph(saved(as_csv(edges))).ecount() == len(edges)


@pytest.mark.parametrize(
    "graph",
    [nx.watts_strogatz_graph(300, 4, 0.2, seed=0), nx.barabasi_albert_graph(203, 3, seed=1)],
)
def test_a_likely_edge_0_1_warns_only_between_commas(saved, graph):
    text = as_csv(graph.edges)
    with pytest.warns(UserWarning, match="Line 1 was read as an edge"):
        assert er.read_graph(saved(text)).ecount() == 600
    with warnings.catch_warnings(action="error"):
        assert er.read_graph(saved(text), header=False).ecount() == 600
        assert er.read_graph(saved(text.replace(",", " "))).ecount() == 600


def test_weights_may_come_before_the_nodes(saved):
    assert er.read_graph(saved("0.5,a,b\n0.25,b,c\n1.5,c,a\n")).es["weight"] == [0.5, 0.25, 1.5]


def test_pandas_header_above_fractional_weights(saved):
    assert er.read_graph(saved("0,1,2\n" + karate("{},{},0.5"))).es["weight"] == [0.5] * 78


def test_columns_name_the_nodes_and_the_weight(saved):
    graph = er.read_graph(saved("a,b,c,d\n5,7,1,2\n6,7,2,3\n"), columns="c,d,a")
    assert (named_edges(graph), graph.es["weight"]) == (["12", "23"], [5, 6])


@pytest.mark.parametrize("name", ["plain.txt", "labelled.csv", "dense.npy", "dense.mtx"])
def test_a_correlation_matrix_is_undirected_and_keeps_its_signs(tmp_path, name):
    rng = np.random.default_rng(0)
    matrix = np.corrcoef(rng.normal(size=(8, 20))) + 1e-12 * rng.normal(size=(8, 8))
    MATRIX_WRITERS[name](tmp_path / name, matrix)
    graph = er.read_graph(tmp_path / name)
    assert (graph.is_directed(), graph.ecount()) == (False, 36)
    assert graph.es["weight"] == pytest.approx([matrix[edge] for edge in graph.get_edgelist()])
    matrix[2, 5] = np.nan
    np.save(tmp_path / "gap.npy", matrix)
    with pytest.raises(er.InputError, match="row 3, column 6"):
        er.read_graph(tmp_path / "gap.npy")


def test_labels_that_differ_only_in_case_stay_apart_with_a_warning(saved):
    with pytest.warns(UserWarning, match="'Bo' and 'bo'"):
        assert er.read_graph(saved("from,to\nAnn,Bo\nbo,Cy\n")).vcount() == 4


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (",a,b,c,d,e\n", "no two columns"),
        ("source,weight\na,1\nb,2\n", "no two columns"),
        (",a,b,c,d\n" + "".join(f"{row},0,1,1,0\n" for row in [*"abcd", "Total"]), "'Total'"),
    ],
)
def test_a_table_with_a_part_missing_or_added_is_refused(saved, text, message):
    with pytest.raises(er.InputError, match=message):
        er.read_graph(saved(text))


def test_a_sheet_of_notes_is_no_rival(tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        pd.DataFrame({"Notes": ["Made in 2024"]}).to_excel(book, sheet_name="Info", index=False)
        pd.DataFrame({"from": [*"ab"], "to": [*"bc"]}).to_excel(
            book, sheet_name="Ties", index=False
        )
    assert er.read_graph(tmp_path / "a.xlsx")["key"] == "Ties"


FRAME = nx.to_pandas_adjacency(nx.les_miserables_graph()).iloc[20:32, 20:32]
SAVED_FRAMES = {
    "stacked.csv": lambda frame, path: frame.stack().to_csv(path),
    "levels.csv": lambda frame, path: frame.stack().reset_index().to_csv(path, index=False),
    "melted.csv": lambda frame, path: frame.reset_index().melt("index").to_csv(path, index=False),
    "square.parquet": lambda frame, path: frame.to_parquet(path),
    "stacked.parquet": lambda frame, path: frame.stack().to_frame("weight").to_parquet(path),
}


@pytest.mark.parametrize("name", SAVED_FRAMES)
@pytest.mark.parametrize("frame", [FRAME / 3, FRAME.astype(int), pd.DataFrame(FRAME.values / 3)])
def test_a_matrix_survives_the_forms_that_pandas_gives_it(tmp_path, name, frame):
    frame = frame.rename(index=str, columns=str)
    SAVED_FRAMES[name](frame, tmp_path / name)
    graph = er.read_graph(tmp_path / name, directed=True)
    order = [graph.vs["name"].index(label) for label in frame]
    found = graph.get_adjacency_sparse("weight").toarray()
    assert graph.vcount() == len(frame)
    assert_array_equal(found[np.ix_(order, order)], frame)


@pytest.mark.parametrize("labelled", [True, False])
def test_a_thresholded_matrix_of_truths(saved, labelled):
    graph = er.read_graph(saved((FRAME > 1).to_csv(index=labelled, header=labelled)))
    assert_array_equal(graph.get_adjacency_sparse().toarray(), FRAME > 1)


def test_the_caller_can_say_whether_edges_have_directions(saved):
    listed = er.read_graph(saved(EDGES), directed=True)
    assert named_edges(listed) == EDGES.replace(",", "").split()
    triangle = er.read_graph(saved(pd.DataFrame(np.triu(FRAME)).to_csv()), directed=False)
    assert_array_equal(triangle.get_adjacency_sparse("weight").toarray(), FRAME)


def test_a_pvalue_is_no_weight_and_a_doubt_between_weights_is_told(saved):
    rows = each_line(EDGES, "{},{},{n}.5,0.01")
    graph = er.read_graph(saved("gene1,gene2,cor,p.value\n" + rows))
    assert graph.es["weight"] == [0.5, 1.5, 2.5, 3.5, 4.5, 5.5]
    with pytest.warns(UserWarning, match="any of cor, overlap"):
        assert not er.read_graph(saved("gene1,gene2,cor,overlap\n" + rows)).is_weighted()


def test_the_edge_table_of_cytoscape_is_not_a_star_of_its_row_numbers(saved):
    rows = [f'"{100 + k}","pp","n{k} (pp) n{k + 1}","false"' for k in range(12)]
    path = saved("\n".join(['"SUID","interaction","name","selected"', *rows]).encode(), "edges.csv")
    with pytest.raises(er.InputError, match="Cytoscape"):
        er.read_graph(path)
