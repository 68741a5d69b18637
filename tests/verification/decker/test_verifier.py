"""The bundled weights, over their real encoder."""

import json
import shutil

import pytest
import torch
import transformers

import kbkit
from kbkit import CheckOptions, DeckerOptions, Label
from kbkit.errors import ModelError
from kbkit.evidence.options import DEFAULT_SCORER
from kbkit.models.checkpoint import locate
from kbkit.models.runner import RunOptions
from kbkit.records import Flag, Reason, Stance
from kbkit.verification.decker import saved
from kbkit.verification.decker.encoding import Readout, TextEncoder
from kbkit_decker.checkpoints import BUNDLED
from tests.verification.corpora import DEMO, demo_kbs, kb_of, run, run_json

WHALES = "Whales can breathe underwater."
CLAIMS = {
    "Penguins can fly.": Label.REFUTED,
    "Penguins are birds that swim.": Label.SUPPORTED,
    "Canberra is the capital of Australia.": Label.SUPPORTED,
    "An octopus has a single heart.": Label.REFUTED,
}


@pytest.fixture(scope="module")
def kb(tmp_path_factory):
    return demo_kbs(tmp_path_factory.mktemp("kb"), ["encyclopaedia"])[0]


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    return kbkit.build(tmp_path_factory.mktemp("kb") / "graph", DEMO / "concepts.csv").path


def verify(claims, kb, **options):
    return kbkit.verify(claims, kb, options=CheckOptions(verifier="decker", **options))


def test_the_default_options_are_those_of_the_bundled_weights():
    assert saved.load(None).settings.options == DeckerOptions()


def test_the_bundled_weights_decide_with_any_graph_or_none(kb, graph, ring):
    for some_graph in (graph, ring.graph, None):
        verdicts = verify(list(CLAIMS), kb, graph=some_graph)
        assert min(v.probabilities[CLAIMS[v.claim]] for v in verdicts) > 0.75


def test_a_doubtful_answer_is_never_given_against_the_facts(kb, graph):
    # The encoder half believes this claim, and only with the graph does the fact win clearly.
    assert verify([WHALES], kb, graph=graph)[0].label is Label.REFUTED
    assert verify([WHALES], kb)[0].label is not Label.SUPPORTED


def test_a_verdict_explains_itself(kb, graph):
    command = "verify", "--claim", WHALES, "--kb", kb, "--graph", graph, "--verifier", "decker"
    (verdict,) = run_json(*command)
    told, first = verdict["explanation"], verdict["evidence"][0]
    assert "cannot breathe underwater" in first["text"]
    assert (first["stance"], verdict["reason"]) == ("REFUTES", None)
    assert told["linked"] == ["whale", "breathe", "underwater"]
    assert ["air", "UsedFor", "breathe"] in told["edges"]
    assert {"blowhole", "air", "whale"} <= {name for name, fact in told["mentions"] if fact == 0}
    assert len(told["facts"]) == len(verdict["evidence"])
    assert sum(told["facts"]) + sum(told["concepts"].values()) == pytest.approx(1, abs=0.002)
    assert "Attention: fact 1" in run(*command).stdout


def test_no_relevant_evidence_is_not_enough_info_unless_binary(kb, graph):
    claims = ["Fish have gills.", "Paris hosted a chess match about quantum bananas."]
    free = verify(claims, kb, graph=graph)
    assert [(v.label, v.reason, v.evidence) for v in free] == [
        (Label.NOT_ENOUGH_INFO, reason, []) for reason in (Reason.NO_HITS, Reason.NOTHING_RELEVANT)
    ]
    forced = verify(claims, kb, graph=graph, binary=True)
    assert [v.label for v in forced] == [Label.SUPPORTED, Label.REFUTED]
    assert all(v.review and Flag.NO_EVIDENCE in v.flags for v in forced)


def test_evidence_decides_what_the_encoder_cannot_know_and_silence_decides_nothing(tmp_path):
    kb = kb_of(tmp_path / "kb", "The Alder Bridge opened in 1932.")
    ends = "opened in 1932", "opened in 1945", "is made of steel"
    verdicts = verify([f"The Alder Bridge {end}." for end in ends], kb)
    assert [verdict.label for verdict in verdicts] == list(Label)
    assert verdicts[-1].reason is Reason.UNDECIDED


def test_a_quotation_is_no_fact(tmp_path):
    kb = kb_of(tmp_path / "news", '"The Alder Bridge opened in 1932," the mayor claimed.')
    (verdict,) = verify(["The Alder Bridge opened in 1932."], kb)
    assert (verdict.label, verdict.explanation.facts) == (Label.NOT_ENOUGH_INFO, [])
    assert [sentence.stance for sentence in verdict.evidence] == [Stance.QUOTES]


def test_a_claim_too_long_for_the_encoder_is_flagged(tmp_path):
    kb = kb_of(tmp_path / "kb", "Venus has no moons.")
    (verdict,) = verify(["Fish swim and " * 100], kb, binary=True)
    assert Flag.CLAIM_CUT in verdict.flags


def test_in_float32_a_verdict_does_not_depend_on_its_batch(kb, graph, tmp_path, monkeypatch):
    def probabilities(claims):
        monkeypatch.setenv("KBKIT_CACHE", str(tmp_path / str(len(claims))))
        verdicts = verify(claims, kb, graph=graph, float32=True, binary=True)
        return [verdict.probabilities[Label.SUPPORTED] for verdict in verdicts]

    claims = ["Penguins dive for fun.", "Fish have lungs and gills."]
    alone = [probabilities([claim])[0] for claim in claims]
    assert probabilities(claims) == pytest.approx(alone, abs=1e-4)


def test_text_vectors_are_the_chosen_layers_of_transformers():
    checkpoint, fact, claim = locate(DEFAULT_SCORER), "Whales breathe air.", "They do not."
    readout = Readout.of(checkpoint, DeckerOptions(depths=(0.5, 1.0)))
    encoder = TextEncoder(checkpoint, readout, RunOptions(keep_vectors=True, float32=True))
    vector = encoder.run([(fact, claim), "A longer text, which pads the first. " * 3]).vectors[0]
    inputs = transformers.AutoTokenizer.from_pretrained(DEFAULT_SCORER)(
        fact, claim, return_tensors="pt"
    )
    with torch.inference_mode():
        model = transformers.AutoModel.from_pretrained(DEFAULT_SCORER)
        layers = model(**inputs, output_hidden_states=True).hidden_states
    in_claim = inputs["token_type_ids"][0] == 1
    expected = [part for n in (3, 6) for part in (layers[n][0, 0], layers[n][0, in_claim].mean(0))]
    assert vector == pytest.approx(torch.cat(expected).numpy(), abs=0.01)


@pytest.mark.parametrize("damage", ["cut", "newer", "encoder", "absent"])
def test_a_damaged_model_is_named_in_the_error(kb, tmp_path, damage):
    folder = shutil.copytree(BUNDLED, tmp_path / "mine")
    config, weights = json.loads((folder / "config.json").read_text()), folder / "model.safetensors"
    if damage == "cut":
        weights.write_bytes(weights.read_bytes()[:9999])
    elif damage == "newer":
        config["decker_format"] = 2
    elif damage == "encoder":
        config["feed"]["options"]["encoder"] = DEFAULT_SCORER
    else:
        weights.unlink()
    (folder / "config.json").write_text(json.dumps(config))
    with pytest.raises(ModelError, match=DEFAULT_SCORER if damage == "encoder" else "mine"):
        verify([WHALES], kb, decker_model=folder)


def test_a_text_knowledge_base_is_refused_as_the_graph(kb):
    command = "verify", "--claim", WHALES, "--kb", kb, "--graph", kb, "--verifier", "decker"
    assert "is not a graph" in run(*command, status=1).stderr
