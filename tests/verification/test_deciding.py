"""The decision, with a verifier simple enough that each outcome can be worked out by hand."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import kbkit
from kbkit import CheckOptions, Flag, Label, Stance
from kbkit.evidence.thresholds import Calibration
from kbkit.text.spelling import as_sentence
from kbkit.verification.weighing import calibrated, held_to, pooled
from tests.verification.corpora import Echo, kb_of

CLAIM = "The Osk dam holds forty lakes."
DENIAL = "It is not so that the Osk dam holds forty lakes."
ECHO = CheckOptions(verifier=Echo())


def verify(*sources, claim=CLAIM, **fields):
    return kbkit.verify([{"claim": claim, "sources": [*sources], **fields}], options=ECHO)[0]


def test_the_deciding_words_are_quoted_with_their_context_and_date():
    text = f"# Water\n\n## Dams\n\nThe valley is steep. {CLAIM} It is painted white."
    (best,) = verify({"text": text, "date": "March 2019"}).evidence
    assert (
        (best.text, best.stance)
        == (CLAIM, Stance.SUPPORTS)
        == (text[best.start : best.end], "SUPPORTS")
    )
    assert (best.context, best.date, best.after) == (
        "Water › Dams",
        "2019-03",
        "It is painted white.",
    )


def test_a_passage_is_quoted_whole_if_no_sentence_decides_alone():
    text = "The Osk dam is old. The Ulm dam is new."
    verdict = verify(text, claim=text)
    assert (verdict.label, [one.text for one in verdict.evidence]) == (Label.SUPPORTED, [text])


def test_sources_that_decide_only_together_are_marked_for_review():
    parts = "The Osk dam is old.", "The Osk dam is tall."

    class Both:
        def judge(self, pairs):
            return [{"SUPPORTED": float(all(p in text for p in parts))} for _, text in pairs]

    row = {"claim": "The Osk dam is old and tall.", "sources": parts}
    (verdict,) = kbkit.verify([row], options=CheckOptions(verifier=Both()))
    assert (verdict.label, verdict.flags) == (Label.SUPPORTED, [Flag.UNBACKED])
    assert {one.text for one in verdict.evidence} == set(parts)


@pytest.mark.parametrize(
    "text",
    [
        "Councillor Brede claimed that the Osk dam holds forty lakes.",
        "Police are investigating whether the Osk dam holds forty lakes.",
        f"## Myths\n\n- {CLAIM}",
        f"{CLAIM} None of this is true.",
    ],
)
def test_no_verifier_can_take_a_report_for_support(text):
    verdict = verify(text)
    assert (verdict.label, verdict.evidence[0].stance) == (Label.NOT_ENOUGH_INFO, Stance.QUOTES)


def test_a_later_correction_outweighs_what_it_corrects_and_both_are_shown():
    first = {"text": CLAIM, "date": "2020-05-01"}
    verdict = verify(first, {"title": "Correction", "text": DENIAL, "date": "2020-05-04"})
    assert verdict.label is Label.REFUTED
    assert Flag.CORRECTED in verdict.flags
    assert [one.stance for one in verdict.evidence] == [Stance.REFUTES, Stance.SUPPORTS]
    earlier = verify(first, {"title": "Correction", "text": DENIAL, "date": "2019-05-04"})
    assert Flag.CORRECTED not in earlier.flags
    assert Flag.SENTENCES_DISAGREE in earlier.flags


def test_copies_count_once_and_other_reports_count_again():
    story = f"{CLAIM} It was built of granite. Its gates are green."
    assert verify(story, f"OSK (Wire) - {story}").sources == 1
    other = "Surveyors measured it in spring, and the Osk dam holds forty lakes in all its basins."
    assert verify(story, f"OSK (Wire) - {story}", other).sources == 2


def test_copies_do_not_crowd_out_a_source_that_disagrees(tmp_path):
    copies = [f"{CLAIM} Edition {n} of the paper. Page {n} has more." for n in range(30)]
    dissent = f"{DENIAL} " + "The survey took a long summer of careful work by many people. " * 5
    (verdict,) = kbkit.verify([CLAIM], kb_of(tmp_path / "kb", *copies, dissent), options=ECHO)
    assert Flag.SENTENCES_DISAGREE in verdict.flags


def test_relative_dates_follow_the_document_and_the_claim():
    source = {"text": "The Osk dam was drained last year.", "date": "2021-06-01"}
    assert verify(source, claim="The Osk dam was drained in 2020.").label is Label.SUPPORTED
    same_words = [verify(source, claim=source["text"], date=day) for day in ("2021-09-09", "2025")]
    assert [verdict.label for verdict in same_words] == ["SUPPORTED", "NOT_ENOUGH_INFO"]


def test_a_sentence_that_a_corpus_cut_is_read_whole_and_quoted_from_its_own_passage(tmp_path):
    pieces = [
        "The valley is steep. It is not so that",
        "the Osk dam holds forty lakes. It is white.",
    ]
    rows = [{"id": f"d#{n}", "title": "Osk", "text": text} for n, text in enumerate(pieces, 1)]
    kb = kbkit.open(kb_of(tmp_path / "kb", *rows))
    (verdict,) = kbkit.verify([CLAIM], kb, options=ECHO)
    assert verdict.label is Label.REFUTED
    assert all(kb[one.id].text[one.start : one.end] == one.text for one in verdict.evidence)


@given(
    st.sampled_from(["", ".", " .", "!", "...", ". "]), st.sampled_from([" ", "  ", "\u00a0", "\n"])
)
def test_final_punctuation_and_spacing_make_no_difference(end, space):
    assert as_sentence(space + "the dam, at Osk, is 4.5 m tall".replace(" ", space) + end) == (
        "The dam, at Osk, is 4.5 m tall."
    )


ROWS = st.lists(st.tuples(*[st.floats(0.001, 1)] * 3, st.floats(-1, 1)), min_size=1, max_size=4)


@given(ROWS, st.floats(0.4, 1))
def test_weighing_gives_probabilities_and_never_a_verdict_short_of_its_need(rows, need):
    table = np.array(rows)
    each = calibrated(table[:, :3], table[:, 3], Calibration(0.5, (1, -1), (1, 1)))
    together = pooled(each, table[:, 3], 2.0)
    assert np.all(each.min(0) - 1e-9 <= together) and np.all(together <= each.max(0) + 1e-9)
    held = held_to(together, (need, need))
    assert held.sum() == pytest.approx(1)
    assert held.argmax() == 2 or held.max() > need
