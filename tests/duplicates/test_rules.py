import random

import pytest

from searchapp.duplicates import Citation, Likeness, compare, contradict, normal_title
from searchapp.formats.readers.ris import RIS
from searchapp.formats.tagged import read_tagged
from searchapp.records import Document

TITLE = "Evening light and sleep onset in hospital shift workers"
TEXT = (
    "We followed forty nurses for a year. Those who saw bright light late in the evening fell asleep "
    "half an hour later than the rest, and woke more often in the night."
)
OTHER_TEXT = "Rabbits were fed cholesterol for twelve weeks, and their arteries were examined."
LEASE = "This lease is with %s. " + " ".join(f"clause{n} applies" for n in range(80))

BARE = {"title": TITLE}
UNPLACED = BARE | {"authors": ["Okafor, Ngozi", "Müller, Per"], "year": 2011, "journal": "Sleep Notes"}
PAPER = UNPLACED | {"volume": "12", "issue": "3", "pages": "201-209"}
ABSTRACT = PAPER | {"issue": "Suppl. 1", "pages": "S34"}
COLUMN = PAPER | {"title": "Notes from the society", "pages": "1-2"}
CHINESE = PAPER | {"title": "温针灸治疗膝骨关节炎", "authors": ["赵一", "钱二"], "journal": "针灸杂志"}
DOI, OTHER_DOI = {"doi": "10.1000/a"}, {"doi": "10.1000/b"}


def document(fields):
    metadata = {name: value for name, value in fields.items() if value is not None}
    title, text, label = metadata.pop("title", ""), metadata.pop("text", ""), metadata.pop("label", None)
    return Document("", title, text, label, metadata)


def cite(fields):
    return Citation.of(document(fields), whole_file=fields.get("whole", False))


def verdict(first, second):
    """What an import makes of the two."""
    one, other = cite(first), cite(second)
    likeness = compare(one, other)
    assert compare(other, one) == likeness
    if likeness < Likeness.POSSIBLE or one.keys.isdisjoint(other.keys):
        return "apart"
    return "ask" if likeness == Likeness.POSSIBLE else "one"


@pytest.mark.parametrize(
    "written",
    [
        "{}. [Review] [45 refs]",
        "[{}]. [Chinese]",
        "[{}] LA: Chi",
        "{} (author's transl)",
        "{} [abstract no: 134]",
        "{} [3]",
        "{}.[Erratum appears in Sleep Notes. 2012;13(1):9 Note: Okafor, M [corrected to Okafor, N]]",
        "{}. <ORIGINAL> LUMIERE DU SOIR",
        "[{}] TO: Luz nocturna",
        "{} [with consumer summary]",
        "RETRACTED: {}",
        "<i>{}</i>",
    ],
)
def test_what_databases_add_is_no_part_of_a_title(written):
    assert normal_title(written.format(TITLE)) == normal_title(TITLE)
    assert verdict(PAPER, PAPER | {"title": written.format(TITLE)}) == "one"


@pytest.mark.parametrize(
    ("first", "second", "equal"),
    [
        ("A randomised trial of TNF-α in anaemia", "A randomized trial of TNF-alpha in anemia", True),
        ("Tumour growth, part II", "TUMOR GROWTH: PART 2", True),
        ("針灸治療失眠：臨床觀察", "针灸治疗失眠: 临床观察", True),
        ("A survey of 1,000 nurses", "A survey of 1000 nurses", True),
        ("Two-year results of a second trial", "2-YEAR RESULTS OF A 2ND TRIAL", True),
        ("Uptake of [(18)F]FDG and (123)I-CIT", "Uptake of F-18-FDG and I-123-CIT", True),
        ("Uptake of <sup>11</sup>C-PIB", "Uptake of [sup 11]C-PIB", True),
        ("Article 1.2", "Article 12", False),
        ("Programming in C++", "Programming in C", False),
        ("Lease [Northwind]", "Lease [Southgate]", False),
        ("A short grammar (French)", "A short grammar (German)", False),
    ],
)
def test_titles_are_compared_by_what_they_say(first, second, equal):
    assert (normal_title(first) == normal_title(second)) is equal


@pytest.mark.parametrize(
    "change",
    [
        {"pages": "201-9"},
        {"pages": "pp. 201–209; discussion 210"},
        {"pages": "201"},
        {"pages": "202-209"},
        {"pages": "21-Aug"},
        {"pages": "1-9", "volume": None, "issue": None},
        {"authors": ["Okafor N", "Mueller PK"]},
        {"authors": ["N. Okafor", "et al."]},
        {"authors": ["OKAFOR N.MULLER P."]},
        {"authors": ["Ok?for, N.", "M?ller, P."]},
        {"authors": ["The Night Light Study Group"]},
        {"authors": None},
        {"journal": "Slp Notes", "volume": None, "pages": None},
        {"journal": "Sleep notes : official journal of the Society", "volume": None, "pages": None},
        {"journal": "Schlafnotizen"},
        {"year": 2010},
        {"volume": "Vol. 12 (Pt 3)"},
        {"volume": "2011"},
        {"volume": "12 (3) (no pagination)", "issue": "1704", "pages": None},
        {"title": TITLE[:30]},
        {"title": f"{TITLE}: a cohort study"},
        {"title": TITLE.replace("hospital", "hospitl"), "pages": None},
        {"title": "Abendlicht und Einschlafen bei Schichtarbeitern"},
        {"title": "[Light in the evening and the sleep of workers on shifts]"},
        {"title": "夜间光照与轮班工人的入睡"},
    ],
    ids=str,
)
def test_one_paper_as_another_database_cites_it(change):
    assert verdict(PAPER, PAPER | change) == "one"


ONE = {
    "a DOI and a title": (BARE | DOI, {"title": TITLE.upper(), "doi": "https://doi.org/10.1000/A"}),
    "a DOI and a translation": (CHINESE | DOI, PAPER | DOI),
    "a DOI, online and in print": (PAPER | DOI, UNPLACED | DOI | {"year": 2009}),
    "an abstract, online and in print": (PAPER | {"text": TEXT}, UNPLACED | {"year": 2010, "text": TEXT}),
    "CNKI and Wanfang": (CHINESE | {"doi": "10.13703/j.0255.6"}, CHINESE | {"doi": "10.3969/j.issn.0255.6"}),
    "publisher and archive": (PAPER | DOI, PAPER | {"doi": "10.2307/123"}),
    "a PubMed id": (UNPLACED | {"pmid": "12345678"}, PAPER | {"title": "Lumière", "pmid": 12345678}),
    "a link to PubMed": (BARE | {"pmid": "12345678"}, {"url": "https://pubmed.ncbi.nlm.nih.gov/12345678/"}),
    "an article's number and its page count": (PAPER | {"pages": "e1234"}, PAPER | {"pages": "11"}),
    "a DOI and a new title": (PAPER | DOI, UNPLACED | DOI | {"title": TITLE.replace("hospital", "factory")}),
    "two DOIs for all else alike": tuple(PAPER | doi | {"text": TEXT} for doi in (DOI, OTHER_DOI)),
    "one reply": tuple(PAPER | {"title": t, "pages": "616"} for t in ("Reply", "Reply to Berg and Sato")),
    "a supplement's number as volume": (ABSTRACT, ABSTRACT | {"volume": "1", "issue": None}),
    "one erratum": (
        PAPER | {"title": f"Erratum: {TITLE} (Sleep Notes (2011) 12 (201-209))", "pages": "616"},
        PAPER | {"title": f"{TITLE} (vol 12, pg 201, 2011)", "pages": "616-616"},
    ),
    "one editorial": (COLUMN | {"title": "Editorial"}, COLUMN | {"title": "EDITORIAL."}),
    "headings and rights": (BARE | {"text": TEXT}, BARE | {"text": f"Background: {TEXT} © 2020 Elsevier."}),
    "a short title and its first author": (
        {"title": "Sleep and memory", "authors": ["Li W", "Dou Z"], "year": 2020},
        {"title": "[Sleep and Memory]", "authors": "Wei Li", "text": TEXT},
    ),
    "Traditional characters": ({"title": "針灸治療失眠：臨床觀察"}, {"title": "针灸治疗失眠: 临床观察"}),
    "a DOI and an author in two scripts": (
        DOI | {"title": "睡眠与记忆", "authors": "李伟"},
        DOI | BARE | {"authors": "Li W"},
    ),
    "a text in two years": tuple(BARE | {"text": TEXT, "year": year} for year in (2020, 2021)),
    "a title from another file": (BARE | {"source": "a"}, BARE | {"text": TEXT, "source": "b"}),
    "two labels": ({"text": "好评", "label": "good"}, {"text": "好评", "label": "bad"}),
    "a renamed file": ({"title": "a", "text": TEXT, "whole": True}, {"text": f"{TEXT}\n", "whole": True}),
}
ASK = {
    "two DOIs": (PAPER | DOI, PAPER | OTHER_DOI),
    "letters under one DOI": (PAPER | DOI, PAPER | DOI | {"authors": ["Berg, L"]}),
    "an abstract and its paper": (ABSTRACT, PAPER),
    "an abstract and a paper ahead of print": (ABSTRACT, UNPLACED),
    "one author's work and the team's": (UNPLACED | {"journal": None, "authors": "Okafor, Ngozi"}, PAPER),
    "namesakes": tuple(BARE | {"authors": ["Wang, L", name]} for name in ("Sato, K", "Berg, L")),
    "next year's meeting": tuple(
        UNPLACED | {"issue": "Suppl. 1", "text": TEXT, "year": year} for year in (2011, 2012)
    ),
    "notices on one page": tuple(ABSTRACT | {"authors": None, "text": LEASE % name} for name in "AB"),
    "one clerk's forms": tuple(BARE | {"authors": "Li W", "year": 2020, "text": LEASE % n} for n in "ab"),
    "a subject as a title": ({"title": "Colorectal cancer"}, {"title": "Colorectal cancer", "text": TEXT}),
    "a long-titled column": (COLUMN | BARE, COLUMN | BARE | {"issue": "4"}),
    "a thesis and its paper": (UNPLACED | {"journal": None, "type": "THES"}, PAPER),
    "a preprint and its paper": (UNPLACED | {"journal": "medRxiv"}, PAPER),
    "two abstracts on a page": (ABSTRACT, ABSTRACT | {"title": TITLE.replace("hospital", "factory")}),
    "parts on one page": (PAPER | {"title": f"{TITLE}: part I"}, PAPER | {"title": f"{TITLE}: part II"}),
    "an erratum cited as its paper": (PAPER, PAPER | {"title": f"Erratum: {TITLE}"}),
    "unlike titles in one place": (PAPER, PAPER | {"title": "Kidney outcomes after bariatric surgery"}),
    "next year's edition": tuple(UNPLACED | {"title": f"Annual report: {TITLE}", "year": y} for y in (1, 2)),
    "a Cochrane update": tuple(
        PAPER | {"journal": "Cochrane Database Syst Rev", "pages": "CD006828", "year": year}
        for year in (2011, 2012)
    ),
    "a letter in the paper's file": (BARE | {"source": "a"}, BARE | {"text": TEXT, "source": "a"}),
    "a file and its longer draft": tuple(
        {"title": "Lease", "text": LEASE % "North" + end, "whole": True} for end in ("", " No pets.")
    ),
    "an abstract on an e-page and its paper": (PAPER | {"pages": "e123", "issue": None}, PAPER),
    "a supplement's page and a paper ahead of print": (ABSTRACT | {"issue": None}, UNPLACED),
    "a word within a title": (ABSTRACT, ABSTRACT | {"title": TITLE.replace("shift", "non-shift")}),
    "two journals' first pages": tuple(UNPLACED | {"journal": j, "pages": "1-9"} for j in ("Fern", "Chest")),
    "a file and its citation": (PAPER, BARE | {"text": TEXT, "whole": True}),
}
APART = {
    "two PubMed ids": (PAPER | {"pmid": "12345678"}, PAPER | {"pmid": "12345679"}),
    "two DOIs and little else": (BARE | DOI, BARE | OTHER_DOI),
    "a supplement's DOI": (ABSTRACT | DOI, ABSTRACT | DOI | {"title": "Kidney outcomes", "pages": "S410"}),
    "a book's DOI": tuple(DOI | {"title": t, "authors": "Li W"} for t in ("Introduction", "Rice yields")),
    "an erratum": (PAPER, PAPER | {"title": f"{TITLE} (vol 12, pg 201, 2011)", "pages": "616"}),
    "a correction": (UNPLACED, UNPLACED | {"title": f"Correction to: {TITLE}"}),
    "a reply": (ABSTRACT, ABSTRACT | {"title": f"{TITLE} - Reply", "authors": ["Berg, L"]}),
    "two parts": (UNPLACED | {"title": f"{TITLE}, part I"}, UNPLACED | {"title": f"{TITLE}, part II"}),
    "two Chinese parts": tuple(CHINESE | {"title": f"针灸治疗综述({n})", "pages": None} for n in "上下"),
    "two meetings": (ABSTRACT, ABSTRACT | {"journal": "Chest", "volume": "140", "pages": "77A"}),
    "a column in two issues": (COLUMN, COLUMN | {"issue": "4"}),
    "a column in two journals": tuple({"title": COLUMN["title"], "journal": j} for j in ("Fern", "Dental")),
    "a weekly": tuple(BARE | {"authors": "Li W", "date": f"2020-01-{day}"} for day in (3, 10)),
    "a newspaper's column": tuple(UNPLACED | {"date": f"2011-01-{day}"} for day in (3, 10)),
    "one clerk's leases": tuple(UNPLACED | {"authors": "Li W", "text": LEASE % name} for name in ("A", "B")),
    "other authors": (BARE | {"authors": ["Sato, Ken"]}, BARE | {"authors": ["Silva, Maria"]}),
    "other years": (BARE | {"year": 2019}, BARE | {"year": 2020}),
    "other texts": (BARE | {"text": TEXT}, BARE | {"text": OTHER_TEXT}),
    "two statutes": tuple(
        {"title": f"{city}口岸条例 第九条", "text": "本条例自公布之日起施行。"} for city in "沪津"
    ),
    "a book's DOI and blurb": tuple(
        DOI | {"title": t, "authors": "Li W", "text": TEXT} for t in ("Wheat prices", "Rice yields")
    ),
    "editorials on page 3": (COLUMN | {"title": "Editorial", "pages": "3-4", "issue": None},) * 2,
    "a letter in CINAHL": (UNPLACED, UNPLACED | {"title": f"{TITLE}... Sleep Notes. 2011 May;12(3):201-9"}),
    "a sign": ({"text": "Profit: +5%"}, {"text": "Profit: -5%"}),
    "a generic title": ({"title": "Editorial", "year": 2020, "authors": "Li, W"},) * 2,
    "two notices": tuple({"title": "通知", "text": text} for text in ("明日放假", "后日开会")),
    "two volumes": tuple(BARE | {"text": TEXT, "volume": volume} for volume in (6016, 6017)),
    "a short title": ({"title": "Owls"},) * 2,
}


@pytest.mark.parametrize(
    ("expected", "pair"),
    [
        pytest.param(expected, pair, id=f"{expected}: {name}")
        for expected, pairs in {"one": ONE, "ask": ASK, "apart": APART}.items()
        for name, pair in pairs.items()
    ],
)
def test_the_verdict_on_a_pair(expected, pair):
    assert verdict(*pair) == expected


@pytest.mark.parametrize("whole", [False, True])
@pytest.mark.parametrize(
    ("form", "first", "second"),
    [
        (LEASE, "Northwind", "Southgate"),
        (LEASE % "North for %s", "$1.50", "$150"),
        (LEASE % "North" + " © 2020 %s", "Northwind", "Southgate"),
        (LEASE % "North for %s", "Design", "Materials"),
        ("本合同由%s订立。" + "".join(map(chr, range(0x4E00, 0x4EA0))), "赵一", "钱二"),
    ],
    ids=lambda value: value[-9:],
)
def test_documents_from_one_template_are_neither_joined_nor_asked_about(form, first, second, whole):
    assert (
        verdict(*({"title": "Lease", "text": form % name, "whole": whole} for name in (first, second)))
        == "apart"
    )


def test_a_sign_is_part_of_an_abstract():
    assert verdict(*(BARE | {"text": f"{TEXT} It changed by {n}%."} for n in (5, -5))) == "ask"


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Eur J Cardiothorac Surg", "European Journal of Cardio-thoracic Surgery"),
        ("Cir Cir", "Cirug?a y Cirujanos"),
        ("Zhonghua zhong liu za zhi [Chinese journal of oncology]", "Chinese Journal of Oncology"),
    ],
)
def test_one_journal_under_two_names(first, second):
    assert verdict(UNPLACED | {"journal": first}, UNPLACED | {"journal": second}) == "one"


@pytest.mark.parametrize(("word", "opposite"), [("hyperglycaemia", "hypoglycaemia"), ("micro", "macro")])
def test_an_opposite_is_no_misprint(word, opposite):
    assert verdict(*(UNPLACED | {"title": f"{TITLE} with {each}"} for each in (word, opposite))) != "one"


def test_any_mixture_of_fields_is_compared_alike_both_ways_and_is_a_copy_of_itself():
    records = [record for pairs in (ONE, ASK, APART) for pair in pairs.values() for record in pair]
    odd = ["", "?", "0", "9" * 5000, "((", "\ud800", "１２", "²", [], {"a": 1}, 1.5, True]
    draw = random.Random(0)
    for _ in range(3000):
        first, second = (
            {name: value for record in draw.sample(records, 2) for name, value in record.items()}
            | {
                draw.choice(["pages", "volume", "issue", "authors", "journal", "year", "pmid"]): draw.choice(
                    odd
                )
            }
            for _ in range(2)
        )
        verdict(first, second)
        if first.get("text") or first.get("title") == TITLE:
            assert compare(cite(first), cite(first | {"label": "other"})) == Likeness.SAME


def test_records_contradict_by_identifier_author_year_or_volume():
    changes = [OTHER_DOI, {"authors": ["Berg, L"]}, {"year": 2015}, {"volume": "13"}, {"title": "Other"}]
    found = [contradict(document(PAPER | DOI), document(PAPER | DOI | change)) for change in changes]
    assert found == [True, True, True, True, False]


@pytest.mark.parametrize(
    ("tags", "pmid"),
    [
        ("DB  - Ovid MEDLINE(R)|ID  - 32672909", 32672909),
        ("DP  - NLM|ID  - 17|AN  - 32672909", 32672909),
        ("DB  - Scopus|C2  - 32672909", 32672909),
        ("DB  - Embase|AN  - 32672909", None),
    ],
)
def test_ris_gives_a_pubmed_id_where_its_database_keeps_one(tags, pmid):
    [entry] = read_tagged(["TY  - JOUR", "TI  - Naps", *tags.split("|"), "ER  - "], RIS)
    assert Citation.of(entry.document).pmid == pmid


RULING = {
    "title": "民事裁定书",
    "text": "准许原告撤诉。",
    "案号": "(2023)京01民初1号",
    "Sent": "2021-03-04",
    "row": 7,
}
ARTICLE = {"text": "本法自公布之日起施行。", "法规": "森林法"}


@pytest.mark.parametrize(
    ("record", "change", "expected"),
    [
        (RULING, {"案号": "(2023)京01民初2号"}, "ask"),
        (RULING, {"Sent": "2021-03-05"}, "ask"),
        (RULING, {"Sent": "4/3/2021", "row": 8, "Checked": "yes"}, "one"),
        (ARTICLE, {"法规": "草原法"}, "apart"),
        (ARTICLE | {"text": TEXT * 4}, {"法规": "草原法"}, "ask"),
        (ARTICLE, {"source": "copy.csv"}, "one"),
        (PAPER | {"Database": "Embase"}, {"Database": "Scopus"}, "one"),
        (BARE | {"text": TEXT * 4, "Reader": "first"}, {"Reader": "second"}, "one"),
    ],
)
def test_a_tables_own_columns_part_rows_that_nothing_else_identifies(record, change, expected):
    assert verdict(record, record | change) == expected


@pytest.mark.parametrize(("other", "expected"), [("HER2-", "apart"), ("HER2(+)", "one"), ("HER2", "one")])
def test_opposite_signs_make_another_title(other, expected):
    first, second = (UNPLACED | {"title": f"Survival in {sign} breast cancer"} for sign in ("HER2+", other))
    assert verdict(first, second) == expected
