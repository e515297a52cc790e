"""What is fitted on a sample of the collection: the dense space, and how common each term is.

OpenSearch keeps it in parts, under the field `model`, and the collection's folder keeps a copy.
"""

import json
from base64 import b64decode, b64encode
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, fields
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Self
from zipfile import BadZipFile

import numpy as np

from searchapp.errors import StorageError, cannot_write
from searchapp.opensearch.client import Client
from searchapp.opensearch.dsl import all_of, having, one_of
from searchapp.retrieval.lsa import LatentSpace
from searchapp.scoring.arrays import Floats, Ints, as_searched, top_k
from searchapp.scoring.weights import K1, sublinear, text_lengths
from searchapp.store.moving import move
from searchapp.text.analyzer import Analyzer
from searchapp.text.terms import Keys, TermCounts

COUNTED_TERMS = 500_000
_PREFIX = "searchapp-"  # of every index, and so of the only files that may be removed
_PART_BYTES = 3 * 2**20


@dataclass(frozen=True)
class Statistics:
    """`frequency` counts the `size` sampled passages that have each of `keys`. Other terms are rarer.

    `norm` is the length of a typical passage's TF-IDF row, over the terms of the space.
    """

    analyzer: Analyzer
    space: LatentSpace
    keys: Keys
    frequency: Ints
    size: int
    mean_length: float
    norm: float

    @classmethod
    def learn(cls, analyzer: Analyzer, sample: TermCounts) -> Self:
        space, size = LatentSpace.learn(sample), sample.counts.shape[0]
        frequency = np.bincount(as_searched(sample).indices, minlength=len(sample.keys)).astype(np.int32)
        kept = np.sort(top_k(np.where(frequency > 1, frequency, -np.inf), COUNTED_TERMS))
        mean_length = max(float(text_lengths(sample.counts, sample.keys).sum()) / max(size, 1), 1)
        rows = sample.over(space.keys)
        norm = max(float(sublinear(rows, space.idf[rows.indices])[1].sum()) / max(size, 1), 1)
        return cls(analyzer, space, sample.keys[kept], frequency[kept], size, mean_length, norm)

    def as_terms(self, direction: Floats) -> Floats:
        """BM25 weights for the space's keys, whose sum over a passage is about its product with `direction`.

        The space is linear in the terms, so no search among vectors is needed.
        """
        scale = (1 + K1) / (self.norm * max(float(self.space.fit[0]), 1e-6))
        return self.space.axes @ direction * self.space.idf * np.float32(scale)

    def save(self, path: Path) -> None:
        header = json.dumps([vars(self.analyzer), self.size, self.mean_length, self.norm]).encode()
        space = {f"space_{name}": array for name, array in vars(self.space).items()}
        encoded = np.frombuffer(header, np.uint8)
        np.savez(path, header=encoded, keys=self.keys, frequency=self.frequency, **space)

    @classmethod
    def load(cls, path: Path) -> Self:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
            analyzer, *figures = json.loads(arrays["header"].tobytes())
            space = LatentSpace(*(arrays[f"space_{field.name}"] for field in fields(LatentSpace)))
            analyzer = Analyzer(analyzer["segmenter"], tuple(analyzer["dictionary"]))
            return cls(analyzer, space, arrays["keys"], arrays["frequency"], *figures)


class StatisticsCache:
    """By the names of their search indexes."""

    def __init__(self, client: Client, ledger: str, folder: Path) -> None:
        self._client, self._ledger, self._folder = client, ledger, folder

    def path(self, name: str) -> Path:
        return self._folder / f"{Path(name).name}.npz"

    def put(self, name: str, statistics: Statistics) -> None:
        self._folder.mkdir(exist_ok=True)
        statistics.save(self.path(name))
        with self.path(name).open("rb") as file:
            parts = enumerate(iter(lambda: file.read(_PART_BYTES), b""))
            rows = ({"model": name, "part": n, "data": b64encode(part).decode()} for n, part in parts)
            actions = ({"_id": f"{name}-{row['part']}", "_source": row} for row in rows)
            self._client.write(self._ledger, actions)

    def get(self, name: str) -> Statistics:
        with suppress(OSError, ValueError, EOFError, BadZipFile):
            return Statistics.load(self.path(name))
        try:
            self._folder.mkdir(exist_ok=True)
            with NamedTemporaryFile(prefix=_PREFIX, suffix=".npz", dir=self._folder, delete=False) as draft:
                parts = self._client.scan(self._ledger, {"term": {"model": name}}, {}, order=["part"], page=2)
                draft.writelines(b64decode(row["data"]) for row in parts)
            return Statistics.load(move(Path(draft.name), self.path(name)))
        except OSError as error:
            raise cannot_write(self._folder, error) from error
        except (ValueError, EOFError, BadZipFile) as error:
            raise StorageError(
                "OpenSearch has lost the index's statistics. `searchapp rebuild` makes them again."
            ) from error

    def keep_only(self, names: Sequence[str]) -> None:
        others = all_of(having("model"), but=[one_of("model", names)])
        order = ["model", "part"]
        parts = self._client.scan(self._ledger, others, {"_source": order}, order=order)
        deletions = [{"_op_type": "delete", "_id": f"{row['model']}-{row['part']}"} for row in parts]
        self._client.write(self._ledger, deletions)
        for path in set(self._folder.glob(f"{_PREFIX}*.npz")) - set(map(self.path, names)):
            if path.is_file():
                path.unlink(missing_ok=True)
