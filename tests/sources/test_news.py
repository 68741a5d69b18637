import csv
import gzip
import io
import json
from email.message import EmailMessage

import pytest

from kbkit.errors import InputError
from kbkit.records import Document
from kbkit.sources.pieces import Filtered

STORY = [
    "The council voted on Monday to spend 4.2 million euros on a café by the harbour wall.",
    "Work starts in May and is expected to last fourteen months, the mayor told reporters.",
    "Opponents said that the wall, which was built in 1871, should be mended before all else.",
]
PAGE = f"""<!DOCTYPE html><html><head><title>Harbour plan</title>
<meta property="article:published_time" content="2021-03-08T09:00:00Z">
<meta property="og:site_name" content="Coast Post"><script>var tracker;</script>
<link rel="canonical" href="https://coast.example/plan"></head><body>
<nav><a href="/">Home</a></nav>
<article><h1>Harbour plan</h1><p>{"</p><p>".join(STORY)}</p></article>
<footer>Subscribe now</footer></body></html>"""
META = {"date": "2021-03-08", "url": "https://coast.example/plan", "source": "Coast Post"}


def warc_record(kind, body, media_type="application/http; msgtype=response"):
    head = (
        f"WARC/1.0\r\nWARC-Type: {kind}\r\nWARC-Target-URI: https://coast.example/plan\r\n"
        f"WARC-Date: 2022-01-02T03:04:05Z\r\nContent-Type: {media_type}\r\n"
        f"Content-Length: {len(body)}\r\n\r\n"
    )
    return head.encode() + body + b"\r\n\r\n"


def response(status, media_type, body):
    head = f"HTTP/1.1 {status} X\r\nContent-Type: {media_type}\r\nContent-Encoding: gzip\r\n\r\n"
    return warc_record("response", head.encode() + gzip.compress(body))


def test_a_page_gives_its_main_text(records):
    assert records("page", PAGE) == [Document("page", "Harbour plan", "\n\n".join(STORY), META)]


def test_a_warc_gives_its_pages_and_counts_other_responses(records):
    parts = [
        warc_record("warcinfo", b"software: x", "application/warc-fields"),
        response(200, "text/html; charset=ISO-8859-1", PAGE.encode("cp1252")),
        response(404, "text/html", b"Gone"),
        response(200, "image/png", b"\x89PNG"),
    ]
    assert records("a.warc.gz", b"".join(map(gzip.compress, parts))) == [
        Document(META["url"], "Harbour plan", "\n\n".join(STORY), META | {"crawled": "2022-01-02"}),
        Filtered("failed or redirected request"),
        Filtered("not a web page"),
    ]


@pytest.mark.parametrize(
    ("header", "reason"),
    [(b"Content-Encoding: zstd", "page compressed with zstd"), (b"Server: x", "not a web page")],
)
def test_bytes_that_are_no_page_are_not_indexed(records, header, reason):
    content = warc_record("response", b"HTTP/1.1 200 OK\r\n%b\r\n\r\n(\xb5/\xfd" % header)
    assert records("a", b"\r\n" + content) == [Filtered(reason)]
    with pytest.raises(InputError, match="record 1 has no length"):
        records("a", content.replace(b"Content-Length", b"Size"))


def test_a_page_saved_as_one_file_gives_its_main_text(records):
    mail = EmailMessage()
    mail.add_related(PAGE, subtype="html", headers=[f"Content-Location: {META['url']}"])
    expected = Document("a.mhtml", "Harbour plan", "\n\n".join(STORY), META)
    assert records("a.mhtml", bytes(mail)) == [expected]


def test_wet_text_is_dated_by_its_crawl(records):
    (document,) = records("a.wet", warc_record("conversion", b"One.\nTwo.\n", "text/plain"))
    assert document.text == "One.\n\nTwo."
    assert (document.meta["date"], document.meta["source"]) == ("2022-01-02", "coast.example")


@pytest.mark.parametrize("kept", [30, 190, 300])
def test_a_truncated_warc_is_refused(records, kept):
    whole = response(200, "text/html", PAGE.encode())
    with pytest.raises(InputError, match="cut short"):
        records("a.warc", whole + whole[:kept])


RSS = """<?xml version="1.0" encoding="ISO-8859-1"?><rss xmlns:media="m"
xmlns:content="http://purl.org/rss/1.0/modules/content/"><channel><title>Coast Post</title><item>
<media:title>A photo</media:title><title>Café&nbsp;& wall</title><description>Short</description>
<link>https://coast.example/plan</link><pubDate>Mon, 08 Mar 2021 23:00:00 -0500</pubDate>
<content:encoded><![CDATA[<p>Cost &lt; 5.</p><p>Soon.</p>]]></content:encoded>
</item></channel></rss>"""
ATOM = """<feed xmlns="http://www.w3.org/2005/Atom"><title>Coast Post</title><entry>
<title>Café &amp; wall</title><link rel="edit" href="x"/><link href="https://coast.example/plan"/>
<updated>2022-01-01T00:00:00Z</updated><published>2021-03-08T09:00:00Z</published>
<content type="xhtml">
<div xmlns="http://www.w3.org/1999/xhtml"><p>Cost &lt; 5.</p><p>Soon.</p></div>
</content></entry></feed>"""


@pytest.mark.parametrize("feed", [RSS.encode("latin-1"), ATOM, ATOM.encode("utf-16")])
def test_feeds(records, feed):
    assert records("feed", feed) == [
        Document(META["url"], "Café & wall", "Cost < 5.\n\nSoon.", META)
    ]


def test_a_truncated_feed_is_rejected(records):
    assert "cut short" in records("feed", ATOM[:-10])[0].cause


def test_nyt_replies_say_each_thing_once(records):
    story = {
        "_id": "n1",
        "web_url": META["url"],
        "headline": {"main": "Harbour plan"},
        "pub_date": "2021-03-08T09:00:00+0000",
        "source": "Coast Post",
        "abstract": STORY[1],
        "lead_paragraph": STORY[0],
        "snippet": STORY[0][:30] + "...",
    }
    found = records("a.json", json.dumps({"status": "OK", "response": {"docs": [story]}}))
    assert found == [Document("n1", "Harbour plan", f"{STORY[1]}\n\n{STORY[0]}", META)]


@pytest.mark.parametrize("rest", ["<nav>Home</nav>\f</p>", "</p><META"])
def test_a_page_with_a_control_character_or_a_cut_off_tag_is_read(records, rest):
    assert records("a.html", f"<html><body><p>The tide turns.{rest}")[0].text == "The tide turns."


@pytest.mark.parametrize(
    ("column", "cell"),
    [
        ("headline", "{'main': \"Elm's Lock\", 'kicker': None}"),
        ("headline", '{"main": "Elm\'s Lock"}'),
        ("headline.main", "Elm's Lock"),
        ("Headline", "Elm's Lock"),
    ],
)
def test_the_times_archive_as_a_table(records, column, cell):
    header = ["abstract", "web_url", "lead_paragraph", column, "keywords", "pub_date", "byline"]
    row = ["Shut.", "u", "It leaks.", cell, "[{'rank': 1}]", "2020-01-02 05:00:00+00:00"]
    csv.writer(content := io.StringIO()).writerows([header, [*row, "{'original': 'By Bo'}"]])
    meta = {"date": "2020-01-02", "url": "u", "source": "The New York Times", "byline": "By Bo"}
    assert records("a.csv", content.getvalue()) == [
        Document("u", "Elm's Lock", "Shut.\n\nIt leaks.", meta)
    ]
