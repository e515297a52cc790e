"""Know a deleted record when it comes again, from any file. It gets its id back, and so its marks."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from searchapp.duplicates import Citation
from searchapp.records import Document
from searchapp.store.fingerprints import Fingerprint
from searchapp.store.sqlite.register import Record, Register
from searchapp.works.sketches import share_kept

_CLUES = ("content", "doi", "title")  # strongest first
_TELLING_CHARACTERS = 100  # a shorter text may be a stock phrase, such as "No abstract available"
_KEPT_WORDING = 0.8
_MOST_TRIED = 25  # for each clue, since thousands of records may share a title


def _is_same(old: Record, document: Document, new: Fingerprint) -> bool:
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


class Returns:
    """The deleted records that these may be."""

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
            yield from (old.id for old in olds if _is_same(old, document, new))
