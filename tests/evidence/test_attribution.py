import pytest

from kbkit.evidence.attribution import is_hearsay_title, only_reports, relays_speech

CLAIM = "Crime in Dover doubled last year."


def reports(marked, claim=CLAIM):
    """The sentence in question is between bars, or else is the whole text."""
    before, sentence, after = marked.split("|") if "|" in marked else ("", marked, "")
    return only_reports(claim, before + sentence + after, len(before), len(before + sentence))


@pytest.mark.parametrize(
    "text",
    [
        "The mayor said that crime in Dover doubled last year.",
        "Mayor Lee claimed on Monday that crime in Dover doubled last year.",
        "Lee claims crime in Dover doubled last year.",
        "Lee has repeatedly insisted, without evidence, that crime in Dover doubled last year.",
        "Crime in Dover doubled last year, the mayor said.",
        "Crime in Dover doubled last year, said Ann Lee, who is running for mayor.",
        "“Crime in Dover doubled last year,” Lee told a rally.",
        '"Crime in Dover doubled last year," Lee shouted to the crowd.',
        "'Crime in Dover doubled last year,' Lee fumed.",
        "`` Crime in Dover doubled last year , '' Lee fumed .",
        "According to the mayor, crime in Dover doubled last year.",
        "Crime in Dover doubled last year, according to the mayor.",
        "Lee wrote on Facebook that crime in Dover doubled last year.",
        "In a speech, Lee stated that crime in Dover doubled last year.",
        "Lee repeated her claim that crime in Dover doubled last year.",
        "A viral post suggests that crime in Dover doubled last year.",
        "There is a rumour that crime in Dover doubled last year.",
        "It is often said that crime in Dover doubled last year.",
        "Crime in Dover allegedly doubled last year.",
        "Some people believe crime in Dover doubled last year.",
        "In Dover, the mayor said crime doubled last year.",
        "Lee said crime in Dover doubled last year, but she gave no source.",
        "Lee was blunt. “Look around. |Crime in Dover doubled last year.| It must stop.”",
        "LEE: Look around. |Crime in Dover doubled last year.|",
        "LEE: Hello.\n\nHOST: Go on.\n\nLEE: Look.\n\n|Crime in Dover doubled last year.|",
        "Mayor Lee: Crime in Dover doubled last year.",
        "The Dover Crime Forum says crime in Dover doubled.",
        "Claim: Crime in Dover doubled last year.",
    ],
)
def test_somebody_making_the_claim_is_a_report(text):
    assert reports(text)


@pytest.mark.parametrize(
    "text",
    [
        "Crime in Dover doubled last year.",
        "Police records show that crime in Dover doubled last year.",
        "According to police data, crime in Dover doubled last year.",
        "Crime in Dover doubled last year, and the mayor said she would resign.",
        "Crime in Dover doubled last year, a rise that Lee called “a disgrace to the town”.",
        "Lee said all was well, but crime in Dover doubled last year.",
        "Lee correctly said that crime in Dover doubled last year.",
        "We argue that crime in Dover doubled last year.",
        "These results suggest that crime in Dover doubled last year.",
        "RESULTS: Crime in Dover doubled last year.",
        "WASHINGTON (AP): Crime in Dover doubled last year.",
        "“It is all going very well,” Lee said. |Crime in Dover doubled last year.|",
        "Insurance claims rose as crime in Dover doubled last year.",
        'The 12" pipes burst. |Crime in Dover doubled last year.|',
    ],
)
def test_the_documents_own_voice_is_not(text):
    assert not reports(text)


def test_a_report_bears_out_a_claim_about_what_was_said():
    assert not reports("Lee said that crime doubled.", "Lee claimed that crime doubled.")
    assert reports("Kim alleged that Lee said crime doubled.", "Lee claimed that crime doubled.")


def test_an_article_on_a_dispute_relays_speech():
    assert relays_speech("Lee said crime rose. Kim insists that it fell. Critics say both err.")
    assert not relays_speech("Crime rose in Dover. Lee said so. It fell again the next year.")


def test_a_title_in_quotation_marks_is_not_speech():
    text = 'They recorded "While My Guitar Gently Weeps".'
    assert not reports(text, "The Beatles recorded While My Guitar Gently Weeps.")


@pytest.mark.parametrize(
    ("title", "hearsay"),
    [
        ("Lee: crime in Dover has doubled", True),
        ("Mayor says crime has doubled", True),
        ("Has crime in Dover doubled?", True),
        ("Crime doubles in Dover", False),
        ("Star Trek: Voyager", False),
    ],
)
def test_titles_that_assert_nothing(title, hearsay):
    assert is_hearsay_title(title) == hearsay
