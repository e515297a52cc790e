import csv
import io
import json
from dataclasses import asdict
from urllib.parse import quote

import pytest

ODD_IDS = ["a/b/c", "/lead", "trail/", "a//b", "with space", "why?x=1", "#7", "文档／一", "50%25", "a\nb"]


def test_a_search_is_the_python_page(client, sample):
    answer = client.get("/api/search?q=苹果&limit=3&category=Food 饮食").json
    assert answer == json.loads(json.dumps(asdict(sample.search("苹果", 3, "Food 饮食"))))
    assert len(answer["hits"]) == 3


def test_the_loop(client):
    started = client.post("/api/sessions", json={"query": "jaguar"})
    assert started.status_code == 201
    address = f"/api/sessions/{started.json['id']}"
    first = client.post(f"{address}/rounds", json={"limit": 5}).json["hits"][0]["id"]
    assert client.put(f"{address}/marks/{first}", json={"mark": "relevant"}).status_code == 200
    second = client.post(f"{address}/rounds").json
    assert (second["round"], len(second["hits"])) == (2, 10)
    assert first not in [hit["id"] for hit in second["hits"]]
    assert client.post(f"{address}/rounds", json={"after": 1}).json == second
    assert client.get(f"{address}/rounds/2").json == second
    shown = client.get(address).json
    assert (shown["query"], shown["marks"]) == ("jaguar", {first: "relevant"})
    assert shown["clusters"][0]["members"] == [first]
    assert client.post(f"{address}/undo").json == {"undone": [first]}


def test_ids_may_hold_any_character(client, sample):
    sample.add({"id": id_, "text": "odd"} for id_ in ODD_IDS)
    session = sample.start_session("odd")
    for id_ in ODD_IDS:
        for escaped in (quote(id_, safe=""), quote(id_)):
            assert client.get(f"/api/documents/{escaped}").json["id"] == id_
            client.put(f"/api/sessions/{session.id}/marks/{escaped}", json={"mark": "skip"})
        assert client.get("/document", query_string={"id": id_, "session": session.id}).status_code == 200
    assert list(session.marks) == ODD_IDS


@pytest.mark.parametrize(
    ("method", "path", "body", "status"),
    [
        ("GET", "/api/search?limit=ten", "", 400),
        ("GET", "/api/search?limit=-1", "", 400),
        ("GET", "/api/search?sort=colour", "", 400),
        ("GET", "/api/nothing", "", 404),
        ("GET", "/api/sessions/none", "", 404),
        ("GET", "/api/sessions/S/rounds/99", "", 404),
        ("GET", "/api/sessions/S/report?target=most", "", 400),
        ("GET", "/api/sessions/S/export?format=exe", "", 400),
        ("PUT", "/api/search", "", 405),
        ("POST", "/api/sessions", "{not json", 400),
        ("POST", "/api/sessions", "[1]", 400),
        pytest.param("POST", "/api/sessions", "[" * 100_000, 400, id="nested"),
        pytest.param("POST", "/api/sessions", " " * 10_000_001, 413, id="huge"),
        ("POST", "/api/sessions", "{}", 400),
        ("POST", "/api/sessions", '{"query": 5}', 400),
        ("POST", "/api/sessions", '{"query": "a", "relevant": "s001"}', 400),
        ("POST", "/api/sessions", '{"query": "a", "filters": {"colour": ["red"]}}', 400),
        ("POST", "/api/sessions", '{"query": "apple \\ud800"}', 400),
        ("POST", "/api/sessions/S/rounds", '{"limit": "10"}', 400),
        ("POST", "/api/sessions/S/samples", '{"size": 0}', 400),
        ("PUT", "/api/sessions/S/marks/s002", '{"mark": "great"}', 400),
        ("PUT", "/api/sessions/S/marks/s002", "{}", 400),
        ("PUT", "/api/sessions/S/marks/none", '{"mark": "relevant"}', 404),
        ("PATCH", "/api/sessions/S/marks", '{"marks": {"s002": "relevant", "none": "relevant"}}', 404),
        ("PATCH", "/api/sessions/S/marks", '{"marks": ["s002"]}', 400),
        ("PATCH", "/api/sessions/S/clusters/none", '{"muted": true}', 404),
        ("PATCH", "/api/sessions/S/clusters/none", '{"muted": "no"}', 400),
    ],
)
def test_a_bad_request_is_explained_and_changes_nothing(client, sample, method, path, body, status):
    session = sample.start_session("apple")
    before = session.state.length
    answer = client.open(path.replace("/S/", f"/{session.id}/"), method=method, data=body)
    assert (answer.status_code, list(answer.json)) == (status, ["error"])
    assert (session.state.length, len(sample.sessions())) == (before, 1)


def test_steering(client, session):
    address = f"/api/sessions/{session.id}"
    first, second = (cluster.id for cluster in session.clusters[:2])

    def steer(**changes):
        clusters = client.patch(f"{address}/clusters/{first}", json=changes).json["clusters"]
        return next(cluster for cluster in clusters if cluster["id"] == first)

    assert steer(label="Mine")["label"] == "Mine"
    assert steer(muted=True, boosted=False)["muted"]
    assert [steer(boosted=True)[name] for name in ("muted", "boosted")] == [False, True]
    assert steer(focused=True)["focused"]
    client.post(f"{address}/merges", json={"clusters": [first, second]})
    assert any({first, second} <= set(cluster.members) for cluster in session.clusters)

    marks = session.marks
    assert client.post(f"{address}/queries", json={"query": "sleep"}).json["queries"] == ["苹果", "sleep"]
    assert client.post(f"{address}/queries", json={"query": "NOT nap"}).json["narrowing"] == {
        "NOT nap": False
    }
    assert client.patch(f"{address}/queries", json={"query": "NOT nap"}).json["narrowing"] == {
        "NOT nap": True
    }
    assert client.patch(f"{address}/queries", json={"query": "never added"}).status_code == 404
    assert client.delete(f"{address}/queries", json={"query": "苹果"}).json["marks"] == marks
    assert client.put(f"{address}/struck-words/手机").json["struck_words"] == ["手机"]
    assert client.delete(f"{address}/struck-words/手机").json["struck_words"] == []


def test_an_earlier_session_is_offered_and_used_only_if_accepted(client, session):
    [offer] = client.get("/api/sessions?like=苹果").json["sessions"]
    assert client.post("/api/sessions", json={"query": "苹果"}).json["clusters"] == []
    assert client.post("/api/sessions", json={"query": "苹果", "like": offer["id"]}).json["clusters"]


def test_export_and_report(client, session, sample):
    session.rename('苹果 "a"/b')
    answer = client.get(f"/api/sessions/{session.id}/export?format=csv")
    assert quote("苹果-a-b.csv") in answer.headers["Content-Disposition"]
    rows = list(csv.DictReader(io.StringIO(answer.data.decode("utf-8-sig"))))
    assert (len(rows), sum(bool(row["mark"]) for row in rows)) == (len(sample), 20)
    report = client.get(f"/api/sessions/{session.id}/report?target=0.9").json
    assert (report["prisma"]["screened"], report["stopping"]["target"]) == (20, 0.9)


def test_a_session_keeps_its_aim_and_a_request_may_ask_for_another(client, sample):
    address = f"/api/sessions/{sample.start_session('jaguar').id}/stopping"
    assert client.patch(address, json={"target": 0.8}).json["target"] == 0.8
    stopping = client.get(f"{address}?strict=true").json
    assert (stopping["target"], stopping["strict"], len(stopping["forecast"])) == (0.8, True, 2)
    assert not client.get(address).json["strict"]
    assert client.get(f"{address}?strict=1").status_code == 400
    assert client.patch(address, json={"confidence": None}).status_code == 400
