"""Other sites, strangers and colleagues."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from searchapp import accounts
from searchapp.accounts import MAX_ATTEMPTS
from searchapp.web import create_app

PASSWORD = "correct horse 电池"


@pytest.fixture
def token(sample):
    return sample.access().set_password(PASSWORD)


@pytest.fixture
def shared(sample, token):
    return create_app(sample, shared=True).test_client()


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://other.example"},
        {"Origin": "null"},
        {"Origin": "http://localhost:9999"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Host": "other.example"},
        {"Host": "127.0.0.1.other.example:8000", "Origin": "http://127.0.0.1.other.example:8000"},
    ],
)
def test_another_site_can_neither_write_nor_read(client, sample, headers):
    assert client.post("/api/sessions", json={"query": "a"}, headers=headers).status_code == 403
    assert client.post("/rounds", data={"q": "apple"}, headers=headers).status_code == 403
    assert client.get("/api/search?q=apple", headers=headers).status_code == 403
    refused = client.get("/?q=jaguar", headers=headers)
    assert (refused.status_code, "data-id" in refused.text, sample.sessions()) == (403, False, [])


@pytest.mark.parametrize("host", ["localhost", "127.0.0.1:8000", "[::1]:8000", "[::1]", "LOCALHOST:1"])
def test_scripts_the_page_itself_and_links_get_in(client, host):
    for headers in ({"Host": host}, {"Host": host, "Origin": f"http://{host}"}):
        assert client.post("/api/sessions", json={"query": "a"}, headers=headers).status_code == 201
    link = client.get(
        "/", headers={"Host": host, "Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
    )
    assert link.status_code == 200
    assert "default-src 'none'" in link.headers["Content-Security-Policy"]
    assert "unsafe" not in link.headers["Content-Security-Policy"]


def test_every_address_needs_the_password(shared, session):
    open_to_all = {"static", "auth.sign_in", "preferences.choose"}
    addresses = shared.application.url_map.bind("localhost")
    for rule in shared.application.url_map.iter_rules():
        values = dict.fromkeys(rule.arguments, 1) | {"session_id": session.id} | (rule.defaults or {})
        for method in rule.methods - {"HEAD", "OPTIONS"} if rule.endpoint not in open_to_all else ():
            answer = shared.open(addresses.build(rule.endpoint, values, method), method=method)
            assert answer.status_code == 401 or answer.location.startswith("/sign-in"), rule


def test_signing_in_and_out(shared, sample):
    form = shared.get("/?q=jaguar").location
    assert shared.post(form, data={"password": "wrong"}).status_code == 401
    assert shared.post(form, data={"password": PASSWORD}).location == "/?q=jaguar"
    assert shared.get("/api/status").status_code == 200
    for elsewhere in ("//other.example/a", "https://other.example/a", "/\\a"):
        assert shared.get("/sign-in", query_string={"next": elsewhere}).location == "/a"
    shared.post("/sign-out")
    assert shared.get("/api/status").status_code == 401


def test_signing_out_ends_that_sign_in_alone_and_for_good(shared):
    app = shared.application
    name, colleague, copy = app.config["SESSION_COOKIE_NAME"], app.test_client(), app.test_client()
    for person in (shared, colleague):
        person.post("/sign-in", data={"password": PASSWORD})
    copy.set_cookie(name, shared.get_cookie(name).value)
    assert copy.get("/api/status").status_code == 200
    shared.post("/sign-out")
    assert [person.get("/api/status").status_code for person in (copy, colleague)] == [401, 200]
    shared.post("/sign-in", data={"password": PASSWORD})
    assert [person.get("/api/status").status_code for person in (copy, shared)] == [401, 200]


def test_a_new_password_ends_old_sign_ins_and_tokens(shared, sample, token):
    bearer = {"Authorization": f"Bearer {token}", "Host": "desk.example:8000"}
    assert shared.get("/api/status", headers=bearer).status_code == 200
    assert shared.get("/api/status", headers={"Authorization": "Bearer wrong"}).status_code == 401
    shared.post("/sign-in", data={"password": PASSWORD})
    stored = str(sample._store.settings.get("access"))
    assert (token in stored, "horse" in stored) == (False, False)
    sample.access().set_password("another password")
    assert [shared.get("/api/status", headers=h).status_code for h in ({}, bearer)] == [401, 401]
    sample.access().remove_password()
    assert shared.get("/api/status").status_code == 401, "a shared server stays shut"


def test_attempts_are_limited(shared, monkeypatch):
    def attempt(password):
        return shared.post("/sign-in", data={"password": password}).status_code

    assert [attempt("guess") for _ in range(MAX_ATTEMPTS)] == [401] * MAX_ATTEMPTS
    assert attempt(PASSWORD) == 429
    later = time.monotonic() + accounts.LOCKOUT_SECONDS
    monkeypatch.setattr(time, "monotonic", lambda: later)
    assert attempt(PASSWORD) == 303


def test_two_people_marking_at_once_lose_nothing(client, sample):
    session, ids = sample.start_session("apple"), [document.id for document in sample.documents()][:60]

    def mark(own):
        person = client.application.test_client()
        for id_ in own:
            person.put(f"/api/sessions/{session.id}/marks/{id_}", json={"mark": "relevant"})

    with ThreadPoolExecutor(2) as people:
        list(people.map(mark, (ids[::2], ids[1::2])))
    assert set(session.marks) == set(ids)
