import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from kbkit.suitability.ranking import Ranking, rank_in_rounds
from kbkit.suitability.statistics import correlation, estimate, looks


def in_rounds(table, seed=0):
    return rank_in_rounds(len(table), lambda places: table[places], seed=seed)


def hits(claims, *shares):
    return (np.random.default_rng(0).random((claims, len(shares))) < shares).astype(float)


@pytest.mark.parametrize(("right", "total"), [(0, 20), (3, 20), (20, 20), (400, 1000)])
def test_the_interval_of_a_share_is_clopper_pearson(right, total):
    found = estimate([1] * right + [0] * (total - right))
    assert found.interval == pytest.approx(stats.binomtest(right, total).proportion_ci(), abs=0.01)


@given(st.lists(st.floats(0, 1), min_size=1, max_size=30))
def test_an_interval_holds_its_mean(scores):
    found = estimate(scores)
    assert 0 <= found.low <= found.mean <= found.high <= 1


@given(st.integers(1, 10**6))
def test_looks_grow_to_all_the_claims(claims):
    assert looks(claims) == sorted(set(looks(claims)))
    assert looks(claims)[-1] == claims


def test_a_clear_ranking_stops_early():
    ranking = in_rounds(hits(5000, 0.02, 0.8, 0.05))
    assert len(ranking.confidences) <= 128
    assert ranking.recommended() == [1]


def test_a_close_ranking_takes_more_claims():
    ranking = in_rounds(hits(5000, 0.5, 0.58))
    assert len(ranking.confidences) > 128
    assert ranking.recommended() == [1]


def test_copies_are_a_settled_tie():
    ranking = in_rounds(hits(5000, 0.6)[:, [0, 0]])
    assert len(ranking.confidences) <= 256
    assert ranking.recommended() == [0, 1]


def test_pairing_sees_a_small_steady_lead():
    base = np.random.default_rng(0).uniform(0, 0.9, 400)
    ranking = Ranking(np.column_stack([base, base + 0.03]))
    assert ranking.fit(0).high > ranking.fit(1).low
    assert ranking.recommended() == [1]


def test_nothing_is_recommended_without_useful_coverage():
    assert in_rounds(hits(500, 0.1, 0.02)).recommended() == []


def test_intervals_and_ties_hold_under_early_stopping():
    random, covered, tied = np.random.default_rng(1), [], []
    for seed in range(100):
        ranking = in_rounds((random.random((400, 3)) < (0.5, 0.5, 0.02)).astype(float), seed)
        covered += [ranking.fit(0).spans(0.5), ranking.fit(2).spans(0.02)]
        tied.append(sorted(ranking.recommended()) == [0, 1])
    assert np.mean(covered) >= 0.93
    assert np.mean(tied) >= 0.93


def test_correlation_within_groups_ignores_their_levels():
    xs, ys = [0, 1, 2, 3], [5, 6, 0, 1]
    assert correlation(xs, ys) == pytest.approx(stats.pearsonr(xs, ys).statistic)
    assert correlation(xs, ys, list("aabb")) == pytest.approx(1)
    assert correlation(xs, [1, 1, 1, 1]) is None
