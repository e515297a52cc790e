"""From term counts to features: select the best terms, weigh them, and perhaps reduce them by LSA."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse
from scipy.special import entr, rel_entr
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from searchapp.classifiers.base import Floats, Ints, Labels, Matrix, Transformer, membership, presence
from searchapp.scoring.arrays import top_k
from searchapp.text.terms import Keys, Kind, kinds

_BLOCK_CELLS = 250_000
_PRIOR_DOCUMENTS = 6
_PAIR_WEIGHT = 0.75


@dataclass(frozen=True)
class Contingency:
    """`a` and `occurrences` have a row for each term and a column for each class.

    A documents are in the class and have the term, B are outside it and have the term, C are in it without
    the term, and D are the rest. Scores take logarithms to base 2.
    """

    a: Floats
    occurrences: Floats
    class_sizes: Floats

    @property
    def n(self) -> float:
        return float(self.class_sizes.sum())

    @property
    def df(self) -> Floats:
        """A + B, as a column."""
        return self.a.sum(axis=1, keepdims=True)

    @property
    def priors(self) -> Floats:
        return self.class_sizes / self.n

    @property
    def association(self) -> Floats:
        """AD - BC, which is positive when the term speaks for the class."""
        return self.a * self.n - self.df * self.class_sizes


def contingencies(counts: sparse.csr_array, classes: Ints) -> Iterator[Contingency]:
    """The tables of consecutive blocks of terms, so that only a block is ever dense."""
    members, sizes = membership(classes), np.bincount(classes).astype(float)
    tables = [(members @ matrix).T.tocsr().astype(float) for matrix in (presence(counts), counts)]
    step = max(_BLOCK_CELLS // len(sizes), 1)
    for start in range(0, counts.shape[1], step):
        a, occurrences = (table[start : start + step].toarray() for table in tables)
        yield Contingency(a, occurrences, sizes)


def term_frequency(table: Contingency) -> Floats:
    return table.occurrences.sum(axis=1)


def document_frequency(table: Contingency) -> Floats:
    return table.df[:, 0]


def chi_square(table: Contingency) -> Floats:
    """N (AD - BC)² / ((A+B)(C+D)(A+C)(B+D)). Where a margin is empty the numerator is 0, and so is this."""
    df, sizes, n = table.df, table.class_sizes, table.n
    return n * table.association**2 / np.maximum(df * (n - df) * sizes * (n - sizes), 1)


def chi_square_by_frequency(table: Contingency) -> Floats:
    """CHI times the term's mean count in the class, where it speaks for the class. Our construction."""
    return chi_square(table) * table.occurrences / table.class_sizes * (table.association > 0)


def mutual_information(table: Contingency) -> Floats:
    """log P(t|c) / P(t). Both are smoothed by one, or a single A = 0 would make the average infinite."""
    return np.log2((table.a + 1) / (table.class_sizes + 2) / ((table.df + 1) / (table.n + 2)))


def _divergence(joint: Floats, priors: Floats) -> Floats:
    """P(e) Σ P(c|e) log P(c|e) / P(c), from the joint probabilities of an event and each class."""
    independent = joint.sum(axis=1, keepdims=True) * priors
    return rel_entr(joint, independent).sum(axis=1) / np.log(2)


def expected_cross_entropy(table: Contingency) -> Floats:
    return _divergence(table.a / table.n, table.priors)


def information_gain(table: Contingency) -> Floats:
    """The expected cross entropy of the term's presence, and of its absence."""
    return expected_cross_entropy(table) + _divergence((table.class_sizes - table.a) / table.n, table.priors)


SCORES: dict[str, Callable[[Contingency], Floats]] = {
    "tf": term_frequency,
    "df": document_frequency,
    "chi": chi_square,
    "chi-tf": chi_square_by_frequency,
    "ig": information_gain,
    "mi": mutual_information,
    "ece": expected_cross_entropy,
}


def score_terms(counts: sparse.csr_array, classes: Ints, method: str, aggregate: str = "max") -> Floats:
    """One score for each term. Scores for each class become their maximum, or their average under P(c)."""
    blocks = []
    for table in contingencies(counts, classes):
        scores = SCORES[method](table)
        if scores.ndim == 2:
            scores = scores.max(axis=1) if aggregate == "max" else scores @ table.priors
        blocks.append(scores)
    return np.concatenate(blocks)


def telling_terms(counts: sparse.csr_array, classes: Ints, limit: int) -> list[Ints]:
    """For each class, the columns that speak for it most strongly by CHI, best first."""
    blocks = (chi_square(table) * (table.association > 0) for table in contingencies(counts, classes))
    scores = sparse.vstack([sparse.csr_array(block) for block in blocks]).tocsc()
    columns = (scores[:, [number]] for number in range(scores.shape[1]))
    return [column.indices[top_k(column.data, limit)] for column in columns]


class NoTermsError(ValueError):
    """The bounds on document frequency leave nothing to learn from."""


@dataclass(eq=False)
class FeatureSelector(Transformer):
    """Keeps the `size` best terms among those in `min_df` documents or more and a share `max_df` or less."""

    _takes_sparse = True

    method: str = "ig"
    size: int = 10_000
    aggregate: str = "max"
    min_df: int = 1
    max_df: float = 1

    def fit(self, X: Matrix, y: Labels) -> Self:
        counts, classes = self._training_data(X, y)
        df = presence(counts).sum(axis=0)
        columns = np.flatnonzero((df >= self.min_df) & (df <= self.max_df * len(classes)))
        if not len(columns):
            raise NoTermsError
        if len(columns) > self.size:
            scores = score_terms(counts[:, columns], classes, self.method, self.aggregate)
            columns = np.sort(columns[top_k(scores, self.size)])
        self.columns_ = columns
        return self

    def transform(self, X: Matrix) -> sparse.csr_array:
        return self._rows(X)[:, self.columns_]


def concentration(counts: sparse.csr_array, classes: Ints) -> Floats:
    """1 - H(class | term) / log(classes): 0 for a term that all classes use alike. Our construction.

    Classes count as equally large. One more document, spread over them all, keeps rare terms modest.
    """
    sizes = np.bincount(classes)
    table = (sparse.diags_array(sizes.mean() / sizes) @ membership(classes) @ presence(counts)).tocoo()
    terms, prior = counts.shape[1], 1 / len(sizes)
    totals = np.bincount(table.col, table.data, terms) + 1
    used = np.bincount(table.col, entr((table.data + prior) / totals[table.col]), terms)
    unused = (len(sizes) - np.bincount(table.col, minlength=terms)) * entr(prior / totals)
    return np.maximum(1 - (used + unused) / np.log(max(len(sizes), 2)), 1e-6)


def agreement(counts: sparse.csr_array, classes: Ints) -> Floats:
    """How much more often than by chance two documents with a term are of one class. Our construction.

    Among many classes, boilerplate that is in a few documents looks concentrated, but it has no agreement.
    A few more documents, with the agreement of the average term, stand in where there is little evidence.
    """
    table, terms = (membership(classes) @ presence(counts)).tocoo(), counts.shape[1]
    df = np.bincount(table.col, table.data, terms)
    chance = ((np.bincount(classes) - 1) / len(classes))[table.row]
    excess = ((table.data - 1) / np.maximum(df[table.col] - 1, 1) - chance) / (1 - chance)
    observed, others = np.bincount(table.col, table.data * excess, terms) / np.maximum(df, 1), df - 1
    average = max(observed[others > 0].sum() / max((others > 0).sum(), 1), 0.01)
    shrunk = (observed * others + _PRIOR_DOCUMENTS * average) / (others + _PRIOR_DOCUMENTS)
    return np.maximum(shrunk, average / 1000)


def idf(counts: sparse.csr_array) -> Floats:
    return 1 + np.log((counts.shape[0] + 1) / (presence(counts).sum(axis=0) + 1))


def pair_discount(keys: Keys) -> Floats:
    """Pairs repeat what their words and characters say, and being rare they would drown those."""
    return np.where(np.isin(kinds(keys), [Kind.WORD_PAIR, Kind.CHARACTER_PAIR]), _PAIR_WEIGHT, 1)


@dataclass(eq=False)
class TfIdf(Transformer):
    """(1 + ln tf) (1 + ln((N + 1) / (DF + 1))), with the second factor raised to `power`."""

    _takes_sparse = True

    power: float = 1

    def fit(self, X: Matrix, y: Labels) -> Self:
        counts, _ = self._training_data(X, y)
        self.weights_ = (idf(counts) ** self.power).astype(np.float32)
        return self

    def transform(self, X: Matrix) -> sparse.csr_array:
        rows = self._rows(X).copy()
        rows.eliminate_zeros()
        # Not `scoring.tf_idf`, which sums in single precision. LMNN's descent magnifies the difference.
        rows.data = (1 + np.log(rows.data)) * self.weights_[rows.indices]
        return normalize(rows, copy=False)


@dataclass(eq=False)
class LSA(Transformer):
    """Latent semantic analysis, in as many of the `dimensions` as the data has."""

    _takes_sparse = True

    dimensions: int = 200

    def fit(self, X: Matrix, y: Labels) -> Self:
        rows, _ = self._training_data(X, y)
        dimensions = min(self.dimensions, *rows.shape)
        axes = randomized_svd(rows, dimensions, n_iter=3, random_state=0)[2]
        self.axes_ = np.ascontiguousarray(axes.T)
        return self

    def transform(self, X: Matrix) -> Floats:
        return normalize(self._rows(X) @ self.axes_)
