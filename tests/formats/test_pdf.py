"""PDFs as publishers make them, and scans."""

import os

import pytest
from matplotlib.font_manager import findSystemFonts

from searchapp.formats.layout import Line, by_column, unnumbered

from .samples import ABSTRACT, TITLE, scan, typeset

BODY = [(9, "We followed forty owls through the winter, and tested them at dusk.")] * 3
CHINESE_BODY = [(9, "摘要：本文观察了四十只猫头鹰在冬季的睡眠。")] * 3


@pytest.mark.parametrize(
    ("lines", "stated"),
    [
        ([(8, "Night Studies (2020) 4:12"), (16, "Sleep and memory"), (16, "in owls*"), *BODY], ""),
        ([*BODY, (12, "1 Introduction"), (30, "W"), (16, TITLE)], ""),
        ([(18, "Night Studies"), (8, "journal homepage: example.org"), (16, TITLE), *BODY], ""),
        ([(20, "Journal of Night Studies"), (18, "RESEARCH ARTICLE"), (16, TITLE), *BODY], ""),
        ([(16, TITLE), *BODY], "Thesis template"),
        ([(16, TITLE), *BODY], "Sleep and memory"),
        ([(18, "Night Studies"), (16, TITLE), *BODY], TITLE),
        (BODY, TITLE),
    ],
)
def test_the_title_is_the_one_that_a_reader_would_name(read, lines, stated):
    assert read("1.pdf", typeset(*lines, title=stated)).documents[0].title == TITLE


def test_a_chinese_title_is_not_the_masthead_or_the_typesetters_stray_character(read):
    page = typeset((1, "书"), (26, "动 物 学 报"), (20, "猫头鹰的睡眠"), (20, "与记忆"), *CHINESE_BODY)
    assert read("1.pdf", page).documents[0].title == "猫头鹰的睡眠与记忆"


def test_chinese_is_found_across_gaps_line_ends_and_radicals(collection, write):
    page = typeset((9, "在 漫 长 的 冬 季 里，我们观察了⻄⽅的四十只猫"), (9, "头鹰。They nap by day."))
    collection.add_files(write("a.pdf", page))
    [document] = collection.documents()
    assert document.text == "在漫长的冬季里，我们观察了西方的四十只猫头鹰。They nap by day."
    collection.add([{"id": "pasted", "text": "⻄⽅的⻦"}])
    assert [collection.search(query).total for query in ('"漫长的冬季"', "猫头鹰", "西方")] == [1, 1, 2]


@pytest.mark.usefixtures("_without_ocr")
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("private.pdf", typeset((9, TITLE), private=True)),
        ("signs.pdf", typeset((9, "!\"#$%&'()*+,!#$%-./0&*+"))),
        ("scan.pdf", scan((30, TITLE), kind="PDF")),
        ("scan.png", scan((30, TITLE))),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_reported_with_the_remedy(read, name, content):
    found = read(name, content)
    assert not found.documents
    assert "`ocr` extra" in found.faults[0].message


@pytest.mark.usefixtures("_with_ocr")
def test_a_font_that_hides_its_characters_is_read_by_sight_and_reported(read):
    found = read("1.pdf", typeset((20, TITLE), private=True))
    assert "memory in owls" in found.documents[0].text
    assert "read by OCR" in found.faults[0].message


def test_two_columns_are_read_one_after_the_other():
    edges = {"title": (20, 80), "a": (0, 48), "c": (52, 100), "b": (0, 30), "d": (52, 90), "foot": (0, 99)}
    lines = by_column([Line(text, 9) for text in edges], list(edges.values()))
    assert [line.text for line in lines] == ["title", "a", "b", "c", "d", "foot"]


@pytest.mark.usefixtures("_with_ocr")
def test_a_scan_is_read_in_both_languages(read):
    if not (font := next((path for path in sorted(findSystemFonts()) if "CJK" in path), None)):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("This test needs a Noto CJK font.")
    lines = (
        (20, "第四卷第二期"),
        (44, "猫头鹰的睡眠与记忆"),
        (22, "白天小睡的猫头鹰记得更多。"),
        (22, ABSTRACT),
    )
    found = read("1.pdf", scan(*lines, kind="PDF", font=font))
    assert (found.pairs, found.faults) == ([(lines[1][1], "\n".join(text for _, text in lines))], [])


def test_only_numbers_that_count_the_pages_are_dropped():
    pages = ["Owls", "7\nnap by\n— 2 —", "day\n— 3 —", "in\n1990", "Page 5 of 5\nbarns"]
    assert unnumbered(pages) == ["Owls", "7\nnap by", "day", "in\n1990", "barns"]
