"""Categories as a user meets them: few labels, many classes, and documents that fit none."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np
from more_itertools import map_reduce

from benchmarks.quality.datasets import DataSet, full_text, topic_of
from searchapp import Collection, Document
from searchapp.evaluation.corpus import temporary_collection
from searchapp.evaluation.markdown import Table
from searchapp.records import UNCATEGORISED
from searchapp.text.folding import HAN_RUN

SETS = ("20newsgroups", "sogou_3k", "arxiv_large", "csldcp", "csl_titles")
STRANGERS = ("cisi", "drcd_zh_hant")
MANY_CLASSES = ("arxiv_large", "laws_large_zh:law", "csldcp", "csl:discipline")
TUNED = ("csl", "csl_titles", "csldcp", "laws_large_zh")

_DOCUMENTS, _SMALLEST_CLASS, _STRANGERS = 2400, 60, 800
_FEW, _MANY = 10, 100
_SEEDS, _ANSWERS, _FIRST_CATEGORIES = 30, (0, 20, 40), 4
_ANSWERS_A_TRAINING = 10
_MOST_CLASSES = 120


def _classes(data: DataSet) -> list[list[Document]]:
    """An equal sample of each that is large enough, in a random order."""
    by_label = map_reduce(data.documents, lambda document: document.label)
    classes = [own for label, own in sorted(by_label.items()) if label and len(own) >= _SMALLEST_CLASS]
    random.Random(0).shuffle(classes)
    return [own[: max(_DOCUMENTS // len(classes), _SMALLEST_CLASS)] for own in classes]


def _add(collection: Collection, documents: Sequence[Document]) -> None:
    collection.add(Document(d.id, d.title, d.text) for d in documents)


def _filed(collection: Collection, taught: list[list[Document]], others: list[Document], size: int) -> str:
    """The shares that get a category: of the taught classes' unlabelled documents, and of the others."""
    labelled = [document for own in taught for document in own[: min(size, len(own) // 2)]]
    for document in labelled:
        collection.set_label(document.id, document.label)
    collection.train()
    left_out = set(collection.matching_ids(filters={"category": [UNCATEGORISED]}))
    collection.categories.clear()
    for document in labelled:
        collection.set_label(document.id, None)
    unlabelled = {document.id for own in taught for document in own} - {document.id for document in labelled}
    groups = filter(None, [unlabelled, {document.id for document in others}])
    return " / ".join(f"{len(ids - left_out) / len(ids):.0%}" for ids in groups)


def off_topic(sets: Iterator[DataSet], english: DataSet, chinese: DataSet) -> Table:
    rows = []
    for data in sets:
        classes = _classes(data)
        foreign = chinese if HAN_RUN.search(full_text(classes[0][0])) else english
        strangers = [replace(document, id=f"s{document.id}") for document in foreign.documents[:_STRANGERS]]
        half = len(classes) // 2
        withheld = [document for own in classes[half:] for document in own]
        with temporary_collection() as collection:
            _add(collection, [document for own in classes for document in own])
            cells = [_filed(collection, classes, [], size) for size in (_FEW, _MANY)]
            cells += [_filed(collection, classes[:half], withheld, size) for size in (_FEW, _MANY)]
            _add(collection, strangers)
            cells += [_filed(collection, classes, strangers, size) for size in (_FEW, _MANY)]
        rows.append([data.name, str(len(classes)), *cells])
    cases = (f"{case}, {size}" for case in ("none", "withheld", "foreign") for size in ("few", "many"))
    return Table("Given a category: own subjects / off-topic", ["set", "classes", *cases], rows)


def _confirming(collection: Collection, own: list[Document]) -> Iterator[tuple[float, float]]:
    """Precision and recall of the whole category, after the search and then after each number of answers."""
    wanted, answered = {document.id for document in own}, list[str]()
    made = collection.category_from_search("first", _query(own), limit=_SEEDS)
    for answers in _ANSWERS:
        while len(answered) < answers and (
            doubtful := collection.categories.least_certain(_ANSWERS_A_TRAINING)
        ):
            for document, _ in doubtful:
                answered.append(document.id)
                if document.id in wanted:
                    collection.set_label(document.id, "first")
                else:
                    collection.categories.reject(document.id)
            collection.train()
        filed = set(collection.matching_ids(filters={"category": ["first"]}))
        yield len(filed & wanted) / len(filed), len(filed & wanted) / len(wanted)
    collection.categories.clear()
    collection.labellings.undo(made.id)
    for id_ in answered:
        collection.categories.take_back(id_)


def first_category(sets: Iterator[DataSet]) -> Table:
    """The query is the name of a class. A class that its name does not find is passed over."""
    rows = []
    for data in sets:
        classes = _classes(data)
        with temporary_collection() as collection:
            _add(collection, [document for own in classes for document in own])
            found = (own for own in classes if _is_found(collection, own))
            runs = [list(_confirming(collection, own)) for own in islice(found, _FIRST_CATEGORIES)]
        means = np.mean(runs, axis=0) if runs else np.full((len(_ANSWERS), 2), np.nan)
        rows.append([data.name, str(len(runs)), *(f"{right:.0%} / {found:.0%}" for right, found in means)])
    header = ["set", "categories", *(f"{answers} answers" for answers in _ANSWERS)]
    return Table("A first category: precision / recall", header, rows)


def _query(own: list[Document]) -> str:
    return topic_of(own[0].label or "", []).query


def _is_found(collection: Collection, own: list[Document]) -> bool:
    """By most of the best results, or a user would not make a category of them."""
    best = collection.matching_ids(_query(own))[:_SEEDS]
    return len({document.id for document in own}.intersection(best)) > len(best) / 2


def few_examples(data: DataSet, column: str, size: int) -> DataSet:
    """With the values of `column` as its classes, and at most `size` examples of each to learn from."""
    by_value = map_reduce(data.documents, lambda d: d.label if column == "label" else d.metadata.get(column))
    classes = [(str(value), own[: 3 * size]) for value, own in by_value.items() if value and len(own) >= 3]
    documents = [
        Document(
            d.id, "" if value in d.title else d.title, d.text, value, {"split": "test" if n % 3 else "train"}
        )
        for value, own in classes[:_MOST_CLASSES]
        for n, d in enumerate(own)
    ]
    return DataSet(f"{data.name}, {len(classes[:_MOST_CLASSES])} classes", documents, [])
