import pytest
import torch

from kbkit.errors import ModelError
from kbkit.models import trainer
from kbkit.models.epochs import Schedule
from kbkit.models.trainer import Trainer


class Line:
    """Learns y = 3x from inputs with dropout, and can be stopped at a step."""

    def __init__(self, stop_at=None, dev=lambda epoch: 0.5):
        self.slope = torch.zeros(1, requires_grad=True)
        self.steps, self.slopes, self.stop_at, self.dev = 0, [], stop_at, dev

    def batches(self):
        return torch.split(torch.randperm(40) / 40, 4)

    def losses(self, batch):
        if self.steps == self.stop_at:
            raise KeyboardInterrupt
        self.steps += 1
        inputs = torch.dropout(batch, 0.2, True)
        yield (self.slope * inputs - 3 * inputs).square().mean()

    def evaluate(self):
        self.slopes.append(self.slope.item())
        return self.dev(len(self.slopes)), (self.slope.item() - 3) ** 2

    def fit(self, state=None, rate=0.4):
        return Trainer({"slope": self.slope}, lambda name: rate, Schedule(3, 0)).fit(self, state)


@pytest.mark.parametrize("stop_at", [4, 10, 17])
def test_a_run_stopped_within_an_epoch_ends_as_an_unbroken_one(stop_at, tmp_path, monkeypatch):
    monkeypatch.setattr(trainer, "_SECONDS_BETWEEN_SAVES", 0)
    unbroken, resumed, state = Line(), Line(), tmp_path / "state"
    with pytest.raises(KeyboardInterrupt):
        Line(stop_at).fit(state)
    assert resumed.fit(state) == unbroken.fit()
    assert resumed.steps == 30 - stop_at
    assert resumed.slope.item() == unbroken.slope.item() == pytest.approx(3, abs=0.3)


def test_the_best_epoch_is_kept():
    line = Line(dev=lambda epoch: float(epoch == 1))
    line.fit()
    assert line.slope.item() == line.slopes[0] != line.slopes[-1]


def test_a_loss_that_is_no_number_stops_the_run():
    with pytest.raises(ModelError, match="diverged"):
        Line().fit(rate=1e38)
