"""Index and query times beside tantivy's, on the same documents, with each segmenter's words.

python -m benchmarks.speed.peers SET... [--documents N] [--keep FOLDER]

Both segment on every core, and both times include it. tantivy builds only an inverted index of words and
stores the text. searchapp also indexes characters and pairs, and fits the dense space that rounds need.
"""

from functools import partial
from importlib import import_module
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

import tantivy
from joblib import Parallel, delayed

from benchmarks.speed.workload import (
    Record,
    Workload,
    chosen_workload,
    command_line,
    milliseconds,
    query_seconds,
    timed,
)
from searchapp import Collection
from searchapp.evaluation.markdown import Table
from searchapp.text.analyzer import SEGMENTERS

_BATCH = 2000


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


def compare(workload: Workload, segmenter: str) -> list[list[str]]:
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
        header = ["Engine", "Index", "Of which segmenting", "Query, with snippets and facets", "Top ten only"]
        rows = [row for segmenter in SEGMENTERS for row in compare(workload, segmenter)]
        print(Table(f"{workload.name}, {workload.size:,} documents", header, rows))
