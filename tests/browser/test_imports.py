"""Importing, choosing columns, undoing and deleting, in Chromium."""

import io
import re
import zipfile

import pytest
from openpyxl import Workbook
from playwright.sync_api import expect

from .browsing import button, link

STORY = (
    "A long account of how the patients slept through the night after their treatment as told by a nurse. "
)


@pytest.fixture
def page(visit):
    return visit(empty=True)


def papers(subject, count):
    return "title,abstract\n" + "".join(f"{subject} {n},Of {subject}{n}.\n" for n in range(count))


def zipped(files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def titles(collection):
    return sorted(document.title for document in collection.documents())


def choose(form, *, no_header=None, **columns):
    """Answer a form of columns, and wait for the report."""
    if no_header is not None:
        form.get_by_label("No header").set_checked(no_header)
    for role, column in columns.items():
        form.locator(f"[name={role}]").select_option(label=column)
    with form.page.expect_navigation(url=re.compile(r"/imports/\d+$")):
        button(form, "Import with these columns").click()


def test_a_garbled_upload_is_mended_by_picking_the_words_that_read_right(page, upload, collection):
    upload(page, {"sovy.csv": "title,abstract\nSovy v Brně,Spí ve dne.\n".encode("cp1250")})
    expect(page.locator("#encodings li")).to_contain_text("Read as")
    link(page, "Choose the encoding").click()
    page.get_by_label("Sovy v Brně").check()
    with page.expect_navigation(url=re.compile(r"/imports/\d+$")):
        button(page, "Read the file again").click()
    expect(page.locator("#encodings li")).to_contain_text("Read as Windows-1250")
    assert titles(collection) == ["Sovy v Brně"]


def test_two_files_of_one_name_are_two_imports_each_undone_alone(page, upload, collection):
    upload(page, {"scopus.csv": papers("Sleep", 58)})
    upload(page, {"scopus.csv": papers("Mistake", 30)})
    page.goto("/collection")
    expect(page.locator("#sources li > a:first-child")).to_have_text(["scopus.csv", "scopus.csv (2)"])
    link(page.locator(".imports li", has_text="30 added"), "Undo").click()
    expect(page.locator(".deletion li")).to_have_text([re.compile(r"^30Will be deleted")])
    assert len(collection) == 88
    button(page, "Undo this import").click()
    expect(page.get_by_role("status")).to_have_text("Records deleted: 30.")
    expect(page.locator(".imports .tag")).to_have_text(["Undone"])
    assert titles(collection) == sorted(f"Sleep {n}" for n in range(58))


def test_a_like_document_of_the_same_name_replaces_nothing(page, upload, collection):
    for season in ("winter", "summer"):
        upload(page, {"report.txt": f"Ward report\n{STORY}It was a quiet {season}."})
    assert [collection.search(season).total for season in ("winter", "summer")] == [1, 1]
    link(page, "Check the possible duplicates").click()
    expect(page.locator(".text-field mark")).to_have_text(["winter", "summer"])


def test_a_zip_is_one_import_and_all_its_sources_are_listed(page, upload, collection):
    upload(page, {"all.zip": zipped({f"{n:02}.txt": f"Note{n} is here" for n in range(70)})})
    page.goto("/collection")
    for _ in range(2):
        link(page.locator("#sources"), "Next").click()
    expect(page.locator("#sources li").last).to_contain_text("all.zip/69.txt")
    link(page.locator("#sources li").last, "Delete").click()
    button(page, "Delete for good").click()
    expect(page.locator("#sources li").last).to_contain_text("all.zip/68.txt")
    page.get_by_label("Part of a name").fill("07")
    page.keyboard.press("Enter")
    expect(page.locator("#sources li")).to_have_count(1)
    link(page, "Undo").click()
    expect(page.locator(".deletion b")).to_have_text(["69"])
    button(page, "Undo this import").click()
    page.goto("/")
    link(page, "See the earlier imports").click()
    expect(page.locator(".imports li")).to_contain_text("70 files")
    assert not len(collection)


def test_only_real_marks_keep_a_record(page, upload, collection):
    upload(page, {"a.csv": papers("Sleep", 4)})
    session = collection.start_session("sleep")
    session.next_round()
    page.goto(f"/sessions/{session.id}")
    for key, marked in (("r", "1"), ("r", "2"), ("u", "1")):
        with page.expect_response(lambda answer: answer.request.method != "GET"):
            page.keyboard.press(key)
        expect(page.locator("[data-count=marked]")).to_have_text(marked)
    page.goto("/collection")
    link(page, "Delete").click()
    expect(page.locator(".deletion b")).to_have_text(["3", "1"])
    button(page, "Delete for good").click()
    expect(page.get_by_role("status")).to_contain_text("Kept for a mark, a note, a label or a PDF: 1.")
    assert [document.id for document in collection.documents()] == list(session.marks)


def test_each_sheet_has_its_own_columns_and_marks_stay(page, upload, collection):
    book = Workbook()
    for name in ("Owls", "Bats"):
        sheet = book.create_sheet(name)
        for row in (["Name", "Story"], *([f"{name} {n}", f"Of {name}{n}"] for n in (1, 2))):
            sheet.append(row)
    book.save(saved := io.BytesIO())
    upload(page, {"book.xlsx": saved.getvalue()})
    expect(page.locator(".choosing")).to_have_count(2)
    choose(page.locator(".choosing", has_text="Owls"), title="Name", abstract="Story")
    session = collection.start_session("", [collection.search("Owls1").hits[0].id])
    choose(page.locator(".choosing"), title="Name", abstract="Story")
    assert titles(collection) == ["Bats 1", "Bats 2", "Owls 1", "Owls 2"]
    assert [collection.get(id_).title for id_ in session.marks] == ["Owls 1"]


def test_a_choice_for_one_table_in_a_zip_leaves_the_others(page, upload, collection):
    upload(
        page, {"t.zip": zipped({"a.csv": "Name,Kind\nOwl,bird\n", "b.csv": "title,Name,x\nOn bats,Ann,1\n"})}
    )
    choose(page.locator(".choosing"), title="Name")
    assert titles(collection) == ["On bats", "Owl"]


def test_every_unusual_table_is_asked_about_and_may_have_no_header(page, upload, collection):
    upload(page, {"bare.csv": "Owls,They hunt\nBats,They fly\n", "表.csv": "甲,乙\n针灸,治疗失眠\n"})
    expect(page.locator(".choosing h2")).to_contain_text(["bare.csv", "表.csv"])
    expect(page.locator(".sample").last).to_contain_text("治疗失眠")
    button(page, "Import with these columns").first.click()
    expect(page.locator("div > .problem")).to_have_text("Choose a column for the title or the text.")
    page.reload()
    choose(page.locator(".choosing").first, no_header=True, title="Owls", abstract="They hunt")
    choose(page.locator(".choosing"), title="甲", abstract="乙")
    assert titles(collection) == ["Bats", "Owls", "针灸"]

    link(page.locator("#tables li", has_text="No header"), "Choose columns").click()
    expect(page.locator(".sample th")).to_have_text(["1", "2"])
    choose(page.locator(".choosing"), no_header=False)
    assert [d.text for d in collection.documents() if d.title == "Bats"] == ["They fly"]
    expect(page.locator("#tables")).to_contain_text("Title: Owls")


def test_columns_can_be_chosen_for_any_table_and_afterwards(page, upload, collection):
    upload(
        page,
        {
            "titles.csv": f"Title,Story\nWard one,{STORY}\n",
            "both.csv": f"Title,Abstract,Minutes,Field,Year\nBudget,Short,{'Zebra. ' * 20},roads,2020\n",
        },
    )
    assert not collection.search("nurse OR zebra").total
    choose(page.locator(".choosing"), abstract="Story")
    page.restart_server()
    page.goto("/collection")
    page.locator(".imports a").first.click()
    link(page.locator(".notice", has_text="“Minutes” holds long text"), "Choose columns").click()
    page.get_by_text("Authors, journal, DOI and more").click()
    choose(page.locator(".choosing"), text="Minutes", label="Field", year="None")
    expect(page.get_by_text("long text")).to_have_count(0)
    [hit] = collection.search("zebra short").hits
    assert (hit.category, collection.get(hit.id).metadata.get("year")) == ("roads", None)
    assert (len(collection), collection.search("nurse").total) == (2, 1)


def test_an_open_page_says_that_the_server_was_restarted(page, collection):
    collection.add([{"text": "An earlier document"}])
    with collection._index.writing():  # holds the import back
        page.goto("/collection")
        page.locator("[type=file]").set_input_files(
            {"name": "a.txt", "mimeType": "text/plain", "buffer": b"Owl"}
        )
        expect(page.locator("h1")).to_have_text("Working on it")
        elsewhere = page.context.new_page()
        elsewhere.goto("/collection")
        page.restart_server()
        expect(page.locator("h1")).to_have_text("The server was restarted")
        expect(page.locator(".lede")).to_contain_text("none of them was imported")
        expect(link(elsewhere, "See what happened")).to_be_visible()
    while [report.state for report in collection.imports.list()] != ["done"]:
        page.wait_for_timeout(50)
    page.reload()
    link(page, "a.txt").click()
    expect(page.locator(".figures dd").first).to_have_text("1")


def test_a_report_speaks_of_the_page(page, upload):
    row = "title,abstract,doi\nSleep and memory in adults,We study sleep.,10.1000/a\n"
    files = {
        "a.csv": row,
        "b.csv": row.upper(),
        "odd.csv": "p,q\n1,2\n",
        "t.csv": f"title,story\nOne,{STORY}\n",
    }
    upload(page, files | {"bad.txt": "针灸治疗失眠".encode("gbk") * 20 + b"\xff\xff\x81", "no.pdf": "x"})
    expect(page.locator("main")).to_contain_text("Added includes any duplicates")
    expect(page.locator(".problems")).to_contain_text("no.pdf")
    expect(page.locator("main")).not_to_contain_text(re.compile(r"--\w|searchapp"))


def test_missing_records_are_removed_after_a_count(page, collection, tmp_path):
    (folder := tmp_path / "notes").mkdir()
    for n in range(6):
        (folder / f"{n}.txt").write_text(f"Note{n} is here")
    collection.add_files(folder)
    for n in range(5):
        (folder / f"{n}.txt").unlink()
    page.goto(f"/imports/{collection.add_files(folder).id}")
    link(page, "Remove the missing records").click()
    expect(page.locator(".deletion b")).to_have_text(["5"])
    button(page, "Remove the missing records").click()
    link(page, "Undo this import").click()
    expect(page.locator(".deletion li").last).to_contain_text("5Will be restored")
    assert len(collection) == 1
    button(page, "Undo this import").click()
    expect(page.locator(".figures dd").first).to_have_text("6")


def test_labels_are_spelled_one_way_and_need_a_name(page, collection):
    collection.add({"id": id_, "text": id_} for id_ in ("goal", "match"))

    def label(id_, typed):
        page.goto(f"/document?id={id_}")
        page.get_by_label("Choose or type a category").fill(typed)
        page.keyboard.press("Enter")
        return page.locator(".frame > .notice")

    expect(label("goal", "Sport")).to_have_text("Labelled “Sport”.")
    expect(label("match", " sport")).to_have_text("Labelled “Sport”.")
    for typed in ("   ", "Uncategorised"):
        expect(label("match", typed)).to_contain_text("A category needs a name")
    expect(page.locator("#category .tag")).to_have_text("Sport")
    assert collection.status().categories == {"Sport": 2}
    button(page, "Remove the label").click()
    expect(page.locator("#category p")).to_have_text("Uncategorised")
