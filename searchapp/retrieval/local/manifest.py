"""The one file that says what the index consists of. Replacing it switches to a new index atomically."""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self
from zipfile import BadZipFile

import numpy as np

from searchapp.retrieval.local.embeddings import SegmentEmbeddings
from searchapp.retrieval.local.facets import Catalogue
from searchapp.store.array_files import MALFORMED, Seals, is_intact, replacing
from searchapp.text.analyzer import Analyzer

# Raise it whenever analysis or a file's layout changes. An index of another version is rebuilt.
INDEX_VERSION = 4
FOLDER_NAME = re.compile(r"[a-z]+-[0-9a-f]{12}")


@dataclass(frozen=True)
class Manifest:
    """`vectors` names the folder of each segment's dense vectors, and `seals` covers every folder named.

    `origin` identifies the history of the store whose `revision` this is. `fitted` is how many documents
    there were when the space was fitted, and `drift` how far it has strayed from them since, in documents.
    `metric` names the training after which the space was mapped by a learned metric.
    """

    analyzer: Analyzer
    origin: str
    revision: int = -1
    catalogue: Catalogue = field(default_factory=Catalogue)
    segments: list[str] = field(default_factory=list)
    space: str | None = None
    vectors: dict[str, str] = field(default_factory=dict)
    fitted: int = 0
    drift: float = 0
    metric: str | None = None
    meanings: SegmentEmbeddings = field(default_factory=SegmentEmbeddings)
    seals: dict[str, Seals] = field(default_factory=dict)

    @property
    def folders(self) -> list[str]:
        spaces = [self.space] if self.space else []
        return [*self.segments, *self.vectors.values(), *self.meanings.folders.values(), *spaces]

    def has_vectors_of(self, other: Self) -> bool:
        return (self.vectors, self.meanings) == (other.vectors, other.meanings)

    def save(self, path: Path) -> None:
        catalogue = self.catalogue
        header = vars(self) | {
            "analyzer": vars(self.analyzer),
            "meanings": vars(self.meanings),
            "catalogue": catalogue.values,
        }
        encoded = np.frombuffer(json.dumps([INDEX_VERSION, header]).encode(), np.uint8)
        with replacing(path) as file:
            np.savez(file, header=encoded, shown_as=catalogue.shown_as, codes=catalogue.codes)

    @classmethod
    def load(cls, path: Path) -> Self | None:
        """None if it, or anything that it names, is missing, damaged or of another version."""
        try:
            with path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
                version, header = json.loads(arrays["header"].tobytes())
                if version != INDEX_VERSION:
                    return None
                header["catalogue"] = Catalogue(arrays["shown_as"], arrays["codes"], header["catalogue"])
            header["meanings"] = SegmentEmbeddings(**header.get("meanings", {}))
            segmenter, dictionary = header["analyzer"].values()
            manifest = cls(**header | {"analyzer": Analyzer(segmenter, tuple(dictionary))})
            intact = all(
                FOLDER_NAME.fullmatch(name) and is_intact(path.parent / name, manifest.seals[name])
                for name in manifest.folders
            )
        except (OSError, BadZipFile, NotImplementedError, *MALFORMED):
            return None
        return manifest if intact else None
