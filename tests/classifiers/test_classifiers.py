import numpy as np
import pytest
from scipy import sparse
from scipy.special import softmax
from sklearn.metrics import f1_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import check_estimator

from searchapp.classifiers.calibration import Calibration, ClassScores
from searchapp.classifiers.knn import DensityVote, MajorityVote, PseudoNeighbours
from searchapp.classifiers.lmnn import LMNN, PFLMNN, CosineLMNN
from searchapp.classifiers.pipeline import TextModel
from searchapp.classifiers.sampling import assign_folds, balanced_sample
from searchapp.classifiers.settings import TrainingSettings
from searchapp.classifiers.svm import KernelSVM, LinearSVM
from searchapp.evaluation.attribute_weights import AdaptiveClustering
from searchapp.text.terms import TermCounts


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


def test_calibration_recovers_the_temperature_that_drew_the_classes():
    random = np.random.default_rng(0)
    held_out = ClassScores(random.normal(size=(4000, 4)), np.ones(4000))
    classes = random.multinomial(1, softmax(2 * held_out.values, axis=1)).argmax(axis=1)
    calibration = Calibration.fit(held_out, classes)
    assert calibration.scale == pytest.approx(2, rel=0.05)
    right = held_out.best == classes
    assert calibration.guess(held_out).confidence.mean() == pytest.approx(right.mean(), abs=0.02)


def test_confidence_matches_accuracy_when_errors_do_not_follow_a_softmax():
    """Each class has a twin, with which even a strong guess is often confused."""
    random = np.random.default_rng(0)
    guesses, strength = random.integers(40, size=4000), random.random(4000)
    scores = random.normal(0, 0.05, (4000, 40)) + np.eye(40)[guesses] * (0.2 + strength[:, None])
    scores += np.eye(40)[guesses ^ 1] * strength[:, None] / 2
    classes = np.where(random.random(4000) < 0.55 + 0.3 * strength, guesses, guesses ^ 1)
    held_out = ClassScores(scores, np.ones(4000))
    errors = Calibration.fit(held_out, classes).guess(held_out).confidence - (
        scores.argmax(axis=1) == classes
    )
    assert [errors[strength < 0.5].mean(), errors[strength > 0.5].mean()] == pytest.approx([0, 0], abs=0.04)


def test_more_confidence_is_needed_where_classes_are_easy_to_tell_apart():
    random, classes = np.random.default_rng(0), np.arange(300) % 3
    easy, hard = (
        ClassScores(np.eye(3)[classes] + random.normal(0, noise, (300, 3)), np.ones(300))
        for noise in (0.1, 1)
    )
    assert [Calibration.fit(held_out, classes).min_confidence for held_out in (easy, hard)] == [0.8, 0.5]
    assert Calibration.fit(easy, classes, min_confidence=0).min_confidence == 0


def test_an_unfamiliar_text_gets_the_confidence_of_chance():
    held_out = ClassScores(np.array([[1.0, -1], [1, -1]]), np.array([0.9, 0.1]))
    assert Calibration(min_familiarity=0.4).guess(held_out).confidence == pytest.approx([1, 0.5], abs=1e-3)


@pytest.mark.parametrize("classifier", ["svm-bayes", "linear", "lmnn"])
def test_cross_validation_finds_nothing_in_noise(classifier):
    """Terms selected from all the documents would predict these random classes very well."""
    counts = sparse.csr_array(np.random.default_rng(0).poisson(0.1, (100, 3000)).astype(np.float32))
    classes, settings = np.arange(100) % 2, TrainingSettings(classifier, "chi", features=100)
    held_out = TextModel.cross_validate(TermCounts(np.arange(3000), counts), classes, settings)
    assert (held_out.scores.best == classes).mean() < 0.63


def test_every_class_is_in_every_training_fold():
    classes = np.repeat(np.arange(5), [1, 2, 2, 3, 17])
    folds = assign_folds(classes, 5)
    assert folds[0] == -1
    assert all(len(set(classes[folds != fold])) == 5 for fold in range(5))


def test_a_sample_thins_the_largest_classes():
    classes = np.repeat([0, 1, 2], [100, 3, 20])
    assert np.bincount(classes[balanced_sample(classes, 23)]).tolist() == [10, 3, 10]
