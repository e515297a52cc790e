"""Every vector made so far, by model and text. It outlives rebuilds, since embedding takes long."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from searchapp.errors import StorageError, cannot_use
from searchapp.scoring.arrays import Floats

_SCHEMA = """
PRAGMA journal_mode = WAL;
CREATE TABLE IF NOT EXISTS models (key INTEGER PRIMARY KEY, signature BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS vectors (model INTEGER, digest BLOB, vector BLOB, PRIMARY KEY (model, digest));
-- 'wanted' is the model last asked for. It is 'in use' too once it has embedded every passage.
CREATE TABLE IF NOT EXISTS choices (role TEXT PRIMARY KEY, model INTEGER, name TEXT, automatic INTEGER);
"""
WANTED, IN_USE = "wanted", "in use"
_SAME_MODEL = 0.9999  # processors round differently


class EmbeddingModel(NamedTuple):
    """`automatic` if it was chosen by the collection's languages, and not by the user."""

    key: int
    name: str
    automatic: bool
    signature: Floats


def is_same_model(first: Floats, second: Floats) -> bool:
    """By their signatures."""
    return first.shape == second.shape and bool(first @ second >= _SAME_MODEL)


def digest(text: str) -> bytes:
    return blake2b(text.encode(), digest_size=16).digest()


class EmbeddingCache:
    def __init__(self, path: Path) -> None:
        self.path = path

    def model(self, role: str = IN_USE) -> EmbeddingModel | None:
        if not self.path.exists():
            return None
        sql = "SELECT key, name, automatic, signature FROM choices JOIN models ON model = key WHERE role = ?"
        with self._connected() as connection:
            row = connection.execute(sql, [role]).fetchone()
        return row and EmbeddingModel(row[0], row[1], bool(row[2]), np.frombuffer(row[3], np.float32))

    def register(self, name: str, signature: Floats, *, automatic: bool) -> EmbeddingModel:
        """The same weights keep their vectors under a new name, and new weights never share an old one's."""
        with self._connected() as connection:
            for key, known in connection.execute("SELECT key, signature FROM models").fetchall():
                if is_same_model(np.frombuffer(known, np.float32), signature):
                    return EmbeddingModel(key, name, automatic, signature)
            sql = "INSERT INTO models VALUES (abs(random() / 2), ?) RETURNING key"
            [(key,)] = connection.execute(sql, [signature.astype(np.float32).tobytes()]).fetchall()
        return EmbeddingModel(key, name, automatic, signature)

    def choose(self, model: EmbeddingModel, role: str) -> None:
        with self._connected() as connection:
            connection.execute("INSERT OR REPLACE INTO choices VALUES (?, ?, ?, ?)", [role, *model[:3]])

    def forget_choices(self) -> None:
        if self.path.exists():
            with self._connected() as connection:
                connection.execute("DELETE FROM choices")

    def get(self, model: EmbeddingModel, texts: Sequence[str]) -> tuple[Floats, NDArray[np.bool_]]:
        """The texts' vectors, with zeros for those not yet embedded; and which have been."""
        vectors, known = np.zeros((len(texts), len(model.signature)), np.float32), np.zeros(len(texts), bool)
        sql = "SELECT vector FROM vectors WHERE model = ? AND digest = ?"
        with self._connected() as connection:
            for place, text in enumerate(texts):
                if row := connection.execute(sql, [model.key, digest(text)]).fetchone():
                    vectors[place], known[place] = np.frombuffer(row[0], np.float16), True
        return vectors, known

    def put(self, model: EmbeddingModel, texts: Sequence[str], vectors: Floats) -> None:
        halves = vectors.astype(np.float16)
        rows = [(model.key, digest(text), half.tobytes()) for text, half in zip(texts, halves, strict=True)]
        with self._connected() as connection:
            connection.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?, ?)", rows)

    @contextmanager
    def _connected(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.path, timeout=30)) as connection, connection:
                if self.path.is_symlink():
                    connection.execute("SELECT 1 FROM vectors LIMIT 0")  # not some other program's file
                connection.executescript(_SCHEMA)
                yield connection
        except sqlite3.OperationalError as error:
            raise cannot_use(self.path, error) from error
        except sqlite3.DatabaseError as error:
            raise StorageError(
                "%(path)s is damaged. Delete it, and run `searchapp embed` again.", path=self.path
            ) from error
