"""What templates are given, and how they show numbers, times, addresses and either script.

A template gets plain values, never a collection, a session or a review.
"""

import re
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta
from itertools import groupby
from typing import Any
from urllib.parse import quote

from flask import Flask, render_template, request, url_for
from flask_babel import format_datetime, format_timedelta, gettext
from markupsafe import Markup, escape

from searchapp import Hit, Session
from searchapp.formats.registry import FORMATS
from searchapp.formats.writers import WRITERS
from searchapp.records import FACETS, OTHER_LABEL, OTHER_TOPIC, PAGE_BREAK, UNCATEGORISED, Span, top_level
from searchapp.text.folding import HAN_RUN
from searchapp.web.context import collection, filter_parameter, filter_parameters, site
from searchapp.web.i18n import language, translate
from searchapp.web.treemap import strips

_HUES = 12  # as in base.css
_WEB_ADDRESS = re.compile(r"https?://[^\s/]\S*", re.IGNORECASE)
_DOI = re.compile(r"10\.\d{4,9}/\S+")

# Any abstract fits. Past it, a result links to the document's own page.
_OPENING_LENGTH = 6000

_PAGE_RULE = Markup('<span class="page-break"></span>')
_TAGS = {
    "query": Markup("<mark>%s</mark>"),
    "include": Markup('<mark class="include">%s</mark>'),
    "exclude": Markup('<mark class="exclude">%s</mark>'),
}


def number(value: float) -> str:
    return f"{value:,.0f}"


def percent(share: float | None) -> str:
    return "–" if share is None else f"{share:.0%}"


def ago(moment: float) -> str:
    elapsed = datetime.fromtimestamp(moment, UTC) - datetime.now(UTC)
    if elapsed.total_seconds() > -60:
        return str(gettext("just now"))
    return str(format_timedelta(elapsed, add_direction=True))


def duration(seconds: float) -> str:
    return str(format_timedelta(timedelta(seconds=max(seconds, 1)), threshold=2))


def day(moment: float) -> str:
    return str(format_datetime(datetime.fromtimestamp(moment).astimezone(), "yyyy-MM-dd HH:mm", rebase=False))


def script(text: str) -> str:
    """The `lang` of a user's text, which picks its glyphs, punctuation and leading."""
    return "zh" if HAN_RUN.search(text[:300]) else "en"


def plain(value: object, most: int | None = None) -> str:
    """A metadata value, whatever its type. Of a list, the first `most` items."""
    if not isinstance(value, list):
        return "" if value is None else str(value)
    return "; ".join(map(str, value[:most])) + (" …" if most and len(value) > most else "")


def commands(text: str) -> Markup:
    """A message, with what it has in backticks set as code."""
    parts = enumerate(text.split("`"))
    return Markup().join(Markup("<code>{}</code>").format(part) if n % 2 else part for n, part in parts)


def web_address(name: str, value: object) -> str | None:
    """Where a metadata value leads. Nothing but http and https becomes a link."""
    if name == "doi" and (doi := _DOI.search(str(value))):
        return f"https://doi.org/{quote(doi[0])}"
    return value if isinstance(value, str) and _WEB_ADDRESS.fullmatch(value) else None


def category_name(label: str) -> str:
    return str(gettext("Uncategorised")) if label == UNCATEGORISED else label


def topic_name(label: str) -> str:
    return str(gettext("Other")) if label == OTHER_LABEL else label


def hue(place: int) -> str:
    return f"hue-{place % _HUES}"


def here(**changes: Any) -> str:
    """This page's address with some parameters changed, or with None removed."""
    kept = {name: values for name, values in request.args.lists() if not name.startswith("_")}
    kept.pop("endpoint", None)  # like the names with an underscore, it would be an order to `url_for`
    values: dict[str, Any] = kept | changes | (request.view_args or {})
    return url_for(request.endpoint or "", **values)


def render_session(template: str, session: Session | None, **values: Any) -> str:
    """A page within a session, which the template knows by its summary as `current`."""
    current, hidden = session and session.summary(), collection.facets.hidden()
    criteria = session.criteria if session and (session.criteria.text or session.criteria.reasons) else None
    values |= (
        {"is_stage": bool(session.state.stage), "has_stage": bool(session.later_stage)} if session else {}
    )
    return render_template(
        template,
        current=current,
        criteria=criteria,
        hidden_facets=hidden,
        topic_labels=collection.topic_labels(),
        **values,
    )


def render_hits(template: str, session: Session, ids: Iterable[str], find: str = "", **values: Any) -> str:
    """A page of documents as the session shows them, with the words to `find` or else its own painted."""
    hits = session.hits(ids)
    return render_session(template, session, hits=hits, painter=Painter(session, hits, find), **values)


def cluster_panel(session: Session | None) -> dict[str, Any]:
    """The `clusters` and their `hues`, which go by age, so that each keeps its own while others change."""
    if not session:
        return {"clusters": [], "hues": {}}
    clusters, places = session.clusters, {document: place for place, document in enumerate(session.marks)}
    ids = sorted((cluster.id for cluster in clusters), key=lambda id_: places.get(id_, 0))
    hues = {id_: hue(place) for place, id_ in enumerate(ids)}
    return {"clusters": clusters, "hues": hues | {c.id: "hue-other" for c in clusters if c.folded}}


def install(app: Flask) -> None:
    for function in (number, percent, ago, duration, day, script, plain, commands, category_name, translate):
        app.add_template_filter(function)
    app.jinja_env.filters.update(filter_parameter=filter_parameter, filter_parameters=filter_parameters)
    app.jinja_env.filters.update(hue=hue, strips=strips, top_level=top_level, topic_name=topic_name)
    app.jinja_env.globals.update(other_topic=OTHER_TOPIC, built_in_facets=FACETS)
    app.jinja_env.globals.update(here=here, language=language, web_address=web_address)
    app.jinja_env.globals.update(import_formats=FORMATS, export_formats=WRITERS)
    app.context_processor(lambda: {"running_job": site.jobs.running()})


def _as_queries(words: Iterable[str]) -> list[str]:
    return [word if "*" in word else '"{}"'.format(word.replace('"', " ")) for word in words]


class Painter:
    """Shows a text with the query's words, and the user's own, in their colours.

    It reads all that it needs when it is made, including the `openings` of the `hits` that are clipped.
    """

    def __init__(self, session: Session | None, hits: Iterable[Hit] = (), query: str = "") -> None:
        self._query = collection.highlighter([query] if query or not session else session.queries)
        own = session.highlight_words.items() if session else ()
        self._own = {colour: collection.highlighter(_as_queries(words)) for colour, words in own if words}
        self.openings = {hit.id: self._opening(hit) for hit in hits if any(hit.clipped)}

    def spans(self, text: str, matches: Sequence[Span] | None = None) -> dict[str, Sequence[Span]]:
        """By colour, the lowest layer first."""
        own = {colour: highlighter.spans(text) for colour, highlighter in self._own.items()}
        return {"query": self._query.spans(text) if matches is None else matches, **own}

    def paint(self, text: str, matches: Sequence[Span] | None = None) -> Markup:
        """`matches` are the query's, if they are known. The user's own words are painted over them."""
        colours = [""] * len(text)
        for colour, spans in self.spans(text, matches).items():
            for start, end in spans:
                colours[start:end] = [colour] * (end - start)
        pieces, start = [], 0
        for colour, run in groupby(colours):
            end = start + len(list(run))
            pieces.append(_TAGS[colour] % text[start:end] if colour else escape(text[start:end]))
            start = end
        return Markup().join(pieces).replace(PAGE_BREAK, _PAGE_RULE)

    def _opening(self, hit: Hit) -> tuple[Markup, int | None]:
        """The start of a hit's text and, if there is more, where in it the snippet lies."""
        text = collection.work(hit.id).document.text
        place = max(text.find(hit.snippet), 0) if len(text) > _OPENING_LENGTH else None
        return self.paint(text[:_OPENING_LENGTH]), place
