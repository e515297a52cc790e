import numpy as np
import pytest
from scipy import sparse
from sklearn.svm import SVC

from searchapp.classifiers.svm import KernelSVM


@pytest.mark.parametrize(
    ("kernel", "theirs"),
    [
        ("polynomial", {"kernel": "poly", "coef0": 1}),
        ("rbf", {"kernel": "rbf"}),
        ("sigmoid", {"kernel": "sigmoid"}),
    ],
)
def test_kept_arrays_give_the_scores_of_scikit_learns_svm(kernel, theirs):
    random, classes = np.random.default_rng(0), np.arange(60) % 3
    points, unseen = random.normal(size=(60, 5)) + classes[:, None], random.normal(size=(10, 5))
    ours = KernelSVM(kernel, gamma=0.02, degree=3).fit(sparse.csr_array(points), classes)
    expected = SVC(gamma=0.02, degree=3, **theirs).fit(points, classes == 1).decision_function(unseen)
    assert ours.class_scores(unseen)[:, 1] == pytest.approx(expected, abs=0.03)
