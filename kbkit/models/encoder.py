"""Texts to vectors. torch and the weights load with the first text."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kbkit.errors import ModelError
from kbkit.models.checkpoint import Checkpoint, blaming, locate
from kbkit.models.pooling import MODULES, pooling_of
from kbkit.models.tokenizer import load_tokenizer

if TYPE_CHECKING:
    from tokenizers import Encoding

type Vectors = NDArray[np.float32]

_CHARACTERS_A_TOKEN = 24  # Far more than any text has, so that a book is not tokenised in vain.


class Mention(NamedTuple):
    text: str
    start: int
    end: int


class Encoder:
    def __init__(
        self, checkpoint: Checkpoint, device: str | None = None, *, float32: bool = False
    ) -> None:
        if not (checkpoint.folder / MODULES).exists():
            checkpoint = locate(checkpoint.name, expecting=MODULES)
        self.checkpoint, self._device, self._float32 = checkpoint, device, float32
        self.pooling = pooling_of(checkpoint)
        self.width = checkpoint.width
        if not checkpoint.is_encoder:
            raise ModelError(f"{checkpoint.name} is not a text encoder that kbkit can run")

    def queries(self, texts: Sequence[str]) -> Vectors:
        return self._encode(self.pooling.query_prefix, texts)

    def documents(self, texts: Sequence[str]) -> Vectors:
        return self._encode(self.pooling.document_prefix, texts)

    def _encode(self, prefix: str, texts: Sequence[str]) -> Vectors:
        longest = _CHARACTERS_A_TOKEN * self.pooling.tokens
        vectors, _ = self._means([prefix + text[:longest] for text in texts])
        if self.pooling.normalised:
            vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12)
        return vectors

    def mention_means(self, groups: Sequence[Sequence[Mention]]) -> Vectors:
        """For each group, the mean vector of all the tokens inside its mentions."""
        mentions = [mention for group in groups for mention in group]
        means, spans = self._means([mention.text for mention in mentions], mentions)
        counts = np.diff(spans).astype(np.float32)
        firsts = np.cumsum([0, *map(len, groups[:-1])])
        sums = np.add.reduceat(means * counts, firsts)
        return (sums / np.add.reduceat(counts, firsts)).astype(np.float32)

    def _means(
        self, texts: Sequence[str], mentions: Sequence[Mention] = ()
    ) -> tuple[Vectors, NDArray[np.int64]]:
        """Each text's vector, and the span of tokens that it is the mean of."""
        from kbkit.models.devices import placement
        from kbkit.models.networks import averaging

        vectors = np.zeros((len(texts), self.width), np.float32)
        spans = np.zeros((len(texts), 2), np.int64)

        def tokenise(places: list[int]) -> list[Encoding]:
            tokenizer = load_tokenizer(self.checkpoint, self.pooling.tokens)
            some = [texts[place] for place in places]
            if mentions:
                tokenised = tokenizer.encode_batch(some)
                spans[places] = list(
                    map(_tokens_within, tokenised, (mentions[p] for p in places), strict=True)
                )
            else:
                tokenised = tokenizer.encode_batch_fast(some)
                spans[places, 1] = 1 if self.pooling.first_token else list(map(len, tokenised))
            return tokenised

        with blaming(self.checkpoint):
            device, dtype = placement(self._device, float32=self._float32)
            network = averaging(self.checkpoint, device, dtype, spans)
            for places, means in network.run(list(map(len, texts)), tokenise):
                vectors[places] = means
        if not np.isfinite(vectors).all():
            raise ModelError(f"the model {self.checkpoint.name} gave vectors that are not numbers")
        return vectors, spans


def _tokens_within(tokenised: Encoding, mention: Mention) -> tuple[int, int]:
    inside = [
        place
        for place, (start, end) in enumerate(tokenised.offsets)
        if start < mention.end and end > mention.start
    ]
    return (inside[0], inside[-1] + 1) if inside else (0, len(tokenised))
