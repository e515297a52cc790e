import numpy as np
import pytest
from scipy.optimize import approx_fprime
from sklearn.datasets import load_iris
from sklearn.pipeline import make_pipeline

from searchapp.classifiers import lmnn
from searchapp.classifiers.knn import MajorityVote, PseudoNeighbours
from searchapp.classifiers.lmnn import (
    LMNN,
    PFLMNN,
    CosineLMNN,
    Neighbourhoods,
    cosine_lmnn_loss,
    lmnn_loss,
    pflmnn_loss,
)


@pytest.fixture
def awkward(monkeypatch):
    """Several blocks of rows, a zero vector, a class of two and a class of one."""
    monkeypatch.setattr(lmnn, "_BLOCK_ROWS", 7)
    random = np.random.default_rng(0)
    points = random.normal(size=(23, 4))
    points[3] = 0
    return random.normal(size=(3, 4)), Neighbourhoods.nearest(
        points, np.repeat([0, 1, 2, 3], [10, 10, 2, 1]), 3
    )


@pytest.mark.parametrize(
    ("loss", "value", "gradient"),
    [(lmnn_loss, 21, [[42, -3], [-3, -4]]), (pflmnn_loss, 14, [[26, -2], [-2, -4]])],
)
def test_loss_and_gradient_of_four_points(loss, value, gradient):
    data = Neighbourhoods.nearest(np.array([[0.0, 0], [3, 0], [1, 1], [0, 2]]), np.array([0, 0, 1, 1]), 1)
    assert loss(np.eye(2), data)[0] == value
    assert loss(np.eye(2), data)[1].tolist() == gradient


@pytest.mark.parametrize("loss", [lmnn_loss, pflmnn_loss, cosine_lmnn_loss])
def test_gradients_agree_with_finite_differences(loss, awkward):
    mapping, data = awkward
    numeric = approx_fprime(mapping.ravel(), lambda flat: loss(flat.reshape(3, 4), data)[0], 1e-7)
    assert loss(mapping, data)[1].ravel() == pytest.approx(numeric, rel=1e-4, abs=1e-4)


def test_losses_agree_with_a_loop_over_the_triplets(awkward):
    mapping, data = awkward
    mapped = data.points @ mapping.T
    squared = np.square(mapped[:, None] - mapped).sum(axis=2)
    units = mapped / np.maximum(np.linalg.norm(mapped, axis=1, keepdims=True), 1e-12)
    cosine = 1 - units @ units.T
    pairs = [
        (i, j, data.classes != data.classes[i]) for i, row in enumerate(data.targets) for j in row if i != j
    ]

    def plain(d, margin):
        return sum(
            0.7 * d[i, j] + 0.3 * np.maximum(margin + d[i, j] - d[i, rest], 0).sum() for i, j, rest in pairs
        )

    assert len(pairs) == 20 * 3 + 2
    assert lmnn_loss(mapping, data, 0.3)[0] == pytest.approx(plain(squared, 1))
    assert cosine_lmnn_loss(mapping, data, 0.3, 0.2)[0] == pytest.approx(plain(cosine, 0.2))
    nearest_only = sum(max(1 + squared[i, j] - squared[i, rest].min(), 0) for i, j, rest in pairs)
    assert pflmnn_loss(mapping, data)[0] == pytest.approx(nearest_only)


def test_lmnn_reaches_the_loss_that_metric_learn_does_on_iris():
    points, classes = load_iris(return_X_y=True)
    # Iris has ties among the nearest classmates, which move the loss a little.
    assert lmnn_loss(np.eye(4), Neighbourhoods.nearest(points, classes, 3))[0] == pytest.approx(
        606.205, rel=0.01
    )
    assert LMNN().fit(points, classes).loss_ == pytest.approx(227, rel=0.02)


@pytest.mark.parametrize(
    ("learner", "vote"), [(LMNN(), MajorityVote), (PFLMNN(), MajorityVote), (CosineLMNN(), PseudoNeighbours)]
)
def test_a_learned_metric_sees_through_noisy_attributes(learner, vote):
    random, classes = np.random.default_rng(0), np.arange(300) % 2
    points = np.column_stack([classes - 0.5 + random.normal(0, 0.1, 300), random.normal(0, 2, (300, 6))])
    seen, unseen = (points[:150], classes[:150]), (points[150:], classes[150:])
    assert vote(3).fit(*seen).score(*unseen) < 0.8
    assert make_pipeline(learner, vote(3)).fit(*seen).score(*unseen) > 0.95
