"""BERT and DeBERTa-v3 straight from their weight files.

They give what transformers gives, sooner: its import takes seconds, a classifier reads only the
first token of the last layer, and DeBERTa's position terms need projecting once, not every batch.
"""

import math
from collections import deque
from collections.abc import Iterator, Mapping
from itertools import product
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from kbkit.models.batches import Tokens

type Config = Mapping[str, Any]

_SHORTEST_REACH = 64


class Encoder:
    """The layers that both families share. Subclasses supply embeddings, attention and a head."""

    prefix: str
    projections: tuple[str, str, str]

    def __init__(
        self, config: Config, stored: Mapping[str, Tensor], device: torch.device, dtype: torch.dtype
    ) -> None:
        self.config, self.device, self.dtype = config, device, dtype
        self.heads: int = config["num_attention_heads"]
        self.layers = [f"encoder.layer.{index}" for index in range(config["num_hidden_layers"])]
        self.weights: dict[str, Tensor] = {}
        self.factors: dict[str, tuple[Tensor, Tensor]] = {}
        """An adapter in training: the down and up projections beside each linear layer."""
        for name, tensor in stored.items():
            if "word_embeddings" in name:  # Stays mapped as it is: most rows are never read.
                self.weights[name] = tensor.to(device)
            else:
                in_layers = name.startswith("encoder.layer.")
                self.weights[name] = tensor.to(device, dtype if in_layers else torch.float32)

    @classmethod
    def needed(cls, config: Config) -> set[str]:
        """The names of the layers' weights."""
        parts = [f"attention.self.{name}" for name in cls.projections] + ["intermediate.dense"]
        parts += [f"{at}output.{it}" for at in ("attention.", "") for it in ("dense", "LayerNorm")]
        names = product(range(config["num_hidden_layers"]), parts, ("weight", "bias"))
        return {f"encoder.layer.{index}.{part}.{kind}" for index, part, kind in names}

    def states(self, tokens: Tokens, *, first_only: bool) -> Tensor:
        """The last layer's vectors: of every token, or of each text's first."""
        states = deque(self.layer_states(tokens, first_only=first_only), maxlen=1)[0]
        return states[:, :1] if first_only else states

    def layer_states(self, tokens: Tokens, *, first_only: bool = False) -> Iterator[Tensor]:
        """As `states`, for each layer in turn."""
        states = self._norm(self._embed(tokens.ids, tokens.types), "embeddings").to(self.dtype)
        padding = torch.where(tokens.mask, 0.0, -math.inf)[:, None, None, :].to(self.dtype)
        for layer in self.layers:
            # Two tokens, as a product of one row takes another kernel, which rounds differently.
            wanted = states[:, :2] if first_only and layer is self.layers[-1] else states
            query, key, value = (
                self._by_head(self._linear(source, f"{layer}.attention.self.{name}"))
                for source, name in zip((wanted, states, states), self.projections, strict=True)
            )
            mixed = self._attend(layer, query, key, value, padding)
            mixed = mixed.transpose(1, 2).flatten(2).to(self.dtype)
            states = self._add_and_norm(mixed, wanted, f"{layer}.attention.output")
            inner = functional.gelu(self._linear(states, f"{layer}.intermediate.dense"))
            states = self._add_and_norm(inner, states, f"{layer}.output")
            yield states

    def classify(self, tokens: Tokens) -> tuple[Tensor, Tensor]:
        """The logits, and the first-token vectors that they come from."""
        first = self.states(tokens, first_only=True)[:, 0].float()
        return self.logits(first), first

    def logits(self, first: Tensor) -> Tensor:
        return self._linear(self._activate(self._linear(first, "pooler.dense")), "classifier")

    def _embed(self, ids: Tensor, types: Tensor) -> Tensor:
        return self.weights["embeddings.word_embeddings.weight"][ids].float()

    def _attend(
        self, layer: str, query: Tensor, key: Tensor, value: Tensor, bias: Tensor
    ) -> Tensor:
        raise NotImplementedError

    def _activate(self, pooled: Tensor) -> Tensor:
        raise NotImplementedError

    def _by_head(self, states: Tensor) -> Tensor:
        return torch.unflatten(states, -1, (self.heads, -1)).transpose(-2, -3)

    def _linear(self, states: Tensor, name: str) -> Tensor:
        weight, bias = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        result = functional.linear(states := states.contiguous(), weight, bias)
        if name not in self.factors:
            return result
        down, up = (factor.to(states.dtype) for factor in self.factors[name])
        return result + functional.linear(functional.linear(states, down), up)

    def _norm(self, states: Tensor, block: str) -> Tensor:
        weight, bias = (self.weights[f"{block}.LayerNorm.{part}"] for part in ("weight", "bias"))
        epsilon = self.config["layer_norm_eps"]
        return functional.layer_norm(states, weight.shape, weight, bias, epsilon)

    def _add_and_norm(self, states: Tensor, residual: Tensor, block: str) -> Tensor:
        return self._norm(self._linear(states, f"{block}.dense").add_(residual), block)


class Bert(Encoder):
    prefix = "bert."
    projections = ("query", "key", "value")

    def _embed(self, ids: Tensor, types: Tensor) -> Tensor:
        positions = self.weights["embeddings.position_embeddings.weight"][: ids.shape[1]]
        segments = self.weights["embeddings.token_type_embeddings.weight"][types]
        return super()._embed(ids, types) + positions + segments

    def _attend(
        self, layer: str, query: Tensor, key: Tensor, value: Tensor, bias: Tensor
    ) -> Tensor:
        batch, heads, _, width = key.shape
        if not (key.is_cpu and key.dtype is torch.bfloat16) or self.factors:
            return functional.scaled_dot_product_attention(query, key, value, bias)
        # On a CPU, oneDNN's products and softmax take under half the time of torch's fused kernel.
        bias = bias.expand(-1, heads, -1, -1)
        query, key, value, bias = (x.contiguous().flatten(0, 1) for x in (query, key, value, bias))
        scores = torch.baddbmm(bias, query, key.transpose(1, 2), alpha=width**-0.5)
        return torch.unflatten(scores.to_mkldnn().softmax(-1).to_dense() @ value, 0, (batch, heads))

    def _activate(self, pooled: Tensor) -> Tensor:
        return pooled.tanh()


class Deberta(Encoder):
    prefix = "deberta."
    projections = ("query_proj", "key_proj", "value_proj")

    def __init__(
        self, config: Config, stored: Mapping[str, Tensor], device: torch.device, dtype: torch.dtype
    ) -> None:
        super().__init__(config, stored, device, dtype)
        self._longest: int = config["max_position_embeddings"]
        self._table = self._norm(self.weights["encoder.rel_embeddings.weight"], "encoder").to(dtype)
        self._rows = _position_rows(self._longest, config["position_buckets"]).to(device)
        self._positions: dict[tuple[str, int], tuple[Tensor, Tensor]] = {}

    def _project_positions(self, layer: str, reach: int) -> tuple[Tensor, Tensor]:
        """A column for each distance under `reach`: falling for keys, rising for queries."""
        table = self._table[self._rows[self._longest - reach : self._longest - 1 + reach]]
        keys, queries = (
            self._by_head(self._linear(table, f"{layer}.attention.self.{name}")).mT
            for name in ("key_proj", "query_proj")
        )
        return keys.flip(2).contiguous(), queries.contiguous()

    def _attend(
        self, layer: str, query: Tensor, key: Tensor, value: Tensor, bias: Tensor
    ) -> Tensor:
        query, key, value = query.contiguous(), key.contiguous(), value.contiguous()
        queries, keys = query.shape[2], key.shape[2]
        reach = min(self._longest, max(_SHORTEST_REACH, 1 << (keys - 1).bit_length()))
        if (layer, reach) not in self._positions:
            self._positions[layer, reach] = self._project_positions(layer, reach)
        position_keys, position_queries = self._positions[layer, reach]
        scores = (query @ key.mT).float()  # Only the sums and the softmax need float32.
        scores += self._against_positions(query, position_keys, keys)
        scores += self._against_positions(key, position_queries, queries).mT
        shares = scores.mul_((3 * query.shape[-1]) ** -0.5).add_(bias).softmax(-1)
        return shares.to(value.dtype) @ value

    def _against_positions(self, tokens: Tensor, positions: Tensor, others: int) -> Tensor:
        """Entry (i, j) is token i's product with the position vector for the offset j - i."""
        batch, heads, length, width = tokens.shape
        reach = (positions.shape[2] + 1) // 2
        window = positions[:, :, reach - length : reach - 1 + others].contiguous()
        products = tokens.transpose(0, 1).reshape(heads, -1, width) @ window
        # Row i wants its columns from length - 1 - i on: a view whose row stride is one short.
        span = window.shape[2]
        strides = (length * span, batch * length * span, span - 1, 1)
        return products.as_strided((batch, heads, length, others), strides, length - 1)

    def _activate(self, pooled: Tensor) -> Tensor:
        return functional.gelu(pooled)


def _position_rows(longest: int, buckets: int) -> Tensor:
    """The embedding row of each distance, rising. Far distances share logarithmic buckets."""
    distance, near = torch.arange(1 - longest, longest), buckets // 2
    growth = torch.log(distance.abs().clamp(min=near) / near)
    far = torch.ceil(growth / torch.log(torch.tensor((longest - 1) / near)) * (near - 1)) + near
    bucket = torch.where(distance.abs() <= near, distance, far.long() * distance.sign())
    return (bucket + buckets).clamp(0, 2 * buckets - 1)


def family_of(config: Config) -> type[Bert | Deberta] | None:
    """The class that computes this configuration exactly, if there is one."""

    def has(**settings: object) -> bool:
        return all(config.get(name) == value for name, value in settings.items())

    def lacks(**defaults: object) -> bool:
        return all(config.get(name, value) == value for name, value in defaults.items())

    if not has(hidden_act="gelu") or "layer_norm_eps" not in config:
        return None
    if has(model_type="bert") and lacks(position_embedding_type="absolute", is_decoder=False):
        return Bert
    is_version_3 = (
        has(model_type="deberta-v2", relative_attention=True, share_att_key=True)
        and has(norm_rel_ebd="layer_norm", position_biased_input=False, type_vocab_size=0)
        and lacks(conv_kernel_size=0, max_relative_positions=-1, pooler_hidden_act="gelu")
        and lacks(embedding_size=config["hidden_size"])
        and config.get("position_buckets", 0) > 0
        and all(term in str(config.get("pos_att_type")) for term in ("p2c", "c2p"))
    )
    return Deberta if is_version_3 else None
