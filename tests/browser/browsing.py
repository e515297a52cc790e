"""Find things in a page, and wait for it, as the browser tests do."""

import json

from playwright.sync_api import expect


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def link(scope, name):
    return scope.get_by_role("link", name=name, exact=True)


def ids(page):
    return [json.loads(hit.get_attribute("data-id")) for hit in page.locator(".hit").all()]


def expect_read(page, count):
    expect(page.locator("[data-count=marked]")).to_have_text(str(count))
    expect(page.locator(".saving")).to_have_count(0)
    page.wait_for_load_state()  # or a key could come before the page's scripts


def expect_round(page, number):
    expect(page.locator("h1")).to_have_text(f"Round {number}")
    page.wait_for_load_state()
