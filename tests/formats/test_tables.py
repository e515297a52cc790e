"""Tables and JSON as people save them."""

import json
import tracemalloc

import pytest

from searchapp import SearchAppError

from .samples import workbook

TWO = [("Sleep", "one"), ("Beds", "two")]


@pytest.mark.parametrize(
    "text",
    [
        "title,abstract\nSleep,one\nBeds,two",
        "sep=;\r\nTITLE ; Abstract\r\nSleep;one\r\nBeds;two\r\n",
        "My search of March\n\n,,\nDocument Title,Abstract,\nSleep,one,\n\n,,\nBeds,two,\n",
        "Summary\n篇名\t文摘\nSleep\tone\nBeds\ttwo\n",
        '標題, 摘要\n"Sleep", "one"\nBeds,two\n',
        "title|text\nSleep|one\ntitle|text\nBeds|two\n",
        "Title,Abstract,Year\nSleep,one\nYear,Title,Abstract\n2020,Beds,two\n",
    ],
)
def test_a_table_as_people_save_it_reads_like_a_clean_one(read, text):
    found = read("a.CSV", text)
    assert (found.pairs, found.faults) == (TWO, [])


@pytest.mark.parametrize("encoding", ["gb18030", "utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_rare_characters_survive_every_encoding(read, encoding):
    content = "题名,摘要\n陶喆与𠮷野家,镕基先生的研究".encode(encoding)
    assert read("a.csv", content).pairs == [("陶喆与𠮷野家", "镕基先生的研究")]


@pytest.mark.parametrize(
    ("title", "encoding"),
    [
        ("针灸治疗失眠", "gbk"),
        ("機器學習在醫療的應用", "big5"),
        ("Müller’s café", "cp1252"),
        ("‘수면’과 기억에 관한 연구", "cp949"),
    ],
)
def test_the_encoding_is_told_from_one_late_row(read, title, encoding):
    content = "title,text\n" + f"Sleep,{'plain English words ' * 50}\n" * 300 + f"{title},last\n"
    assert read("a.csv", content.encode(encoding)).pairs[-1] == (title, "last")


@pytest.mark.parametrize("encoding", ["gbk", "cp950"])
@pytest.mark.parametrize("text", ["at 37℃ ± 2", "Patients’ “own” sleep", "5 μg", "α-blockers（n=3）by 王明"])
def test_english_with_a_few_symbols_saved_on_chinese_windows(read, text, encoding):
    assert read("a.csv", f"title,text\nSleep,{text}\n".encode(encoding)).pairs == [("Sleep", text)]


@pytest.mark.parametrize("text", ["at 37°C ± 2", "Patients’ “own” sleep", "5 µg for £3", "by Conceição"])
def test_english_with_a_few_symbols_saved_on_western_windows(read, text):
    assert read("a.csv", f"title,text\nSleep,{text}\n".encode("cp1252")).pairs == [("Sleep", text)]


def test_a_damaged_byte_never_gives_silent_nonsense(read):
    content = ("题名,摘要\n" + "针灸治疗失眠,这是一项关于针灸治疗失眠的临床观察研究\n" * 2).encode() + b"\xff"
    assert "Name the encoding" in read("a.csv", content).faults[0].message
    found = read("a.csv", content + "猫,狗\n".encode(), encoding="utf-8")
    assert found.pairs[2] == ("\ufffd猫", "狗")
    assert [(fault.line, fault.lost) for fault in found.faults] == [(4, False)]


def test_stray_quotes_swallow_no_row(read):
    found = read("a.csv", 'title;abstract\n"Smart" beds;one\nSleep;"unclosed\nThird;three')
    assert found.pairs == [('"Smart" beds', "one"), ("Sleep", '"unclosed'), ("Third", "three")]
    assert [fault.line for fault in found.faults] == [3]


def test_a_row_with_too_many_cells_is_rejected_by_its_line(read):
    found = read("a.csv", 'title,abstract\nSleep,"one\nline"\nBeds, cots,two\n')
    assert found.pairs == [("Sleep", "one\nline")]
    assert [(fault.line, fault.lost) for fault in found.faults] == [(4, True)]


def test_a_database_may_add_a_column_in_mid_file(read):
    header = ["Title", "Year", "Abstract", *"abcdefghi", "EID"]
    [document] = read("a.csv", f"{','.join(header)}\nSleep,2020,one,{',' * 9}Scopus,2-s2\n").documents
    assert (document.text, document.metadata) == ("one", {"year": 2020, "unnamed cells": ["Scopus", "2-s2"]})


def test_unknown_columns_are_listed_and_can_be_chosen(read):
    table = "Name,Words\nSleep,one\nBeds,two\n"
    assert [list(fault.columns) for fault in read("a.csv", table).faults] == [["Name", "Words"]]
    assert read("a.csv", table, title="name", text="Words").pairs == TWO
    assert read("a.csv", "Sleep,one\nBeds,two\n", title="1", text="2").pairs == TWO
    with pytest.raises(SearchAppError, match="cannot be the colour"):
        read("a.csv", table, colour="Name")


def test_rows_above_a_doubtful_header_are_not_dropped_silently(read):
    assert [fault.line for fault in read("a.csv", "Sleep,one\nSummary,two\nBeds,three\n").faults] == [2]


def test_an_unrecognised_text_column_is_pointed_out(read):
    found = read("a.csv", f"id,title,Findings\n1,Sleep,{'owls nap ' * 30}\n")
    assert "Findings" in found.faults[0].message
    assert not found.faults[0].lost


def test_abstract_and_full_text_are_both_searched_and_other_columns_kept(read):
    [document] = read("a.csv", "标题,摘要,正文,类别,Shelf\n甲,乙,丙,体育,7\n").documents
    assert (document.text, document.label, document.metadata) == ("乙\n\n丙", "体育", {"Shelf": "7"})


def test_every_sheet_with_records_is_read(read):
    content = workbook(
        About=[["Made in March"]],
        First=[["My search"], [], ["ID", "Title", "Abstract", "Year"], [12, "Sleep", "one", 2020]],
        Second=[["题名", "摘要"], ["Beds", "two"]],
    )
    found = read("a.xls", content)
    assert found.pairs == TWO
    assert found.documents[0].metadata == {"id": "12", "year": 2020}
    assert ["About" in fault.message for fault in found.faults] == [True]


def test_a_vast_sheet_is_refused_before_it_is_laid_out(read):
    content = workbook(Sheet={0: ["title"], 1_000_000: [None] * 16_000 + ["stray"]})
    assert "limit" in read("a.xlsx", content).faults[0].message


def test_the_empty_rows_above_a_stray_cell_cost_nothing(read):
    rows = {1: ["title", "text"], 2: ["Owls", "They nap"], 999_998: ["Mice", "They run"]}
    content = workbook(Sheet=rows | {999_999: [None] * 48 + ["stray"]})
    tracemalloc.start()
    found = read("a.xlsx", content)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert found.pairs == [("Owls", "They nap"), ("Mice", "They run"), ("", "")]
    assert (found.lines, peak < 20_000_000) == ([3, 999_999, 1_000_000], True)


RECORDS = [{"title": title, "text": text} for title, text in TWO]


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(RECORDS, indent=2),
        json.dumps({"title": "My search", "description": "March", "result": {"items": RECORDS}}),
        json.dumps(dict(zip("ab", RECORDS, strict=True))),
        "\n".join(map(json.dumps, RECORDS)),
    ],
)
def test_json_of_any_usual_shape(read, text):
    assert read("a.json", text).pairs == TWO


def test_bad_json_lines_do_not_sink_the_rest(read):
    found = read(
        "a.jsonl",
        '{"text": "a\\ud800\\u0000b", "label": 0, "n": NaN, "m": ["\\ud83d"]}\n'
        '{"text": \n\n7\n{"Title": "c"}',
    )
    assert found.pairs == [("", "ab"), ("c", "")]
    assert (found.documents[0].label, found.documents[0].metadata) == ("0", {"m": [""]})
    assert [fault.line for fault in found.faults] == [2, 4]


def test_a_markdown_fence_is_no_record(read):
    found = read("a.csv", "```csv\ntitle,text\nSleep,one\nBeds,two\n```\n")
    assert (found.pairs, found.faults) == (TWO, [])
