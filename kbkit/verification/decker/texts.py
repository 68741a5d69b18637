"""Where training gets its text vectors: from a table made once, or from an encoder that learns."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor, nn

from kbkit.models.batches import pad
from kbkit.models.checkpoint import blaming
from kbkit.models.loading import AnyEncoder, quietly
from kbkit.models.runner import Text
from kbkit.models.tokenizer import load_tokenizer, token_limit
from kbkit.progress import stage
from kbkit.verification.decker.feed import Feed

_TEXTS_A_PASS = 16
# Past this many tokens a step, activations are recomputed: a large encoder's would fill a GPU.
_MOST_TOKENS_KEPT = 16384


class FrozenTexts(nn.Module):
    def __init__(self, feed: Feed, texts: Sequence[Text]) -> None:
        super().__init__()
        with stage("Encoding claims and facts", len(texts)) as advance:
            self._vectors = torch.from_numpy(feed.encoder.run(texts, advance).vectors)

    def forward(self, rows: list[int]) -> Tensor:
        return self._vectors[rows].float()


class TunedTexts(nn.Module):
    def __init__(self, feed: Feed, texts: Sequence[Text]) -> None:
        super().__init__()
        self._base, self._readout, decker = feed.encoder.checkpoint, feed.readout, feed.decker
        with blaming(self._base):
            tokenizer = load_tokenizer(self._base, token_limit(self._base, decker.max_tokens))
            self._tokenised = tokenizer.encode_batch(list(texts))
            self.encoder = AnyEncoder(self._base)
        model = self.encoder.model
        tokens = decker.batch_size * (1 + decker.facts) * max(map(len, self._tokenised))
        if tokens > _MOST_TOKENS_KEPT and model.supports_gradient_checkpointing:
            model.gradient_checkpointing_enable({"use_reentrant": False})
        if decker.tuning == "lora":
            from peft import LoraConfig, get_peft_model

            rank = decker.lora_rank
            adapters = LoraConfig(r=rank, lora_alpha=2 * rank, target_modules="all-linear")
            self.encoder.model = get_peft_model(model, adapters)

    def forward(self, rows: list[int]) -> Tensor:
        device = next(self.parameters()).device
        order = torch.tensor([len(self._tokenised[row]) for row in rows]).argsort(stable=True)
        vectors = []
        for alike in torch.split(order, _TEXTS_A_PASS):
            texts = [self._tokenised[rows[place]] for place in alike.tolist()]
            tokens = pad(texts, self._base.pad_id, device)
            vectors.append(self._readout(self.encoder.layer_states(tokens), tokens))
        return torch.cat(vectors)[order.argsort()]

    def save(self, folder: Path) -> None:
        """Adapters are merged in, so that the folder is an ordinary encoder and runs as fast."""
        model = self.encoder.model
        merged = model.merge_and_unload() if hasattr(model, "merge_and_unload") else model
        with quietly():
            merged.save_pretrained(folder)
        limit = token_limit(self._base, 512)
        load_tokenizer(self._base, limit).save(str(folder / "tokenizer.json"))
