import json
import unicodedata
from xml.sax.saxutils import escape

import pytest

from kbkit.errors import InputError
from kbkit.records import Document
from kbkit.sources.pieces import WIKIMEDIA, Deletion, Filtered, Rejected


def lines(*objects):
    return "".join(json.dumps(one) + "\n" for one in objects)


def page(id, title, text, ns=0, more=""):
    text = "<text/>" if text is None else f"<text>{escape(text)}</text>"
    revision = f"<revision><id>9</id>{text}</revision>"
    return f"<page><title>{title}</title><ns>{ns}</ns><id>{id}</id>{more}{revision}</page>\n"


def dump(*pages):
    return f'<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/">\n{"".join(pages)}</mediawiki>'


def test_a_dump_keeps_articles_and_counts_the_rest(records):
    content = dump(
        page(1, "Star Trek: Voyager", "A series.\n== Plot ==\nLost."),
        page(2, "Voyager", "#REDIRECT [[A]]", more='<redirect title="A"/>'),
        page(3, "Talk:Voyager", "Chat.", ns=1),
        page(4, "Blank", None),
    )
    assert records("dump", content) == [
        Document("1", "Star Trek: Voyager", "A series.\n\n## Plot\n\nLost."),
        Filtered("redirect"),
        Filtered("not an article"),
        Document("4", "Blank", ""),
    ]
    assert records("dump", content, intro=True)[0].text == "A series."


@pytest.mark.parametrize("cut", [3, 12, 13, 30])
def test_a_truncated_dump_is_never_taken_for_whole(records, cut):
    first, *_, last = records("a.xml", dump(page(1, "A", "One."), page(2, "B", "Two."))[:-cut])
    assert first.text == "One."
    assert isinstance(last, Rejected)
    assert "cut short" in last.cause


def test_a_malformed_page_costs_only_itself(records):
    deep = "<a>" * 150 + "</a>" * 150
    found = records(
        "a.xml", dump(page(1, "A & B", ""), page(2, "C", "", more=deep), page(3, "D", "x"))
    )
    assert [(found[0].line, "malformed" in found[0].cause), found[2].text] == [(2, True), "x"]
    assert "nested" in found[1].cause


@pytest.mark.parametrize("root", ["mediawiki", "PubmedArticleSet", "rss", "other"])
def test_entities_are_never_expanded(records, root):
    with pytest.raises(InputError, match="XML entities"):
        records("a.xml", f'<!DOCTYPE x [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><{root}>&b;</{root}>')


def test_fever_pages(records):
    id_ = "Café_-LRB-film-RRB--COLON-_II"
    found = records(
        "wiki-001.jsonl",
        lines(
            {"id": "", "text": "", "lines": ""},
            {
                "id": unicodedata.normalize("NFD", id_),
                "text": "A -LSB- b -RSB- -LCB- c -RCB- . Leak Next . ",
                "lines": "0\tA -LSB- b -RSB- -LCB- c -RCB- .\tlink\t\nb\tLeak\n1\tNext .\tx\ty",
            },
        ),
    )
    assert found == [
        Document("", "", ""),
        Document(id_, "Café (film): II", "A [ b ] { c } . Next ."),
    ]


def test_cirrus_dumps(records):
    article = {
        "page_id": 5,
        "namespace": 0,
        "title": "Oslo",
        "text": "A city. It rains.",
        "opening_text": "A city.",
    }
    content = lines({"index": {"_id": "5"}}, article, {"index": {}}, article | {"namespace": 4})
    assert records("c.json", content) == [
        Document("5", "Oslo", "A city. It rains."),
        Filtered("not an article"),
    ]
    assert records("c.json", content, intro=True)[0].text == "A city."


def test_both_of_wikiextractors_layouts_agree(records):
    url, body = (
        "https://w.example/wiki?curid=1",
        'R&amp;D "x"\n\nIt began.\nThe lab is in Oslo.\nHistory.\nIt grew.',
    )
    as_doc = f'<doc id="1" url="{url}" title="R&amp;D &quot;x&quot;">\n{body}\n\n</doc>\n'
    as_json = lines({"id": "1", "url": url, "title": 'R&amp;D "x"', "text": body})
    for content in (as_doc, as_json):
        assert records("wiki_00", content, intro=True) == [
            Document("1", 'R&D "x"', "It began.\nThe lab is in Oslo.", {"url": url})
        ]
        assert records("wiki_00", content)[0].text.endswith("It grew.")


def test_a_users_records_that_resemble_wikiextractors_are_left_as_they_are(records):
    content = lines({"id": "1", "url": "https://a.example", "title": "A", "text": "A\n&amp; b"})
    assert records("a.jsonl", content)[0].text == "A\n&amp; b"


@pytest.mark.parametrize(
    ("contents", "title", "text"),
    [
        ("Oslo\tA city.", "Oslo", "A city."),
        ('"Oslo"\nA city.', "Oslo", "A city."),
        ("One\ntwo", "", "One\ntwo"),
    ],
)
def test_pyserini_titles(records, contents, title, text):
    assert records("a.jsonl", lines({"id": "1", "contents": contents})) == [
        Document("1", title, text)
    ]


ENTERPRISE = {
    "name": "Elm",
    "identifier": 7,
    "abstract": "Elm is a town.",
    "date_modified": "2025-01-02T03:04:05Z",
    "is_part_of": {"identifier": "enwiki"},
}


@pytest.mark.parametrize(
    "body",
    [
        {"html": "<p>Other.</p>", "wikitext": "'''Elm''' is a town.\n== Past ==\nOld."},
        {"html": "<section><p><b>Elm</b> is a town.</p></section><h2>Past</h2><p>Old.</p>"},
    ],
)
def test_enterprise_articles_are_read_whole(records, body):
    article = ENTERPRISE | {"article_body": body, "namespace": {"identifier": 0}}
    gone = article | {"event": {"type": "delete"}}
    content = lines(article, article | {"namespace": {"identifier": 14}}, gone)
    document, *others = records("enwiki_0.ndjson", content)
    assert (document.id, document.title, document.meta["date"][:4]) == ("7", "Elm", "2025")
    assert document.text.replace("## ", "") == "Elm is a town.\n\nPast\n\nOld."
    assert others == [Filtered("not an article"), Deletion("7", catalogue=WIKIMEDIA)]
    assert records("enwiki_0.ndjson", content, intro=True)[0].text == "Elm is a town."


@pytest.mark.parametrize("stored", [list, json.dumps])
def test_enterprise_structured_contents(records, stored):
    def part(type, *parts, **more):
        return {"type": type, "has_parts": parts, **more}

    listed = part("list", part("list_item", value="Mills"))
    sections = [
        part("section", part("paragraph", value="Elm is a town."), name="Abstract"),
        part("section", listed, part("table", table_references=[{"identifier": "t"}]), name="Work"),
        part("section", part("paragraph", value="A book."), name="References"),
    ]
    box = part("infobox", part("section", part("field", name="Mayor", value="Bo")))
    head, row = ([[{"value": value} for value in pair]] for pair in ("AB", "12"))
    parts = {"sections": sections, "infoboxes": [box]}
    parts["tables"] = [{"identifier": "t", "headers": head, "rows": row}]
    (document,) = records("a", lines(ENTERPRISE | {name: stored(parts[name]) for name in parts}))
    assert document.text.split("\n\n") == [
        "Elm is a town.",
        "Infobox\n|  |  |\n|---|---|\n| Mayor | Bo |",
        "## Work",
        "- Mills",
        "| A | B |\n|---|---|\n| 1 | 2 |",
    ]
