import pytest

from kbkit.records import Label, Verdict
from kbkit.suitability.metrics import calibration_error, confusion, macro_f1

S, R, N = Label


def verdict(label, confidence=1.0):
    return Verdict("1", "claim", label, {label: confidence}, None, False, [])


def test_macro_f1_averages_the_labels_that_the_set_has():
    counts = confusion([S, S, R, R], [verdict(label) for label in (S, N, R, S)])
    assert counts[R] == {S: 1, R: 1, N: 0}
    assert macro_f1(counts) == pytest.approx((1 / 2 + 2 / 3) / 2)


def test_calibration_error_weighs_each_band_by_its_claims():
    verdicts = [verdict(S, 0.95)] * 2 + [verdict(S, 0.55)] * 2
    assert calibration_error([True, False, True, True], verdicts) == pytest.approx(0.45)
