"""torch's `meta` device stands in for an accelerator: it refuses to be read from or mixed."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from tokenizers import Tokenizer, models, pre_tokenizers

from kbkit.evidence.options import DEFAULT_NLI, DEFAULT_SCORER
from kbkit.models import DEFAULT_ENCODER, batches, networks
from kbkit.models.batches import Network, pad
from kbkit.models.checkpoint import locate
from kbkit.models.sharing import own_cores

CPU, META = torch.device("cpu"), torch.device("meta")
WORDS = Tokenizer(models.WordLevel({"a": 1, "b": 2}, unk_token="a"))
WORDS.pre_tokenizer = pre_tokenizers.Whitespace()


@contextmanager
def rounds_of(characters):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(batches, "_CHARACTERS_A_ROUND", characters)
        yield


def run(forward, texts, device=CPU, on_tokenising=lambda places: None):
    def tokenise(places):
        on_tokenising(places)
        return WORDS.encode_batch([texts[place] for place in places])

    return list(Network(forward, 0, device).run(list(map(len, texts)), tokenise))


def sum_of_ids(places, tokens):
    return (tokens.ids * tokens.mask).sum(1, keepdim=True).float()


@settings(max_examples=30)
@given(st.lists(st.integers(1, 700), max_size=40), st.integers(1, 5000))
def test_every_text_gets_its_own_row_once(lengths, characters):
    with rounds_of(characters):
        rounds = run(sum_of_ids, ["b " * length for length in lengths])
    found = sorted(pair for places, rows in rounds for pair in zip(places, rows[:, 0], strict=True))
    assert found == [(place, 2 * length) for place, length in enumerate(lengths)]


def test_the_next_round_is_tokenised_while_the_model_runs():
    meeting = threading.Barrier(2, timeout=30)

    def forward(places, tokens):
        if places == [0]:
            meeting.wait()
        return sum_of_ids(places, tokens)

    with rounds_of(1):
        rounds = run(forward, ["a a", "a"], on_tokenising=lambda p: p == [1] and meeting.wait())
    assert [places for places, _ in rounds] == [[0], [1]]


def test_overlapping_runs_leave_the_thread_count_as_the_program_set_it():
    before, seen = torch.get_num_threads(), set()

    def forward(places, tokens):
        seen.add(torch.get_num_threads())
        return sum_of_ids(places, tokens)

    def count_after_a_run(number):
        own_cores()
        run(forward, ["a " * 300] * 4)
        return torch.get_num_threads()

    torch.set_num_threads(3)
    try:
        for _ in range(5):
            with ThreadPoolExecutor(6) as pool:
                assert set(pool.map(count_after_a_run, range(12))) == {3}
    finally:
        torch.set_num_threads(before)
    assert seen == {1}


def test_an_accelerator_gets_large_batches_and_is_read_once_a_round(monkeypatch):
    shapes, reads = [], []
    monkeypatch.setattr(
        torch.Tensor, "cpu", lambda rows: reads.append(len(rows)) or torch.zeros(rows.shape)
    )

    def forward(places, tokens):
        shapes.append(tokens.ids.shape)
        return sum_of_ids(places, tokens)

    rounds = run(forward, ["a " * 128] * 2000, META)
    assert max(shapes) == (128, 128)
    assert len(reads) == len(rounds) == 2 < len(shapes)


@pytest.mark.parametrize("name", [DEFAULT_SCORER, DEFAULT_NLI, DEFAULT_ENCODER])
def test_a_model_never_waits_for_its_device(name):
    checkpoint, spans = locate(name), np.array([[0, 100], [0, 1]])
    if name == DEFAULT_ENCODER:
        network, labels = networks.averaging(checkpoint, META, torch.bfloat16, spans), 0
    else:
        network = networks.classifying(checkpoint, META, torch.bfloat16)
        labels = len(checkpoint.labels)
    rows = network.forward([0, 1], pad(WORDS.encode_batch(["a " * 100, "b"]), 0, META))
    assert (rows.shape, rows.dtype) == ((2, labels + checkpoint.width), torch.float32)
