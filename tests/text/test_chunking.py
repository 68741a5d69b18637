from hypothesis import given, settings
from hypothesis import strategies as st

from kbkit.text.chunking import chunk_texts
from kbkit.text.passages import statement_text
from kbkit.text.structure import statements

SENTENCES = st.sampled_from(
    [
        "The pool opens at nine.",
        "No evidence shows that Cllr. Okoro took approx. 40 crates from the depot.",
        "It is shut.",
        "Is the sauna heated?",
        "We think that *most* of it works.",
        "The inspectors found no sign at all that the old boiler in\nNorth Wing had leaked.",
    ]
)
PROSE = st.lists(SENTENCES, min_size=1, max_size=4).map(" ".join)
LABELS = st.sampled_from(
    [
        "Myth: ",
        "Fact: ",
        "Q: ",
        "A: ",
        "ANA REY: ",
        "Lind: ",
        "Bo: ",
        "> ",
        "Q. ",
        "Myth 1 - ",
        "Pool staff: ",
    ]
)
ITEM = st.tuples(
    st.sampled_from(["- ", "2. ", "    - ", "        - "]), PROSE | st.just("Towels")
).map("".join)
BLOCKS = st.one_of(
    PROSE,
    st.tuples(LABELS, PROSE).map("".join),
    st.lists(ITEM, min_size=1, max_size=5).map("\n".join),
    st.sampled_from(
        [
            "# Baths",
            "## Prices",
            "#### Winter \\*rates\\*",
            "Opening hours",
            "Myth:",
            "3. Sauna",
            "Never bring:\nGlass\nDogs\nFins",
            "ANA REY:",
            "**Lockers**",
            "**Can I bring a dog?**",
            "These are not allowed:",
            "| Day | Fee \\| tax |\n|---|---|\n| Monday | £4 |\n| Friday |  |\n| Sunday | £6 |",
            "day,adults,children\nMonday,40,12\nFriday,55,31",
            "```\n# not a heading\nrun(fast)\n```",
        ]
    ),
)


def readings(text):
    return [
        (statement_text(text, s), s.kind, s.headings, s.lead_in, s.header, s.speaker)
        for s in statements(text)
    ]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(BLOCKS, max_size=10).map("\n\n".join), st.integers(1, 60))
def test_every_statement_is_whole_and_has_the_same_context_in_its_chunk(text, size):
    assert [each for chunk in chunk_texts(text, size) for each in readings(chunk)] == readings(text)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.text('Ab1 .?:"\n\r\t#-|>*,[]…é', max_size=80), st.integers(1, 8))
def test_chunks_of_any_text_hold_every_sentence_whole(text, size):
    def letters(words):
        return "".join(filter(str.isalnum, words))

    chunks = [letters(chunk) for chunk in chunk_texts(text, size)]
    for each in statements(text):
        assert any(letters(text[each.start : each.end]) in chunk for chunk in chunks)


def test_chunks_are_filled_up_to_the_size_and_a_longer_sentence_stays_whole():
    long = "The inquiry found no evidence at all that the clerk took the money."
    assert chunk_texts(f"It rained. It froze. It thawed. {long} We left.", 5) == [
        "It rained. It froze.",
        "It thawed.",
        long,
        "We left.",
    ]


def test_a_chunk_repeats_its_headings_lead_in_header_and_speaker():
    text = (
        "# Baths\n\nThese are banned:\n\n1. Glass bottles\n2. Diving boards\n3. Dogs\n\n"
        "## Fees\n\n| Day | Fee |\n|---|---|\n| Monday | £4 |\n| Friday | £5 |\n\n"
        "## Talk\n\nANA REY: I swim daily. The water is warm."
    )
    assert chunk_texts(text, 3) == [
        "# Baths\n\nThese are banned:",
        "# Baths\n\n[These are banned: …]\n\n1. Glass bottles",
        "# Baths\n\n[These are banned: …]\n\n2. Diving boards\n3. Dogs",
        "# Baths\n\n## Fees\n\n| Day | Fee |\n|---|---|\n| Monday | £4 |",
        "# Baths\n\n## Fees\n\n| Day | Fee |\n|---|---|\n| Friday | £5 |",
        "# Baths\n\n## Talk\n\nANA REY: I swim daily.",
        "# Baths\n\n## Talk\n\nANA REY (continued):\n\nThe water is warm.",
    ]


def test_a_short_text_is_its_own_chunk_and_a_blank_one_has_none():
    assert chunk_texts("One\nline. Two.", 10**30) == ["One\nline. Two."]
    assert chunk_texts(" \n", 5) == []


def test_a_huge_header_is_not_repeated_for_every_row():
    text = "|" + " name |" * 5000 + "\n|---|\n" + "| 1 |\n" * 5000
    assert sum(map(len, chunk_texts(text, 1))) < 5 * len(text)
