"""Every feature through the page, the HTTP API and the command line, at a size and at a tenth of it.

python -m benchmarks.speed.features SET... [--documents N] [--keep FOLDER] [--only WORD]

The session has a mark for every twentieth document. One more is made before each request, and each
request has a query of its own, so that nothing is answered from memory unless it would be for a user.
"""

import json
import re
import shlex
import subprocess
import time
from collections.abc import Iterable
from contextlib import ExitStack
from http import HTTPStatus
from itertools import count, islice
from pathlib import Path
from statistics import median
from string import Template
from textwrap import fill
from typing import NamedTuple
from urllib.parse import quote, urljoin
from urllib.request import ProxyHandler, Request, build_opener

from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from more_itertools import divide
from werkzeug.datastructures import FileStorage
from werkzeug.test import encode_multipart

from benchmarks.speed.memory import megabytes, tree_memory
from benchmarks.speed.server import LOOPBACK, SEARCHAPP, Client, Server, serving
from benchmarks.speed.workload import (
    Record,
    Workload,
    accept_some,
    chosen_workload,
    command_line,
    milliseconds,
    timed,
    write_records,
)
from searchapp import Collection, Mark
from searchapp.evaluation.markdown import Table

DOCUMENTS_FOR_A_MARK = 20
ROUND = 50
COPIES = 5  # of the session, for the list of sessions
IMPORTED = 100
PAGES = 10
REPEATS = 3
_POLL_SECONDS = 0.02


class Feature(NamedTuple):
    """A request is its method, its path and any form, JSON or file. One made `before` it is not timed."""

    name: str
    page: str = ""
    api: str = ""
    command: str = ""
    before: str = ""
    repeats: int = REPEATS


_SESSION = "/sessions/$session"
_NEXT_ROUND = "POST /rounds session=$session", f"POST {_SESSION}/rounds {{}}"
_ADD_BOOK, _ATTACH = "POST /imports $book", "POST /sessions/$stage/attachments $pdf"
PLAIN_ROUND = Feature("Round", *_NEXT_ROUND)
FEATURES = [
    Feature("First list of sessions", "GET /sessions", repeats=1),
    Feature("First page of a session", f"GET {_SESSION}", repeats=1),
    Feature("Home", "GET /"),
    Feature("Search", "GET /?q=$query", "GET /search?q=$query", "search $query"),
    Feature("Search in a session", "GET /?q=$query&session=$session"),
    Feature("Browse", "GET /?q=", "GET /search"),
    Feature("Grouped search", "GET /?q=$query&sort=group", "GET /search/groups?q=$query"),
    Feature("Topic", "GET /?topic=$topic", "GET /topics"),
    Feature("Start from a topic", "POST /topics/$topic/sessions"),
    Feature("Facet values", "GET /facets/values?name=category", "GET /facets/values?name=category"),
    Feature("Suggestions", "GET /suggestions?q=$query"),
    Feature("Document", "GET /document?id=$document&session=$session", "GET /documents/$document"),
    Feature("Start a session", "POST /rounds q=$query", 'POST /sessions {"query": "$query"}'),
    PLAIN_ROUND,
    Feature("Round after an undo", *_NEXT_ROUND, before=f"POST {_SESSION}/undo"),
    Feature("Mark", api=f'PUT {_SESSION}/marks/$document {{"mark": "irrelevant"}}'),
    Feature("Note", api=f'PATCH {_SESSION}/notes {{"id": "$document", "note": "$query"}}'),
    Feature("One at a time", f"GET {_SESSION}/upcoming?after=$document"),
    Feature("Clusters", "GET /clusters?session=$session", f"GET {_SESSION}"),
    Feature("Stopping", f"GET {_SESSION}/stopping", f"GET {_SESSION}/stopping"),
    Feature("Progress", f"GET {_SESSION}/progress"),
    Feature("Pictures", f"GET {_SESSION}/pictures"),
    Feature("Report", f"GET {_SESSION}/report", f"GET {_SESSION}/report"),
    Feature("Random check", f"POST {_SESSION}/sample size=50", f'POST {_SESSION}/samples {{"size": 50}}'),
    Feature("History", f"GET {_SESSION}/history"),
    Feature("Find in History", f"GET {_SESSION}/history?find=$query"),
    Feature("Readers", "GET /sessions/$review/readers"),
    Feature(
        "Comparison", "GET /sessions/$review/comparison/$second", "GET /sessions/$review/comparisons/$second"
    ),
    Feature("Full texts", "GET /sessions/$stage/full-texts", "GET /sessions/$stage/stage"),
    Feature("One full text", "GET /sessions/$stage/full-text?id=$find"),
    Feature(
        "Report of a review", "GET /sessions/$stage/report", "GET /sessions/$stage/report", "report $stage"
    ),
    Feature("Sessions", "GET /sessions", "GET /sessions"),
    Feature("Collection", "GET /collection", "GET /status", "status"),
    Feature("Duplicates", "GET /duplicates", "GET /duplicates", "duplicates"),
    Feature("Categories", "GET /categories"),
    Feature(f"Import {IMPORTED}", "POST /imports $file", "POST /imports $file", "index $file"),
    Feature(
        "Export a session",
        f"GET {_SESSION}/export?format=csv",
        f"GET {_SESSION}/export?format=ris",
        "export $session --output $new.xlsx",
        repeats=1,
    ),
    Feature("Back up", command="backup $new", repeats=1),
    Feature("Import a PDF", "POST /imports $pdf", "POST /imports $pdf", "index $pdf"),
    Feature("Attach a PDF", _ATTACH, _ATTACH, "attach $stage $pdf"),
    Feature(
        "Split a book", "POST /split id=$added", "PUT /splits/$added {}", "split $added", before=_ADD_BOOK
    ),
    Feature("Delete", "POST /document/delete id=$added", command="delete $added --yes", before=_ADD_BOOK),
    Feature("Label", api='PUT /labels/$added {"label": "books"}', before=_ADD_BOOK),
    # Last, since a classifier adds to the cost of every change.
    Feature("Train", "POST /categories/training", command="train", repeats=1),
    Feature("Least certain", "GET /categories/confirming/cards", "GET /classifier/least-certain"),
    Feature(
        "Make a category",
        api='POST /labellings {"label": "books", "query": "$name"}',
        command="label books --query $name",
        before=_ADD_BOOK,
        repeats=1,
    ),
]


def _write_book(path: Path, records: Iterable[Record]) -> None:
    """One document, whose title is the file's name."""
    chapters = (f"Chapter {number}\n{record['text']}" for number, record in enumerate(records, 1))
    write_records(path, [{"title": path.stem, "text": "\n\n".join(chapters)}])


def _write_pdf(path: Path, records: Iterable[Record]) -> None:
    """Chinese is written as codes, since no font for it is sure to be installed."""
    with PdfPages(path) as pdf:
        for part in divide(PAGES, records):
            text = " ".join(record["text"] for record in part).encode("ascii", "xmlcharrefreplace").decode()
            page = Figure()
            page.text(0.05, 0.05, fill(re.sub(r"\W+", " ", text)[:3000], 120), size=6)
            pdf.savefig(page)


_FILES = {"file": (".jsonl", write_records), "book": (".jsonl", _write_book), "pdf": (".pdf", _write_pdf)}


class Visitor:
    """Uses one long session of a collection that is being served."""

    def __init__(self, workload: Workload, folder: Path, server: Server, ids: dict[str, str]) -> None:
        self._folder, self._server, self._ids, self._session = folder, server, ids, ids["session"]
        self._queries, self._records = iter(workload.queries * 10), workload.recombined("imported")
        self._numbers = count()
        self._open = build_opener(ProxyHandler({})).open

    def seconds(self, feature: Feature, interface: str) -> float:
        use = {"page": self._request, "api": self._call, "command": self._run}[interface]
        times = []
        for _ in range(feature.repeats):
            values = self._fresh_values(feature)
            if feature.before:
                self._call(feature.before, values)
            if feature.before == _ADD_BOOK:
                values["added"] = Client(self._server).search(values["name"])["hits"][0]["id"]
            times += timed(lambda given: use(getattr(feature, interface), given), [values])
        return median(times)

    def _fresh_values(self, feature: Feature) -> dict[str, str]:
        new = self._folder.with_name(f"file{next(self._numbers)}")
        values = self._ids | {"query": next(self._queries), "new": str(new), "name": new.name}
        for kind, (suffix, write) in _FILES.items():
            if f"${kind}" in str(feature):
                write(path := new.with_suffix(suffix), islice(self._records, IMPORTED))
                values[kind] = str(path)
        if feature.repeats > 1:
            client = Client(self._server)
            marked, values["document"], *_ = client.next_round(self._session)
            client.mark(self._session, marked, "relevant")
            client.clusters(self._session)  # as the page does after each mark
        return values

    def _call(self, request: str, values: dict[str, str]) -> None:
        self._request(request.replace(" /", " /api/", 1), values)

    def _request(self, request: str, values: dict[str, str]) -> None:
        """Until the page that it leads to has arrived, and any job that it began has ended."""
        method, path, body = [*request.split(" ", 2), ""][:3]
        quoted, headers = {name: quote(value, safe="") for name, value in values.items()}, {}
        if body[1:] in _FILES:
            with Path(values[body[1:]]).open("rb") as file:
                boundary, content = encode_multipart({"files": FileStorage(file, Path(file.name).name)})
            headers["Content-Type"] = f"multipart/form-data; boundary={boundary}"
        else:
            escaped = {name: json.dumps(value)[1:-1] for name, value in values.items()}
            content = Template(body).substitute(escaped if body.startswith("{") else quoted).encode()
        address = f"http://{LOOPBACK}:{self._server.port}{Template(path).substitute(quoted)}"
        asked = Request(address, content or None, headers, method=method)
        while True:
            with self._open(asked) as answer:
                content = answer.read()
            if answer.status == HTTPStatus.ACCEPTED:
                asked = Request(urljoin(address, json.loads(content)["report"]))
            elif "/jobs/" in answer.url:
                if b"That did not work" in content:
                    raise RuntimeError(f"The job of {request} failed.")
                asked = Request(answer.url)
            else:
                return
            time.sleep(_POLL_SECONDS)

    def _run(self, command: str, values: dict[str, str]) -> None:
        words = [Template(word).substitute(values) for word in shlex.split(command)]
        subprocess.run([*SEARCHAPP, *words, "--index", str(self._folder)], capture_output=True, check=True)


def prepare(collection: Collection, query: str) -> dict[str, str]:
    """The ids of a long session, and of a copy with a second reader, who differs on a tenth, and a stage."""
    session = collection.start_session(query)
    for _ in range(max(len(collection) // DOCUMENTS_FOR_A_MARK // ROUND, 1)):
        accept_some(session, session.next_ids(ROUND))
    review, *_ = (collection.copy_session(session.id) for _ in range(COPIES))
    second = collection.second_reading(review.id)
    second.mark_many(review.marks | dict.fromkeys(list(review.marks)[::10], Mark.IRRELEVANT))
    collection.compare(review.id, second.id)
    stage = collection.next_stage(review.id)
    stage.mark_many(dict.fromkeys((sought := collection.stage(stage).sought)[::2], Mark.RELEVANT))
    sessions = {"session": session.id, "review": review.id, "second": second.id, "stage": stage.id}
    return sessions | {"topic": collection.topics()[0].id, "find": sought[-1]}


def measure(
    workload: Workload, size: int, features: list[Feature]
) -> tuple[dict[tuple[str, str], float], int]:
    """The seconds for each feature and interface, and the server's memory at the end."""
    with workload.copy(size) as folder, ExitStack() as stack:
        with Collection.open(folder) as collection:
            ids = prepare(collection, workload.queries[0])
        visitor = Visitor(workload, folder, server := stack.enter_context(serving(folder)), ids)
        times = {
            (feature.name, interface): visitor.seconds(feature, interface)
            for feature in features
            for interface in ("page", "api", "command")
            if getattr(feature, interface)
        }
        return times, tree_memory(server.pid).unmapped


def table(workload: Workload, only: str = "") -> Table:
    features = [f for f in FEATURES if only.lower() in f.name.lower() or f is PLAIN_ROUND]
    sizes = workload.size // 10, workload.size
    (small, little), (large, much) = (measure(workload, size, features) for size in sizes)
    a_round = large[PLAIN_ROUND.name, "page"]
    rows = [
        [*key, milliseconds(small[key]), milliseconds(own), f"{own / small[key]:.1f}", f"{own / a_round:.1f}"]
        for key, own in large.items()
    ]
    rows.append(
        ["Memory without mapped files", "server", *map(megabytes, (little, much)), f"{much / little:.1f}", ""]
    )
    return Table(
        workload.name, ["Feature", "Through", *(f"{n:,}" for n in sizes), "Growth", "In rounds"], rows
    )


if __name__ == "__main__":
    parser = command_line(__doc__)
    parser.add_argument("--only", default="", help="only the features with this in their name")
    with chosen_workload(arguments := parser.parse_args()) as workload:
        print(table(workload, arguments.only))
