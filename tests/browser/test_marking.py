"""Marking, in Chromium."""

import re

import pytest
from playwright.sync_api import expect

from .browsing import button, expect_read, expect_round, ids


@pytest.mark.parametrize("category", ["Nature 自然", "Cars 汽车"])
def test_a_newcomer_sees_feedback_work_in_two_clicks(page, sample, category):
    page.goto("/")
    page.get_by_role("link", name="jaguar").click()
    wanted = page.locator(".hit", has=page.locator(".tag", has_text=category))
    button(wanted.first, "Relevant").click()
    button(page, "Next round").click()
    expect_round(page, 1)
    assert [sample.get(id_).label for id_ in ids(page)[:5]].count(category) >= 4
    expect(page.locator(".cluster")).to_have_count(1)
    assert [(s.rounds, s.relevant) for s in sample.sessions()] == [(1, 1)]


def test_back_and_reload_show_whole_pages_with_current_marks(page):
    page.goto("/")
    page.get_by_role("combobox").fill("jaguar")
    page.keyboard.press("Enter")
    first = page.locator(".hit").first
    button(first, "Relevant").click()
    first.locator("h2 a").click()
    button(page.locator(".document"), "Irrelevant").click()
    expect(page.locator("[data-count=relevant]")).to_have_text("0")
    page.go_back()
    expect(first).to_have_attribute("data-mark", "irrelevant")
    page.go_back()
    page.reload()
    expect(page.locator(".rows li")).to_contain_text("0 relevant of 1 read")
    page.go_forward()
    page.reload()
    expect(button(first, "Irrelevant")).to_have_attribute("aria-pressed", "true")


def test_double_clicks_on_a_slow_connection_make_one_mark_and_one_round(page, sample):
    held = []
    page.route("**/api/sessions", lambda route: held.append(route))
    page.goto("/?q=jaguar")
    marked = ids(page)[0]
    button(page.locator(".hit").first, "Relevant").dblclick()
    page.locator("[data-do=next]").dblclick()
    assert (len(held), sample.sessions()) == (1, [])
    held[0].continue_()
    expect_round(page, 1)
    assert marked not in ids(page)
    assert [(s.rounds, s.marked) for s in sample.sessions()] == [(1, 1)]


def test_an_input_method_neither_searches_nor_marks(page, started):
    address, devtools = page.url, page.context.new_cdp_session(page)
    page.keyboard.press("/")
    devtools.send("Input.imeSetComposition", {"text": "ri", "selectionStart": 2, "selectionEnd": 2})
    page.keyboard.press("Enter")
    devtools.send("Input.insertText", {"text": "日"})
    page.locator(".hit").first.focus()
    for key in ({"key": "r", "isComposing": True}, {"key": "i", "keyCode": 229}):
        page.locator(".hit").first.dispatch_event("keydown", key)
    page.keyboard.press("i")
    expect_read(page, 1)
    assert (page.url, started.marks) == (address, {ids(page)[0]: "irrelevant"})


def test_a_page_by_keyboard_alone(page, started):
    shown = ids(page)
    page.keyboard.type("rhisjrkku")
    expect_read(page, 3)
    page.keyboard.type("trust, not rust")  # t opens the note
    page.keyboard.press("Escape")
    page.keyboard.press("?")
    expect(page.locator("#keys")).to_be_visible()
    page.keyboard.press("Escape")
    page.keyboard.type("xn")
    expect_round(page, 2)
    given = ["relevant", "highly_relevant", "irrelevant", "skip", *["irrelevant"] * 6]
    assert started.marks == dict(zip(shown, given, strict=True))
    assert started.notes == {shown[5]: "rust, not rust"}
    expect(page.get_by_role("link", name="Return to 1 skipped")).to_be_visible()

    started.mark(ids(page)[0], "relevant")  # a colleague, meanwhile
    page.keyboard.press("u")
    expect_round(page, 1)
    assert list(started.marks.values()) == [*given[:4], "relevant"]


def test_one_at_a_time_keeps_its_buttons_still_and_goes_on_by_itself(page, started):
    page.keyboard.press("v")
    expect(page.locator("#workspace")).to_have_attribute("data-view", "one")
    page.wait_for_load_state()
    relevant = button(page.locator(".dock"), "Relevant")
    place = relevant.bounding_box()
    relevant.dblclick()
    for _ in range(9):
        expect(page.locator(".hit:visible")).to_have_count(1)
        assert relevant.bounding_box() == place
        page.keyboard.press("i")
    expect_round(page, 2)
    assert relevant.bounding_box() == place
    assert list(started.marks.values()) == ["relevant", *["irrelevant"] * 9]


def test_a_mark_that_failed_is_visibly_unsaved_until_it_is_saved(page, started):
    page.route("**/marks", lambda route: route.abort())
    page.keyboard.type("rin")
    expect(page.locator(".unsaved-label:visible")).to_have_count(2)
    assert (started.marks, started.rounds) == ({}, 1)
    page.unroute("**/marks")
    expect_round(page, 2)
    assert list(started.marks.values()) == ["relevant", "irrelevant"]


def test_a_refused_mark_is_taken_back(page, started, sample):
    sample.delete_session(sample.sessions()[0].id)
    page.keyboard.press("r")
    expect(page.locator("#toast")).to_contain_text("no session")
    expect(page.locator(".hit").first).to_have_attribute("data-mark", "")


def test_browsing_can_start_a_session_and_undo_its_first_mark(page, sample):
    page.goto("/?category=Food 饮食")
    page.keyboard.press("h")
    expect(page.locator(".cluster")).to_have_count(1)
    session = sample.session(sample.sessions()[0].id)
    assert list(session.marks.values()) == ["highly_relevant"]
    page.keyboard.press("u")
    expect(page.locator(".cluster")).to_have_count(0)
    page.keyboard.type("rn")
    expect_round(page, 1)
    expect(page).to_have_url(re.compile("category=Food"))
    assert {sample.get(id_).label for id_ in ids(page)} == {"Food 饮食"}


def test_own_words_are_highlighted_in_two_colours(page, started):
    page.get_by_text("Words to highlight").click()
    page.get_by_label("Signs to include").fill("sleep")
    page.get_by_label("Signs to exclude").fill("nigh*，the brain")
    button(page, "Highlight").click()
    expect(page.locator(".hit .include").first).to_have_text(re.compile("sleep", re.I))
    expect(page.locator(".hit .exclude").first).to_have_text(re.compile("nigh|the brain", re.I))


def test_a_random_check_and_the_map(page, session):
    page.goto(f"/sessions/{session.id}/progress")
    expect(page.locator(".map ellipse")).to_have_count(len(session.clusters))
    page.locator(".map .point").last.click()
    expect(page.locator(".document")).to_have_attribute("data-mark", "relevant")
    page.go_back()
    page.get_by_label("Sample size").fill("5")
    button(page, "Draw a sample").click()
    expect(page.locator("h1")).to_have_text("Random check")
    page.wait_for_load_state()
    page.keyboard.type("xn")
    expect(page.locator("#sample")).to_contain_text("random sample of 5")
    assert [marking.origin for marking in session.history()[20:]] == ["sampled"] * 5
