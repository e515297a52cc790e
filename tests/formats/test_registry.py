"""What holds for every row of the table of formats."""

import subprocess
import sys
from dataclasses import replace

import pytest

from searchapp.formats import registry
from searchapp.formats.base import OpenFile
from searchapp.formats.columns import Columns
from searchapp.formats.registry import FORMATS, format_of

from .samples import ABSTRACT, EXPORTS, ONE_FILE, TITLE, mail, pdf, scan, slides, word_file, workbook

# A new format needs a sample here.
SAMPLES = {
    "PubMed": ("a.nbib", EXPORTS["medline"]),
    "Web of Science": ("a.ciw", EXPORTS["web of science"]),
    "RIS": ("a.ris", EXPORTS["ris"]),
    "EndNote": ("a.enw", EXPORTS["endnote"]),
    "RefWorks": ("a.txt", EXPORTS["refworks"]),
    "Cochrane": ("a.txt", EXPORTS["cochrane"]),
    "Wanfang (NoteExpress)": ("a.net", EXPORTS["noteexpress"]),
    "CNKI": ("a.txt", EXPORTS["cnki"]),
    "CSSCI": ("a.txt", EXPORTS["cssci"]),
    "Ovid": ("a.txt", EXPORTS["embase text"]),
    "BibTeX": ("a.bib", EXPORTS["bibtex"]),
    "XML": ("a.xml", ONE_FILE["endnote.xml"]),
    "CSV": ("a.csv", ONE_FILE["zotero.csv"]),
    "Excel": ("a.xlsx", workbook(Papers=[("title", "abstract"), (TITLE, ABSTRACT)])),
    "HTML tables": ("a.xls", ONE_FILE["cnki.xls"]),
    "JSON": ("a.json", ONE_FILE["csl.json"]),
    "JSON Lines": ("a.jsonl", f'{{"title": "{TITLE}", "text": "{ABSTRACT}"}}\n' * 2),
    "PDF": ("a.pdf", pdf(TITLE, ABSTRACT)),
    "Word": ("a.docx", word_file()),
    "PowerPoint": ("a.pptx", slides()),
    "e-mail": ("a.eml", mail(TITLE, ABSTRACT)),
    "scans": ("a.png", scan((40, TITLE), (20, ABSTRACT), (20, ABSTRACT))),
    "HTML": ("a.html", f"<html><title>{TITLE}</title><p>{ABSTRACT}"),
    "Markdown": ("a.md", f"# {TITLE}\n\n{ABSTRACT}"),
    "plain text": ("a.txt", f"{TITLE}\n\n{ABSTRACT}"),
}
# Their content alone does not tell them from others.
NEED_A_SUFFIX = {"Excel", "HTML tables", "JSON", "Word", "PowerPoint", "scans", "Markdown"}

every_format = pytest.mark.parametrize("row", FORMATS, ids=lambda row: str(row.name))


@pytest.fixture
def chosen(write):
    """The format of this content under this name, which must not depend on the order of the rows."""

    def chosen(name, content):
        with (path := write(name, content)).open("rb") as stream:
            file = OpenFile(path, stream, name, None, Columns())
            assert format_of(file, FORMATS[::-1]) is format_of(file, FORMATS)
            return format_of(file, FORMATS)

    return chosen


def test_no_two_formats_share_a_name_or_a_suffix():
    assert sorted(row.name for row in FORMATS) == sorted(SAMPLES)
    suffixes = [suffix for row in FORMATS for suffix in row.suffixes]
    assert len(set(suffixes)) == len(suffixes)


@every_format
def test_a_sample_is_read_by_its_own_format(row, chosen, read, request):
    assert chosen(*SAMPLES[row.name]) is row
    if row.name == "scans":
        request.getfixturevalue("_with_ocr")
    found = read(*SAMPLES[row.name])
    assert not found.faults
    assert found.documents[0].title == ("租赁合同" if row.name == "Word" else TITLE)
    assert all(document.text for document in found.documents)


@every_format
def test_a_format_is_known_by_each_of_its_suffixes_and_mostly_without_one(row, chosen):
    misnamed = [] if row.name in NEED_A_SUFFIX else ["", ".txt", ".2024"]
    for suffix in [*row.suffixes, *map(str.upper, row.suffixes), *misnamed]:
        assert chosen(f"b{suffix}", SAMPLES[row.name][1]) is row, suffix


@every_format
def test_half_a_file_gives_records_or_says_why_not(row, read):
    name, content = SAMPLES[row.name]
    found = read(name, content[: len(content) // 2])
    assert found.documents or found.faults[-1].lost


@every_format
def test_a_file_past_its_formats_limit_is_refused(row, read, monkeypatch):
    monkeypatch.setattr(registry, "FORMATS", [replace(f, limit=10) if f is row else f for f in FORMATS])
    found = read(*SAMPLES[row.name])
    assert not found.documents
    assert "larger than the limit" in found.faults[0].message


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.ris", EXPORTS["medline"], "PubMed"),
        ("a.csv", EXPORTS["ris"], "RIS"),
        ("a.bib", ONE_FILE["zotero.csv"], "CSV"),
        ("a.xls", ONE_FILE["zotero.csv"], "CSV"),
        ("a.xml", "<?xml version='1.0'?><html><p>Owls", "HTML"),
        ("a.md", "<table><td>Owls</table>", "Markdown"),
        ("a.json", SAMPLES["JSON Lines"][1], "JSON Lines"),
        ("a.jsonl", ONE_FILE["csl.json"], "JSON"),
        ("a.docx", SAMPLES["PDF"][1], "PDF"),
        ("a.doc", SAMPLES["Word"][1], "Word"),
    ],
    ids=lambda value: value if len(value) < 12 else "",
)
def test_the_stronger_claim_wins_where_name_and_content_disagree(chosen, name, content, expected):
    assert chosen(name, content).name == expected


def test_the_table_loads_no_slow_library():
    slow = {"bibtexparser", "docx", "markdown_it", "pptx", "pylatexenc", "pypdfium2", "rapidocr"}
    code = "import sys, searchapp.formats.registry; print(*sys.modules)"
    assert slow.isdisjoint(subprocess.check_output([sys.executable, "-c", code], text=True).split())
