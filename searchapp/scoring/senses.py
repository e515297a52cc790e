"""Give each sense of an ambiguous query its share of the first page.

Among matches that score nearly alike, the order says little more than how often each repeats the query's
words. If one sense tends to repeat them, it takes the whole page, and the user never learns of the others.
"""

import numpy as np

from searchapp.scoring.arrays import Floats, Ints, unit

PAGE = 10
MOST_RIVALS = 50
NEARLY_BEST = 0.8  # of the best score
SMALLEST_SENSE = 0.2  # of the rivals, which is two places on the page


def count_rivals(scores: Floats) -> int:
    """How many of these matches, best first, compete for the first page. None do if it has room for all."""
    count = int(np.count_nonzero(scores[:MOST_RIVALS] > NEARLY_BEST * scores.max(initial=0)))
    return count if count > PAGE else 0


def senses(vectors: Floats) -> Ints:
    """A number for each row's group, whose members are more alike than the rows are on the whole.

    The rows of groups that are too small have 0.
    """
    from scipy.cluster.hierarchy import fcluster, linkage

    centred = unit(vectors - vectors.mean(axis=0))
    distances = (1 - centred @ centred.T).clip(0)[np.triu_indices(len(vectors), 1)]
    groups = fcluster(linkage(distances, "average"), 1, "distance")
    return np.where(np.bincount(groups)[groups] >= SMALLEST_SENSE * len(vectors), groups, 0)


def order_by_turns(vectors: Floats) -> Ints | None:
    """An order of the rivals in which their senses take turns, each as often as its size deserves.

    None if they can stay best first, because every sense has half its due on the first page already.
    """
    sense = senses(vectors)
    sizes = np.bincount(sense)
    on_page = np.bincount(sense[:PAGE], minlength=len(sizes))
    if np.all((on_page / PAGE >= sizes / len(sense) / 2)[1:]):
        return None
    rank_in_sense = np.tril(sense[:, None] == sense, -1).sum(axis=1)
    return np.argsort(rank_in_sense / sizes[sense], kind="stable")
