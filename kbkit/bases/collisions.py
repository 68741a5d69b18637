"""New records that share an id with others, found from the shards' columns without reading text."""

import numpy as np
from numpy.typing import NDArray

from kbkit.bases.draft import Draft
from kbkit.store.arrays import ranges, release
from kbkit.store.corpus import Corpus, Positions
from kbkit.store.ids import canonical, lookup_keys
from kbkit.store.shard import Shard, State
from kbkit.store.shard_writer import Action
from kbkit.text.keys import keys_of

type Keys = NDArray[np.uint64]


def colliding(draft: Draft, first_new: int) -> Positions:
    """The rows, old and new, whose id a new record shares with another or orders deleted."""
    corpus = draft.corpus
    old = Corpus([shard for shard, span in corpus if span.start < first_new])
    starting, orders, forms = [], [], [np.zeros((0, 2), np.uint64)]
    for shard in corpus.shards[len(old.shards) :]:
        keys, actions = _keys_by_row(shard), shard.arrays["actions"]
        starting.append(keys[actions != Action.CONTINUE])
        orders.append(keys[actions == Action.DELETE])
        forms.append(shard.arrays.get("decomposed_keys", forms[0]))
        release(actions)
    new, both_forms = np.concatenate(starting), np.concatenate(forms)
    starting.clear()
    new.sort()
    shared = [new[1:][new[1:] == new[:-1]], *orders]
    for shard in old.shards:
        keys = shard.arrays["id_keys"]
        shared.append(new[among(new, keys)] if len(new) < len(keys) else keys[among(keys, new)])
        shared.append(both_forms[among(both_forms[:, 1], keys)].ravel())  # As format 1 has them.
    names = _name_keys(draft.ledger.renames)
    wanted = among(names, new)
    renamed = np.array(list(draft.ledger.renames), np.int64)
    stored = corpus.with_ids(np.unique(np.concatenate([*shared, names[wanted]])))
    positions = np.union1d(stored, renamed[wanted | (renamed >= first_new)])
    return positions.compress(draft.states[positions] != State.REMOVED)


def repeats(draft: Draft, positions: Positions, first_new: int) -> tuple[Positions, Positions]:
    """New rows, and beside each the old one that it repeats, for each id that has just the two."""
    corpus = draft.corpus
    if not len(positions) or positions[0] >= first_new:
        return positions[:0], positions[:0]
    keys, actions = stored_keys(corpus, positions), corpus.column("actions", positions)
    is_first = (actions != Action.CONTINUE) | np.append(True, keys[1:] != keys[:-1])
    starts, records = np.flatnonzero(is_first), is_first.cumsum() - 1
    sizes = np.diff(starts, append=len(positions))
    # A record's content is a sum over its passages, each weighted by its place.
    places = (np.arange(len(positions)) - starts[records]).astype(np.uint64)
    rows = np.column_stack([corpus.column(name, positions) for name in ("digests", "meta_keys")])
    contents = np.add.reduceat(rows * (2 * places[:, None] + 1), starts)

    order = keys[starts].argsort(kind="stable")
    _, firsts, counts = np.unique(keys[starts][order], return_index=True, return_counts=True)
    old, new = order[firsts[counts == 2]], order[firsts[counts == 2] + 1]
    same = (contents[old] == contents[new]).all(axis=1) & (sizes[old] == sizes[new])
    same &= (positions[starts[old]] < first_new) & (positions[starts[new]] >= first_new)
    same &= actions[starts[new]] != Action.DELETE
    same &= ~np.isin(positions[starts[old]], list(draft.ledger.renames))
    same &= ~np.isin(keys[starts[old]], _name_keys(draft.ledger.renames))
    old, new = old[same], new[same]
    repeating = positions[ranges(starts[new], starts[new] + sizes[new])]
    order = repeating.argsort()
    return repeating[order], positions[ranges(starts[old], starts[old] + sizes[old])][order]


def stored_keys(corpus: Corpus, positions: Positions) -> Keys:
    """The key of each row's stored id, which for a passage is its document's."""
    found = (_keys_by_row(shard)[rows] for shard, rows in corpus.locate(positions))
    return np.concatenate([np.zeros(0, np.uint64), *found])


def shown_keys(corpus: Corpus, positions: Positions, renames: dict[int, str]) -> Keys:
    """As `stored_keys`, for the ids that the documents go by."""
    keys, renamed = stored_keys(corpus, positions), np.array(list(renames), np.int64)
    chosen = np.isin(renamed, positions)
    keys[positions.searchsorted(renamed[chosen])] = _name_keys(renames)[chosen]
    return keys


def is_stored(id: str, ascending: Keys) -> bool:
    return bool(among(lookup_keys([id]), ascending).any())


def among(keys: Keys, ascending: Keys) -> NDArray[np.bool_]:
    if not len(ascending):
        return np.zeros(len(keys), bool)
    found: NDArray[np.bool_] = ascending.take(ascending.searchsorted(keys), mode="clip") == keys
    return found


def _name_keys(renames: dict[int, str]) -> Keys:
    return keys_of(map(canonical, renames.values()))


def _keys_by_row(shard: Shard) -> Keys:
    keys = np.empty(shard.entry.rows, np.uint64)
    keys[shard.arrays["id_rows"]] = shard.arrays["id_keys"]
    return keys
