"""Cross-validation. Terms are selected, weighed and mapped within each training fold."""

from typing import NamedTuple

import numpy as np

from searchapp.classification.base import Ints, places_in_class
from searchapp.classification.calibration import Evidence
from searchapp.classification.model import TextModel
from searchapp.classification.selection import NoTermsError
from searchapp.classification.settings import TrainingSettings
from searchapp.records import Progress, no_progress
from searchapp.text.terms import TermCounts

_MANY_DOCUMENTS = 2000


class HeldOut(NamedTuple):
    """The evidence on each of `rows`, from a model that had not seen it. `assigned` is every text's fold."""

    rows: Ints
    evidence: Evidence
    folds: int
    assigned: Ints


def assign_folds(classes: Ints, folds: int) -> Ints:
    """Each class is dealt round the folds. The only member of a class gets -1: it is always trained on."""
    shuffled = np.random.default_rng(0).permutation(len(classes))
    places = np.empty_like(shuffled)
    places[shuffled] = places_in_class(classes[shuffled])
    sizes = np.bincount(classes)
    return np.where(sizes[classes] > 1, (places + np.cumsum(sizes)[classes]) % folds, -1)


def cross_validate(
    terms: TermCounts, classes: Ints, settings: TrainingSettings, progress: Progress = no_progress
) -> HeldOut:
    assigned = assign_folds(classes, 3 if len(classes) > _MANY_DOCUMENTS else 5)
    folds = np.unique(assigned[assigned >= 0])
    scores, familiarity = np.zeros((len(classes), classes.max() + 1)), np.zeros(len(classes))
    for done, fold in enumerate(folds):
        progress("Cross-validating", done, len(folds))
        training, testing = np.flatnonzero(assigned != fold), np.flatnonzero(assigned == fold)
        try:
            model = TextModel.fit(TermCounts(terms.keys, terms.counts[training]), classes[training], settings)
        except NoTermsError:
            continue  # this fold's texts get a blind guess, though all the folds together may have terms
        scores[testing], familiarity[testing] = model.evidence(TermCounts(terms.keys, terms.counts[testing]))
    rows = np.flatnonzero(assigned >= 0)
    return HeldOut(rows, Evidence(scores[rows], familiarity[rows]), len(folds), assigned)
