"""Map the dense space by a metric learned from the user's labels, to draw each category together."""

from dataclasses import replace

import numpy as np

from searchapp.retrieval.matrix import Matrix
from searchapp.retrieval.space import Space
from searchapp.store import Store
from searchapp.text.terms import TermCounts

FEEDBACK_METRIC = "feedback_metric"
"""A setting that names the latest training, if feedback is to use a learned metric."""

LEARNED_DOCUMENTS = 3000


def under_learned_metric(space: Space, matrix: Matrix, store: Store) -> Space:
    """The space as it is, if the labels no longer give two categories of two documents."""
    from searchapp.classifiers.lmnn import LMNN
    from searchapp.classifiers.pipeline import METRIC_STEPS

    labels = store.documents.labels()
    ids = np.random.default_rng(0).permutation(list(labels))[:LEARNED_DOCUMENTS].tolist()
    numbers = {id_: n for id_, n in store.documents.numbers(ids).items() if n < len(matrix.row_counts)}
    rows, counts = matrix.rows_of(np.array(list(numbers.values()), np.intp))
    firsts = rows[(np.cumsum(counts) - counts)[counts > 0]]
    classes = np.array([labels[id_] for id_ in numbers])[counts > 0]
    if (np.unique(classes, return_counts=True)[1] > 1).sum() < 2:
        return space
    points = space.project(TermCounts(matrix.keys, matrix.counts(firsts)))
    mapping = LMNN(max_iter=METRIC_STEPS).fit(points, classes).components_.T
    # Lengths stay as they were on average, since the space tells unfamiliar text by its shortness.
    stretch = np.linalg.norm(points @ mapping, axis=1).mean() or 1
    return replace(space, axes=np.ascontiguousarray(space.axes @ mapping / stretch, np.float32))
