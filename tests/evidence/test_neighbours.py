import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kbkit import Document
from kbkit.evidence.neighbours import Completed, completed
from kbkit.text.chunking import chunk_texts
from kbkit.text.sentences import sentence_spans

SENTENCES = [
    "The audit found no evidence at all that Cllr. Okoro sold the depot.",
    "Nobody has shown that Harl Mill burned down in 1902.",
    "It reopened.",
    "The weir was raised by two metres, according to a plaque that has since been lost.",
]
PROSE = " ".join(SENTENCES)


def cut(text, size, name="d#{}", title="Harl"):
    words = text.split()
    pieces = [" ".join(words[at : at + size]) for at in range(0, len(words), size)]
    return {name.format(n): Document(name.format(n), title, p) for n, p in enumerate(pieces, 1)}


def assert_whole(passages):
    for passage in passages.values():
        done = completed(passage, passages.get)
        assert done.text[done.offset :].startswith(passage.text)
        assert {done.text[a:b] for a, b in sentence_spans(done.text)} <= set(SENTENCES)
        assert not done.cut_start
        assert not done.cut_end


def never(wanted):
    pytest.fail(f"looked up {wanted}")


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(SENTENCES), min_size=1, max_size=6), st.integers(1, 30))
def test_chunks_cut_by_word_count_get_their_sentences_back(sentences, size):
    assert_whole(cut(" ".join(sentences), size))


@pytest.mark.parametrize("name", ["{}", "wiki:{}", "p{:04}"])
def test_so_do_numbered_passages_of_100_words(name):
    assert_whole(cut(f"{PROSE} " * 30, 100, name))


def test_only_the_missing_words_are_added_with_their_label():
    passages = cut("It is old. Myth: The mill burned down. It is red.", 4)
    assert completed(passages["d#2"], passages.get) == Completed("Myth: The mill burned down.", 6)


def test_another_articles_passage_is_no_neighbour():
    first = cut(f"{PROSE} " * 3, 100, "{}")["1"]
    other = Document("2", "Weirs", "and so it goes on.")
    assert completed(first, {"2": other}.get) == Completed(first.text, 0, False, True)


def test_a_piece_whose_neighbours_are_gone_is_marked():
    lower = Document("d#2", "Harl", "the clerk sold the depot. The weir was raised by")
    capital = Document("d#2", "Harl", "Okoro sold the depot. The weir was raised by")
    for piece in (lower, capital):
        assert completed(piece, {}.get) == Completed(piece.text, 0, True, True)


def test_a_sentence_that_never_ends_is_given_up_on():
    passages = cut("and on " * 3000, 3)
    asked = []
    done = completed(passages["d#1000"], lambda wanted: asked.append(wanted) or passages[wanted])
    assert (done.cut_start, done.cut_end, len(asked)) == (True, True, 200)


def test_an_excerpt_with_no_neighbours_can_be_evidently_cut():
    for text in (f"sold the depot. {PROSE} It was said that", "… sold the depot. It was in…"):
        assert completed(Document("web", "", text), never) == Completed(text, 0, True, True)


@pytest.mark.parametrize(
    "text",
    [
        "",
        PROSE,
        "the pool opens at nine",
        "Meeting moved to Friday",
        "members can opt in",
        "the pool opens at nine and shuts at five on most days " * 5,
        f"mRNA is short-lived. {PROSE}",
        f"{PROSE}\n\n- Towels\n- Lockers",
    ],
)
def test_an_ordinary_record_is_whole_and_needs_no_look_up(text):
    assert completed(Document("note", "Notes", text), never) == Completed(text)
    assert completed(Document("17", "", text), never) == Completed(text)
    assert completed(Document("17", "Notes", text), {}.get) == Completed(text)


def test_numbered_notes_under_one_title_are_not_joined():
    texts = ["the pool opens at nine", "towels cost extra", "Lockers are free", "Dogs are banned."]
    notes = {str(n): Document(str(n), "Notes", text) for n, text in enumerate(texts)}
    assert [completed(note, notes.get) for note in notes.values()] == list(map(Completed, texts))


def test_a_short_passage_that_was_cut_before_a_name_is_completed():
    first = Document("1", "Harl", "There is no evidence that")
    done = completed(Document("2", "Harl", "Okoro sold it."), {"1": first}.get)
    assert done == Completed("There is no evidence that Okoro sold it.", 26)


@pytest.mark.parametrize("size", [1, 4, 20])
def test_chunks_cut_between_statements_are_left_as_they_are(size):
    text = f"{PROSE}\n\nBring:\n\n- towels\n- a lock\n\n# Fees\n\n| A | B |\n|---|---|\n| 1 | 2 |"
    chunks = enumerate(chunk_texts(text, size), 1)
    passages = {f"d#{n}": Document(f"d#{n}", "Harl", chunk) for n, chunk in chunks}
    for passage in passages.values():
        assert completed(passage, passages.get) == Completed(passage.text)
