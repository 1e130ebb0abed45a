"""Social networks from edge lists and GraphML."""

import io
from xml.etree.ElementTree import ParseError

import networkx as nx

from otpop.errors import LineError, OtpopError, check_limit
from otpop.formats.grid import Grid, Row, is_number, split_rows
from otpop.formats.text import FileName, reading

_ROLES = {
    **dict.fromkeys(("source", "from", "speaker", "node1", "ego"), "source"),
    **dict.fromkeys(("target", "to", "listener", "node2", "alter"), "target"),
    **dict.fromkeys(("weight", "strength"), "weight"),
}


def read_network(path: FileName, *, directed: bool | None = None) -> nx.Graph:
    """Read GraphML, or a list with a speaker, a listener and optionally a weight on each line.

    A list is undirected unless `directed`, or a header of `speaker` and `listener`, says otherwise.
    """
    with reading(path) as text:
        if not text.lstrip().startswith("<"):
            return _edge_list(text, directed)
        try:
            graph = nx.read_graphml(io.StringIO(text.lstrip()))
        except ParseError as error:
            raise LineError(
                error.position[0], f"this is not well-formed GraphML: {error.msg}"
            ) from None
        except (nx.NetworkXError, KeyError, TypeError, ValueError) as error:
            raise OtpopError(f"this GraphML cannot be read: {error}") from None
        if directed not in (None, graph.is_directed()):
            raise OtpopError("GraphML says for itself whether it is directed")
        for *_, attributes in graph.edges(data=True):
            attributes.update(graph.graph["edge_default"] | attributes)
            attributes.update({key.casefold(): value for key, value in attributes.items()})
        for _, attributes in graph.nodes(data=True):
            attributes.update(graph.graph["node_default"] | attributes)
        return graph


def _edge_list(text: str, directed: bool | None) -> nx.Graph:
    check_limit("edges in a graph", text.count("\n"))
    lines = ["" if line.startswith(("#", "%")) else line.rstrip() for line in text.split("\n")]
    sample = list(filter(None, lines[:200]))
    common = (mark for mark in "\t;," if 2 * sum(mark in line for line in sample) > len(sample))
    separator = next(common, " ")
    titles, rows = _split_header(split_rows("\n".join(lines), separator))
    columns = {_ROLES[title]: column for column, title in enumerate(titles) if title in _ROLES}
    grid, graph = Grid(rows, separator), nx.DiGraph()
    for row in rows:
        if len(row.cells) > len(titles):
            raise LineError(row.line, "expected two nodes and perhaps a weight, or else a header")
        ends = [name for role in ("source", "target") if (name := row.cell(columns[role]))]
        graph.add_nodes_from(ends)
        if len(ends) == 2:
            earlier = graph.edges.get(ends, {"weight": 0})["weight"]
            graph.add_edge(*ends, weight=earlier + _weight(grid, row, columns.get("weight")))
    if not graph:
        raise OtpopError("found no edges")
    types = {row.cell(titles.index("type")).casefold() for row in rows if "type" in titles}  # Gephi
    if directed or (directed is None and ("speaker" in titles or types == {"directed"})):
        return graph
    return _undirected(graph, insisted=directed is False)


def _split_header(rows: list[Row]) -> tuple[list[str], list[Row]]:
    """The titles of the columns, written or implied, and the rows below them."""
    for place, (line, cells) in enumerate(rows[:5]):
        titles, body = [cell.casefold() for cell in cells], rows[place + 1 :]
        roles = set(map(_ROLES.get, titles))
        if roles >= {"source", "target"}:
            unread = [k for k, title in enumerate(titles) if title not in (*_ROLES, "", "id")]
            if "weight" not in roles and body and any(is_number(body[0].cell(k)) for k in unread):
                raise LineError(line, "if a column holds the weights, call it 'weight'")
            return titles, body
        if "weight" in roles:
            raise LineError(line, "a header needs the columns 'source' and 'target'")
    if len(rows) > 1 and len(rows[0].cells) == 1:
        raise LineError(rows[0].line, "is this a title? Start it with '#', or add a header")
    return ["source", "target", "weight"], rows


def _undirected(graph: nx.DiGraph, insisted: bool) -> nx.Graph:
    """A list may give each edge once, or each edge both ways."""
    edges = [(a, b, data) for a, b, data in graph.edges(data=True) if a != b]
    returns = [graph.edges.get((b, a)) for a, b, _ in edges]
    if not any(returns) or returns == [data for _, _, data in edges]:
        return graph.to_undirected()
    if not insisted:
        raise OtpopError("only some edges are listed both ways; say whether it is 'directed'")
    both = nx.empty_graph(list(graph), nx.MultiGraph)
    both.add_edges_from(graph.edges(data=True))
    return both


def _weight(grid: Grid, row: Row, column: int | None) -> float:
    if column is None or not row.cell(column):
        return 1.0
    if (weight := grid.number(row, column, "the weight")) < 0:
        raise LineError(row.line, "a weight cannot be negative")
    return weight
