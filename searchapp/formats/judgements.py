"""The marks in a file: in our exports, in ASReview's and Rayyan's, or in a column of the user's own."""

import re
from collections.abc import Iterable, Iterator

from searchapp.errors import SearchAppError
from searchapp.formats.entries import Entry
from searchapp.formats.fields import as_text, find_doi, name_key
from searchapp.records import Document, Mark

# Best first. ASReview's own decision outranks the one that came with its data.
_MARK_COLUMNS = (
    "mark",
    "asreviewlabel",
    "included",
    "finalincluded",
    "labelincluded",
    "include",
    "decision",
    "relevant",
    "relevance",
    "标记",
    "纳入",
    "是否纳入",
    "是否相关",
)
_NOTE_COLUMNS = ("note", "asreviewnote", "asreviewnotes", "exportednotes1", "备注")
_WORDS = {
    Mark.HIGHLY_RELEVANT: "highlyrelevant 高度相关 非常相关",
    Mark.RELEVANT: "relevant 1 true yes y include included 相关 纳入 是",
    Mark.IRRELEVANT: "irrelevant notrelevant 0 false no n exclude excluded 不相关 无关 排除 否",
    Mark.SKIP: "skip maybe unsure 跳过 待定",
}
_MARK_OF_WORD = {word: mark for mark, words in _WORDS.items() for word in words.split()}
_UNSEEN = ("", "-1", "-1.0", "nan", "NA")


def _mark(cell: object) -> Mark | None:
    text = as_text(cell)
    if text in _UNSEEN:
        return None
    if mark := _MARK_OF_WORD.get(name_key(text.removesuffix(".0"))):
        return mark
    raise SearchAppError("%(value)s is not a mark, such as relevant, irrelevant, 1 or 0.", value=text[:40])


def _mark_in_notes(notes: str) -> Mark | None:
    if found := re.search(r"ASReview_(relevant|irrelevant)\b", notes):
        return Mark(found[1])
    if found := re.search(r"RAYYAN-INCLUSION: *\{(.*?)\}", notes):
        votes = {_mark(vote) for vote in re.findall(r'=> *"(\w+)"', found[1])}
        return votes.pop() if len(votes) == 1 else Mark.SKIP if votes else None  # reviewers who disagree
    return None


def mark_column(entries: Iterable[Entry]) -> str | None:
    """One column decides for a whole file: where it is empty, the record is yet to be judged."""
    names = set(map(name_key, {name for entry in entries for name in entry.document.metadata}))
    return next((name for name in _MARK_COLUMNS if name in names), None)


def judgement(entry: Entry, column: str | None) -> tuple[Mark | None, str]:
    """A record's mark and note."""
    cells = {name_key(name): cell for name, cell in (entry.exported or entry.document.metadata).items()}
    note = next((as_text(cells[name]) for name in _NOTE_COLUMNS if cells.get(name)), "")
    if entry.exported:
        return _mark(cells.get("mark")), note
    if column:
        return _mark(cells.get(column)), note
    # Older ASReview data has its decisions under `label`, where others have a category.
    label = _mark(entry.document.label) if entry.document.label in ("0", "1", *Mark) else None
    return _mark_in_notes(as_text(cells.get("notes"))) or label, note


def listed_papers(lines: Iterable[str]) -> Iterator[Entry]:
    """A plain list: on each line a DOI, a PubMed id, a document's id or a title."""
    for number, line in enumerate(lines, 1):
        if text := line.strip():
            pmid = re.fullmatch(r"(?i)(?:pmid:? *|https?://pubmed\S+?/)?(\d+)/?", text)
            metadata = {"doi": find_doi(text), "pmid": pmid and pmid[1], "id": text}
            title = re.sub(r"^(?:\[\d+\]|\d+[.)、]\s|[-*•]\s)\s*", "", text)
            yield Entry(number, Document("", title, metadata=metadata))
