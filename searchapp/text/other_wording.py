"""Index a work so that any copy's words find it, and what the copies share counts once."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from searchapp.records import Document
from searchapp.text.terms import OTHER_WORDING, SEARCHED_METADATA, TRANSLATIONS

_WORD = re.compile(r"\w+")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？\n])")


def _texts(documents: Iterable[Document], name: str) -> Iterator[str]:
    for value in filter(None, (document.metadata.get(name) for document in documents)):
        yield from map(str, value if isinstance(value, list) else [value])


def _novel(said: Sequence[str], texts: Iterable[str]) -> list[str]:
    """Those that have a word which has not come before."""
    known, novel = set(_WORD.findall(" ".join(said).casefold())), []
    for text in texts:
        if not known.issuperset(words := _WORD.findall(text.casefold())):
            known.update(words)
            novel.append(text)
    return novel


def with_other_wording(shown: Document, copies: Sequence[Document]) -> Document:
    metadata = dict(shown.metadata)
    for name in (*SEARCHED_METADATA, *TRANSLATIONS):
        own = list(_texts([shown], name))
        metadata[name] = own + _novel(own, _texts(copies, name))
    said = [shown.title, shown.text, *shown.fields.values()]
    others = dict.fromkeys(text for copy in copies for text in (copy.title, copy.text, *copy.fields.values()))
    sentences = [sentence for text in others if text not in said for sentence in _SENTENCE_END.split(text)]
    return replace(shown, metadata=metadata | {OTHER_WORDING: _novel(said, sentences) if sentences else []})
