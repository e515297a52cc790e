"""Tell an edited file from another of the same name, and pair its records with what they were.

Rows and row numbers prove nothing: people sort, insert and renumber them.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Mapping, Sequence
from operator import attrgetter
from typing import NamedTuple

from searchapp.importing.likeness import contradict, overlap
from searchapp.records import Document
from searchapp.store.imports import Fingerprint

# Strongest first. Records that agree in one of these are the same record.
_PROOFS = (
    ("whole",),
    ("wording", "doi"),
    ("wording", "own_id"),
    ("wording",),
    ("own_id", "text"),
    ("doi", "title"),
)
# These must single a record out, and the pair is then checked by `is_edit`.
_HINTS = (("own_id", "title"), ("doi",), ("text",), ("title",), ("own_id",))


class Pair(NamedTuple):
    """The stored document that a record continues. `by` names what they agree in, unless it is certain."""

    id: str
    whole: int
    by: tuple[str, ...] = ()


def _key(record: Fingerprint, parts: tuple[str, ...]) -> tuple[int, ...] | None:
    key = attrgetter("whole", *parts)(record)[1:]
    return None if None in key else key


def is_edition(earlier: Mapping[str, Fingerprint], records: Sequence[Fingerprint]) -> bool:
    """Whether at least half of the earlier file is still there."""
    evidence = (("wording",), ("own_id", "title"), ("own_id", "text"))
    present = {
        (parts, _key(record, parts)) for parts in evidence for record in records if _key(record, parts)
    }
    kept = sum(
        any((parts, _key(record, parts)) in present for parts in evidence) for record in earlier.values()
    )
    return 2 * kept >= len(earlier) > 0


def pair_records(
    earlier: Mapping[str, Fingerprint], records: Sequence[Fingerprint], *, same_bytes: bool
) -> dict[int, Pair]:
    """By place in `records`. With the `same_bytes`, read in another way, even the lines are proof."""
    pairs: dict[int, Pair] = {}
    left = dict(earlier)
    for parts in (*([("line",)] if same_bytes else []), *_PROOFS, *_HINTS):
        waiting: defaultdict[object, deque[str]] = defaultdict(deque)
        for id_, record in left.items():
            waiting[_key(record, parts)].append(id_)
        keys = {n: key for n, record in enumerate(records) if n not in pairs and (key := _key(record, parts))}
        hint, counts = parts in _HINTS, Counter(keys.values())
        for place, key in keys.items():
            ids = waiting.get(key)
            if not ids or (hint and (len(ids) > 1 or counts[key] > 1)):
                continue
            old, new = left[ids[0]], records[place]
            if old.doi and new.doi and old.doi != new.doi and parts != ("wording", "own_id"):
                continue
            # A title with no text, such as "Editorial", may be many records' whole wording.
            doubtful = hint or (parts[0] == "wording" and new.text is None)
            pairs[place] = Pair(ids[0], old.whole, parts if doubtful else ())
            del left[ids.popleft()]
    return pairs


def resembles(old: Document, new: Document) -> bool:
    return overlap(f"{old.title} {old.text}", f"{new.title} {new.text}")[1] >= 0.6


def replaces(old: Document, new: Document) -> bool:
    """Whether a file now holds another document altogether, as when a download takes an old one's name."""
    return min(len(old.text), len(new.text)) > 300 and overlap(old.text, new.text)[0] < 0.3


def is_edit(old: Document, new: Document, by: tuple[str, ...], *, trust_ids: bool) -> bool:
    """Whether a doubtful pair is one record. An id alone may be only a row's number."""
    if by == ("own_id",):
        return trust_ids or (resembles(old, new) and not contradict(old, new))
    return by in (("doi",), ("text",)) or not contradict(old, new) or (bool(new.text) and resembles(old, new))
