"""Steering, sessions, files and every page's accessibility, in Chromium."""

import io
import re

import openpyxl
import pytest
from playwright.sync_api import expect

from .browsing import button


def test_suggestions_and_facets(page):
    page.goto("/")
    page.get_by_role("combobox").press_sequentially("jag")
    expect(page.get_by_role("option").first).to_have_text("jaguar")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    page.locator(".facet input[name=category]").first.click()
    expect(page).to_have_url(re.compile(r"q=jaguar&category="))
    page.get_by_role("button", name="Remove the filter").click()
    expect(page).to_have_url(re.compile(r"q=jaguar$"))


def test_steering(page, session):
    page.goto(f"/sessions/{session.id}")
    page.get_by_text("Why this result?").first.click()
    expect(page.locator(".why[open]")).to_contain_text(session.page().hits[0].why.nearest_title)
    word = session.page().words_for[0]
    button(page, f"Strike out “{word}”").click()
    expect(page.locator(".struck button")).to_have_text(word)

    cluster, count = page.locator(".cluster[open]"), len(session.clusters)
    page.locator(".cluster summary").first.click()
    cluster.get_by_label("Name of the cluster").fill("我的主题")
    page.keyboard.press("Enter")
    expect(cluster.locator(".cluster-name")).to_have_text("我的主题")
    for action, state in (("Mute", "Muted"), ("Boost", "Boosted")):
        button(cluster, action).click()
        expect(cluster.locator(".tag")).to_have_text(state)
    button(cluster, "Only this").click()
    expect(page.locator("h1")).to_have_text("Round 4")
    assert set(page.locator(".why .cluster-name").all_inner_texts()) == {"我的主题"}
    button(page, "Show all clusters").click()
    expect(page.locator("h1")).to_have_text("Round 5")

    page.get_by_label("Another query").fill("jaguar")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("Round 6")
    expect(page.locator(".hits")).to_contain_text(re.compile("jaguar", re.I))
    page.locator(".cluster summary").first.click()
    cluster.get_by_label("Merge with").select_option(index=1)
    button(cluster, "Merge").click()
    expect(page.locator(".cluster")).not_to_have_count(count)
    assert (len(session.marks), session.state.struck) == (20, [word])


def test_a_new_query_in_the_search_box_keeps_the_marks(page, session):
    page.goto(f"/sessions/{session.id}")
    page.locator("#query").fill("sleep")
    page.keyboard.press("Enter")
    button(page, "Add this query to the session").click()
    expect(page.locator("h1")).to_have_text("Round 4")
    assert (session.queries, len(session.marks)) == (["苹果", "sleep"], 20)


def test_starting_from_an_example_or_an_earlier_session(page, sample, session):
    page.goto("/?q=苹果")
    button(page, "Start from its clusters").click()
    expect(page.locator(".cluster")).to_have_count(len(session.clusters))
    page.goto("/document?id=s002")
    button(page, "More like this").click()
    expect(page.locator(".session-name")).to_have_text(sample.get("s002").title)
    assert sample.session(sample.sessions()[0].id).marks == {"s002": "relevant"}


def test_naming_copying_exporting_and_deleting_a_session(page, sample, session):
    page.goto(f"/sessions/{session.id}/manage")
    page.get_by_label("Name").fill("果树")
    page.keyboard.press("Enter")
    expect(page.locator(".session-name")).to_have_text("果树")
    with page.expect_download() as download:
        page.get_by_role("link", name="Excel").first.click()
    assert download.value.suggested_filename == "果树.xlsx"
    assert (
        openpyxl.load_workbook(io.BytesIO(download.value.path().read_bytes())).active.max_row
        == 1 + session.summary().relevant
    )
    page.get_by_text("Choose what to export").click()
    page.get_by_label("Irrelevant").check()
    with page.expect_download() as download:
        button(page, "JSON Lines").click()
    assert download.value.path().read_bytes().count(b"\n") == len(session.marks)
    button(page, "Make a copy").click()
    expect(page.locator(".session-name")).to_have_text("果树 (2)")
    button(page, "Delete this session").click()
    button(page, "Cancel").click()
    assert len(sample.sessions()) == 2
    button(page, "Delete this session").click()
    button(page, "Delete for good").click()
    expect(page.locator(".rows .title")).to_have_text(["果树"])


def test_dropping_files_choosing_columns_and_deleting(visit, collection):
    page = visit(empty=True)
    page.goto("/")
    dropped = page.evaluate_handle(
        """() => {
            const dropped = new DataTransfer();
            dropped.items.add(new File(["TY  - JOUR\\nTI  - Sleep\\nER  - \\n"], "one.ris"));
            dropped.items.add(new File(["甲,乙\\n针灸,治疗失眠\\n推拿,缓解疼痛\\n"], "表.csv"));
            return dropped;
        }"""
    )
    page.dispatch_event(".dropzone", "drop", {"dataTransfer": dropped})
    page.get_by_label("Title").select_option(label="甲")
    page.get_by_label("Abstract or text").select_option(label="乙")
    assert collection.search("sleep").total == 1
    button(page, "Import with these columns").click()
    expect(page.locator("#tables")).to_contain_text("Title: 甲")
    page.goto("/?q=失眠")
    page.get_by_role("link", name="针灸").click()
    button(page, "Delete this document").click()
    button(page, "Delete for good").click()
    expect(page.locator("h1")).to_have_text("2 results")


def test_marking_goes_on_during_an_import(page, sample, session):
    with sample._index.writing():  # holds the import back
        page.goto("/collection")
        file = {"name": "new.txt", "mimeType": "text/plain", "buffer": "新的苹果".encode()}
        page.locator("[type=file]").set_input_files(file)
        expect(page.locator("h1")).to_have_text("Working on it")
        page.goto(f"/sessions/{session.id}")
        page.keyboard.press("r")
        expect(page.locator("[data-count=marked]")).to_have_text("21")
        expect(page.locator(".job")).to_be_visible()
    page.get_by_role("link", name="See the report").click()
    expect(page.locator(".figures dd").first).to_have_text("1")


def test_signing_in_and_switching_language_and_theme(visit, sample):
    sample.access().set_password("long enough")
    page = visit(locale="zh-CN")
    page.goto("/?q=jaguar")
    page.get_by_label("密码").fill("long enough")
    page.keyboard.press("Enter")
    expect(button(page, "不相关")).to_have_count(10)
    button(page, "English").click()
    expect(button(page, "Irrelevant")).to_have_count(10)
    light = page.locator("html").evaluate("html => getComputedStyle(html).backgroundColor")
    button(page, "Dark").click()
    expect(page.locator("html")).not_to_have_css("background-color", light)


@pytest.mark.parametrize(("locale", "scheme", "width"), [("zh-CN", "light", 1280), ("en", "dark", 360)])
def test_every_page_is_accessible_and_fits(visit, audit, sample, session, locale, scheme, width):
    for document, mark in zip(session.page().hits, ("highly_relevant", "irrelevant", "skip"), strict=False):
        session.mark(document.id, mark)
    sample.set_label("s002", None)
    sample.train()
    page = visit(locale=locale, color_scheme=scheme, viewport={"width": width, "height": 800})
    own = [
        f"/sessions/{session.id}{part}"
        for part in ("", "/history", "/progress", "/report", "/report?review=true", "/manage")
    ]
    others = ["/", "/?q=苹果", "/document?id=s002", "/sessions", "/categories", "/collection", "/help"]
    for place, path in enumerate([*own, *others, own[0]]):
        if place == len(own):
            page.context.add_cookies([{"name": "view", "value": "one", "url": page.url.split("/s")[0]}])
        page.goto(path)
        if path.endswith("progress"):
            expect(page.locator(".map")).to_be_visible()
        audit(page)
