"""Reading a network from any supported file."""

from functools import partial
from typing import Literal

import igraph

from .._errors import InputError
from .arrays.formats import ARRAY_SUFFIXES, read_array
from .columns import Columns
from .networks.adjacency import read_adjacency
from .networks.build import from_adjacency
from .networks.edge_header import has_named_ends
from .networks.edge_list import flatten_networkx_data, read_edge_list
from .networks.formats import read_declared
from .source import PathLike, read_bytes, reading, refuse_key
from .tables.delimited import read_delimited
from .tables.grid import Grid
from .tables.lines import Lines
from .tables.parquet import PARQUET_SUFFIXES, read_cells
from .tables.workbook import WORKBOOK_SUFFIXES, read_sheet


def read_graph(
    path: PathLike,
    *,
    key: str | None = None,
    layout: Literal["edges", "matrix"] | None = None,
    header: bool | None = None,
    columns: Columns = None,
    directed: bool | None = None,
) -> igraph.Graph:
    """Read a network from an edge list, an adjacency matrix or a graph file.

    Parameters
    ----------
    path : path-like
        GML, GraphML, Pajek, Matrix Market, or an edge list or adjacency matrix as delimited
        text: all known by their content, and possibly compressed. Also an ``.xlsx`` sheet, a
        Parquet table, or an adjacency matrix in a ``.npy``, ``.npz``, ``.mat`` or HDF5 file.
    key : str, optional
        The array, sheet or network to read, where the file has several.
    layout : {"edges", "matrix"}, optional
        What a text table or sheet holds. By default this is inferred.
    header : bool, optional
        Whether an edge list has a row of column names. By default this is inferred.
    columns : str or sequence of str or int, optional
        The source, the target and perhaps the weight in an edge list, by name or position as for
        `read_points`. By default these are inferred.
    directed : bool, optional
        Whether edges point from source to target. By default they do if the file says so, or is
        an asymmetric matrix. Set True for a plain list of directed edges, and False for a
        triangular matrix. Edges that the file declares mutual then go both ways.

    Returns
    -------
    graph : igraph.Graph
        With text labels in ``vs["name"]`` and any weights in ``es["weight"]``. Direction, loops,
        repeated edges and isolated nodes are as in the file. ``graph["key"]`` names the part
        that was read from a container.

    Raises
    ------
    InputError
        If the file is unreadable, ambiguous or too large, or a node or weight is bad or missing.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("ties.csv").write_text("from,to,weight\\nAnn,Bo,2\\nBo,Cy,-0.5\\n")
    >>> graph = read_graph("ties.csv")
    >>> graph.vs["name"], graph.es["weight"]
    (['Ann', 'Bo', 'Cy'], [2.0, -0.5])
    """
    if layout not in (None, "edges", "matrix"):
        raise InputError(f"There is no layout {layout!r}. Use 'edges' or 'matrix'.")
    from_grid = partial(
        _from_grid, layout=layout, header=header, columns=columns, directed=bool(directed)
    )
    with reading(path) as file:
        suffix = file.suffix.lower()
        if suffix in ARRAY_SUFFIXES:
            _refuse_columns(columns)
            array = read_array(file, key)
            key, graph = array.key, from_adjacency(array.points)
        elif suffix in WORKBOOK_SUFFIXES:
            key, grid = read_sheet(file, key)
            graph = from_grid(grid)
        elif suffix in PARQUET_SUFFIXES:
            refuse_key(key)
            graph = from_grid(read_cells(file), header=True)
        elif (graph := read_declared(data := read_bytes(file), key)) is not None:
            _refuse_columns(columns)
        else:
            graph = from_grid(read_delimited(Lines.of(flatten_networkx_data(data))))
    if directed:
        graph.to_directed("mutual")
    elif directed is not None:
        graph.to_undirected("each")
    if key is not None:
        graph["key"] = key
    return graph


def _refuse_columns(columns: Columns) -> None:
    if columns is not None:
        raise InputError("Only a plain edge list has columns to choose from, so leave out columns.")


def _from_grid(
    grid: Grid, *, layout: str | None, header: bool | None, columns: Columns, directed: bool
) -> igraph.Graph:
    if layout == "matrix":
        _refuse_columns(columns)
    if layout == "matrix" or (layout is None and columns is None and not has_named_ends(grid)):
        if (graph := read_adjacency(grid, certain=layout == "matrix")) is not None:
            return graph
        if layout == "matrix":
            raise InputError(
                f"Its {len(grid)} rows and {grid.width} columns do not form a square matrix of "
                "numbers. Give each node a row and a column."
            )
    return read_edge_list(grid, header, columns, certain=layout == "edges", directed=directed)
