from hypothesis import given
from hypothesis import strategies as st

from kbkit import Document
from kbkit.text.chunking import passages
from kbkit.text.sentences import sentence_spans


def split(text):
    return [text[start:end] for start, end in sentence_spans(text)]


def test_abbreviations_do_not_end_a_sentence_but_paragraphs_do():
    assert split(" Dr. Ruiz 😀 came. She left\n\nThe end") == [
        "Dr. Ruiz 😀 came.",
        "She left",
        "The end",
    ]


def test_a_paragraph_longer_than_the_window_splits_as_a_short_one_does():
    sentences = [f"Sample number {n} was weighed twice." for n in range(1000)]
    assert split(" ".join(sentences)) == sentences


@given(st.text('Ab .?"\n\r\té😀', max_size=60), st.sampled_from([1, 300]))
def test_sentences_hold_all_of_the_text_in_order(text, repeats):
    text *= repeats
    assert "".join("".join(split(text)).split()) == "".join(text.split())


@given(st.text("ab \n", max_size=60), st.integers(1, 5))
def test_passages_hold_every_word_once(text, size):
    found = [each.text.split() for each in passages(Document("d", "T", text), size)]
    assert [word for passage in found for word in passage] == text.split()
    assert all(len(passage) == size for passage in found[:-1])
