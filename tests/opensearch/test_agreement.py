"""OpenSearch against the local index, on the same documents."""

import re
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from searchapp import SearchAppError
from searchapp.opensearch import client, dsl
from searchapp.opensearch.index import index
from searchapp.opensearch.store import documents
from searchapp.sample import sample_documents

DOCUMENTS = list(sample_documents())
TEXT = " ".join(document["text"][:200] for document in DOCUMENTS[::7])
PHRASES = re.findall(r"[a-z]+ [a-z]+|[\u4e00-\u9fff]{1,4}", TEXT)

LEAVES = st.builds(
    str.format, st.sampled_from(["{}", '"{}"', 'text:"{}"', "title:({})", "{}*"]), st.sampled_from(PHRASES)
)
QUERIES = st.recursive(
    LEAVES,
    lambda parts: st.builds("({} {} {})".format, parts, st.sampled_from(["", "AND", "OR", "NOT"]), parts),
    max_leaves=3,
)


@pytest.fixture(scope="module")
def pair(opener):
    collections = opener("opensearch"), opener("local")
    for collection in collections:
        collection.add(DOCUMENTS)
    return collections


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(QUERIES)
def test_a_query_matches_the_same_documents(pair, query):
    ours, theirs = (set(collection.matching_ids(query)) for collection in pair)
    assert ours == theirs


@pytest.mark.parametrize("query", ["vaccine against a virus", "图像识别算法", "learn* 教育"])
def test_scores_and_facets_are_the_same(pair, query):
    ours, theirs = (collection.search(query, len(DOCUMENTS)) for collection in pair)
    assert ours.total >= 3
    assert ours.facets == theirs.facets
    assert {h.id: h.score for h in ours.hits} == pytest.approx({h.id: h.score for h in theirs.hits}, rel=0.03)


def test_results_go_on_past_the_window(pair, monkeypatch):
    whole = pair[0].matching_ids("the 的")
    monkeypatch.setitem(client.Client.scan.__kwdefaults__, "page", 7)
    monkeypatch.setattr(dsl, "MAX_TERMS", 5)
    monkeypatch.setattr(documents, "RESULT_WINDOW", 50)
    assert len(whole) > 100
    assert pair[0].matching_ids("the 的") == whole


def test_a_query_keeps_within_the_limit_on_clauses(pair):
    words = sorted(set(re.findall("[a-z]{3,}", " ".join(document["text"] for document in DOCUMENTS))))[:1100]
    phrases = " OR ".join(f'"{first} {second}"' for first, second in pairwise(words[:370]))
    for query in (" ".join(words), phrases):
        ours, theirs = (collection.search(query).total for collection in pair)
        assert ours == theirs
        assert len(pair[0].start_session(query).next_ids()) == 10
    with pytest.raises(SearchAppError, match="too broad"):
        pair[0].start_session(" OR ".join(f'"a b{n}"' for n in range(400)))


def test_labels_are_sampled_evenly(pair):
    labels = list(pair[0]._store.documents.labels(3 * len(pair[0].status().categories)).values())
    assert {labels.count(label) for label in labels} == {3}


def test_a_small_sample_and_a_full_table_of_columns_still_rank(opener, monkeypatch):
    monkeypatch.setattr(index, "SAMPLE_ROWS", 100)
    monkeypatch.setattr("searchapp.opensearch.index.features.SPARE", 1000)
    (collection := opener("opensearch")).add(DOCUMENTS)
    snapshot = collection._index.snapshot()
    size = len(snapshot.features.vocabulary.keys)
    features = snapshot.features.of_documents(range(1, len(DOCUMENTS) + 1))
    assert (snapshot.statistics.size, features.counts.shape[1]) == (100, size)
    assert np.allclose(np.linalg.norm(features.vectors, axis=1), 1, atol=0.01)
    assert collection._index.snapshot() is not snapshot
    health = [document["id"] for document in DOCUMENTS if document["label"].startswith("Health")]
    hits = collection.start_session(relevant=health[::8]).next_round().hits
    assert sum(hit.id in health for hit in hits) >= 7
