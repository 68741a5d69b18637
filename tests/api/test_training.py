import json

import numpy as np
import pytest

import kbkit
from kbkit.errors import InputError, OptionError
from kbkit.evidence.gold import gold_of
from kbkit.evidence.options import CheckOptions
from kbkit.evidence.training import platt_scaling
from kbkit.records import Claim
from kbkit.text.sentences import sentence_spans
from tests.verification.corpora import demo_kbs, run_json

MOONS = "Venus has no moons."


@pytest.fixture(scope="module")
def kb(tmp_path_factory):
    return kbkit.open(*demo_kbs(tmp_path_factory.mktemp("kbs"), ["encyclopaedia"]))


@pytest.mark.parametrize(
    "meta",
    [
        {"Evidence": MOONS},
        {"evidence": [MOONS]},
        {"gold_evidence": [{"section_header": "Orbit", "text": MOONS}]},
        {
            "evidences": [
                {"evidence": MOONS},
                {"evidence": "x", "evidence_label": "NOT_ENOUGH_INFO"},
            ]
        },
        {"evidence": {"demo/venus": [{"sentences": [2], "label": "SUPPORT"}]}},
        {"evidence": [[[1, 2, "demo/venus", 2]], [[3, None, None, None]]]},
    ],
)
def test_gold_evidence_is_read_in_each_layout(kb, meta):
    assert [text for _, text in gold_of(Claim("1", "claim", meta=meta), kb)] == [MOONS]


def test_platt_scaling_recovers_a_known_line():
    random = np.random.default_rng(0)
    logits = random.normal(0, 4, 20_000)
    truth = random.random(len(logits)) < 1 / (1 + np.exp(-(0.5 * logits - 1)))
    assert platt_scaling(logits, truth.astype(float)) == pytest.approx((0.5, -1), abs=0.06)


def test_the_trained_scorer_is_better_and_usable(kb, tmp_path):
    claims, scorer = tmp_path / "claims.jsonl", tmp_path / "scorer"
    rows = [
        {"claim": f"What is {d.title}?", "evidence": d.text[slice(*sentence_spans(d.text)[0])]}
        for d in kb
    ]
    claims.write_text("\n".join(map(json.dumps, rows)))
    (result,) = run_json("train", "scorer", claims, "--kb", kb.path, "-o", scorer, "--epochs", 2)
    assert (result["claims"], result["positives"]) == (14, 14)
    assert result["loss_after"] < result["loss_before"] / 2
    assert kbkit.profile(claims, kb, options=CheckOptions(scorer=str(scorer))).kbs[0].coverage > 0.8
    with pytest.raises(OptionError, match="already exists"):
        kbkit.train_scorer(claims, kb, scorer)


def test_claims_without_gold_evidence_get_a_message(kb, tmp_path):
    with pytest.raises(InputError, match="gold evidence"):
        kbkit.train_scorer([MOONS] * 9, kb, tmp_path / "scorer")
    assert not any(tmp_path.iterdir())
