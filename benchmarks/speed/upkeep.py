"""The cost of a small change, of a round late in a long session, and of queries built to be slow.

python -m benchmarks.speed.upkeep SET... [--documents N] [--keep FOLDER]
"""

from collections import Counter
from collections.abc import Iterable
from itertools import cycle, islice, pairwise, product
from statistics import median
from string import ascii_lowercase
from time import perf_counter

from benchmarks.speed.workload import (
    Workload,
    accept_some,
    chosen_workload,
    command_line,
    milliseconds,
    round_times,
    timed,
)
from searchapp import Collection, SearchAppError
from searchapp.evaluation.markdown import Table
from searchapp.text.analyzer import Analyzer
from searchapp.text.folding import fold
from searchapp.text.query_parser import MAX_DEPTH, MAX_QUERY_LENGTH

CHANGED, REPEATS = 100, 10
MARKS, SESSIONS, ROUNDS = (50, 2000), 3, 5


def changes(collection: Collection, workload: Workload) -> Table:
    """Often enough that small segments are merged along the way."""
    new, old = workload.recombined("added"), [record["id"] for record in workload.records(workload.size)]
    old = old[:: max(len(old) // (CHANGED * REPEATS), 1)][: CHANGED * REPEATS]
    times = {
        "Add": timed(collection.add, (list(islice(new, CHANGED)) for _ in range(REPEATS))),
        "Delete": timed(collection.delete, (old[n::REPEATS] for n in range(REPEATS))),
    }
    rows = [[f"{name} {CHANGED}", f"{median(t):.2f} s", f"{max(t):.2f} s"] for name, t in times.items()]
    return Table(f"Changes, {REPEATS} of each", ["Change", "Median", "Slowest"], rows)


def late_rounds(collection: Collection, query: str, marks: int) -> list[float]:
    """The marks are on what the session served, in ten pages, and every third is relevant."""
    session = collection.start_session(query)
    for _ in range(10):
        accept_some(session, session.next_ids(marks // 10))
    session.preview(10)  # as if they had come a few at a time, and been clustered along the way
    return round_times(session, ROUNDS)


def long_sessions(collection: Collection, queries: list[str]) -> Table:
    few, many = (
        median(time for query in queries[:SESSIONS] for time in late_rounds(collection, query, marks))
        for marks in MARKS
    )
    row = ["Round, median", milliseconds(few), milliseconds(many), f"{many / few:.1f}"]
    return Table("Long sessions", ["Marks", *(f"{marks:,}" for marks in MARKS), "Ratio"], [row])


def longest(parts: Iterable[str], separator: str = " ") -> str:
    """As many of the parts as a query may hold."""
    return separator.join(islice(cycle(parts), MAX_QUERY_LENGTH))[:MAX_QUERY_LENGTH].rpartition(separator)[0]


def slow_queries(workload: Workload) -> dict[str, str]:
    """Made of the collection's commonest words, which cost the most."""
    analyzer, records = Analyzer(), workload.records(min(workload.size, 1000))
    texts = [[token.word for token in analyzer.tokens(fold(record["text"]))] for record in records]
    words = [word for word, _ in Counter(word for text in texts for word in text).most_common(5000)]
    pairs = [pair for pair, _ in Counter(pair for text in texts for pair in pairwise(text)).most_common(2000)]
    prefixes = [prefix for prefix, _ in Counter(word[:2] for word in words).most_common()]
    nested = words[0]
    for level in range(MAX_DEPTH):
        nested = f"({words[level]} {'OR' if level % 2 else 'AND NOT'} {nested})"
    return {
        "`*a*`": "*a*",
        "The broadest wildcard": f"{prefixes[0]}*",
        "Wildcards, as many as fit": longest(f"{prefix}*" for prefix in prefixes),
        "Narrow wildcards, as many as fit": longest(f"{word}*" for word in reversed(words)),
        "Wildcards that could backtrack": longest(f"{prefix}*e*e*q" for prefix in prefixes),
        "One long pattern": longest(["a"], "*"),
        "10,000 words": " ".join(islice(cycle(words), 10_000)),
        "Words, as many as fit": longest(words),
        "Words with no spaces": longest(words).replace(" ", ""),
        "Unknown words": longest(map("".join, product("sc", *[ascii_lowercase] * 2, "q", "z", "ae", "st"))),
        "Long unknown words": " ".join(ascii_lowercase[n:] + ascii_lowercase[:n] for n in range(26)),
        "Words joined by AND": longest(words, " AND "),
        "Words joined by NOT": longest(words, " NOT "),
        "Words in a field": longest((f"title:{word}" for word in words), " OR "),
        "Years and sources": longest((f"year:{n}.. OR source:{n}" for n in range(1000, 2000)), " OR "),
        f"Brackets {MAX_DEPTH} deep": nested,
        "Brackets 4,000 deep": "(" * 4000 + words[0] + ")" * 4000,
        "The commonest phrase": '"{} {}"'.format(*pairs[0]),
        "Phrases, as many as fit": longest((f'"{first} {second}"' for first, second in pairs), " OR "),
        "Rare phrases, as many as fit": longest((f'"{a} {b}"' for a, b in pairwise(words[::-1])), " OR "),
        "One long phrase": f'"{longest(words)[:-2]}"',
    }


def slow_searches(collection: Collection, workload: Workload) -> Table:
    rows = []
    for name, query in slow_queries(workload).items():
        began = perf_counter()
        try:
            outcome = f"{collection.search(query).total:,} matches"
        except SearchAppError:
            outcome = "refused"
        rows.append([name, outcome, milliseconds(perf_counter() - began)])
    return Table("Queries built to be slow", ["Query", "Outcome", "Time"], rows)


if __name__ == "__main__":
    with (
        chosen_workload(command_line(__doc__).parse_args()) as workload,
        workload.copy() as folder,
        Collection.open(folder) as collection,
    ):
        print(f"{workload.name}, {workload.size:,} documents", end="\n\n")
        collection.search(workload.queries[0])
        print(slow_searches(collection, workload), end="\n\n")
        print(long_sessions(collection, workload.queries), end="\n\n")
        print(changes(collection, workload))
