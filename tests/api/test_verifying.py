import csv
import json

import pytest
from safetensors.numpy import load_file, save_file

import kbkit
from kbkit.errors import ModelError, OptionError
from kbkit.evidence.options import DEFAULT_NLI, CheckOptions
from kbkit.models.checkpoint import locate
from kbkit.models.runner import Runner
from kbkit.records import Flag, Label, Reason, Stance
from tests.verification.corpora import demo_kbs, flags, kb_of, run, run_json

TRUE, FALSE = "An octopus has three hearts.", "The Panama Canal opened in 1850."
OFF_TOPIC = "The largest bitcoin exchange is in Tokyo."
BRIDGE = "The Alder Bridge opened in 1932."


@pytest.fixture(scope="module")
def kbs(tmp_path_factory):
    return demo_kbs(tmp_path_factory.mktemp("kbs"))


def verify(claim, kbs, **options):
    (verdict,) = kbkit.verify([claim], kbs, options=CheckOptions(**options))
    return verdict


def test_verdicts_come_in_order_with_verbatim_evidence(kbs, tmp_path):
    (claims := tmp_path / "claims.txt").write_text("\n".join([TRUE, FALSE, OFF_TOPIC, "It is."]))
    lines = run_json("verify", claims, "--kb", kbs[0])
    assert [(line["id"], line["label"], line["reason"], line["review"]) for line in lines] == [
        ("1", "SUPPORTED", None, False),
        ("2", "REFUTED", None, False),
        ("3", "NOT_ENOUGH_INFO", "nothing relevant", False),
        ("4", "NOT_ENOUGH_INFO", "no hits", False),
    ]
    for line in lines:
        assert sum(line["probabilities"].values()) == pytest.approx(1, abs=1e-4)
        assert max(line["probabilities"], key=line["probabilities"].get) == line["label"]
        for found in line["evidence"]:
            text = kbkit.open(kbs[0])[found["id"]].text
            assert text[found["start"] : found["end"]] == found["text"]
    best = lines[0]["evidence"][0]
    assert (best["kb"], best["stance"]) == ("encyclopaedia", "SUPPORTS")
    assert best["before"].endswith("eight arms.")
    assert best["after"].startswith("Many species")


def test_evidence_on_the_topic_that_settles_nothing_is_undecided(kbs):
    verdict = verify("Jane Austen enjoyed playing cards.", kbs[0])
    assert (verdict.label, verdict.reason) == (Label.NOT_ENOUGH_INFO, Reason.UNDECIDED)


def test_irrelevant_sentences_never_reach_the_verifier(kbs, monkeypatch):
    read, original = [], Runner.run

    def spy(runner, pairs):
        read.extend(pairs if runner.checkpoint.name == DEFAULT_NLI else [])
        return original(runner, pairs)

    monkeypatch.setattr(Runner, "run", spy)
    assert verify(OFF_TOPIC, kbs[0]).evidence == read == []
    assert verify(OFF_TOPIC, kbs[0], pipeline="paper").evidence != []
    assert read != []


@pytest.mark.parametrize("binary", [False, True])
def test_a_quotation_of_the_claim_is_marked_and_is_no_support(tmp_path, binary):
    article = {
        "title": "Mayor: the Alder Bridge opened in 1932",
        "text": f"“{BRIDGE[:-1]},” Lee said.",
    }
    verdict = verify(BRIDGE, kb_of(tmp_path / "kb", article), binary=binary)
    assert verdict.evidence[0].stance is Stance.QUOTES
    assert verdict.reason is Reason.UNDECIDED
    assert Flag.NO_EVIDENCE in verdict.flags if binary else verdict.label is Label.NOT_ENOUGH_INFO


def test_quotations_do_not_crowd_out_the_facts(tmp_path):
    echoes = [f"Speaker {n} claimed that the Alder Bridge opened in 1932." for n in range(7)]
    kb = kb_of(tmp_path / "kb", *echoes, "The Alder Bridge did not open until 1958.")
    assert verify(BRIDGE, kb).label is Label.REFUTED


def test_sentences_that_disagree_are_marked_for_review(tmp_path):
    verdict = verify(BRIDGE, kb_of(tmp_path / "kb", BRIDGE, "The Alder Bridge opened in 1958."))
    assert verdict.review
    assert Flag.SENTENCES_DISAGREE in verdict.flags


@pytest.mark.parametrize("select", ["best", "all", "per-claim"])
def test_knowledge_bases_that_disagree_are_marked_for_review(tmp_path, select):
    kbs = kb_of(tmp_path / "a", BRIDGE), kb_of(tmp_path / "b", "The Alder Bridge opened in 1958.")
    verdict = verify(BRIDGE, kbs, select=select)
    assert Flag.KBS_DISAGREE in verdict.flags
    assert {found.kb for found in verdict.evidence} == {"a", "b"}


@pytest.mark.parametrize(
    ("select", "last"), [("best", None), ("all", "news"), ("per-claim", "news")]
)
def test_select_chooses_where_evidence_comes_from(kbs, select, last):
    claims = [TRUE] * 9 + ["Argentina won the 2022 World Cup."]
    verdicts = kbkit.verify(claims, kbs, options=CheckOptions(select=select))
    assert verdicts[0].evidence[0].kb == "encyclopaedia"
    assert next((found.kb for found in verdicts[-1].evidence), None) == last


def test_a_union_names_the_member_that_evidence_is_from(kbs, tmp_path):
    union = kbkit.union(tmp_path / "both", kbs)
    assert verify("Smoking causes lung cancer.", union).evidence[0].kb == "abstracts"


@pytest.mark.parametrize("pipeline", ["default", "paper"])
def test_binary_forces_an_answer_and_marks_a_guess(kbs, pipeline):
    guess, known = (verify(c, kbs[0], binary=True, pipeline=pipeline) for c in (OFF_TOPIC, FALSE))
    assert guess.label is not Label.NOT_ENOUGH_INFO
    assert (guess.review, guess.reason) == (True, Reason.NOTHING_RELEVANT)
    assert (known.label, known.reason) == (Label.REFUTED, None)


def test_a_claim_too_long_for_the_model_is_flagged(kbs):
    assert Flag.CLAIM_CUT in verify(f"{TRUE} " * 60, kbs[0]).flags


def test_before_may_name_a_column_of_the_claims(kbs):
    claims = [{"claim": "Argentina won the 2022 World Cup.", "on": y} for y in ("2021", "2023")]
    early, late = kbkit.verify(claims, kbs[2], options=CheckOptions(before="on"))
    assert (early.evidence, late.label) == ([], Label.SUPPORTED)


def relabelled(folder, labels):
    source = locate(DEFAULT_NLI)
    for name in ("model.safetensors", "tokenizer.json"):
        (folder / name).symlink_to(source.folder / name)
    (folder / "config.json").write_text(
        json.dumps(source.config | {"id2label": dict(enumerate(labels))})
    )
    return str(folder)


def test_labels_are_mapped_by_name(kbs, tmp_path):
    model = relabelled(tmp_path, ["CONTRADICTION", "Neutral", "entailment"])
    assert verify(TRUE, kbs[0], nli_model=model).label is Label.REFUTED


def test_anonymous_labels_are_refused_unless_their_order_is_given(kbs, tmp_path):
    model = relabelled(tmp_path, ["LABEL_0", "LABEL_1", "LABEL_2"])
    with pytest.raises(ModelError, match="--nli-labels"):
        verify(TRUE, kbs[0], nli_model=model)
    order = ("entailment", "neutral", "contradiction")
    assert verify(TRUE, kbs[0], nli_model=model, nli_labels=order).label is Label.SUPPORTED


def test_verdicts_stream_and_a_rerun_repeats_no_model_work(kbs, monkeypatch):
    claims = [TRUE] * 32 + ["Lake Baikal is in Siberia."]
    stream = kbkit.iter_verdicts(claims, kbs[0])
    first = next(stream)
    stream.close()
    monkeypatch.setattr(Runner, "_compute", lambda *arguments: pytest.fail("not from the cache"))
    assert next(kbkit.iter_verdicts(claims, kbs[0])) == first


def test_a_corrected_csv_report_feeds_evaluate(kbs, tmp_path):
    claims, report = tmp_path / "claims.csv", tmp_path / "verdicts.csv"
    claims.write_text(f"Desk,Statement,Votes\n=sea,{TRUE},-5\nworld,{FALSE},007\n")
    run("verify", claims, "--kb", kbs[0], "--report", report)
    header, first, second = csv.reader(report.read_text("utf-8-sig").splitlines(keepends=True))
    assert header[:4] == ["Desk", "Statement", "Votes", "verdict"]
    assert first[:4] == ["'=sea", TRUE, "-5", "SUPPORTED"]
    assert second[:4] == ["world", FALSE, "007", "REFUTED"]
    report.write_text(report.read_text("utf-8").replace("REFUTED", "supported"), "utf-8")
    assert kbkit.evaluate(report, kbs[0]).cells[0].accuracy == 0.5


def test_a_report_never_overwrites_the_claims(kbs, tmp_path):
    (claims := tmp_path / "claims.csv").write_text(f"claim\n{TRUE}\n")
    with pytest.raises(OptionError, match="overwrite"):
        kbkit.verify(claims, kbs, report=claims)


def test_the_terminal_shows_the_quotation_with_its_date(kbs):
    shown = run("verify", "--claim", "Argentina won the 2022 World Cup.", *flags(kbs)).stdout
    assert shown.startswith("SUPPORTED")
    assert "beating France on penalties" in shown
    assert "2022-12-18" in shown


def test_it_takes_a_file_or_a_claim_but_not_both(kbs):
    run("verify", "--kb", kbs[0], status=2)
    run("verify", "claims.txt", "--claim", TRUE, "--kb", kbs[0], status=2)


def test_a_model_of_two_classes_supports_but_never_refutes_and_says_so(kbs, tmp_path):
    model = relabelled(tmp_path, ["entailment", "not_entailment"])
    weights = load_file(file := tmp_path / "model.safetensors")
    file.unlink()  # It is a link to the default model's.
    head = {name: weights[name][[0, 2]] for name in ("classifier.weight", "classifier.bias")}
    save_file(weights | head, file)
    true, false = (verify(claim, kbs[0], nli_model=model) for claim in (TRUE, FALSE))
    assert (true.label, false.label) == (Label.SUPPORTED, Label.NOT_ENOUGH_INFO)
    assert false.probabilities[Label.REFUTED] == 0
    assert false.caveats == [kbkit.Caveat.UNCALIBRATED, kbkit.Caveat.CANNOT_REFUTE]
    assert verify(TRUE, kbs[0]).caveats == []
    with pytest.raises(OptionError, match="two classes"):
        verify(TRUE, kbs[0], nli_model=model, binary=True)


def test_vectors_are_used_where_there_are_any(tmp_path):
    filler = [{"text": f"Barley grows in field {n}."} for n in range(45)]
    rows = [{"text": "Physicians recommend daily exercise."}, *filler]
    kb, claim = kbkit.build(tmp_path / "kb", rows, dense=True), "Doctors advise working out."
    assert verify(claim, kb, retriever="bm25").reason is Reason.NO_HITS
    assert verify(claim, kb).reason is not Reason.NO_HITS
