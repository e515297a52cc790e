import numpy as np
import pytest
from scipy import sparse

from searchapp.classifiers.pipeline import TextModel
from searchapp.classifiers.settings import TrainingSettings
from searchapp.text.terms import TermCounts


@pytest.mark.parametrize("classifier", ["svm-bayes", "linear", "lmnn"])
def test_cross_validation_finds_nothing_in_noise(classifier):
    """Terms selected from all the documents would predict these random classes very well."""
    counts = sparse.csr_array(np.random.default_rng(0).poisson(0.1, (100, 3000)).astype(np.float32))
    classes, settings = np.arange(100) % 2, TrainingSettings(classifier, "chi", features=100)
    held_out = TextModel.cross_validate(TermCounts(np.arange(3000), counts), classes, settings)
    assert (held_out.scores.best == classes).mean() < 0.63
