"""Each claim's facts and concepts gathered into one vector: the four ways of Table 4.

Each gives the pooled vectors and every node's share in them. A claim with no nodes gets zeros.
"""

import torch
from torch import Tensor, nn
from torch_geometric.utils import scatter, softmax

from kbkit_decker.architecture import Architecture


class AttentionPooling(nn.Module):
    """Equations 8 and 9. The softmax runs over a claim's own nodes, so nothing needs masking."""

    def __init__(self, width: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.query, self.key, self.value, self.output = (
            nn.Linear(width, width, bias=False) for _ in range(4)
        )
        self.dropout = nn.Dropout(dropout)
        self._by_head = (heads, width // heads)

    def forward(self, claims: Tensor, nodes: Tensor, owners: Tensor) -> tuple[Tensor, Tensor]:
        queries, keys, values = (
            part.unflatten(1, self._by_head).float()
            for part in (self.query(claims)[owners], self.key(nodes), self.value(nodes))
        )
        scores = (queries * keys).sum(-1) * keys.shape[-1] ** -0.5
        shares = softmax(scores, owners, num_nodes=len(claims))
        heads = scatter(self.dropout(shares)[..., None] * values, owners, dim_size=len(claims))
        return self.output(heads.flatten(1)), shares.mean(1)


class MeanPooling(nn.Module):
    def forward(self, claims: Tensor, nodes: Tensor, owners: Tensor) -> tuple[Tensor, Tensor]:
        pooled = scatter(nodes, owners, dim_size=len(claims), reduce="mean")
        return pooled, 1 / torch.bincount(owners)[owners]


class MaxPooling(nn.Module):
    def forward(self, claims: Tensor, nodes: Tensor, owners: Tensor) -> tuple[Tensor, Tensor]:
        pooled = scatter(nodes, owners, dim_size=len(claims), reduce="max")
        wins = (nodes == pooled[owners]).sum(1).float()
        return pooled, wins / scatter(wins, owners)[owners]


def pooling_of(architecture: Architecture) -> nn.Module:
    if architecture.pooling in ("mean", "max"):
        return MeanPooling() if architecture.pooling == "mean" else MaxPooling()
    heads = architecture.heads if architecture.pooling == "multi-head" else 1
    return AttentionPooling(architecture.width, heads, architecture.dropout)
