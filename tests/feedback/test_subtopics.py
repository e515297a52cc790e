"""Clusters of unit vectors, as spread out as documents are, against the subtopics that were planted."""

import numpy as np
import pytest

from searchapp.feedback.clustering import Clustering, Point, collection_prior
from searchapp.records import Origin
from searchapp.scoring.arrays import unit

DIMENSIONS = 96
AXES = np.eye(DIMENSIONS)
# The cosine between the first two is 0.3, and the third has nothing in common with either.
DIRECTIONS = np.array([AXES[0], 0.3 * AXES[0] + 0.95 * AXES[1], AXES[2]])


def documents(subtopics, examples=(), origin=Origin.RANKED):
    noise = unit(np.random.default_rng(0).normal(size=(len(subtopics), DIMENSIONS)))
    vectors = unit(DIRECTIONS[subtopics] + 1.1 * noise)
    return {
        n: Point(vector, 1, Origin.CHOSEN if n in examples else origin) for n, vector in enumerate(vectors)
    }


def add(points, members=None, clustering=None):
    clustering = clustering or Clustering(collection_prior(AXES), np.zeros(DIMENSIONS))
    for member in members or points:
        clustering = clustering.add(member, points)
    return clustering


def sizes(clustering):
    return [len(group.members) for group in clustering.groups]


def test_a_long_run_on_one_subtopic_is_one_cluster():
    assert sizes(add(documents([0] * 300))) == [300]


def test_interleaved_subtopics_are_recovered():
    clustering = add(documents([0, 1, 2] * 100))
    assert [{member % 3 for member in group.members} for group in clustering.groups] == [{0}, {1}, {2}]


def test_a_subtopic_that_emerges_late_is_split_from_the_cluster_that_took_it_in():
    points = documents([0] * 200 + [1] * 30)
    early = add(points, range(203))
    assert max(sizes(early)) > 200
    assert [set(group.members) for group in add(points, range(203, 230), early).groups] == [
        set(range(200)),
        set(range(200, 230)),
    ]


def test_an_example_stays_a_cluster_however_much_else_is_found():
    assert sizes(add(documents([0, 1] + [0] * 100, examples=[0, 1]))) == [101, 1]


def test_an_example_unlike_many_others_is_a_cluster():
    assert sizes(add(documents([0] * 60 + [2], origin=Origin.CHOSEN))) == [60, 1]


def test_a_pinned_cluster_is_never_split():
    points = documents([0, 2] * 40)
    pinned = add(points, range(20)).pin(range(20), points, pin=1)
    assert set(add(points, range(20, 80), pinned).groups[0].members) >= set(range(20))


def test_a_small_pinned_cluster_does_not_swallow_a_large_one():
    points = documents([0] * 60)
    pinned = add(points, range(50)).pin([7, 8], points, pin=1)
    large, small = add(points, range(50, 60), pinned).groups
    assert (large.pin, small.pin) == (None, 1)
    assert len(large.members) >= 48


def test_each_gaussian_is_that_of_its_members():
    points = documents([0] * 60 + [1, 2, 0] * 30)
    groups = add(points).groups
    assert sorted(member for group in groups for member in group.members) == list(points)
    for group in groups:
        assert group.gaussian.centroid == pytest.approx(
            np.mean([points[m].vector for m in group.members], axis=0)
        )
