"""Times beside the peers', on the same documents and queries.

python -m benchmarks.speed.peers SET... [--documents N] [--keep FOLDER]
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from importlib import import_module
from random import Random
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

import bm25s
import tantivy
from jieba.analyse import ChineseAnalyzer
from joblib import Parallel, delayed
from whoosh import fields
from whoosh.index import create_in

from benchmarks.quality import peers
from benchmarks.quality.datasets import full_text
from benchmarks.speed.workload import (
    Record,
    Workload,
    chosen_workload,
    command_line,
    milliseconds,
    query_seconds,
    round_times,
    timed,
)
from searchapp import Collection, Document
from searchapp.evaluation.markdown import Table
from searchapp.evaluation.users import Topic
from searchapp.text.analyzer import SEGMENTERS

_BATCH = 2000
_SESSIONS, _ROUNDS = 5, 10


def stock_whoosh(texts: list[str]) -> None:
    with TemporaryDirectory() as folder:
        schema = fields.Schema(text=fields.TEXT(analyzer=ChineseAnalyzer(), stored=True))
        with create_in(folder, schema).writer(limitmb=512) as writer:
            for text in texts:
                writer.add_document(text=text)


def _medians(pairs: Iterable[Sequence[float]]) -> tuple[float, float]:
    """The two sides take turns, so that a change in the machine's speed falls on both."""
    theirs, ours = map(median, zip(*pairs, strict=True))
    return theirs, ours


def _queries(collection: Collection, texts: list[str], queries: list[str]) -> Iterator[list[float]]:
    engine = bm25s.BM25()
    engine.index(list(map(peers.words, texts)), show_progress=False)
    for query in queries:
        theirs = timed(lambda text: engine.retrieve([peers.words(text)], k=10, show_progress=False), [query])
        yield theirs + timed(collection.search, [query])


def _rounds(collection: Collection, documents: list[Document], queries: list[str]) -> Iterator[list[float]]:
    """Each session starts from a query, five relevant examples and fifteen irrelevant ones."""
    matrices, draw = peers.Matrices(documents), Random(0)
    for query in queries[:_SESSIONS]:
        examples = draw.sample([document.id for document in documents], 20)
        topic = Topic("", query, {}, examples[:5], examples[5:])
        theirs, ours = matrices.start(peers.asreview, topic), topic.session(collection)
        yield from (round_times(theirs, 1) + round_times(ours, 1) for _ in range(_ROUNDS))


def each_at_its_job(workload: Workload) -> Table:
    documents = [Document(str(r["id"]), r["title"], r["text"]) for r in workload.records(workload.size)]
    texts = list(map(full_text, documents))
    with workload.copy() as folder, Collection.open(folder) as collection:
        query = _medians(_queries(collection, texts, workload.queries))
        round_ = _medians(_rounds(collection, documents, workload.queries))
    index = timed(stock_whoosh, [texts])[0], workload.build(workload.size).seconds
    jobs = [
        ("Index", "Whoosh with jieba", *index),
        ("Query", "bm25s", *query),
        ("Round", "ASReview's default model", *round_),
    ]
    rows = [
        [job, peer, duration(theirs), duration(ours), f"{ours / theirs:.2f}"]
        for job, peer, theirs, ours in jobs
    ]
    return Table("Each peer at its own job", ["Job", "Peer", "Its time", "searchapp", "Ratio"], rows)


def duration(seconds: float) -> str:
    return milliseconds(seconds) if seconds < 1 else f"{seconds:,.1f} s"


def spaced(segmenter: str, texts: list[str]) -> list[str]:
    """tantivy splits English by itself."""
    cut = import_module(segmenter).cut
    return [text if text.isascii() else " ".join(cut(text)) for text in texts]


def segment_all(segmenter: str, records: list[Record]) -> list[str]:
    texts = [f"{record['title']} {record['text']}" for record in records]
    jobs = (delayed(spaced)(segmenter, texts[n : n + _BATCH]) for n in range(0, len(texts), _BATCH))
    return [text for batch in Parallel(n_jobs=-1)(jobs) for text in batch]


def write_index(folder: str, records: list[Record], texts: list[str]) -> tantivy.Index:
    schema = tantivy.SchemaBuilder()
    schema.add_text_field("id", stored=True, tokenizer_name="raw")
    schema.add_text_field("label", stored=True, fast=True, tokenizer_name="raw")
    schema.add_text_field("text", stored=True, tokenizer_name="en_stem")
    index = tantivy.Index(schema.build(), folder)
    writer = index.writer(512_000_000)
    for record, text in zip(records, texts, strict=True):
        writer.add_document(tantivy.Document(id=str(record["id"]), label=record["label"], text=text))
    writer.commit()
    writer.wait_merging_threads()
    index.reload()
    return index


def search(index: tantivy.Index, segmenter: str, text: str, *, whole_page: bool) -> object:
    words = "".join(c if c.isalnum() else " " for c in spaced(segmenter, [text])[0])
    searcher, query = index.searcher(), index.parse_query(words, ["text"])
    hits = searcher.search(query, 10, count=whole_page).hits
    if not whole_page:
        return hits
    snippets = tantivy.SnippetGenerator.create(searcher, query, index.schema, "text")
    facets = searcher.aggregate(query, {"category": {"terms": {"field": "label", "size": 1000}}})
    return [snippets.snippet_from_doc(searcher.doc(address)).highlighted() for _, address in hits], facets


def beside_tantivy(workload: Workload, segmenter: str) -> list[list[str]]:
    """Both segment on every core, and both times include it.

    tantivy builds only an inverted index of words and stores the text. searchapp also indexes characters and
    pairs, and fits the dense space that rounds need.
    """
    build, records = workload.build(workload.size, segmenter), list(workload.records(workload.size))
    with Collection.open(build.folder) as collection:
        ours = query_seconds(collection, workload.queries)
    with TemporaryDirectory(dir=workload.keep) as folder:
        began = perf_counter()
        texts = segment_all(segmenter, records)
        segmenting = perf_counter() - began
        index = write_index(folder, records, texts)
        indexing = perf_counter() - began
        page, top = (
            median(timed(partial(search, index, segmenter, whole_page=whole), workload.queries))
            for whole in (True, False)
        )
    theirs = [f"{indexing:.1f} s", f"{segmenting:.1f} s", milliseconds(page), milliseconds(top)]
    return [
        [f"searchapp, {segmenter}", f"{build.seconds:.1f} s", "", milliseconds(ours), ""],
        [f"tantivy, {segmenter}", *theirs],
        ["searchapp / tantivy", f"{build.seconds / indexing:.1f}", "", f"{ours / page:.1f}", ""],
    ]


if __name__ == "__main__":
    with chosen_workload(command_line(__doc__).parse_args()) as workload:
        print(
            f"{workload.name}, {workload.size:,} documents", each_at_its_job(workload), sep="\n\n", end="\n\n"
        )
        header = ["Engine", "Index", "Of which segmenting", "Query, with snippets and facets", "Top ten only"]
        rows = [row for segmenter in SEGMENTERS for row in beside_tantivy(workload, segmenter)]
        print(Table("Beside tantivy", header, rows))
