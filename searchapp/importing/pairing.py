"""Which earlier record each record of a file is, when the file in that place has changed.

Row numbers and a file's name prove nothing: people sort, renumber and overwrite.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from searchapp.duplicates import contradict
from searchapp.records import Document
from searchapp.store.base import Documents
from searchapp.store.fingerprints import Fingerprint
from searchapp.store.sqlite.register import Record
from searchapp.works.sketches import share_kept, sketch

# Records that agree in one of these are the same. Strongest first.
_PROOFS = (("place",), ("whole",), ("content",), ("doi", "title", "text"))
# One of these must single a record out, and the pair must then look like an edit. With none, it is alone.
_HINTS = (("title", "text"), ("doi",), ("title",), ("text",), ())
# The share of its wording that an edit keeps. A file's path says more for it than a row's place in a table.
_ROW_KEEPS, _FILE_KEEPS, _RETITLED_FILE_KEEPS, _DOUBT = 0.8, 0.66, 0.9, 0.4


class Pairing(NamedTuple):
    """By position in the file: the record that each one is, or that it may be.

    The file is an edition of the earlier one if half of the records of either are in both.
    """

    same: dict[int, Record]
    doubtful: dict[int, str]
    is_edition: bool = False


def _key(record: Fingerprint, parts: Sequence[str]) -> tuple[int, ...] | None:
    key = tuple(getattr(record, part) for part in parts)
    return None if None in key else key


def _is_edit(old: Record, was: Document | None, new: Fingerprint, document: Document) -> bool | None:
    """None if it may be. Of a deleted record there is no document, and at most a sketch."""
    same = {
        part
        for part in ("doi", "title", "text")
        if getattr(new, part) == (getattr(old.fingerprint, part) or 0)
    }
    if "doi" in same and len(same) > 1:
        return True
    if (new.doi and old.fingerprint.doi and "doi" not in same) or (was and contradict(was, document)):
        return None if len(same) > 1 else False
    kept = 1 if len(same) > 1 else share_kept(sketch(was) if was else old.sketch, document)
    if new.line is None and old.fingerprint.line is None:
        proven = kept >= (_FILE_KEEPS if same else _RETITLED_FILE_KEEPS)
    else:
        proven = bool(same) and kept >= _ROW_KEEPS
    return proven or (None if same or kept >= _DOUBT else False)


def pair(
    earlier: Sequence[Record], records: Iterable[tuple[Document, Fingerprint]], documents: Documents
) -> Pairing:
    known = {hashed for old in earlier for hashed in (old.fingerprint.place, old.fingerprint.content)}
    new, changed = [], {}
    for position, (document, fingerprint) in enumerate(records):
        new.append(fingerprint)
        if known.isdisjoint((fingerprint.place, fingerprint.content)):
            changed[position] = document

    found, left = Pairing({}, {}), {old.id: old for old in sorted(earlier, key=lambda old: old.deleted)}
    parts: Sequence[str]
    for parts in _PROOFS:
        waiting = defaultdict[object, deque[str]](deque)
        for old in left.values():
            waiting[_key(old.fingerprint, parts)].append(old.id)
        for position, fingerprint in enumerate(new):
            if position not in found.same and (key := _key(fingerprint, parts)) and waiting.get(key):
                found.same[position] = left.pop(waiting[key].popleft())

    present = [old for old in earlier if not old.missing_since]
    for parts in _HINTS:
        holders = Counter(_key(old.fingerprint, parts) for old in present)
        holders.update(_key(fingerprint, parts) for fingerprint in new)
        olds = {_key(old.fingerprint, parts): old for old in present if old.id in left}
        keys = {position: _key(new[position], parts) for position in changed.keys() - found.same.keys()}
        hinted = {
            n: olds[key] for n, key in keys.items() if key is not None and key in olds and holders[key] == 2
        }
        were = documents.find(old.id for old in hinted.values())
        for position, old in hinted.items():
            if verdict := _is_edit(old, were.get(old.id), new[position], changed[position]):
                found.same[position] = left.pop(old.id)
            elif verdict is None and old.id in were:
                found.doubtful[position] = old.id
    return found._replace(is_edition=2 * len(found.same) >= min(len(present), len(new)))
