import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
import transformers
from safetensors.torch import load_file, save_file

from kbkit.errors import ModelError, OptionError
from kbkit.evidence.options import DEFAULT_NLI, DEFAULT_SCORER
from kbkit.models import batches, loading, transformer
from kbkit.models.cache import OutputCache
from kbkit.models.checkpoint import locate
from kbkit.models.encoder import Encoder
from kbkit.models.runner import Runner, RunOptions

PAIRS = [
    ("Whales breathe air.", "Whale: They breathe air through blowholes."),
    ("Whales breathe air.", "Canberra is the capital of Australia."),
    ("Café owners in Zürich pay 7.7% tax.", "Tax"),
    ("", "Penguins cannot fly."),
    ("The Nile flows north through Sudan and Egypt. " * 20, "The Nile flows south."),
]
TINY = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 8}


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("KBKIT_CACHE", str(tmp_path / "cache"))


def one_by_one(folder):
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    kind = transformers.AutoModelForSequenceClassification
    model = kind.from_pretrained(folder, dtype=torch.float32)
    inputs = (tokenizer([first], [second], return_tensors="pt") for first, second in PAIRS)
    with torch.inference_mode():
        return torch.cat([model(**one).logits for one in inputs]).numpy()


def saved(folder, model):
    model.save_pretrained(folder)
    transformers.AutoTokenizer.from_pretrained(DEFAULT_SCORER).save_pretrained(folder)
    return locate(str(folder))


@pytest.mark.parametrize("name", [DEFAULT_SCORER, DEFAULT_NLI])
def test_the_default_models_agree_with_transformers(name):
    checkpoint = locate(name)
    assert transformer.family_of(checkpoint.config)
    expected = one_by_one(checkpoint.folder)
    exact = Runner(checkpoint, RunOptions(float32=True)).run(PAIRS).logits
    assert exact == pytest.approx(expected, abs=1e-3)
    fast = Runner(checkpoint, RunOptions()).run(PAIRS).logits
    squash = torch.sigmoid if name == DEFAULT_SCORER else lambda logits: logits.softmax(-1)
    assert (squash(torch.tensor(fast)) - squash(torch.tensor(expected))).abs().max() < 0.02


@pytest.mark.parametrize(
    "config",
    [
        transformers.ElectraConfig(**TINY, embedding_size=8, initializer_range=0.5),
        transformers.DistilBertConfig(**TINY, initializer_range=0.5),
    ],
    ids=lambda config: config.model_type,
)
def test_another_architecture_runs_through_transformers(config, tmp_path):
    model = transformers.AutoModelForSequenceClassification.from_config(config)
    outputs = Runner(saved(tmp_path, model), RunOptions(float32=True, keep_vectors=True)).run(PAIRS)
    assert outputs.logits == pytest.approx(one_by_one(tmp_path), abs=1e-4)
    assert outputs.vectors.shape == (len(PAIRS), 16)


def test_an_encoder_without_a_classifier_is_refused(tmp_path):
    checkpoint = saved(tmp_path, transformers.BertModel(transformers.BertConfig(**TINY)))
    with pytest.raises(ModelError, match="no trained classifier"):
        Runner(checkpoint, RunOptions()).run(PAIRS)


def test_scores_that_are_not_numbers_are_refused(tmp_path):
    model = transformers.BertForSequenceClassification(transformers.BertConfig(**TINY))
    model.classifier.bias.data.fill_(float("nan"))
    with pytest.raises(ModelError, match="not numbers"):
        Runner(saved(tmp_path, model), RunOptions()).run(PAIRS)


def test_damaged_weights_get_a_message(tmp_path):
    saved(tmp_path, transformers.BertForSequenceClassification(transformers.BertConfig(**TINY)))
    (tmp_path / "model.safetensors").write_bytes(b"cut short")
    with pytest.raises(ModelError, match="cannot be run"):
        Runner(locate(str(tmp_path)), RunOptions()).run(PAIRS)


def test_each_distinct_pair_is_computed_once(monkeypatch):
    sizes, run = [], batches.Network.run
    monkeypatch.setattr(
        batches.Network,
        "run",
        lambda net, texts, *more: sizes.append(len(texts)) or run(net, texts, *more),
    )
    first = Runner(locate(DEFAULT_SCORER), RunOptions()).run(PAIRS[:2] * 3)
    second = Runner(locate(DEFAULT_SCORER), RunOptions()).run(PAIRS[:3])
    assert sizes == [2, 1]
    assert np.array_equal(first.logits[2:4], second.logits[:2])


def test_a_stopped_run_keeps_its_finished_rounds(monkeypatch):
    monkeypatch.setattr(batches, "_CHARACTERS_A_ROUND", 50)
    runner, done = Runner(locate(DEFAULT_SCORER), RunOptions(float32=True)), []

    def stop_at_the_third(steps):
        if sum(done) >= 2:
            raise KeyboardInterrupt
        done.append(steps)

    with pytest.raises(KeyboardInterrupt):
        runner.run(PAIRS, stop_at_the_third)
    done.clear()
    outputs = runner.run(PAIRS, done.append)
    assert (done[0], sum(done)) == (2, len(PAIRS))
    assert outputs.logits == pytest.approx(one_by_one(runner.checkpoint.folder), abs=1e-3)


def test_a_cached_run_does_not_import_torch():
    Runner(locate(DEFAULT_SCORER), RunOptions()).run(PAIRS)
    program = f"""import sys
from kbkit.models.runner import Runner, RunOptions
from kbkit.models.checkpoint import locate
assert len(Runner(locate({DEFAULT_SCORER!r}), RunOptions()).run({PAIRS!r}).logits) == 5
assert "torch" not in sys.modules"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_the_side_that_was_cut_is_reported():
    long = "word " * 100
    pairs = [("short", "short"), (long, "short"), ("short", long), (long, long)]
    cut = Runner(locate(DEFAULT_SCORER), RunOptions(max_tokens=32)).run(pairs).cut
    assert cut.tolist() == [[False, False], [True, False], [False, True], [True, True]]


def test_a_typed_special_token_is_plain_text():
    pairs = [("a [SEP] b", "c"), ("a [ sep ] b", "c")]
    logits = Runner(locate(DEFAULT_SCORER), RunOptions(float32=True)).run(pairs).logits
    assert logits[0] == pytest.approx(logits[1], abs=1e-5)


def test_threads_share_a_runner_and_one_copy_of_its_model(tmp_path, monkeypatch):
    model = transformers.BertForSequenceClassification(transformers.BertConfig(**TINY))
    runner, loads = Runner(saved(tmp_path, model), RunOptions(float32=True)), []
    slowly = lambda file: loads.append(time.sleep(0.2)) or load_file(file)  # noqa: E731
    monkeypatch.setattr(loading, "load_file", slowly)
    with ThreadPoolExecutor(len(PAIRS)) as pool:
        logits = list(pool.map(lambda pair: runner.run([pair]).logits[0], PAIRS))
    assert len(loads) == 1
    assert np.array(logits) == pytest.approx(one_by_one(tmp_path), abs=1e-4)


@pytest.mark.parametrize("name", [DEFAULT_SCORER, DEFAULT_NLI])
def test_a_pair_scores_the_same_whatever_shares_its_batch(name, monkeypatch):
    monkeypatch.setattr(OutputCache, "get", lambda cache, keys: {})
    pairs = [
        (f"Lock {n} is on the canal. " * (1 + n % 4 * 3), f"It is {n} m deep.") for n in range(12)
    ]
    runner = Runner(locate(name), RunOptions())
    alone = np.concatenate([runner.run([pair]).logits for pair in pairs])
    assert runner.run(pairs).logits == pytest.approx(alone, abs=1e-4)


@pytest.mark.parametrize("kind", ["bert", "electra"])
def test_a_model_that_lacks_weights_is_refused(kind, tmp_path):
    config = transformers.AutoConfig.for_model(kind, **TINY)
    saved(tmp_path, transformers.AutoModelForSequenceClassification.from_config(config))
    weights = load_file(file := tmp_path / "model.safetensors")
    file.unlink()
    save_file({name: w for name, w in weights.items() if "layer.1.output" not in name}, file)
    checkpoint = locate(str(tmp_path))
    with pytest.raises(ModelError, match="lacks 4 of its weights"):
        Runner(checkpoint, RunOptions()).run(PAIRS)
    with pytest.raises(ModelError, match="lacks 4 of its weights"):
        Encoder(checkpoint).queries(["Whales breathe air."])


def test_transformers_is_quiet_and_keeps_the_programs_settings(tmp_path, capfd):
    model = transformers.ElectraForSequenceClassification(transformers.ElectraConfig(**TINY))
    checkpoint, settings = saved(tmp_path, model), transformers.logging
    before = settings.get_verbosity(), settings.is_progress_bar_enabled()
    capfd.readouterr()
    Encoder(checkpoint).queries(["Whales breathe air."])
    assert capfd.readouterr().err == ""
    assert (settings.get_verbosity(), settings.is_progress_bar_enabled()) == before


def test_an_unknown_device_gets_a_message():
    with pytest.raises(OptionError, match="device"):
        Runner(locate(DEFAULT_SCORER), RunOptions(device="abacus")).run(PAIRS)


def test_a_changed_folder_is_a_new_revision(tmp_path):
    config = transformers.BertConfig(**TINY)
    first, second = (saved(tmp_path, transformers.BertModel(config)) for _ in range(2))
    assert first.revision != second.revision


def test_a_folder_that_is_no_model_gets_a_message(tmp_path):
    (tmp_path / "config.json").write_text(json.dumps({}))
    with pytest.raises(ModelError, match="not a model folder"):
        locate(str(tmp_path))


def test_the_cache_drops_its_oldest_entries_at_the_cap(monkeypatch, tmp_path):
    monkeypatch.setenv("KBKIT_CACHE_MB", "1")
    cache, keys = OutputCache(), [b"%d" % number for number in range(3000)]
    for start in range(0, len(keys), 100):
        cache.put(dict.fromkeys(keys[start : start + 100], bytes(1000)))
    kept = cache.get(keys)
    assert keys[0] not in kept
    assert set(keys[-500:]) <= set(kept)
    assert (tmp_path / "cache" / "outputs.sqlite").stat().st_size < 1.3 * 2**20


def test_a_damaged_cache_is_noted_and_passed_over(tmp_path, caplog):
    (tmp_path / "cache").mkdir()
    (tmp_path / "cache" / "outputs.sqlite").write_text("not a database" * 100)
    assert len(Runner(locate(DEFAULT_SCORER), RunOptions()).run(PAIRS).logits) == len(PAIRS)
    assert caplog.text.count("without the cache") == 1
