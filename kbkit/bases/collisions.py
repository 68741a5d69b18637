"""New records that share an id with others, found from the shards' columns without reading text."""

import numpy as np
from numpy.typing import NDArray

from kbkit.bases.draft import Draft
from kbkit.store.arrays import release
from kbkit.store.corpus import Corpus, Positions
from kbkit.store.shard import Shard, State
from kbkit.store.shard_writer import Action
from kbkit.text.keys import keys_of

type Keys = NDArray[np.uint64]


def colliding(draft: Draft, first_new: int) -> Positions:
    """The rows, old and new, whose id a new record shares with another or orders deleted."""
    corpus = draft.corpus
    old = Corpus([shard for shard, span in corpus if span.start < first_new])
    starting, orders = [], []
    for shard in corpus.shards[len(old.shards) :]:
        keys, actions = _keys_by_row(shard), shard.arrays["actions"]
        starting.append(keys[actions != Action.CONTINUE])
        orders.append(keys[actions == Action.DELETE])
        release(actions)
    new = np.concatenate(starting)
    starting.clear()
    new.sort()
    clashing = [new[1:][new[1:] == new[:-1]], *orders]
    for shard in old.shards:
        keys = shard.arrays["id_keys"]
        clashing.append(new[among(new, keys)] if len(new) < len(keys) else keys[among(keys, new)])
    names = keys_of(draft.ledger.renames.values())
    wanted = among(names, new)
    renamed = np.array(list(draft.ledger.renames), np.int64)[wanted]
    stored = corpus.with_ids(np.unique(np.concatenate([*clashing, names[wanted]])))
    positions = np.union1d(stored, renamed)
    return positions.compress(draft.states[positions] != State.REMOVED)


def repeating(draft: Draft, positions: Positions, first_new: int) -> NDArray[np.bool_]:
    """Which colliding rows have an id whose new records all say just what its stored one says."""
    corpus = draft.corpus
    if not len(positions) or positions[0] >= first_new:
        return np.zeros(len(positions), bool)
    keys = np.concatenate([_keys_by_row(shard)[rows] for shard, rows in corpus.locate(positions)])
    actions = corpus.column("actions", positions)
    is_first = (actions != Action.CONTINUE) | np.append(True, keys[1:] != keys[:-1])
    starts, records = np.flatnonzero(is_first), is_first.cumsum() - 1
    # A record's content is a sum over its passages, each weighted by its place.
    places = (np.arange(len(positions)) - starts[records]).astype(np.uint64)
    rows = np.column_stack([corpus.column(name, positions) for name in ("digests", "meta_keys")])
    contents = np.add.reduceat(rows * (2 * places[:, None] + 1), starts)

    _, firsts, ids = np.unique(keys[starts], return_index=True, return_inverse=True)
    special = (contents != contents[firsts[ids]]).any(axis=1) | (actions[starts] == Action.DELETE)
    special |= positions[starts[firsts[ids]]] >= first_new
    special |= np.isin(positions[starts], list(draft.ledger.renames))
    special |= np.isin(keys[starts], keys_of(draft.ledger.renames.values()))
    found: NDArray[np.bool_] = np.bincount(ids, special)[ids[records]] == 0
    return found


def among(keys: Keys, ascending: Keys) -> NDArray[np.bool_]:
    if not len(ascending):
        return np.zeros(len(keys), bool)
    found: NDArray[np.bool_] = ascending.take(ascending.searchsorted(keys), mode="clip") == keys
    return found


def _keys_by_row(shard: Shard) -> Keys:
    keys = np.empty(shard.entry.rows, np.uint64)
    keys[shard.arrays["id_rows"]] = shard.arrays["id_keys"]
    return keys
