"""After any history of changes, a knowledge base holds what a dict of sets says that it should.

Sources share ids, texts and whole records. KBKIT_TEST_HISTORIES sets the number of histories.
"""

import json
import os
import re
import shutil
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

import kbkit
from kbkit.text.chunking import chunk_texts
from tests.corpora import article, exhaustive_scores

TEXTS = [f"Tide {article(seed, 2)} Tide {article(seed + 9, 1)}" for seed in range(4)]
TABLES = ["north/a.jsonl", "north/b.jsonl", "north/sub/a.jsonl", "south/a.jsonl"]
NOTES = ["north/n.txt", "north/sub/n.txt", "south/n.txt"]
SCOPES = ["north", "south", "north/sub", "north/*.jsonl", *TABLES, *NOTES]
FILTERS = [(None, None), ("Wire", None), ("Post", None), (None, "2021"), ("Post", "2023")]


class Row(NamedTuple):
    id: str
    text: str
    outlet: str | None = None
    date: str | None = None

    def record(self):
        return {name: value for name, value in self._asdict().items() if value}


texts = st.sampled_from(TEXTS)
rows = st.builds(
    Row,
    st.sampled_from(["1", "2", "é"]),
    texts,
    st.sampled_from(["Wire", "Wire", "Post"]),
    st.sampled_from([None, "2020-05-01", "2022-05-01"]),
)
tables = st.lists(rows, min_size=1, max_size=3)


def asked_id(id):
    """The id in the source. A note's depends on the folder that it was first read from."""
    return re.sub(r"^sub/|(~\d+)*(#\d+)?$", "", id)


class Model(RuleBasedStateMachine):
    @initialize(
        chunk=st.sampled_from([None, None, 26]),
        dedup=st.sampled_from(["safe", "exact", "none"]),
        first=st.dictionaries(st.sampled_from(TABLES), tables, min_size=2),
        note=texts,
    )
    def build(self, chunk, dedup, first, note):
        self.folder, self.chunk, self.dedup = Path(tempfile.mkdtemp()), chunk, dedup
        self.kb, self.merges = self.folder / "kb", 0
        self.disk, self.held = {}, defaultdict(set)
        for name, table in first.items():
            self.write_table(name, table)
        self.write_note("north/n.txt", note)
        kbkit.build(self.kb, self.folder / "north", chunk=chunk, dedup=dedup, workers=1)
        self.held |= {name: set(self.disk[name]) for name in self.within("north", self.disk)}

    def write(self, name, content, table):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(content)
        self.disk[name] = table

    def within(self, scope, names):
        return [n for n in names if Path(n).full_match(scope) or n.startswith(f"{scope}/")]

    def scope(self, data):
        return data.draw(st.sampled_from([s for s in SCOPES if self.within(s, self.disk)]))

    @rule(name=st.sampled_from(TABLES), table=tables)
    def write_table(self, name, table):
        self.write(name, "".join(json.dumps(row.record()) + "\n" for row in table), table)

    @rule(name=st.sampled_from(NOTES), text=texts)
    def write_note(self, name, text):
        self.write(name, text, [Row("n.txt", text)])

    @precondition(lambda self: len(self.disk) > 1)
    @rule(data=st.data())
    def delete(self, data):
        name = data.draw(st.sampled_from(sorted(self.disk)))
        (self.folder / name).unlink()
        del self.disk[name]

    @rule(data=st.data(), name=st.sampled_from(TABLES), table=tables)
    def edit_and_sync(self, data, name, table):
        self.write_table(name, table)
        self.sync(data)

    @rule(data=st.data())
    def sync(self, data):
        source = self.folder / (scope := self.scope(data))
        planned = kbkit.sync(self.kb, source, dry_run=True, workers=1)
        done = kbkit.sync(self.kb, source, workers=1)
        assert done.to_dict().items() <= planned.to_dict().items()
        for name in self.within(scope, [*self.held, *self.disk]):
            self.held[name] = set(self.disk.get(name, ()))
        version, again = kbkit.open(self.kb).version, kbkit.sync(self.kb, source, workers=1)
        assert (again.added, again.changed, again.removed) == (0, 0, 0)
        assert kbkit.open(self.kb).version == version

    @rule(data=st.data())
    def add(self, data):
        kbkit.add(self.kb, self.folder / (scope := self.scope(data)), workers=1)
        for name in self.within(scope, self.disk):
            self.held[name] |= set(self.disk[name])

    @rule(data=st.data(), text=texts)
    def edit_and_replace(self, data, text):
        """A file's new version of a record of its own replaces that, and no other file's."""
        own = [
            (name, row)
            for name, table in sorted(self.disk.items())
            if set(table) == self.held[name] and len({row.id for row in table}) == len(table)
            for row in table
            if sum(row in held for held in self.held.values()) == 1
        ]
        if own:
            name, old = data.draw(st.sampled_from(own))
            table = [row._replace(text=text) if row == old else row for row in self.disk[name]]
            self.write_table(name, table) if name in TABLES else self.write_note(name, text)
            kbkit.add(self.kb, self.folder / name, replace=True, workers=1)
            self.held[name] = set(table)

    @rule(table=tables, mirror=st.booleans())
    def give(self, table, mirror):
        (kbkit.sync if mirror else kbkit.add)(self.kb, map(Row.record, table), workers=1)
        self.held["given"] = set(table) if mirror else self.held["given"] | set(table)

    @rule(id=st.sampled_from(["1", "2", "é", "n.txt"]))
    def remove(self, id):
        found = [each.id for each in self.stored() if asked_id(each.id) == id]
        kbkit.remove(self.kb, [name.partition("#")[0] for name in found])
        for name, held in self.held.items():
            self.held[name] = {row for row in held if row.id != id}

    @rule()
    def compact(self):
        assert kbkit.compact(self.kb, workers=1).info().removed == 0

    @rule(shards=st.integers(1, 4))
    def shard(self, shards):
        kbkit.shard(self.kb, shards, workers=1)

    @rule(data=st.data())
    def merge(self, data):
        self.merges += 1
        other, merged = (self.folder / f"{n}{self.merges}" / "kb" for n in ("other", "merged"))
        kbkit.build(other, self.folder / (scope := self.scope(data)), chunk=self.chunk, workers=1)
        kbkit.union(merged, [self.kb, other], merge=True, dedup=self.dedup, workers=1)
        self.kb, self.held[f"given before merge {self.merges}"] = (
            merged,
            self.held.pop("given", set()),
        )
        for name in self.within(scope, self.disk):
            self.held[name] |= set(self.disk[name])

    def stored(self):
        hidden = [each for each in kbkit.ledger(self.kb) if each.status == "hidden"]
        return [*kbkit.open(self.kb), *hidden]

    def expected(self):
        return {
            row._replace(text=text)
            for held in self.held.values()
            for row in held
            for text in (chunk_texts(row.text, self.chunk) if self.chunk else [row.text])
        }

    @invariant()
    def holds_what_the_model_holds(self):
        kbkit.check(self.kb)
        found = [(asked_id(d.id), d.text, *map(d.meta.get, Row._fields[2:])) for d in self.stored()]
        assert set(found) == self.expected()
        kb = kbkit.open(self.kb)
        assert all(kb[each.id] == each for each in kb)
        assert len({each.id for each in kb}) == len(kb)

    @invariant()
    def finds_each_text_by_any_of_its_copies(self):
        kb, query = kbkit.open(self.kb), " ".join(TEXTS)
        scores = exhaustive_scores(list(kb), query) if len(kb) else {}
        by_text = {each.text: scores[each.id] for each in kb}
        for outlet, before in FILTERS:
            hits = kb.search(query, 500, where=outlet and {"outlet": outlet}, before=before)
            passing = {
                (row.text, row.outlet, row.date)
                for row in self.expected()
                if outlet in (None, row.outlet) and (not before or (row.date or "9") < before)
            }
            assert {hit.text for hit in hits} == {text for text, *_ in passing}
            assert {(h.text, h.meta.get("outlet"), h.meta.get("date")) for h in hits} <= passing
            assert [hit.score for hit in hits] == pytest.approx(
                [by_text[h.text] for h in hits], 1e-4
            )
            assert self.dedup == "none" or len(hits) == len({hit.text for hit in hits})

    def teardown(self):
        if hasattr(self, "folder"):
            shutil.rmtree(self.folder)


TestModel = Model.TestCase
TestModel.settings = settings(
    max_examples=int(os.environ.get("KBKIT_TEST_HISTORIES", "12")), stateful_step_count=20
)
