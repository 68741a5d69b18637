import json

import pytest

import kbkit
from kbkit.records import Document
from kbkit.sources.markup import plain_text
from kbkit.sources.pieces import Deletion, Filtered
from kbkit.sources.reading import read
from kbkit.sources.tex import plain_tex


def article(pmid, abstract, kind="Journal Article"):
    return f"""<PubmedArticle><MedlineCitation><PMID Version="1">{pmid}</PMID><Article>
    <Journal><JournalIssue><PubDate><Year>2019</Year><Month>Mar</Month></PubDate></JournalIssue>
    <Title>Bones</Title></Journal><ArticleTitle>On <i>vitamin</i> D</ArticleTitle>
    <Abstract>{abstract}<CopyrightInformation>© Us</CopyrightInformation></Abstract>
    <AuthorList><Author><LastName>Lee</LastName></Author></AuthorList>
    <PublicationTypeList><PublicationType>{kind}</PublicationType></PublicationTypeList>
    </Article></MedlineCitation><PubmedData><ArticleIdList>
    <ArticleId IdType="doi">10.1/own</ArticleId></ArticleIdList><ReferenceList><Reference>
    <ArticleId IdType="doi">10.1/cited</ArticleId></Reference></ReferenceList>
    </PubmedData></PubmedArticle>"""


def pubmed(*parts):
    return f'<?xml version="1.0"?>\n<PubmedArticleSet>{"".join(parts)}</PubmedArticleSet>'


def said(text):
    return f"<AbstractText>{text}</AbstractText>"


def test_pubmed_keeps_all_text_in_order(records):
    abstract = '<AbstractText Label="AIM">Give vitamin D<sub>3</sub> daily.</AbstractText>' + said(
        '10<sup>5</sup> cells, <m:math xmlns:m="m"><m:mfrac> <m:mn>1</m:mn>'
        " <m:mn>2</m:mn></m:mfrac></m:math> (p &lt; 0.05)."
    )
    (record,) = records("a.xml", pubmed(article(1, abstract)))
    assert record.document == Document(
        "1",
        "On vitamin D",
        "AIM: Give vitamin D3 daily.\n\n10^5 cells, 1/2 (p < 0.05).",
        {
            "date": "2019-03",
            "year": 2019,
            "doi": "10.1/own",
            "type": ["Journal Article"],
            "source": "Bones",
            "url": "https://pubmed.ncbi.nlm.nih.gov/1/",
        },
    )


def test_pubmed_updates_replace_delete_and_retract(save, tmp_path):
    save("in/n1.xml", pubmed(*(article(n, said(f"First finding {n}.")) for n in range(1, 5))))
    deletion = "<DeleteCitation><PMID>2</PMID><PMID>99</PMID></DeleteCitation>"
    retracted = article(3, said("First finding 3."), "Retracted Publication")
    save("in/n2.xml", pubmed(article(1, said("Corrected.")), retracted, deletion))
    kb = kbkit.build(tmp_path / "kb", tmp_path / "in", workers=1)
    assert {d.id: d.text for d in kb} == {"1": "Corrected.", "4": "First finding 4."}


def test_a_retracted_pubmed_article_can_be_kept(records):
    content = pubmed(article(3, said("Found."), "Retracted Publication"))
    assert records("a.xml", content) == [Deletion("3", "retracted")]
    assert records("a.xml", content, keep_retracted=True)[0].document.meta["retracted"] is True


def test_one_id_with_two_texts_loses_neither(save, tmp_path):
    path = save("a.csv", "id,text\nx,Rain fell.\nx,Snow fell.\n")
    kb = kbkit.build(tmp_path / "kb", path, workers=1)
    assert [(d.id, d.text) for d in kb] == [("x", "Rain fell."), ("x~2", "Snow fell.")]


TEXT = "It works (p < 0.05)."
PAPERS = {
    "arxiv": (
        {
            "id": "0704.0001",
            "title": "A\n  trial",
            "abstract": "  It works\n($p < 0.05$).\n",
            "categories": "q-bio",
            "doi": "10.1/a",
            "versions": [{"created": "Mon, 2 Apr 2007 19:18:42 GMT"}],
        },
        {"comments": "This paper has been withdrawn by the authors"},
        ("0704.0001", "2007-04-02", "preprint"),
    ),
    "crossref": (
        {
            "DOI": "10.1/a",
            "title": ["A <i>trial</i>"],
            "abstract": "<jats:title>Abstract</jats:title><jats:p>It works (p &lt; 0.05).</jats:p>",
            "type": "journal-article",
            "issued": {"date-parts": [[2007, 4]]},
            "update-to": [{"type": "retraction", "DOI": "10.1/another"}],
        },
        {"updated-by": [{"type": "retraction", "DOI": "10.1/notice"}]},
        ("10.1/a", "2007-04", "journal-article"),
    ),
    "openalex": (
        {
            "id": "https://openalex.org/W1",
            "doi": "https://doi.org/10.1/a",
            "title": "A trial",
            "type": "article",
            "publication_date": "2007-04-02",
            "primary_location": {"source": None},
            "abstract_inverted_index": {
                "works": [1],
                "It": [0],
                "(p": [2],
                "<": [3],
                "0.05).": [4],
            },
        },
        {"is_retracted": True},
        ("W1", "2007-04-02", "article"),
    ),
    "s2orc": (
        {
            "paperId": "f0",
            "title": "A trial",
            "abstract": TEXT,
            "year": 2007,
            "externalIds": {"DOI": "10.1/a"},
            "publicationTypes": ["Review"],
        },
        {"title": "RETRACTED: A trial"},
        ("f0", "2007", ["Review"]),
    ),
    "scopus": (
        {
            "Title": "A trial",
            "Year": "2007",
            "DOI": "10.1/a",
            "Abstract": f"{TEXT} © 2007 A Press.",
            "Document Type": "Article",
            "EID": "2-s2.0-1",
        },
        {"Document Type": "Retracted"},
        ("2-s2.0-1", "2007", "Article"),
    ),
}


@pytest.mark.parametrize("layout", PAPERS)
def test_papers_keep_year_doi_and_type_unless_retracted(records, layout):
    fields, retraction, expected = PAPERS[layout]
    content = f"{json.dumps(fields)}\n{json.dumps(fields | retraction)}"
    paper, retracted = records("a.jsonl", content)
    assert (paper.title, paper.text, paper.meta["year"], paper.meta["doi"]) == (
        "A trial",
        TEXT,
        2007,
        "10.1/a",
    )
    assert (paper.id, paper.meta["date"], paper.meta["type"]) == expected
    assert retracted == Filtered("retracted")
    assert records("a.jsonl", content, keep_retracted=True)[1].meta["retracted"] is True


def test_a_scopus_export_without_an_abstract_is_empty(records):
    content = "\ufeffAuthors,Title,Year,Source title,Abstract,Source,EID\n"
    content += "Lee,T,2007,J,[No abstract available],Scopus,e\n"
    (paper,) = records("scopus.csv", content)
    assert (paper.text, paper.meta["source"]) == ("", "J")


def test_scifact_sentences_are_joined(records):
    line = '{"doc_id": 4983, "title": "T", "abstract": ["One.\\n", "Two."], "structured": false}'
    assert records("corpus.jsonl", line) == [
        Document("4983", "T", "One. Two.", {"structured": False})
    ]


def test_a_record_that_breaks_its_layout_is_rejected(records):
    (record,) = records("a.jsonl", '{"id": "W1", "abstract_inverted_index": [1]}')
    assert "not a sound openalex record" in record.cause


@pytest.mark.parametrize(
    ("fragment", "text"),
    [
        ("when a<b and c>d, or p<0.05 &amp; n>3", "when a<b and c>d, or p<0.05 & n>3"),
        ("<jats:sec><jats:title>Aim</jats:title>\n <jats:p>Go.</jats:p></jats:sec>", "Aim: Go."),
        ("(Ca\n  <jats:sup>2+</jats:sup>\n  ) at 10\n <jats:sup>-3</jats:sup>", "(Ca2+) at 10^-3"),
        (
            "<p class='a'>One<script>x</script></p><p>&lt;b&gt; ?a&para=1</p>",
            "One\n\n<b> ?a&para=1",
        ),
    ],
)
def test_tags_go_and_signs_stay(fragment, text):
    assert plain_text(fragment) == text


@pytest.mark.parametrize(
    ("source", "text"),
    [
        (r"$3 \times 10^{-5}$ or 20\% of {\it all} $\alpha$", "3 × 10^-5 or 20% of all α"),
        (r"Schr\"odinger's $x^{n+1}$, $\unknown{a}$", r"Schrödinger's x^(n+1), \unknown{a}"),
        ("costs $5 in {1, 2}", "costs $5 in {1, 2}"),
        ("from $5 million to $10 million", "from $5 million to $10 million"),
    ],
)
def test_tex_reads_as_typed(source, text):
    assert plain_tex(source) == text


NBIB = """
PMID- 41
DP  - 2021 Feb 3
TI  - Eel counts in
      two rivers.
LID - S01 [pii]
LID - 10.1/eel [doi]
AB  - AIMS: To count eels by DNA. MAIN RESULTS: We found 12
      (p < 0.05). CONCLUSION: Few.
LA  - eng
PT  - Letter
JT  - Eel Notes

PMID- 42
TI  - Pike.
AB  - Many.
RIN - Eel Notes. 2022. PMID: 43
PMID- 44
DP  - 1998 Dec-1999 Jan
AB  - None.
"""


@pytest.mark.parametrize("name", ["a.nbib", "pubmed-eels-set.txt"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_medline_text(records, name, newline):
    eels, pike, last = records(name, NBIB.replace("\n", newline))
    assert eels.document == Document(
        "41",
        "Eel counts in two rivers.",
        "AIMS: To count eels by DNA.\n\nMAIN RESULTS: We found 12 (p < 0.05).\n\nCONCLUSION: Few.",
        {
            "date": "2021-02-03",
            "year": 2021,
            "doi": "10.1/eel",
            "type": ["Letter"],
            "source": "Eel Notes",
            "language": "eng",
            "url": "https://pubmed.ncbi.nlm.nih.gov/41/",
        },
    )
    assert pike == Deletion("42", "retracted")
    assert last.document.meta["date"] == "1998-12"


def test_a_medline_record_without_tags_is_rejected_with_its_line(records):
    first, rejected = records("a.nbib", "PMID- 1\nAB  - One.\n\nStray words")
    assert (first.document.text, rejected.line) == ("One.", 4)


def test_a_parse_keeps_its_section_names(records):
    parts = [{"section": "Methods", "text": "One."}, {"section": "Methods", "text": "Two."}]
    line = {
        "paper_id": "1",
        "abstract": [{"section": "Abstract", "text": "A."}],
        "body_text": parts,
    }
    assert records("a", json.dumps(line))[0].text == "A.\n\n## Methods\n\nOne.\n\nTwo."


@pytest.mark.parametrize("papers_in", ["a/papers", "papers"])
def test_semantic_scholars_abstracts_get_their_papers_titles(save, tmp_path, papers_in):
    papers = [
        {"corpusid": 1, "externalids": {"DOI": "10.1/a"}, "title": "Eels", "year": 2020},
        {"corpusid": 2, "externalids": {}, "title": "RETRACTED: Pike", "journal": None},
    ]
    abstracts = [{"corpusid": n, "openaccessinfo": None, "abstract": f"No {n}."} for n in (3, 2, 1)]
    save(f"s2/{papers_in}/0", "\n".join(map(json.dumps, papers)))
    save("s2/abstracts/0", "\n".join(map(json.dumps, abstracts)) + "\n{broken\n")
    *_, alone, retracted, eels, rejected = read(tmp_path / "s2")
    assert (alone, retracted) == (Document("3", "", "No 3."), Filtered("retracted"))
    assert eels == Document("1", "Eels", "No 1.", {"year": 2020, "doi": "10.1/a", "date": "2020"})
    assert (rejected.source.endswith("abstracts/0"), rejected.line) == (True, 4)


@pytest.mark.parametrize(("name", "key"), [("manifest", "entries"), ("manifest.json", "files")])
def test_an_openalex_snapshot_is_read_without_its_manifest(save, tmp_path, name, key):
    save(f"works/{name}", json.dumps({key: [{"url": "s3://a", "meta": {"record_count": 1}}]}))
    work = {"id": "https://openalex.org/W1", "abstract_inverted_index": {"Eels.": [0]}}
    save("works/updated_date=2025-01-01/part_000", json.dumps(work))
    assert [one for one in read(tmp_path / "works") if not isinstance(one, Filtered)] == [
        Document("W1", "", "Eels.")
    ]
