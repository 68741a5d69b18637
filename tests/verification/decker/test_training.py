import json
from contextlib import contextmanager

import pytest
import torch
from filelock import FileLock
from safetensors.torch import load_file

import kbkit
from kbkit import CheckOptions, DeckerOptions, Label
from kbkit.errors import InputError, ModelError, OptionError
from kbkit.progress import listening
from kbkit.verification.decker.options import VARIANTS
from tests.verification.corpora import kb_of, run, run_json

MOONS = [
    {"claim": f"Venus has {count} moons.", "label": label}
    for count, label in (("no", True), ("zero", True), ("two", False), ("nine", False))
]

DEBERTA_V3 = {
    "relative_attention": True,
    "share_att_key": True,
    "norm_rel_ebd": "layer_norm",
    "position_biased_input": False,
    "position_buckets": 256,
    "pos_att_type": ["p2c", "c2p"],
}


def flags(settings):
    return [x for name, value in settings.items() for x in ("--" + name.replace("_", "-"), value)]


def train(ring, folder, claims=None, *, seed=0, dev=None, **changes):
    return kbkit.train_decker(
        [claims or ring.train],
        ring.kb,
        folder,
        dev=dev and [dev],
        sample=40,
        decker=DeckerOptions(**ring.settings | {"epochs": 3} | changes),
        options=CheckOptions(graph=ring.graph, seed=seed, float32=True),
    )


def verify(ring, folder, claims, **more):
    options = CheckOptions(verifier="decker", decker_model=folder, graph=ring.graph, **more)
    return kbkit.verify(claims, ring.kb, options=options)


def weights(folder):
    return (folder / "model.safetensors").read_bytes()


@contextmanager
def stopped_in(label):
    def listener(name, total):
        if name == label:
            raise KeyboardInterrupt
        return contextmanager(lambda: iter([lambda steps: None]))()

    with listening(listener), pytest.raises(KeyboardInterrupt):
        yield


def test_training_learns_a_task_that_only_the_graph_can_solve(ring, tmp_path):
    sources = "--kb", ring.kb, "--graph", ring.graph
    (result,) = run_json(
        "train", "decker", ring.train, *sources, "-o", tmp_path, *flags(ring.settings)
    )
    assert result["best"]["dev_accuracy"] == max(one["dev_accuracy"] for one in result["epochs"])
    assert {file.name for file in tmp_path.iterdir()} == {"config.json", "model.safetensors"}

    verifier = "--verifier", "decker", "--decker-model", tmp_path, "--binary"
    (with_graph,) = run_json("evaluate", ring.test, *sources, *verifier)
    (without,) = run_json("evaluate", ring.test, *sources[:2], *verifier)
    assert with_graph["cells"][0]["accuracy"] >= 0.95
    assert without["cells"][0]["accuracy"] <= 0.65


def test_an_ablation_finds_the_edges_that_matter(ring):
    variants = "--variant", "no-graph", "--variant", "no-concept-concept", "--variant", "no-facts"
    sources = "--test", ring.test, "--kb", ring.kb, "--graph", ring.graph
    (result,) = run_json("ablate", ring.train, *sources, *variants, *flags(ring.settings))
    rows = {row["variant"]: row for row in result["rows"]}
    assert rows["full"]["interval"][0] > 0.85
    assert rows["no-graph"]["change_interval"][1] < -0.2
    assert rows["no-concept-concept"]["change_interval"][1] < -0.2
    assert rows["no-facts"]["change_interval"][0] <= 0 <= rows["no-facts"]["change_interval"][1]


def test_one_command_runs_every_row_of_tables_2_and_4(ring):
    quick = flags(ring.settings | {"epochs": 1, "sample": 12, "seeds": 2})
    sources = "--test", ring.test, "--kb", ring.kb, "--graph", ring.graph
    shown = run("ablate", ring.train, *sources, *quick).stdout
    assert len(VARIANTS) == 9 + 3
    assert all(name in shown for name in ("mean of 2 runs", "full", *VARIANTS))


@pytest.mark.parametrize("tuning", ["frozen", "lora"])
def test_a_stopped_run_resumes_and_ends_as_an_unbroken_one(ring, tmp_path, tuning, caplog):
    whole = train(ring, tmp_path / "whole", tuning=tuning)
    with stopped_in("Epoch 3"):
        train(ring, tmp_path / "broken", tuning=tuning)
    with pytest.raises(ModelError, match="has finished"):
        verify(ring, tmp_path / "broken", ["x"])
    with pytest.raises(OptionError, match="unfinished run with other"):
        train(ring, tmp_path / "broken", tuning=tuning, epochs=4)
    with caplog.at_level("INFO"):
        assert train(ring, tmp_path / "broken", tuning=tuning).epochs == whole.epochs
    assert "Resuming after epoch 2" in caplog.text
    assert weights(tmp_path / "broken") == weights(tmp_path / "whole")


def test_the_seed_changes_the_weights(ring, tmp_path):
    for seed in (0, 1):
        train(ring, tmp_path / str(seed), seed=seed, epochs=1)
    assert weights(tmp_path / "0") != weights(tmp_path / "1")


def test_the_best_epoch_is_kept_and_not_the_last(ring, tmp_path):
    # The dev labels are the wrong way round, so the model gets worse on them as it learns.
    contrary = [{**row, "label": not row["label"]} for row in MOONS]
    settings = {"epochs": 12, "learning_rate": 0.001, "warm_up": 0.9, "input_dropout": 0.0}
    result = train(ring, tmp_path, MOONS, dev=contrary, **settings)
    assert result.best.dev_accuracy > result.epochs[-1].dev_accuracy
    verdicts = verify(ring, tmp_path, contrary, binary=True, float32=True)
    right = [
        (v.label is Label.SUPPORTED) == row["label"]
        for v, row in zip(verdicts, contrary, strict=True)
    ]
    assert sum(right) / 4 == result.best.dev_accuracy


@pytest.mark.parametrize(
    ("kind", "tuning"), [("deberta-v2", "lora"), ("deberta-v2", "full"), ("electra", "lora")]
)
def test_a_tuned_encoder_learns_and_travels_with_the_model(
    ring, tiny_encoder, tmp_path, kind, tuning
):
    encoder = tiny_encoder(kind, intermediate_size=16, **DEBERTA_V3 if "deb" in kind else {})
    settings = {"tuning": tuning, "encoder_learning_rate": 0.003, "input_dropout": 0.0}
    result = train(
        ring, tmp_path / "made", MOONS * 8, dev=MOONS, encoder=encoder, epochs=12, **settings
    )
    assert result.best.dev_accuracy == 1
    moved = (tmp_path / "made").rename(tmp_path / "moved")
    before, after = (load_file(f"{at}/model.safetensors") for at in (encoder, moved / "encoder"))
    changed = {name for name in before if not torch.equal(before[name], after[name])}
    assert "encoder.layer.0.attention.output.dense.weight" in changed
    assert ("embeddings.word_embeddings.weight" in changed) == (tuning == "full")
    verdicts = verify(ring, moved, MOONS, float32=True)
    assert [v.label is Label.SUPPORTED for v in verdicts] == [row["label"] for row in MOONS]


def test_three_labels_with_any_encoder_and_no_graph(ring, tiny_encoder, tmp_path):
    claims = [*MOONS, {"claim": "Venus has lovely moons.", "label": "not enough info"}]
    settings = ring.settings | {"encoder": tiny_encoder("distilbert", hidden_dim=16), "epochs": 20}
    decker = DeckerOptions(**settings | {"input_dropout": 0.0})
    result = kbkit.train_decker([claims * 4], ring.kb, tmp_path, dev=[claims], decker=decker)
    assert result.labels == list(Label)
    free, forced = (verify(ring, tmp_path, claims[-1:], binary=b)[0] for b in (False, True))
    assert (free.label, free.reason) == (Label.NOT_ENOUGH_INFO, "undecided")
    assert forced.probabilities[Label.NOT_ENOUGH_INFO] == 0
    assert sum(forced.probabilities.values()) == pytest.approx(1, abs=1e-5)


def test_the_paper_preset_reads_five_whole_passages_found_by_vectors(ring, tmp_path):
    paper = DeckerOptions.preset("paper")
    assert (paper.encoder, paper.facts, paper.max_tokens) == ("microsoft/deberta-v3-large", 5, 256)
    encoder, claims = ring.settings["encoder"], tmp_path / "claims.jsonl"
    claims.write_text("".join(json.dumps(row) + "\n" for row in MOONS))
    passages = [f"Passage {number} starts here. It ends here." for number in range(7)]
    kb = kb_of(tmp_path / "kb", *passages)
    command = "train", "decker", claims, "--dev", claims, "--kb", kb, "-o", tmp_path / "model"
    smaller = "--preset", "paper", "--encoder", encoder, "--epochs", 1
    assert "vectors" in run(*command, *smaller, status=1).stderr
    run("encode", kb, "--model", encoder)
    run(*command, *smaller)

    config = json.loads((tmp_path / "model" / "config.json").read_text())
    assert (config["architecture"]["width"], config["architecture"]["text_width"]) == (16, 16)
    assert (config["feed"]["options"]["tuning"], config["feed"]["pipeline"]) == ("full", "paper")
    model = "--verifier", "decker", "--decker-model", tmp_path / "model", "--binary"
    steps = "--pipeline", "paper", "--retriever", "dense"
    (verdict,) = run_json("verify", "--claim", "Venus has moons.", "--kb", kb, *model, *steps)
    assert len({fact["text"] for fact in verdict["evidence"]} & set(passages)) == 5


def test_other_fields_of_a_claim_never_reach_the_model(ring, tmp_path):
    telling = [{**row, "explanation": str(row["label"]), "entity": "Venus"} for row in MOONS]
    for name, claims in (("plain", MOONS), ("telling", telling)):
        train(ring, tmp_path / name, claims, epochs=1)
    assert weights(tmp_path / "plain") == weights(tmp_path / "telling")


def test_bad_claims_and_folders_are_refused_and_nothing_is_lost(ring, tmp_path):
    with pytest.raises(InputError, match="labelled REFUTED"):
        train(ring, tmp_path / "new", MOONS[:2], dev=MOONS[:2])
    with pytest.raises(InputError, match="--binary"):
        train(ring, tmp_path / "new", MOONS, dev=[{"claim": "x", "label": "not enough info"}])
    with pytest.raises(ModelError, match="not a model folder"):
        train(ring, tmp_path / "new", encoder=str(tmp_path / "missing"))
    assert not (tmp_path / "new").exists()
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(OptionError, match="already exists"):
        train(ring, tmp_path)
    assert [file.name for file in tmp_path.iterdir()] == ["notes.txt"]


def test_a_second_run_into_one_folder_is_refused(ring, tmp_path):
    with FileLock(tmp_path / ".unfinished" / "lock"), pytest.raises(OptionError, match="another"):
        train(ring, tmp_path)


@pytest.mark.parametrize(
    "wrong",
    [
        {"epochs": 0},
        {"facts": -1},
        {"width": 33},
        {"dropout": 1.0},
        {"learning_rate": float("nan")},
        {"depths": ()},
        {"pooling": "sum"},
        {"without_edges": ("fact-fact",)},
    ],
)
def test_options_out_of_range_are_refused(wrong):
    with pytest.raises(OptionError):
        DeckerOptions(**wrong)
