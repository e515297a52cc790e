"""The tagged formats, as tables for the one parser in `tagged`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Dialect:
    """`line` splits a tag from its value, and `opening` matches a line that only this dialect has.

    `roles` lists each role's tags, best first. Other tags are left out, unless they are `named` like
    the columns of a table. A record starts at one of `starts`, or else where its first tag recurs.
    In the tags that are `listed`, each continuation line is a value of its own.
    """

    line: re.Pattern[str]
    opening: re.Pattern[str]
    roles: Mapping[str, str]
    starts: tuple[str, ...] = ()
    end: re.Pattern[str] | None = None
    listed: tuple[str, ...] = ()
    named: bool = False
    separators: Mapping[str, str] = field(default_factory=dict)


RIS = Dialect(
    line=re.compile(r"\s*([A-Z][A-Z0-9]|DOI|PMID)[ \t\xa0]{1,3}-(?:\s(.*)|$)"),
    opening=re.compile(r"\s*(?:TY|TI|T1)[ \t\xa0]{1,3}-\s"),
    starts=("TY",),
    # Ovid numbers its records, and may give them neither a type nor an end.
    end=re.compile(r"\s*(?:ER\s*-?|<\d+>|Link to the Ovid .*)\s*$"),
    listed=("KW", "AU", "A1", "UR"),
    roles={
        "title": "TI T1 CT BT ST",
        "abstract": "AB N2",
        "authors": "AU A1 FA",
        "year": "PY Y1 YR DA DP",
        "journal": "JF T2 JO JA J2 J1 SO",
        "keywords": "KW MH",
        "doi": "DO DOI DI L3 M3",
        "url": "UR L2 LK",
        "id": "ID AN UI",
        "pmid": "PMID",
        "volume": "VL",
        "issue": "IS",
        "pages": "SP",
        "last_page": "EP",
        "type": "TY",
        "language": "LA",
        "publisher": "PB",
        "issn": "SN",
        "notes": "N1 RN",
        "translated_title": "TT",
        "searchapp": "U5",
    },
)

MEDLINE = Dialect(
    line=re.compile(r"(?=.{4}-)([A-Z]{2,4}) *-(?: (.*)|$)"),
    opening=re.compile(r"PMID- *\d"),
    starts=("PMID",),
    roles={
        "title": "TI BTI TT",
        "abstract": "AB OAB",
        "authors": "FAU AU CN",
        "year": "DP",
        "journal": "JT TA",
        "keywords": "OT MH",
        "doi": "LID AID",
        "id": "PMID",
        "pmid": "PMID",
        "volume": "VI",
        "issue": "IP",
        "pages": "PG",
        "type": "PT",
        "language": "LA",
        "translated_title": "TT",
    },
)

WEB_OF_SCIENCE = Dialect(
    line=re.compile(r"(?!FN |VR )([A-Z][A-Z0-9])(?: (.*)|$)"),
    opening=re.compile(r"FN (?:Clarivate|Thomson|ISI)|PT [A-Z]\s*$"),
    starts=("PT",),
    end=re.compile(r"(?:ER\s*$|EF\s*$|EF\ufeff?FN )"),
    listed=("AU", "AF"),
    roles={
        "title": "TI Z1",
        "abstract": "AB Z4",
        "authors": "AF AU CA",
        "year": "PY EA",
        "journal": "SO",
        "keywords": "DE ID Z5",
        "doi": "DI",
        "id": "UT",
        "pmid": "PM",
        "volume": "VL",
        "issue": "IS",
        "pages": "BP",
        "last_page": "EP",
        "type": "DT",
        "language": "LA",
        "publisher": "PU",
        "issn": "SN",
        "translated_title": "Z1",
        "translated_abstract": "Z4",
    },
)

ENDNOTE = Dialect(
    line=re.compile(r"%(\S)(?:\s(.*)|$)"),
    opening=re.compile(r"%0 \w"),
    starts=("0",),
    listed=("K", "A", "U"),
    roles={
        "title": "T",
        "abstract": "X",
        "authors": "A",
        "year": "D 8",
        "journal": "J B",
        "keywords": "K",
        "doi": "R",
        "url": "U",
        "id": "M",
        "volume": "V",
        "issue": "N",
        "pages": "P",
        "type": "0",
        "language": "G",
        "publisher": "I",
        "issn": "@",
        "notes": "Z",
        "translated_title": "Q",
    },
)

REFWORKS = Dialect(
    # Only its real tags: continuation lines are not indented, and may begin with `CT ` or `MR `.
    line=re.compile(
        r"(A[1-6BDNV]|T[1-3]|U[1-9L]|C[ALNR]|CLC|D[BOS]|E[DP]|FD|I[DPS]|J[FO]|K1|L[AK]|NO|O[LPT]|P[BP]|R[DT]"
        r"|S[FLNPRT]|VO|vo|WT|YR)(?: (.*)|$)"
    ),
    opening=re.compile(r"RT (?:[A-Z][a-z]+|[^\x00-\x7f]+)(?:[ ,/]+[A-Za-z]+){0,3}\s*$"),
    starts=("RT",),
    end=re.compile(r"ER\s*$"),
    roles={
        "title": "T1",
        "abstract": "AB",
        "authors": "A1",
        "year": "YR FD",
        "journal": "JF JO T2",
        "keywords": "K1",
        "doi": "DO",
        "url": "UL LK",
        "id": "ID AN",
        "volume": "VO vo",
        "issue": "IS",
        "pages": "SP OP",
        "type": "RT",
        "language": "LA",
        "publisher": "PB",
        "issn": "SN",
        "notes": "NO",
    },
)

COCHRANE = Dialect(
    line=re.compile(r"([A-Z]{2,3}):(?: (.*)|$)"),
    opening=re.compile(r"ID: C[DN]-?\d"),
    starts=("ID",),
    end=re.compile(r"Record #\d+ of \d+"),
    roles={
        "title": "TI",
        "abstract": "AB",
        "authors": "AU",
        "year": "YR",
        "journal": "SO",
        "keywords": "KY",
        "doi": "DOI",
        "url": "US",
        "id": "ID",
        "pmid": "PM",
        "volume": "VL",
        "issue": "NO",
        "pages": "PG",
        "type": "PT",
    },
)

NOTEEXPRESS = Dialect(
    line=re.compile(r"\{([\w /]+)\}:(.*)"),
    opening=re.compile(r"\{Reference Type\}:"),
    starts=("Reference Type",),
    named=True,
    roles={
        "type": "ReferenceType",
        "translated_title": "TranslatedTitle",
        "translated_abstract": "TranslatedAbstract",
        "keywords": "Keywords TranslatedKeywords",
    },
)

CNKI = Dialect(
    line=re.compile(r"(DataType|DOI|[A-Za-z]+-(?:[\u4e00-\u9fff/]{1,8}|DOI|ISSN|CN))\s*[:：](.*)"),
    opening=re.compile(r"DataType: *\d|(?:SrcDatabase-来源库|Title-题名)\s*[:：]"),
    named=True,
    roles={},
)

# CSSCI, VIP, SinoMed and the Renmin reprints. A notice with a 【标题】 and no journal is only prose.
BRACKETED = Dialect(
    line=re.compile(r"【([^】]{1,12})】[:：]?(.*)"),
    opening=re.compile(r"【\s*(?:来源篇名|原文出处|流水号|期\s*刊|刊\s*名)\s*】"),
    end=re.compile(r"-{20,}\s*$"),
    named=True,
    roles={
        "year": "年代卷期 年 年份 原刊期号 出处 刊名",
        "journal": "期刊 刊名 原文出处 出处",
        "translated_title": "英文篇名",
    },
    separators={"keywords": "/", "authors": "/"},
)

# The plain text of Embase and Ovid: a field's name on one line, and its value indented below.
HEADED = Dialect(
    line=re.compile(r"([A-Z][A-Za-z/()&, -]{1,50})()$"),
    opening=re.compile(r"(?:RECORD \d+|<\d+>)$"),
    end=re.compile(r"(?:RECORD \d+|<\d+>)$"),
    named=True,
    listed=("Authors",),
    roles={"journal": "SOURCE InputFile", "year": "PUBLICATIONYEAR YearofPublication SOURCE InputFile"},
)

# MEDLINE comes before RIS, whose title line it shares.
DIALECTS = (MEDLINE, WEB_OF_SCIENCE, RIS, ENDNOTE, REFWORKS, COCHRANE, NOTEEXPRESS, CNKI, BRACKETED, HEADED)
