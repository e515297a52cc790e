import numpy as np

from searchapp.classifiers.base import assign_folds, balanced_sample


def test_every_class_is_in_every_training_fold():
    classes = np.repeat(np.arange(5), [1, 2, 2, 3, 17])
    folds = assign_folds(classes, 5)
    assert folds[0] == -1
    assert all(len(set(classes[folds != fold])) == 5 for fold in range(5))


def test_a_sample_thins_the_largest_classes():
    classes = np.repeat([0, 1, 2], [100, 3, 20])
    assert np.bincount(classes[balanced_sample(classes, 23)]).tolist() == [10, 3, 10]
