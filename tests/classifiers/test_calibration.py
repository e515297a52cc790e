import numpy as np
import pytest
from scipy.special import softmax

from searchapp.classifiers.calibration import Calibration, ClassScores


def test_calibration_recovers_the_temperature_that_drew_the_classes():
    random = np.random.default_rng(0)
    held_out = ClassScores(random.normal(size=(4000, 4)), np.ones(4000))
    classes = random.multinomial(1, softmax(2 * held_out.values, axis=1)).argmax(axis=1)
    calibration = Calibration.fit(held_out, classes)
    assert calibration.scale == pytest.approx(2, rel=0.05)
    right = held_out.best == classes
    assert calibration.guess(held_out).confidence.mean() == pytest.approx(right.mean(), abs=0.02)


def test_confidence_matches_accuracy_when_errors_do_not_follow_a_softmax():
    """Each class has a twin, with which even a strong guess is often confused."""
    random = np.random.default_rng(0)
    guesses, strength = random.integers(40, size=4000), random.random(4000)
    scores = random.normal(0, 0.05, (4000, 40)) + np.eye(40)[guesses] * (0.2 + strength[:, None])
    scores += np.eye(40)[guesses ^ 1] * strength[:, None] / 2
    classes = np.where(random.random(4000) < 0.55 + 0.3 * strength, guesses, guesses ^ 1)
    held_out = ClassScores(scores, np.ones(4000))
    errors = Calibration.fit(held_out, classes).guess(held_out).confidence - (
        scores.argmax(axis=1) == classes
    )
    assert [errors[strength < 0.5].mean(), errors[strength > 0.5].mean()] == pytest.approx([0, 0], abs=0.04)


def test_more_confidence_is_needed_where_classes_are_easy_to_tell_apart():
    random, classes = np.random.default_rng(0), np.arange(300) % 3
    easy, hard = (
        ClassScores(np.eye(3)[classes] + random.normal(0, noise, (300, 3)), np.ones(300))
        for noise in (0.1, 1)
    )
    assert [Calibration.fit(held_out, classes).min_confidence for held_out in (easy, hard)] == [0.8, 0.5]
    assert Calibration.fit(easy, classes, min_confidence=0).min_confidence == 0


def test_an_unfamiliar_text_gets_the_confidence_of_chance():
    held_out = ClassScores(np.array([[1.0, -1], [1, -1]]), np.array([0.9, 0.1]))
    assert Calibration(min_familiarity=0.4).guess(held_out).confidence == pytest.approx([1, 0.5], abs=1e-3)
