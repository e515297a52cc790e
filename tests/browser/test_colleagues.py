"""Marking from several tabs and browsers, and over a network that fails, in Chromium."""

import json
import os
import re
import shutil
from contextlib import contextmanager
from threading import Thread

import pytest
from playwright.sync_api import expect
from werkzeug.serving import make_server

from searchapp import Collection
from searchapp.web import create_app

from .browsing import button, expect_read, expect_round, ids


def hit(page, place=0):
    return page.locator(".hit").nth(place)


def write_note(page, text):
    button(hit(page), "Note").click()
    page.keyboard.type(text)
    page.keyboard.press("Escape")
    expect(page.locator(".saving")).to_have_count(0)


def lose_an_answer(page, pattern):
    """The server carries the next request out, and the page never hears of it."""
    page.route(pattern, lambda route: (route.fetch(), route.abort()), times=1)


@contextmanager
def serving(collection, port=0):
    server = make_server("127.0.0.1", port, create_app(collection), threaded=True)
    server.daemon_threads = False
    (thread := Thread(target=server.serve_forever, args=(0.02,))).start()
    try:
        yield server.port
    finally:
        server.shutdown()
        thread.join()


@pytest.fixture
def join(page, visit):
    """Opens what `page` shows in a second tab, or in a colleague's browser."""

    def open_beside(who):
        other = page.context.new_page() if who == "tab" else visit()
        other.goto(re.sub(r"^http://[^/]+", "", page.url))
        return other

    return open_beside


@pytest.mark.parametrize("who", ["tab", "colleague"])
@pytest.mark.parametrize("where", ["round", "random check"])
def test_the_rest_are_irrelevant_leaves_a_find_made_elsewhere(page, started, sample, join, who, where):
    if where == "random check":
        sample.review(started.id).draw_sample(10)
        page.goto(f"/sessions/{started.id}/sample")
    other = join(who)
    button(hit(other, 3), "Relevant").click()
    expect_read(other, 1)
    button(page, "The rest are irrelevant").click()
    expect_read(page, 10)
    expect(hit(page, 3)).to_have_attribute("data-mark", "relevant")
    expect(page.locator("#toast")).to_contain_text("marked elsewhere")
    page.keyboard.press("u")
    expect_read(page, 1)
    assert started.marks == {ids(page)[3]: "relevant"}


def test_notes_from_two_tabs_are_both_kept(page, started, join):
    other = join("tab")
    write_note(page, "small sample")
    write_note(other, "ask the author")
    expect(hit(other).locator(".note")).to_have_value("small sample\nask the author")
    expect(other.locator("#toast")).to_contain_text("Both texts are kept")
    write_note(page, ", of 12")
    assert started.notes == {ids(page)[0]: "ask the author\nsmall sample, of 12"}


def test_undo_does_not_take_back_a_colleagues_mark(page, started, join):
    colleague = join("colleague")
    with page.expect_response("**/marks"):
        page.keyboard.press("s")
    colleague.keyboard.press("r")
    expect_read(colleague, 1)
    page.keyboard.press("u")
    expect(page.locator("#toast")).to_contain_text("since then stands")
    expect(hit(page)).to_have_attribute("data-mark", "relevant")
    page.keyboard.press("u")
    expect(page.locator("#toast")).to_contain_text("nothing to undo")
    assert list(started.marks.values()) == ["relevant"]


def test_a_mark_that_already_shows_is_saved_all_the_same(page, started, join):
    button(hit(page), "Relevant").click()
    expect_read(page, 1)
    other = join("tab")
    button(hit(other), "Irrelevant").click()
    expect(other.locator("[data-count=relevant]")).to_have_text("0")
    with page.expect_response("**/marks"):
        button(hit(page), "Relevant").click()
    assert list(started.marks.values()) == ["relevant"]


def test_back_from_a_document_marks_the_one_that_was_opened(page, started):
    opened = ids(page)[6]
    page.keyboard.type("jjjjjjo")
    expect(page.locator(".document")).to_be_visible()
    page.go_back()
    expect(hit(page, 6)).to_be_in_viewport()
    page.keyboard.press("r")
    expect_read(page, 1)
    assert started.marks == {opened: "relevant"}


def test_a_note_before_any_mark_is_saved(page, sample):
    page.goto("/?q=")
    write_note(page, "read this first")
    page.reload()
    expect(hit(page).locator(".note")).to_have_value("read this first")
    assert [sample.session(s.id).notes for s in sample.sessions()] == [{ids(page)[0]: "read this first"}]


def test_back_from_the_first_round_stays_in_its_session(page, sample):
    page.goto("/?q=jaguar")
    button(page, "Start screening").click()
    expect_round(page, 1)
    page.keyboard.press("r")
    expect_read(page, 1)
    page.go_back()
    with page.expect_response("**/marks"):
        button(hit(page, 9), "Irrelevant").click()
    expect_read(page, 2)
    assert [(summary.marked, summary.relevant) for summary in sample.sessions()] == [(2, 1)]


def test_imported_marks_keep_their_own_values_and_can_be_undone(page, started, sample, tmp_path):
    def bring(name):
        page.get_by_label("File of marks").set_input_files(tmp_path / name)
        button(page, "Import marks").click()

    other = sample.start_session("apple", ["s002"], ["s001", "s003"])
    other.note("s002", "see table 2")
    with (tmp_path / "export.csv").open("wb") as file:
        sample.export_session(other.id, file, ".csv")
    (tmp_path / "known.txt").write_text("s001\n")
    page.get_by_role("link", name="Export & manage").click()
    page.get_by_label("know to be relevant").check()
    bring("known.txt")
    expect(page.locator("#marks-report")).to_contain_text("Imported: 1")
    expect(page.get_by_label("know to be relevant")).not_to_be_checked()
    page.get_by_label("know to be relevant").check()
    bring("export.csv")
    expect(page.locator("#marks-report")).to_contain_text("Here: Relevant. In the file: Irrelevant.")
    assert started.marks == {"s001": "relevant", "s002": "relevant", "s003": "irrelevant"}
    expect_read(page, 3)
    button(page, "Undo the import").click()
    expect_read(page, 1)
    assert (started.marks, started.notes) == ({"s001": "relevant"}, {})


def test_undo_takes_back_a_merge_and_keeps_the_name_and_the_boost(page, sample):
    examples = [sample.search(word).hits[0].id for word in ("engine", "insomnia")]
    session = sample.start_session(relevant=examples)
    session.next_round()
    page.goto(f"/sessions/{session.id}")
    page.keyboard.press("i")
    expect_read(page, 3)
    cluster, clusters = page.locator(f"#cluster-{examples[1]}"), page.locator(".cluster")
    cluster.locator("summary").click()
    cluster.get_by_label("Name of the cluster").fill("Rest")
    button(cluster, "Rename").click()
    expect(cluster.locator(".cluster-name")).to_have_text("Rest")
    button(cluster, "Boost").click()
    expect(cluster).to_contain_text("Boosted")
    cluster.get_by_label("Merge with").select_option(index=1)
    button(cluster, "Merge").click()
    expect(clusters.locator("summary")).to_have_text([re.compile(r"Rest[\s\S]*Boosted")])
    button(page, "Undo").click()
    expect(clusters).to_have_count(2)
    expect(cluster.locator("summary")).to_have_text(re.compile(r"Rest[\s\S]*Boosted"))
    expect(page.locator("#toast")).to_contain_text("clusters was undone")
    assert len(session.marks) == 3


def test_a_round_whose_results_were_deleted_gives_way_to_the_next(page, started, sample):
    sample.delete(ids(page))
    page.reload()
    expect_round(page, 2)
    assert len(ids(page)) == 10


def test_the_header_and_history_agree_after_a_marked_document_is_deleted(page, started):
    page.keyboard.type("rrko")
    button(page, "Delete this document").click()
    button(page, "Delete for good").click()
    page.get_by_role("link", name="History").click()
    expect(page.locator(".chip", has_text="All marks")).to_have_text("All marks 1")
    expect_read(page, 1)
    page.keyboard.press("i")
    expect(page.locator("#kinds .chip")).to_have_text(["All marks 1", "Irrelevant 1"])


def test_a_session_without_a_round_says_what_has_been_imported(page, sample):
    page.goto("/?q=jaguar")
    with page.expect_response("**/marks"):
        page.keyboard.press("r")
    sample.add([{"title": "A jaguar in the snow"}])
    page.reload()
    page.get_by_role("link", name="See what is new").click()
    expect(page.locator(".hit h2")).to_have_text(["A jaguar in the snow"])


def test_undo_after_a_reload_and_many_times_over(page, started):
    first = ids(page)
    page.keyboard.type("rin")
    expect_round(page, 2)
    page.keyboard.type("ri")
    expect_read(page, 4)
    page.reload()
    page.keyboard.press("u")
    expect_read(page, 3)
    expect(page.locator(".hit.current")).to_have_attribute("data-id", json.dumps(ids(page)[1]))
    held = []
    page.route("**/undo", lambda route: held.append(route), times=1)
    page.keyboard.type("uuuuuu")
    held[0].continue_()
    expect_round(page, 1)
    page.keyboard.press("h")
    expect_read(page, 1)
    assert (started.marks, started.queries) == ({first[0]: "highly_relevant"}, ["sleep"])


def test_an_answer_that_is_lost_repeats_nothing(page, sample):
    page.goto("/?q=sleep")
    for pattern in ("**/api/sessions", "**/undo"):
        lose_an_answer(page, pattern)
    page.keyboard.type("riuh")
    expect(page.locator(".unsaved-label:visible")).to_have_count(2)
    expect(page.locator(".saving")).to_have_count(0)
    [session] = (sample.session(summary.id) for summary in sample.sessions())
    assert session.marks == dict(zip(ids(page), ["relevant", "highly_relevant"], strict=False))


@pytest.mark.skipif(os.name == "nt", reason="Windows does not move an open file")
def test_a_replaced_database_refuses_marks_until_the_server_is_started_again(page, started, sample):
    with serving(sample) as port:
        page.goto(f"http://127.0.0.1:{port}/sessions/{started.id}")
        page.keyboard.press("r")
        expect_read(page, 1)
        sample._store.database.read("PRAGMA wal_checkpoint(TRUNCATE)")
        path = sample._store.database.path
        shutil.copy(path.rename(path.with_name("away")), path)
        page.keyboard.press("i")
        expect(page.locator("#toast")).to_contain_text("moved or replaced")
        expect(hit(page, 1).locator(".unsaved-label")).to_be_visible()
    sample.close()
    with Collection.open(sample.folder) as reopened:
        assert len(reopened.session(started.id).marks) == 1
        with serving(reopened, port):
            expect_read(page, 2)
            page.keyboard.type("uu")
            expect_read(page, 0)
