"""Importing a file again: which source it is, which records it still has, which are back, and which are gone.

Row numbers and a file's name prove nothing: people sort, renumber and overwrite.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import count
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from more_itertools import map_reduce

from searchapp.duplicates import Citation, contradict
from searchapp.formats.fields import ROLES
from searchapp.records import Document
from searchapp.store import Store
from searchapp.store.base import Documents
from searchapp.store.sqlite.register import Fingerprint, Record, Register, SourceFile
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

# An unmounted drive or an unfinished copy loses more than this of a folder, or of a file's records.
_FEW, _SMALL_SHARE = 3, 0.2


def _exists(location: str) -> bool:
    """Whether the file is still there, or else the archive that held it."""
    try:
        return any(path.is_file() for path in (Path(location), *Path(location).parents))
    except OSError:
        return True


class SourceFinder:
    """Which earlier source a file is, and what it is called. Two files of one name are two sources.

    It serves one import, and `seen` are the keys of the sources that it has met. `contents` gives the
    location and checksum of each of the import's files, and is read only if one may have moved.
    """

    def __init__(self, store: Store, contents: Iterable[tuple[str, int]] = ()) -> None:
        self._register, self._contents = store.register, contents
        self._keys = count(self._register.last_key() + 1)
        self._vacated: set[tuple[int, str]] = set()  # the names that moved sources are giving up
        self.seen: set[int] = set()

    @cached_property
    def _checksums(self) -> dict[str, int]:
        return dict(self._contents)

    @cached_property
    def _locations(self) -> dict[int, list[str]]:
        return map_reduce(self._checksums, self._checksums.__getitem__)

    def _has_left(self, known: SourceFile) -> bool:
        if not (place := known.location):
            return False
        return not _exists(place) or self._checksums.get(place, known.checksum) != known.checksum

    def _has_moved(self, known: SourceFile) -> bool:
        """Its very bytes have turned up in a new place, so what lies in its old one is no edit of it."""
        held = {o.location for o in self._register.files_like(known) if o.checksum == known.checksum}
        if moved := not held.issuperset(self._locations.get(known.checksum, ())):
            self._vacated.add((known.key, known.source))
        return moved

    def candidates(self, file: SourceFile) -> Sequence[SourceFile]:
        """Its own bytes in its place, or moved there. Else those that it may be an edit or a copy of."""
        known = self._register.files_like(file)
        twins = [other for other in known if other.checksum == file.checksum]
        unseen = [other for other in known if file.location and other.key not in self.seen]
        here = [other for other in unseen if other.location == file.location]
        if same := [other for other in here if other in twins]:
            return same[:1]
        edited = [other for other in here if not self._has_moved(other)]
        twins.sort(key=lambda other: other.name != file.name)
        if moved := next((other for other in twins if other in unseen and self._has_left(other)), None):
            self._vacated.add((moved.key, moved.source))
            return [moved]
        return [*edited, *[other for other in twins if other.name == file.name][:1]]

    def continued(self, file: SourceFile, earlier: SourceFile) -> SourceFile:
        file = file._replace(key=earlier.key, tables=earlier.tables)
        if earlier.checksum == file.checksum:
            file = file._replace(encoding=file.encoding or earlier.encoding, copied=earlier.copied)
        if earlier.location == file.location and earlier.name.endswith(f"/{file.name}"):
            # It was once indexed from a folder further up.
            file = file._replace(name=earlier.name, label=earlier.label)
        if earlier.location != file.location and not (file.location and self._has_left(earlier)):
            file = file._replace(location=earlier.location or file.location, copied=True)
        return self._named(file, keep=earlier.name == file.name)

    def new(self, file: SourceFile) -> SourceFile:
        return self._named(file._replace(key=next(self._keys)), keep=False)

    def _named(self, file: SourceFile, *, keep: bool) -> SourceFile:
        taken = self._register.sources_like(file.name)
        if (own := taken.pop(file.key, None)) and keep:
            self._vacated.discard((file.key, own))
            return file._replace(source=own)
        used = {name for _, name in taken.items() - self._vacated}
        names = (f"{file.name} ({number})" if number > 1 else file.name for number in count(1))
        return file._replace(source=next(name for name in names if name not in used))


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


def is_under(location: str, folders: Iterable[str]) -> bool:
    return any(f"{location}/".startswith(f"{folder}/") for folder in folders)


def few_lost(lost: Mapping[str, int], kept: Mapping[str, int], folders: Iterable[str]) -> set[str]:
    """Of the locations that have `lost` records, those where each folder around them `kept` nearly all."""

    def surroundings(location: str) -> list[str]:
        around = [folder for folder in map(str, PurePosixPath(location).parents) if is_under(folder, folders)]
        return [location, *around] if location in kept else around

    lost_in, kept_in = Counter[str](), Counter[str]()
    for totals, counts in ((lost_in, lost), (kept_in, kept if lost else {})):
        for location, records in counts.items():
            totals.update(dict.fromkeys(surroundings(location), records))
    allowed = {place: max(_FEW, _SMALL_SHARE * (lost_in[place] + kept_in[place])) for place in lost_in}
    depleted = {place for place in lost_in if lost_in[place] > min(allowed[place], kept_in[place])}
    return {place for place in lost if is_under(place, folders) and depleted.isdisjoint(surroundings(place))}
