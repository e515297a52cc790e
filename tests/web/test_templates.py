"""A view gathers all that its page shows. A template calls into no collection, session or review."""

import io
import sys
from threading import Event

import pytest
from flask import before_render_template, render_template_string, template_rendered

from searchapp.web import create_app
from tests.formats.samples import pdf

LIVE = ("Collection.", "Browsing.", "Session.", "Review.", "Database.")
OWLS = "title,year,doi\nBarn owls hunt voles by ear,2019,10.1000/owls\n"


@pytest.fixture
def app(sample):
    return create_app(sample)


@pytest.fixture
def live_calls(app):
    """Those that are made while a template is being rendered."""
    calls = []

    def note(frame, event, _):
        is_ours = frame.f_globals.get("__name__", "").startswith("searchapp")  # Python has a `Collection` too
        if event == "call" and is_ours and frame.f_code.co_qualname.startswith(LIVE):
            calls.append(frame.f_code.co_qualname)

    with (
        before_render_template.connected_to(lambda *_, **__: sys.setprofile(note), app),
        template_rendered.connected_to(lambda *_, **__: sys.setprofile(None), app),
    ):
        yield calls
    sys.setprofile(None)


def test_a_template_that_asks_a_session_is_noticed(app, live_calls, session):
    with app.test_request_context():
        render_template_string("{{ current.rounds }}", current=session)
    assert "Session.rounds" in live_calls


def test_no_template_calls_into_anything_live(app, live_calls, sample, session, tmp_path):
    for name, table in {"a.csv": OWLS, "b.csv": OWLS, "odd.csv": "Alpha,Beta\nKestrels,hover\n"}.items():
        (tmp_path / name).write_text(table, "utf-8")
    report = sample.add_files(sorted(tmp_path.glob("*.csv")))
    [[owls, _]], marked = sample.duplicates.groups(), next(iter(session.marks))
    sample.review(session.id).draw_sample(3)
    client, within, imported = app.test_client(), f"/sessions/{session.id}", f"/imports/{report.id}"
    finish = Event()
    job = app.extensions["searchapp"].jobs.start("training", lambda _: finish.wait())
    client.post("/duplicates/decisions", data={"first": owls, "second": marked})
    addresses = f"""
        / /help /suggestions?q=sl /?q=sleep&session={session.id} /document?id={owls}&session={session.id}
        /sessions {within} {within}/history {within}/manage {within}/progress {within}/pictures
        {within}/stopping {within}/sample {within}/new {within}/report {within}/upcoming?after={marked}
        {within}/report?review=false
        /split?id={owls} /?q=jaguar&sort=group /facets /facets/values?name=category
        /categories/confirming /categories/confirming/cards
        /categories /collection /sources/delete?source=a.csv
        /categories/confirming /categories/confirming/cards
        {imported} {imported}/undo {imported}/remove-missing {imported}/columns?file={report.files[-1].key}
        {imported}/encoding?file={report.files[-1].key}
        /duplicates /duplicates/possible /duplicates/decisions /duplicates/missed?id={owls}
        /duplicates/pair?first={owls}&second={marked}
        /jobs/{job.id} /jobs/import-1-a /jobs/import-1-a/progress
    """
    for address in addresses.split():
        assert client.get(address, follow_redirects=True).status_code == 200, address
    finish.set()
    client.get("/nowhere")
    client.post("/document/label", data={"id": owls, "label": "Birds"}, headers={"HX-Request": "true"})
    client.post(f"{within}/marks", data={"files": (io.BytesIO(OWLS.encode()), "a.csv"), "all_relevant": ""})
    second = sample.second_reading(session.id, "Reader B")
    client.post(f"/readings/{session.id}")
    client.post(f"{within}/comparison", data={"other": second.id})
    for address in (
        f"/readings/{second.id}",
        f"{within}/criteria",
        f"{within}/readers",
        f"{within}/comparison/{second.id}",
    ):
        assert client.get(address).status_code == 200, address
    assert client.get(f"{within}/full-texts").status_code == 200
    staged = f"/sessions/{sample.next_stage(session.id).id}"
    client.post(f"{staged}/attachments", data={"files": (io.BytesIO(pdf("Owls")), "a.pdf"), "document": owls})
    for address in (f"{staged}/full-texts", f"{staged}/full-text?id={owls}"):
        assert client.get(address).status_code == 200, address
    sample.delete(document.id for document in sample.documents())
    client.get("/")
    sample.access().set_password("long enough")
    client.get("/sign-in")

    assert live_calls == []
    rendered = {name for _, name in app.jinja_env.cache}
    assert rendered == set(app.jinja_env.list_templates(["html"])), "visit the page of every template"
