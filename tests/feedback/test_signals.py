"""The table of signals is all that the ranker knows of them."""

import numpy as np
import pytest

from searchapp.feedback import signals
from searchapp.feedback.signals import SIGNALS, Basis, Scorer, Signal

NEED_EMBEDDINGS = {signals.query_embedding.name}


def scores(collection):
    """Of a page for a query and three subjects, on which every kind of ranking has a share."""
    examples = [collection.search(query).hits[0].id for query in ("jaguar car", "sleep", "苹果 手机")]
    session = collection.start_session("jaguar", examples, [collection.search("rainforest").hits[0].id])
    return {hit.id: hit.score for hit in session.next_round(30).hits}


@pytest.mark.parametrize("name", sorted(SIGNALS.keys() - NEED_EMBEDDINGS))
def test_every_signal_counts(sample, monkeypatch, name):
    before = scores(sample)
    assert scores(sample) == before
    monkeypatch.setitem(SIGNALS, name, SIGNALS[name]._replace(weight=0))
    assert scores(sample) != before


@pytest.mark.parametrize("basis", list(Basis))
def test_a_signal_that_is_added_to_the_table_ranks(sample, monkeypatch, basis):
    def fit(training, *_):
        direction = np.eye(training.features.vectors.shape[1], dtype=np.float32)[1]
        return Scorer(lambda passages: passages.vectors @ direction, direction=direction)

    before = scores(sample)
    monkeypatch.setitem(SIGNALS, "new", Signal("new", "", basis, 10, lambda _: 1, fit))
    assert scores(sample).keys() != before.keys()


def test_the_weights_follow_the_marks(sample, monkeypatch):
    def factors(relevant, irrelevant):
        seen = []
        spy = Signal("spy", "", Basis.MARKS, 1, lambda _: 1, seen.append)
        monkeypatch.setitem(SIGNALS, "spy", spy)
        ids = [document.id for document in sample.documents()]
        sample.start_session("sleep", ids[:relevant], ids[-irrelevant:]).next_ids()
        return {name: signal.factor(seen[-1]) for name, signal in SIGNALS.items()}

    narrow, broad, long_review = factors(2, 28), factors(25, 5), factors(25, 250)
    assert narrow["query"] > 2 * broad["query"]
    assert broad["distance"] > 5 * max(narrow["distance"], long_review["distance"])
    assert narrow["svm"] == broad["svm"] == long_review["svm"]
