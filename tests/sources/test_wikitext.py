import pytest
from hypothesis import given
from hypothesis import strategies as st

from kbkit.sources.pieces import MalformedError
from kbkit.sources.wikitext import plain_wikitext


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
            "Oslo (born 1040)\n\nInfobox\n|  |  |\n|---|---|\n| A | 1 m |",
        ),
        ("<nowiki>{{kept}}</nowiki> <math>\\frac{1}{2}\\pi</math>", "{{kept}} 1/2π"),
        (
            '{| class="t"\n! Year !! Size\n|-\n| style="a:b" | 1990 || 12\n|}',
            "| Year | Size |\n|---|---|\n| 1990 | 12 |",
        ),
        ("a\nb\n* c\n== H ==\nd\n== Empty ==\n== See also ==\n* e", "a b\n\n- c\n\n## H\n\nd"),
        ("3{{frac|1|4}}, 2{{1/2}}, 9<sup>3</sup>/<sub>8</sub>", "3 1/4, 2 1/2, 9 3/8"),
        ("({{frac|3|4}}) or {{convert|5+1/2|in|cm}}", "(3/4) or 5 1/2 in"),
        ("In 19<sup>[[#n|4]]</sup>, 20<sup>[7]</sup>, 21{{sup|[[#b|8]]}}", "In 19, 20, 21"),
        ("It cost 30.<sup>5</sup> Or <s>31</s>32 in m<sup>2</sup>", "It cost 30. Or 32 in m2"),
        ("It has 45<sup>3</sup> mills.\n== Notes ==\n3. Some shut.", "It has 45 mills."),
        ("An {{open template and [[open link stay.", "An open template and open link stay."),
    ],
)
def test_wikitext_keeps_facts_and_loses_markup(source, text):
    assert plain_wikitext(source) == text


TOKENS = "{{ }} [[ ]] | = 1 - a \n {| |} <ref> </ref> '' convert| frac| coord| dts| val| ill|"
TOKENS += " \n| \n! \n|- \n{| \n|} \n* \n; \n== {{Infobox| a= colspan=3| <br> <td> <sup> </sup>"


@given(st.lists(st.sampled_from(TOKENS.split(" ")), max_size=30))
def test_no_wikitext_breaks_the_reader_or_loses_what_precedes_it(tokens):
    text = plain_wikitext("Start.\n\n" + "".join(tokens))
    assert text.startswith("Start.")
    assert text.replace("\n", "").isprintable()


def test_headings_keep_their_levels_and_lists_their_nesting():
    source = "== Kinds ==\n=== None ===\n=== Old ===\n;Banned\n# nets\n#* fine ones\n# traps\n: So."
    assert plain_wikitext(source) == (
        "## Kinds\n\n### Old\n\nBanned:\n\n1. nets\n    - fine ones\n2. traps\n\nSo."
    )


def test_merged_and_empty_cells_stay_under_their_headers():
    source = """{|
|+ Harvests
! rowspan=2 | Farm !! colspan="2" | Tonnes
|-
! 2001 !! 2002
|-
! scope=row | [[Elm Farm|Elm]]
| || 7<br>8
|-
| Oak || colspan=2 {{n/a}}
|} After."""
    assert plain_wikitext(source).split("\n") == [
        "Harvests",
        "| Farm | Tonnes 2001 | Tonnes 2002 |",
        "|---|---|---|",
        "| Elm |  | 7; 8 |",
        "| Oak | N/A | N/A |",
        "",
        "After.",
    ]


@pytest.mark.parametrize(
    "source",
    [
        "<table><tr><th>A</th><th>B</th></tr>\n<tr><td>1</td><td>2</td></tr></table>\nSo.",
        "{|\n! A !! B\n|-\n| 1 || 2\n\nSo.",
        "{{Table top}}\n! A !! B\n|-\n| 1 || 2\n{{Table bottom}}\nSo.",
        "{|\n|\n{|\n! A !! B\n|-\n| 1 || 2\n|}\n| So.\n|}",
    ],
)
def test_a_table_may_be_html_unclosed_opened_by_a_template_or_nested(source):
    assert plain_wikitext(source) == "| A | B |\n|---|---|\n| 1 | 2 |\n\nSo."


def test_an_infobox_follows_the_lead_and_is_part_of_the_introduction():
    source = """{{Infobox town
| image = Elm.jpg | image_caption = The green | motto =
| leader_title1 = [[Mayor]] | leader_name1 = Bo Ek<ref>Minutes</ref>
| area_km2 = 12 | twinTowns = {{plainlist|
* Ash
* Oak}}
| module = {{Infobox port | embed = yes | berths = 4<br>5 (summer)}}
}}
'''Elm''' is a town.
== History ==
Old."""
    assert plain_wikitext(source, intro=True).split("\n") == [
        "Elm is a town.",
        "",
        "Infobox",
        "|  |  |",
        "|---|---|",
        "| Mayor | Bo Ek |",
        "| Area (km²) | 12 |",
        "| Twin Towns | Ash, Oak |",
        "| Berths | 4; 5 (summer) |",
    ]


def test_extreme_tables_and_lists_are_refused_or_read_plainly():
    with pytest.raises(MalformedError, match="nested"):
        plain_wikitext("{|\n|\n" * 101)
    assert plain_wikitext("*" * 5000 + " deep").strip() == "- deep"
    source = "{|\n" + "|-\n| colspan=9999 rowspan=9999 | x || y\n" * 500 + "|}"
    assert plain_wikitext(source) == "\n\n".join(["x; y"] * 500)
