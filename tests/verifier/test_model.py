import json
import math
import subprocess
import sys
from dataclasses import replace
from typing import get_args

import msgspec
import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from kbkit_decker import checkpoints
from kbkit_decker.architecture import Architecture, EdgeType, Pooling
from kbkit_decker.graphs import Outline, join
from kbkit_decker.model import Decker, GraphLayer

SMALL = Architecture(text_width=6, concept_width=5, width=8)
TYPES = get_args(EdgeType)
# Nodes: the claim is 0, its facts are 1 and 2, and its concepts 3, 4 and 5.
WHALES = Outline(2, 3, links=[(0, 1), (2, 1)], mentions=[(0, 0), (0, 1), (1, 1)])
WHALE_EDGES = {
    "concept-fact": {(3, 1), (1, 3), (3, 2), (2, 3), (4, 2), (2, 4)},
    "concept-concept": {(3, 4), (5, 4)},
    "question-fact": {(0, 1), (1, 0), (0, 2), (2, 0)},
    "question-concept": {(0, 3), (3, 0), (0, 4), (4, 0), (0, 5), (5, 0)},
}


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@st.composite
def outlines(draw):
    facts, concepts = draw(st.integers(0, 3)), draw(st.integers(0, 5))

    def pairs(firsts, seconds):
        every = [(first, second) for first in range(firsts) for second in range(seconds)]
        return draw(st.lists(st.sampled_from(every), unique=True)) if every else []

    return Outline(facts, concepts, pairs(concepts, concepts), pairs(concepts, facts))


def vectors_for(outline):
    return torch.randn(1, 6), torch.randn(outline.facts, 6), torch.randn(outline.concepts, 5)


def ask(model, some, vectors):
    with torch.no_grad():
        return model(*map(torch.cat, zip(*vectors, strict=True)), join(some, model.architecture))


def edges_by_type(architecture):
    graphs = join([WHALES], architecture)
    found = {}
    for (source, target), kind in zip(graphs.edges.T.tolist(), graphs.types.tolist(), strict=True):
        found.setdefault(TYPES[kind], set()).add((source, target))
    assert sum(map(len, found.values())) == len(graphs.types)
    return found


def as_numbers(tensor):
    return tensor.detach().double().numpy()


def equation_6(layer, nodes):
    weights, own = map(as_numbers, (layer.convolution.weight, layer.convolution.root))
    result = []
    for node, state in enumerate(nodes):
        total = state @ own
        for kind, name in enumerate(TYPES):
            neighbours = [source for source, target in WHALE_EDGES[name] if target == node]
            for neighbour in neighbours:
                total = total + nodes[neighbour] @ weights[kind] / len(neighbours)
        result.append([x * (1 + math.erf(x / math.sqrt(2))) / 2 for x in total])
    return np.array(result)


def test_the_integral_graph_has_the_four_types_of_edge():
    assert edges_by_type(SMALL) == WHALE_EDGES


@pytest.mark.parametrize("name", TYPES)
def test_each_type_of_edge_can_be_left_out(name):
    expected = {kind: edges for kind, edges in WHALE_EDGES.items() if kind != name}
    assert edges_by_type(replace(SMALL, without_edges=(name,))) == expected


def test_the_question_node_and_the_edge_types_can_be_left_out():
    assert set(edges_by_type(replace(SMALL, question_node=False))) == set(TYPES[:2])
    (untyped,) = edges_by_type(replace(SMALL, edge_types=False)).values()
    assert untyped == set().union(*WHALE_EDGES.values())


def test_a_layer_equals_equation_6():
    layer, nodes = GraphLayer(SMALL).eval(), torch.randn(6, 8)
    computed = as_numbers(layer(nodes, join([WHALES], SMALL)))
    assert computed == pytest.approx(equation_6(layer, as_numbers(nodes)), abs=1e-5)


def test_the_model_equals_equations_3_to_10():
    model = Decker(replace(SMALL, width=6)).eval()
    vectors = vectors_for(WHALES)
    claim, facts, concepts = map(as_numbers, vectors)

    def linear(part, inputs):
        bias = 0 if part.bias is None else as_numbers(part.bias)
        return inputs @ as_numbers(part.weight).T + bias

    nodes = np.vstack([claim, facts, linear(model.concepts.projection, concepts)])
    assert len(model.layers) == 3
    for layer in model.layers:
        nodes = equation_6(layer, nodes)
    query = linear(model.pooling.query, claim[0])
    keys, values = (linear(part, nodes[1:]) for part in (model.pooling.key, model.pooling.value))
    heads, shares = [], []
    for head in (slice(0, 3), slice(3, 6)):
        odds = np.exp(keys[:, head] @ query[head] / math.sqrt(3))
        shares.append(odds / odds.sum())
        heads.append(shares[-1] @ values[:, head])
    pooled = linear(model.pooling.output, np.concatenate(heads))
    hidden = np.tanh(linear(model.hidden, np.concatenate([claim[0], pooled, nodes[0]])))

    answer = ask(model, [WHALES], [vectors])
    assert as_numbers(answer.logits[0]) == pytest.approx(linear(model.output, hidden), abs=1e-5)
    assert as_numbers(torch.cat(answer[1:])) == pytest.approx(np.mean(shares, 0), abs=1e-5)


@settings(max_examples=60)
@given(st.lists(outlines(), min_size=1, max_size=5), st.sampled_from(get_args(Pooling)))
def test_a_claims_result_does_not_depend_on_its_batch(some, pooling):
    model = Decker(replace(SMALL, pooling=pooling, labels=3)).eval()
    vectors = list(map(vectors_for, some))
    alone = [ask(model, [one], [its]) for one, its in zip(some, vectors, strict=True)]
    for together, parts in zip(ask(model, some, vectors), zip(*alone, strict=True), strict=True):
        torch.testing.assert_close(together, torch.cat(parts), atol=1e-5, rtol=0)
    for outline, answer in zip(some, alone, strict=True):
        has_nodes = min(1, outline.facts + outline.concepts)
        assert torch.cat(answer[1:]).sum().item() == pytest.approx(has_nodes, abs=1e-5)


@pytest.mark.parametrize("pooling", get_args(Pooling))
@pytest.mark.parametrize("outline", [Outline(0, 2, [(0, 1)]), Outline(2, 0), Outline()])
def test_no_facts_no_concepts_or_neither_still_answer_and_learn(outline, pooling):
    model = Decker(replace(SMALL, pooling=pooling))
    logits = model(*vectors_for(outline), join([outline], model.architecture)).logits
    logits[0, 0].backward()
    assert logits.shape == (1, 2)
    assert all(w.grad.isfinite().all() for w in model.parameters() if w.grad is not None)
    assert model.claims.projection.weight.grad.any()


def test_mean_and_max_pooling_take_each_claims_own_nodes():
    nodes, owners = torch.tensor([[-1.0, -4], [-3, -2], [5, 6]]), torch.tensor([0, 0, 2])
    for pooling, first in (("mean", [-2, -3]), ("max", [-1, -2])):
        pool = Decker(replace(SMALL, pooling=pooling)).pooling
        assert pool(torch.zeros(3, 2), nodes, owners)[0].tolist() == [first, [0, 0], [5, 6]]


def test_a_saved_model_answers_as_before(tmp_path):
    model = Decker(replace(SMALL, without_edges=("concept-fact",))).eval()
    model.claims.standardise(3 * torch.randn(9, 6) + 1)
    checkpoints.save(model, {"note": 1}, tmp_path)
    loaded, feed = checkpoints.load(tmp_path)
    vectors = [vectors_for(WHALES)]
    before, after = (ask(one, [WHALES], vectors).logits for one in (model, loaded))
    torch.testing.assert_close(after, before, atol=2e-3, rtol=0)
    assert (feed, loaded.architecture) == ({"note": 1}, model.architecture)

    config = tmp_path / checkpoints.CONFIG
    config.write_text(json.dumps(json.loads(config.read_text()) | {"decker_format": 2}))
    with pytest.raises(msgspec.ValidationError, match="decker_format"):
        checkpoints.load(tmp_path)


def test_the_bundled_weights_are_small_and_load_without_kbkit():
    assert sum(file.stat().st_size for file in checkpoints.BUNDLED.iterdir()) <= 15e6
    program = (
        "import sys, kbkit_decker.checkpoints as c; c.load(); assert 'kbkit' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
