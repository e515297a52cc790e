"""What do pretrained vectors add to the classifier?

    python benchmarks/embedded_categories.py DATA/csl_titles DATA/20newsgroups DATA/csldcp

Each folder holds docs.jsonl.gz, with a `label` for each document. Embedding is slow, so a sample of the short
documents is used, and a third of it is the test. The bundled sample tests one language on the other's labels.
"""

import random
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from sklearn.metrics import f1_score

from searchapp import Collection
from searchapp.checks import checked_document
from searchapp.evaluation.labelled import read_labelled
from searchapp.evaluation.markdown import Table
from searchapp.records import Document
from searchapp.sample import sample_documents
from searchapp.text.folding import HAN_RUN

DOCUMENTS = 1200
LONGEST = 1000
FEW = 5

Split = tuple[str, list[Document], list[Document]]


def quality(collection: Collection, testing: list[Document]) -> tuple[float, float]:
    """Macro-F1 of the best guess, and the share that is given its right category."""
    collection.train()
    guesses = {d.id: guess for d, guess in collection.categories.least_certain(len(testing))}
    right = sum(guesses[d.id].label == d.label and not guesses[d.id].abstained for d in testing)
    f1 = f1_score([d.label for d in testing], [guesses[d.id].label for d in testing], average="macro")
    return f1, right / len(testing)


def measure(splits: list[Split]) -> Iterator[list[str]]:
    with TemporaryDirectory() as folder, Collection.open(folder, create=True) as collection:
        for name, training, testing in splits:
            collection.delete(collection.matching_ids())
            collection.add(Document(d.id, d.title, d.text, d.label) for d in training)
            collection.add(Document(d.id, d.title, d.text) for d in testing)
            by_words = quality(collection, testing)
            collection.embed()
            changes = zip(by_words, quality(collection, testing), strict=True)
            yield [name, str(len(training)), *(f"{before:.2f} → {after:.2f}" for before, after in changes)]
            collection.semantic.stop_using()


def within_a_language(folder: Path) -> Iterator[list[str]]:
    data = read_labelled(folder)
    short = [document for document in data.documents if len(document.text) < LONGEST]
    documents = random.Random(0).sample(short, min(DOCUMENTS, len(short)))
    testing, training = documents[: len(documents) // 3], documents[len(documents) // 3 :]
    few, seen = [], Counter[str | None]()
    for document in training:
        seen[document.label] += 1
        few += [document] if seen[document.label] <= FEW else []
    return measure([(data.name, few, testing), (data.name, training, testing)])


def across_languages() -> Iterator[list[str]]:
    documents = list(map(checked_document, sample_documents()))
    chinese = [document for document in documents if HAN_RUN.search(document.text)]
    english = [document for document in documents if document not in chinese]
    return measure([("English to Chinese", english, chinese), ("Chinese to English", chinese, english)])


if __name__ == "__main__":
    rows = [*(row for folder in sys.argv[1:] for row in within_a_language(Path(folder))), *across_languages()]
    print(Table("By words → with vectors too", ["set", "labels", "macro-F1", "categorised rightly"], rows))
