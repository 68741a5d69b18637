"""Our text of real PDF, HTML and Word files, beside the best peers'.

python -m benchmarks.documents FOLDER [html|pdf|word] [--losses]
python -m benchmarks.documents FOLDER speed OTHER_PYTHON

FOLDER holds checkouts named docling, trafilatura, mammoth and pdfplumber. `--losses` lists what we
miss, for HTML on the half of the pages that the table leaves out. `speed` compares CPU time with
the kbkit of another interpreter.
"""

import html
import json
import re
import subprocess
import sys
import tempfile
import unicodedata
from collections import Counter
from itertools import pairwise
from pathlib import Path

from benchmarks.measure import print_table
from kbkit.errors import KbkitError
from kbkit.sources.reading import read

LOSSES = "--losses" in sys.argv


def ours(path):
    try:
        return "\n\n".join(f"{document.title}\n\n{document.text}" for document in read(path))
    except KbkitError:
        return ""


def words(text):
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).casefold())


def spaced(text):
    return f" {' '.join(words(text))} "


def share(part, whole):
    return f"{100 * part / whole:.1f}%"


def lost(path, text):
    if LOSSES:
        print(f"{path.name}: {text[:200]}")


def web_pages(folder):
    """Trafilatura's pages, each with snippets that belong to its main text and some that do not."""
    import trafilatura

    tests = folder / "trafilatura/tests"
    pages = list(json.loads((tests / "evaldata.json").read_text()).values())[not LOSSES :: 2]
    readers = {
        "kbkit": ours,
        "Trafilatura": lambda path: trafilatura.extract(path.read_bytes(), include_comments=False),
    }
    counts = {name: Counter() for name in readers}
    paths = {path.name: path for path in tests.glob("*/*")}
    for page in pages:
        path = paths[page["file"]]
        texts = {name: " ".join((reader(path) or "").split()) for name, reader in readers.items()}
        for kind in ("with", "without"):
            for snippet in (" ".join(each.split()) for each in page[kind]):
                for name, text in texts.items():
                    counts[name][kind, snippet in text] += 1
                if (
                    (snippet in texts["kbkit"])
                    != (snippet in texts["Trafilatura"])
                    == (kind == "with")
                ):
                    lost(path, f"{kind} {snippet}")
    rows = []
    for name, count in counts.items():
        right, extra, missed = count["with", True], count["without", True], count["with", False]
        scores = (
            (right, right + missed),
            (right, right + extra),
            (2 * right, 2 * right + missed + extra),
        )
        rows.append([name, *(share(*each) for each in scores)])
    print_table([f"{len(pages)} pages", "Recall", "Precision", "F1"], rows)


def docling_parts(path):
    """The sentences of a file's body, and its tables' pairs of neighbouring cells."""
    stored = json.loads(path.read_text())
    body = [each for each in stored["texts"] if each["content_layer"] == "body"]
    prose = (each["text"] for each in body if each["label"] in ("text", "list_item", "caption"))
    sentences = [each for text in prose for each in re.split(r"(?<=[.?!]) ", text)]
    rows = (row for table in stored["tables"] for row in table["data"]["grid"])
    pairs = {each for row in rows for each in neighbours(cell["text"] for cell in row)}
    return [each for each in sentences if len(words(each)) >= 6], pairs


def neighbours(cells):
    filled = [key for cell in cells if (key := "".join(words(cell)))]
    return {pair for pair in pairwise(filled) if pair[0] != pair[1]}


def against_docling(folder, kind, readers):
    data = folder / "docling/tests/data" / kind
    names = {path: path.stem if kind == "pdf" else path.name for path in data.glob("sources/*")}
    stored = {path: data / "groundtruth" / f"{name}.json" for path, name in sorted(names.items())}
    parts = {path: docling_parts(each) for path, each in stored.items() if each.exists()}
    rows = []
    for name, reader in readers.items():
        count = Counter()
        for path, (sentences, pairs) in parts.items():
            text = reader(path)
            running = spaced(text)
            lines = (line.split("|") for line in text.split("\n") if line.startswith("|"))
            found = {pair for line in lines for pair in neighbours(line)}
            missed = [each for each in sentences if spaced(each) not in running]
            count.update(sentences=len(sentences), missed=len(missed))
            count.update(pairs=len(pairs), found=len(pairs & found))
            for each in [*missed, *map(str, pairs - found)] if name == "kbkit" else ():
                lost(path, each)
        whole = share(count["sentences"] - count["missed"], count["sentences"])
        rows.append([name, whole, share(count["found"], count["pairs"])])
    header = (
        f"Of Docling's {count['sentences']} sentences",
        f"Of its {count['pairs']} pairs of cells",
    )
    print_table([f"{len(parts)} files", *header], rows)


def against_peer(paths, name, peer):
    """How many of the words that the peer finds are in our text, and the other way round."""
    count = Counter()
    for path in paths:
        try:
            theirs = set(words(peer(path)))
        except Exception:  # Some of the files are damaged on purpose.
            continue
        own = set(words(ours(path)))
        count.update(files=1, own=len(own), theirs=len(theirs), both=len(own & theirs))
        if theirs - own:
            lost(path, f"{len(theirs - own)} of {len(theirs)}: {' '.join(theirs - own)}")
    header = [f"{count['files']} files", "Its distinct words that we have", "Ours that it has"]
    print_table(
        header, [[name, *(share(count["both"], count[each]) for each in ("theirs", "own"))]]
    )


def pdfs(folder):
    import pdf_inspector
    import pdfplumber

    def plumbed(path):
        with pdfplumber.open(path) as pdf:
            texts = [page.extract_text(use_text_flow=True, x_tolerance=1.5) for page in pdf.pages]
            found = (table for page in pdf.pages for table in page.extract_tables())
            rows = (
                "|" + "|".join(" ".join((c or "").split()) for c in row) for t in found for row in t
            )
            return "\n".join([*texts, *rows])

    def inspected(path):
        return re.sub(r"</?\w+>", "", pdf_inspector.process_pdf(str(path)).markdown or "")

    against_docling(
        folder, "pdf", {"kbkit": ours, "pdf-inspector": inspected, "pdfplumber": plumbed}
    )
    against_peer(sorted(folder.glob("pdfplumber/tests/pdfs/*.pdf")), "pdf-inspector", inspected)


def word_files(folder):
    import mammoth

    def converted(path):
        markup = mammoth.convert_to_html(path, convert_image=lambda image: []).value
        markup = re.sub(r"</t[dh]>", "|", markup.replace("<tr>", "\n|").replace("</table>", "\n"))
        return html.unescape(
            re.sub(r"<[^>]*>", "", re.sub(r"</(p|li|h\d)>|<(br /|[uo]l)>", " ", markup))
        )

    against_docling(folder, "docx", {"kbkit": ours, "mammoth": converted})
    against_peer(sorted(folder.glob("*/tests/**/*.docx")), "mammoth", converted)


TIMED = """
import sys, time
from kbkit.errors import KbkitError
from kbkit.sources.reading import read
rounds = []
for _ in range(4):  # The first round loads the libraries.
    start = time.process_time()
    for path in sys.argv[1:]:
        try:
            list(read(path))
        except KbkitError:
            pass
    rounds.append(time.process_time() - start)
print(min(rounds))
"""


def speed(folder, other):
    def seconds(python, paths):
        command = [python, "-c", TIMED, *paths]
        return float(subprocess.check_output(command, cwd=tempfile.gettempdir()))

    samples = {
        "HTML": sorted(folder.glob("trafilatura/tests/eval/*.html"))[::25],
        "PDF, Docling's": sorted(folder.glob("docling/tests/data/pdf/sources/*.pdf")),
        "PDF, pdfplumber's": sorted(folder.glob("pdfplumber/tests/pdfs/*.pdf")),
        "Word": sorted(folder.glob("*/tests/**/*.docx")),
        "Markdown": sorted(folder.glob("docling/tests/data/*/groundtruth/*.md")),
    }
    rows = []
    for name, paths in samples.items():
        own, others = (seconds(python, paths) for python in (sys.executable, other))
        rows.append([name, len(paths), own, others, own / others])
    print_table(["Format", "Files", "CPU seconds", "The other's", "Ratio"], rows)


if __name__ == "__main__":
    folder, *asked = (each for each in sys.argv[1:] if each != "--losses")
    if asked[:1] == ["speed"]:
        speed(Path(folder).resolve(), asked[1])
    else:
        parts = {"html": web_pages, "pdf": pdfs, "word": word_files}
        for part in asked or parts:
            parts[part](Path(folder))
