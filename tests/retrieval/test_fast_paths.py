"""Each shortcut against the plain way of doing the same."""

import random

import numpy as np
import pytest
from scipy import sparse
from sklearn.svm import LinearSVC

from searchapp import Collection
from searchapp.feedback import svm
from searchapp.retrieval.local import snapshot
from searchapp.scoring.arrays import top_k
from searchapp.scoring.weights import K1, B, query_weights, tf_idf
from searchapp.text.terms import count_query

SUBJECTS = 40


def made_up_text(draw, subject):
    common = [f"common{draw.randrange(8)}x" for _ in range(draw.randrange(2, 9))]
    own = [f"s{subject}w{draw.randrange(25)}x" for _ in range(draw.randrange(4, 14))]
    return " ".join(common + own + [f"rare{draw.randrange(900)}x"])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Two segments, the first large enough to keep its commonest columns whole."""
    draw, folder = random.Random(0), tmp_path_factory.mktemp("made-up")
    documents = [{"id": str(n), "text": made_up_text(draw, n % SUBJECTS)} for n in range(3200)]
    with Collection.open(folder, create=True) as collection:
        collection.add(documents[:3000])
        collection.add(documents[3000:])
    return folder


@pytest.fixture
def large(folder):
    with Collection.open(folder) as collection:
        yield collection


def test_scores_are_bm25_of_the_counts(large):
    snapshot = large._index.snapshot()
    matrix, terms = snapshot.matrix, count_query(snapshot.analyzer, "common1x common2x s3w4x rare7x")
    assert len(matrix.segments) == 2
    assert matrix.frequency.max() > 1000
    columns = np.searchsorted(matrix.keys, terms.keys).clip(max=len(matrix.keys) - 1)
    weights = query_weights(terms) * matrix.idf[columns] * (matrix.keys[columns] == terms.keys)
    counts = matrix.counts(np.arange(matrix.size))[:, columns].toarray()
    damping = K1 * (1 - B + B * matrix.lengths / matrix.mean_length)
    plain = counts / (counts + damping[:, None]) @ weights
    assert matrix.bm25(terms.keys, query_weights(terms)) == pytest.approx(plain, rel=0.02)


def test_a_page_is_the_top_of_the_whole_ranking(large):
    for query in ("common1x", "s3w4x common2x", "rare7x NOT common3x", ""):
        assert [hit.id for hit in large.search(query).hits] == large.matching_ids(query)[:10]


def test_a_short_list_gives_the_pages_that_a_full_scan_does(large, monkeypatch):
    def pages():
        for subject in range(8):
            session = large.start_session(f"s{subject}w1x", [str(subject), str(subject + 20)], ["39"])
            yield {hit.document for hit in session.preview(10)}

    exact = list(pages())
    monkeypatch.setattr(snapshot, "EXACT_ROWS", 0)
    assert sum(len(full & rough) for full, rough in zip(exact, pages(), strict=True)) >= 78


@pytest.mark.parametrize("seed", range(5))
def test_the_best_of_many_are_those_of_a_stable_sort(seed):
    draw = np.random.default_rng(seed)
    scores = draw.integers(0, [3, 50, 10**6][seed % 3], 20_000).astype(np.float32)
    scores[draw.random(len(scores)) < [0, 0.5, 0.9999][seed // 2]] = -np.inf
    for count in (0, 1, 10, 300, 30_000):
        plain = np.argsort(-scores, kind="stable")[:count]
        assert top_k(scores, count).tolist() == plain[np.isfinite(scores[plain])].tolist()


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("gram_rows", "tolerance"), [(120, 1e-3), (100, 2e-2)])
def test_svms_agree_with_a_converged_liblinear(monkeypatch, seed, gram_rows, tolerance):
    draw = np.random.default_rng(seed)
    counts = sparse.csr_array(draw.poisson(draw.exponential(0.1, 400), (120, 400)).astype(np.float32))
    rows = tf_idf(counts, np.ones(400, np.float32))
    relevant, vectors = rows @ draw.normal(size=400) > 0.5, draw.normal(0, 0.2, (120, 5)).astype(np.float32)
    choices, whole = [np.arange(120), np.arange(10, 70)], np.hstack([rows.toarray(), vectors])
    monkeypatch.setattr(svm, "GRAM_ROWS", gram_rows)
    for weights, chosen in zip(svm.svm_weights(rows, vectors, relevant, choices), choices, strict=True):
        plain = LinearSVC(dual=True, tol=1e-6, max_iter=10**5)
        plain.fit(whole[chosen], relevant[chosen], sample_weight=svm.costs(relevant[chosen]))
        assert weights == pytest.approx(plain.coef_[0], abs=tolerance)


def test_kept_cluster_names_are_those_of_a_fresh_reading(large, folder):
    session = large.start_session("s1w1x s2w1x", ["1", "2"])
    for step in range(4):
        page = session.next_round()
        session.mark_many({h.id: "relevant" if n % 3 else "irrelevant" for n, h in enumerate(page.hits)})
        if step == 2:
            session.strike_word(page.clusters[0].keywords[0])
        with Collection.open(folder) as again:
            assert again.session(session.id).clusters == session.clusters


def test_chinese_completions_come_commonest_first(collection):
    collection.add([{"text": "数量"}, {"text": "数字 数据"}, {"text": "数据 数字"}, {"text": "数据"}])
    assert collection.complete("数") == ["数据", "数字", "数量"]
