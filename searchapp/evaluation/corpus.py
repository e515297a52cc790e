"""The documents of an experiment, and a throwaway collection of them that knows none of the answers."""

import random
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

from more_itertools import chunked

from searchapp.checks import checked_document
from searchapp.collection import Collection
from searchapp.errors import SearchAppError
from searchapp.evaluation import trec
from searchapp.importing import Imports
from searchapp.importing.files import ImportOptions
from searchapp.records import Document, Progress
from searchapp.store import STORE_FILE, Store
from searchapp.store.base import BATCH
from searchapp.text.analyzer import Analyzer
from searchapp.text.terms import SEARCHED_METADATA
from searchapp.works import Deleter


@contextmanager
def temporary_collection() -> Iterator[Collection]:
    with TemporaryDirectory() as folder, Collection.open(folder, create=True) as collection:
        yield collection


@dataclass(frozen=True)
class Corpus:
    """`documents` are as results show them. `records` gives each one's own record, then its duplicates."""

    name: str
    documents: list[Document]
    records: dict[str, list[Document]]
    analyzer: Analyzer = field(default_factory=Analyzer)
    problems: list[str] = field(default_factory=list)

    @classmethod
    def read(cls, path: Path, progress: Progress) -> Self:
        """A test collection's folder, whose documents are taken as they are, or a file to import."""
        if not path.is_dir():
            with TemporaryDirectory() as folder, closing(Store(Path(folder, STORE_FILE))) as store:
                imports = Imports(store, Deleter(store, set), lambda _: store.writer.holding())
                problems = [str(p) for p in imports.add([path], ImportOptions(), progress).problems]
                if problems and not len(store.documents):
                    raise SearchAppError("%(problem)s", problem=problems[0])
                return replace(cls._stored(path.stem, store), problems=problems)
        name, file = trec.located(path, "corpus.jsonl", "docs.jsonl")
        documents = map(checked_document, trec.json_records(trec.read_text(file), file))
        records = {document.id: [document] for document in documents}
        return cls(name, [group[0] for group in records.values()], records)

    @classmethod
    def of_collection(cls, folder: Path) -> Self:
        with Collection.open(folder) as collection:
            stored = cls._stored(collection.folder.name, collection._store)
            return replace(stored, analyzer=collection._index.analyzer())

    @classmethod
    def _stored(cls, name: str, store: Store) -> Self:
        works = (store.works.entries(ids) for ids in chunked(store.documents.shown_ids(), BATCH))
        shown = [entry for batch in works for entry in batch.values()]
        records = {entry.document.id: list(entry.copies) or [entry.document] for entry in shown}
        return cls(name, [entry.document for entry in shown], records)

    @cached_property
    def _known_as(self) -> dict[str, set[str]]:
        """A record from a file keeps the id that it had there in its metadata."""
        known: dict[str, set[str]] = {}
        for document, group in self.records.items():
            for own in (record.metadata["id"] for record in group if "id" in record.metadata):
                known.setdefault(str(own), set()).add(document)
        return known | {record.id: {document} for document, group in self.records.items() for record in group}

    def find(self, name: str) -> str | None:
        """The document that judgements call by this name."""
        documents = self._known_as.get(name, set())
        if len(documents) > 1:
            raise SearchAppError("The judged id %(id)r belongs to several different documents.", id=name)
        return next(iter(documents), None)

    def name_of(self, document: str) -> str:
        own = str(self.records[document][0].metadata.get("id", document))
        return own if self._known_as[own] == {document} else document

    @contextmanager
    def blinded(self, progress: Progress) -> Iterator[Collection]:
        """With no labels, only searched metadata, and shuffled, or ties in a sorted file would tell."""
        kept = (*SEARCHED_METADATA, "year")
        documents = [
            replace(d, label=None, metadata={name: d.metadata[name] for name in kept if name in d.metadata})
            for d in self.documents
        ]
        random.Random(0).shuffle(documents)
        with temporary_collection() as collection:
            collection.configure(segmenter=self.analyzer.segmenter, dictionary=self.analyzer.dictionary)
            collection.add(documents, progress=progress)
            yield collection
