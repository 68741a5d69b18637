import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from kbkit.text.analyzer import terms, words
from kbkit.text.keys import keys_of
from kbkit.text.lexicon import STOP, end_to_end, tokenise


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Café", "cafe\u0301"),
        ("CAFÉS", "cafe"),
        ("Straße", "STRASSE"),
        ("Obama’s", "obama"),
        ("Obama 's", "Obama's"),
        ("O'Neill", "ONeill"),
        ("1,000,000", "1000000"),
        ("D₃", "d3"),
        ("ﬁsh", "fish"),
        ("Łódź", "lodz"),
        ("ΟΔΌΣ", "οδος"),
        ("co\u00adoperate", "cooperate"),
        ("sea—level", "sea level"),
    ],
)
def test_spellings_of_one_word_give_one_term(one, other):
    assert terms(one) == terms(other) != []


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("vitamin D", "vitamin C"),
        ("type 1", "type 2"),
        ("3.5", "35"),
        ("3.5", "3 5"),
        ("कल", "काल"),
    ],
)
def test_what_tells_claims_apart_stays(one, other):
    assert terms(one) != terms(other)


def test_scripts_without_spaces_become_pairs():
    assert words("東京タワー333m") == ["東京", "京タ", "タワ", "ワー", "333m"]


tricky = st.text("aAz09.,' ’é\u0301東京\u00a0—\n\0😀", max_size=40) | st.text(max_size=20)


@settings(max_examples=300)
@given(st.lists(tricky, min_size=1, max_size=6))
@example(["1", ".5", "1.", "5", "a" * 100, "a" * 99 + "b", ""])
@example([" " * shift + "ab 1,234.5 6. x" for shift in range(48, 66)] + ["9" * 64, ".5"])
@example([" ".join(f"w{n}" for n in range(20_000)), "w7"])
def test_the_kernel_agrees_with_the_analyzer(texts):
    tokens = tokenise(*end_to_end(texts))
    for number, text in enumerate(texts):
        found = tokens.words[tokens.offsets[number] : tokens.offsets[number + 1]]
        assert tokens.word_keys[found].tolist() == keys_of(words(text)).tolist()
        kept = tokens.term_keys[found]
        assert kept[kept != STOP].tolist() == keys_of(terms(text)).tolist()
