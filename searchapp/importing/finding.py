"""Find the works that the records of a file of marks stand for."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from searchapp.duplicates import Citation, Likeness, compare, contradict, normal_doi, normal_title
from searchapp.errors import SearchAppError
from searchapp.formats.base import ReadRecord
from searchapp.formats.fields import as_text
from searchapp.records import Document
from searchapp.store import Store

_Key = tuple[str, object]


def _keys(document: Document, document_id: object, id_columns: Iterable[str]) -> list[_Key]:
    """Strongest first. A record's `own id` is the one that it had in the user's file."""
    wording = document.title.strip(), document.text.strip()
    keys = {
        "id": as_text(document_id),
        "doi": normal_doi(document),
        "pmid": as_text(document.metadata.get("pmid")),
        "wording": wording if any(wording) else None,
        "title": normal_title(document.title),
        "own id": as_text(document.metadata.get("id")),
    }
    columns = [
        ("column", (name, cell)) for name in id_columns if (cell := as_text(document.metadata.get(name)))
    ]
    return [*((kind, value) for kind, value in keys.items() if value), *columns]


def _is_match(kind: str, listed: Document, stored: Document) -> bool:
    likeness = compare(Citation.of(listed), Citation.of(stored))
    if likeness >= Likeness.LIKELY:
        return True
    if kind in ("id", "own id"):  # another file's row numbers may equal these ids by chance
        bare = listed.title in ("", as_text(listed.metadata.get("id"))) and not (
            listed.text or normal_doi(listed)
        )
        titled = listed.title == stored.title and (bool(listed.title) or listed.text == stored.text)
        return (bare or titled) and not contradict(listed, stored)
    if kind == "doi" or (kind == "title" and listed.text and stored.text):
        return likeness >= Likeness.POSSIBLE
    return kind == "pmid" or not contradict(listed, stored)


def name_of(document: Document) -> str:
    identifiers = (document.metadata.get(name) for name in ("doi", "pmid", "id"))
    names = map(as_text, (document.title, *identifiers, document.text, *document.metadata.values()))
    return " ".join(next(filter(None, names), "")[:100].split())


class Finder:
    """Finds records among the stored documents, in one pass over them.

    `id_columns` are the user's own, which a file of marks shares with the file that the records came from.
    """

    def __init__(self, store: Store, entries: Sequence[ReadRecord], id_columns: Iterable[str]) -> None:
        self._store, self._id_columns = store, list(id_columns)
        wanted = {key for entry in entries for key in self._entry_keys(entry)}
        self._ids: defaultdict[_Key, list[str]] = defaultdict(list)
        for document in store.documents:
            for key in wanted.intersection(_keys(document, document.id, self._id_columns)):
                self._ids[key].append(document.id)

    def _entry_keys(self, entry: ReadRecord) -> list[_Key]:
        return _keys(entry.document, (entry.exported or entry.document.metadata).get("id"), self._id_columns)

    def find(self, entry: ReadRecord) -> str:
        """The id of the document that is shown for this record."""
        several = False
        for key in self._entry_keys(entry):
            found = self._store.documents.find(self._ids[key][:100]).values()
            matches = [stored.id for stored in found if _is_match(key[0], entry.document, stored)]
            shown = set(self._store.works.shown_as(matches).values())
            if len(shown) == 1:
                return shown.pop()
            several = several or bool(shown)
        raise SearchAppError(
            "Several documents match “%(record)s”." if several else "No document matches “%(record)s”.",
            record=name_of(entry.document),
        )
