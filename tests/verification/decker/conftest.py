"""A tiny encoder, and a task that only the graph can solve."""

import json
from itertools import product
from types import SimpleNamespace

import numpy as np
import pytest
import torch
import transformers

import kbkit
from kbkit.evidence.options import DEFAULT_SCORER
from tests.verification.corpora import kb_of

TINY = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    def make(kind="bert", **more):
        folder = tmp_path_factory.mktemp(kind)
        torch.manual_seed(0)
        config = transformers.AutoConfig.for_model(kind, vocab_size=30522, **TINY, **more)
        transformers.AutoModel.from_config(config).save_pretrained(folder)
        transformers.AutoTokenizer.from_pretrained(DEFAULT_SCORER).save_pretrained(folder)
        return str(folder)

    return make


@pytest.fixture(scope="session")
def ring(tmp_path_factory, tiny_encoder):
    """Made-up towns on a ring road. A claim that two are neighbours is true if an edge joins them.

    Every town is in as many true claims as false ones, and no test town is in a training claim.
    """
    folder = tmp_path_factory.mktemp("ring")
    towns = ["".join(letters) + "x" for letters in product("bdgkz", "aiou", "lmnrv", "aou")]
    np.random.default_rng(0).shuffle(towns)
    edges = [f"{towns[at - 1]},borders,{town}\n" for at, town in enumerate(towns)]
    (folder / "roads.csv").write_text("head,relation,tail\n" + "".join(edges))

    def claims(name, some):
        rows = [
            {"claim": f"{town} is beside {some[at - gap]}.", "label": gap == 1}
            for at, town in enumerate(some)
            for gap in (1, 7)
            if at >= 7
        ]
        (folder / name).write_text("".join(json.dumps(row) + "\n" for row in rows))
        return folder / name

    encoder = tiny_encoder(intermediate_size=16)
    return SimpleNamespace(
        towns=towns,
        train=claims("train.jsonl", towns[:233]),
        test=claims("test.jsonl", towns[233:]),
        graph=kbkit.build(folder / "roads", folder / "roads.csv", workers=1).path,
        kb=kb_of(folder / "atlas", "Whales breathe air.", "Venus has no moons."),
        settings={
            "encoder": encoder,
            "concept_model": encoder,
            "width": 32,
            "epochs": 6,
            "input_dropout": 0.3,
            "batch_size": 16,
            "learning_rate": 0.01,
        },
    )
