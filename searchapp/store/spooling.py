"""Store any number of documents without keeping other writers waiting."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import SpooledTemporaryFile

from more_itertools import constrained_batches

from searchapp.errors import unstorable
from searchapp.records import Document

_DOCUMENTS = 5000
_CHARACTERS = 8_000_000
_MEMORY_BYTES = 32_000_000


def _length(document: Document) -> int:
    return len(document.title) + len(document.text)


def spooled(documents: Iterable[Document], folder: Path) -> Iterator[list[Document]]:
    """Batches for one short transaction each. None comes until every document has proved storable."""
    with SpooledTemporaryFile(_MEMORY_BYTES, dir=str(folder)) as spool:
        for batch in constrained_batches(documents, _CHARACTERS, _DOCUMENTS, get_len=_length, strict=False):
            rows = [(d.id, d.title, d.text, d.label, dict(d.metadata), dict(d.fields)) for d in batch]
            try:
                spool.write(json.dumps(rows, ensure_ascii=False).encode() + b"\n")
            except UnicodeEncodeError:
                raise unstorable() from None
        spool.seek(0)
        for line in spool:
            yield [Document(*row) for row in json.loads(line)]
