import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import normalize

from searchapp.classifiers.novelty import NoveltyDetector
from searchapp.text.terms import TermCounts

SUBJECTS, KNOWN, LABELLED, SAMPLED = 40, 20, 100, 700


@pytest.fixture(scope="module")
def texts():
    """Subjects whose words overlap more than their embeddings. The first texts are labelled."""
    random = np.random.default_rng(0)
    subjects = np.r_[np.arange(LABELLED) % KNOWN, np.arange(800) % SUBJECTS]
    counts = random.poisson(random.gamma(0.7, 0.06, (SUBJECTS, 500))[subjects]).astype(np.float32)
    embeddings = random.normal(size=(SUBJECTS, 64))[subjects] + random.normal(size=(len(subjects), 64))
    return TermCounts(np.arange(500), sparse.csr_array(counts)), normalize(embeddings), subjects


def fitted(texts, embedded=False, rejections=0):
    terms, embeddings, subjects = texts
    others, rejected = subjects[LABELLED:SAMPLED], np.zeros((SAMPLED - LABELLED, KNOWN), bool)
    rejected[np.flatnonzero(others >= KNOWN)[:rejections]] = True
    sample, own = terms.of(np.arange(SAMPLED)), embeddings[:SAMPLED] if embedded else None
    return NoveltyDetector.fit(sample, subjects[:LABELLED], others % KNOWN, rejected, own)[0]


def separation(detector, texts, embeddings=None):
    """Of the texts that it has not seen."""
    terms, _, subjects = texts
    return roc_auc_score(subjects[SAMPLED:] < KNOWN, detector.probabilities(terms, embeddings)[SAMPLED:])


def test_embeddings_tell_apart_what_words_cannot(texts):
    stored = NoveltyDetector.from_arrays(fitted(texts, embedded=True).arrays())
    assert separation(fitted(texts), texts) < 0.9 < 0.98 < separation(stored, texts, texts[1])


def test_a_text_without_an_embedding_is_judged_by_its_words(texts):
    terms, embeddings, subjects = texts
    known = fitted(texts, embedded=True).probabilities(terms, 0 * embeddings)[SAMPLED:]
    own = subjects[SAMPLED:] < KNOWN
    assert np.median(known[~own]) < 0.5 < np.median(known[own])


def test_a_text_is_judged_alike_alone_and_among_others(texts):
    (terms, embeddings, _), detector = texts, fitted(texts, embedded=True)
    alone = detector.probabilities(terms.of(np.array([-1])), embeddings[-1:])
    assert alone == pytest.approx(detector.probabilities(terms, embeddings)[-1:], abs=1e-5)


def test_rejections_do_not_drown_the_labels_of_many_classes(texts):
    assert separation(fitted(texts, rejections=20), texts) > separation(fitted(texts), texts) - 0.01
