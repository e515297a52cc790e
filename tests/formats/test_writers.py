"""What each writer writes, and the way back from it."""

import csv
import io

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from searchapp.formats.encoding import UNREADABLE
from searchapp.formats.export_row import ExportedRecord
from searchapp.formats.writers import WRITERS, writer_for
from searchapp.records import Document

AWKWARD = [
    '针灸,"失眠"',
    "=1+1",
    "'=1",
    "-2",
    "@x",
    "a\nER  - \nb",
    "a\r\nb ",
    "<r>x</r>",
    "_x0041_",
    "<i>a</i> &amp;",
    "007",
    "a\xa0b",
    "a; b",
]


def written(documents, extension):
    output = io.BytesIO()
    writer_for(extension).write((ExportedRecord(document, note="=cmd()") for document in documents), output)
    return output.getvalue()


def assert_round_trip(read, documents, extension):
    found = read(f"out{extension}", written(documents, extension))
    assert not found.faults
    assert found.documents == [
        Document("", d.title, d.text, d.label, {"id": d.id, **d.metadata}, d.fields) for d in documents
    ]


@pytest.mark.parametrize("extension", WRITERS)
def test_export_then_import_loses_nothing(read, extension):
    documents = [Document(t, t, t, t, {"authors": [t, "Li"], "journal": t, "id": t, t: [1]}) for t in AWKWARD]
    documents.append(
        Document("long", "", "𠮷野家 " * 12_000, None, {"year": "n.d.", "doi": 7}, {"heading": "x"})
    )
    assert_round_trip(read, documents, extension)


# All but the noncharacter by which readers mark damaged bytes, and which they report.
CHARACTERS = st.characters(codec="utf-8", min_codepoint=1, exclude_characters=UNREADABLE)


@pytest.mark.parametrize("extension", WRITERS)
@settings(max_examples=25, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.lists(st.text(CHARACTERS, min_size=1), min_size=3, max_size=3))
def test_any_text_survives_the_round_trip(read, extension, texts):
    assert_round_trip(read, [Document("a", texts[0], texts[1], None, {"keywords": [texts[2]]})], extension)


@pytest.mark.parametrize(
    ("kind", "code"),
    [
        ("Book Section", "CHAP"),
        ("CPAPER", "CPAPER"),
        ("Synthesis", "JOUR"),
        ("phdthesis", "THES"),
        ("Book Review", "JOUR"),
        ("Article; Book Chapter", "CHAP"),
        ("Article; Proceedings Paper", "JOUR"),
        ("Dissertations/Theses - Doctoral Dissertations", "THES"),
        ("UNPB", "MANSCPT"),
    ],
)
def test_ris_has_the_records_own_type(kind, code):
    document = Document("a", "Owls", metadata={"type": kind, "journal": "Night Studies"})
    assert written([document], ".ris").startswith(f"TY  - {code}\r".encode())


def ris_lines(title="Owls", **metadata):
    return set(written([Document("a", title, metadata=metadata)], ".ris").decode().splitlines())


@pytest.mark.parametrize(
    ("record", "lines"),
    [
        ({"SrcDatabase-来源库": "硕士", "journal": "某大学"}, ["TY  - THES", "PB  - 某大学"]),
        ({"Document Identifier": "IEEE Conferences", "journal": "Night 2020"}, ["TY  - CONF"]),
        ({"DocumentType": "Conference Paper", "journal": "Night 2020"}, ["TY  - CPAPER"]),
        ({"title": "民法典 第一千零七十九条"}, ["TY  - STAT"]),
        ({"source": "saved/owls.HTML"}, ["TY  - ELEC"]),
        ({"pmid": 12345678}, ["TY  - JOUR", "AN  - 12345678", "M2  - PMID: 12345678"]),
        ({"pages": "16", "End Page": "26", "ISSN": "1234-5678"}, ["SP  - 16", "EP  - 26", "SN  - 1234-5678"]),
        (
            {"authors": ["Li W", "van Dam J.C.", "P. Núñez"]},
            ["AU  - Li, W", "AU  - van Dam, J.C.", "AU  - Núñez, P."],
        ),
        (
            {"authors": ["Owl Research UK", "张三", "Li, Wei"]},
            ["AU  - Owl Research UK", "AU  - 张三", "AU  - Li, Wei"],
        ),
    ],
)
def test_ris_has_each_value_where_zotero_and_endnote_look_for_it(record, lines):
    assert ris_lines(**record) >= set(lines)


def test_ris_has_the_reason_and_the_note_as_notes_that_cannot_pass_for_html():
    record = ExportedRecord(
        Document("a", "Owls"), mark="irrelevant", reason="Wrong bird", note="n<limit,\np<0.05"
    )
    writer_for(".ris").write([record], output := io.BytesIO())
    notes = [line[6:] for line in output.getvalue().decode().splitlines() if line.startswith("N1")]
    assert notes == ["Mark: irrelevant", "Reason: Wrong bird", "Note: n< limit, p<0.05"]


def test_a_program_that_drops_our_own_tag_keeps_the_pubmed_id_and_the_notes(read):
    document = Document("a", "Owls", metadata={"pmid": "12345678", "notes": "Ask Jo\nIn the library"})
    assert_round_trip(read, [document], ".ris")
    lines = [line for line in written([document], ".ris").splitlines() if not line.startswith(b"U5")]
    [back] = read("a.ris", b"\n".join(lines)).documents
    assert back.metadata["pmid"] == "12345678"
    assert back.metadata["notes"].startswith("Ask Jo\nIn the library")


def test_spreadsheets_see_chinese_and_never_a_formula():
    documents = [Document(text, text, text) for text in AWKWARD]
    content = written(documents, ".csv")
    assert content.startswith(b"\xef\xbb\xbf")
    rows = list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))
    assert [row["title"] for row in rows[:2]] == ['针灸,"失眠"', "'=1+1"]
    assert not any(cell.startswith(tuple("=+-@")) for row in rows for cell in row.values())
    sheet = openpyxl.load_workbook(io.BytesIO(written(documents, ".xlsx"))).active
    assert {cell.data_type for row in sheet for cell in row if cell.value} == {"s"}
    assert sheet["G3"].value == "=1+1"
