"""A Decker in training, with every example that it may be shown."""

from collections.abc import Sequence
from dataclasses import fields

import torch
from torch import Tensor, nn

from kbkit.errors import OptionError
from kbkit.models.devices import placement
from kbkit.verification.decker.feed import Example, Feed, concepts_of, texts_of
from kbkit.verification.decker.texts import FrozenTexts, TunedTexts
from kbkit_decker.architecture import Architecture, Design
from kbkit_decker.graphs import join
from kbkit_decker.model import Decker

_MOST_TO_STANDARDISE = 8192


class Learner(nn.Module):
    """It is called with some of `train` and `unseen`. Only `train` shapes it."""

    def __init__(
        self, feed: Feed, train: Sequence[Example], unseen: Sequence[Example], labels: int
    ) -> None:
        super().__init__()
        decker, examples = feed.decker, [*train, *unseen]
        self._device, dtype = placement(feed.options.device, float32=feed.options.float32)
        self._mixed = dtype is torch.bfloat16
        self._text_rows = _numbered(texts_of(examples))
        self._concept_rows = _numbered(concepts_of(examples))
        self._concepts = feed.concept_vectors(list(self._concept_rows), 1)
        torch.manual_seed(feed.options.seed)
        frozen = decker.tuning == "frozen"
        self.texts = (FrozenTexts if frozen else TunedTexts)(feed, list(self._text_rows))
        self.model = Decker(_architecture(feed, self._concepts.shape[1], labels))
        sample = train[:_MOST_TO_STANDARDISE]
        if frozen:
            claims, facts = self._texts(sample)
            self.model.claims.standardise(claims)
            self.model.facts.standardise(facts)
        self.model.concepts.standardise(self._concept_vectors(sample))
        self.to(self._device)

    def forward(self, examples: Sequence[Example]) -> Tensor:
        graphs = join([one.outline for one in examples], self.model.architecture)
        with torch.autocast(self._device.type, torch.bfloat16, enabled=self._mixed):
            inputs = (*self._texts(examples), self._concept_vectors(examples), graphs)
            logits: Tensor = self.model(*(part.to(self._device) for part in inputs)).logits
        return logits

    def _texts(self, examples: Sequence[Example]) -> tuple[Tensor, Tensor]:
        vectors = self.texts([self._text_rows[text] for text in texts_of(examples)])
        return vectors[: len(examples)], vectors[len(examples) :]

    def _concept_vectors(self, examples: Sequence[Example]) -> Tensor:
        return self._concepts[[self._concept_rows[name] for name in concepts_of(examples)]]

    def trainable(self) -> dict[str, nn.Parameter]:
        return {name: weight for name, weight in self.named_parameters() if weight.requires_grad}


def _numbered[Item](items: Sequence[Item]) -> dict[Item, int]:
    return {item: row for row, item in enumerate(dict.fromkeys(items))}


def _architecture(feed: Feed, concept_width: int, labels: int) -> Architecture:
    decker, text_width = feed.decker, feed.readout.width
    design = {field.name: getattr(decker, field.name) for field in fields(Design)}
    width = decker.width or text_width
    try:
        return Architecture(text_width, concept_width, width, labels, decker.graph_layers, **design)
    except ValueError as error:
        raise OptionError(str(error)) from error
