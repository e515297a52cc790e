"""Whatever has happened to a file, importing it gives records and messages, and never an exception."""

import gzip
import io
import random
import re
import tarfile
import zipfile
from pathlib import Path

import pytest

from searchapp.formats.sheet_extents import compacted

from .samples import EXPORTS, ONE_FILE, mail, ods, ods_row, pdf, slides, word_file, workbook, zipped

ROWS = [("title", "abstract", "year"), ("Sleep", "one", 2020), ("睡眠", "两", 2021)]
TABLE = "".join(",".join(map(str, row)) + "\n" for row in ROWS)
# What parsers trip over.
SPLINTERS = [
    *(bytes([byte]) for byte in b"\0\r\n\t\"'\\{}[]<>&,;:=@%$#-/ "),
    *(b"\xff\xff\xff\x7f", b"\xef\xbb\xbf", b"\\ud800", b"&#xD800;", b"null", b"1e999", b"9" * 5000),
    *(b"[" * 2000, b"{" * 2000, b"<a>" * 2000, "²".encode()),
]


def tarred(name, content):
    output, member = io.BytesIO(), tarfile.TarInfo(name)
    member.size = len(content)
    with tarfile.open(fileobj=output, mode="w", format=tarfile.GNU_FORMAT) as archive:
        archive.addfile(member, io.BytesIO(content))
    return output.getvalue()[:2048]


def lean(package):
    """Without the template's styles, which are most of its bytes."""
    members = unzipped(package)
    styles = b'<styles xmlns="http://schemas.openxmlformats.org/wordprocessingml/2006/main"/>'
    return zipped(members | {name: styles for name in members if name.startswith("word/styles")})


def unzipped(package):
    with zipfile.ZipFile(io.BytesIO(package)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    return {
        name: re.sub(rb"20\d\d-[-\dT:]+Z", b"2020-01-01T00:00:00Z", part) for name, part in members.items()
    }


TEXTS = {
    **{f"{name}.txt": text for name, text in EXPORTS.items()},
    **ONE_FILE,
    "lines.jsonl": '{"id": 1, "title": "Sleep", "year": 2020, "authors": ["Li"]}\n{"text": "睡眠"}\n',
    "page.html": "<meta name=keywords content=owl><title>Owls</title><h1>夜</h1><p>They <a href=x>nap</a>.",
    "notes.md": "---\ntitle: Owls\n---\n# Owls\n\n- They *nap*, [often](x).\n\n> `By` day\n",
    "prose.txt": "Owls\n\nThey nap by day. 猫头鹰白天睡觉。\n",
}
SOUND = {
    **{name: text.encode() for name, text in TEXTS.items()},
    "gbk.csv": TABLE.encode("gb18030"),
    "wide.csv": TABLE.encode("utf-16"),
    "paper.pdf": pdf("Owls nap", "by day"),
    "talk.pptx": zipped(unzipped(slides())),
    "inbox.mbox": b"From li Fri Jan  3 10:30:00 2020\n"
    + re.sub(rb"=+\d+=+", b"part", mail("睡眠", "Owls nap.")),
    "lease.docx": lean(word_file()),
    "papers.xlsx": zipped(unzipped(workbook(Papers=ROWS))),
    "papers.xls": Path(__file__).with_name("papers.xls").read_bytes(),
    "papers.ods": ods(*(ods_row(*row) for row in ROWS)),
    "papers.csv.gz": gzip.compress(TABLE.encode(), mtime=0),
    "papers.tar": tarred("表/papers.csv", TABLE.encode()),
    "papers.zip": zipped({"表/papers.csv": TABLE, "b/notes.txt": "Owls nap."}),
}


def damaged(content, draw):
    if content.startswith(b"PK") and draw.random() < 0.6:  # or a checksum would stop nearly all at the door
        members = unzipped(content)
        main = [
            name
            for name in members
            if re.search(r"document.xml$|slide1|sheet1|content|Strings|workbook", name)
        ]
        name = draw.choice(main if main and draw.random() < 0.7 else list(members))
        return zipped(members | {name: damaged(members[name], draw)})
    data = bytearray(content)
    for _ in range(draw.choice([1, 1, 2, 5])):
        start = draw.randrange(len(data) + 1)
        end = start + draw.choice([1, 1, 4, 40])
        match draw.choice(["cut", "drop", "repeat", "insert", "overwrite", "scramble", "scramble"]):
            case "cut":
                del data[start:]
            case "drop":
                del data[start:end]
            case "repeat":
                data[start:start] = data[start:end] * draw.choice([1, 50])
            case "insert":
                data[start:start] = draw.choice(SPLINTERS)
            case "overwrite":
                splinter = draw.choice(SPLINTERS)
                data[start : start + len(splinter)] = splinter
            case "scramble":
                data[start:end] = draw.randbytes(len(data[start:end]))
    return bytes(data)


@pytest.mark.usefixtures("_without_ocr")  # which would pore over every garbled page
@pytest.mark.parametrize("name", SOUND)
def test_a_damaged_file_gives_records_or_says_why_not(write, load, store, name):
    assert load(write(name, SOUND[name])).added
    for seed in range(25):
        report = load(write(f"{seed}-{name}", damaged(SOUND[name], random.Random(f"{name} {seed}"))))
        assert report.added or report.updated or report.unchanged or report.problems, seed
    assert all(document.title or document.text for document in store.documents)


@pytest.mark.parametrize("name", ["papers.xlsx", "papers.xls", "papers.ods"])
def test_every_kind_of_workbook_reads_alike(read, name):
    found = read(name, SOUND[name])
    assert [(d.title, d.text, d.metadata["year"]) for d in found.documents] == ROWS[1:]
    assert not found.faults


def packed_with(method):
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", method) as archive:
        archive.writestr("content.xml", TABLE * 20)
    return output.getvalue()


def overwritten(content, place, new):
    return content[:place] + new + content[place + len(new) :]


HEADER, WORD_PARTS = ods_row("title", "abstract"), unzipped(SOUND["lease.docx"])
RARE = {
    "lzma.zip": (overwritten(packed_with(zipfile.ZIP_LZMA), 56, b"\xff" * 8), "cannot be unpacked"),
    "lzma.ods": (overwritten(packed_with(zipfile.ZIP_LZMA), 56, b"\xff" * 8), "damaged"),
    "bzip2.zip": (overwritten(packed_with(zipfile.ZIP_BZIP2), 56, b"\xff" * 8), "Invalid data"),
    "version.zip": (re.sub(rb"(?s)(PK\x01\x02..).", b"\\1\x99", SOUND["papers.zip"]), "cannot be unpacked"),
    "unlinked.docx": (
        zipped(WORD_PARTS | {"_rels/.rels": WORD_PARTS["_rels/.rels"].replace(b"Target=", b"Tar=")}),
        "damaged",
    ),
    "far.ods": (ods(HEADER, ods_row(repeated=90_000), ods_row(*"x" * 1000)), "50,000,000 cells"),
    "repeated.ods": (ods(HEADER, ods_row("x" * 5000, repeated=1_000_000)), "unpacks to more"),
}


@pytest.mark.parametrize("name", RARE)
def test_rare_damage_is_named(write, load, name):
    content, cause = RARE[name]
    [problem] = load(write(name, content)).problems
    assert cause in problem.message


def test_the_blank_rows_that_pad_a_styled_sheet_are_no_part_of_it(read):
    assert read("a.ods", ods(HEADER, ods_row("Sleep", "one"), ods_row(repeated=1_048_574))).pairs == [
        ("Sleep", "one")
    ]


def test_far_rows_are_moved_together_and_keep_their_numbers(read, write):
    header = ods_row("title", "text").replace(' table:number-rows-repeated="1"', "")
    next_sheet = '</table:table><table:table table:name="More">'
    first = [
        header,
        "<table:table-row/>",
        ods_row("Sleep", "one"),
        ods_row(repeated=899_996),
        ods_row("Owls", "two"),
    ]
    second = [ods_row(repeated=4), header, ods_row(repeated=499_994), ods_row("Mice", "three", repeated=2)]
    found = read("a.ods", content := ods(*first, next_sheet, *second))
    assert [title for title, _ in found.pairs] == ["Sleep", "Owls", "Mice", "Mice"]
    assert found.lines == [3, 900_000, 500_000, 500_001]
    assert compacted(write("a.ods", content))[1] == [1, 3, 5, 500_000, 500_001, 900_000]
