"""The query language, and its parser.

    query    = (NOT? either)+       side by side, plain words are alternatives and the rest are required
    either   = both (OR both)*
    both     = operand (AND NOT? operand)*
    operand  = FIELD:? (word | "phrase" | (query))

Whoosh's own parser repairs mistakes silently, and reads `a b NOT c` as "a, or b, or anything without c".
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from string import ascii_letters

from searchapp.errors import Message, SearchAppError
from searchapp.text.analyzer import STOP_WORDS, Analyzer, is_chinese, runs
from searchapp.text.fields import NO_COLUMNS, ColumnFields, name_key
from searchapp.text.folding import HAN_RUN, fold
from searchapp.text.numerals import closed_up, without_references
from searchapp.text.query import (
    EVERYTHING,
    NOTHING,
    TEXT_FIELDS,
    And,
    ColumnValue,
    FacetValue,
    Node,
    Not,
    Or,
    Phrase,
    Query,
    Wanted,
    Wildcard,
    Words,
    Years,
    hard_constraints,
    is_loose,
)

MAX_QUERY_LENGTH = 10_000
MAX_DEPTH = 20
MAX_COLUMN_VALUES = 200  # each may be compared with all that its column has

_FIELD_NAMES = {name: name for name in (*TEXT_FIELDS, "year", "category", "source")} | {
    "abstract": "text", "author": "authors", "keyword": "keywords", "label": "category",
    "标题": "title", "题名": "title", "摘要": "text", "作者": "authors", "期刊": "journal",
    "关键词": "keywords", "年份": "year", "类别": "category", "来源": "source",
}  # fmt: skip

_SYNTAX = str.maketrans("“”„＂「」『』（）：＊", '""""""""():*')
_SYNTAX |= {ord(letter) + 0xFEE0: ord(letter) for letter in ascii_letters}  # their full-width forms
# A field's colon has no space after it. `Abstract: ...` in pasted text is split so as not to look like one.
_FIELD = f"(?i:{'|'.join(_FIELD_NAMES)})"
_LEXEME = re.compile(rf'"[^"]*"|["()]|{_FIELD}:(?=[^\s)])|{_FIELD}(?=:)|[^\s"()]+')
# A column's name may have spaces, with or without quotation marks.
_COLUMN = re.compile(r'("[^"]{1,110}"|\w[^":()]{0,99}(?<! )):(?!//)(?=("[^"]*"|\(|[^\s"()]+))')
_CHUNK = re.compile(r'[^\s"()*]+')
_OPERATORS = ("AND", "OR", "NOT")
_CAPITALS = re.compile(r"(?<![A-Za-z0-9*?/_-])(AND|OR|NOT)(?![A-Za-z0-9*?/_-])")
_WILDCARD = re.compile(r"\*|(?<=[a-z])\?(?=[a-z])")
_UNKNOWN_FIELD = re.compile(r"([a-z]{2,}):\w")
_YEARS = re.compile(r"(\d{4})|(\d{4})?(?:\.\.|-)(\d{4})?")


def _has_content_word(text: str) -> bool:
    return any(run.word not in STOP_WORDS for run in runs(text))


def _is_condition(node: Node) -> bool:
    if isinstance(node, And | Or):
        return all(map(_is_condition, node.parts))
    return hard_constraints(node) != EVERYTHING


def _is_value(node: Node) -> bool:
    """Whether it is one value of a field, which may stand for several columns of one name."""
    if isinstance(node, Or):
        return any(isinstance(part, ColumnValue) for part in node.parts)
    return isinstance(node, Phrase | Wildcard | FacetValue | ColumnValue | Years)


def _any_of(parts: list[Node]) -> Node:
    """Stop words are no alternative to other words."""
    parts = [part for part in parts if not isinstance(part, Words) or _has_content_word(part.text)] or parts
    return parts[0] if len(parts) == 1 else Or(tuple(parts))


def _exact(node: Node) -> Node:
    """Beside AND or NOT, `高血压` does not stand for `血压`, nor `IL-6` for `6`."""
    match node:
        case Words(text):
            return Phrase(text)
        case And(parts) | Or(parts):
            return replace(node, parts=tuple(map(_exact, parts)))
    return node


def _names_column(found: re.Match[str], typed: str, fields: ColumnFields) -> bool:
    """Chinese prose has no space after its own colon, so there the column must have the value."""
    name, value = found.groups()
    if name_key(name) in _FIELD_NAMES or not (columns := fields.named(name)):
        return False
    is_prose = typed[found.end() - 1] == "：" and value != "("
    return not is_prose or any(fields.meant(column, fold(value.strip('"'))) for column in columns)


def _split(typed: str, fields: ColumnFields) -> Iterator[str]:
    """A column's name comes in quotation marks, with its colon."""
    typed = closed_up(typed)
    text, place = typed.translate(_SYNTAX), 0
    while found := _LEXEME.search(text, place):
        if (column := _COLUMN.match(text, found.start())) and _names_column(column, typed, fields):
            lexeme, place = f'"{name_key(column[1])}":', column.end()
        else:
            lexeme, place = found[0], found.end()
        yield lexeme


def _lexemes(text: str, fields: ColumnFields) -> Iterator[str]:
    """Chinese has no spaces, so an operator needs none beside it. But `OR值` by itself is a word."""
    previous = "("
    for lexeme in _split(text, fields):
        parts = [part for part in _CAPITALS.split(lexeme) if part]
        begins = previous in ("(", *_OPERATORS) or previous.endswith(":")
        if lexeme.startswith('"') or not HAN_RUN.search(lexeme):
            parts = [lexeme]
        elif begins and parts[0] in ("AND", "OR"):
            parts[:2] = [parts[0] + parts[1]]
        yield from parts
        previous = parts[-1]


class _SyntaxError(SearchAppError):
    """A query that does not parse."""


class _Parser:
    def __init__(self, text: str, fields: ColumnFields) -> None:
        self._fields, self._lexemes = fields, list(_lexemes(text, fields))[::-1]
        self._depth = self._negations = self._column_values = 0
        self.wanted: list[Wanted] = []
        self.hints: list[str] = []

    def parse(self) -> Node:
        tree = self._query(None)
        if self._lexemes:
            raise _SyntaxError("A bracket is closed that was never opened.")
        return tree

    def _take(self, lexeme: str) -> bool:
        return self._lexemes[-1:] == [lexeme] and bool(self._lexemes.pop())

    def _query(self, field: str | None) -> Node:
        loose: list[Node] = []
        required: list[Node] = []
        while self._lexemes and self._lexemes[-1] != ")":
            node = self._negated(field, whole=True) if self._take("NOT") else self._either(field)
            if node != NOTHING:
                (loose if is_loose(node) else required).append(node)
        if field and all(map(_is_value, required)):
            return _any_of(required)
        # Beside a phrase or an AND, plain words only rank.
        if loose and all(map(_is_condition, required)):
            required.insert(0, _any_of(loose))
        return NOTHING if not required else required[0] if len(required) == 1 else And(tuple(required))

    def _negated(self, field: str | None, *, whole: bool) -> Node:
        self._negations += 1
        node = self._either(field) if whole else self._operand(field)
        self._negations -= 1
        return Not(_exact(node))

    def _either(self, field: str | None) -> Node:
        parts = [self._both(field)]
        while self._take("OR"):
            parts.append(self._both(field))
        return _any_of(parts)

    def _both(self, field: str | None) -> Node:
        parts = [self._operand(field)]
        while self._take("AND"):
            parts.append(self._negated(field, whole=False) if self._take("NOT") else self._operand(field))
        return parts[0] if len(parts) == 1 else _exact(And(tuple(parts)))

    def _operand(self, field: str | None) -> Node:
        lexeme = self._lexemes.pop() if self._lexemes else ")"
        if lexeme in (*_OPERATORS, ")"):
            raise _SyntaxError("AND, OR and NOT each need a word to act on.")
        if lexeme == '"':
            raise _SyntaxError("A quotation mark is not closed.")
        name = lexeme[:-1].lower() if lexeme.endswith(":") else ""
        named = name if name.startswith('"') or name in _FIELD_NAMES else None
        if lexeme != "(" and not named:
            return self._leaf(fold(lexeme.strip('"')), field, quoted=lexeme.startswith('"'))
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise _SyntaxError("Brackets can be nested %(limit)d deep at most.", limit=MAX_DEPTH)
        node = self._operand(named) if named else self._query(field)
        if not named and not self._take(")"):
            raise _SyntaxError("A bracket is not closed.")
        self._depth -= 1
        return node

    def _leaf(self, text: str, name: str | None, *, quoted: bool) -> Node:
        """A column may have the name of a built-in field, such as 期刊. The name then stands for both."""
        field = _FIELD_NAMES.get(name or "")
        columns = [c for c in self._fields.named(name or "") if c not in TEXT_FIELDS]
        leaves: list[Node] = [self._value(column, " ".join(text.split())) for column in columns]
        return _any_of([self._built_in(text, field, quoted=quoted), *leaves] if field or not name else leaves)

    def _built_in(self, text: str, field: str | None, *, quoted: bool) -> Node:
        if field == "year":
            if not (years := _YEARS.fullmatch(text)):
                raise _SyntaxError("A year is written year:2020, and a range year:2015..2020.")
            return Years(int(years[1] or years[2] or 0), int(years[1] or years[3] or 9999))
        if field in ("category", "source"):
            return FacetValue(field, text.strip())
        if not any(runs(text)):
            return NOTHING
        leaf: Wanted = Phrase(text, field) if quoted or field else Words(text)
        if field is None and not quoted and (unknown := _UNKNOWN_FIELD.match(text)):
            hint = Message("“%(name)s” is not a field, so it was searched as a word.", name=unknown[1])
            self.hints.append(hint)
        if _WILDCARD.search(text) and field != "url":
            leaf = self._wildcard(text.strip(".,;?!"), field) or leaf
        if not self._negations:
            self.wanted.append(leaf)
        return leaf

    def _value(self, column: str, text: str) -> ColumnValue:
        self._column_values += 1
        if self._column_values > MAX_COLUMN_VALUES:
            raise SearchAppError(
                "A query can name %(limit)d values of columns at most.", limit=MAX_COLUMN_VALUES
            )
        return ColumnValue(column, self._fields.meant(column, text) | {text})

    def _wildcard(self, pattern: str, field: str | None) -> Phrase | Wildcard | None:
        inner = pattern.strip("*")
        if is_chinese(inner) and not _WILDCARD.search(inner):  # Chinese matches inside words anyway
            return Phrase(inner, field)
        prefix = re.split(r"[*?]", pattern)[0]
        if re.fullmatch(r"[\w*?]+", pattern) and (len(prefix) >= 2 or is_chinese(prefix)):
            if len(_WILDCARD.findall(pattern)) > 3:
                raise _SyntaxError("A word can hold three wildcards at most.")
            return Wildcard(pattern, field)
        hint = Message("A wildcard works inside one word, after two letters or more, as in sleep*.")
        self.hints.append(hint)
        return None


def plain_words(text: str, analyzer: Analyzer, fields: ColumnFields) -> list[str]:
    """If a query is nothing but plain words, those that a record needs in order to have them all."""
    if not is_loose(parse(text, fields).tree) or "OR" in _lexemes(text, fields):
        return []
    chunks = closed_up(text).translate(_SYNTAX).replace('"', " ").split()
    words = [w for chunk in chunks for w in _split_chinese(fold(chunk), analyzer)]
    return [word for word in words if _has_content_word(word)] or words


def _split_chinese(chunk: str, analyzer: Analyzer) -> list[str]:
    rest, references = without_references(chunk)
    return (
        [*(token.word for token in analyzer.tokens(rest)), *references] if HAN_RUN.search(chunk) else [chunk]
    )


def parse(text: str, fields: ColumnFields = NO_COLUMNS) -> Query:
    """An empty query matches everything. One that does not parse is read as plain words, with a hint."""
    if not isinstance(text, str):
        raise SearchAppError("A query must be text.")
    if len(text) > MAX_QUERY_LENGTH:
        raise SearchAppError("A query can be %(limit)d characters long at most.", limit=MAX_QUERY_LENGTH)
    if not text.strip():
        return Query(text, EVERYTHING)
    parser = _Parser(text, fields)
    try:
        tree, wanted, hints = parser.parse(), parser.wanted, list(dict.fromkeys(parser.hints))
    except _SyntaxError as error:
        chunks = [fold(chunk) for chunk in _CHUNK.findall(text.translate(_SYNTAX)) if chunk not in _OPERATORS]
        wanted = [Words(chunk) for chunk in chunks if any(runs(chunk))]
        tree = _any_of(list(wanted))
        hints = [error.message, Message("The query was searched as plain words.")]
    if tree == NOTHING:
        hints.append(Message("The query has no words to search for."))
    elif wanted and all(isinstance(leaf, Words) and not _has_content_word(leaf.text) for leaf in wanted):
        hints.append(Message("These words are very common. Add one that names your subject."))
    return Query(text, tree, tuple(wanted), hints)
