"""Which terms each part of a query needs. Both back ends lower a query tree with these."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import pairwise

from searchapp.errors import SearchAppError
from searchapp.text.analyzer import Analyzer, is_chinese, runs
from searchapp.text.numerals import spellings, without_references
from searchapp.text.query import Node, Query, Wildcard, Words
from searchapp.text.terms import TermCounts, character_key, compounds, count_query, pair_key, word_key

_WILDCARD_WORDS = 20


def too_broad() -> SearchAppError:
    return SearchAppError(
        "This query is too broad to answer quickly. Use fewer or longer wildcards and phrases."
    )


def scoring_terms(analyzer: Analyzer, query: Query, expand: Callable[[str], Counter[str]]) -> TermCounts:
    """The terms that rank a query's matches. A wildcard counts as the commonest words that `expand` gives."""
    texts = []
    for leaf in query.wanted:
        if isinstance(leaf, Wildcard):
            texts += [word for word, _ in expand(leaf.pattern).most_common(_WILDCARD_WORDS)] or [leaf.pattern]
        else:
            references = without_references(leaf.text)[1]
            texts += [leaf.text, *(other for reference in references for other in spellings(reference)[1:])]
    return count_query(analyzer, " ".join(texts))


def alternatives(parts: Sequence[Node]) -> list[Node]:
    """The distinct parts of an OR. Its plain words come first, as one part, since one look-up finds them."""
    loose = " ".join(part.text for part in parts if isinstance(part, Words))
    others = dict.fromkeys(part for part in parts if not isinstance(part, Words))
    return [Words(loose), *others] if loose else [*others]


def any_word(analyzer: Analyzer, text: str) -> tuple[list[int], list[str]]:
    """The terms, any of which is a match; and the Chinese words that also match as phrases."""
    text, references = without_references(text)
    tokens = analyzer.tokens(text)
    words = set(analyzer.words(text) or [token.word for token in tokens])
    words.update(compound.word for compound in compounds(text, tokens))
    short = {word for word in words if is_chinese(word) and len(word) <= 2}
    # A longer Chinese word may be segmented otherwise in a document, or be part of another.
    long = sorted(word for word in words if is_chinese(word) and not any(part in word for part in short))
    return [character_key(word) if word in short else word_key(word) for word in words], long + references


def character_keys(text: str) -> list[int]:
    """For each run of Chinese, its pairs of characters in order, or its only character."""
    chinese = [run.word for run in runs(text) if is_chinese(run.word)]
    return [character_key(run[n : n + 2]) for run in chinese for n in range(max(len(run) - 1, 1))]


def phrase_keys(text: str) -> list[int]:
    """The terms that any passage with the phrase has. If there is only one, it is the phrase."""
    words = [run.word for run in runs(text)]
    keys = character_keys(text) + [word_key(word) for word in words if not is_chinese(word)]
    pairs = [pair for pair in pairwise(words) if not any(map(is_chinese, pair))]
    return keys + [pair_key(word_key(first), word_key(second)) for first, second in pairs]


def phrase_forms(text: str) -> list[str]:
    """A phrase, and what also matches it: `il6` for `il-6`, and 第十条 for 第10条."""
    words = list(runs(text))
    return spellings(text) + [compound.word for compound in compounds(text, words) if len(words) == 2]
