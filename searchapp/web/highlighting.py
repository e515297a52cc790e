"""Show a document's text with the query's words, and the user's own, in their colours."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from markupsafe import Markup, escape

from searchapp import Hit, Session
from searchapp.records import Span
from searchapp.web.context import collection

# Any abstract fits. Past it, a result links to the document's own page.
_OPENING_LENGTH = 6000

_TAGS = {
    "query": Markup("<mark>%s</mark>"),
    "include": Markup('<mark class="include">%s</mark>'),
    "exclude": Markup('<mark class="exclude">%s</mark>'),
}


def _as_queries(words: Iterable[str]) -> list[str]:
    return [word if "*" in word else '"{}"'.format(word.replace('"', " ")) for word in words]


class Painter:
    """It reads all that it needs when it is made, including the `openings` of the `hits` that are clipped."""

    def __init__(self, session: Session | None, hits: Iterable[Hit] = (), query: str = "") -> None:
        self._query = collection.highlighter([query] if query or not session else session.queries)
        own = session.highlight_words.items() if session else ()
        self._own = {colour: collection.highlighter(_as_queries(words)) for colour, words in own if words}
        self.openings = {hit.id: self._opening(hit) for hit in hits if any(hit.clipped)}

    def paint(self, text: str, matches: Sequence[Span] | None = None) -> Markup:
        """`matches` are the query's, if they are known. The user's own words are painted over them."""
        layers = {"query": self._query.spans(text) if matches is None else matches}
        layers |= {colour: highlighter.spans(text) for colour, highlighter in self._own.items()}
        colours = [""] * len(text)
        for colour, spans in layers.items():
            for start, end in spans:
                colours[start:end] = [colour] * (end - start)
        pieces, start = [], 0
        for colour, run in groupby(colours):
            end = start + len(list(run))
            pieces.append(_TAGS[colour] % text[start:end] if colour else escape(text[start:end]))
            start = end
        return Markup().join(pieces)

    def _opening(self, hit: Hit) -> tuple[Markup, int | None]:
        """The start of a hit's text and, if there is more, where in it the snippet lies."""
        text = collection.work(hit.id).document.text
        place = max(text.find(hit.snippet), 0) if len(text) > _OPENING_LENGTH else None
        return self.paint(text[:_OPENING_LENGTH]), place
