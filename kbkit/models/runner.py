"""Pairs of texts through a classifier: each distinct pair once, and never again while cached."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import msgspec
import numpy as np
import xxhash
from numpy.typing import NDArray

from kbkit.errors import ModelError
from kbkit.models.cache import OutputCache
from kbkit.models.checkpoint import Checkpoint, blaming
from kbkit.models.tokenizer import load_tokenizer, token_limit
from kbkit.progress import Advance

if TYPE_CHECKING:
    from tokenizers import Encoding

    from kbkit.models.batches import Network

type Pair = tuple[str, str]
type Text = Pair | str
type Rows = tuple[list[int], NDArray[np.void]]
"""Some of the pairs by their places, with their outputs as the cache holds them."""


@dataclass(frozen=True, slots=True)
class RunOptions:
    """`device` is a torch device name; by default the best one is used."""

    max_tokens: int = 512
    keep_vectors: bool = False
    device: str | None = None
    float32: bool = False


@dataclass(frozen=True, slots=True)
class Outputs:
    """A row for each pair."""

    logits: NDArray[np.float32]
    cut: NDArray[np.bool_]
    """Whether the first text, and whether the second, lost its end to the token limit."""
    vectors: NDArray[np.float16]
    """The last layer's first token. It has no columns unless `keep_vectors` is set."""


class Runner:
    """Loads torch and the weights only when it meets a pair that the cache does not have."""

    def __init__(self, checkpoint: Checkpoint, options: RunOptions, width: int = 0) -> None:
        """`width` is that of the vectors kept, if it is not the model's own."""
        self.checkpoint = checkpoint
        self._options = options
        self._limit = token_limit(checkpoint, options.max_tokens)
        self._cache = OutputCache()
        width = (width or checkpoint.width) if options.keep_vectors else 0
        self._row = np.dtype(
            [
                ("logits", "<f4", (len(checkpoint.labels),)),
                ("cut", "?", (2,)),
                ("vector", "<f2", (width,)),
            ]
        )
        self._settings: tuple[object, ...] = (
            checkpoint.revision,
            self._limit,
            options.float32,
            width,
        )

    def run(self, pairs: Sequence[Text], advance: Advance = lambda steps: None) -> Outputs:
        keys = [xxhash.xxh3_128_digest(msgspec.msgpack.encode((self._settings, p))) for p in pairs]
        distinct = dict(zip(keys, pairs, strict=True))
        rows = self._cache.get(list(distinct))
        missing = [key for key in distinct if key not in rows]
        advance(len(keys) - len(missing))
        wanted = [distinct[key] for key in missing]
        for places, computed in self._compute(wanted, advance) if wanted else ():
            fresh = {missing[at]: row.tobytes() for at, row in zip(places, computed, strict=True)}
            self._cache.put(fresh)
            rows |= fresh
        table = np.frombuffer(b"".join(rows[key] for key in keys), self._row)
        return Outputs(table["logits"].copy(), table["cut"].copy(), table["vector"].copy())

    def _compute(self, pairs: list[Text], advance: Advance) -> Iterator[Rows]:
        cut, labels = np.zeros((len(pairs), 2), np.bool_), len(self.checkpoint.labels)

        def tokenise(places: list[int]) -> list[Encoding]:
            tokenizer = load_tokenizer(self.checkpoint, self._limit)
            texts = tokenizer.encode_batch_fast([pairs[place] for place in places])
            for place, text in zip(places, texts, strict=True):
                if len(text) == self._limit:
                    cut[place] = self._cut_sides(pairs[place], text)
            return texts

        with blaming(self.checkpoint):
            for places, rows in self._network().run(list(map(size_of, pairs)), tokenise, advance):
                table = np.zeros(len(places), self._row)
                table["logits"], table["cut"] = rows[:, :labels], cut[places]
                if self._options.keep_vectors:
                    table["vector"] = rows[:, labels:]
                if not np.isfinite(table["logits"]).all():
                    name = self.checkpoint.name
                    raise ModelError(f"the model {name} gave scores that are not numbers")
                yield places, table

    def _cut_sides(self, pair: Text, text: Encoding) -> list[bool]:
        if isinstance(pair, str):
            return [bool(text.overflowing), False]
        tokenizer = load_tokenizer(self.checkpoint, self._limit)
        alone = tokenizer.encode_batch_fast(list(pair), add_special_tokens=False)
        return [text.sequence_ids.count(side) < len(alone[side]) for side in (0, 1)]

    def _network(self) -> Network:
        from kbkit.models.devices import placement
        from kbkit.models.networks import classifying

        options = self._options
        return classifying(self.checkpoint, *placement(options.device, float32=options.float32))


def size_of(text: Text) -> int:
    return len(text) if isinstance(text, str) else len(text[0]) + len(text[1])
