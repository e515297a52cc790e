import pytest
from sklearn.utils.estimator_checks import check_estimator

from searchapp.classifiers.knn import DensityVote, MajorityVote, PseudoNeighbours
from searchapp.classifiers.lmnn import LMNN, PFLMNN, CosineLMNN
from searchapp.classifiers.svm import KernelSVM, LinearSVM
from searchapp.evaluation.clustering import AdaptiveClustering


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize(
    "estimator",
    [
        *(learner(max_iter=3) for learner in (LMNN, PFLMNN, CosineLMNN)),
        *(vote(3) for vote in (MajorityVote, DensityVote, PseudoNeighbours)),
        LinearSVM(),
        KernelSVM(),
        AdaptiveClustering(steps=4),
    ],
    ids=lambda estimator: type(estimator).__name__,
)
def test_estimators_follow_scikit_learns_conventions(estimator):
    check_estimator(estimator)
