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
    lines = ["" if line.startswith(("#", "%")) else line for line in text.split("\n")]
    check_limit("edges in a graph", len(lines))
    sample = list(filter(str.strip, lines[:200]))
    separator = next(
        (m for m in "\t;," if 2 * sum(m in line for line in sample) > len(sample)), " "
    )
    rows = split_rows("\n".join(map(str.rstrip, lines)), separator)
    columns = {"source": 0, "target": 1, "weight": 2}
    titled = (
        place
        for place, row in enumerate(rows[:5])
        if len({_ROLES.get(c.casefold()) for c in row.cells} & {"source", "target"}) == 2
    )
    if (place := next(titled, None)) is not None:
        titles = [cell.casefold() for cell in rows[place].cells]
        others = [column for column, title in enumerate(titles) if title not in _ROLES]
        columns = {_ROLES[title]: column for column, title in enumerate(titles) if title in _ROLES}
        rows = rows[place + 1 :]
        if (
            "weight" not in columns
            and rows
            and any(is_number(rows[0].cell(c)) for c in others if titles[c] not in ("", "id"))
        ):
            raise LineError(rows[0].line - 1, "if a column holds the weights, call it 'weight'")
        types = {row.cell(titles.index("type")).casefold() for row in rows if "type" in titles}
        if directed is None and ("speaker" in titles or types == {"directed"}):
            directed = True
    elif rows and "weight" in map(str.casefold, rows[0].cells):
        raise LineError(rows[0].line, "a header needs the columns 'source' and 'target'")
    elif len(rows) > 1 and len(rows[0].cells) == 1:
        raise LineError(
            rows[0].line, "is this a title? Start it with '#', or put it after the edges"
        )

    grid, graph = Grid(rows, separator), nx.DiGraph()
    for row in rows:
        ends = [name for role in ("source", "target") if (name := row.cell(columns[role]))]
        graph.add_nodes_from(ends)
        if place is None and len(row.cells) > 3:
            raise LineError(
                row.line, "expected two nodes and perhaps a weight; for more, add a header"
            )
        if len(ends) == 2:
            graph.add_edge(
                *ends,
                weight=_weight(grid, row, columns.get("weight"))
                + graph.edges.get(ends, {"weight": 0})["weight"],
            )
    if not graph:
        raise OtpopError("found no edges")
    if directed:
        return graph
    returned = [graph.edges.get((b, a)) for a, b in graph.edges if a != b]
    if any(returned) and returned != [data for a, b, data in graph.edges(data=True) if a != b]:
        if directed is None:
            raise OtpopError(
                "some edges are listed both ways and some not; say whether it is 'directed'"
            )
        return nx.MultiGraph(list(graph.edges(data=True)))
    return graph.to_undirected()


def _weight(grid: Grid, row: Row, column: int | None) -> float:
    if column is None or not row.cell(column):
        return 1.0
    if (weight := grid.number(row, column, "the weight")) < 0:
        raise LineError(row.line, "a weight cannot be negative")
    return weight
