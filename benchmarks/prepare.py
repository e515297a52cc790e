"""Lay out a public data set as the benchmarks read it. README.md says where each comes from.

python -m benchmarks.prepare NAME CLONE [--data FOLDER]
"""

import csv
import gzip
import html
import json
import random
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from hashlib import blake2b
from pathlib import Path
from typing import Any

import click

from benchmarks.quality.datasets import DataSet
from searchapp import SearchAppError
from searchapp.evaluation import trec

Record = dict[str, Any]

_SOGOU_CLASSES = {
    "C000007": "汽车", "C000008": "财经", "C000010": "IT", "C000013": "健康", "C000014": "体育",
    "C000016": "旅游", "C000020": "教育", "C000022": "招聘", "C000023": "文化", "C000024": "军事",
}  # fmt: skip


@dataclass
class Contents:
    """A set has `queries` and the `relevant` documents of each, or a review's `topic`, or just labels."""

    documents: Iterable[Record]
    queries: dict[str, str] = field(default_factory=dict)
    relevant: dict[str, list[str]] = field(default_factory=dict)
    topic: str = ""

    def write(self, folder: Path) -> None:
        lines = "".join(json.dumps(document, ensure_ascii=False) + "\n" for document in self.documents)
        if not lines:
            raise ValueError("no documents")
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "docs.jsonl.gz").write_bytes(gzip.compress(lines.encode()))
        if self.queries:
            queries = "".join(f"{name}\t{text}\n" for name, text in self.queries.items())
            (folder / "queries.tsv").write_text(queries, "utf-8")
            (folder / "qrels.txt").write_text(trec.format_qrels(self.relevant), "utf-8")
        if self.topic:
            (folder / "topic.txt").write_text(f"{self.topic}\n", "utf-8")


def _tidy(text: str) -> str:
    return " ".join(text.split())


def _lines(path: Path) -> list[str]:
    return [line for line in path.read_text("utf-8").split("\n") if line.strip()]


def review(file: str, topic: str, clone: Path) -> Contents:
    with (clone / "datasets" / file).open(encoding="utf-8-sig", newline="") as lines:
        rows = list(csv.DictReader(lines))
    documents = [
        {"id": str(number), "title": _tidy(row["title"]), "text": _tidy(row["abstract"])}
        | {"label": row.get("label_included") or row["included"]}
        for number, row in enumerate(rows, 1)
    ]
    return Contents(documents, topic=topic)


def _smart_records(path: Path) -> Iterator[Record]:
    """SMART's format: `.I` begins a record, `.T` its title and `.W` its text. Ids count from 1."""
    for number, record in enumerate(re.split(r"(?m)^\.I .*", path.read_text("latin-1"))[1:], 1):
        _, *parts = re.split(r"(?m)^\.([A-Z]) *$", record)
        fields = dict(zip(parts[::2], map(_tidy, parts[1::2]), strict=True))
        yield {"id": str(number), "title": fields.get("T", ""), "text": fields.get("W", "")}


def _smart(documents: Path, queries: Path, judgements: Path) -> Contents:
    """Cranfield grades -1 the paper that a question came from, which is taken as irrelevant."""
    relevant: dict[str, list[str]] = {}
    for query, document, grade, *_ in map(str.split, _lines(judgements)):
        if grade != "-1":
            relevant.setdefault(query, []).append(document)
    texts = {query["id"]: _tidy(f"{query['title']} {query['text']}") for query in _smart_records(queries)}
    return Contents(_smart_records(documents), texts, relevant)


def cisi(clone: Path) -> Contents:
    return _smart(clone / "CISI/CISI.ALL", clone / "CISI/CISI.QRY", clone / "CISI/CISI.REL")


def cranfield(clone: Path) -> Contents:
    """Its abstracts begin by repeating their titles."""
    contents = _smart(clone / "cran/cran.all.1400", clone / "cran/cran.qry", clone / "cran/cranqrel")
    contents.documents = (
        d | {"text": d["text"].removeprefix(d["title"]).strip()} for d in contents.documents
    )
    return contents


def npl(clone: Path) -> Contents:
    folder = clone / "tests/fixtures/vaswani_npl"
    texts = re.findall(
        r"(?s)<DOCNO>(\d+)</DOCNO>(.*?)</DOC>", trec.read_text(folder / "corpus/doc-text.trec")
    )
    return Contents(
        ({"id": id_, "text": _tidy(text)} for id_, text in texts),
        {name: text.lower() for name, text in trec.read_queries(folder / "query-text.trec").items()},
        trec.read_qrels(folder / "qrels"),
    )


def capretrieval(clone: Path) -> Contents:
    folder = clone / "dataset/CapRetrieval"
    queries = list(map(json.loads, _lines(folder / "queries.jsonl")))
    return Contents(
        map(json.loads, _lines(folder / "candidates.jsonl")),
        {query["id"]: query["query"] for query in queries},
        {query["id"]: [document["id"] for document in query["positives"]] for query in queries},
    )


def _csl_task(clone: Path, task: str, part: str) -> list[list[str]]:
    """Each row's input and answer, without the prompt before them."""
    return [line.split("\t")[1:] for line in _lines(clone / f"benchmark/{task}/{part}.tsv")]


def csl(clone: Path) -> Contents:
    """The tasks' files have the same papers in the same order. The training abstracts are not published."""
    return Contents(
        {
            "id": f"{part}{n}",
            "title": title,
            "text": text,
            "label": label,
            "discipline": finer,
            "split": split,
        }
        for part, split in (("dev", "train"), ("test", "test"))
        for n, ((text, title), (_, label), (_, finer)) in enumerate(
            zip(*(_csl_task(clone, task, part) for task in ("ts", "cls_ctg", "cls_dcp")), strict=True)
        )
    )


def csl_titles(clone: Path) -> Contents:
    return Contents(
        {"id": f"{part}{n}", "text": _tidy(title), "label": label, "split": part}
        for part in ("train", "dev", "test")
        for n, (title, label) in enumerate(_csl_task(clone, "cls_ctg", part))
    )


def csldcp(clone: Path) -> Contents:
    """Of a repeated text the first is kept, so that none is both trained and tested on."""
    documents: dict[str, Record] = {}
    for file, split in (("test_public", "test"), ("train_few_all", "train"), ("dev_few_all", "train")):
        for row in map(json.loads, _lines(clone / f"datasets/csldcp/{file}.json")):
            text, id_ = _tidy(row["content"]), f"csldcp{len(documents)}"
            documents.setdefault(text, {"id": id_, "text": text, "label": row["label"], "split": split})
    return Contents(documents.values())


def newsgroups(clone: Path) -> Contents:
    """Of a post's headers only the subject is kept, since others name the group."""
    documents = []
    for path in sorted(clone.glob("20news-bydate/*/*/[0-9]*")):
        headers, _, body = path.read_text("latin-1").partition("\n\n")
        subject = re.search(r"(?m)^Subject:(.*)", headers)
        label, split = path.parent.name, path.parents[1].name.rpartition("-")[2]
        documents.append(
            {"id": f"{split}/{label}/{path.name}", "title": _tidy(subject[1] if subject else "")}
            | {"text": body.strip(), "label": label, "split": split}
        )
    return Contents(documents)


def sogou(clone: Path) -> Contents:
    """It has no split of its own, so a random 30% is the test."""
    draw, documents = random.Random(0), []
    for path in sorted(clone.glob("SogouC/ClassFile/*/*.txt")):
        text = html.unescape(path.read_text("gb18030", "replace").replace("\0", ""))
        documents.append(
            {
                "id": f"{path.parent.name}/{path.stem}",
                "text": "\n".join(filter(None, map(_tidy, text.split("\n")))),
                "label": _SOGOU_CLASSES[path.parent.name],
                "split": "test" if draw.random() < 0.3 else "train",
            }
        )
    return Contents(documents)


def _cohen(file: str, topic: str, variant: str = "local") -> Callable[[Path], Contents]:
    return partial(review, f"Cohen_2006/output/{variant}/{file}.csv", topic)


# The reviews' topics are model-written. They are not the reviewers' own queries.
RECIPES: dict[str, Callable[[Path], Contents]] = {
    "20newsgroups": newsgroups,
    "capretrieval_zh": capretrieval,
    "cisi": cisi,
    "cranfield": cranfield,
    "csl": csl,
    "csl_titles": csl_titles,
    "csldcp": csldcp,
    "npl": npl,
    "sogou_3k": sogou,
    "sr_bannach_brown_2019": partial(
        review,
        "Bannach-Brown_2019/output/Bannach-Brown_2019.csv",
        "animal models of depression (in vivo studies)",
    ),
    "sr_cohen_aceinhibitors": _cohen("ACEInhibitors", "ACE inhibitors", "online"),
    "sr_cohen_adhd": _cohen("ADHD", "drug treatments for attention deficit hyperactivity disorder (ADHD)"),
    "sr_cohen_antihistamines": _cohen("Antihistamines", "antihistamines"),
    "sr_cohen_betablockers": _cohen("BetaBlockers", "beta blockers"),
    "sr_cohen_estrogens": _cohen("Estrogens", "estrogens"),
    "sr_cohen_nsaids": _cohen("NSAIDS", "nonsteroidal anti-inflammatory drugs"),
    "sr_cohen_opiods": _cohen("Opiods", "long-acting opioids"),
    "sr_cohen_oralhypoglycemics": _cohen("OralHypoglycemics", "oral hypoglycemics"),
    "sr_cohen_protonpumpinhibitors": _cohen("ProtonPumpInhibitors", "proton pump inhibitors"),
    "sr_kitchenham_2010": partial(
        review,
        "Hall_Wahono_Radjenovic_Kitchenham/output/Kitchenham_2010.csv",
        "systematic literature reviews in software engineering",
    ),
    "sr_kwok_2020": partial(review, "sim_datasets/virus.csv", "virus metagenomics in farm animals"),
}


def fingerprint(data: DataSet) -> str:
    """Of all that the figures depend on, apart from spacing."""
    documents = [[_tidy(d.title), _tidy(d.text), d.label, d.metadata.get("split")] for d in data.documents]
    topics = [[topic.query, list(topic.wanted)] for topic in data.topics]
    return blake2b(json.dumps([documents, topics]).encode(), digest_size=4).hexdigest()


@click.command()
@click.argument("name", type=click.Choice(list(RECIPES)), metavar="NAME")
@click.argument("clone", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--data", type=click.Path(path_type=Path), default="data", show_default=True)
def main(name: str, clone: Path, data: Path) -> None:
    """Convert the data set NAME from CLONE, a clone of its repository, and print its fingerprint."""
    try:
        RECIPES[name](clone).write(data / name)
    except (OSError, KeyError, ValueError, SearchAppError) as error:
        raise click.ClickException(f"{clone} is not as benchmarks/README.md describes it: {error}") from error
    written = DataSet.read(data / name)
    click.echo(f"{name}: {len(written.documents):,} documents, fingerprint {fingerprint(written)}")


if __name__ == "__main__":
    main()
