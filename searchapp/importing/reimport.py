"""Importing a file again: which records it still has, and which are back.

Row numbers and a file's name prove nothing: people sort, renumber and overwrite.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from more_itertools import map_reduce

from searchapp.duplicates import Citation, contradict
from searchapp.formats.fields import ROLES
from searchapp.records import Document
from searchapp.store.base import Documents
from searchapp.store.sqlite.register import Fingerprint, Record, Register
from searchapp.works.sketches import share_kept, sketch

# Records that agree in one of these are the same. Strongest first.
_PROOFS = (("place",), ("whole",), ("content",), ("doi", "title", "text"))
_REREAD_PROOFS = (("place", "content"), ("place", "title", "text"), ("content",))
# One of these must single a record out, and the pair must then look like an edit. With none, it is alone.
_HINTS = (("title", "text"), ("doi",), ("title",), ("text",), ())
# The share of its wording that an edit keeps. A file's path says more for it than a row's place in a table.
_ROW_KEEPS, _FILE_KEEPS, _RETITLED_FILE_KEEPS, _DOUBT = 0.8, 0.66, 0.9, 0.4

# What a deleted record is looked up by. Strongest first.
_CLUES = ("content", "doi", "title")
_TELLING_CHARACTERS = 100  # a shorter text may be a stock phrase, such as "No abstract available"
_KEPT_WORDING = 0.8
_MOST_TRIED = 25  # for each clue, since thousands of records may share a title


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
    parts = ("doi", "title", "text")
    same = {part for part in parts if getattr(new, part) == (getattr(old.fingerprint, part) or 0)}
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


def shows_a_choice(stored: Document | None, read: Document) -> bool:
    """Whether a row was stored with other than the usual columns, and not just read less well.

    A column that was given a role is not kept under its own name.
    """
    if stored is None or stored.title not in ("", read.title) or stored.text not in read.text:
        return True
    relabelled = stored.label and stored.label != read.label and stored.label in str(read.metadata)
    return bool(relabelled or read.metadata.keys() - stored.metadata.keys() - {*ROLES, "date", "database"})


def _by_title(earlier: Sequence[Record], new: Sequence[Fingerprint]) -> dict[int, Record]:
    """Better readers may cut the same bytes at other lines. A mark was given to the title that was seen."""
    olds = map_reduce(earlier, lambda old: old.fingerprint.title)
    news = map_reduce(range(len(new)), lambda position: new[position].title)
    alone = (
        title for title in olds.keys() & news.keys() if title and len(olds[title]) == len(news[title]) == 1
    )
    return {news[title][0]: olds[title][0] for title in alone}


def pair_records(
    earlier: Sequence[Record],
    records: Iterable[tuple[Document, Fingerprint]],
    documents: Documents,
    *,
    reread: bool,
) -> Pairing:
    """Which earlier record each record of a changed file is. A `reread` one has the same bytes."""
    known = {hashed for old in earlier for hashed in (old.fingerprint.place, old.fingerprint.content)}
    new, changed = [], {}
    for position, (document, fingerprint) in enumerate(records):
        new.append(fingerprint)
        if known.isdisjoint((fingerprint.place, fingerprint.content)):
            changed[position] = document

    found, left = Pairing({}, {}), {old.id: old for old in sorted(earlier, key=lambda old: old.deleted)}
    present = [old for old in earlier if not old.missing_since]
    if reread:
        found.same.update({n: left.pop(old.id) for n, old in _by_title(present, new).items()})
    parts: Sequence[str]
    for parts in (*_REREAD_PROOFS, *_PROOFS) if reread else _PROOFS:
        waiting = defaultdict[object, deque[str]](deque)
        for old in left.values():
            waiting[_key(old.fingerprint, parts)].append(old.id)
        for position, fingerprint in enumerate(new):
            if position not in found.same and (key := _key(fingerprint, parts)) and waiting.get(key):
                found.same[position] = left.pop(waiting[key].popleft())

    for parts in _HINTS:
        holders = Counter(_key(old.fingerprint, parts) for old in present)
        holders.update(_key(fingerprint, parts) for fingerprint in new)
        olds = {_key(old.fingerprint, parts): old for old in present if old.id in left}
        keys = {position: _key(new[position], parts) for position in changed.keys() - found.same.keys()}
        singled_out = {key for key in keys.values() if key is not None and key in olds and holders[key] == 2}
        hinted = {position: olds[key] for position, key in keys.items() if key in singled_out}
        were = documents.find(old.id for old in hinted.values())
        for position, old in hinted.items():
            if verdict := _is_edit(old, were.get(old.id), new[position], changed[position]):
                found.same[position] = left.pop(old.id)
            elif verdict is None and old.id in were:
                found.doubtful[position] = old.id
    return found._replace(is_edition=2 * len(found.same) >= min(len(present), len(new)))


def _is_same_record(old: Record, document: Document, new: Fingerprint) -> bool:
    """For one that shares a clue. A DOI alone may be a whole book's, and like wording a template's."""
    was = old.fingerprint
    if was.content == new.content:
        return True
    if was.doi and new.doi:
        worded_alike = was.title == new.title or share_kept(old.sketch, document) >= _KEPT_WORDING
        return was.doi == new.doi and worded_alike
    # Its own columns, if it has any, may be what sets it apart.
    telling = len(document.text) > _TELLING_CHARACTERS and not Citation.of(document).particulars
    return was.text == new.text and telling


class DeletedRecords:
    """The deleted records that new ones may be. One that returns gets its id back, and so its marks."""

    def __init__(self, register: Register, fingerprints: Sequence[Fingerprint]) -> None:
        self._deleted: defaultdict[tuple[str, int], list[Record]] = defaultdict(list)
        for clue in _CLUES:
            for old in register.deleted_with(clue, (getattr(new, clue) for new in fingerprints)):
                self._deleted[clue, getattr(old.fingerprint, clue)].append(old)
        for records in self._deleted.values():
            records.sort(key=lambda old: not old.sketch)  # those that hold something of the user's first

    def of(self, document: Document, new: Fingerprint) -> Iterator[str]:
        for clue in _CLUES:
            olds = self._deleted.get((clue, getattr(new, clue)), [])[:_MOST_TRIED]
            yield from (old.id for old in olds if _is_same_record(old, document, new))
