"""What comparing quantities by code changes, on the numerical claims of four training splits.

python -m benchmarks.quantities DATA [--claims 500]
"""

import argparse
import re
from collections import Counter
from pathlib import Path

import msgspec
from xopen import xopen

from benchmarks.claim_sets import sample
from kbkit.evidence.options import CheckOptions
from kbkit.models.checkpoint import locate
from kbkit.records import Label
from kbkit.text.passages import passage_text
from kbkit.text.quantities.parsing import quantities
from kbkit.text.structure import statements
from kbkit.verification.nli import NliVerifier
from kbkit.verification.quantities import settle
from kbkit.verification.quantities.probing import compare
from kbkit.verification.verifier import LABELS, meaning_of, read_each

BRACKETS = {"_": " ", "-LRB-": "(", "-RRB-": ")", "-COLON-": ":"}


def rows(*paths):
    for path in paths:
        with xopen(path, "rb") as file:
            yield from map(msgspec.json.decode, file)


def grounded(data, name):
    for row in rows(data / "grounded" / name / "train.jsonl.zst"):
        yield row["claim"], row["label"], row["sources"][0]["title"], row["sources"][0]["text"]


def scifact(data):
    papers = {row["doc_id"]: row for row in rows(data / "formats/scifact/corpus.jsonl.gz")}
    for row in rows(data / "claims/scifact/claims_train.jsonl"):
        paper = papers[row["cited_doc_ids"][0]]
        found = row["evidence"].get(str(paper["doc_id"]), [{"label": Label.NOT_ENOUGH_INFO}])
        yield row["claim"], found[0]["label"], paper["title"], " ".join(paper["abstract"])


def fever(data):
    pages = {}
    for page in rows(*sorted((data / "corpora/wikipedia").iterdir())):
        pages.setdefault(page["title"], page["text"])
    for row in rows(data / "claims/fever/train.jsonl"):
        name = row["evidence"][0][0][2] or ""
        if (title := re.sub("|".join(BRACKETS), lambda found: BRACKETS[found[0]], name)) in pages:
            yield row["claim"], row["label"], title, pages[title]


def passage(claim, title, text, most):
    """The statements that share the most words with the claim."""
    wanted = set(re.findall(r"\w{3,}", claim.lower()))

    def shared(one):
        return len(wanted & set(re.findall(r"\w{3,}", text[one.start : one.end].lower())))

    return passage_text(title, text, sorted(statements(text), key=shared, reverse=True)[:most])


def measure(model, examples, most):
    counts, cases = Counter(claims=len(examples)), []
    for claim, label, title, text in examples:
        pair = claim, passage(claim, title, text, most)
        found = compare(*pair)
        # On the other claims, the model's reading stands whatever it is.
        if found.probes or found.unmet:
            cases.append((pair, found.probes, LABELS.index(meaning_of(label))))
    groups = [[pair, *((one.claim, pair[1]) for one in made)] for pair, made, _ in cases]
    for (pair, made, right), readings in zip(cases, read_each(model, groups), strict=True):
        own, *probed = (one.probabilities for one in readings)
        before, after = own.argmax(), settle(*pair, own, made, probed).argmax()
        counts.update(
            probes=len(made),
            mended=int(before != right == after),
            broken=int(before == right != after),
            withdrawn=int(before == 0 != right and after != 0),
            added=int(after == 0 != right and before != 0),
        )
    return counts


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--claims", type=int, default=500, help="the most from each set")
    arguments = parser.parse_args()
    options, data = CheckOptions(), arguments.data
    model = NliVerifier(locate(options.nli_model), options)
    sets = {
        "InfoTabS": (grounded(data, "infotabs"), 30),
        "Check-COVID": (grounded(data, "check-covid"), 3),
        "SciFact": (scifact(data), 3),
        "FEVER": (fever(data), 3),
    }
    print("| Set | Claims | With a quantity | Read | Probes a claim | Mended | Broken ", end="")
    print("| Wrong support withdrawn | Wrong support added |\n" + "|---" * 9 + "|")
    for name, (found, most) in sets.items():
        examples = list(found)
        numerical = [one for one in examples if quantities(one[0])]
        counts = measure(model, sample(numerical, arguments.claims), most)
        cells = [len(examples), len(numerical), counts["claims"]]
        cells.append(f"{counts['probes'] / counts['claims']:.2f}")
        cells += [counts[key] for key in ("mended", "broken", "withdrawn", "added")]
        print("|", " | ".join(map(str, [name, *cells])), "|", flush=True)


if __name__ == "__main__":
    main()
