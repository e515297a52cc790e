"""Duplicates: the queue of doubtful pairs, the joined works, and the user's decisions on both."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from flask import Blueprint, render_template, request, session
from markupsafe import Markup
from rapidfuzz.distance import Indel
from werkzeug import Response

from searchapp import Decision, Document, NotFoundError
from searchapp.duplicates import Citation
from searchapp.text.folding import HAN, fold
from searchapp.web.context import collection, go, go_back, paged
from searchapp.web.templating import plain

routes = Blueprint("duplicates", __name__, url_prefix="/duplicates")

_FIELDS = ("title", "authors", "year", "journal", "volume", "issue", "pages", "doi", "pmid", "other", "text")
_WORD = re.compile(rf"[{HAN}]|[^\W_{HAN}]+")
_COMPARED, _SHOWN, _LEAD = 100_000, 3000, 200  # characters
_GROUPS_PER_PAGE = 10
_RECORDS_PER_GROUP = 6
_DECISIONS_PER_PAGE = 25
_CANDIDATES = 10
_OWN, _MOST_OWN = "duplicate_decisions", 100  # this browser's, in its cookie


@dataclass(frozen=True)
class Row:
    """One field, with a cell for each record. A value that is only lacking is no difference."""

    field: str
    cells: list[Markup]
    differs: bool


def _value(record: Document, field: str) -> str:
    other = "; ".join(f"{name}: {cell[:_LEAD]}" for name, cell in Citation.of(record).particulars)
    own = {"title": record.title, "other": other, "text": record.text}
    return own.get(field, plain(record.metadata.get(field)))[:_COMPARED]


def _unshared(words: Sequence[str], others: Iterable[Sequence[str]]) -> set[int]:
    """The places of the words that one of the others lacks."""
    edits = (edit for other in others if other for edit in Indel.editops(words, other))
    return {edit.src_pos for edit in edits if edit.tag == "delete"}


def _cell(value: str, unshared: set[int]) -> Markup:
    """Of a long text, the part around the first difference."""
    spans: list[tuple[int, int]] = []
    for place, word in enumerate(_WORD.finditer(value)):
        if place in unshared:
            spans.append((spans.pop()[0] if place - 1 in unshared else word.start(), word.end()))
    position = spans[0][0] - _LEAD if spans and spans[0][0] > _SHOWN - _LEAD else 0
    pieces, end = ["… " if position else ""], position + _SHOWN
    for start, stop in (span for span in spans if span[0] < end):
        pieces += [value[position:start], Markup("<mark>%s</mark>") % value[start : min(stop, end)]]
        position = stop
    return Markup().join([*pieces, value[position:end], " …" if len(value) > end else ""])


def _row(field: str, values: Sequence[str]) -> Row:
    words = [[fold(word) for word in _WORD.findall(value)] for value in values]
    unshared = [_unshared(own, words[:1] if place else words[1:]) for place, own in enumerate(words)]
    return Row(field, list(map(_cell, values, unshared)), any(unshared))


@routes.app_template_global()
def compared(records: Sequence[Document]) -> list[Row]:
    """Each record is held against the first. Case and punctuation do not count."""
    fields = {field: [_value(record, field) for record in records] for field in _FIELDS}
    return [_row(field, values) for field, values in fields.items() if any(values)]


def remember(decision: Decision) -> None:
    session[_OWN] = [*session.get(_OWN, []), decision.id][-_MOST_OWN:]


def _with_records(decision: Decision) -> tuple[Decision, list[Document]]:
    return decision, collection.duplicates.records(decision.records[:_RECORDS_PER_GROUP])


def own_last_decision() -> tuple[Decision, list[Document]] | None:
    """The one that Undo takes back: never a colleague's."""
    own = session.get(_OWN, [])
    decisions = collection.duplicates.decisions() if own else ()
    return next((_with_records(decision) for decision in decisions if decision.id in own), None)


def _work(document_id: str) -> Document:
    """With what its copies add, as they are evidence too."""
    work = collection.work(document_id)
    return replace(work.document, metadata={**work.document.metadata, "source": work.sources})


def _render(tab: str, **values: object) -> str:
    return render_template(f"duplicates/{tab}.html", doubtful=len(collection.duplicates.possible()), **values)


@routes.get("")
def groups() -> str:
    page = paged(collection.duplicates.groups(), _GROUPS_PER_PAGE)
    listed = [(collection.duplicates.records(ids[:_RECORDS_PER_GROUP]), len(ids)) for ids in page.items]
    return _render("groups", page=page, groups=listed, own_decision=own_last_decision())


@routes.get("/possible")
def queue() -> str:
    page = paged(collection.duplicates.possible(), 1)
    pair, own = [_work(id_) for ids in page.items for id_ in ids], own_last_decision()
    return render_template(
        "duplicates/queue.html", doubtful=page.total, page=page, pair=pair, own_decision=own
    )


@routes.get("/decisions")
def decisions() -> str:
    page = paged(collection.duplicates.decisions(), _DECISIONS_PER_PAGE)
    return _render("decisions", page=page, decisions=list(map(_with_records, page.items)))


@routes.get("/missed")
def missed() -> str:
    """Look for a document's missed duplicate, by its title unless the user has other words or an id."""
    work = _work(request.args.get("id", ""))
    query = request.args.get("q") or " ".join(re.findall(r"\w+", (work.title or work.text)[:200].lower()))
    found = [hit.id for hit in collection.search(query, _CANDIDATES + 1).hits]
    with suppress(NotFoundError):
        found.insert(0, collection.work(query.strip()).document.id)
    candidates = [_work(id_) for id_ in dict.fromkeys(found) if id_ != work.id][:_CANDIDATES]
    return render_template("duplicates/missed.html", work=work, words=query, candidates=candidates)


@routes.get("/pair")
def pair() -> str:
    works = [_work(request.args.get(name, "")) for name in ("first", "second")]
    return render_template("duplicates/pair.html", pair=works)


@routes.post("/decisions")
def decide() -> Response:
    first, second, duplicates = request.form["first"], request.form["second"], collection.duplicates
    remember((duplicates.join if "same" in request.form else duplicates.keep_apart)(first, second))
    return go("documents.show", id=_work(first).id) if "open" in request.args else go_back()


@routes.post("/decisions/<int:decision_id>/undo")
def undo(decision_id: int) -> Response:
    """From the queue, it leads to the pair that is doubtful again."""
    duplicates = collection.duplicates
    records = {id_ for d in duplicates.decisions() if d.id == decision_id for id_ in d.records}
    duplicates.undo(decision_id)
    for number, ids in enumerate(duplicates.possible() if "queue" in request.args else (), 1):
        if records.issuperset(ids):
            return go("duplicates.queue", page=number)
    return go_back()
