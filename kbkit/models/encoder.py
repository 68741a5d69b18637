"""Texts to vectors. torch and the weights load with the first text."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kbkit.errors import ModelError
from kbkit.models.checkpoint import Checkpoint
from kbkit.models.pooling import pooling_of
from kbkit.models.runner import blaming
from kbkit.models.tokenizer import load_tokenizer

if TYPE_CHECKING:
    from tokenizers import Encoding

Vectors = NDArray[np.float32]

_CHARACTERS_A_TOKEN = 24  # Far more than any text has, so that a book is not tokenised in vain.


class Mention(NamedTuple):
    text: str
    start: int
    end: int


class Encoder:
    def __init__(self, checkpoint: Checkpoint, device: str | None = None) -> None:
        self.checkpoint, self._device = checkpoint, device
        self.pooling = pooling_of(checkpoint)
        self.width: int = checkpoint.config.get("hidden_size") or checkpoint.config.get("dim", 0)
        if not self.width:
            raise ModelError(f"{checkpoint.name} is not a text encoder that kbkit can run")

    def queries(self, texts: Sequence[str]) -> Vectors:
        return self._encode(self.pooling.query_prefix, texts)

    def documents(self, texts: Sequence[str]) -> Vectors:
        return self._encode(self.pooling.document_prefix, texts)

    def _encode(self, prefix: str, texts: Sequence[str]) -> Vectors:
        longest = _CHARACTERS_A_TOKEN * self.pooling.tokens
        tokenised = self._tokenise([prefix + text[:longest] for text in texts])
        spans = np.array([(0, 1 if self.pooling.first_token else len(each)) for each in tokenised])
        vectors = self._means(tokenised, spans.reshape(-1, 2))
        if self.pooling.normalised:
            vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12)
        return vectors

    def mention_means(self, groups: Sequence[Sequence[Mention]]) -> Vectors:
        """For each group, the mean vector of all the tokens inside its mentions."""
        mentions = [mention for group in groups for mention in group]
        tokenised = self._tokenise([mention.text for mention in mentions])
        spans = np.array(list(map(_tokens_within, tokenised, mentions)))
        counts = np.diff(spans).astype(np.float32)
        firsts = np.cumsum([0, *map(len, groups[:-1])])
        sums = np.add.reduceat(self._means(tokenised, spans) * counts, firsts)
        return (sums / np.add.reduceat(counts, firsts)).astype(np.float32)

    def _tokenise(self, texts: list[str]) -> list["Encoding"]:
        with blaming(self.checkpoint):
            return load_tokenizer(self.checkpoint, self.pooling.tokens).encode_batch(texts)

    def _means(self, tokenised: list["Encoding"], spans: NDArray[np.int64]) -> Vectors:
        from kbkit.models.token_network import load_token_network

        with blaming(self.checkpoint):
            vectors = np.zeros((len(tokenised), self.width), np.float32)
            network = load_token_network(self.checkpoint, self._device)
            for places, means in network.means(tokenised, spans):
                vectors[places] = means
        if not np.isfinite(vectors).all():
            raise ModelError(f"the model {self.checkpoint.name} gave vectors that are not numbers")
        return vectors


def _tokens_within(tokenised: "Encoding", mention: Mention) -> tuple[int, int]:
    inside = [
        place
        for place, (start, end) in enumerate(tokenised.offsets)
        if start < mention.end and end > mention.start
    ]
    return (inside[0], inside[-1] + 1) if inside else (0, len(tokenised))
