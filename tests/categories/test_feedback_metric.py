"""A learned metric as the space in which feedback's clusters live."""

import numpy as np
import pytest
from click.testing import CliRunner

from searchapp import SearchAppError
from searchapp.cli import main


def vectors(collection):
    numbers = collection._store.documents.numbers(document.id for document in collection.documents())
    return collection._index.snapshot().features.of_documents(sorted(numbers.values())).vectors


def separation(collection):
    """How much nearer the documents of a category are to each other than to the rest."""
    labels, points = np.array([document.label for document in collection.documents()]), vectors(collection)
    cosines, same = points @ points.T, labels[:, None] == labels
    return cosines[same].mean() - cosines[~same].mean()


def test_it_draws_categories_together_until_it_is_switched_off(sample):
    usual, session = separation(sample), sample.start_session(relevant=["s048"])
    sample.train(feedback_metric=True)
    learned = separation(sample)
    assert learned > usual + 0.02
    assert {hit.category for hit in session.next_round(3).hits} == {"Health 健康"}
    sample.rebuild()
    assert separation(sample) == pytest.approx(learned, abs=0.01)
    assert sample.train().settings.feedback_metric
    sample.train(feedback_metric=False)
    assert separation(sample) == pytest.approx(usual, abs=1e-3)


def test_new_documents_join_the_learned_space_without_moving_it(sample):
    CliRunner().invoke(main, ["train", "--feedback-metric", "--index", str(sample.folder)])
    assert sample.categories.report().settings.feedback_metric
    before, first = vectors(sample), next(sample.documents())
    sample.add([{"id": "copy", "title": first.title, "text": first.text}])
    assert vectors(sample) == pytest.approx(np.vstack([before, before[0]]), abs=1e-5)


def test_too_few_labels_leave_the_space_alone(collection):
    collection.add([{"text": "football match", "label": "sport"}, {"text": "bank shares", "label": "money"}])
    before = vectors(collection)
    collection.train(feedback_metric=True)
    assert vectors(collection) == pytest.approx(before)
    with pytest.raises(SearchAppError, match="true or false"):
        collection.train(feedback_metric="yes")
