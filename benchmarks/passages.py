"""Cut WikiExtractor output into the benchmarks' corpus: a seeded sample of 100-word passages.

python -m benchmarks.passages EXTRACTS OUT.jsonl [--count 1000000]
"""

import argparse
import random
import re
from pathlib import Path

import msgspec

ARTICLE = re.compile(r'<doc [^>]*?title="(.*?)">\n(.*?)</doc>', re.DOTALL)


def passages(folder):
    for path in sorted(folder.rglob("wiki_*")):
        for title, body in ARTICLE.findall(path.read_text("utf-8", "replace")):
            words = body.removeprefix(title).split()
            for start in range(0, len(words), 100):
                yield title, " ".join(words[start : start + 100])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("extracts", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--count", type=int, default=1_000_000)
    options = parser.parse_args()
    found = list(passages(options.extracts))
    chosen = sorted(random.Random(0).sample(range(len(found)), min(options.count, len(found))))
    with options.out.open("wb") as file:
        for index in chosen:
            title, text = found[index]
            file.write(
                msgspec.json.encode({"id": str(index), "title": title, "text": text}) + b"\n"
            )
    print(f"{len(chosen):,} of {len(found):,} passages")


if __name__ == "__main__":
    main()
