"""The public data sets, read so that neither their order nor their ids give an answer away."""

import random
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from searchapp import Collection, Document, SearchAppError
from searchapp.evaluation.corpus import Corpus, temporary_collection
from searchapp.evaluation.labelled import without_repeats
from searchapp.evaluation.users import Topic, judged_topics, judgement_files, review_query
from searchapp.records import no_progress

# The ranker's weights were chosen on the sets that are called tuned. Move a set there once it has
# influenced a choice, or its figures will pass for evidence that they no longer are.
_TUNED_SEARCHES = ("cranfield", "cisi", "npl", "csldcp", "capretrieval_zh", "csl", "csl_titles")
_TUNED_REVIEWS = (
    "sr_bannach_brown_2019",
    "sr_cohen_aceinhibitors",
    "sr_cohen_adhd",
    "sr_cohen_antihistamines",
    "sr_cohen_nsaids",
    "sr_cohen_opiods",
    "sr_cohen_protonpumpinhibitors",
    "sr_kitchenham_2010",
)
TUNED = (*_TUNED_SEARCHES, *_TUNED_REVIEWS)
SEARCHES = ("20newsgroups", "sogou_3k", *_TUNED_SEARCHES)
REVIEWS = (
    "sr_cohen_betablockers",
    "sr_cohen_estrogens",
    "sr_cohen_oralhypoglycemics",
    "sr_kwok_2020",
    *_TUNED_REVIEWS,
)


def full_text(document: Document) -> str:
    return f"{document.title} {document.text}"


def topic_of(query: str, ids: Iterable[str]) -> Topic:
    """The queries are prose, so nothing in them is left to be read as an operator."""
    return Topic(query, " ".join(re.findall(r"\w+", query.lower())), {id_: id_ for id_ in sorted(ids)})


def numbered(documents: Iterable[Document]) -> list[Document]:
    """With ids that say only where each stands, and that sort in that order."""
    return [replace(document, id=f"{place:07}") for place, document in enumerate(documents)]


@dataclass(frozen=True)
class DataSet:
    name: str
    documents: list[Document]
    topics: list[Topic]

    @classmethod
    def read(cls, folder: Path) -> Self:
        """Its topics are the judged queries if there are any, else the review's, else each class."""
        documents = [
            replace(document, metadata={**document.metadata, "id": document.id})
            for document in without_repeats(Corpus.read(folder, no_progress).documents)
            if full_text(document).strip()
        ]
        random.Random(0).shuffle(documents)
        data = cls(folder.name, numbered(documents), [])
        queries, qrels = judgement_files(folder)
        if queries and qrels:
            corpus = Corpus(data.name, data.documents, {d.id: [d] for d in data.documents})
            topics = [topic_of(t.query, t.wanted) for t in judged_topics(corpus, queries, qrels)[0]]
        elif query := review_query(folder):
            topics = [topic_of(query, data.labelled("1"))]
        else:
            labels = sorted({document.label for document in documents if document.label})
            topics = [topic_of(label, data.labelled(label)) for label in labels]
        return replace(data, topics=topics)

    @property
    def ids(self) -> list[str]:
        return [document.id for document in self.documents]

    def labelled(self, label: str) -> list[str]:
        return [document.id for document in self.documents if document.label == label]

    def review(self) -> Topic:
        if len(self.topics) != 1:
            raise SearchAppError("%(name)s is not a review: it has no topic.txt.", name=self.name)
        return self.topics[0]

    @contextmanager
    def indexed(self, *, embed: bool = False) -> Iterator[Collection]:
        """With the default settings, and only the titles and texts, which are all that the peers get."""
        with temporary_collection() as collection:
            collection.add(Document(d.id, d.title, d.text) for d in self.documents)
            if embed:
                collection.embed()
            yield collection


def folders(data: Path, names: Iterable[str]) -> list[Path]:
    """Checked together, so that a long run does not fail at its last set."""
    paths = [data / name for name in names]
    if missing := [path.name for path in paths if not path.is_dir()]:
        raise SearchAppError(
            "%(data)s lacks these data sets: %(names)s. benchmarks/README.md says how to get them.",
            data=data,
            names=", ".join(missing),
        )
    return paths
