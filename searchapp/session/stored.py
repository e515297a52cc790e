"""Events as they are on disk.

Every kind and key is spelled out, so that no change of a Python name reaches the file. Keys may be added, and
are then read with a default. None may be renamed or given another meaning: old logs are never rewritten.
"""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from searchapp.errors import StorageError
from searchapp.records import Mark, Origin, Verdict
from searchapp.session import events
from searchapp.session.events import Action, Author, Event, ServedHit
from searchapp.store.sqlite.sessions import StoredEvent

Json = Mapping[str, Any]


def _write_hit(hit: ServedHit) -> Json:
    return {
        "document": hit.document,
        "score": hit.score,
        "passage": hit.passage,
        "cluster": hit.cluster,
        "proposed": hit.proposed,
        "verdict": hit.verdict,
        "nearest": hit.nearest,
        "words": hit.words,
        "by_meaning": hit.by_meaning,
    }


def _read_hit(hit: Json) -> ServedHit:
    return ServedHit(
        hit["document"],
        hit["score"],
        tuple(hit["passage"]),
        hit["cluster"],
        hit["proposed"],
        Verdict(hit["verdict"]),
        hit["nearest"],
        hit["words"],
        hit.get("by_meaning", False),
    )


def _write(event: Event) -> tuple[str, Json]:
    match event:
        case events.Marked(document, mark, origin):
            return "mark", {"document": document, "mark": mark, "origin": origin}
        case events.Noted(document, text, imported):
            return "note", {"document": document, "text": text, "imported": imported}
        case events.Served(hits, words_for, words_against, last_number):
            words = {"words_for": words_for, "words_against": words_against}
            return "page", {"hits": list(map(_write_hit, hits)), **words, "last_number": last_number}
        case events.Sampled(documents, population, last_number):
            return "sample", {"documents": documents, "population": population, "last_number": last_number}
        case events.QueryAdded(text):
            return "query", {"text": text}
        case events.QueryRemoved(text):
            return "unquery", {"text": text}
        case events.Steered(members, label, muted, boosted):
            return "steer", {"members": members, "label": label, "muted": muted, "boosted": boosted}
        case events.WordStruck(word, struck):
            return "strike", {"word": word, "struck": struck}
        case events.Undid(action):
            return "undo", {"action": action}
        case events.Began(covariance, filters, last_number, search):
            start = {"last_number": last_number, "search": search}
            return "set", {"covariance": covariance, "filters": filters, **start}
        case events.Filtered(filters):
            return "set", {"filters": filters}
        case events.Focused(members):
            return "set", {"focus": members}
        case events.StruckListed(struck_words):
            return "set", {"struck": struck_words}
        case events.Highlighted(include, exclude):
            return "set", {"include_words": include, "exclude_words": exclude}


def _read(kind: str, d: Json) -> Event:
    match kind:
        case "mark":
            return events.Marked(d["document"], d["mark"] and Mark(d["mark"]), Origin(d["origin"]))
        case "note":
            return events.Noted(d["document"], d["text"], d.get("imported", False))
        case "page":
            hits = list(map(_read_hit, d["hits"]))
            return events.Served(hits, d["words_for"], d["words_against"], d["last_number"])
        case "sample":
            return events.Sampled(d["documents"], d["population"], d["last_number"])
        case "query":
            return events.QueryAdded(d["text"])
        case "unquery":
            return events.QueryRemoved(d["text"])
        case "steer":
            return events.Steered(d["members"], d["label"], d.get("muted", False), d.get("boosted", False))
        case "strike":
            return events.WordStruck(d["word"], d["struck"])
        case "undo":
            return events.Undid(d.get("action"))
        case "set" if "covariance" in d:
            return events.Began(d["covariance"], d["filters"], d.get("last_number"), d.get("search"))
        case "set" if "filters" in d:
            return events.Filtered(d["filters"])
        case "set" if "focus" in d:
            return events.Focused(d["focus"])
        case "set" if "struck" in d:
            return events.StruckListed(d["struck"])
        case "set" if "include_words" in d:
            return events.Highlighted(d["include_words"], d["exclude_words"])
    raise StorageError("A session holds a change from a newer searchapp. Upgrade searchapp to open it.")


def write(action: Action) -> Iterator[StoredEvent]:
    """Its first event names the author, and each of the others `continues` it."""
    author = {"actor": action.author.actor, "request": action.author.request}
    for place, event in enumerate(action.events):
        kind, details = _write(event)
        envelope = {"continues": True} if place else {key: text for key, text in author.items() if text}
        yield StoredEvent(kind, {**details, **envelope})


def read(stored: Iterable[StoredEvent]) -> list[Action]:
    actions = []
    for kind, details, time in stored:
        if not details.get("continues"):
            happened: list[Event] = []
            times: list[float] = []
            author = Author(details.get("actor", ""), details.get("request", ""))
            actions.append(Action(happened, author, times))
        happened.append(_read(kind, details))
        times.append(time)
    return actions
