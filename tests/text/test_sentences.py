import pytest
from hypothesis import given
from hypothesis import strategies as st

from kbkit.text.sentences import LONGEST_SENTENCE, sentence_spans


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


@pytest.mark.parametrize(
    "sentence",
    [
        "It is untrue that Cllr. Okoro, Supt. Bell or the Revd. Ames climbed Mt. Keen.",
        "The hall holds approx. 300 people, incl. Ms. Vance, as Fig. 2 and para. 14 show.",
        "It was est. 1902 by Harl Bros. Ltd. of Leeds.",
        "No call to client.Close or Mapper.NET frees it.",
        "The fee is 4 shs. for each visit.",
        "No evidence shows that\nMayor Lind took\r\nthe money.",
        "**Is the pool heated?**",
    ],
)
def test_a_sentence_stays_whole(sentence):
    assert split(f"It rained. {sentence} Nobody came.") == ["It rained.", sentence, "Nobody came."]


@pytest.mark.parametrize(
    "sentences",
    [
        ["She joined Harl Inc. ", "The firm grew."],
        ["He lives on Mill St. ", "It is quiet."],
        ["It was at its max. ", "Voters left."],
        ["The answer was no. ", "Voters left."],
        ['We left." ', "It rained. ", '"Go home," she said.'],
        ["It takes an hour.", "But it can take two."],
        ["Weight fell (by 4%).", "Sleep did not change."],
        ["The gene was lost. ", "mRNA levels fell."],
        ["it rained . ", "nobody came ."],
    ],
)
def test_sentences_still_end(sentences):
    assert split("".join(sentences)) == [each.strip() for each in sentences]


def test_a_stray_quotation_mark_does_not_join_a_paragraph_into_one_sentence():
    sentences = [f"Sample number {n} was weighed twice." for n in range(40)]
    assert split(f'The "pipe burst. {" ".join(sentences)} It was 12" wide.')[1:-1] == sentences


@pytest.mark.parametrize("unit", ["word ", "x", "Dr. ", "a.B"])
def test_text_that_never_ends_is_cut_at_the_bound(unit):
    assert max(map(len, split(unit * 9000))) <= LONGEST_SENTENCE
