"""Labelled data for the classification experiments: documents, web pages and tables of numbers."""

import csv
import json
import tarfile
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Self

import numpy as np

from searchapp import Collection
from searchapp.checks import checked_document
from searchapp.classifiers.base import Floats, Ints, Labels, assign_folds
from searchapp.errors import SearchAppError
from searchapp.evaluation.trec import located, read_text, reading
from searchapp.formats.encoding import decode
from searchapp.formats.readers.html import read_html
from searchapp.records import Document
from searchapp.text.analyzer import Analyzer


def without_repeats(documents: Iterable[Document]) -> list[Document]:
    return list({f"{d.title} {d.text}".casefold().strip(): d for d in documents}.values())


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
        distinct = without_repeats(document for document in documents if document.label)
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


def labelled_in(folder: Path) -> tuple[list[LabelledSet], Analyzer]:
    with Collection.open(folder) as collection:
        documents = collection._store.documents
        labelled = LabelledSet.of(collection.folder.name, documents.find(documents.labels()).values())
        return [labelled], collection._index.analyzer()


def read_labelled(path: Path) -> LabelledSet:
    """JSON Lines with `text` and `label`, or an archive of web pages named CLASS/SITE/PAGE."""
    name, path = located(path, "docs.jsonl", "pages.tar.gz")
    with reading(path):
        if path.name.endswith(".tar.gz"):
            return _read_pages(name, path)
        lines = filter(str.strip, read_text(path).split("\n"))
        return LabelledSet.of(name, (checked_document(json.loads(line)) for line in lines))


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
    name, path = located(path, "data.csv")
    with reading(path):
        rows = [row for row in csv.reader(read_text(path).splitlines()) if row][1:]
        _check_classes(name, [row[-1] for row in rows])
        if len({len(row) for row in rows}) > 1 or len(rows[0]) < 2:
            raise SearchAppError("Every row of %(path)s needs the same attributes and a class.", path=path)
        points = np.asarray_chkfinite([row[:-1] for row in rows], float)
    return NumberTable(name, points, np.array([row[-1] for row in rows]))
