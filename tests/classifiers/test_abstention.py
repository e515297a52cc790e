import numpy as np
import pytest
from scipy.special import expit

from searchapp.classifiers.abstention import Limits


def admitted(gap):
    """The shares of own texts and of as many strangers, whose scores are `gap` spreads apart."""
    held_out, own, strangers = expit(
        gap * np.random.default_rng(0).normal([gap / 2, gap / 2, -gap / 2], 1, (2000, 3)).T
    )
    limits = Limits().fitted(held_out, np.ones(2000, bool), 1, np.r_[own, strangers])
    return limits.admit(own, own).mean(), limits.admit(strangers, strangers).mean()


def test_both_aims_are_met_where_they_can_be():
    own, strangers = admitted(2.2)
    assert own >= 0.85
    assert strangers <= 0.2


def test_where_they_conflict_a_likely_stranger_is_left_out():
    assert admitted(1.4) == pytest.approx((0.76, 0.24), abs=0.03)
