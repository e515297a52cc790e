"""Labelled data for the classification experiments: documents, web pages and tables of numbers."""

import csv
import gzip
import json
import tarfile
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Self

import numpy as np

from searchapp.checks import checked_document
from searchapp.classifiers.base import Floats, Ints, Labels
from searchapp.classifiers.sampling import assign_folds
from searchapp.errors import SearchAppError
from searchapp.formats.encoding import decode
from searchapp.formats.readers.html import read_html
from searchapp.records import Document

DOCUMENT_FILES = ("docs.jsonl.gz", "docs.jsonl")
PAGES_FILE = "pages.tar.gz"
TABLE_FILE = "data.csv"


@dataclass(frozen=True)
class LabelledSet:
    """`tests` gives the rows to test on, by a name. Each test trains on all the other rows."""

    name: str
    documents: list[Document]
    tests: dict[str, Ints]

    @property
    def labels(self) -> Labels:
        return np.array([document.label for document in self.documents])

    @classmethod
    def of(cls, name: str, documents: Iterable[Document]) -> Self:
        """Tests on the documents whose `split` is `test`, or else on a third of each class.

        Exact repeats are dropped, or a document could be tested on itself.
        """
        distinct = list({f"{d.title} {d.text}".casefold().strip(): d for d in documents if d.label}.values())
        _check_classes(name, [document.label for document in distinct])
        testing = np.flatnonzero([document.metadata.get("split") == "test" for document in distinct])
        if not 0 < len(testing) < len(distinct):
            testing = np.flatnonzero(assign_folds(np.array([d.label for d in distinct]), 3) == 0)
        return cls(name, distinct, {"test": testing})


@dataclass(frozen=True)
class NumberTable:
    name: str
    points: Floats
    labels: Labels


def _check_classes(name: str, labels: Iterable[str | None]) -> None:
    if sum(count >= 3 for count in Counter(labels).values()) < 2:
        raise SearchAppError(
            "%(name)s needs two classes with three or more labelled examples each.", name=name
        )


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, EOFError, csv.Error, tarfile.TarError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or str(error).partition("\n")[0]
        raise SearchAppError("Cannot read %(path)s: %(cause)s.", path=path, cause=cause) from error


def _located(path: Path, names: tuple[str, ...]) -> tuple[str, Path]:
    """A set's name and its file, given that file or its folder."""
    if not path.is_dir():
        return path.name.partition(".")[0], path
    for name in names:
        if (path / name).is_file():
            return path.resolve().name, path / name
    raise SearchAppError("%(path)s holds none of: %(names)s.", path=path, names=", ".join(names))


def read_labelled(path: Path) -> LabelledSet:
    """JSON Lines with `text` and `label`, or an archive of web pages named CLASS/SITE/PAGE."""
    name, path = _located(path, (*DOCUMENT_FILES, PAGES_FILE))
    with _reading(path):
        if path.name.endswith(".tar.gz"):
            return _read_pages(name, path)
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig") as lines:
            return LabelledSet.of(
                name, (checked_document(json.loads(line)) for line in lines if line.strip())
            )


def _read_pages(name: str, path: Path) -> LabelledSet:
    """Each site is left out in turn, except one that holds most of the pages."""
    documents, sites = [], []
    with tarfile.open(path) as archive:
        for member in archive:
            parts = PurePosixPath(member.name).parts
            if len(parts) >= 3 and member.isfile() and (file := archive.extractfile(member)):
                page = read_html(decode(file.read()))
                documents.append(Document(member.name, page.title, page.text, parts[-3], fields=page.fields))
                sites.append(parts[-2])
    _check_classes(name, [document.label for document in documents])
    small = sorted(site for site, count in Counter(sites).items() if count <= len(sites) / 2)
    if not small:
        raise SearchAppError("%(name)s needs pages from two sites or more.", name=name)
    return LabelledSet(name, documents, {site: np.flatnonzero(np.array(sites) == site) for site in small})


def read_table(path: Path) -> NumberTable:
    """A CSV file with a header, columns of numbers, and the class in the last column."""
    name, path = _located(path, (TABLE_FILE,))
    with _reading(path), path.open(encoding="utf-8-sig", newline="") as file:
        rows = [row for row in csv.reader(file) if row][1:]
        _check_classes(name, [row[-1] for row in rows])
        if len({len(row) for row in rows}) > 1 or len(rows[0]) < 2:
            raise SearchAppError("Every row of %(path)s needs the same attributes and a class.", path=path)
        points = np.asarray_chkfinite([row[:-1] for row in rows], float)
    return NumberTable(name, points, np.array([row[-1] for row in rows]))
