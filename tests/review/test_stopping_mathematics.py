import numpy as np
import pytest
from buscarpy import calculate_h0
from scipy.stats import hypergeom

from searchapp.review.hypergeometric import fewest_missed, further_reading, p_value, relevant_interval


def ranked_reading(seed):
    random = np.random.default_rng(seed)
    read = int(random.integers(1, 1500))
    chances = random.uniform(0.05, 0.9) * np.exp(-np.arange(read) / random.uniform(5, 400))
    return (random.random(read) < chances).tolist(), int(random.integers(100, 3000))


@pytest.mark.parametrize("target", [0.8, 0.95, 0.99])
def test_p_values_agree_with_buscarpy(target):
    for seed in range(25):
        sequence, unread = ranked_reading(seed)
        expected = calculate_h0(np.array(sequence, int), len(sequence) + unread, target)
        assert p_value(sequence, unread, target) == pytest.approx(expected, abs=1e-8)


def test_further_reading_is_the_least_that_buscarpy_accepts():
    for seed in range(15):
        sequence, unread = ranked_reading(seed)
        more, size = further_reading(sequence, unread, 0.95, 0.95), len(sequence) + unread
        assert calculate_h0(sequence + [0] * more, size) < 0.05 + 1e-9
        assert not more or calculate_h0(sequence + [0] * (more - 1), size) >= 0.05 - 1e-9


def test_recall_exactly_on_target_is_not_a_miss():
    assert [fewest_missed(found, 0.95) for found in (0, 18, 19, 38)] == [1, 1, 2, 3]
    assert fewest_missed(33, 0.55) == 28


def test_too_few_unread_to_miss_the_target_is_certain():
    assert p_value([True] * 100, 5, 0.95) == 0
    assert p_value([], 0, 0.95) == 0
    assert p_value([], 10, 0.95) == pytest.approx(1)


@pytest.mark.parametrize(("population", "drawn"), [(60, 1), (60, 20), (60, 60), (400, 50)])
def test_the_interval_covers_the_truth_whatever_it_is(population, drawn):
    low, high = np.array([relevant_interval(population, drawn, k, 0.95) for k in range(drawn + 1)]).T
    for truth in range(population + 1):
        chances = hypergeom.pmf(np.arange(drawn + 1), population, truth, drawn)
        assert chances[(low <= truth) & (truth <= high)].sum() >= 0.95 - 1e-9


def test_the_interval_is_no_wider_than_it_must_be():
    low, high = relevant_interval(2000, 200, 4, 0.95)
    assert hypergeom.cdf(4, 2000, high, 200) > 0.025 >= hypergeom.cdf(4, 2000, high + 1, 200)
    assert hypergeom.sf(3, 2000, low, 200) > 0.025 >= hypergeom.sf(3, 2000, low - 1, 200)
    assert relevant_interval(50, 50, 7, 0.95) == (7, 7)
