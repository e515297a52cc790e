"""Rewrite a record as other databases would write it. The styles imitate their exports."""

import re
import unicodedata
from collections.abc import Callable
from random import Random

Row = dict[str, str]

_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_RANGE = re.compile(r"(\d+)\s*-+\s*(\d+)")


def _authors(row: Row, form: str, limit: int = 100) -> str:
    people = (name.partition(",") for name in row["authors"].split(" and ")[:limit])
    initials = ((family, re.findall(r"\b[A-Z]", given)) for family, _, given in people)
    return "; ".join(
        form.format(family=family, close="".join(given), dotted="".join(f"{each}." for each in given))
        for family, given in initials
    )


def _abbreviated(journal: str) -> str:
    kept = [word for word in re.findall(r"\w+", journal) if word.lower() not in ("of", "the", "and", "for")]
    return " ".join("J" if word == "Journal" else word[:5] if len(word) > 7 else word for word in kept)


def _short_range(found: re.Match[str]) -> str:
    first, last = found.groups()
    shared = next((n for n in range(len(last)) if first[: n + 1] != last[: n + 1]), 0)
    return f"{first}-{last[shared:] if len(first) == len(last) else last}"


def _as_date(found: re.Match[str]) -> str:
    first, last = map(int, found.groups())
    return f"{first:02}-{_MONTHS[last - 1]}" if first <= 31 and 1 <= last <= 12 else found[0]


def medline(row: Row, draw: Random) -> Row:
    title = draw.choice(["{}.", "{}.", "{}. [Review] [45 refs]", "[{}]. [German]"]).format(row["title"])
    authors, pages = _authors(row, "{family} {close}"), _RANGE.sub(_short_range, row["pages"])
    return row | {"title": title, "authors": authors, "journal": _abbreviated(row["journal"]), "pages": pages}


def embase(row: Row, draw: Random) -> Row:
    title = row["title"].replace("iz", "is").replace("ior", "iour").replace("emi", "aemi")
    abstract = row["abstract"] and f"{row['abstract']} Copyright © {row['year']} The Authors."
    row = row | {"title": title, "authors": _authors(row, "{family} {dotted}"), "abstract": abstract}
    if "-" in row["pages"] or draw.random() < 0.5:
        return row
    return row | {
        "volume": f"{row['volume']} ({row['issue']}) (no pagination)",
        "issue": row["pages"],
        "pages": "",
    }


def web_of_science(row: Row, draw: Random) -> Row:
    title = row["title"].upper().replace(": ", " - ").replace(" TWO ", " 2 ").replace(" THREE ", " 3 ")
    authors = unicodedata.normalize("NFKD", _authors(row, "{family}, {close}")).encode("ascii", "ignore")
    journal = row["journal"].upper().replace(" AND ", " & ")
    pages = _RANGE.sub(r"\1-+", row["pages"]) if draw.random() < 0.2 else row["pages"]
    return row | {"title": title, "authors": authors.decode(), "journal": journal, "pages": pages}


def central(row: Row, draw: Random) -> Row:
    """Some of its records were typed in, and some have passed through another encoding."""
    title, slip = row["title"], draw.randrange(len(row["title"]))
    title = title[:slip] + title[slip + 1 :] if draw.random() < 0.3 else title
    row = row | {"title": title, "authors": _authors(row, "{family} {close}", 6), "issue": ""}
    return {name: value.encode("ascii", "replace").decode() for name, value in row.items()}


def crossref(row: Row, draw: Random) -> Row:
    """It keeps a subtitle apart, and may have no abstract."""
    row = row | {"title": row["title"].partition(": ")[0], "authors": _authors(row, "{dotted} {family}")}
    return row | {"abstract": draw.choice([row["abstract"], ""])}


def spreadsheet(row: Row, draw: Random) -> Row:
    row = medline(row, draw)
    return row | {name: _RANGE.sub(_as_date, row[name]) for name in ("issue", "pages")}


def ahead_of_print(row: Row, draw: Random) -> Row:
    year = str(int(row["year"]) - (draw.random() < 0.3))
    return row | {"year": year, "volume": "", "issue": "", "pages": draw.choice(["", "1-12"])}


STYLES: tuple[Callable[[Row, Random], Row], ...] = (
    medline,
    embase,
    web_of_science,
    central,
    crossref,
    spreadsheet,
    ahead_of_print,
)
