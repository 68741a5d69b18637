"""Throughput of each reader, and the XML readers against WikiExtractor and pubmed_parser.

python -m benchmarks.readers DATA [formats|peers]
python -m benchmarks.readers DATA against PYTHON     (one that has another version of kbkit)

DATA holds `formats/`, `corpora/` and `conceptnet/`. Samples are unpacked, and small ones repeated.
"""

import bz2
import csv
import gzip
import io
import json
import re
import subprocess
import sys
import tempfile
import zipfile
from collections import deque
from functools import partial
from html import escape
from itertools import islice
from pathlib import Path

from benchmarks.measure import best_of, print_table, run
from kbkit.sources.pieces import Passed
from kbkit.sources.reading import read

MEGABYTE = 1_000_000
TIMER = """
import collections, sys, time
from kbkit.sources.reading import read
for line in sys.stdin:
    start = time.process_time()
    collections.deque(read(line.rstrip()), 0)
    print(time.process_time() - start, flush=True)
"""


def unpacked(path):
    decompress = {".gz": gzip.decompress, ".bz2": bz2.decompress}.get(path.suffix, bytes)
    return decompress(path.read_bytes())


def repeated(content, megabytes):
    return content * max(1, round(megabytes * MEGABYTE / len(content)))


def lines_of(path, megabytes=10):
    return repeated(unpacked(path).rstrip() + b"\n", megabytes)


def elements_of(paths, tag):
    pattern = re.compile(rb"^ *<%b>.*?</%b>\n?|<%b>.*?</%b>" % ((tag,) * 4), re.DOTALL | re.M)
    return b"".join(found for path in paths for found in pattern.findall(unpacked(path)))


def mediawiki(formats, megabytes):
    (dump,) = formats.glob("mediawiki/*pages-articles*")
    head = unpacked(dump).partition(b"  <page>")[0]
    return head + repeated(elements_of([dump], b"page"), megabytes) + b"</mediawiki>\n"


def pubmed(formats, megabytes):
    articles = elements_of(sorted(formats.glob("pubmed/*")), b"PubmedArticle")
    return b"<PubmedArticleSet>\n%b</PubmedArticleSet>\n" % repeated(articles, megabytes)


def json_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def write_tables(folder, documents):
    import openpyxl
    import pyarrow
    import pyarrow.parquet

    rows = [["id", "title", "text"], *([d.id, d.title, d.text] for d in documents)]
    for name, separator in (("CSV.csv", ","), ("DPR TSV.tsv", "\t")):
        with (folder / name).open("w", newline="", encoding="utf-8") as file:
            csv.writer(file, delimiter=separator, quoting=csv.QUOTE_NONNUMERIC).writerows(rows)
    records = [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]
    (folder / "JSON Lines.jsonl").write_bytes(json_lines(records))
    (folder / "JSON array.json").write_text(json.dumps(records))
    table = pyarrow.Table.from_pylist(records)
    pyarrow.parquet.write_table(table, folder / "Parquet.parquet", compression="none")
    workbook = openpyxl.Workbook()
    for row in rows[:3000]:
        workbook.active.append([cell.lstrip("=")[:30_000] for cell in row])
    workbook.save(folder / "Excel.xlsx")


def pdf_of(texts):
    """A page for each text, in lines of 90 characters."""
    from pypdf import PdfWriter
    from pypdf.generic import ContentStream, DictionaryObject, NameObject

    def named(**entries):
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})

    writer = PdfWriter()
    font = named(Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    for text in texts:
        lines = re.findall(".{1,90}", re.sub(r"[^\w ,.]", " ", text, flags=re.ASCII))
        content = ContentStream(None, writer)
        shown = " ".join(f"({line}) Tj T*" for line in lines)
        content.set_data(f"BT /F 9 Tf 11 TL 50 750 Td {shown} ET".encode())
        page = writer.add_blank_page(612, 792)
        page[NameObject("/Resources")] = named(Font=named(F=font))
        page.replace_contents(content)
    writer.write(file := io.BytesIO())
    return file.getvalue()


def word_of(texts):
    space = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    body = "".join(f"<w:p><w:r><w:t>{escape(text)}</w:t></w:r></w:p>" for text in texts)
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("[Content_Types].xml", "<Types/>")
        markup = f'<w:document xmlns:w="{space}"><w:body>{body}</w:body></w:document>'
        archive.writestr("word/document.xml", markup)
    return file.getvalue()


def write_samples(data, folder):
    formats = data / "formats"
    documents = list(islice(read(data / "corpora/wikipedia"), 20_000))
    write_tables(folder, documents)
    papers = list(read(formats / "scifact"))
    with (folder / "Scopus.csv").open("w", newline="", encoding="utf-8") as file:
        rows = ([paper.id, paper.title, paper.text, 2020] for paper in papers)
        csv.writer(file).writerows([["EID", "Title", "Abstract", "Year"], *rows])
    pages = [{"page_id": d.id, "namespace": 0, "title": d.title, "text": d.text} for d in documents]
    feed = (formats / "rss/guardian.rss").read_bytes()
    items = repeated(elements_of([formats / "rss/guardian.rss"], b"item"), 3)
    warc = unpacked(formats / "warc/whirlwind.warc.gz")
    prose = "\n\n".join(document.text for document in documents)
    samples = {
        "Text.txt": prose.encode(),
        "Markdown.md": prose[:MEGABYTE].encode(),
        "PDF.pdf": pdf_of(paper.text for paper in papers[:100]),
        "Word.docx": word_of(paper.text for paper in papers[:1000]),
        "FEVER pages": lines_of(formats / "fever-wiki-pages/segment1.jsonl", 5),
        "ConceptNet": lines_of(data / "conceptnet/native-sample.csv", 40),
        "Pyserini": lines_of(formats / "dpr/psgs_w100_pyserini_100.jsonl"),
        "CirrusSearch": json_lines(line for page in pages for line in ({"index": {}}, page)),
        "MediaWiki XML": mediawiki(formats, 6),
        "WikiExtractor doc": lines_of(formats / "wikiextractor/doc/wiki_00", 5),
        "WikiExtractor JSON": lines_of(formats / "wikiextractor/json/wiki_00"),
        "PubMed XML": pubmed(formats, 20),
        "arXiv": lines_of(formats / "arxiv/arxiv-metadata-oai-snapshot.json", 5),
        "S2ORC": lines_of(formats / "s2orc/sample.jsonl"),
        "Crossref": lines_of(formats / "crossref/crossref_response.json"),
        "OpenAlex": lines_of(formats / "openalex/works.jsonl"),
        "SciFact": lines_of(formats / "scifact/corpus.jsonl.gz"),
        "NYT": lines_of(formats / "nyt/articlesearch-2016.json", 5),
        "RSS": feed.partition(b"<item>")[0] + items + b"</channel></rss>",
        "WARC": repeated(warc, 1),
        "WET": repeated(unpacked(formats / "warc/whirlwind.warc.wet.gz"), 5),
        "HTML": warc[warc.index(b"<!DOCTYPE") : warc.index(b"</html>")],
    }
    for name, content in samples.items():
        (folder / name).write_bytes(content)


def throughput(path):
    records = sum(sum(one.counts.values()) if isinstance(one, Passed) else 1 for one in read(path))
    seconds = best_of(2, lambda: deque(read(path), 0))
    rate = records / seconds if records > 1 else None
    return path.stem, path.stat().st_size / MEGABYTE / seconds, rate


def each_format(data, folder):
    write_samples(data, folder)
    paths = sorted(folder.iterdir(), key=lambda path: path.name.lower())
    print_table(["Reader", "MB/s", "Records/s"], map(throughput, paths))


def against_version(data, folder, python):
    """The least processor time of five turns each, after one that loads the reader."""
    write_samples(data, folder)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "cwd": folder}

    def seconds(timer, path):
        print(path, file=timer.stdin, flush=True)
        return float(timer.stdout.readline())

    with (
        subprocess.Popen([sys.executable, "-c", TIMER], **pipes) as this,
        subprocess.Popen([python, "-c", TIMER], **pipes) as that,
    ):
        rows = []
        for path in sorted(folder.iterdir(), key=lambda path: path.name.lower()):
            turns = [(seconds(this, path), seconds(that, path)) for _ in range(6)]
            ours, other = map(min, zip(*turns[1:], strict=True))
            rows.append((path.stem, ours, other, ours / other))
    print_table(["Reader", "This, s", "Other, s", "Time ratio"], rows)


def against_wikiextractor(data, folder):
    (wiki := folder / "wiki.xml").write_bytes(mediawiki(data / "formats", 40))
    extractor = [sys.executable, "-m", "wikiextractor.WikiExtractor", "--no-templates", "--quiet"]
    reader = "import sys, kbkit.sources.reading as r; sum(1 for _ in r.read(sys.argv[1]))"
    commands = (
        [sys.executable, "-c", reader, wiki],
        [*extractor, "--processes", 2, "--json", "-o", "-", wiki],
    )
    ours, peer = (min(run(command).seconds for _ in range(2)) for command in commands)
    job = f"MediaWiki, {wiki.stat().st_size // MEGABYTE} MB, one process against two"
    return job, ours, peer, peer / ours


def against_pubmed_parser(data, folder):
    from pubmed_parser import parse_medline_xml

    (path := folder / "pubmed.xml.gz").write_bytes(gzip.compress(pubmed(data / "formats", 40), 1))
    counts = set()
    ours = best_of(2, lambda: counts.add(sum(1 for _ in read(path))))
    peer = best_of(2, lambda: counts.add(sum(1 for _ in parse_medline_xml(str(path)))))
    (count,) = counts
    return f"PubMed, {count:,} articles, one process each", ours, peer, peer / ours


def against_peers(data, folder):
    rows = (job(data, folder) for job in (against_wikiextractor, against_pubmed_parser))
    print_table(["Job", "kbkit, s", "Peer, s", "Ratio"], rows)


if __name__ == "__main__":
    parts = {"formats": each_format, "peers": against_peers}
    if sys.argv[2:3] == ["against"]:
        parts = {"against": partial(against_version, python=Path(sys.argv.pop()).absolute())}
    for part in sys.argv[2:] or parts:
        with tempfile.TemporaryDirectory() as scratch:
            parts[part](Path(sys.argv[1]), Path(scratch))
