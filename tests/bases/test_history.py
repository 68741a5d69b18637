"""Whatever was done to a knowledge base, it equals a fresh build of the same documents."""

import shutil
import tempfile
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

import kbkit
from tests.corpora import VOCABULARY, article, results

QUERIES = [" ".join(VOCABULARY[start::40]) for start in range(4)]
modes = st.sampled_from(["safe", "fuzzy", "exact", "none"])
endings = st.sampled_from(["", " It rose.", " It fell.", " It rose. It fell.", f" {article(9, 2)}"])
contents = st.tuples(st.sampled_from(["", "", "Tide"]), st.integers(0, 2), endings)
batches = st.lists(contents, min_size=1, max_size=4)


class History(RuleBasedStateMachine):
    @initialize(mode=modes, first=batches, others=st.sampled_from([0, 70]))
    def build(self, mode, first, others):
        self.folder = Path(tempfile.mkdtemp())
        self.mode, self.made, self.documents = mode, 0, {}
        self.kb = self.folder / "kb"
        # Among many other documents, `add` looks for neighbours instead of grouping everything.
        bystanders = [kbkit.Document(f"other{n}", "", article(100 + n, 1)) for n in range(others)]
        self.documents |= {each.id: each for each in bystanders}
        kbkit.build(self.kb, bystanders + self.new(first), dedup=mode)

    def new(self, batch):
        made = []
        for title, body, ending in batch:
            self.made += 1
            made.append(kbkit.Document(f"d{self.made}", title, article(body, 12) + ending))
        self.documents |= {each.id: each for each in made}
        return made

    def own_ids(self):
        return [name for name in self.documents if name.startswith("d")]

    @rule(batch=batches)
    def add(self, batch):
        kbkit.add(self.kb, self.new(batch))

    @precondition(own_ids)
    @rule(data=st.data())
    def remove(self, data):
        name = data.draw(st.sampled_from(self.own_ids()))
        del self.documents[name]
        kbkit.remove(self.kb, name)

    @precondition(own_ids)
    @rule(data=st.data(), body=st.integers(0, 2))
    def replace(self, data, body):
        name = data.draw(st.sampled_from(self.own_ids()))
        document = kbkit.Document(name, "", article(body, 12))
        if self.documents[name] != document:
            del self.documents[name]
            self.documents[name] = document
        kbkit.add(self.kb, [document], replace=True)

    @rule(shards=st.integers(1, 5))
    def shard(self, shards):
        kbkit.shard(self.kb, shards)

    @rule()
    def compact(self):
        assert kbkit.compact(self.kb).info().removed == 0

    @rule(mode=modes)
    def dedup(self, mode):
        self.mode = mode
        kbkit.dedup(self.kb, mode=mode)

    @rule(batch=batches)
    def union(self, batch):
        other = kbkit.build(self.folder / f"other{self.made}", self.new(batch))
        merged = self.folder / f"merged{self.made}"
        kbkit.union(merged, [self.kb, other], merge=True, dedup=self.mode)
        self.kb = merged

    @invariant()
    def equals_a_fresh_build(self):
        kb = kbkit.open(self.kb)
        kbkit.check(kb)
        if not self.documents:
            assert (len(kb), list(kb), kb.search(QUERIES[0])) == (0, [], [])
            return
        fresh = kbkit.build(
            self.folder / "fresh", self.documents.values(), dedup=self.mode, force=True
        )
        assert list(kb) == list(fresh)
        assert results(kb, QUERIES) == results(fresh, QUERIES)
        mine, theirs = (
            [(each.id, each.survivor, each.matched, each.similarity) for each in kbkit.ledger(base)]
            for base in (kb, fresh)
        )
        assert mine == theirs

    def teardown(self):
        if hasattr(self, "folder"):
            shutil.rmtree(self.folder)


TestHistory = History.TestCase
TestHistory.settings = settings(max_examples=25, stateful_step_count=14)
