import json
import shutil
import signal

import pytest
import torch
import transformers

import kbkit
from kbkit.api.training import train_verifier
from kbkit.errors import InputError, ModelError, OptionError
from kbkit.evidence.options import DEFAULT_NLI, DEFAULT_SCORER, CheckOptions
from kbkit.models import trainer
from kbkit.models.checkpoint import ADAPTER_WEIGHTS, adapter_fits, locate, with_adapter
from kbkit.records import Claim, Label
from kbkit.verification.deciders import BUNDLED
from kbkit.verification.nli import NliVerifier
from kbkit.verification.training.examples import examples_of
from kbkit.verification.training.options import AdapterOptions
from kbkit.verification.training.premises import premise
from tests.verification.corpora import kb_of, run_json

COLOURS = {"green": Label.SUPPORTED, "red": Label.REFUTED, "grey": Label.NOT_ENOUGH_INFO}
ROWS = [
    {"claim": f"Signal {number} is clear.", "label": label, "sources": [f"It shows {colour}."]}
    for number in range(60)
    for colour, label in COLOURS.items()
]
QUICK = AdapterOptions(epochs=12, learning_rate=0.03, rank=4)


def tiny_nli(folder, seed=0, kind="bert"):
    torch.manual_seed(seed)
    config = transformers.AutoConfig.for_model(
        kind,
        hidden_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=32,
        initializer_range=0.1,
        id2label=dict(enumerate(["contradiction", "neutral", "entailment"])),
    )
    transformers.AutoModelForSequenceClassification.from_config(config).save_pretrained(folder)
    transformers.AutoTokenizer.from_pretrained(DEFAULT_SCORER).save_pretrained(folder)
    return str(folder)


def train(folder, start, rows=ROWS, training=QUICK):
    options = CheckOptions(nli_model=str(start), float32=True)
    return train_verifier(rows, folder, training=training, options=options)


def labels_from(
    checkpoint, pairs=tuple(("Signal 99 is clear.", f"It shows {c}.") for c in COLOURS)
):
    answers = NliVerifier(checkpoint, CheckOptions()).judge(pairs)
    return [max(answer, key=answer.get) for answer in answers]


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    return tiny_nli(tmp_path_factory.mktemp("nli"))


@pytest.fixture(scope="module")
def trained(base, tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained") / "signals"
    return folder, train(folder, base)


def test_the_adapter_learns_and_runs_as_a_model(base, trained):
    folder, result = trained
    assert result.before.accuracy < 0.7
    assert (result.after.accuracy, result.after.false_supported) == (1, 0)
    assert result.examples + result.held_out == result.claims == len(ROWS)
    assert labels_from(locate(base)) != labels_from(locate(str(folder))) == [*COLOURS.values()]
    assert sorted(file.name for file in folder.iterdir()) == ["adapter.json", ADAPTER_WEIGHTS]


def test_training_from_an_adapter_keeps_what_it_had_learnt(trained, tmp_path):
    (claims := tmp_path / "claims.jsonl").write_text("\n".join(map(json.dumps, ROWS)))
    start = shutil.copytree(trained[0], tmp_path / "start")
    settings = "--nli-model", start, "--learning-rate", 1e-6
    (result,) = run_json("train", "verifier", claims, "-o", tmp_path / "more", *settings)
    shutil.rmtree(start)
    assert result["before"]["accuracy"] == 1
    assert labels_from(locate(str(tmp_path / "more"))) == [*COLOURS.values()]


def test_a_stopped_run_resumes_with_the_same_claims_only(base, trained, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        stop = lambda *given: signal.raise_signal(signal.SIGINT)  # noqa: E731
        patch.setattr(trainer.log, "info", stop)
        with pytest.raises(KeyboardInterrupt):
            train(tmp_path, base)
    with pytest.raises(OptionError, match="unfinished run"):
        train(tmp_path, base, ROWS[3:])
    train(tmp_path, base)
    assert (tmp_path / ADAPTER_WEIGHTS).read_bytes() == (trained[0] / ADAPTER_WEIGHTS).read_bytes()
    with pytest.raises(OptionError, match="already exists"):
        train(tmp_path, base)


def test_an_adapter_fits_a_copy_of_its_base_and_no_other_model(base, trained, tmp_path):
    copy = shutil.copytree(base, tmp_path / "copy")
    assert adapter_fits(locate(str(copy)), trained[0])
    train(tmp_path / "adapter", copy, training=AdapterOptions())
    tiny_nli(copy, seed=1)
    with pytest.raises(ModelError, match="trained on other weights"):
        locate(str(tmp_path / "adapter"))


def test_a_damaged_adapter_gets_a_message(trained, tmp_path):
    folder = shutil.copytree(trained[0], tmp_path / "adapter")
    (folder / ADAPTER_WEIGHTS).write_bytes(b"cut short")
    with pytest.raises(ModelError, match="cannot be run"):
        labels_from(locate(str(folder)))


def test_what_cannot_be_trained_gets_a_message_and_leaves_no_folder(base, tmp_path):
    with pytest.raises(InputError, match="0 claims have a label and evidence"):
        train(tmp_path / "new", base, [row | {"sources": []} for row in ROWS])
    with pytest.raises(ModelError, match="cannot take an adapter"):
        train(tmp_path / "new", tiny_nli(tmp_path / "electra", kind="electra"))
    with pytest.raises(ModelError, match="names three"):
        train(tmp_path / "new", DEFAULT_SCORER)
    assert not (tmp_path / "new").exists()


def test_an_unsupported_claim_may_be_refuted_or_open():
    claim = Claim("1", "owls  hoot", meta={"sources": ["Owls hunt."]}, unsupported=True)
    right = (Label.REFUTED, Label.NOT_ENOUGH_INFO)
    assert examples_of(claim, None) == [("Owls hunt.", "Owls hoot.", right)]


def test_gold_evidence_comes_with_a_near_miss_that_must_not_refute(tmp_path):
    kb = kbkit.open(kb_of(tmp_path / "birds", "Barn owls screech.", "Tawny owls hoot."))
    claim = Claim("1", "Barn owls screech.", Label.SUPPORTED, {"evidence": "Barn owls screech."})
    gold, near_miss = examples_of(claim, kb)
    assert (gold.premise, gold.labels) == ("Barn owls screech.", (Label.SUPPORTED,))
    assert near_miss.premise.endswith("Tawny owls hoot.")
    assert near_miss.labels == (Label.SUPPORTED, Label.NOT_ENOUGH_INFO)


def test_a_long_source_is_cut_to_each_fact_of_the_claim_in_its_context():
    filler = "The weather stayed dry for a week. " * 60
    parts = (
        "# Mill",
        filler,
        "## Wheel",
        "Iron replaced oak in 1871.",
        "## Roof",
        "Slate came later.",
    )
    text = "\n\n".join(parts)
    shown = premise("The mill has an iron wheel and a slate roof.", [("", text)], 12)
    assert shown == "Mill: Wheel: Iron replaced oak in 1871. Roof: Slate came later."


def test_the_bundled_adapter_tells_what_is_stated_from_what_is_only_mentioned():
    base, claim = locate(DEFAULT_NLI), "The quarry polluted the stream."
    assert adapter_fits(base, BUNDLED)
    assert (BUNDLED / ADAPTER_WEIGHTS).stat().st_size < 30e6
    passages = {
        "Tests proved that waste from the quarry had contaminated the stream.": Label.SUPPORTED,
        "Old wives' tales, none of them true: The quarry polluted the stream.": Label.REFUTED,
        "Inspectors will try to find out if the quarry polluted the stream.": Label.NOT_ENOUGH_INFO,
    }
    pairs = [(claim, passage) for passage in passages]
    assert labels_from(with_adapter(base, BUNDLED), pairs) == [*passages.values()]
