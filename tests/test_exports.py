"""Every type that a public signature names can be imported from `kbkit`."""

import ast

import kbkit
from tests import generated

# Two handles that are only passed on, and a type of kbkit_decker's.
ELSEWHERE = {"Snapshot", "Outside", "Pooling"}


def test_the_reference_names_no_type_that_is_not_exported():
    own = {
        generated.name_of(node)
        for path in (generated.ROOT / "kbkit").rglob("*.py")
        for node in ast.parse(path.read_text("utf-8")).body
    }
    named = {
        node.id
        for _, statements in generated.public_statements()
        for node in ast.walk(ast.parse(generated.declaration(statements)))
        if isinstance(node, ast.Name) and node.id[0].isupper() and not node.id.isupper()
    }
    assert " ".join(sorted((named & own) - set(kbkit.__all__) - ELSEWHERE)) == ""
