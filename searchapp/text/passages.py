"""Cut a long text into passages, so that it is found by its best part and not diluted by the rest."""

import re

from searchapp.records import Span

# In UTF-8 bytes, which weigh the two languages about evenly: some 650 words or 1,300 characters.
# Nearly every abstract fits in one.
PASSAGE_BYTES = 4000

_BREAKS = [re.compile(p, re.DOTALL) for p in (r".*(?:\n\s*\n|[。！？]|[.!?]\s)", r".*[\s，、；]")]


def passages(text: str) -> list[Span]:
    """Spans that cover `text`, each ending at a sentence, or failing that a word, where it can."""
    spans: list[Span] = []
    start = 0
    while True:
        window = text[start : start + PASSAGE_BYTES].encode()[:PASSAGE_BYTES].decode(errors="ignore")
        end = start + len(window)
        if end == len(text):
            return [*spans, (start, end)]
        breaks = (pattern.match(text, start + len(window) // 2, end) for pattern in _BREAKS)
        end = next((found.end() for found in breaks if found), end)
        spans.append((start, end))
        start = end
