"""The default classifier beside the usual recipe, and what pretrained vectors add to it."""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path

from more_itertools import map_reduce
from sklearn.metrics import f1_score

from benchmarks.quality import peers
from benchmarks.quality.datasets import DataSet, full_text
from benchmarks.quality.ranking import Figures
from searchapp import Collection, Document, SearchAppError
from searchapp.checks import checked_document
from searchapp.evaluation.corpus import temporary_collection
from searchapp.evaluation.feedback import PRODUCT
from searchapp.evaluation.labelled import read_labelled
from searchapp.evaluation.markdown import Table
from searchapp.sample import sample_documents
from searchapp.text.folding import HAN_RUN

# The default classifier was chosen by cross-validation on the training parts of all of these.
SETS = ("20newsgroups", "csl_titles", "csldcp", "sogou_3k")

# Embedding is slow, so it is measured on a sample of the short documents.
_SAMPLE, _LONGEST = 1200, 1000
_FEW_LABELS = 5

_Split = tuple[str, list[Document], list[Document]]


def _macro_f1(testing: Sequence[Document], guesses: Sequence[str]) -> float:
    return float(f1_score([document.label for document in testing], guesses, average="macro"))


def _add_labelled(collection: Collection, training: Sequence[Document]) -> None:
    collection.add(Document(d.id, d.title, d.text, d.label) for d in training)


def classify(data: DataSet) -> dict[str, Figures]:
    training, testing = (
        [document for document in data.documents if document.metadata.get("split") == part]
        for part in ("train", "test")
    )
    if not (training and testing):
        raise SearchAppError("%(name)s has no split into train and test.", name=data.name)
    texts = list(map(full_text, testing))
    with temporary_collection() as collection:
        _add_labelled(collection, training)
        collection.train()
        ours = [prediction.label for prediction in collection.classify(texts)]
    guesses = {"TF-IDF and SVM": peers.tf_idf_svm(training, texts), PRODUCT: ours}
    return {method: {"macro-F1": _macro_f1(testing, own)} for method, own in guesses.items()}


def _quality(collection: Collection, testing: Sequence[Document]) -> tuple[float, float]:
    """Macro-F1 of the best guess, and the share that is given its right category."""
    collection.train()
    guesses = {d.id: guess for d, guess in collection.categories.least_certain(len(testing))}
    right = sum(guesses[d.id].label == d.label and not guesses[d.id].abstained for d in testing)
    return _macro_f1(testing, [guesses[d.id].label for d in testing]), right / len(testing)


def _gains(splits: Sequence[_Split]) -> Iterator[list[str]]:
    """One collection serves all the splits, so that no text is embedded twice."""
    with temporary_collection() as collection:
        for name, training, testing in splits:
            collection.delete(collection.matching_ids())
            _add_labelled(collection, training)
            collection.add(Document(d.id, d.title, d.text) for d in testing)
            by_words = _quality(collection, testing)
            collection.embed()
            changes = zip(by_words, _quality(collection, testing), strict=True)
            yield [name, str(len(training)), *(f"{before:.2f} → {after:.2f}" for before, after in changes)]
            collection.semantic.stop_using()


def _within_a_language(folder: Path) -> list[_Split]:
    """A third of the sample is the test."""
    data = read_labelled(folder)
    short = [document for document in data.documents if len(document.text) < _LONGEST]
    documents = random.Random(0).sample(short, min(_SAMPLE, len(short)))
    testing, training = documents[: len(documents) // 3], documents[len(documents) // 3 :]
    classes = map_reduce(training, lambda document: document.label)
    few = [document for document in training if document in classes[document.label][:_FEW_LABELS]]
    return [(data.name, few, testing), (data.name, training, testing)]


def _across_languages() -> list[_Split]:
    documents = list(map(checked_document, sample_documents()))
    chinese = [document for document in documents if HAN_RUN.search(document.text)]
    english = [document for document in documents if document not in chinese]
    return [("English to Chinese", english, chinese), ("Chinese to English", chinese, english)]


def embedding_gains(folders: Sequence[Path]) -> Table:
    rows = [
        row for splits in (*map(_within_a_language, folders), _across_languages()) for row in _gains(splits)
    ]
    return Table("By words → with vectors too", ["set", "labels", "macro-F1", "categorised rightly"], rows)
