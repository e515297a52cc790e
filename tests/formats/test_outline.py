"""Where statutes and books are cut, in the layouts in which they come."""

import io

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from searchapp.formats.outline import outline_of
from searchapp.records import Document

STATUTE = """湿地条例
目　录
第一章　总则
第二章　候鸟
第一章　总则
第一条　为了保护湿地，制定本条例。
第二条　开垦湿地，应当依照
第三条规定的程序申请。
第二章　候鸟
第一节　栖息地
第三条　中心城区不得捕鸟。违反
第一条的，予以警告。
第三条之一　鸟巢不得移动。
第二节　救护
第四条　受伤的候鸟应当送交救护站。
附件：名录
白鹭、灰鹤。
"""
RUN_IN = """THE HEDGES ACT, 1990
ARRANGEMENT OF SECTIONS
CHAPTER I
PRELIMINARY
1. Short title.
2. Definitions.
CHAPTER II
DUTIES
3. Duty to trim.
3A. Nests.
An Act to provide for hedges.
CHAPTER I
PRELIMINARY
1. Short title.—This Act may be called the Hedges Act, 1990.
2. Definitions.—In this Act, a hedge is any of the following:
1. A row of hawthorn.
CHAPTER II
DUTIES
3. Duty to trim.—(1) An owner shall trim a hedge as required by
Chapter I of this Act.
3A. Nests.—No hedge shall be trimmed while it holds a nest.
THE SCHEDULE
Hawthorn and blackthorn.
"""
ARTICLES = """Regulation on ponds
CHAPTER I
General provisions
Article 1
Subject matter
1. This Regulation lays down rules for ponds, subject to
Article 3 of the Treaty and to
Article 2(1).
Section 1
Newts
Article 2
Protection
1. Newts shall not be moved.
Article 3
This Regulation applies from spring.
ANNEX I
Crested newt.
"""
SECTIONS = """Towpaths Act 2001
Contents
1 Short title 1
2 Horses 2
3 Repeals 2
Part 1—Preliminary
1 Short title
This Act may be cited as the Towpaths Act 2001.
2 Horses
(1) A horse has the right of way for
14 days in each year.
3 Repeals
The older Acts are repealed.
"""
PROSE = "The tide came in over the flats, and the birds went up.\n" * 8
BOOK = f"""The Marsh
Chapter One. Mud ....... 1
Chapter Two. Reeds ....... 9
Chapter Three. Ice ....... 20

CHAPTER ONE.
Mud

{PROSE}Chapter Three tells how it froze.
{PROSE}
CHAPTER TWO.
Reeds

{PROSE}
CHAPTER THREE.
Ice

{PROSE}"""


def cut(text, **options):
    outline = outline_of(Document("", text.partition("\n")[0], text), **options)
    return {part.heading: (text[part.start : part.end].strip(), part.under) for part in outline.parts}


def test_a_statute_is_cut_at_its_articles_and_not_at_references_to_them():
    assert cut(STATUTE) == {
        "第一条": ("为了保护湿地，制定本条例。", ("第一章 总则",)),
        "第二条": ("开垦湿地，应当依照\n第三条规定的程序申请。", ("第一章 总则",)),
        "第三条": ("中心城区不得捕鸟。违反\n第一条的，予以警告。", ("第二章 候鸟", "第一节 栖息地")),
        "第三条之一": ("鸟巢不得移动。", ("第二章 候鸟", "第一节 栖息地")),
        "第四条": ("受伤的候鸟应当送交救护站。", ("第二章 候鸟", "第二节 救护")),
        "附件 名录": ("白鹭、灰鹤。", ()),
    }
    assert (
        list(cut(STATUTE + "第三章　附则\n" + "本条例自公布之日起施行。" * 6, by="headings"))[1]
        == "第二章 候鸟"
    )


@pytest.mark.parametrize(
    ("text", "headings"),
    [
        (RUN_IN, ["1. Short title", "2. Definitions", "3. Duty to trim", "3A. Nests", "THE SCHEDULE"]),
        (ARTICLES, ["Article 1 Subject matter", "Article 2 Protection", "Article 3", "ANNEX I"]),
        (SECTIONS, ["1 Short title", "2 Horses", "3 Repeals"]),
        (BOOK, ["CHAPTER ONE Mud", "CHAPTER TWO Reeds", "CHAPTER THREE Ice"]),
    ],
    ids=["run in", "articles", "sections", "book"],
)
def test_english_acts_and_books_are_cut_after_their_contents(text, headings):
    parts = cut(text)
    assert list(parts) == headings
    assert all(body.endswith(".") for body, _ in parts.values())


def test_numbers_that_begin_again_are_told_apart():
    book = "".join(f"BOOK {b}\n" + "".join(f"Chapter {n}\n\n{PROSE}" for n in (1, 2, 3)) for b in ("I", "II"))
    assert list(cut(book))[2:4] == ["BOOK I, Chapter 3", "BOOK II, Chapter 1"]


def test_a_ruling_that_quotes_articles_is_no_statute():
    assert outline_of(Document("", "判决书", "本院认为，被告开垦了湿地。\n" * 60 + STATUTE)) is None


def test_words_own_numbering_and_headings_are_read(read):
    word = docx.Document()
    scheme = """<w:abstractNum {} w:abstractNumId="90"><w:lvl w:ilvl="0"><w:start w:val="9"/>
        <w:numFmt w:val="chineseCountingThousand"/><w:lvlText w:val="第%1条"/></w:lvl></w:abstractNum>"""
    numbering = word.part.numbering_part.element
    numbering.insert(0, parse_xml(scheme.format(nsdecls("w"))))
    number = numbering.add_num(90).numId
    for name in ("湿地", "候鸟", "救护"):
        word.add_heading(name)
        paragraph = word.add_paragraph(f"{name}受到保护。" * 12)
        paragraph.paragraph_format.element.get_or_add_pPr().get_or_add_numPr().get_or_add_numId().val = number
    word.save(saved := io.BytesIO())
    [document] = read("rules.docx", saved.getvalue()).documents
    assert [part.heading for part in outline_of(document).parts] == ["第九条", "第十条", "第十一条"]
    assert [part.heading for part in outline_of(document, "headings").parts] == ["湿地", "候鸟", "救护"]
