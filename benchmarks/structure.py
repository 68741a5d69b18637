"""CPU time of sentences, statements and chunks against sentencex alone, and how cuts are mended.

python -m benchmarks.structure DATA [--count 1000]
"""

import argparse
import json
import time
from compression import zstd
from itertools import islice
from pathlib import Path

import sentencex

from benchmarks.measure import print_table
from kbkit import Document
from kbkit.evidence.neighbours import completed
from kbkit.text.chunking import chunk_texts
from kbkit.text.sentences import sentence_spans
from kbkit.text.structure import statements

STEPS = {
    "sentencex": lambda text: [
        sentencex.get_sentence_boundaries("en", p) for p in text.split("\n\n")
    ],
    "sentence_spans": sentence_spans,
    "statements": statements,
    "chunk_texts(100)": lambda text: chunk_texts(text, 100),
}


def documents(folder, count):
    with zstd.open(min(folder.iterdir()), "rt", encoding="utf-8") as lines:
        rows = map(json.loads, islice(lines, count))
        return [Document(str(row["id"]), row["title"], row["text"]) for row in rows]


def cpu_time(step, corpus):
    start = time.process_time()
    for document in corpus:
        step(document.text)
    return time.process_time() - start


def speeds(corpus):
    rounds = [[cpu_time(step, corpus) for step in STEPS.values()] for _ in range(3)]
    peer, *ours = map(min, zip(*rounds, strict=True))
    return [seconds / peer for seconds in ours]


def mending(corpus):
    """Whole documents taken as cut; passages of 100 words; those whose sentences all come back."""
    whole = [completed(document, {}.get) for document in corpus]
    passages = mended = 0
    for document in corpus:
        words = document.text.split()
        flat = " ".join(words)
        known = {flat[each.start : each.end] for each in statements(flat)}
        pieces = (" ".join(words[at : at + 100]) for at in range(0, len(words), 100))
        cut = {str(n): Document(str(n), "Title", piece) for n, piece in enumerate(pieces, 1)}
        for passage in cut.values():
            text = completed(passage, cut.get).text
            found = [text[each.start : each.end] for each in statements(text)]
            passages += 1
            mended += known.issuperset(found[:1] + found[-1:])
    return sum(each.cut_start or each.cut_end for each in whole), passages, mended


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--count", type=int, default=1000)
    options = parser.parse_args()
    names = ("wikipedia", "abstracts", "news")
    corpora = {name: documents(options.data / "corpora" / name, options.count) for name in names}
    print_table(["Corpus", *list(STEPS)[1:]], ([n, *speeds(c)] for n, c in corpora.items()))
    print_table(
        ["Corpus", "Whole documents taken as cut", "Passages", "With both ends restored"],
        ([name, *mending(corpus)] for name, corpus in corpora.items()),
    )


if __name__ == "__main__":
    main()
