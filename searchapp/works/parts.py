"""Keep the parts of split documents in step with their wholes, so that a mark stays with its wording.

A whole stays stored as it came, which is all that imports know of it. Results show only its opening.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import count

import numpy as np
from more_itertools import chunked, map_reduce
from rapidfuzz import fuzz, process

from searchapp.formats.outline import Outline, Part, outline_of
from searchapp.records import FIRST_PAGE, Document
from searchapp.store import Store
from searchapp.store.base import refusal
from searchapp.store.sqlite.register import digest
from searchapp.store.sqlite.splits import PartRow, Split
from searchapp.text.folding import HAN_RUN
from searchapp.works.deleting import Deleter
from searchapp.works.grouping import put, settle

_WHOLES = 50  # at once
_OWN_TO_THE_WHOLE = ("id", "doi", "pmid", "keywords", "translated_title", "translated_abstract")
_LABEL = re.compile(r"^(?:第\S+|[A-Za-z]+ [\w.-]+)\s*")
_TELLING_BYTES = 40  # a shorter text, such as "Repealed", says nothing about which article it is
# How alike an amended part is to what it was, of 100, and what having the same heading adds to that.
_AMENDED, _SAME_HEADING = 80, 15
_COMPARED_CHARACTERS = 1500


def _document(whole: Document, outline: Outline, part: Part, id_: str) -> Document:
    """Its whole and its chapter become columns, and the names of the headings above it keywords."""
    text = whole.text[part.start : part.end]
    metadata = {name: value for name, value in whole.metadata.items() if name not in _OWN_TO_THE_WHOLE}
    metadata.setdefault("law" if outline.by == "articles" else "document", whole.title)
    own = {
        "chapter": " › ".join(part.under[:3]),
        "keywords": [name for heading in part.under if (name := _LABEL.sub("", heading))],
        FIRST_PAGE: whole.page_at(part.end - len(text.lstrip())),
    }
    metadata |= {name: value for name, value in own.items() if value}
    between = " " if HAN_RUN.search(part.heading) else ", "
    return Document(
        id_, between.join(filter(None, (whole.title, part.heading))), text.strip(), whole.label, metadata
    )


def _wording(text: str) -> int:
    return digest("".join(text.split()))


def _amended(
    new: Mapping[int, tuple[str, str]], old: Mapping[str, tuple[str, str]]
) -> Iterator[tuple[int, str]]:
    """Pairs of a new part and an old one, the most alike first. Each is given as its heading and its text."""
    headings, texts = (
        [[part[n][:_COMPARED_CHARACTERS] for part in parts.values()] for parts in (new, old)] for n in (0, 1)
    )
    scores = process.cdist(*texts, scorer=fuzz.ratio, score_cutoff=_AMENDED - _SAME_HEADING)
    scores = scores + _SAME_HEADING * np.equal.outer(*(np.array(own, object) for own in headings))
    places, ids = list(new), list(old)
    for row, column in sorted(np.argwhere(scores >= _AMENDED).tolist(), key=lambda pair: -scores[*pair]):
        yield places[row], ids[column]


def _identify(store: Store, split: Split, text: str, parts: Sequence[Part]) -> list[PartRow]:
    """Each part under the id that it had. Numbers prove nothing, since amendments renumber articles."""
    earlier = {row.id: row for row in reversed(store.splits.parts(split.id))}
    texts = [text[part.start : part.end].strip() for part in parts]
    wordings, namesakes = list(map(_wording, texts)), map_reduce(earlier.values(), lambda row: row.wording)
    ids: dict[int, str] = {}
    left = dict(earlier)

    def pair(place: int, id_: str) -> None:
        if place not in ids and id_ in left:
            ids[place] = left.pop(id_).id

    for same_heading in (True, False):
        for place, part in enumerate(parts):
            for row in reversed(namesakes.get(wordings[place], ())):
                if (
                    row.heading == part.heading
                    if same_heading
                    else len(texts[place].encode()) >= _TELLING_BYTES
                ):
                    pair(place, row.id)
    new = {place: (part.heading, texts[place]) for place, part in enumerate(parts) if place not in ids}
    if new and (stored := store.documents.find(left)):
        for place, id_ in _amended(new, {id_: (left[id_].heading, d.text) for id_, d in stored.items()}):
            pair(place, id_)
    fresh = _unused_ids(store, split.id, len(parts) - len(ids), earlier)
    return [
        PartRow(ids.get(place) or next(fresh), split.id, place, part.heading, wordings[place])
        for place, part in enumerate(parts)
    ]


def _unused_ids(store: Store, whole: str, needed: int, earlier: Mapping[str, PartRow]) -> Iterator[str]:
    for ids in chunked((f"{whole}~{number}" for number in count(len(earlier) + 1)), needed):
        taken = store.documents.numbers(ids)
        yield from (id_ for id_ in ids if id_ not in taken and id_ not in earlier)


def _wholes(store: Store, splits: Sequence[Split]) -> dict[str, Document]:
    """Each split's own record or, if that was deleted, the copy that took its place."""
    ids = [split.id for split in splits if split.way]
    holders = {id_: id_ for id_ in ids} | store.works.heirs(ids)
    stored = store.documents.find(holders.values())
    return {id_: stored[holder] for id_, holder in holders.items() if holder in stored}


def _follow(store: Store, deleter: Deleter, splits: Sequence[Split]) -> None:
    wholes, documents, followed, former = _wholes(store, splits), list[Document](), list[Split](), list[str]()
    for split in splits:
        whole, rows, holder, front = wholes.get(split.id), [], None, 0
        if whole and (outline := outline_of(whole, split.way)):
            rows, holder, front = _identify(store, split, whole.text, outline.parts), whole.id, outline.front
            documents += (
                _document(whole, outline, *pair)
                for pair in zip(outline.parts, (r.id for r in rows), strict=True)
            )
        store.splits.set_parts(split.id, rows)
        former += (row.id for row in store.splits.parts(split.id) if row.position is None)
        followed.append(split._replace(holder=holder, front=front, stale=False))
    refused = put(store, documents)
    deleter.withdraw(deleter.dispensable(former))
    works = store.works.members(split.holder for split in (*splits, *followed) if split.holder)
    numbers = store.documents.standings(id_ for work in works for id_ in work)
    store.documents.regroup([numbers[id_].number for id_ in work] for work in works)  # to be indexed again
    if refused:
        raise refusal(refused)
    store.splits.put(followed)
    store.splits.remove(split.id for split in splits if not split.way)


def follow_wholes(store: Store, deleter: Deleter) -> None:
    """A part that is marked, noted or labelled stays, even when its whole no longer has it."""
    while splits := store.splits.stale()[:_WHOLES]:
        with store.transaction():
            _follow(store, deleter, splits)
        settle(store)
