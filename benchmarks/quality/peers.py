"""The methods that a user would pick instead, each written from its published recipe.

They share no text analysis with the product. They get Chinese as words and single characters, which most of
the originals cannot do.
"""

import logging
import re
from collections.abc import Callable, Sequence
from functools import cached_property

import jieba
import numpy as np
import Stemmer
from scipy import sparse
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from benchmarks.quality.datasets import full_text
from searchapp import Document
from searchapp.evaluation import baselines
from searchapp.evaluation.baselines import Baseline, centroid
from searchapp.evaluation.users import Topic
from searchapp.scoring.arrays import Floats

jieba.setLogLevel(logging.ERROR)

K1, B = 1.2, 0.75
_HAN = re.compile(r"[\u4e00-\u9fff]+")
_STEMMER = Stemmer.Stemmer("english")

Peer = Callable[["Matrices", str, list[int], list[int]], Floats]
"""Each document's score, given the query, the relevant rows and the irrelevant rows."""


def words(text: str) -> list[str]:
    latin = re.findall(r"[a-z0-9]{2,}", text.lower())
    stems: list[str] = _STEMMER.stemWords([word for word in latin if word not in ENGLISH_STOP_WORDS])
    return stems + [word for run in _HAN.findall(text) for word in jieba.cut_for_search(run)]


def terms(text: str) -> list[str]:
    return [word for word in words(text) if len(word) > 1] + list("".join(_HAN.findall(text)))


class Matrices:
    """The documents as the peers see them, one to a row."""

    def __init__(self, documents: Sequence[Document]) -> None:
        self._ids = [document.id for document in documents]
        self._texts = list(map(full_text, documents))
        self._vectorizer = CountVectorizer(analyzer=terms, dtype=np.float64)
        self.counts = counts = self._vectorizer.fit_transform(self._texts)
        self.size = len(documents)
        self.df = np.bincount(counts.indices, minlength=counts.shape[1])
        self._idf = np.log1p((self.size - self.df + 0.5) / (self.df + 0.5))
        lengths = np.ravel(counts.sum(axis=1))
        damping = np.repeat(K1 * (1 - B + B * lengths / lengths.mean()), np.diff(counts.indptr))
        self.bm25 = counts.copy()
        self.bm25.data = counts.data * (K1 + 1) / (counts.data + damping) * self._idf[counts.indices]
        self.tf_idf = self.weigh(counts)

    def count(self, query: str) -> sparse.csr_matrix:
        return self._vectorizer.transform([query])

    def weigh(self, counts: sparse.csr_matrix) -> sparse.csr_matrix:
        weights = counts.copy()
        weights.data = (1 + np.log(counts.data)) * self._idf[counts.indices]
        return normalize(weights)

    @cached_property
    def bigrams(self) -> sparse.csr_matrix:
        """ASReview's features."""
        spaced = [_HAN.sub(lambda run: f" {' '.join(jieba.cut(run[0]))} ", text) for text in self._texts]
        return TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, max_df=0.95).fit_transform(spaced)

    def start(self, peer: Peer, topic: Topic) -> Baseline:
        """With no marks yet, every peer ranks by BM25."""

        def score(relevant: list[int], irrelevant: list[int]) -> Floats:
            return (peer if relevant or irrelevant else bm25)(self, topic.query, relevant, irrelevant)

        return Baseline(self._ids, score, topic)


def bm25(matrices: Matrices, query: str, relevant: list[int], irrelevant: list[int]) -> Floats:
    """No feedback: the user pages on."""
    return matrices.bm25 @ centroid(matrices.count(query))


def rm3(matrices: Matrices, query: str, relevant: list[int], irrelevant: list[int]) -> Floats:
    """With 50 terms and a query weight of 0.3, which beat Anserini's 10 and 0.5 on the tuned sets."""
    original = centroid(normalize(matrices.count(query), "l1"))
    if not relevant:
        return matrices.bm25 @ original
    model = centroid(normalize(matrices.counts[relevant], "l1")) * (matrices.df <= 0.1 * matrices.size)
    model[np.argsort(-model)[50:]] = 0
    return matrices.bm25 @ (0.3 * original + 0.7 * model / max(model.sum(), 1e-12))


def rocchio(matrices: Matrices, query: str, relevant: list[int], irrelevant: list[int]) -> Floats:
    """With weights of 1, 2 and 0.5, which beat the textbook's 1, 0.75 and 0.15 on the tuned sets."""
    direction = centroid(matrices.weigh(matrices.count(query)))
    return baselines.rocchio(matrices.tf_idf, direction, relevant, irrelevant, (1, 2, 0.5))


def cal(matrices: Matrices, query: str, relevant: list[int], irrelevant: list[int]) -> Floats:
    """Continuous active learning: the query is a positive example, and 100 random documents are negative."""
    drawn = np.random.default_rng(len(irrelevant)).choice(matrices.size, 100, replace=False)
    negatives = irrelevant + [row for row in drawn.tolist() if row not in relevant]
    asked = [matrices.weigh(matrices.count(query))] if query else []
    examples = sparse.vstack([*asked, matrices.tf_idf[relevant + negatives]])
    labels = [1] * (len(asked) + len(relevant)) + [0] * len(negatives)
    model = LogisticRegression(C=10, solver="liblinear", class_weight="balanced")
    return model.fit(examples, labels).decision_function(matrices.tf_idf)


def turn_taking(matrices: Matrices, query: str, relevant: list[int], irrelevant: list[int]) -> Floats:
    """Diversity at any price: each of the first five examples takes its turn as a Rocchio query."""
    scores = np.array([rocchio(matrices, "", [example], irrelevant) for example in relevant[:5]])
    scores[:, relevant + irrelevant] = -np.inf
    ranks = np.argsort(np.argsort(-scores, kind="stable"))
    return -ranks.min(axis=0).astype(np.float32)


def asreview(matrices: Matrices, query: str, relevant: list[int], irrelevant: list[int]) -> Floats:
    """ASReview's default model, elas_u4. It takes no query."""
    sizes = len(relevant), len(irrelevant)
    weights = np.repeat([1, len(relevant) / (9.8 * len(irrelevant))], sizes)
    model = LinearSVC(C=0.11, random_state=0)
    model.fit(matrices.bigrams[relevant + irrelevant], np.repeat([1, 0], sizes), weights / weights.mean())
    return model.decision_function(matrices.bigrams)


def tf_idf_svm(training: Sequence[Document], texts: Sequence[str]) -> list[str]:
    """The usual recipe for classifying text."""
    vectorizer = TfidfVectorizer(analyzer=terms, sublinear_tf=True)
    examples = vectorizer.fit_transform(map(full_text, training))
    model = LinearSVC(random_state=0).fit(examples, [document.label for document in training])
    return list(model.predict(vectorizer.transform(texts)))
