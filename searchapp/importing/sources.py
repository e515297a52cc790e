"""Which earlier source a file is, and what it is called. Two files of one name are two sources."""

from collections.abc import Sequence
from itertools import count
from pathlib import Path

from searchapp.store import Store
from searchapp.store.register import SourceFile


def _exists(location: str | None) -> bool:
    """Whether the file is still there, or else the archive that held it."""
    try:
        return location is not None and any(p.is_file() for p in (Path(location), *Path(location).parents))
    except OSError:
        return True


class Sources:
    """For one import. `seen` are the keys of the sources that it has met."""

    def __init__(self, store: Store) -> None:
        self._register = store.register
        self._keys = count(self._register.last_key() + 1)
        self.seen: set[int] = set()

    def candidates(self, file: SourceFile) -> Sequence[SourceFile]:
        """Those in its place, and then one with its bytes that has its name or has been moved."""
        known = self._register.files_like(file)
        here = [other for other in known if file.location and other.location == file.location]
        twins = [other for other in known if other.checksum == file.checksum]
        moved = (
            o
            for o in twins
            if file.location and o.location and o.key not in self.seen and not _exists(o.location)
        )
        twin = next((other for other in twins if other.name == file.name), None) or next(moved, None)
        return [other for other in here if other in twins][:1] or [*here, *filter(None, [twin])]

    def continued(self, file: SourceFile, earlier: SourceFile) -> SourceFile:
        file = file._replace(key=earlier.key, tables=earlier.tables)
        if earlier.checksum == file.checksum:
            file = file._replace(encoding=file.encoding or earlier.encoding)
        if earlier.location == file.location and earlier.name.endswith(f"/{file.name}"):
            # It was once indexed from a folder further up.
            file = file._replace(name=earlier.name, label=earlier.label)
        if not file.location or _exists(earlier.location):
            file = file._replace(location=earlier.location)
        return self._named(file, keep=earlier.name == file.name)

    def new(self, file: SourceFile) -> SourceFile:
        return self._named(file._replace(key=next(self._keys)), keep=False)

    def _named(self, file: SourceFile, *, keep: bool) -> SourceFile:
        taken = self._register.sources_like(file.name)
        if (own := taken.pop(file.key, None)) and keep:
            return file._replace(source=own)
        used = set(taken.values())
        names = (f"{file.name} ({number})" if number > 1 else file.name for number in count(1))
        return file._replace(source=next(name for name in names if name not in used))
