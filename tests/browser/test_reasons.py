"""Excluding for a reason, by number key and by menu."""

import pytest
from playwright.sync_api import expect

from .browsing import expect_read, ids


@pytest.mark.parametrize("view", ["list", "one"])
def test_a_reason_is_given_changed_and_undone(page, sample, view):
    session = sample.start_session("sleep")
    session.set_criteria("Studies of people", ["Mice", "No data"])
    session.next_round()
    page.goto("/help")
    page.context.add_cookies([{"name": "view", "value": view, "url": page.url}])
    page.goto(f"/sessions/{session.id}")
    expect(page.locator("#criteria")).to_contain_text("Studies of people")
    first, menu = ids(page)[0], page.locator("select.reason").first

    page.keyboard.press("3")  # there is no third reason
    page.keyboard.press("2")
    expect_read(page, 1)
    assert (session.marks, session.reasons) == ({first: "irrelevant"}, {first: "No data"})
    page.keyboard.press("k")
    menu.select_option("Mice")
    expect_read(page, 1)
    assert session.reasons == {first: "Mice"}
    page.keyboard.press("u")
    expect(menu).to_have_value("No data")
    page.keyboard.press("r")
    expect(menu).to_have_value("")
    expect_read(page, 1)
    assert (session.marks, session.reasons) == ({first: "relevant"}, {})
