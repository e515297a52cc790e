"""The verdicts on a pair of records."""

from enum import IntEnum


class Likeness(IntEnum):
    DIFFERENT = 0  # something shows them to be two works
    UNKNOWN = 1
    POSSIBLE = 2  # for the user to decide
    LIKELY = 3  # one work, unless either fits another work as well
    SAME = 4


DIFFERENT, UNKNOWN, POSSIBLE, LIKELY, SAME = Likeness
