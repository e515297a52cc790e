import numpy as np

from searchapp.classifiers.calibration import ClassScores, cross_validate
from searchapp.classifiers.offsets import fit_offsets, shifted


def held_out(values, classes):
    return cross_validate(classes, lambda _, rows: ClassScores(values[rows], np.ones(len(rows))))


def test_a_class_that_attracts_others_texts_gives_them_back():
    classes = np.arange(600) % 6
    values = 2 * np.eye(6)[classes] + np.random.default_rng(0).normal(size=(600, 6))
    biased = values + 2 * np.eye(6)[0]
    offsets, scores = fit_offsets(held_out(biased, classes), classes)
    assert offsets.argmin() == 0
    assert np.mean(biased.argmax(axis=1) == classes) < 0.6 < 0.7 < np.mean(scores.best == classes)
    assert not shifted(ClassScores(np.zeros((1, 6)), np.zeros(1)), offsets).values.any()


def test_a_class_of_one_has_no_offset():
    classes = np.array([0, 1, 2, *[1, 2] * 10])
    values = np.random.default_rng(0).normal(size=(len(classes), 3))
    offsets, _ = fit_offsets(held_out(values, classes), classes)
    assert (offsets != 0).tolist() == [False, True, True]
