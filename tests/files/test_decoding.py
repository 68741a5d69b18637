import json

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from kbkit.errors import InputError
from kbkit.files import inputs
from kbkit.sources.pieces import NOT_UTF8

TEXTS = st.text(st.characters(exclude_categories=["Cs", "Cc"]), min_size=1)


@given(TEXTS, st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
@example("✓ → 😀", "utf-8")
@example("Send charset=windows-1252 for a café.", "utf-8")
def test_sound_unicode_is_never_taken_for_another_encoding(records, text, encoding):
    content = json.dumps({"text": text}, ensure_ascii=False).encode(encoding)
    assert records("a.jsonl", content)[0].text == text


@pytest.mark.parametrize(
    "text",
    ["Zoë is here.", "RENÉ’s pâté", "CAFÉ’S\nIt’s “so” good…", "¿Qué año es?", "Größe", "Only £5"],
)
def test_windows_1252_needs_no_option(records, text):
    assert records("a.txt", text.encode("cp1252"))[0].text == text


@pytest.mark.parametrize("place", [0, 1, 2])
def test_a_stray_byte_in_utf8_costs_only_its_own_record(records, place):
    lines = ['{"text": "The café is open."}'.encode()] * 2
    lines.insert(place, b'{"text": "A d\xe9tour."}')
    found = records("a.jsonl", b"\n".join(lines))
    stray = found.pop(place)
    assert (stray.line, stray.cause) == (place + 1, NOT_UTF8)
    assert [document.text for document in found] == ["The café is open."] * 2


def test_a_stray_byte_does_not_garble_long_prose_with_one_accent(records):
    text = "The harbour is open to all boats on weekdays. " * 40 + "Ask José."
    lines = f'{{"text": "{text}"}}\n'.encode() + b'{"text": "A d\xe9tour."}'
    sound, stray = records("a.jsonl", lines)
    assert (sound.text, stray.cause) == (text, NOT_UTF8)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("block", [100, 418])  # The second cuts UTF-8's é in two.
def test_the_first_text_beyond_ascii_may_come_late(records, monkeypatch, encoding, block):
    monkeypatch.setattr(inputs, "BLOCK_BYTES", block)
    content = "id,text\n" + "1,plain\n" * 50 + "2,The café is open.\n"
    assert records("a.csv", content.encode(encoding))[-1].text == "The café is open."


@pytest.mark.parametrize("encoding", ["cp1251", "koi8-r", "utf-16-le"])
def test_another_encoding_is_refused_until_it_is_named(records, encoding):
    content = "номер,text\n1,Москва стоит на реке.\n".encode(encoding)
    assert records("a.csv", content, encoding=encoding)[0].text == "Москва стоит на реке."
    with pytest.raises(InputError, match="--encoding"):
        records("a.csv", content)


def test_a_page_is_read_in_the_encoding_that_it_declares(records):
    page = '<html><meta charset="koi8-r"><body><p>Москва стоит на реке.</p></body></html>'
    assert records("a.html", page.encode("koi8-r"))[0].text == "Москва стоит на реке."
    assert records("a.html", page, encoding="utf-8")[0].text == "Москва стоит на реке."
