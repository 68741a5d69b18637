import json
import unicodedata
from xml.sax.saxutils import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kbkit.errors import InputError
from kbkit.records import Document
from kbkit.sources.pieces import Filtered, Rejected
from kbkit.sources.wikitext import plain_wikitext


def lines(*objects):
    return "".join(json.dumps(one) + "\n" for one in objects)


def page(id, title, text, ns=0, more=""):
    text = "<text/>" if text is None else f"<text>{escape(text)}</text>"
    revision = f"<revision><id>9</id>{text}</revision>"
    return f"<page><title>{title}</title><ns>{ns}</ns><id>{id}</id>{more}{revision}</page>\n"


def dump(*pages):
    return f'<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/">\n{"".join(pages)}</mediawiki>'


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("It is {{convert|8848|m|ft}} high.", "It is 8848 m high."),
        ("{{cvt|20|-|30|C|F}} or {{convert|6|ft|2|in|m}}", "20–30 °C or 6 ft 2 in"),
        ("{{convert|3|e6sqmi|km2|abbr=on}}", "3 million sq mi"),
        ("{{formatnum:1234567}} people", "1234567 people"),
        ("Born {{birth date and age|1961|8|4}}.", "Born August 4, 1961."),
        ("Died {{Death date and age|df=yes|1955|04|18|1879|3|14}}.", "Died 18 April 1955."),
        (
            "{{As of|2008|5}}, {{val|6.02|e=23}} or {{frac|1|1|2}}",
            "As of May 2008, 6.02×10^23 or 1 1/2",
        ),
        ("{{nowrap|{{US$|[[billion|2 billion]]}}}}", "US$2 billion"),
        ("a gauge of {{Unheard of|1435 mm}}.{{Unheard of|p. 3}}", "a gauge of 1435 mm."),
        ("10<sup>5</sup> of H<sub>2</sub>O&nbsp;if p < 0.05", "10^5 of H2O if p < 0.05"),
        ('A<ref name="x"/> b<ref name=y>{{cite|t=Z}}</ref>.<!-- c -->{{sfn|Lee|1999}}', "A b."),
        ("[[File:a.jpg|thumb|200px|A [[cat]] [http://x y]]]Go.[[Category:C]][[de:Los]]", "Go."),
        (
            "'''[[Star Trek: Voyager]]''' has [[cat]]s, [[a (b)|c]] [http://x.y d]",
            "Star Trek: Voyager has cats, c d",
        ),
        (
            "{{Infobox\n| a = {{convert|1|m}}\n}}\nOslo ({{IPAc-en|o}}; born 1040)",
            "Oslo (born 1040)",
        ),
        ("<nowiki>{{kept}}</nowiki> <math>\\frac{1}{2}\\pi</math>", "{{kept}} 1/2π"),
        (
            '{| class="t"\n! Year !! Size\n|-\n| style="a:b" | 1990 || 12\n|}',
            "Year; Size\n\n1990; 12",
        ),
        ("a\nb\n* c\n== H ==\nd\n== Empty ==\n== See also ==\n* e", "a b\n\nc\n\nH\n\nd"),
        ("An {{open template and [[open link stay.", "An open template and open link stay."),
    ],
)
def test_wikitext_keeps_facts_and_loses_markup(source, text):
    assert plain_wikitext(source) == text


TOKENS = "{{ }} [[ ]] | = 1 - a \n {| |} <ref> </ref> '' convert| frac| coord| dts| val| ill|"


@given(st.lists(st.sampled_from(TOKENS.split(" ")), max_size=30))
def test_no_wikitext_breaks_the_reader_or_loses_what_precedes_it(tokens):
    assert plain_wikitext("Start.\n\n" + "".join(tokens)).startswith("Start.")


def test_a_dump_keeps_articles_and_counts_the_rest(records):
    content = dump(
        page(1, "Star Trek: Voyager", "A series.\n== Plot ==\nLost."),
        page(2, "Voyager", "#REDIRECT [[A]]", more='<redirect title="A"/>'),
        page(3, "Talk:Voyager", "Chat.", ns=1),
        page(4, "Blank", None),
    )
    assert records("dump", content) == [
        Document("1", "Star Trek: Voyager", "A series.\n\nPlot\n\nLost."),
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
