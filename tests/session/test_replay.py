import numpy as np
import pytest

from searchapp.feedback.clustering import Clustering, Point, collection_prior
from searchapp.session.replay import Replay, Step

_RANDOM = np.random.default_rng(0)
VECTORS = np.eye(12)[_RANDOM.integers(4, size=120)] + _RANDOM.normal(0, 0.15, (120, 12))
POINTS = {position: Point(vector, 1) for position, vector in enumerate(VECTORS)}
STEPS = [Step(position, position + 1, 1) for position in POINTS]
START = Replay({0: Clustering(collection_prior(VECTORS), VECTORS.mean(axis=0))})


@pytest.fixture(scope="module")
def whole():
    return START.to(STEPS, POINTS)


@pytest.mark.parametrize("removed", [0, 1, 63, 100, 116, 119])
def test_a_step_taken_out_gives_what_a_replay_from_the_start_gives(whole, removed):
    steps = STEPS[:removed] + STEPS[removed + 1 :]
    resumed, fresh = whole.to(steps, POINTS), START.to(steps, POINTS)
    assert resumed.censuses == fresh.censuses
    assert [g.members for g in resumed.clustering.groups] == [g.members for g in fresh.clustering.groups]
    replayed = sum(new is not old for new, old in zip(resumed.censuses, whole.censuses, strict=False))
    assert replayed <= 2 * (len(STEPS) - removed)


def test_few_clusterings_are_kept_however_the_steps_arrive(whole):
    replay = START
    for count in range(len(STEPS) + 1):
        replay = replay.to(STEPS[:count], POINTS)
    assert replay.checkpoints.keys() == whole.checkpoints.keys()
    assert len(replay.checkpoints) <= 2 * np.log2(len(STEPS)) + 2
    assert replay.to([], POINTS).clustering.groups == ()
