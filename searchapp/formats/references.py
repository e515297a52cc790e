"""The journal, year, volume, issue and pages that some databases write as one field."""

import re

_YEAR = r"(?<!\d)(?:1[89]|20)\d\d(?!\d)"
_VOLUME, _ISSUE = r"(?P<volume>\d+)", r"(?P<issue>[^()（）]{1,20})"
_PAGES = r"(?P<pages>[A-Za-z]{0,2}\d+(?:[-–][A-Za-z]{0,2}\d+)?)"
# What follows the journal's name. A year alone is not enough, since a conference has one in its name.
_STYLES = [
    re.compile(style)
    for style in (
        # Embase: (2014) 3:2 (152-160). Date of Publication: 2014
        rf" \({_YEAR}\)(?= \d|.*Date of Pub)(?: {_VOLUME})?(?::(?P<issue>[^\s.]+))?(?:[^(]*\({_PAGES}\))?",
        # Vancouver, VIP, SinoMed and CSSCI: 2014;3(2):152-160
        rf"{_YEAR}(?: [A-Z][a-z]{{2}}(?: \d\d?)?)?[\s,;，；]*(?=[\d(（]){_VOLUME}?\s*(?:[(（]{_ISSUE}[)）])?"
        rf"\s*(?:[:：]|\.-)\s*{_PAGES}?",
        # 2014年第3卷第2期 152-160页
        rf"{_YEAR}年\s*(?:第?{_VOLUME}卷)?\s*第?(?P<issue>\w{{1,4}})期(?:\D{{1,3}}{_PAGES})?",
        # Ovid: 3(2):152-160, 2014, or 3(2) (pp 152-160), 2014, or Vol.3(2), 2014, pp. 152-160
        rf"\. (?:Vol\. ?)?{_VOLUME} ?(?:\((?!pp |no ){_ISSUE}\))?(?=[:,]| \()(?:(?::|.*?pp\.? ){_PAGES})?",
    )
]
_LONGEST = 500


def read_reference(text: str) -> dict[str, str]:
    """Its parts by their roles. Text in no known style is all the journal's name."""
    for style in _STYLES if len(text) < _LONGEST else ():
        if found := style.search(text):
            parts = {role: part for role, part in found.groupdict().items() if part}
            # A page may have a number like a year's.
            start, end = found.span("pages") if "pages" in parts else (found.end(), found.end())
            if year := re.search(_YEAR, f"{text[found.start() : start]} {text[end:]}"):
                name = text[: found.start()].strip(" .,，《》")
                return {"year": year[0], **parts, **({"journal": name} if name else {})}
    return {"journal": text}
