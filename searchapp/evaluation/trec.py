"""The files of test collections: queries, relevance judgements and runs, in TREC's and BEIR's layouts."""

import csv
import gzip
import json
import re
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from tarfile import TarError
from typing import Any
from urllib.parse import quote

from searchapp.errors import SearchAppError
from searchapp.formats.encoding import decode

_TOPIC = re.compile(r"<num>\s*(?:Number:)?\s*([^\s<]+).*?<title>\s*(?:Topic:)?([^<]*)", re.DOTALL | re.I)
_UNREADABLE: tuple[type[Exception], ...] = OSError, ValueError, EOFError, csv.Error, TarError, zlib.error


def find_file(folder: Path, *names: str) -> Path | None:
    paths = (folder / f"{name}{ending}" for name in names for ending in ("", ".gz"))
    return next(filter(Path.is_file, paths), None)


def located(path: Path, *names: str) -> tuple[str, Path]:
    """A set's name and its file, given that file or its folder."""
    if not path.is_dir():
        return path.name.partition(".")[0], path
    if not (file := find_file(path, *names)):
        raise SearchAppError("%(path)s holds none of: %(names)s.", path=path, names=", ".join(names))
    return path.resolve().name, file


@contextmanager
def reading(path: Path, *also: type[Exception]) -> Iterator[None]:
    try:
        yield
    except _UNREADABLE + also as error:
        cause = str(getattr(error, "strerror", None) or error).partition("\n")[0].rstrip(".")
        raise SearchAppError("Cannot read %(path)s: %(cause)s.", path=path, cause=cause) from error


def read_text(path: Path) -> str:
    with reading(path, SearchAppError):
        data = path.read_bytes()
        return decode(gzip.decompress(data) if path.suffix == ".gz" else data)


def _lines(text: str) -> Iterator[tuple[int, str]]:
    # Not `splitlines`, which also breaks at characters that a JSON string may hold.
    return ((number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip())


def json_records(text: str, path: Path) -> Iterator[dict[str, Any]]:
    """Objects with an `id`, which BEIR calls `_id`."""
    for number, line in _lines(text):
        try:
            record = json.loads(line)
            yield {**record, "id": str(record["_id"] if "_id" in record else record["id"])}
        except (ValueError, KeyError, TypeError, RecursionError):
            raise SearchAppError(
                "%(path)s, line %(line)d: expected a JSON object with an id.", path=path, line=number
            ) from None


def read_queries(path: Path) -> dict[str, str]:
    """From JSON Lines, from the titles of TREC topics, or from lines of an id and a query."""
    text = read_text(path)
    if text.lstrip().startswith("{"):
        pairs = [(r["id"], str(r.get("text") or r.get("query") or "")) for r in json_records(text, path)]
    elif not (pairs := _TOPIC.findall(text)):
        pairs = [re.split(r"[\s,]+|$", line.strip(), maxsplit=1) for _, line in _lines(text)]  # type: ignore[misc]
    return {name: " ".join(query.split()) for name, query in pairs}


def read_qrels(path: Path) -> dict[str, list[str]]:
    """Each query's documents with a grade above 0, from `query 0 document grade` or BEIR's three columns."""
    grades: dict[str, dict[str, float]] = {}
    for place, (number, line) in enumerate(_lines(read_text(path))):
        cells = line.strip().split("\t")
        cells = cells if len(cells) >= 3 else line.split()
        try:
            query, document, grade = (cells[0], *cells[2:]) if len(cells) == 4 else cells
            grades.setdefault(query, {})[document] = float(grade)
        except ValueError:
            if place or len(cells) not in (3, 4):  # the first line may be a header
                raise SearchAppError(
                    "%(path)s, line %(line)d: expected a query, a document and a grade.",
                    path=path,
                    line=number,
                ) from None
    return {query: [name for name, grade in own.items() if grade > 0] for query, own in grades.items()}


def _cell(name: str) -> str:
    return re.sub(r"\s", lambda space: quote(space[0]), name)


def format_run(rankings: Mapping[str, Sequence[str]], tag: str) -> str:
    """Scores fall with the rank, since evaluation tools sort by them."""
    return "".join(
        f"{_cell(query)} Q0 {_cell(document)} {rank} {len(documents) + 1 - rank} {tag}\n"
        for query, documents in rankings.items()
        for rank, document in enumerate(documents, 1)
    )


def format_qrels(relevant: Mapping[str, Iterable[str]]) -> str:
    lines = (f"{_cell(query)} 0 {_cell(name)} 1\n" for query, names in relevant.items() for name in names)
    return "".join(lines)
