"""One at a time, in Chromium: the order follows every mark, and the log holds only what was shown."""

import json

import pytest
from playwright.sync_api import expect

from .browsing import button, expect_read, expect_round, link


def open_one_at_a_time(page, session):
    page.goto("/help")
    page.context.add_cookies([{"name": "view", "value": "one", "url": page.url.removesuffix("help")}])
    with page.expect_response("**/upcoming?*") as ahead:
        page.goto(f"/sessions/{session.id}")
    ahead.value.finished()


def current(page):
    return json.loads(page.locator(".hit.current").get_attribute("data-id"))


def press(page, key):
    """Like a reader, who takes longer over a record than the server does over the next ones."""
    with page.expect_response("**/upcoming?*") as ahead:
        page.keyboard.press(key)
    ahead.value.finished()
    return current(page)


def hurry(page, keys):
    """Each key as soon as there is a record for it. Returns those records."""
    read = []
    for key in keys:
        read.append(current(page))
        page.keyboard.press(key)
    return read


@pytest.fixture
def reading(page, sample):
    session = sample.start_session("jaguar")
    session.next_round()
    open_one_at_a_time(page, session)
    return session


def test_a_mark_decides_the_very_next_record_without_waiting_for_the_server(page, sample):
    categories = {}
    for key in "ri":
        session = sample.start_session("苹果")
        session.next_round()
        open_one_at_a_time(page, session)
        first = current(page)
        page.route("**/*", lambda route: route.abort())
        page.keyboard.press(key)
        categories[key] = sample.get(second := current(page)).label
        page.unroute("**/*")
        expect(page.locator("#unread")).to_have_text(f"{len(sample) - 1} unread")
        assert session.served_ids() == [[first, second]]
    assert categories["r"] == sample.get(first).label != categories["i"]


def test_every_record_is_the_best_after_the_marks_before_it(page, sample, reading):
    for _ in range(3):
        marked = current(page)
        is_car = sample.get(marked).label == "Cars 汽车"
        twin = sample.copy_session(reading.id)
        twin.mark(marked, "relevant" if is_car else "irrelevant")
        assert press(page, "r" if is_car else "i") == twin.preview(10)[0].document
    expect(page.locator(".cluster")).to_have_count(1)
    expect(page.locator(".words.for")).to_be_visible()


def test_fast_keys_make_rounds_of_ten_with_each_record_once(page, sample, reading):
    keys = "riiis" * 5
    read = hurry(page, keys)
    expect_read(page, 20)
    expect_round(page, 3)
    given = {"r": "relevant", "i": "irrelevant", "s": "skip"}
    assert list(reading.marks.items()) == [(id_, given[key]) for id_, key in zip(read, keys, strict=True)]
    assert reading.served_ids() == [read[:10], read[10:20], [*read[20:], current(page)]]
    assert {marking.origin for marking in reading.history()} == {"ranked"}
    page.go_back()
    expect_round(page, 2)


def test_what_was_never_shown_is_not_passed_over(page, sample, reading):
    press(page, "r")
    passed = press(page, "i")
    press(page, "j")
    page.keyboard.press("i")
    expect_read(page, 3)
    left = current(page)
    page.keyboard.press("n")
    expect_round(page, 2)
    page.keyboard.press("i")
    expect_read(page, 4)
    assert sample.review(reading.id).stopping().undecided == 2
    link(page, "History").click()
    page.get_by_role("link", name="Passed over").click()
    expect(page.locator(".hit")).to_have_count(2)
    assert {json.loads(hit.get_attribute("data-id")) for hit in page.locator(".hit").all()} == {passed, left}


def test_undo_and_back_return_to_a_record_of_the_round_before(page, reading):
    read = hurry(page, "i" * 10)
    expect_round(page, 2)
    following = current(page)
    page.keyboard.press("u")
    expect_read(page, 9)
    assert current(page) == read[-1]
    page.keyboard.press("r")
    assert current(page) == following
    page.keyboard.press("o")
    expect(page.locator(".document")).to_be_visible()
    page.go_back()
    expect_round(page, 2)
    assert (current(page), reading.marks[read[-1]]) == (following, "relevant")


def test_without_a_network_no_key_marks_what_was_not_shown(page, reading):
    page.route("**/*", lambda route: route.abort())
    read = hurry(page, "i" * 11)
    expect(page.get_by_text("Finding the next one…")).to_be_visible()
    page.keyboard.type("rrx")
    page.unroute("**/*")
    expect_read(page, 11)
    assert current(page) not in read
    assert reading.marks == dict.fromkeys(read, "irrelevant")


def test_two_tabs_share_a_round_and_hear_of_each_other(page, reading):
    other = page.context.new_page()
    open_one_at_a_time(other, reading)
    second = press(page, "i")
    third = press(page, "r")
    assert press(other, "i") == second
    expect(other.locator("#toast")).to_contain_text("marked elsewhere")
    expect(other.locator(".hit.current")).to_have_attribute("data-mark", "relevant")
    assert press(other, "j") != third
    [shown] = reading.served_ids()
    assert (len(shown), len(set(shown)), reading.marks[second]) == (4, 4, "relevant")


def test_the_list_shows_a_whole_round_again(page, reading):
    read = hurry(page, "ri")
    page.keyboard.press("v")
    expect(page.locator(".hit:visible")).to_have_count(10)
    assert reading.served_ids()[0][:2] == read
    assert reading.rounds == 1


def test_x_marks_only_what_has_been_shown(page, reading):
    read = hurry(page, "rjx")
    expect_read(page, 3)
    assert reading.marks == dict(zip(read, ["relevant", "irrelevant", "irrelevant"], strict=True))
    assert current(page) not in read


def test_correcting_an_earlier_round_stays_there(page, session):
    open_one_at_a_time(page, session)
    page.goto(f"/sessions/{session.id}?round=1")
    hurry(page, "s" * 11)
    expect_read(page, 10)
    expect_round(page, 1)
    assert {session.marks[id_] for id_ in session.served_ids()[0]} == {"skip"}


def test_the_last_record_leads_to_the_end(page, sample):
    session = sample.start_session('title:"jaguar"')
    count = len(session.next_round().hits)
    open_one_at_a_time(page, session)
    for _ in range(count):
        button(page.locator(".dock"), "Irrelevant").click()
    expect(page.get_by_text("Nothing is left to read")).to_be_visible()
    assert len(session.marks) == count
