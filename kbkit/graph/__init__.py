"""Knowledge graphs: their edges, entity linking, subgraphs and concept vectors."""
