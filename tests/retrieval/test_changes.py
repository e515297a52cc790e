"""Changes to the documents: the index follows the store, and a refusal changes nothing."""

import random

import pytest

from searchapp import SearchAppError
from searchapp.retrieval import analysis
from searchapp.retrieval.local import writer
from searchapp.sample import sample_documents


def test_search_agrees_with_the_store_through_random_changes(collection):
    draw, words, stored = random.Random(0), ["alpha", "beta", "gamma", "数据", "会议"], {}
    for _ in range(40):
        if stored and draw.random() < 0.3:
            collection.delete([gone := draw.choice(list(stored))])
            del stored[gone]
        else:
            new = {
                str(draw.randrange(40)): " ".join(draw.sample(words, 2)) for _ in range(draw.randint(1, 4))
            }
            collection.add({"id": id_, "text": text} for id_, text in new.items())
            stored |= new
        word = draw.choice(words)
        for query in (word, f"text:{word}"):
            assert set(collection.matching_ids(query)) == {
                id_ for id_, text in stored.items() if word in text
            }


def test_a_small_change_leaves_the_base_alone_and_a_large_one_refits_the_space(sample):
    before = sample._index.snapshot().manifest
    sample.add([{"text": "Sleep and the jaguar"}])
    after = sample._index.snapshot().manifest
    assert (after.segments[0], after.space) == (before.segments[0], before.space)
    sample.add({"text": f"zymurgy kvass {n}"} for n in range(30))
    assert sample._index.snapshot().manifest.space != before.space


def test_parallel_batches_and_several_segments_find_the_same(sample, collection, monkeypatch):
    monkeypatch.setattr(analysis, "BATCH_CHARACTERS", 10_000)
    monkeypatch.setattr(writer, "SEGMENT_POSTINGS", 15_000)
    collection.add(sample_documents())
    assert len(collection._index.snapshot().manifest.segments) > 1
    for query in ("苹果 jaguar", "title:sleep", "insom* NOT 病毒"):
        assert set(collection.matching_ids(query)) == set(sample.matching_ids(query))


@pytest.mark.parametrize(
    "bad", ["text", {}, {"text": ["a"]}, {"text": "a\ud800"}, {"text": "a" * 5_000_001}], ids=type
)
def test_a_bad_document_is_refused_and_changes_nothing(collection, bad):
    with pytest.raises(SearchAppError):
        collection.add([{"text": "good"}] * 1500 + [{"text": "fine"}, bad])
    assert len(collection) == 0


def test_documents_come_back_as_given_and_an_id_is_replaced(collection):
    collection.add([{"id": "a", "text": "old"}, {"id": "a", "text": "new", "label": "law", "year": 2024}])
    [document] = collection.documents()
    assert (document.text, document.label, document.metadata) == ("new", "law", {"year": 2024})


def test_snapshots_share_their_features_until_a_text_changes(sample):
    features = sample._index.snapshot().features
    sample.set_label("s001", "another category")
    assert sample.search('category:"another category"').total == 1
    assert sample._index.snapshot().features is features
    sample.add([{"text": "One more document."}])
    assert sample._index.snapshot().features is not features
