"""Pairs of texts through a classifier: each distinct pair once, and never again while cached."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import msgspec
import numpy as np
import xxhash
from numpy.typing import NDArray

from kbkit.errors import KbkitError, ModelError
from kbkit.models.cache import OutputCache
from kbkit.models.checkpoint import Checkpoint
from kbkit.models.tokenizer import load_tokenizer, token_limit
from kbkit.progress import Advance

if TYPE_CHECKING:
    from tokenizers import Encoding, Tokenizer

    from kbkit.models.network import Network

Pair = tuple[str, str]
Text = Pair | str

# Enough pairs to sort into batches with little padding, and few enough to lose little to Ctrl-C.
_PAIRS_A_COMMIT = 2048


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
        width = (width or checkpoint.config["hidden_size"]) if options.keep_vectors else 0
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
        for start in range(0, len(missing), _PAIRS_A_COMMIT):
            some = missing[start : start + _PAIRS_A_COMMIT]
            computed = self._compute([distinct[key] for key in some], advance)
            fresh = {key: row.tobytes() for key, row in zip(some, computed, strict=True)}
            self._cache.put(fresh)
            rows |= fresh
        table = np.frombuffer(b"".join(rows[key] for key in keys), self._row)
        return Outputs(table["logits"].copy(), table["cut"].copy(), table["vector"].copy())

    def _compute(self, pairs: list[Text], advance: Advance) -> NDArray[np.void]:
        table = np.zeros(len(pairs), self._row)
        with blaming(self.checkpoint):
            texts = self._tokenizer.encode_batch(pairs)
            for place, text in enumerate(texts):
                if len(text) == self._limit:
                    table["cut"][place] = self._cut_sides(pairs[place], text)
            for places, (logits, vectors) in self._network.run(texts):
                table["logits"][places] = logits
                if self._options.keep_vectors:
                    table["vector"][places] = vectors
                advance(len(places))
        if not np.isfinite(table["logits"]).all():
            raise ModelError(f"the model {self.checkpoint.name} gave scores that are not numbers")
        return table

    def _cut_sides(self, pair: Text, text: "Encoding") -> list[bool]:
        if isinstance(pair, str):
            return [bool(text.overflowing), False]
        alone = self._tokenizer.encode_batch(list(pair), add_special_tokens=False)
        return [text.sequence_ids.count(side) < len(alone[side]) for side in (0, 1)]

    @cached_property
    def _tokenizer(self) -> "Tokenizer":
        return load_tokenizer(self.checkpoint, self._limit)

    @cached_property
    def _network(self) -> "Network":
        from kbkit.models.network import load_network

        return load_network(self.checkpoint, self._options.device, float32=self._options.float32)


@contextmanager
def blaming(checkpoint: Checkpoint) -> Iterator[None]:
    try:
        yield
    except KbkitError:
        raise
    except Exception as error:  # tokenizers and safetensors raise bare Exceptions.
        cause = str(error).strip().partition("\n")[0]
        raise ModelError(f"the model {checkpoint.name} cannot be run: {cause}") from error
