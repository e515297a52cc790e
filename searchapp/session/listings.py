"""What lists need of each session, kept so that they need not replay every log."""

import gzip
import json
import zlib
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from hashlib import blake2b
from pathlib import Path
from threading import Lock

from searchapp.errors import NotFoundError, StorageError
from searchapp.records import SessionSummary
from searchapp.session.log import Ties
from searchapp.session.readers import Team
from searchapp.session.session import Session
from searchapp.store import Store
from searchapp.store.array_files import MALFORMED, replacing
from searchapp.store.sqlite.sessions import Head

_LONG_LOG = 100  # events. A shorter one is replayed about as quickly as a file is read.


@dataclass(frozen=True)
class Listing:
    """A session at a `revision` of the store. It is far smaller than its state.

    The counts hold for as long as its marked records are `shown` as they were.
    """

    summary: SessionSummary
    queries: list[str]
    ties: Ties
    revision: str | None
    shown: dict[str, str | None]


def _listing(session: Session, revision: str | None) -> Listing:
    state, grouping = session.journal.grouped()
    shown = {record: grouping.moved.get(record, record) for record in state.markings}
    return Listing(session.summary(), session.queries, state.ties, revision, shown)


def _as_listed(listing: Listing, team: Team) -> Listing:
    """Its team can change while its own log does not."""
    summary = replace(listing.summary, reading=team.role, blind=bool(team.blind_readings))
    hidden = replace(summary, rounds=None, marked=None, relevant=None)
    return replace(listing, summary=hidden if summary.blind else summary)


def _save(path: Path, head: Head, listing: Listing) -> None:
    """With gzip, for its checksum. On a disk that takes no writes, the next process replays the log."""
    saved = json.dumps([head, vars(listing)], default=asdict).encode()
    with suppress(OSError):
        path.parent.mkdir(exist_ok=True)
        with replacing(path) as file:
            file.write(gzip.compress(saved, compresslevel=1))


def _load(path: Path, head: Head) -> Listing | None:
    """None if it is missing, damaged or of another moment."""
    with suppress(OSError, zlib.error, *MALFORMED):
        saved_at, saved = json.loads(gzip.decompress(path.read_bytes()))
        if Head(*saved_at) == head:
            return Listing(
                **saved | {"summary": SessionSummary(**saved["summary"]), "ties": Ties(**saved["ties"])}
            )
    return None


class Listings:
    """A log is read again only if it has changed, or its marked records are now other works."""

    def __init__(
        self, store: Store, open_session: Callable[[str], Session], keep_session: Callable[[str], Session]
    ) -> None:
        """Only a session that is seen to change is kept open, or a long list would push out those in use."""
        self._store, self._open_session, self._keep_session = store, open_session, keep_session
        self._known: dict[Head, Listing] = {}
        self._lock = Lock()  # or two requests would each read every log

    def all(self) -> list[Listing]:
        """The most recently used first."""
        listed, revision = {}, None
        with suppress(StorageError):  # sessions are listed while OpenSearch is down, too
            revision = repr(self._store.revision())
        with self._lock:
            for head, name in self._store.sessions.heads().items():
                with suppress(NotFoundError):  # deleted meanwhile
                    found = self._at(head, revision)
                    listed[head] = replace(
                        found, summary=replace(found.summary, name=name), revision=revision
                    )
            self._known = listed
        ties = defaultdict(Ties, {head.id: listing.ties for head, listing in listed.items()})
        shown = (_as_listed(listing, Team(head.id, ties.__getitem__)) for head, listing in listed.items())
        return sorted(shown, key=lambda listing: -listing.summary.updated)

    def forget(self, session_id: str) -> None:
        with suppress(OSError):
            self._path(session_id).unlink()

    def _path(self, session_id: str) -> Path:
        """Hashed, since in a folder from someone else an id could lead anywhere."""
        name = blake2b(str(session_id).encode(), digest_size=8).hexdigest()
        return self._store.database.path.with_name("derived") / f"session-{name}.json.gz"

    def _at(self, head: Head, revision: str | None) -> Listing:
        known = self._known.get(head) or _load(self._path(head.id), head)
        if known and self._still_holds(known, revision):
            return known
        has_changed = head not in self._known and any(each.id == head.id for each in self._known)
        session = (self._keep_session if has_changed else self._open_session)(head.id).paused()
        listing = _listing(session, revision)
        if session.journal.state().length >= _LONG_LOG:
            _save(self._path(head.id), head, listing)
        return listing

    def _still_holds(self, listing: Listing, revision: str | None) -> bool:
        if revision in (listing.revision, None):
            return True
        shown = self._store.works.shown_as(listing.shown)
        return all(shown.get(record) == work for record, work in listing.shown.items())
