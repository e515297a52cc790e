"""Files that are one document each."""

import io
import random

import pypdfium2
import pytest

from searchapp.formats import limits
from searchapp.formats.readers.html import read_html

from .samples import ABSTRACT, TITLE, pdf, slides, word_file


def test_a_page_gives_what_a_reader_sees_and_each_part_its_heaviest_field():
    page = read_html(
        "Date: Sun, 01 Dec 1996\nServer: CERN/3.0\n\n<title> Owls </title>"
        "<meta name=Description content=Birds>"
        "<nav>Menu</nav><script>x()</script><style>p{}</style><h1>Night <b>life</b></h1><h3>Diet</h3>"
        "<p>糖<b>尿</b>病 <a href=a>mice</a><!-- hidden -->"
        "<table><td>one<td>two</table><footer>Legal</footer>"
    )
    assert (page.title, page.text) == ("Owls", "Night life\nDiet\n糖尿病 mice\none\ntwo")
    assert page.fields == {
        "description": "Birds",
        "heading": "Night life",
        "subheading": "Diet",
        "emphasis": "尿",
        "anchor": "mice",
    }


def test_unclosed_tags_may_nest_to_any_depth():
    assert read_html("<span>" * 5000 + "deep").text == "deep"
    page = read_html("<font>a" * 1500 + " <b>owl</b>")
    assert (page.text, page.fields) == ("a" * 1500 + " owl", {"emphasis": "owl"})
    page = read_html("<div>word" * 1500 + "</div>" * 1500 + "<div hidden>unseen</div><h1>Owls</h1>")
    assert (page.title, page.text) == ("Owls", "word\n" * 1500 + "Owls")


@pytest.mark.parametrize(
    ("name", "text", "title"),
    [
        ("1.txt", "Owls at night\n\nThey hunt.", "Owls at night"),
        ("关于放假的通知.txt", "明日放假。\n后日上班。", "关于放假的通知"),
        ("53068", "明日放假。后日上班。", "明日放假。"),
        ("a.md", "Intro.\n\n# Owls *at* night\n\nThey hunt.", "Owls at night"),
        ("a.md", "---\ntitle: 'Owls'\n---\n# Night\n", "Owls"),
    ],
)
def test_titles(read, name, text, title):
    assert read(name, text).documents[0].title == title


def test_markdown_loses_its_markup_only(read):
    found = read("a.md", "# Owls\n\nSee [mice](http://example.org) and `a_b`, **if** <name> agrees.")
    assert found.pairs == [("Owls", "Owls\nSee mice and a_b, if <name> agrees.")]


def test_a_pdf_has_its_broken_words_mended_and_a_real_title(read):
    found = read("1.pdf", pdf("Owls at night", "They consoli-", "date memories."))
    assert found.pairs == [("Owls at night", "Owls at night\nThey consolidate memories.")]


def test_a_scanned_pdf_is_reported_as_such(read):
    blank, output = pypdfium2.PdfDocument.new(), io.BytesIO()
    blank.new_page(600, 800)
    blank.save(output)
    assert "scanned" in read("a.pdf", output.getvalue()).faults[0].message


def test_word_gives_its_tables_and_accepted_changes(read):
    assert read("a.docx", word_file()).pairs == [("租赁合同", "租赁合同\n押金三个月\n违约金")]


def test_slides_give_their_groups_tables_and_notes(read):
    assert read("a.pptx", slides()).pairs == [(TITLE, f"{TITLE}\nSpeak slowly.\n\n{ABSTRACT}\n猫头鹰")]


def test_a_document_past_the_limit_is_refused_alone(read, monkeypatch):
    monkeypatch.setattr(limits, "DOCUMENT_CHARACTERS", 100)
    assert "limit of 100" in read("a.txt", "word " * 21).faults[0].message
    found = read("a.csv", f"title,text\nLong,{'word ' * 21}\nShort,word\n")
    assert (found.pairs, [fault.line for fault in found.faults]) == ([("Short", "word")], [2])


@pytest.mark.parametrize(
    "suffix",
    ["txt", "csv", "xlsx", "json", "jsonl", "ris", "bib", "xml", "pdf", "docx", "doc", "png", "pptx", "eml"],
)
def test_junk_gets_a_message(read, suffix):
    for content in (b"", random.Random(1).randbytes(3000), b"PK\3\4junk", word_file()[:9000]):
        found = read(f"a.{suffix}", content)
        assert not found.documents
        assert found.faults[0].lost
