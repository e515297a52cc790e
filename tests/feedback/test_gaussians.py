"""The cluster formulas, against numbers worked by hand and against their definitions."""

from functools import partial

import numpy as np
import pytest

from searchapp.feedback import gaussians
from searchapp.feedback.clustering import Clustering, Point
from searchapp.feedback.gaussians import Gaussian, Prior
from searchapp.feedback.verdicts import verdict
from searchapp.records import Verdict
from searchapp.scoring.arrays import unit

POINTS, SCORES = np.array([[0.0, 0], [2, 0], [0, 2]]), np.array([2.0, 1, 1])
NO_PRIOR = Prior(np.zeros((2, 2)), 0)
FIRST, SECOND = (Gaussian.of(POINTS + shift, SCORES, full=True) for shift in (0, 4))


def test_centroid_scatter_and_weights():
    assert FIRST.centroid.tolist() == [0.5, 0.5]
    assert FIRST.scatter.tolist() == [[3, -1], [-1, 3]]
    assert Gaussian.of(POINTS, SCORES).scatter.tolist() == [3, 3]
    assert gaussians.weights([FIRST, FIRST + SECOND]) == pytest.approx([1 / 3, 2 / 3])


def test_distant_clusters_fail_hotellings_test():
    assert gaussians.hotelling(FIRST, SECOND, NO_PRIOR) == pytest.approx(96)
    assert gaussians.hotelling_threshold(6, 2, 0.05, full=True) == pytest.approx(13.8867, abs=1e-4)


def test_a_forced_merge():
    merged = FIRST + SECOND
    assert merged.centroid.tolist() == [2.5, 2.5]
    assert merged.scatter.tolist() == [[38, 30], [30, 38]]


def test_the_aggregate_distance():
    shapes = [gaussians.covariance([cluster], NO_PRIOR) for cluster in (FIRST, SECOND)]
    point, centroids = np.array([[1.5, 1.5]]), [FIRST.centroid, SECOND.centroid]
    squared = np.array(list(map(partial(gaussians.mahalanobis, point), centroids, shapes)))
    assert squared[:, 0] == pytest.approx([3, 27])
    assert gaussians.aggregate(squared, np.array([4, 4])) == pytest.approx([5.4])


@pytest.mark.parametrize("full", [False, True])
@pytest.mark.parametrize("seed", range(5))
def test_a_merge_equals_recomputing_from_the_points(seed, full):
    random = np.random.default_rng(seed)
    points, scores, cut = random.normal(size=(12, 5)), random.integers(1, 3, 12), random.integers(1, 12)
    merged = Gaussian.of(points[:cut], scores[:cut], full=full) + Gaussian.of(
        points[cut:], scores[cut:], full=full
    )
    whole = Gaussian.of(points, scores, full=full)
    assert merged.mass == whole.mass
    np.testing.assert_allclose(merged.centroid, whole.centroid)
    np.testing.assert_allclose(merged.scatter, whole.scatter)


def test_angular_distances_are_those_between_whitened_directions():
    random = np.random.default_rng(0)
    points, centres, shapes = (
        random.normal(size=(9, 6)),
        random.normal(size=(3, 6)),
        random.uniform(1, 2, (3, 6)),
    )
    plain = [
        ((unit(points / np.sqrt(shape)) - unit(centre / np.sqrt(shape))) ** 2).sum(axis=1)
        for centre, shape in zip(centres, shapes, strict=True)
    ]
    np.testing.assert_allclose(gaussians.angular_distances(points, centres, list(shapes)), plain)
    np.testing.assert_allclose(
        gaussians.angular_distances(3 * points, centres, list(map(np.diag, shapes))), plain
    )


def cluster(vectors, full=False, **options):
    shape = np.eye(len(vectors[0])) if full else np.ones(len(vectors[0]))
    clustering, points = (
        Clustering(Prior(shape, 20), np.mean(vectors, axis=0), **options),
        dict(enumerate(Point(v, 1) for v in vectors)),
    )
    for member in points:
        clustering = clustering.add(member, points)
    return clustering, points


def members(clustering):
    return [group.members for group in clustering.groups]


@pytest.mark.parametrize("full", [False, True])
def test_planted_clusters_are_recovered(full):
    vectors = np.random.default_rng(1).normal(0, 0.7, (20, 4)) + 8 * (np.arange(20) % 2)[:, None]
    clustering, points = cluster(vectors, full)
    assert members(clustering) == [tuple(range(0, 20, 2)), tuple(range(1, 20, 2))]
    assert clustering.error_rate(points) == 0


def test_a_point_outside_the_radius_starts_a_cluster_and_counts_as_an_error():
    clustering, points = cluster(np.array([[0.0, 0], [1, 0], [0, 1], [20, 20]]))
    assert members(clustering) == [(0, 1, 2), (3,)]
    assert clustering.error_rate(points) == 0.25


def test_clusters_merge_when_their_means_are_not_shown_to_differ():
    # Outside the first point's radius of about 3, but T² is only 8.
    assert members(cluster(np.array([[0.0, 0], [4, 0]]))[0]) == [(0, 1)]


def test_the_limit_merges_the_closest_pair():
    assert members(cluster(np.array([[0.0, 0], [50, 0], [60, 0]]), limit=2)[0]) == [(0,), (1, 2)]


def test_pinned_clusters_stay_apart():
    clustering, points = cluster(np.array([[0.0, 0], [0.1, 0]]))
    points[2] = Point(np.array([-0.1, 0]), 1)
    apart = clustering.pin([0], points, 7).pin([1], points, 8).add(2, points)
    assert members(apart) == [(0, 2), (1,)]


@pytest.mark.parametrize(
    ("relevant", "radius", "expected"),
    [
        ([True, True, True, False], 6, Verdict.LIKELY_RELEVANT),
        ([True, True, True, False], 4, Verdict.UNDECIDED),
        ([True, True, False, True], 9, Verdict.UNDECIDED),
        ([False, False, False, True], 3, Verdict.LIKELY_IRRELEVANT),
        ([True, True, True, True], 2.5, Verdict.UNDECIDED),
    ],
)
def test_three_neighbours_within_the_radius_decide(relevant, radius, expected):
    assert verdict(np.array([1.0, 2, 3, 4]), np.array(relevant), radius) == expected
