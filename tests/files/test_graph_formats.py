"""GML, GraphML, Pajek and KONECT files lose nothing in silence."""

import gzip

import networkx as nx
import pytest

import erlangen as er

VERTICES = '*Vertices 4\n1 "a"\n2 b 0.1 0.2\n3 "c" ic Red\n4 "d"\n'
GRAPHML = '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">{}</graphml>'
TWO_NODES = "node [ id 1 ] node [ id 2 ]"


def named_edges(graph):
    names = graph.vs["name"]
    order = tuple if graph.is_directed() else sorted
    return ["".join(order(names[end] for end in edge)) for edge in graph.get_edgelist()]


@pytest.mark.parametrize("write", [nx.write_gml, nx.write_graphml, nx.write_pajek])
@pytest.mark.parametrize("kind", [nx.MultiGraph, nx.MultiDiGraph])
def test_graph_formats_are_known_by_content(saved, tmp_path, write, kind):
    original = kind()
    original.add_nodes_from(["a", "\xe9", "all alone"])
    original.add_edges_from([("a", "a"), ("\xe9", "a", {"weight": 2.5}), ("\xe9", "a")])
    write(original, tmp_path / "plain")
    graph = er.read_graph(saved(gzip.compress((tmp_path / "plain").read_bytes()), "network.gz"))
    assert graph.vs["name"] == list(original)
    assert named_edges(graph) == ["aa", *["\xe9a" if original.is_directed() else "a\xe9"] * 2]
    assert graph.es["weight"] == [1, 2.5, 1]


def test_pajek_arcs_keep_their_direction_among_empty_lines_and_sections(saved):
    graph = er.read_graph(
        saved('*Vertices 3\r\n1 "a"\r\n2 "b"\r\n\r\n*Arcs\r\n\r\n2 1\r\n*Edges\r\n')
    )
    assert (graph.vs["name"], named_edges(graph)) == (["a", "b", "3"], ["ba"])


def test_gml_nodes_with_missing_or_repeated_labels_stay_distinct(saved):
    labels = ['label "a"', 'label "b"', 'label "b"', ""]
    nodes = "".join(f"node [ id {id_} {label} ]\n" for id_, label in enumerate(labels, start=5))
    graph = er.read_graph(saved(f"graph [\n{nodes}edge [ source 5 target 8 value 3 ] ]"))
    assert (graph.vs["name"], graph.es["weight"]) == (["a", "b (6)", "b (7)", "8"], [3])


@pytest.mark.parametrize(
    ("text", "edges", "weights"),
    [
        (
            f"*Partition p\n*Vertices 4\n1\n1\n2\n2\n*Network n\n{VERTICES}*Arcs\n2 1\n",
            ["ba"],
            None,
        ),
        (f"{VERTICES}*Edges\n2 1 c Blue\n*Vector v\n*Vertices 4\n.1\n.2\n.3\n.4\n", ["ab"], None),
        (f"{VERTICES}*Arcs\n1: 1 2 -3\n2: 2 3 [1-5]\n", ["ab", "bc"], [-3, 1]),
        (f'{VERTICES}*Arcs :1 "likes"\n1 2\n*Arcs :2 "hates"\n3 2\n', ["ab", "cb"], None),
        (f"{VERTICES}*Edges\n1 2 5\n*Edgeslist\n2 3 4\n", ["ab", "bc", "bd"], [5, 1, 1]),
        (f"{VERTICES}*Matrix\n0 0 0 0\n2 0 0 0\n0 0 0 0\n0 0 3 0\n", ["ba", "dc"], [2, 3]),
        (VERTICES.replace("4", "4 1", 1) + "*Matrix\n0 2 3\n", ["ac", "ad"], [2, 3]),
        ('*Vertices 2\n1 "&#241;"\n2 "R&copy"\n*Edges\n1 2\n', ["R&copy\xf1"], None),
        (f"graph [\n# note\n{TWO_NODES} # more\nedge [ source 1 target 2 ] ]", ["12"], None),
        (f'graph [ {TWO_NODES} edge [ source 1 target 2 value "#friend" ] ]', ["12"], None),
        (
            GRAPHML.format(
                '<graph><node id="&amp;"/><node id="g"><graph><node id="b"/><node id="c"/>'
                '<edge source="b" target="c"/></graph></node><edge source="&amp;" target="b"/>'
                "</graph>"
            ),
            ["bc", "&b"],
            None,
        ),
        (
            '<g:graphml xmlns:g="urn:g"><g:key id="w" for="edge" attr.name="weight">'
            '<g:default>4</g:default></g:key><g:graph edgedefault="directed">'
            '<g:edge source="b" target="a"/></g:graph></g:graphml>',
            ["ba"],
            [4],
        ),
        ("% sym positive\na b\na c 4\nb c\n", ["ab", "ac", "bc"], [1, 4, 1]),
        ("% asym signed\nb a -1\na c 1\n", ["ba", "ac"], [-1, 1]),
        ("% sym dynamic\nb a -1 13\na b +1 10\nb c +1 11\nb c -1 12\nc b +1 14\n", ["bc"], None),
    ],
)
def test_edges_and_weights(saved, text, edges, weights):
    graph = er.read_graph(saved(text))
    assert named_edges(graph) == edges
    assert (graph.es["weight"] if graph.is_weighted() else None) == weights


def test_a_rating_of_zero_is_a_link(saved):
    graph = er.read_graph(saved("% bip weighted\n1 1 0\n1 2 3\n2 1 -2\n"))
    assert (graph.es["rating"], graph.is_weighted()) == ([0, 3, -2], False)


def test_graphml_with_whole_and_fractional_weights(tmp_path):
    original = nx.Graph([("a", "b", {"weight": 2}), ("b", "c", {"weight": 0.5})])
    original.nodes["b"].update(age=7, label="Bo")
    nx.write_graphml(original, tmp_path / "a")
    graph = er.read_graph(tmp_path / "a")
    assert (graph.es["weight"], graph.vs["age"]) == ([2, 0.5], [None, 7, None])
    assert graph.vs["name"] == ["a", "Bo", "c"]


@pytest.mark.parametrize(
    "text",
    [
        f"*Network one\n{VERTICES}*Edges\n1 2\n*Network two\n{VERTICES}*Edges\n3 4\n",
        GRAPHML.format('<graph id="one"/><graph id="two"><edge source="c" target="d"/></graph>'),
    ],
)
def test_one_of_several_networks_is_chosen_by_key(saved, text):
    with pytest.raises(er.InputError, match="one of: 'one', 'two'"):
        er.read_graph(saved(text))
    graph = er.read_graph(saved(text), key="two")
    assert (graph["key"], named_edges(graph)) == ("two", ["cd"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{VERTICES}*Arcs\n1 5\n", "Line 7 has '5'"),
        (f"{VERTICES}*Arcs\n1 2 NaN\n", "finite"),
        (f"{VERTICES}*Events\nAE 1 2\n", "Line 6"),
        ("*Partition p\n*Vertices 2\n1\n2\n", "no network"),
        (b'graph [ node [ id 1 label "Mu\xf1oz" ] ]', "not UTF-8"),
        (f"graph [ {TWO_NODES} ]\ngraph [ {TWO_NODES} ]", "several graphs"),
        (f"graph [ {TWO_NODES} edge [ source 1 target 2 weight NAN ] ]", "finite"),
        (GRAPHML.format("<graph><hyperedge/></graph>"), "hyperedges"),
    ],
)
def test_what_cannot_be_read_whole_is_refused(saved, text, message):
    with pytest.raises(er.InputError, match=message):
        er.read_graph(saved(text))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{VERTICES}*Arcs\n1 2\n*Edges\n2 3\n", "mixes 1 directed"),
        ("graph [ node [ id 1 graphics [ x 1 ] ] ]", "graphics"),
    ],
)
def test_what_is_left_out_is_announced(saved, text, message):
    with pytest.warns(UserWarning, match=message):
        er.read_graph(saved(text))
