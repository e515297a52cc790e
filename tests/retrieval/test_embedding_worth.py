import numpy as np
import pytest

from searchapp.retrieval.local.embeddings import SegmentEmbeddings
from searchapp.scoring.arrays import unit


@pytest.mark.parametrize("habit", [0, 0.7], ids=["usual model", "model that finds all texts alike"])
@pytest.mark.parametrize(("subject", "worth"), [(0.1, 1), (0.5, 0.1)])
def test_embeddings_are_worth_little_among_documents_on_one_subject(habit, subject, worth):
    of_habit, of_subject, unrelated, *own = unit(np.random.default_rng(0).normal(size=(500, 4000)))
    documents = subject**0.5 * of_subject + (1 - subject) ** 0.5 * np.array(own)
    signature, *vectors = habit**0.5 * of_habit + (1 - habit) ** 0.5 * np.vstack([unrelated, documents])
    embeddings = SegmentEmbeddings(signature=signature.tolist(), centre=np.mean(vectors, axis=0).tolist())
    assert embeddings.worth == pytest.approx(worth)
