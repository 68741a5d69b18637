"""Users' own retrievers, verifiers and sources."""

from concurrent.futures import ThreadPoolExecutor

import pytest

import kbkit
from kbkit import Caveat, CheckOptions, Label
from tests.verification.corpora import Echo, demo_kbs, run, run_json

MILL, KILN = "The Osk mill was built in 1804.", "The Osk kiln has two chimneys."
ECHO = CheckOptions(verifier=Echo())


class Listing:
    name = "mine"

    def __init__(self, *found):
        self.found = found

    def search(self, query, k):
        return iter(self.found)


@pytest.fixture(scope="module")
def encyclopaedia(tmp_path_factory):
    return demo_kbs(tmp_path_factory.mktemp("kbs"), ["encyclopaedia"])[0]


def test_any_object_with_search_is_ranked_beside_a_knowledge_base(encyclopaedia):
    mine = Listing({"id": 7, "title": "Osk", "text": f"{MILL} {KILN}", "score": 3.5, "year": 1990})
    profile = kbkit.profile([MILL, KILN], [encyclopaedia, mine])
    assert (profile.kbs[0].name, profile.kbs[0].top_bm25) == ("mine", 3.5)
    (verdict,) = kbkit.verify([KILN], mine, options=ECHO)
    best = verdict.evidence[0]
    assert (verdict.label, best.kb, best.id, best.text, best.date) == (
        "SUPPORTED",
        "mine",
        "7",
        KILN,
        "1990",
    )
    cell = kbkit.evaluate([[{"claim": MILL, "label": "true"}]], mine, options=ECHO).cells[0]
    assert (cell.kb, cell.accuracy) == ("mine", 1)


def test_filters_hold_for_a_users_retriever():
    mine = Listing(kbkit.Document("late", "", MILL, {"date": "2020-01-01"}), MILL)
    options = CheckOptions(verifier=Echo(), before="2019")
    assert kbkit.verify([MILL], mine, options=options)[0].evidence == []


def test_a_knowledge_bases_own_hits_can_be_passed_on(encyclopaedia):
    claim = "An octopus has three hearts."
    (verdict,) = kbkit.verify([claim], Listing(*kbkit.search(encyclopaedia, claim)))
    assert verdict.label is Label.SUPPORTED


@pytest.mark.parametrize("found", [None, MILL, {"text": MILL}, [3], [{"colour": 3}], [None]])
def test_a_retriever_that_gives_the_wrong_shape_is_named(found):
    mine = Listing()
    mine.search = lambda query, k: found
    with pytest.raises(kbkit.SearchError, match="the retriever mine gave"):
        kbkit.verify([MILL], mine, options=ECHO)


@pytest.mark.parametrize(
    ("answers", "cause"),
    [
        (None, "a list"),
        ([], "0 answers for 1 pairs"),
        ([0.9], "a mapping"),
        ([{"MAYBE": 1}], "'MAYBE' is none of"),
        ([{"SUPPORTED": 7}], "no probability"),
        ([{"SUPPORTED": float("nan")}], "no probability"),
        ([dict.fromkeys(Label, 0)], "all 0"),
    ],
)
def test_a_verifier_that_gives_the_wrong_shape_is_named(answers, cause):
    verifier = Echo()
    verifier.judge = lambda pairs: answers
    with pytest.raises(kbkit.ModelError, match=f"the verifier Echo gave .*{cause}"):
        kbkit.verify([{"claim": MILL, "sources": [MILL]}], options=CheckOptions(verifier=verifier))


def test_an_error_in_a_users_part_reaches_them_as_it_is():
    error = ValueError("mine")

    def fail(*arguments):
        raise error

    broken = Listing(MILL)
    broken.search = broken.judge = fail
    for kb, verifier in ((broken, Echo()), (Listing(MILL), broken)):
        with pytest.raises(ValueError) as caught:
            kbkit.verify([MILL], kb, options=CheckOptions(verifier=verifier))
        assert caught.value is error


def test_objects_without_the_method_are_refused():
    with pytest.raises(kbkit.OptionError, match="search"):
        kbkit.Checker([object()])
    with pytest.raises(kbkit.OptionError, match="judge"):
        CheckOptions(verifier=object())


def test_each_row_is_checked_against_its_own_sources_and_blanks_keep_their_place():
    rows = [
        {"claim": MILL, "sources": [KILN, {"title": "Mill", "text": MILL}]},
        {"claim": "", "sources": [MILL]},
        {"claim": MILL, "sources": [KILN]},
        {"claim": MILL, "sources": []},
    ]
    verdicts = kbkit.verify(rows, options=ECHO)
    assert [v.label for v in verdicts] == ["SUPPORTED", *["NOT_ENOUGH_INFO"] * 3]
    assert (verdicts[1].reason, verdicts[3].reason) == ("blank claim", "no hits")
    assert verdicts[0].to_dict()["evidence"][0]["title"] == "Mill"
    assert verdicts[0].caveats == [Caveat.UNCALIBRATED]


def test_claims_with_nothing_to_check_against_are_refused():
    with pytest.raises(kbkit.InputError, match="--source"):
        kbkit.verify([MILL])


def test_source_files_stand_in_for_a_knowledge_base(tmp_path, monkeypatch, encyclopaedia):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mill.md").write_text(MILL)
    (tmp_path / "kiln.txt").write_text(KILN)
    (tmp_path / "list.txt").write_text(f"{KILN}\nThe Osk weir is made of oak.\n")
    for words in (
        ["list.txt", "--source", "mill.md", "kiln.txt"],
        ["--source", "mill.md", "kiln.txt", "list.txt"],
        ["--source", "mill.md", "--source", "kiln.txt", "list.txt"],
        ["list.txt", "--source", "."],  # The claims file is no evidence for itself.
    ):
        first, second = run_json("verify", *words)
        assert (first["label"], first["evidence"][0]["id"]) == ("SUPPORTED", "kiln.txt")
        assert second["label"] == "NOT_ENOUGH_INFO"
    assert run_json("verify", "--claim", KILN, "--source", "mill.md", "kiln.txt")[0]["sources"] == 1
    run("verify", "list.txt", "--source", "mill.md", "--kb", encyclopaedia, status=2)
    run("verify", "list.txt", "--source", "mill.md", "--report", "mill.md", status=2)


def test_threads_share_a_checker(encyclopaedia):
    checker = kbkit.Checker(encyclopaedia)
    claims = ["An octopus has three hearts.", "The Panama Canal opened in 1850."] * 3
    with ThreadPoolExecutor(3) as pool:
        labels = [v.label for (v,) in pool.map(lambda claim: checker.verify([claim]), claims)]
    assert labels == [Label.SUPPORTED, Label.REFUTED] * 3


def test_results_make_a_data_frame():
    pandas = pytest.importorskip("pandas")
    claims = pandas.DataFrame({"claim": [MILL, None], "sources": [[MILL], []]})
    frame = pandas.DataFrame(v.to_dict() for v in kbkit.verify(claims, options=ECHO))
    assert list(claims.join(frame[["label"]])["label"]) == ["SUPPORTED", "NOT_ENOUGH_INFO"]
