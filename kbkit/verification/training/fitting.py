"""Examples to an adapter in a folder."""

from collections.abc import Iterator, Sequence
from itertools import batched
from pathlib import Path

import torch
from torch import Tensor

from kbkit.errors import ModelError
from kbkit.evidence.options import CheckOptions
from kbkit.models import adapters
from kbkit.models.batches import by_length, pad
from kbkit.models.checkpoint import Checkpoint, blaming
from kbkit.models.devices import placement
from kbkit.models.epochs import Epoch, Schedule
from kbkit.models.loading import is_native_classifier, load_encoder
from kbkit.models.runs import resumable
from kbkit.models.tokenizer import load_tokenizer, token_limit
from kbkit.models.trainer import Trainer
from kbkit.models.transformer import Encoder
from kbkit.verification.training.examples import Example
from kbkit.verification.training.options import AdapterOptions, VerifierScores
from kbkit.verification.training.scores import right_labels, scores_of

_MAX_TOKENS = 512
# Texts of one length go through together, and a step takes several lengths: length follows domain.
_TOKENS_A_PASS = 640
_PASSES_A_STEP = 4


class _Entailment:
    """The task for the trainer. The loss is that of giving none of an example's right labels."""

    def __init__(
        self,
        start: Checkpoint,
        columns: Sequence[int],
        train: Sequence[Example],
        held_out: Sequence[Example],
        options: CheckOptions,
    ) -> None:
        with blaming(start):
            model = load_encoder(start, *placement(options.device, float32=options.float32))
            tokenizer = load_tokenizer(start, token_limit(start, _MAX_TOKENS))
        assert isinstance(model, Encoder)
        self.model, self._columns, self._pad_id = model, list(columns), start.pad_id
        self._texts = tokenizer.encode_batch_fast([one[:2] for one in (*train, *held_out)])
        self._wrong = torch.from_numpy(~right_labels(train)).to(model.device)
        self._held_out, self._mean_batch = held_out, 1.0

    def batches(self) -> list[tuple[list[int], ...]]:
        passes = self._passes(torch.randperm(len(self._wrong)).tolist())
        shuffled = [passes[at] for at in torch.randperm(len(passes)).tolist()]
        batches = list(batched(shuffled, _PASSES_A_STEP, strict=False))
        self._mean_batch = len(self._wrong) / len(batches)
        return batches

    def losses(self, batch: tuple[list[int], ...]) -> Iterator[Tensor]:
        for places in batch:
            right = self._logits(places).log_softmax(1).masked_fill(self._wrong[places], -torch.inf)
            yield -right.logsumexp(1).sum() / self._mean_batch

    def evaluate(self) -> tuple[float, float]:
        scores = self.scores()
        return scores.accuracy, scores.loss

    def scores(self) -> VerifierScores:
        passes = self._passes(range(len(self._wrong), len(self._texts)))
        with torch.no_grad():
            logits = torch.cat([self._logits(places) for places in passes]).cpu().numpy()
        examples = [self._held_out[at - len(self._wrong)] for places in passes for at in places]
        return scores_of(logits, examples)

    def _passes(self, places: Sequence[int]) -> list[list[int]]:
        groups = by_length([len(self._texts[at]) for at in places], _TOKENS_A_PASS)
        return [[places[at] for at in group] for group in groups]

    def _logits(self, places: Sequence[int]) -> Tensor:
        tokens = pad([self._texts[at] for at in places], self._pad_id, self.model.device)
        return self.model.classify(tokens)[0][:, self._columns]


def fit_adapter(
    start: Checkpoint,
    columns: Sequence[int],
    examples: tuple[Sequence[Example], Sequence[Example]],
    folder: Path,
    training: AdapterOptions,
    options: CheckOptions,
) -> tuple[list[Epoch], VerifierScores, VerifierScores]:
    """The epochs, and the scores before and after. `columns` has each label's output."""
    if not is_native_classifier(start):
        raise ModelError(
            f"{start.name} cannot take an adapter. Start from a BERT or DeBERTa-v3 classifier "
            "with safetensors weights"
        )
    task = _Entailment(start, columns, *examples, options)
    with resumable(folder, (start.revision, columns, examples, training, options.seed)) as state:
        before = task.scores()
        factors = adapters.new_factors(task.model, training.layers, training.rank, options.seed)
        task.model.factors = factors
        schedule = Schedule(training.epochs, options.seed, warm_up=0.05)
        trainer = Trainer(adapters.flattened(factors), lambda _: training.learning_rate, schedule)
        epochs = trainer.fit(task, state)
        adapters.save_adapter(start, factors, folder)
    return epochs, before, task.scores()
