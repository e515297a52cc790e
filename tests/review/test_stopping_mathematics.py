import numpy as np
import pytest
from buscarpy import calculate_h0
from scipy.stats import hypergeom

from searchapp.feedback.urn import LEAST_BIAS, Urn, fewest_missed, most_bias
from searchapp.review.forecast import forecast
from searchapp.review.hypergeometric import further_reading, p_value, relevant_interval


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


def urn_after(order, read, target=0.95, confidence=0.95):
    found = int(order[:read].sum())
    limits = fewest_missed(found, target), most_bias(found, target, confidence)
    return Urn(order[:read], order[:read], len(order) - read, *limits)


def stop(order, target=0.95, confidence=0.95):
    """The recall and the share unread, for a rule that is asked forty times."""
    ends = np.linspace(0, len(order), 41).astype(int)[1:].tolist()
    read = next(end for end in ends if urn_after(order, end, target, confidence).p_value() < 1 - confidence)
    return order[:read].sum() / order.sum(), 1 - read / len(order)


@pytest.mark.parametrize(("target", "confidence"), [(0.95, 0.95), (0.8, 0.9), (0.9, 0.8)])
@pytest.mark.parametrize(("size", "relevant"), [(800, 200), (20_000, 400)])
def test_a_random_order_earns_no_credit(size, relevant, target, confidence):
    random = np.random.default_rng(0)
    recalls = [stop(random.permutation(size) < relevant, target, confidence)[0] for _ in range(100)]
    assert np.mean(np.array(recalls) >= target) >= confidence


def test_a_good_ranking_stops_sooner_than_under_the_strict_test():
    order = np.random.default_rng(0).random(2000) < 0.6 * np.exp(-np.arange(2000) / 100)
    recall, saved = stop(order)
    assert recall >= 0.95
    assert p_value(order[: round(2000 * (1 - saved))], round(2000 * saved), 0.95) > 0.25


def test_finds_that_the_user_brought_earn_the_ranking_nothing():
    brought = Urn([True] * 40 + [False] * 300, [False] * 300, unread=500, missed=3, most_bias=3)
    assert brought.bias() == LEAST_BIAS


def test_the_urn_asks_for_the_least_reading_that_would_pass():
    for seed in range(10):
        sequence, unread = ranked_reading(seed)
        order = np.array(sequence + [False] * unread)
        end = len(sequence) + (more := urn_after(order, len(sequence)).further_reading(0.95))
        assert urn_after(order, end).p_value() < 0.05
        assert not more or urn_after(order, end - 1).p_value() >= 0.05


def test_the_forecast_covers_curves_of_another_shape_than_it_fits():
    random, covered = np.random.default_rng(0), []
    for _ in range(200):
        decay = np.exp(-np.arange(160) / np.exp(random.uniform(1, 6)))
        order = (random.random(160) < random.uniform(0.1, 0.9) * decay).tolist()
        low, high = forecast(order[:60], 5000)
        covered.append(low <= sum(order[60:]) <= high)
    assert np.mean(covered) >= 0.88


def test_the_forecast_narrows_as_finds_run_dry_and_never_exceeds_the_unread():
    highs = [forecast([True] * 7 + [False] * dry, 20_000)[1] for dry in (10, 40, 100)]
    assert highs[0] > highs[1] > 2 >= highs[2]
    assert (forecast([True] * 50, 3)[1], forecast([True], 0), forecast([], 0)) == (3, (0, 0), (0, 0))
