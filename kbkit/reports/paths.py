"""A subgraph as the paths between a text's concepts."""

from itertools import combinations, islice

from kbkit.graph.graph import Subgraph
from kbkit.reports.plain import printable

_BRIDGES_A_PAIR = 3


def list_paths(found: Subgraph) -> str:
    if not found.linked:
        return "The text names no concept of this graph."
    graph = found.to_networkx()
    around = graph.to_undirected(as_view=True)

    def step(start: str, end: str) -> str:
        """The heaviest edge between two concepts, drawn from `start`."""
        arrows = [
            (fields["weight"], arrow.format(relation))
            for ends, arrow in (((start, end), "-{}->"), ((end, start), "<-{}-"))
            for relation, fields in (graph.get_edge_data(*ends) or {}).items()
        ]
        return f" {max(arrows)[1]} {end}"

    lines = []
    bridges = found.concepts[len(found.linked) :]
    for one, other in combinations(found.linked, 2):
        if around.has_edge(one, other):
            lines.append(f"  {one}{step(one, other)}")
        between = (b for b in bridges if around.has_edge(one, b) and around.has_edge(b, other))
        for bridge in islice(between, _BRIDGES_A_PAIR):
            lines.append(f"  {one}{step(one, bridge)}{step(bridge, other)}")
    return printable(
        "\n".join(
            [
                f"Linked: {', '.join(found.linked)}",
                *(lines or ["  No two of them are within two steps of each other."]),
                f"{len(found.concepts):,} concepts and {len(found.edges):,} edges in all",
            ]
        )
    )
