"""PDFs, which lie in the SQLite file so that every backup and move takes them along."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from searchapp.errors import NotFoundError
from searchapp.store.sqlite.database import LISTED, Tables, listed


@dataclass(frozen=True)
class Attachment:
    """A PDF of `size` bytes. Without a `document` it is waiting, and `suggestions` maps ids to doubts."""

    id: int
    document: str | None
    suggestions: Mapping[str, str]
    name: str
    checksum: str
    size: int
    pages: int


def checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _unknown(attachment_id: object) -> NotFoundError:
    return NotFoundError("There is no attachment with the id %(id)r.", id=attachment_id)


class AttachmentTable(Tables):
    def _where(self, condition: str, parameters: Sequence[Any] = ()) -> list[Attachment]:
        sql = f"""SELECT id, document, suggestions, name, checksum, size, pages FROM attachments
                  WHERE {condition} ORDER BY id"""
        rows = self._database.read(sql, parameters)
        return [
            Attachment(id_, record, json.loads(suggested), *rest) for id_, record, suggested, *rest in rows
        ]

    def get(self, attachment_id: int) -> Attachment:
        # As text, which SQLite takes however many digits it has.
        for attachment in self._where("id = ?", [str(attachment_id)]):
            return attachment
        raise _unknown(attachment_id)

    def attached(self) -> list[Attachment]:
        return self._where("document IS NOT NULL")

    def waiting(self, session_id: str) -> list[Attachment]:
        return self._where("session = ?", [session_id])

    def content(self, attachment_id: int) -> bytes:
        sql = "SELECT content FROM attachment_contents WHERE id = ?"
        for content in self._database.column(sql, [str(attachment_id)]):
            return bytes(content)
        raise _unknown(attachment_id)

    def add(
        self,
        name: str,
        content: bytes,
        pages: int,
        *,
        document: str | None = None,
        session: str | None = None,
        suggestions: Mapping[str, str] | None = None,
    ) -> Attachment:
        row = document, session, json.dumps(suggestions or {}), name, checksum(content), len(content), pages
        with self._database.transaction() as connection:
            id_ = connection.execute(
                "INSERT INTO attachments VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", row
            ).lastrowid
            connection.execute("INSERT INTO attachment_contents VALUES (?, ?)", [id_, content])
            return self.get(id_ or 0)

    def assign(self, attachment_id: int, document: str) -> None:
        sql = "UPDATE attachments SET document = ?, session = NULL, suggestions = '{}' WHERE id = ?"
        self._database.write(sql, [(document, attachment_id)])

    def remove(self, ids: Iterable[int]) -> None:
        self._database.write(f"DELETE FROM attachments WHERE id {LISTED}", [[listed(ids)]])

    def remove_from(self, documents: Iterable[str]) -> None:
        self._database.write(f"DELETE FROM attachments WHERE document {LISTED}", [[listed(documents)]])
