import pytest

from kbkit.evidence.reported import is_hearsay_title, only_reports, relays_speech
from kbkit.text.structure import statements

CLAIM = "Crime in Dover doubled last year."


def reports(marked, claim=CLAIM):
    """The statement in question ends at the `^`, or else is the last one."""
    text = marked.replace("^", "")
    found = statements(text)
    end = marked.find("^") if "^" in marked else len(text)
    return only_reports(claim, text, found, sum(each.start < end for each in found) - 1)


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
        "Lee was blunt. “Look around. Crime in Dover doubled last year.^ It must stop.”",
        "LEE: Look around. Crime in Dover doubled last year.^",
        "LEE: Hello.\n\nHOST: Go on.\n\nLEE: Look.\n\nCrime in Dover doubled last year.^",
        "Mayor Lee: Crime in Dover doubled last year.",
        "The Dover Crime Forum says crime in Dover doubled.",
        "Claim: Crime in Dover doubled last year.",
        "Police are investigating whether crime in Dover doubled last year.",
        "The mayor's office said crime in Dover doubled last year.",
        "Critics of the agency said crime in Dover doubled last year.",
        "Lee, citing census data, said that crime in Dover doubled last year.",
        "The agency claimed that crime in Dover doubled last year.",
        "Crime in Dover doubled last year, a resident, Ann Lee, told a news agency.",
        "Lee was blunt. ‘It’s grim. Crime in Dover doubled last year.^ Act now.’",
        "There are myths about Kent. Here they are:\n\n- Crime in Dover doubled last year.",
        "Look around. Crime in Dover doubled last year.^ It must stop,” Lee said.",
        "## What the post says\n\nCrime in Dover doubled last year.",
        "Crime in Dover doubled last year.^\n\nShops are shutting.\n\nBoth claims are false.",
        "Crime in Dover doubled last year.^ At least, that is what one post says.",
        "Lee said: Look around. Crime in Dover doubled last year.",
        "A leaflet went round. It said crime in Dover doubled last year.",
        "Lee told the crowd:\n\nCrime in Dover doubled last year.",
        "> Crime in Dover doubled last year.",
        "Did crime in Dover double last year?",
        "Did crime in Dover double last year?\n\nWe will know in May.",
        "## Has crime in Dover doubled?\n\nWe will know in May.",
        "Myth 2: It is grim. Crime in Dover doubled last year.",
        "## Myth 1: Crime in Dover doubled last year\n\nPeople worry.",
        "## The claim\n\nCrime in Dover doubled last year.",
        "## Common misconceptions\n\n- Crime in Dover doubled last year.",
        "These rumours are going round:\n\n1. Crime in Dover doubled last year.",
        "| Myth | Fact |\n|---|---|\n| Crime in Dover doubled last year | Crime fell |",
        "Crime in Dover doubled last year.^ That is not true.",
        "Crime in Dover doubled last year.^ But that's a myth.",
        "Crime in Dover doubled last year.^ That, anyway, is his view.",
        "Crime in Dover doubled last year.^ There is no evidence for this.",
        "Crime in Dover doubled last year.^ Shops are shutting.\n\nNone of that is true.",
        "Crime in Dover doubled last year.^ Shops are shutting.\n\nVerdict: False",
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
        "“It is all going very well,” Lee said. Crime in Dover doubled last year.^",
        "The statistics office said crime in Dover doubled last year.",
        "The statistics office said prices rose. It said crime in Dover doubled last year.",
        "Crime in Dover doubled last year, the Office for Justice said on Monday.",
        "“Crime in Dover doubled last year,” said the agency.",
        "The agency, which counts offences, said crime in Dover doubled last year.",
        "Police said crime in Dover doubled last year.",
        "The study says:\n\n- Crime in Dover doubled last year.",
        "Did crime in Dover double last year? Yes.",
        "## Myths and facts\n\nMyth: All is well.\nFact: Crime in Dover doubled last year.",
        "## Myths about Kent\n\nIn truth crime in Dover doubled last year.",
        "| Myth | Fact |\n|---|---|\n| Crime fell | Crime in Dover doubled last year |",
        "Crime in Dover doubled last year.^ That is not true of Deal.",
        "Crime in Dover doubled last year.^ Lee blames tourists. That is false.",
        "Dover claimed its first grim title when crime there doubled last year.",
        "Offences were grouped according to town, and crime in Dover doubled last year.",
        "Chair: Dr. Ann Lee\n\nCrime in Dover doubled last year.",
        "**Safety:** We note that crime in Dover doubled last year.",
        'It must stop," Lee said. Crime in Dover doubled last year.',
        "Insurance claims rose as crime in Dover doubled last year.",
        'The 12" pipes burst. Crime in Dover doubled last year.^',
    ],
)
def test_the_documents_own_voice_is_not(text):
    assert not reports(text)


def test_a_report_bears_out_a_claim_about_what_was_said():
    assert not reports("Lee said that crime doubled.", "Lee claimed that crime doubled.")
    assert reports("Kim alleged that Lee said crime doubled.", "Lee claimed that crime doubled.")


def test_a_transcript_bears_out_what_its_speaker_said_and_no_more():
    text = "ANN LEE: Look.\n\nCrime doubled.^\n\nKIM: I doubt it."
    assert not reports(text, "Ann Lee said that crime doubled.")
    assert reports(text, "Kim said that crime doubled.")
    assert reports("Myth: Lee said that crime doubled.", "Lee said that crime doubled.")


def test_a_company_is_evidence_for_its_own_figures_and_not_for_its_opinions():
    assert not reports("Harl Mills said its profit rose 4%.", "Harl Mills' profit rose 4%.")
    assert reports("The company said the river is clean.", "The river is clean.")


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
