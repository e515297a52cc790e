from itertools import combinations

import numpy as np
import pytest
from sklearn.metrics import mutual_info_score

from searchapp.evaluation.clustering import (
    AdaptiveClustering,
    Partition,
    SearchState,
    information_gain,
    inside_outside,
    k_means,
    mean_differences,
    purity,
    search_weights,
    sweep,
)


def test_weights_decide_which_way_points_cluster():
    points, start = np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]]), np.array([[0.0, 0], [1, 1]])
    assert k_means(points, start, np.array([0.9, 0.1])).members.tolist() == [0, 0, 1, 1]
    assert k_means(points, start, np.array([0.1, 0.9])).members.tolist() == [0, 1, 0, 1]


def test_rewards_of_a_clustering():
    table = np.array([[3, 1], [0, 0], [2, 4]])
    assert purity(table) == 0.7
    assert information_gain(table) == pytest.approx(
        mutual_info_score(None, None, contingency=table) / np.log(2)
    )


def test_mean_differences_agree_with_every_pair():
    points = np.random.default_rng(0).random((9, 3))
    assert mean_differences(points) == pytest.approx(
        np.mean([abs(a - b) for a, b in combinations(points, 2)], 0)
    )


def test_inside_outside_favours_the_attribute_that_the_majority_shares():
    points, one_cluster = np.array([[0.0, 0], [0, 1], [1, 0]]), Partition(np.zeros((1, 2)), np.zeros(3, int))
    weights = inside_outside(points, np.array([0, 0, 1]), one_cluster, np.array([0.5, 0.5]))
    assert weights == pytest.approx(np.array([1.2, 0.9]) / 2.1)


def test_sweeping_carries_a_reward_back_along_the_path():
    states = {
        (0,): SearchState(None, 0, 0),
        (1,): SearchState(None, 0, 0, [(0,)]),
        (2,): SearchState(None, 1, 10, [(1,)]),
    }
    sweep(states, (2,))
    assert [state.value for state in states.values()] == pytest.approx([9, 10, 10])


@pytest.mark.parametrize("list_length", [1, 25])
def test_search_climbs_within_its_budget(list_length):
    goal, tried = np.array([0.7, 0.2, 0.1]), []

    def reward(weights):
        tried.append(weights)
        return 1 - np.abs(weights - goal).sum()

    assert search_weights(reward, 3, list_length, 150, np.random.default_rng(0)) == pytest.approx(
        goal, abs=0.05
    )
    assert len(tried) <= 151


@pytest.mark.parametrize(
    "learner",
    [
        AdaptiveClustering(),
        AdaptiveClustering(list_length=25, reward="information-gain"),
        AdaptiveClustering(method="inside-outside"),
    ],
)
def test_learned_weights_beat_equal_ones_among_noisy_attributes(learner):
    random, classes = np.random.default_rng(1), np.arange(200) % 2
    noise = random.random((200, 8))
    points = np.column_stack([classes + random.normal(0, 0.25, 200), 100 * noise, np.ones(200)])

    def accuracy(model):
        """Over several starts, as a search can stall on a local optimum."""
        fitted = (model.set_params(random_state=seed).fit(points, classes) for seed in range(5))
        return np.mean([model.score(points, classes) for model in fitted])

    assert accuracy(learner) > accuracy(AdaptiveClustering(steps=0)) + 0.1
    assert learner.weights_.sum() == pytest.approx(1)
