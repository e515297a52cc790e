"""Two ways to look for attribute weights whose clustering earns a high reward. Weights sum to 1."""

import heapq
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from searchapp.classification.base import Floats, Ints
from searchapp.classification.clustering import Clustering

DISCOUNT = 0.9
LEARNING_RATE = 0.3
_ACTIONS_TRIED = 8
_SWEEP_BUDGET = 50
_SWEEP_THRESHOLD = 1e-4

Key = tuple[int, ...]


@dataclass
class State:
    """`value` is the discounted reward of the best known path from here, which may be to stay."""

    weights: Floats
    reward: float
    value: float
    predecessors: list[Key] = field(default_factory=list)


def sweep(states: dict[Key, State], changed: Key) -> None:
    """Prioritised sweeping: pass a state's value back to those that lead to it, the largest change first."""
    queue = [(0.0, changed)]
    for _ in range(_SWEEP_BUDGET):
        if not queue:
            return
        state = states[heapq.heappop(queue)[1]]
        action_value = state.reward + DISCOUNT * state.value
        for key in state.predecessors:
            if (change := action_value - states[key].value) > _SWEEP_THRESHOLD:
                states[key].value = action_value
                heapq.heappush(queue, (-change, key))


def search_weights(
    reward: Callable[[Floats], float],
    attributes: int,
    list_length: int,
    steps: int,
    random: np.random.Generator,
) -> Floats:
    """Best-first search from equal weights. An action scales one weight by 1 ± 0.25 to 0.5.

    The open list keeps `list_length` unexpanded states, so a length of 1 is a single greedy path.
    """
    states: dict[Key, State] = {}

    def visit(weights: Floats) -> Key:
        key = tuple(np.rint(weights * attributes * 100).astype(int).tolist())
        if key not in states:
            earned = reward(weights)
            states[key] = State(weights, earned, earned / (1 - DISCOUNT))
        return key

    def promise(key: Key) -> float:
        """Nothing is known yet beyond an open state, so it borrows the value of the one that led to it."""
        return states[key].reward + DISCOUNT * max(
            states[parent].value for parent in states[key].predecessors
        )

    open_list, expanded = [visit(np.full(attributes, 1 / attributes))], set()
    while open_list and steps > 0:
        expanded.add(parent := open_list.pop(0))
        for action in random.permutation(2 * attributes)[: min(_ACTIONS_TRIED, steps)]:
            weights = states[parent].weights.copy()
            weights[action // 2] *= 1 + (-1) ** action * random.uniform(0.25, 0.5)
            child, steps = visit(weights / weights.sum()), steps - 1
            states[child].predecessors.append(parent)
            sweep(states, child)
            if child not in expanded and child not in open_list:
                open_list.append(child)
        open_list = heapq.nlargest(list_length, open_list, key=promise)
    return max(states.values(), key=lambda state: state.reward).weights


def mean_differences(points: Floats) -> Floats:
    """Each attribute's mean absolute difference over all pairs, found by sorting rather than by pairing."""
    size = len(points)
    return (2 * np.arange(size) - size + 1) @ np.sort(points, axis=0) / (size * (size - 1) / 2)


def inside_outside(points: Floats, classes: Ints, clustering: Clustering, weights: Floats) -> Floats:
    """One update. It favours attributes on which a cluster's majority is tighter than the whole cluster."""
    for cluster, counts in enumerate(clustering.table(classes)):
        if 2 <= counts.max() < counts.sum():
            inside = clustering.members == cluster
            majority = inside & (classes == counts.argmax())
            gain = mean_differences(points[inside]) - mean_differences(points[majority])
            weights = weights * (1 + LEARNING_RATE * gain)
    return weights / weights.sum()  # type: ignore[no-any-return]
