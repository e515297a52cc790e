import numpy as np
import pytest
from sklearn.metrics import f1_score
from sklearn.neighbors import KNeighborsClassifier

from searchapp.classifiers.knn import DensityVote, MajorityVote, PseudoNeighbours


def test_majority_vote_agrees_with_scikit_learn():
    random = np.random.default_rng(0)
    points, classes, unseen = (
        random.normal(size=(80, 3)),
        random.integers(3, size=80),
        random.normal(size=(700, 3)),
    )
    expected = KNeighborsClassifier(5).fit(points, classes).predict_proba(unseen)
    assert MajorityVote(5).fit(points, classes).class_scores(unseen) == pytest.approx(expected, abs=1e-5)


def test_density_vote_keeps_a_sparse_class_from_being_outvoted():
    random, classes = np.random.default_rng(0), np.tile(np.repeat([0, 1], [400, 40]), 5)
    points = random.normal(size=(len(classes), 5)) * (1 + classes[:, None]) + 0.7 * classes[:, None]
    plain, weighted = (
        f1_score(
            classes[440:], vote(7).fit(points[:440], classes[:440]).predict(points[440:]), average="macro"
        )
        for vote in (MajorityVote, DensityVote)
    )
    assert weighted > plain + 0.05


def test_pseudo_neighbours_count_the_second_nearest_by_half():
    points = np.array([[1.0, 0], [0, 1], [-1, 0], [-5, 0]])
    scores = PseudoNeighbours(2).fit(points, [0, 0, 1, 1]).class_scores([[3.0, 0]])
    assert scores[0] == pytest.approx([1 / 1.5, -1])
