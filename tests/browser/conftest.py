import os
import shutil
import threading
from contextlib import ExitStack
from importlib.resources import files

import pytest
from werkzeug.serving import WSGIRequestHandler, make_server

from searchapp.sample import SAMPLE_QUERIES
from searchapp.web import create_app


@pytest.fixture(scope="session")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Browser tests need `chromium` on the PATH.")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


class QuietHandler(WSGIRequestHandler):
    def log(self, *_):
        pass


@pytest.fixture
def visit(browser, sample, collection):
    """A browser on the sample, or on nothing. A script error or a breach of the policy fails the test."""
    faults = []

    def open_page(*, empty=False, **options):
        app = create_app(collection if empty else sample, sample_queries=SAMPLE_QUERIES)
        server = make_server("127.0.0.1", 0, app, threaded=True, request_handler=QuietHandler)
        server.daemon_threads = False  # so that requests end before the collection closes
        (serving := threading.Thread(target=server.serve_forever, args=(0.02,))).start()
        stack.callback(serving.join)
        stack.callback(server.shutdown)
        context = browser.new_context(base_url=f"http://127.0.0.1:{server.port}", **options)
        stack.callback(context.close)
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on("response", lambda answer: answer.status == 500 and faults.append(answer.url))
        page.restart_server = lambda: setattr(server, "app", create_app(collection if empty else sample))
        return page

    with ExitStack() as stack:
        yield open_page
    assert not faults


@pytest.fixture
def page(visit):
    return visit()


@pytest.fixture
def started(page, sample):
    """A session on its first round, open in the page."""
    session = sample.start_session("sleep")
    session.next_round()
    page.goto(f"/sessions/{session.id}")
    return session


@pytest.fixture(scope="session")
def audit():
    """Check that the open page is accessible, and no wider than its window."""
    axe = (files("axe_playwright_python") / "axe.min.js").read_text("utf-8")

    def check(page):
        page.evaluate(axe)
        found = page.evaluate("axe.run({resultTypes: ['violations']})")["violations"]
        serious = [(v["id"], v["nodes"][0]["html"]) for v in found if v["impact"] in ("serious", "critical")]
        assert not serious, page.url
        assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"], page.url

    return check


@pytest.fixture
def upload():
    """Choose these files, given by name and content, on the collection's page, and wait for the report."""

    def send(page, files):
        page.goto("/collection")
        contents = {name: text.encode() if isinstance(text, str) else text for name, text in files.items()}
        chosen = [{"name": name, "mimeType": "text/plain", "buffer": data} for name, data in contents.items()]
        page.locator("[type=file]").set_input_files(chosen)
        page.wait_for_url("**/imports/*")

    return send
