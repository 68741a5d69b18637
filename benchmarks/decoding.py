"""How often small real files are read right, refused or garbled, by their encoding.

python -m benchmarks.decoding DATA
"""

import csv
import io
import random
import re
import sys
import tempfile
from collections import Counter
from itertools import islice
from pathlib import Path

from benchmarks.measure import print_table
from kbkit.errors import InputError
from kbkit.files.decoding import utf8_blocks
from kbkit.files.listing import open_files
from kbkit.sources.reading import read

FILES = 300
SAVED_AS = {
    "UTF-8": str.encode,
    "UTF-8 that names another charset": lambda text: f"charset=windows-1252 {text}".encode(),
    "Windows-1252": lambda text: text.encode("cp1252"),
    "UTF-8 with one invalid byte": lambda text: text.encode() + b"A d\xe9tour.\n",
}


def sentences(corpus):
    """Those beyond ASCII that Windows-1252 can hold."""
    for document in islice(read(corpus), 5000):
        for sentence in re.split(r"(?<=[.!?]) +|\n+", document.text):
            fits = sentence.encode("cp1252", "ignore").decode("cp1252") == sentence
            if fits and not sentence.isascii() and 12 < len(sentence) < 400:
                yield sentence


def table(texts):
    rows = ([at, "2024-03-01", text] for at, text in enumerate(texts))
    csv.writer(content := io.StringIO()).writerows([["id", "date", "text"], *rows])
    return content.getvalue()


def outcome(path, text, content):
    path.write_bytes(content)
    try:
        decoded = b"".join(block for f in open_files([path]) for block in utf8_blocks(f, None))
        return "right" if text in decoded.decode() else "garbled"
    except InputError, UnicodeDecodeError:
        return "refused"


def rows(data, path):
    pools = [list(sentences(data / "corpora" / name)) for name in ("news", "wikipedia")]
    draw = random.Random(0)
    for size in (1, 5, 100):
        texts = [table(draw.sample(draw.choice(pools), size)) for _ in range(FILES)]
        for name, save in SAVED_AS.items():
            counts = Counter(outcome(path, text, save(text)) for text in texts)
            yield name, size, counts["right"], counts["refused"], counts["garbled"]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        header = ["Saved as", "Rows", "Right", "Refused", "Garbled"]
        print_table(header, rows(Path(sys.argv[1]), Path(scratch) / "a.csv"))
