"""The public API: the one place where the store, the index and the features meet."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, Self

from searchapp.browsing import Browsing
from searchapp.categories import Categories, Labelling, Labellings, TrainingReport, TrainingSettings
from searchapp.checks import (
    checked_count,
    checked_document,
    checked_list,
    checked_paths,
    checked_text,
    checked_texts,
)
from searchapp.errors import SearchAppError, StorageError
from searchapp.records import (
    AnyPath,
    Document,
    Filters,
    Page,
    Prediction,
    Progress,
    Status,
    no_progress,
)
from searchapp.retrieval import results
from searchapp.retrieval.base import Index, Scope
from searchapp.retrieval.facets import Facets, known_filters
from searchapp.retrieval.local.index import LocalIndex
from searchapp.retrieval.local.semantic import EmbeddingReport, EmbeddingStatus, Semantic
from searchapp.session import Session
from searchapp.session.stages import Stages
from searchapp.store import STORE_FILE, Store, backups, store_folder
from searchapp.store.base import StoredDocument, refusal, unknown
from searchapp.store.spooling import spooled
from searchapp.store.sqlite.database import OPENSEARCH
from searchapp.text.query_parser import parse
from searchapp.text.snippets import Highlighter
from searchapp.works import Deleter, Deletion, Duplicates, Splits, follow_wholes, put, set_label, settle

if TYPE_CHECKING:
    from searchapp.accounts import Access
    from searchapp.attachments import Attachments, FullTexts
    from searchapp.importing import ImportReport, Imports
    from searchapp.importing.marks import MarksReport
    from searchapp.review import Review

Urls = str | Iterable[str]


def _opened(folder: Path) -> tuple[Store, Index]:
    store = Store(folder / STORE_FILE)
    if not store.settings.get(OPENSEARCH):
        return store, LocalIndex(folder / "derived", store)
    store.close()
    from searchapp.opensearch.index.index import OpenSearchIndex
    from searchapp.opensearch.store import OpenSearchStore

    store = OpenSearchStore(folder / STORE_FILE)
    return store, OpenSearchIndex(folder / "derived", store)


class Collection(Stages, Browsing):
    """Documents, their index and their sessions, in one folder. Safe to share between threads."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        super().__init__(*_opened(folder))
        address = self._store.settings.get(OPENSEARCH, {})
        self.opensearch: list[str] = address.get("urls", [])
        """The URLs of the OpenSearch nodes that hold the documents, if the folder does not."""
        self.opensearch_prefix: str | None = address.get("name")
        """What the names of its indexes there begin with."""
        self._deleter = Deleter(self._store, self._annotated_ids)
        self.duplicates = Duplicates(self._store, self._changing)
        self.splits = Splits(self._store, self._deleter, self._changing)
        self.facets = Facets(self._store, self._index)
        self.categories = Categories(self._store, self._index, folder / "classifier")
        self.labellings = Labellings(
            self._store, self._index, self.categories, partial(self._changing, embed_new=False)
        )
        if not self._store.is_settled:
            # If it is busy the writer will see to this, and if it cannot be written it must still open.
            with suppress(StorageError), self._index.writing(wait=0):
                settle(self._store)

    @classmethod
    def open(
        cls, folder: AnyPath, *, create: bool = False, opensearch: Urls | None = None, shards: int = 1
    ) -> Self:
        """`opensearch` puts a new collection on those nodes, in so many `shards`, and is remembered."""
        folder = Path(folder).absolute()
        if opensearch is not None:
            from searchapp.opensearch.client import Address
            from searchapp.opensearch.store import attach

            address = Address.new(opensearch, shards)
            attach(store_folder(folder, create) / STORE_FILE, address)
        return cls(store_folder(folder, create))

    def close(self) -> None:
        """No file stays open, so that even Windows can then move or delete the folder."""
        self._store.close()
        self._index.close()
        self.categories.release()
        for session in list(self._in_use.values()):
            session.journal.release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    # Documents

    def __len__(self) -> int:
        return len(self._store.documents)

    def get(self, document_id: str) -> Document:
        return self._store.documents.get(document_id)

    def work(self, document_id: str) -> StoredDocument:
        """The work of any record, as results show it, with all its `copies` if it has several."""
        for work in self._store.works.entries([str(document_id)]).values():
            return work
        raise unknown(document_id)

    def documents(self) -> Iterator[Document]:
        return iter(self._store.documents)

    def add(
        self, documents: Iterable[Mapping[str, Any] | Document], *, progress: Progress = no_progress
    ) -> None:
        """Add or replace all of them, or none if one is malformed.

        OpenSearch may refuse some that are well formed. It stores the others, and the error names each.
        """
        checked, refused = map(checked_document, checked_list(documents, "documents")), dict[str, str]()
        with self._changing(progress):
            for batch in spooled(checked, self.folder):
                refused |= put(self._store, batch)
        if refused:
            raise refusal(refused)

    def add_files(
        self,
        paths: Iterable[AnyPath] | AnyPath,
        *,
        encoding: str | None = None,
        columns: Mapping[str, str] | None = None,
        remove_missing: bool = False,
        uploaded: bool = False,
        progress: Progress = no_progress,
    ) -> "ImportReport":
        """`columns` names the column for a role, such as `{"title": "Name"}`.

        `remove_missing` removes whatever is gone from these files and folders, however much that is.
        `uploaded` says that the paths are temporary, and so tell nothing about which files these are.
        """
        from searchapp.importing.files import ImportOptions

        options = ImportOptions(encoding, dict(columns or {}), remove_missing, uploaded)
        return self.imports.add(checked_paths(paths), options, progress)

    @cached_property
    def imports(self) -> "Imports":
        from searchapp.importing import Imports

        return Imports(self._store, self._deleter, self._changing)

    def sources(self) -> dict[str, int]:
        """How many records each holds, duplicates included, in the order of their names."""
        return self._store.documents.sources()

    def ids_from(self, source: str) -> list[str]:
        return self._store.documents.ids_from(checked_text(source, "source", 10**4))

    def delete(self, ids: Iterable[str]) -> int:
        """Their marks and labels pass to any other copy, and count again if the documents come back."""
        with self._changing(embed_new=False):
            return self._deleter.delete(checked_texts(ids, "ids"))

    def delete_source(self, name: str, *, dry_run: bool = False) -> Deletion:
        """All but the last copy of what is marked, noted, labelled or has a PDF. A `dry_run` only counts."""
        with nullcontext() if dry_run else self._changing(embed_new=False):
            return self._deleter.delete_source(checked_text(name, "source", 10**4), dry_run=dry_run)

    # Searching

    def search(
        self,
        query: str = "",
        limit: int = 10,
        category: str | Sequence[str] | None = None,
        *,
        offset: int = 0,
        filters: Filters | None = None,
        sort: str = "relevance",
    ) -> Page:
        """The documents that match, best first or, with `sort="year"`, newest first. No query matches all."""
        filters = known_filters(self._index, filters, category)
        return results.search(self._store, self._index, query, filters, offset, limit, sort)

    def matching_ids(self, query: str = "", filters: Filters | None = None) -> list[str]:
        """Every match of a search, best first."""
        return results.matching_ids(self._store, self._index, query, known_filters(self._index, filters))

    def complete(self, typed: str, limit: int = 8) -> list[str]:
        """Ways to finish the last word of a query."""
        return self._index.snapshot().speller.complete(parse(typed).text, checked_count(limit, "limit"))

    def highlighter(self, queries: Iterable[str]) -> Highlighter:
        """Finds these queries' words in any text. It has no further need of the collection."""
        snapshot = self._index.snapshot()
        return Highlighter(
            snapshot.analyzer, [leaf for query in queries for leaf in snapshot.parse(query).wanted]
        )

    # Sessions, beyond the calls that it inherits

    def review(self, session_id: str | Session) -> "Review":
        """How far a session has come: its pictures, its report and whether it can stop."""
        from searchapp.review import Review

        return Review(self._given(session_id))

    def stage(self, session_id: str | Session) -> "FullTexts":
        """What a next stage has sought and retrieved, with the calls that give it PDFs."""
        from searchapp.attachments import FullTexts

        return FullTexts(self._given(session_id), self.attachments, self.session)

    @cached_property
    def attachments(self) -> "Attachments":
        from searchapp.attachments import Attachments

        return Attachments(self._store, self._index)

    def import_marks(
        self, session_id: str | Session, path: AnyPath, *, all_relevant: bool = False
    ) -> "MarksReport":
        from searchapp.importing.marks import import_marks

        return import_marks(self._given(session_id), self._store, Path(path), all_relevant=all_relevant)

    def export_session(
        self,
        session_id: str,
        output: BinaryIO,
        extension: str,
        *,
        marks: Iterable[str] | None = None,
        clusters: Iterable[str] | None = None,
        filters: Filters | None = None,
        duplicates: bool | None = None,
        own: bool = False,
    ) -> int:
        """Every record, or only the works that are chosen. See `Selection`."""
        from searchapp.exporting import Selection, export_session

        among = set(self.matching_ids("", filters)) if filters else None
        selection = Selection(marks, clusters, among, duplicates, own)
        return export_session(self.session(session_id), self._store, output, extension, selection)

    def export_reading(self, session_id: str, output: BinaryIO) -> None:
        """For another laptop: the question, the criteria and the records to read, without any marks."""
        from searchapp.importing.readings import export_reading

        export_reading(self.session(session_id).paused(), self._store, output)

    def start_reading(self, path: AnyPath) -> Session:
        """A session over the records of such a file. Those that the collection lacks are imported."""
        from searchapp.importing.readings import take_reading

        add_file = partial(self.add_files, uploaded=True)
        return self._reading_for(*take_reading(self._store, Path(path), add_file))

    def export_search(self, query: str, filters: Filters | None, output: BinaryIO, extension: str) -> int:
        from searchapp.exporting import export_documents

        return export_documents(self._store, self.matching_ids(query, filters), output, extension)

    # Categories

    def set_label(self, document_id: str, label: str | None) -> str | None:
        """Give a work its category, or with None leave that to the classifier. No file overrules this.

        Returns the label, spelled as its category is.
        """
        if not (label := set_label(self._store, str(document_id), label)):
            self.categories.catch_up()
        return label

    def category_from_search(
        self,
        label: str,
        query: str = "",
        filters: Filters | None = None,
        *,
        limit: int | None = None,
        train: bool = True,
    ) -> Labelling:
        """Label the matches, or the best `limit`, and learn to find more. A topic is a filter."""
        return self.labellings.from_search(label, query, filters, limit, train=train)

    def category_from_session(
        self, label: str, session_id: str | Session, cluster: str | None = None, *, train: bool = True
    ) -> Labelling:
        """Label what a session, or one of its clusters, found. What it marked irrelevant is kept out."""
        return self.labellings.from_session(label, self._given(session_id).paused(), cluster, train=train)

    def train(self, *, progress: Progress = no_progress, **settings: Any) -> TrainingReport:
        """Learn from the labelled documents, and categorise the rest. See `TrainingSettings`."""
        if unknown := settings.keys() - TrainingSettings.__dataclass_fields__.keys():
            raise SearchAppError("“%(name)s” is not a training setting.", name=min(unknown))
        return self.categories.train(TrainingSettings(**settings) if settings else None, progress)

    def classify(self, texts: Iterable[str]) -> list[Prediction]:
        return self.categories.classify(texts)

    # Embeddings

    @cached_property
    def semantic(self) -> Semantic:
        if not isinstance(self._index, LocalIndex):
            raise SearchAppError("A collection on OpenSearch cannot use pretrained vectors.")
        return Semantic(self._store, self._index)

    def embedding_status(self) -> EmbeddingStatus | None:
        """None on OpenSearch, where there can be no embeddings."""
        return None if self.opensearch else self.semantic.status()

    def embed(self, model: AnyPath | None = None, *, progress: Progress = no_progress) -> EmbeddingReport:
        """Add pretrained vectors, from a Hugging Face model or a folder. It resumes where it was stopped."""
        report = self.semantic.embed(model, progress)
        self.categories.catch_up(progress)
        return report

    # Upkeep

    def access(self) -> "Access":
        """The password and the API token, as they are now."""
        from searchapp.accounts import Access

        return Access(self._store)

    def configure(self, *, segmenter: str | None = None, dictionary: Iterable[str] | None = None) -> None:
        """Record the Chinese segmenter, or words that it must keep whole. A change indexes again."""
        words = None if dictionary is None else checked_texts(dictionary, "dictionary")
        analyzer = self._index.analyzer().changed(segmenter, words)
        with self._changing(embed_new=False):
            self._index.set_analyzer(analyzer)

    def rebuild(self, *, progress: Progress = no_progress) -> None:
        """Make all derived data afresh from the stored documents. Searching goes on meanwhile."""
        self._index.update(progress, from_scratch=True)
        self._catch_up(progress)

    def index_warnings(self) -> Sequence[str]:
        """None, unless the index is behind the documents. Every page of results has them among its hints."""
        return self._index.snapshot().warnings

    def status(self) -> Status:
        snapshot, embedding = self._index.snapshot(), self.embedding_status() or EmbeddingStatus()
        facets = snapshot.facets(Scope())
        return Status(
            folder=str(self.folder),
            documents=len(self),
            duplicates=self._store.documents.count_duplicates(),
            passages=snapshot.passages,
            categories=facets["category"],
            sources=facets["source"],
            sessions=len(self._store.sessions.ids()),
            segmenter=snapshot.analyzer.segmenter,
            dictionary_words=len(snapshot.analyzer.dictionary),
            model=embedding.model,
            waiting_passages=embedding.waiting,
            cluster=self.opensearch,
        )

    def backup(self, path: AnyPath) -> None:
        """Write everything that cannot be rebuilt to one new file. Others may go on working meanwhile.

        On OpenSearch that is all but the documents, which belong to the server's own snapshots.
        """
        backups.back_up(self._store, Path(path))

    @classmethod
    def restore(
        cls, path: AnyPath, folder: AnyPath, *, overwrite: bool = False, progress: Progress = no_progress
    ) -> Self:
        """Make a collection in `folder` from a backup."""
        with (
            backups.opened(Path(path), to_replace=Path(folder) if overwrite else None) as backup,
            cls.open(folder, create=True) as collection,
        ):
            collection._restore(backup, overwrite, progress)  # noqa: SLF001
        return cls.open(folder)  # afresh, since its documents may be somewhere else now

    def _restore(self, backup: Store, overwrite: bool, progress: Progress) -> None:
        with self._index.writing():
            backups.restore(backup, self._store, overwrite=overwrite)
            if not (self.opensearch or backup.settings.get(OPENSEARCH)):
                settle(self._store)
                self.rebuild(progress=progress)

    def move(
        self, folder: AnyPath, opensearch: Urls, *, shards: int = 1, progress: Progress = no_progress
    ) -> Self:
        """Copy the documents to OpenSearch, and the rest to a new `folder`. If stopped, it resumes."""
        from searchapp.opensearch.client import Address
        from searchapp.opensearch.move import move

        if self.opensearch:
            raise SearchAppError("The collection is on OpenSearch already.")
        address = Address.new(opensearch, shards)
        with self._index.writing():
            settle(self._store)
            move(self._store, store_folder(Path(folder).absolute(), create=True), address, progress)
        return self.open(folder)

    @contextmanager
    def _changing(self, progress: Progress = no_progress, *, embed_new: bool = True) -> Iterator[None]:
        """What the block stores can be found when it ends."""
        with self._index.writing():
            self._index.prepare()
            settle(self._store)
            yield
            settle(self._store)
            follow_wholes(self._store, self._deleter)
            self._store.copies.sweep()
            self._index.update(progress)
        self._catch_up(progress, embed_new=embed_new)

    def _catch_up(self, progress: Progress, *, embed_new: bool = True) -> None:
        """Embedding can take minutes, so a change that brings no new text leaves it."""
        if embed_new and not self.opensearch:
            self.semantic.catch_up(progress)
        self.categories.catch_up(progress)
