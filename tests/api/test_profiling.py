import json
import shutil

import pytest
import torch
import transformers

import kbkit
from kbkit.errors import ModelError, OptionError
from kbkit.evidence.finder import EvidenceFinder
from kbkit.evidence.options import DEFAULT_NLI, DEFAULT_SCORER, CheckOptions
from kbkit.evidence.queries import queries
from tests.verification.corpora import DEMO, demo_kbs, flags, kb_of, run, run_json

CLAIMS = DEMO / "claims.csv"


@pytest.fixture(scope="module")
def kbs(tmp_path_factory):
    return demo_kbs(tmp_path_factory.mktemp("kbs"))


def test_the_command_ranks_best_first(kbs):
    (result,) = run_json("profile", CLAIMS, *flags(reversed(kbs)))
    assert (result["claims"], result["recommended"]) == (30, ["encyclopaedia"])
    assert [kb["name"] for kb in result["kbs"]] == ["encyclopaedia", "abstracts", "news"]
    for kb in result["kbs"]:
        assert kb["fit_interval"][0] <= kb["fit"] <= kb["fit_interval"][1]
        assert 0 < kb["only_here"] <= kb["coverage"] < 1
    assert result["union"]["worthwhile"]


def test_gaps_name_the_missing_topics(kbs):
    gaps = kbkit.profile(CLAIMS, kbs).gaps
    assert [(gap.terms[0], gap.claims) for gap in gaps] == [("bitcoin", 3), ("chess", 2)]


def test_it_says_plainly_when_nothing_fits(kbs):
    assert kbkit.profile(CLAIMS, kbs[2]).recommended == []
    assert "No knowledge base fits" in run("profile", CLAIMS, "--kb", kbs[2]).stdout


def test_a_copy_is_a_tie_and_adds_nothing(kbs, tmp_path):
    result = kbkit.profile(CLAIMS, [kbs[0], shutil.copytree(kbs[0], tmp_path / "copy")])
    assert result.recommended == ["encyclopaedia", "copy"]
    assert result.kbs[1].tied
    assert not result.union.worthwhile


def test_sampling_stops_early_unless_told_not_to(kbs, tmp_path):
    claims = ["An octopus has three hearts.", "Venus has no moons.", "Penguins can fly."] * 100
    sampled = kbkit.profile(claims, kbs)
    assert (sampled.claims, sampled.claims_total) == (64, 300)
    assert sampled == kbkit.profile(claims, kbs)
    assert kbkit.profile(claims, kbs, exhaustive=True).claims == 300
    kbkit.profile(claims, kbs, report=tmp_path / "fit.json")
    assert len(json.loads((tmp_path / "fit.json").read_text())["entries"]) == 300


def test_a_claim_of_stop_words_stays_in_the_denominator(kbs):
    (kb,) = kbkit.profile(["An octopus has three hearts.", "It is that."], kbs[0]).kbs
    assert (kb.coverage, kb.fit) == (0.5, pytest.approx(0.5, abs=0.01))


def test_a_long_document_gets_no_larger_budget(tmp_path):
    kb = kbkit.open(kb_of(tmp_path / "kb", " ".join(f"Whale {n} dives." for n in range(200))))

    def budget(options):
        asked = queries([kbkit.Claim("1", "Whales dive.")], options)
        return len(EvidenceFinder(options).candidates(asked, kb)[0])

    assert (budget(CheckOptions()), budget(CheckOptions(pipeline="paper"))) == (12, 200)


def test_a_claim_that_is_cut_is_named(kbs):
    assert kbkit.profile(["Whales dive.", "Whales dive deep. " * 200], kbs[0]).claims_cut == ["2"]


def test_a_scorer_with_two_outputs_gives_the_same_fit(kbs, tmp_path):
    model = transformers.AutoModelForSequenceClassification.from_pretrained(DEFAULT_SCORER)
    one, model.classifier = model.classifier, torch.nn.Linear(384, 2)
    model.classifier.load_state_dict(
        {n: torch.cat([-w, w]) / 2 for n, w in one.state_dict().items()}
    )
    model.config.num_labels = 2
    model.save_pretrained(tmp_path)
    transformers.AutoTokenizer.from_pretrained(DEFAULT_SCORER).save_pretrained(tmp_path)
    two = kbkit.profile(CLAIMS, kbs[1], options=CheckOptions(scorer=str(tmp_path)))
    assert two.kbs[0].fit == pytest.approx(kbkit.profile(CLAIMS, kbs[1]).kbs[0].fit, abs=0.005)


def test_an_nli_model_is_no_scorer(kbs):
    with pytest.raises(ModelError, match="3 outputs"):
        kbkit.profile(CLAIMS, kbs, options=CheckOptions(scorer=DEFAULT_NLI))


def test_two_folders_with_one_name_are_refused(kbs, tmp_path):
    with pytest.raises(OptionError, match="one name"):
        kbkit.profile(CLAIMS, [kbs[2], kb_of(tmp_path / "news", "Other news.")])


def test_bad_input_gets_one_message(kbs, tmp_path):
    (empty := tmp_path / "empty.txt").touch()
    for arguments, cause in [
        ((empty, "--kb", kbs[0]), "empty"),
        ((CLAIMS, "--kb", tmp_path), "knowledge base"),
        ((CLAIMS, "--kb", kbs[0], "--scorer", tmp_path / "absent"), "model"),
    ]:
        (message,) = run("profile", *arguments, status=1).stderr.splitlines()
        assert cause in message
    assert ".html" in run("profile", CLAIMS, "--kb", kbs[0], "--report", "fit.pdf", status=2).stderr


def test_a_graph_is_ranked_with_its_reach(kbs, tmp_path):
    edges = tmp_path / "edges.csv"
    edges.write_text("head,relation,tail\nwhale,IsA,mammal\nfish,CapableOf,swim\n")
    graph = kbkit.build(tmp_path / "graph", edges, workers=1)
    claims = ["A whale is a mammal.", "Whales are large.", "Chess is old.", "Venus is hot."]
    result = {kb.name: kb for kb in kbkit.profile(claims, [graph, kbs[2]]).kbs}
    assert (result["graph"].linked, result["graph"].connected) == (0.5, 0.25)
    assert result["graph"].coverage >= 0.25
    assert result["news"].linked is None
