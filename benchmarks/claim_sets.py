"""The claim sets and knowledge bases that the claim-checking benchmarks share."""

import argparse
from pathlib import Path

import numpy as np

import kbkit
from kbkit.claims.reading import read_claims
from kbkit.store.manifest import is_base

CORPORA = ("wikipedia", "abstracts", "news")
DEV = {
    "FEVER": "fever/dev.jsonl",
    "SciFact": "scifact/claims_dev.jsonl",
    "Climate-FEVER": "climate-fever/dev.jsonl",
    "Fool Me Twice": "fool-me-twice/dev.jsonl",
    "CREAK": "creak/dev.json",
    "Debates": "clef2018-debates",
}


def parser(description):
    arguments = argparse.ArgumentParser(description=description)
    arguments.add_argument("data", type=Path, help="a folder with corpora/ and claims/")
    arguments.add_argument("kbs", type=Path, help="a folder for the knowledge bases")
    return arguments


def knowledge_bases(arguments):
    """The three corpora by name, built unless they are there already."""
    for name in CORPORA:
        if not is_base(arguments.kbs / name):
            kbkit.build(arguments.kbs / name, arguments.data / "corpora" / name)
    return {name: kbkit.open(arguments.kbs / name) for name in CORPORA}


def sample(items, size):
    """A seeded sample, of which any smaller one is the start."""
    return [items[place] for place in np.random.default_rng(0).permutation(len(items))[:size]]


def claims_of(arguments, file, size=None):
    return sample(read_claims(arguments.data / "claims" / file).claims, size)


def mixed_claims(arguments, size):
    """Equal parts of the four large development sets, shuffled."""
    names = ("FEVER", "Climate-FEVER", "Fool Me Twice", "CREAK")
    parts = (claims_of(arguments, DEV[name], -(-size // len(names))) for name in names)
    return sample([claim.text for part in parts for claim in part], size)
