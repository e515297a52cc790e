import numpy as np
import pytest
from scipy import sparse, stats
from sklearn.metrics import mutual_info_score

from searchapp.classifiers import features
from searchapp.classifiers.features import (
    FeatureSelector,
    NoTermsError,
    TfIdf,
    concentration,
    contingencies,
    score_terms,
    telling_terms,
)
from searchapp.classifiers.settings import SELECTORS

COUNTS = sparse.csr_array(np.array([[3, 2, 1, 0, 1, 0, 0, 0, 0, 0]], float).T)
CLASSES = np.repeat([0, 1, 2], [4, 3, 3])


@pytest.fixture
def random_counts():
    random = np.random.default_rng(0)
    return sparse.csr_array(random.poisson(0.5, (60, 25)).astype(float)), random.integers(4, size=60)


@pytest.mark.parametrize(
    ("method", "aggregate", "expected"),
    [
        ("tf", "max", 7),
        ("df", "max", 4),
        ("chi", "max", 245 / 72),
        ("chi", "average", 565 / 252),
        ("chi-tf", "max", 245 / 48),
        ("chi-tf", "average", 0.4 * 245 / 48),
        ("mi", "max", 0.678072),
        ("mi", "average", -0.064107),
        ("ig", "max", 0.370951),
        ("ece", "max", 0.245764),
    ],
)
def test_scores_of_a_worked_example(method, aggregate, expected):
    assert score_terms(COUNTS, CLASSES, method, aggregate) == pytest.approx([expected], abs=1e-6)


def test_chi_square_agrees_with_scipy(random_counts):
    counts, classes = random_counts
    [table] = contingencies(counts, classes)
    for (term, label), score in np.ndenumerate(features.chi_square(table)):
        observed = stats.contingency.crosstab(counts.toarray()[:, term] > 0, classes == label).count
        assert score == pytest.approx(stats.chi2_contingency(observed, correction=False).statistic)


def test_information_gain_agrees_with_scikit_learn(random_counts):
    counts, classes = random_counts
    expected = [mutual_info_score(classes, column > 0) / np.log(2) for column in counts.toarray().T]
    assert score_terms(counts, classes, "ig") == pytest.approx(expected)


@pytest.mark.parametrize("method", SELECTORS)
def test_blocks_of_terms_give_the_scores_of_the_whole(method, random_counts, monkeypatch):
    whole = score_terms(*random_counts, method)
    monkeypatch.setattr(features, "_BLOCK_CELLS", 28)
    assert score_terms(*random_counts, method) == pytest.approx(whole)


@pytest.mark.parametrize("method", SELECTORS)
def test_terms_in_every_document_or_in_none_have_finite_scores(method):
    counts = sparse.csr_array(np.tile([1.0, 0.0], (10, 1)))
    assert np.isfinite(score_terms(counts, CLASSES, method, "average")).all()


def test_document_frequency_is_bounded_on_both_sides():
    counts = sparse.csr_array(np.triu(np.ones((10, 10))))  # term n is in n + 1 documents
    assert FeatureSelector("df", min_df=3, max_df=0.6).fit(counts, CLASSES).columns_.tolist() == [2, 3, 4, 5]
    assert FeatureSelector("df", 2, min_df=3, max_df=0.6).fit(counts, CLASSES).columns_.tolist() == [4, 5]
    with pytest.raises(NoTermsError):
        FeatureSelector(min_df=11).fit(counts, CLASSES)


def test_a_term_that_a_class_avoids_does_not_tell_of_it():
    counts = sparse.csr_array(np.column_stack([CLASSES != 0, CLASSES == 0, CLASSES == 2]).astype(float))
    assert [terms.tolist() for terms in telling_terms(counts, CLASSES, 5)] == [[1], [0], [2, 0]]


def test_concentration_is_one_less_the_entropy_of_a_terms_classes(random_counts):
    counts, classes = random_counts
    shares = np.array([(counts.toarray()[classes == label] > 0).mean(axis=0) for label in range(4)])
    expected = 1 - stats.entropy(shares * 15 + 1 / 4, base=4)
    assert concentration(counts, classes) == pytest.approx(expected, abs=1e-6)


def test_tf_idf_has_unit_length_and_leaves_an_empty_row_empty():
    counts = sparse.csr_array([[np.e, 1], [1, 0], [0, 0]])
    weights = np.array([2 * (1 + np.log(4 / 3)), 1 + np.log(4 / 2)])
    expected = [weights / np.linalg.norm(weights), [1, 0], [0, 0]]
    assert TfIdf().fit_transform(counts, [0, 1, 1]).toarray() == pytest.approx(np.array(expected))
