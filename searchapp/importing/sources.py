"""Which earlier source a file is, and which of a folder's sources are really gone."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import count
from pathlib import Path, PurePosixPath

from more_itertools import map_reduce

from searchapp.store import Store
from searchapp.store.sqlite.register import SourceFile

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
