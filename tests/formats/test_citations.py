"""Exports of bibliographic databases."""

from pathlib import Path

import pytest

from .samples import ABSTRACT, EXPORTS, ONE_FILE, TITLE


def assert_is_the_owl_paper(document):
    assert (document.title, document.text) == (TITLE, ABSTRACT)
    shown = [document.metadata[name] for name in ("authors", "year", "journal", "keywords", "doi")]
    assert shown == [["Li, Wei", "Müller, Jo"], 2020, "Night Studies", ["sleep", "owls"], "10.1000/owl"]


@pytest.mark.parametrize("name", EXPORTS)
@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-8", "\r")]
)
def test_two_exports_joined_end_to_end_are_recognised_by_content(read, name, encoding, newline):
    found = read("export.txt", EXPORTS[name].replace("\n", newline).encode(encoding) * 2)
    assert (len(found.documents), found.faults) == (2, [])
    for document in found.documents:
        assert_is_the_owl_paper(document)


@pytest.mark.parametrize("name", ONE_FILE)
def test_tables_json_and_xml_give_the_same_record(read, name):
    [document] = read(name, ONE_FILE[name]).documents
    assert_is_the_owl_paper(document)


def test_ovids_plain_text_gives_its_journal_and_year_in_one_field(read):
    [paper] = read(
        "a.txt", "<1>\nTitle\n  Naps at work\nSource\n  Sleep Notes. 8(6):10-16, 2015.\n"
    ).documents
    assert paper.metadata["journal"].startswith("Sleep Notes")
    assert paper.metadata["year"] == 2015


def test_an_empty_tag_does_not_join_the_title(read):
    assert read("a.ris", "TY  - JOUR\nTI  - Sleep\nAB  -\nPY  - 2020\nER  - ").pairs == [("Sleep", "")]


def test_tags_survive_a_word_processor(read):
    assert read("a.txt", "PMID- 1\nOWN - NLM\nTI  – Sleep\nAB\xa0 -\xa0Owls").pairs == [("Sleep", "Owls")]


def test_an_empty_record_is_reported_with_its_line_and_the_last_needs_no_end(write, load):
    records = [
        f"TY  - JOUR\n{'PY  - 2020' if n == 57 else f'TI  - Paper {n}'}\nER  - \n" for n in range(1, 101)
    ]
    report = load(write("a.ris", "".join(records).removesuffix("ER  - \n")))
    assert (report.added, report.rejected) == (99, 1)
    assert [(problem.file, problem.line) for problem in report.problems] == [("a.ris", 56 * 3 + 1)]


def test_bibtex_keeps_percent_signs_and_survives_a_broken_entry(read):
    found = read(
        "a.bib",
        "@article{a, title={Caf\\'e R&D}, abstract={50% of \\textit{all} paid $5}}\n"
        "@article{b, title={Unclosed}\n@article{a, title={Same key}}",
    )
    assert found.pairs == [("Café R&D", "50% of all paid $5"), ("Same key", "")]
    assert [fault.line for fault in found.faults] == [2]


def test_a_comment_among_bibtex_fields_hides_only_itself(read):
    entry = "@article{a,\n title = {Owls}, % checked\n abstract = {They nap},\n % title = {Mice},\n}"
    assert read("a.bib", entry).pairs == [("Owls", "They nap")]


def test_wrapped_chinese_joins_without_a_space(read):
    article = "【原文出处】图书评论\n【 标  题 】装帧\n【 正  文 】\n    图书的形\n式因素。\n【案情】第二段\n"
    assert read("a.txt", article).pairs == [("装帧", "图书的形式因素。 【案情】第二段")]


@pytest.mark.parametrize(
    "text",
    [
        "【标题】放假通知\n【发文单位】办公室\n全体同事：明日放假。",
        "Notes on citing\nAlways give the title, author, year and journal.\nThat is all.",
        "【期刊】推荐\n【摘要】略\n正文在此。",
        "PT S\nis what the physiotherapist wrote.",
    ],
)
def test_prose_that_looks_a_little_like_records_stays_whole(read, text):
    assert [document.text for document in read("note.txt", text).documents] == [text]


def test_a_page_of_errors_saved_as_ris_is_refused(read):
    found = read("a.ris", "Your session has expired.")
    assert not found.documents
    assert "no tagged records" in found.faults[0].message


REAL = Path(__file__).parents[3] / "shared" / "files"
REAL_COUNTS = {
    **dict.fromkeys(("big5.html", "gbk.html", "fudan-gbk.txt"), 1),
    **dict.fromkeys(("scopus.ris", "scopus.bib", "pubmed.txt"), 3),
    **dict.fromkeys(("ovid.ris", "wos.txt"), 4),
    **dict.fromkeys(("wos-bom.txt", "ieee.csv"), 10),
    **dict.fromkeys(("cnki-custom.txt", "wanfang.NET"), 20),
    "cnki-noteexpress.net": 12,
    "gbk-folders": 30,
    "scopus.csv": 58,
    "cssci.txt": 318,
}


@pytest.mark.skipif(not REAL.is_dir(), reason="publishers' own exports are not distributed")
@pytest.mark.parametrize(("name", "count"), REAL_COUNTS.items())
def test_real_files(load, store, name, count):
    report = load(REAL / name)
    assert (report.added, report.duplicates, report.problems) == (count, 0, [])
    assert all(document.title and "\n" not in document.title for document in store.documents)
