"""The one file that says what the index consists of. Replacing it switches to a new index atomically."""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self
from zipfile import BadZipFile

import numpy as np

from searchapp.retrieval.local.embeddings import SegmentEmbeddings
from searchapp.retrieval.local.facets import FacetTable
from searchapp.store.array_files import MALFORMED, Checksums, is_intact, replacing
from searchapp.text.analyzer import Analyzer
from searchapp.text.terms import ANALYSIS_VERSION

# Raise it whenever a file's layout changes. An index of another version is rebuilt.
INDEX_VERSION = 8
_VERSIONS = [INDEX_VERSION, ANALYSIS_VERSION]
FOLDER_NAME = re.compile(r"[a-z]+-[0-9a-f]{12}")


@dataclass(frozen=True)
class Manifest:
    """`vectors` names the folder of each segment's dense vectors, and `checksums` covers every folder named.

    `origin` identifies the history of the store whose `revision` this is. `fitted` is how many documents
    there were when the space was fitted, and `drift` how far it has strayed from them since, in documents.
    `metric` names the training after which the space was mapped by a learned metric.
    """

    analyzer: Analyzer
    origin: str
    revision: int = -1
    facet_table: FacetTable = field(default_factory=FacetTable)
    columns: dict[str, bool] = field(default_factory=dict)
    segments: list[str] = field(default_factory=list)
    space: str | None = None
    vectors: dict[str, str] = field(default_factory=dict)
    fitted: int = 0
    drift: float = 0
    metric: str | None = None
    embeddings: SegmentEmbeddings = field(default_factory=SegmentEmbeddings)
    checksums: dict[str, Checksums] = field(default_factory=dict)

    @property
    def folders(self) -> list[str]:
        spaces = [self.space] if self.space else []
        return [*self.segments, *self.vectors.values(), *self.embeddings.folders.values(), *spaces]

    def has_vectors_of(self, other: Self) -> bool:
        return (self.vectors, self.embeddings) == (other.vectors, other.embeddings)

    def save(self, path: Path) -> None:
        header = vars(self) | {
            "analyzer": vars(self.analyzer),
            "embeddings": vars(self.embeddings),
            "facet_table": self.facet_table.values,
        }
        encoded = np.frombuffer(json.dumps([_VERSIONS, header]).encode(), np.uint8)
        with replacing(path) as file:
            np.savez(file, header=encoded, shown_as=self.facet_table.shown_as, codes=self.facet_table.codes)

    @classmethod
    def load(cls, path: Path) -> Self | None:
        """None if it, or anything that it names, is missing, damaged or of another version."""
        try:
            with path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
                versions, header = json.loads(arrays["header"].tobytes())
                if versions != _VERSIONS:
                    return None
                header["facet_table"] = FacetTable(arrays["shown_as"], arrays["codes"], header["facet_table"])
            header["embeddings"] = SegmentEmbeddings(**header["embeddings"])
            segmenter, dictionary = header["analyzer"].values()
            manifest = cls(**header | {"analyzer": Analyzer(segmenter, tuple(dictionary))})
            intact = all(
                FOLDER_NAME.fullmatch(name) and is_intact(path.parent / name, manifest.checksums[name])
                for name in manifest.folders
            )
        except (OSError, BadZipFile, NotImplementedError, *MALFORMED):
            return None
        return manifest if intact else None
