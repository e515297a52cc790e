"""The marks in a file: ours, those of ASReview, Rayyan and Covidence, or a column of the user's own."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import PurePosixPath
from typing import NamedTuple

from searchapp.checks import MAX_NAME_LENGTH
from searchapp.errors import Message
from searchapp.formats.archives import InputFile
from searchapp.formats.base import Fault, Item, ReadRecord, TableReport
from searchapp.formats.columns import CONTENT, Choice, Columns
from searchapp.formats.encoding import text_lines
from searchapp.formats.fields import as_text, find_doi
from searchapp.formats.registry import FileReader
from searchapp.records import Document, Mark
from searchapp.text.fields import name_key

_COLUMNS = Columns(needed=(*CONTENT, "doi", "pmid", "id"))
# Best first. ASReview's own decision outranks the one that came with its data.
_MARK_NAMES = """mark asreviewlabel included finalincluded labelincluded include decision relevant relevance
标记 纳入 是否纳入 是否相关"""
_MARK_COLUMNS = _MARK_NAMES.split()
_REASON_COLUMN = re.compile(r"(?:exclusion)?reasons?(?:forexclusion)?|(?:排除)?(?:原因|理由)")
_NOTE_COLUMN = re.compile(
    r"(?:asreview|exported|my|user|reviewer|research|screening)?(?:note|comment|remark)s?\d*"
    rf"|备注|笔记|批注|说明|{_REASON_COLUMN.pattern}"
)
_REASON_IN_NOTES = re.compile(r"RAYYAN-EXCLUSION-REASONS: *([^|\n]+)|^Exclusion reason: *([^;\n]+)")
# Lines that a program, and not a reader, wrote among a record's notes.
_BOOKKEEPING = re.compile(
    r"(?i)asreview_\w+(?::|$)|RAYYAN-INCLUSION:"
    r"|(?:export date|cited by|coden|eid|conference code|times cited)\b"
)
_QUOTED = r'"((?:[^"\\]|\\.)*)"'
_WORDS = {
    Mark.HIGHLY_RELEVANT: "highlyrelevant 高度相关 非常相关",
    Mark.RELEVANT: "relevant 1 true yes y include included 相关 纳入 是",
    Mark.IRRELEVANT: "irrelevant notrelevant 0 false no n exclude excluded 不相关 无关 排除 否",
    Mark.SKIP: "skip maybe unsure 跳过 待定",
}
_MARK_OF_WORD = {word: mark for mark, words in _WORDS.items() for word in words.split()}
_COVIDENCE_LISTS = {
    "irrelevant": Mark.IRRELEVANT,
    "excluded": Mark.IRRELEVANT,
    "select": Mark.RELEVANT,  # passed on to the full text
    "included": Mark.RELEVANT,
}
_UNSEEN = ("", "-1", "-1.0", "nan", "NA")


class FileMark(NamedTuple):
    """What a file says of a record, and any `doubt` to tell the user of."""

    mark: Mark | None
    note: str = ""
    doubt: Message | None = None
    reason: str = ""


def _mark(cell: object) -> FileMark:
    text = as_text(cell)
    if (mark := _MARK_OF_WORD.get(name_key(text.removesuffix(".0")))) and text not in _UNSEEN:
        return FileMark(mark)
    doubt = Message("“%(value)s” is not a mark, such as relevant, irrelevant, 1 or 0.", value=text[:40])
    return FileMark(None, doubt=None if text in _UNSEEN else doubt)


def _mark_in_notes(notes: str) -> FileMark | None:
    if found := re.search(r"ASReview_(relevant|irrelevant)\b", notes):
        return FileMark(Mark(found[1]))
    if found := re.search(r"RAYYAN-INCLUSION: *\{?([^}|\n]*)", notes):  # BibTeX loses the braces
        if len(votes := set(map(_mark, re.findall(r'=> *"(\w+)"', found[1])))) <= 1:
            return next(iter(votes), None)
        doubt = Message("Its reviewers disagree, so it counts as skipped: %(votes)s.", votes=found[1][:200])
        return FileMark(Mark.SKIP, doubt=doubt)
    return FileMark(Mark.IRRELEVANT) if notes.startswith("Exclusion reason:") else None  # Covidence's


def _mark_in_name(name: str) -> Mark | None:
    """Covidence exports one list at a time, and says which only in the file's name."""
    found = re.search(r"review_\d+_([a-z]+)_(?:[a-z]+_)?\d{14}", PurePosixPath(name).name)
    return _COVIDENCE_LISTS.get(found[1]) if found else None


def _written(notes: str) -> Iterator[str]:
    """What people wrote, out of a field that ASReview, Rayyan and the databases write in too."""
    if re.fullmatch(r"\['.*'\]", notes):  # a list, as ASReview saves RIS notes in a table
        notes = notes[2:-2].replace("', '", "\n")
    for line in re.split(r"\n| \| (?=RAYYAN-|USER-NOTES:)", notes):
        if line.startswith("USER-NOTES:"):
            yield from (
                re.sub(r'\\(["\\])', r"\1", text.replace("\\n", "\n"))
                for text, key in re.findall(_QUOTED + r"( *=>)?", line)
                if not key
            )
        elif found := re.fullmatch(r"(?i)(?:RAYYAN-(?:EXCLUSION-REASONS|LABELS)|asreview_note): *(.*)", line):
            yield found[1]
        elif not _BOOKKEEPING.match(line):
            yield line


def _note(cells: Mapping[str, object]) -> str:
    texts = (as_text(cell) for name, cell in cells.items() if _NOTE_COLUMN.fullmatch(name))
    return "\n".join(line for text in dict.fromkeys(texts) for line in _written(text)).strip()


def _reason(cells: Mapping[str, object], notes: str) -> str:
    """From a column of the user's own, or as Rayyan and Covidence write it among the notes."""
    texts = [as_text(cell) for name, cell in cells.items() if _REASON_COLUMN.fullmatch(name)]
    texts += map("".join, _REASON_IN_NOTES.findall(notes))
    return " ".join(next(filter(None, texts), "").split())[:MAX_NAME_LENGTH]


def _id_column(names: Sequence[str]) -> str | None:
    """In a table of marks or notes, the first column that holds neither."""
    keys = zip(names, map(name_key, names), strict=True)
    others = [name for name, key in keys if key not in _MARK_COLUMNS and not _NOTE_COLUMN.fullmatch(key)]
    return others[0] if 0 < len(others) < len(names) else None


def _is_header(line: str) -> bool:
    """Of a table of marks."""
    names = re.split(r"[\t,;]", line)
    return len(names) > 1 and any(name_key(name) in _MARK_COLUMNS for name in names)


def mark_column(records: Iterable[ReadRecord]) -> str | None:
    """One column decides for a whole file: where it is empty, the record is yet to be judged."""
    names = set(map(name_key, {name for record in records for name in record.document.metadata}))
    return next((name for name in _MARK_COLUMNS if name in names), None)


def judgement(record: ReadRecord, column: str | None, *, in_table: bool = True) -> FileMark:
    cells = {name_key(name): cell for name, cell in record.cells.items()}
    if record.exported:  # its note is as it was typed, but the user may have added columns
        found, reason = _mark(cells.get("mark")), _reason(cells, "")
        if found.mark and found.mark.allows(reason) and reason == as_text(cells.get("reason")):
            cells.pop("reason", None)  # any other stays as a note, and so is not lost
        notes = as_text(cells.pop("note", "")), _note(cells)
        return found._replace(note="\n".join(filter(None, notes)), reason=reason)
    # Older ASReview data has its decisions under `label`, where others have a category.
    label = record.document.label if record.document.label in ("0", "1", *Mark) else None
    notes_field = as_text(cells.get("notes") or cells.get("note"))
    found = _mark(cells.get(column)) if column else _mark_in_notes(notes_field) or _mark(label)
    # The notes of a citation that nobody has screened are its database's.
    screened = in_table or found.mark or re.search("(?i)asreview_note:|USER-NOTES:", notes_field)
    return found._replace(note=_note(cells), reason=_reason(cells, notes_field)) if screened else found


def _listed_papers(lines: Iterable[str]) -> Iterator[ReadRecord]:
    """A plain list: on each line a DOI, a PubMed id, a document's id or a title."""
    for number, line in enumerate(lines, 1):
        if text := line.strip():
            pmid = re.fullmatch(r"(?i)(?:pmid:? *|https?://pubmed\S+?/)?(\d+)/?", text)
            metadata = {"doi": find_doi(text), "pmid": pmid and pmid[1], "id": text}
            title = re.sub(r"^(?:\[\d+\]|\d+[.)、]\s|[-*•]\s)\s*", "", text)
            # A line with a DOI is a link or a whole reference, which would contradict the real title.
            yield ReadRecord(number, Document("", "" if metadata["doi"] else title, metadata=metadata))


def name_of(document: Document) -> str:
    identifiers = (document.metadata.get(name) for name in ("doi", "pmid", "id"))
    names = map(as_text, (document.title, *identifiers, document.text, *document.metadata.values()))
    return " ".join(next(filter(None, names), "")[:100].split())


def _is_plain_text(file: InputFile, items: list[Item]) -> bool:
    whole = any(isinstance(item, ReadRecord) and item.line is None for item in items)
    return whole and PurePosixPath(file.name).suffix.lower() in (".txt", "")


def read_items(file: InputFile, id_columns: set[str]) -> list[Item]:
    """A table that names its papers in no usual way is read again, by a column of the user's own."""
    if file.problem:
        return [Fault(None, file.problem)]
    items = list(FileReader(file.path, as_name := file.name, None, _COLUMNS))
    if _is_plain_text(file, items):
        with file.path.open("rb") as stream:
            lines = list(text_lines(stream, None))
        if not _is_header(lines[0]):
            return [*(item for item in items if isinstance(item, Fault)), *_listed_papers(lines)]
        # Excel saves "Unicode text" this way, and an id with a mark is too little to look like a table.
        items = list(FileReader(file.path, as_name := f"{file.name}.csv", None, _COLUMNS))
    unread = [item for item in items if isinstance(item, TableReport) and not item.roles]
    if not (own := {table.name: name for table in unread if (name := _id_column(table.columns))}):
        return items
    id_columns.update(own.values())
    columns = replace(_COLUMNS, tables={table: Choice({"id": name}) for table, name in own.items()})
    return list(_under_own_names(FileReader(file.path, as_name, None, columns), own))


def _under_own_names(items: FileReader, own: Mapping[str, str]) -> Iterator[Item]:
    """Such a column may hold anything, row numbers too, so it is matched only against its namesake."""
    name = None
    for item in items:
        if isinstance(item, TableReport):
            name = own.get(item.name)
        elif isinstance(item, ReadRecord) and name:
            metadata = dict(item.document.metadata)
            renamed = {name: metadata.pop("id", "")} | metadata
            item = item._replace(document=replace(item.document, metadata=renamed))
        yield item


def _records_by_table(items: list[Item]) -> list[tuple[bool, list[ReadRecord]]]:
    """The records of each sheet, or else of the file, and whether they are a table's."""
    parts: list[tuple[bool, list[ReadRecord]]] = [(False, [])]
    for item in items:
        if isinstance(item, TableReport):
            parts.append((True, []))
        elif isinstance(item, ReadRecord) and name_of(item.document):
            parts[-1][1].append(item)
    return parts


def marks_in(name: str, items: list[Item]) -> Iterator[tuple[ReadRecord, FileMark]]:
    """Each record of the file called `name`, with what the file says of it."""
    listed = _mark_in_name(name)
    for is_table, records in _records_by_table(items):
        column = mark_column(records)
        for record in records:
            given = judgement(record, column, in_table=is_table)
            yield record, given._replace(mark=listed, doubt=None) if listed and not given.mark else given
