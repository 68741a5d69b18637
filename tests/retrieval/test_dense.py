import json
import shutil

import numpy as np
import pytest
import torch
from transformers import AutoModel, AutoTokenizer

import kbkit
from kbkit.bases import encoding
from kbkit.models import DEFAULT_ENCODER
from kbkit.models.checkpoint import locate
from kbkit.models.encoder import Encoder
from kbkit.store import vectors
from tests.corpora import articles, ids, stored_bytes

DOCUMENTS = [
    {"id": "whale", "text": "Cetaceans surface to take in oxygen.", "date": "2001"},
    {"id": "rates", "text": "The central bank raised interest rates.", "date": "2020"},
    {"id": "bread", "title": "Baking", "text": "Dough rises as yeast ferments.", "desk": "food"},
    {"id": "copy", "text": "Cetaceans surface to take in oxygen."},
]


@pytest.fixture
def encoded(monkeypatch):
    """The texts that go through the model as documents, the probe aside."""
    seen, documents = [], Encoder.documents

    def spy(self, texts):
        seen.extend(text for text in texts if not text.startswith("Whales are mammals"))
        return documents(self, texts)

    monkeypatch.setattr(Encoder, "documents", spy)
    return seen


@pytest.fixture
def kb(tmp_path, encoded):
    return kbkit.build(tmp_path / "kb", DOCUMENTS, dense=True, shards=2)


def test_dense_finds_what_shares_no_word_and_never_pads(kb):
    assert kb.search("How do whales breathe?") == []
    hits = kb.search("How do whales breathe?", 10, retriever="dense")
    assert (hits[0].id, sorted(ids(hits))) == ("whale", ["bread", "rates", "whale"])
    assert ids(kb.using("hybrid").search("whales breathe near the bank", 2)) in (
        ["rates", "whale"],
        ["whale", "rates"],
    )


def test_filters_hold_for_vectors(kb):
    dense = kb.using("dense")
    assert ids(dense.search("whales", 1, where={"desk": "food"})) == ["bread"]
    found = dense.search_many(["inflation"] * 3, 1, before=["2010", None, "1990"])
    assert list(map(ids, found)) == [["whale"], ["rates"], []]


def test_no_change_encodes_a_text_twice(kb, encoded, tmp_path):
    kbkit.add(
        kb, [{"id": "rain", "text": "Clouds bring showers."}, {**DOCUMENTS[1], "id": "again"}]
    )
    kbkit.compact(kbkit.shard(kbkit.remove(kb, "whale"), 3))
    other = kbkit.build(tmp_path / "other", [{"id": "moon", "text": "The moon orbits Earth."}])
    merged = kbkit.encode(kbkit.union(tmp_path / "merged", [kb, other], merge=True))
    assert len(encoded) == len(set(encoded)) == 5
    found = merged.search_many(
        ["whales", "weather", "satellite", "leavened bread"], 1, retriever="dense"
    )
    assert list(map(ids, found)) == [["copy"], ["rain"], ["moon"], ["bread"]]
    assert ids(kb.search("whales", 1, retriever="dense")) == ["whale"]  # Its files are gone.


def test_sync_keeps_vectors_current_with_a_model_folder_whose_path_is_not_stored(tmp_path, save):
    model = tmp_path / "user-kim" / "encoder"
    shutil.copytree(locate(DEFAULT_ENCODER).folder, model)
    notes = save("notes/a.txt", DOCUMENTS[1]["text"]).parent
    kbkit.build(tmp_path / "built", notes, dense=str(model))
    (tmp_path / "deep").mkdir()
    path = (tmp_path / "built").rename(tmp_path / "deep" / "kb")
    save("notes/b.txt", DOCUMENTS[0]["text"])
    kbkit.sync(path, notes)
    assert ids(kbkit.search(path, "whales", 1, retriever="dense")) == ["b.txt"]
    assert b"user-kim" not in stored_bytes(path)
    model = model.rename(tmp_path / "elsewhere")
    with pytest.raises(kbkit.ModelError, match="kbkit encode"):
        kbkit.search(path, "whales", retriever="dense")
    assert ids(kbkit.encode(path, str(model)).search("whales", 1, retriever="dense")) == ["b.txt"]


def test_encoding_resumes(tmp_path, encoded, monkeypatch):
    kb = kbkit.build(tmp_path / "kb", articles(9, sentences=1))
    with pytest.raises(kbkit.StoreError, match="kbkit encode"):
        kb.using("dense")
    monkeypatch.setattr(encoding, "ROWS_A_TASK", 4)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(encoding, "write_vectors", lambda *_: 1 / 0)
        kbkit.encode(kb)
    assert kbkit.info(kb.path).dense is None
    assert kbkit.encode(kb).info().dense == DEFAULT_ENCODER
    assert len(encoded) == 9


def test_a_clustered_index_gives_back_its_vectors_and_honours_a_narrow_filter(tmp_path):
    for name in ("shards", "kbkit-pending"):
        (tmp_path / name).mkdir()
    halves = np.random.default_rng(0).normal(size=(vectors.CLUSTERED_ROWS, 8)).astype(np.float16)
    index = vectors.VectorIndex(tmp_path, vectors.write_vectors(tmp_path, halves))
    assert np.array_equal(index.vectors(), halves)
    queries = halves[:20].astype(np.float32)
    for allowed in (np.ones(len(halves), bool), np.arange(len(halves)) % 999 == 0):
        exact = np.where(allowed, queries @ halves.T.astype(np.float32), -np.inf)
        assert np.array_equal(index.search(queries, 3, allowed)[1], (-exact).argsort()[:, :3])


def model_copy(tmp_path, files):
    folder = tmp_path / "model"
    folder.mkdir()
    for name in ("config.json", "model.safetensors", "tokenizer.json"):
        shutil.copy(locate(DEFAULT_ENCODER).folder / name, folder)
    for name, content in files.items():
        (folder / name).write_text(json.dumps(content))
    return folder


CLS = {
    "modules.json": [{"type": "x.Pooling", "path": "."}, {"type": "x.Normalize", "path": ""}],
    "config_sentence_transformers.json": {"prompts": {"query": "Ask: ", "document": "Tell: "}},
}


@pytest.mark.parametrize("style", ["default", "contriever", "first token"])
def test_pooling_follows_the_model(tmp_path, style):
    name = DEFAULT_ENCODER
    if style != "default":
        name = model_copy(tmp_path, CLS if style == "first token" else {})
    if style == "first token":
        config = json.loads((name / "config.json").read_text())
        (name / "config.json").write_text(json.dumps(config | {"pooling_mode_cls_token": True}))
    texts = ["Short.", "A rather longer text, so that the other one is padded."]
    tokenizer = AutoTokenizer.from_pretrained(DEFAULT_ENCODER)
    model = AutoModel.from_pretrained(DEFAULT_ENCODER)
    for text, found in zip(texts, Encoder(locate(str(name))).queries(texts), strict=True):
        prompted = "Ask: " * (style == "first token") + text
        with torch.no_grad():
            states = model(**tokenizer(prompted, return_tensors="pt")).last_hidden_state[0].numpy()
        expected = states[0] if style == "first token" else states.mean(axis=0)
        expected = expected if style == "contriever" else expected / np.linalg.norm(expected)
        assert np.linalg.norm(found - expected) < 0.03 * np.linalg.norm(expected)


def test_a_model_that_has_changed_is_refused(tmp_path):
    folder = model_copy(tmp_path, {})
    kbkit.build(tmp_path / "kb", DOCUMENTS, dense=str(folder))
    (folder / "modules.json").write_text(json.dumps(CLS["modules.json"]))
    with pytest.raises(kbkit.ModelError, match="has changed"):
        kbkit.search(tmp_path / "kb", "whales", retriever="dense")
    assert ids(kbkit.encode(tmp_path / "kb").search("whales", 1, retriever="dense")) == ["whale"]
