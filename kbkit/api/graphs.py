"""`subgraph`: what a knowledge graph says around a text."""

from pathlib import Path
from typing import TYPE_CHECKING

from kbkit.api.opening import Base, StrPath, open
from kbkit.files.outputs import check_output, writing
from kbkit.graph.graph import NODE_CAP, Subgraph

if TYPE_CHECKING:
    from networkx import MultiDiGraph


def subgraph(graph: Base, text: str, *, cap: int = NODE_CAP) -> MultiDiGraph[str]:
    """The text's concepts, the best bridges between them, and all edges among both.

    `open(graph).graph.subgraph(text)` gives the same as plain lists, several times as fast.
    """
    return open(graph).graph.subgraph(text, cap).to_networkx()


def write_graphml(found: Subgraph, output: StrPath) -> None:
    from networkx import write_graphml

    check_output(Path(output), "subgraph")
    with writing(Path(output), "subgraph") as path:
        graph = found.to_networkx()
        for number, (*_, fields) in enumerate(graph.edges(data=True)):
            fields["id"] = f"e{number}"  # GraphML wants ids unique, and keys are relations.
        write_graphml(graph, path, edge_id_from_attribute="id")
