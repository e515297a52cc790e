"""What each reader's browser is shown before they compare, and the JSON calls for a second reading."""

import io
import re

import pytest

from searchapp.session import Criteria
from searchapp.web import create_app

SECRET = "Only I know this"
SIGNS = re.compile(
    rf'{SECRET}|13 relevant|>13</b>|"relevant":13|<article[^>]*data-mark="\w|"(ir)?relevant","'
)


@pytest.fixture
def app(sample):
    return create_app(sample)


def browser_of(app, name):
    client = app.test_client()
    client.set_cookie("actor", name)
    return client


@pytest.fixture
def pair(sample):
    """The first reader has made 17 marks in her browser, and 13 of them are finds."""
    first = sample.start_session("sleep").acting_as("first")
    ids = first.next_ids(17)
    first.mark_many(dict.fromkeys(ids[:13], "relevant"))
    first.mark_many(dict.fromkeys(ids[13:], "irrelevant"), reason=SECRET)
    first.note(ids[0], SECRET)
    return first, sample.second_reading(first.id, "Reader B")


def addresses_in(app, session, document):
    """Every page that takes a session."""
    rules = (
        rule.rule
        for rule in app.url_map.iter_rules()
        if "GET" in rule.methods and rule.arguments == {"session_id"}
    )
    own = [
        rule.replace("<session_id>", session.id) + f"?after={document}"
        for rule in rules
        if "/api/" not in rule
    ]
    return [*own, f"/?q=sleep&session={session.id}", f"/document?id={document}&session={session.id}"]


def test_no_page_shows_the_second_reader_anything_of_the_first(app, sample, pair):
    (first, second), client = pair, browser_of(app, "second")
    document, copy = next(iter(first.marks)), sample.copy_session(first.id)
    shared = [
        "/",
        "/sessions",
        "/?q=sleep",
        "/api/sessions",
        "/api/sessions?like=sleep",
        f"/sessions/{second.id}/comparison/{second.id}",
    ]
    for address in [*shared, *addresses_in(app, second, document)]:
        text = client.get(address, follow_redirects=True).text
        assert not SIGNS.search(text), address
    own = browser_of(app, "first").get(f"/sessions/{first.id}/history").text
    assert len({match[0][:5] for match in SIGNS.finditer(own)}) >= 3
    for address in addresses_in(app, first, document) + addresses_in(app, copy, document):
        assert client.get(address).location.startswith(f"/readings/{first.id}"), address
        assert client.get(address, headers={"HX-Request": "true"}).status_code == 403, address
    assert second.comparisons() == []


def test_a_browser_keeps_to_the_reading_that_it_has_marked_in_until_it_says_otherwise(app, pair, read):
    (first, second), client = pair, browser_of(app, "first")
    assert SECRET in client.get(f"/sessions/{first.id}/history").text
    asked = read(client.get(f"/sessions/{second.id}/history", follow_redirects=True))
    assert (asked.css_first("h1").text(), asked.css("#tally")) == ("Which reader are you?", [])
    answer = client.post(asked.css(".rows form")[1].attributes["action"])
    assert (answer.location, client.get(answer.location).status_code) == (
        f"/sessions/{second.id}/history",
        200,
    )
    assert client.get(f"/sessions/{first.id}/history").status_code == 303


def test_taking_in_the_other_readers_file_says_nothing_of_their_marks_and_can_be_undone(app, pair, read):
    (first, second), client = pair, browser_of(app, "first")
    table = "id,mark\ns001,relevant\ns002,relevant\ns003,irrelevant\nnone,relevant\n"
    within = f"/sessions/{first.id}/readers/{second.id}"
    page = read(
        client.post(
            f"{within}/marks", data={"files": (io.BytesIO(table.encode()), "b.csv")}, follow_redirects=True
        )
    )
    assert [notice.text() for notice in page.css(".flashed")] == [
        "The marks were imported.",
        "Marked records that could not be matched in this collection: 1.",
    ]
    assert len(second.marks) == 3
    client.post(f"{within}/undo")
    assert second.marks == {}


def test_a_page_replaces_no_resolution_that_it_has_not_shown(client, sample, pair, read):
    (first, second), work = pair, next(iter(pair[0].marks))
    second.mark(work, "irrelevant")
    comparison, address = sample.compare(first.id, second.id), f"/sessions/{first.id}/comparison/{second.id}"

    def form_of(page):
        return {
            field.attributes["name"]: field.attributes.get("value", "")
            for field in page.css(".deciding input")
        }

    stale = form_of(read(client.get(address)))
    comparison.resolve(work, "relevant")
    page = read(client.post(address, data=stale | {"mark": "irrelevant"}, follow_redirects=True))
    assert first.agreed_decisions()[work].mark == "relevant"
    client.post(address, data=form_of(page) | {"mark": "irrelevant"})
    assert first.agreed_decisions()[work].mark == "irrelevant"
    assert "Blind" in read(client.post(f"{address}/end", follow_redirects=True)).css_first(".reader").text()


def test_a_second_reading_over_http(client, sample):
    first = f"/api/sessions/{sample.start_session('sleep', ['s001', 's002'], ['s003']).id}"
    client.put(f"{first}/criteria", json={"text": "Sleep", "reasons": ["Mice"]})
    made = client.post(f"{first}/second-readings", json={"name": "B", "share": 1}).json
    assert (made["criteria"], made["reading"], made["blind"]) == (
        {"text": "Sleep", "reasons": ["Mice"]},
        "second",
        True,
    )
    second, comparison = f"/api/sessions/{made['id']}", f"{first}/comparisons/{made['id']}"
    client.put(f"{second}/marks/s001", json={"mark": "irrelevant", "reason": "Mice"})
    assert client.patch(f"{second}/marks", json={"marks": {"s003": "irrelevant"}, "reason": "Old"}).json[
        "reasons"
    ] == {"s003": "Old"}
    assert client.get(comparison).status_code == 404
    compared = client.put(comparison).json
    assert (compared["conflicts"], compared["only_first"], compared["table"]) == (
        ["s001"],
        ["s002"],
        [[0, 1], [0, 1]],
    )
    assert (
        client.patch(comparison, json={"id": "s001", "mark": "irrelevant", "reason": "Mice"}).json[
            "conflicts"
        ]
        == []
    )
    assert client.get(f"{first}/decisions").json["decisions"]["s001"]["reason"] == "Mice"
    assert client.delete(comparison).json["blind"]
    sent = {"files": (io.BytesIO(client.get(f"{second}/reading").data), "b.jsonl")}
    assert client.post("/api/readings", data=sent).json["name"] == "B"
    for share in (0, 2, "half", True):
        assert client.put(f"{second}/share", json={"share": share}).status_code == 400


def test_two_edits_of_the_criteria_are_both_kept(client, pair, read):
    first, second = pair
    first.set_criteria("Adults\nAny year", ["Mice", "Rats"])
    address = f"/sessions/{second.id}/criteria"
    fields = read(client.get(address)).css("form.sheet input")
    stale = {field.attributes["name"]: field.attributes["value"].replace("\n", "\r\n") for field in fields}
    first.set_criteria("Adults over 60\nAny year", ["Mice", "Rats", "Flies"])
    edit = {"text": "Adults\r\nSince 2000", "reasons": "Mice\r\nNo data"}
    assert "meanwhile" in client.post(address, data=stale | edit, follow_redirects=True).text
    assert (
        first.criteria
        == second.criteria
        == Criteria("Adults over 60\nSince 2000", ["Mice", "Flies", "No data"])
    )


def test_a_change_of_criteria_reaches_the_next_stage_which_keeps_its_own_reasons(sample, pair):
    first, second = pair
    first.set_criteria("Adults", ["Mice"])
    (stage := sample.next_stage(first.id)).set_criteria("Adults", ["Mice", "No control"])
    second.set_criteria("Adults over 60", ["Mice", "Young"])
    assert stage.criteria == Criteria("Adults over 60", ["Mice", "No control", "Young"])
    assert first.criteria.reasons == ["Mice", "Young"]


@pytest.mark.parametrize("begun_alone", [False, True])
def test_both_readers_go_on_to_full_texts_of_their_own(app, sample, pair, read, begun_alone):
    (first, second), work = pair, next(iter(pair[0].marks))
    hers, his = browser_of(app, "first"), browser_of(app, "second")
    assert "not compared yet" in hers.get(f"/sessions/{first.id}/full-texts").text
    if begun_alone:
        sample.next_stage(first.id).acting_as("first").mark(work, "irrelevant", reason=SECRET)
    sample.compare(first.id, second.id)
    assert read(his.get(f"/sessions/{second.id}/full-texts")).css("[name=independently][checked]")
    own = his.post(f"/sessions/{second.id}/next-stage", data={"independently": "on"}).location
    stage = first.later_stage
    assert own == his.get(f"/sessions/{second.id}/full-texts").location
    assert own == "/sessions/{}/full-texts".format(*stage.readers.seconds)
    assert len((page := read(his.get(own))).css(".works li")) == 13
    assert SECRET not in page.html
    wanted = f"/sessions/{stage.id}/" if begun_alone else f"/readings/{stage.id}"
    assert hers.get(f"/sessions/{first.id}/full-texts").location.startswith(wanted)


def test_a_stage_gives_nothing_away_when_its_readers_screen_blind_again(app, sample, pair):
    (first, second), client = pair, browser_of(app, "second")
    second.acting_as("second").mark("s001", "relevant")
    comparison = sample.compare(first.id, second.id)
    own = client.post(f"/sessions/{second.id}/next-stage", data={"independently": "on"}).location
    sample.second_reading(first.id, "Reader C")
    assert client.get(own).status_code == 200
    comparison.hide()
    assert client.get(own).location.startswith(f"/readings/{first.id}")


@pytest.mark.parametrize(("share", "is_read_whole"), [(1, True), (None, False)])
def test_a_reading_is_added_like_any_file_and_says_what_is_left(client, sample, pair, share, is_read_whole):
    here = sample.second_reading(pair[0].id, "Reader C", share=share)
    sent = {"files": (io.BytesIO(client.get(f"/api/sessions/{here.id}/reading").data), "c.jsonl")}
    there = client.post("/imports", data=sent).json["report"]
    for address in (there, f"/sessions/{here.id}"):
        first_round = client.get(address, follow_redirects=True).text
        assert ('id="stopping"' in first_round) is not is_read_whole
        for page in (first_round, client.get(f"{address}/progress").text):
            assert ("Still to decide: 17 of 17." in page) is is_read_whole


def test_the_first_reader_is_told_when_a_partial_reading_has_fallen_behind(app, sample, pair):
    first, client = pair[0], browser_of(app, "first")
    sample.second_reading(first.id, "Reader C", share=1)
    assert "You have read more" not in client.get(f"/sessions/{first.id}/readers").text
    first.mark(first.next_ids(1)[0], "irrelevant")
    assert "You have read more" in client.get(f"/sessions/{first.id}/readers").text


def test_the_list_of_full_texts_shows_what_the_report_counts(client, sample, read):
    stage = sample.next_stage(sample.start_session("", ["s001", "s002"]).id)
    second = sample.second_reading(stage.id)
    stage.mark("s001", "relevant")
    second.mark_many({"s001": "irrelevant", "s002": "relevant"})
    address = f"/sessions/{stage.id}/full-texts"
    client.post(f"/readings/{stage.id}")
    assert read(client.get(address)).css(".remark") == []
    sample.compare(stage.id, second.id).resolve("s001", "irrelevant", reason="Mice")
    assert [each.text() for each in read(client.get(address)).css(".works .remark, .works .status")] == [
        "The readers have agreed to exclude it.",
        "Excluded · Mice",
        "The other reader has included it.",
        "No PDF yet",
    ]


def test_a_reading_is_not_called_finished_while_it_has_skips(client, sample, pair, read):
    second = sample.second_reading(pair[0].id, share=0.1)
    client.post(f"/readings/{second.id}")
    for mark, heading in [
        ("skip", "Only those that you skipped are left"),
        ("relevant", "Nothing is left to read"),
    ]:
        second.mark_many(dict.fromkeys(second.confined_to, mark))
        page = read(client.get(f"/sessions/{second.id}", follow_redirects=True))
        assert page.css_first(".empty h2").text() == heading
