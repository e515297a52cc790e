"""Query trees and scopes as OpenSearch queries: structures over our own tokens, never strings."""

import re
from collections.abc import Sequence

import numpy as np

from searchapp.opensearch.dsl import Json, all_of, any_of, bounded, one_of
from searchapp.opensearch.index.facets import filter_queries, with_folded
from searchapp.opensearch.index.postings import GAP, PIVOT, phrase_tokens, term_name
from searchapp.retrieval.base import Scope
from searchapp.retrieval.query_terms import alternatives, any_word, phrase_forms, phrase_keys, too_broad
from searchapp.scoring.arrays import Floats, top_k
from searchapp.text.analyzer import Analyzer, is_chinese
from searchapp.text.query import (
    SHORTEST_ABSTRACT,
    And,
    ColumnValue,
    FacetValue,
    Node,
    Not,
    Or,
    Phrase,
    Trait,
    Wildcard,
    Words,
    Years,
)
from searchapp.text.terms import Keys, Kind, kinds

# OpenSearch allows 1,024 clauses in all. A few are left over for filters.
MAX_SCORED_TERMS = 250
MAX_CONDITIONS = 750
_WILDCARD_GAPS = {"*": 4, "?": 1}


def term_query(key: int, weight: float = 1) -> Json:
    feature = {"field": f"passages.terms.{term_name(key)}", "saturation": {"pivot": PIVOT}, "boost": weight}
    return {"rank_feature": feature}


def scoring(keys: Keys, weights: Floats) -> list[Json]:
    """Clauses that add up to a passage's BM25 score by the strongest terms. None can count against it."""
    chosen = top_k(np.where(weights > 0, weights, -np.inf), MAX_SCORED_TERMS)
    return list(map(term_query, keys[chosen].tolist(), weights[chosen].tolist()))


def best_passage(query: Json, **options: Json) -> Json:
    return {"nested": {"path": "passages", "score_mode": "max", "query": query, **options}}


def _in_order(parts: Sequence[Json], gaps: int = 0) -> Json:
    return {"all_of": {"mode": "ordered", "max_gaps": gaps, "intervals": list(parts)}}


def _adjacent(tokens: Sequence[str]) -> Json:
    return {"match": {"query": " ".join(tokens), "mode": "ordered", "max_gaps": 0}}


class QueryBuilder:
    """Translates one query or scope."""

    def __init__(self, analyzer: Analyzer) -> None:
        self._analyzer, self._clauses = analyzer, 0

    def scope(self, scope: Scope) -> Json:
        return all_of(self.unfiltered(scope), *filter_queries(scope.filters).values())

    def unfiltered(self, scope: Scope) -> Json:
        clauses = [self.match(scope.condition)]
        clauses += [bounded("number", gt=scope.after)] if scope.after else []
        clauses += [one_of("number", scope.among)] if scope.among is not None else []
        clauses += [self.scope(scope.within)] if scope.within else []
        return all_of(*clauses, but=[one_of("number", scope.without)] if scope.without else [])

    def match(self, node: Node) -> Json:
        match node:
            case And(parts):
                return all_of(*map(self.match, dict.fromkeys(parts))) if parts else {"match_all": {}}
            case Or(parts):
                return any_of(*map(self.match, alternatives(parts)))
            case Not(part):
                self._spend()
                return all_of({"match_all": {}}, but=[self.match(part)])
            case Words(text):
                return self._any_word(text)
            case Phrase(text, field):
                return self._phrase(text, field)
            case Wildcard(pattern, field):
                return self._wildcard(pattern, field)
            case Years(first, last):
                self._spend(2)
                return bounded("year", gte=first, lte=last)
            case Trait.CHINESE:
                return {"term": {"chinese": True}}
            case Trait.NO_ABSTRACT:
                return bounded("end", lt=SHORTEST_ABSTRACT)
            case ColumnValue(column, values):
                self._spend()
                return with_folded(column, values)
            case FacetValue("source", value):
                self._spend()
                return {"wildcard": {"folded_source": "*" + re.sub(r"[*?\\]", r"\\\g<0>", value) + "*"}}
            case FacetValue(_, value):
                self._spend()
                return {"term": {"folded_category": value}}

    def _any_word(self, text: str) -> Json:
        keys, phrases = any_word(self._analyzer, text)
        return any_of(self._with_any(keys), *(self._phrase(word, None) for word in phrases))

    def _phrase(self, text: str, field: str | None) -> Json:
        return any_of(*(self._as_spelled(form, field) for form in phrase_forms(text)))

    def _as_spelled(self, text: str, field: str | None) -> Json:
        keys = phrase_keys(text)
        if not field and len(keys) == 1:
            return self._with_any(keys)
        first, *later = phrase_tokens(text)
        if later:  # a space in the query stands for one in the text, or for none
            either = ([_adjacent(piece), _adjacent([GAP, *piece])] for piece in later)
            rest = ({"any_of": {"intervals": intervals}} for intervals in either)
            self._spend(4 * sum(map(len, [first, *later])))
            phrase = self._in_fields("intervals", _in_order([_adjacent(first), *rest]), field)
        else:
            phrase = self._in_fields("match_phrase", " ".join(first), field)
        # A pair of characters is far rarer than either, so it spares reading most positions.
        pairs = np.compress(kinds(np.array(keys)) == Kind.CHARACTER_PAIR, keys).tolist()
        if pairs and field != "url":
            phrase = all_of(self._with_any(pairs[:1]), phrase)
        return phrase

    def _wildcard(self, pattern: str, field: str | None) -> Json:
        if not is_chinese(pattern):
            self._spend()
            return {"wildcard": {"placed_words": f"{field}:{pattern}"} if field else {"words": pattern}}
        first, *rest = re.split(r"([*?]+)", pattern.strip("*?"))
        source = _adjacent(phrase_tokens(first)[0])
        for signs, piece in zip(rest[::2], rest[1::2], strict=True):
            gaps = sum(map(_WILDCARD_GAPS.__getitem__, signs))
            source = _in_order([source, _adjacent(phrase_tokens(piece)[0])], gaps)
            source["all_of"]["filter"] = {"not_containing": _adjacent([GAP])}
        self._spend(2 * len(pattern))
        return self._in_fields("intervals", source, field)

    def _with_any(self, keys: Sequence[int]) -> Json:
        self._spend()
        return {"terms": {"keys": [term_name(key) for key in keys]}}

    def _in_fields(self, kind: str, query: Json | str, field: str | None) -> Json:
        names = [field] if field else ["text", "headings"]
        self._spend(len(names))
        return any_of(*({kind: {f"phrases.{name}": query}} for name in names))

    def _spend(self, clauses: int = 1) -> None:
        self._clauses += clauses
        if self._clauses > MAX_CONDITIONS:
            raise too_broad()
