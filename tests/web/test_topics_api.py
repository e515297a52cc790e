from dataclasses import asdict


def test_topics_are_listed_renamed_filtered_by_and_screened(client, sample):
    assert client.get("/api/topics").json == {"topics": list(map(asdict, sample.topics()))}
    topic = sample.topics()[0]
    assert client.put(f"/api/topics/{topic.id}/label", json={"label": "Mine"}).json["label"] == "Mine"
    assert client.get(f"/api/topics/{topic.id}").json["label"] == "Mine"
    assert client.get(f"/api/search?topic={topic.id}").json["total"] == topic.size
    session = client.post("/api/sessions", json={"topic": topic.id}).json
    assert (session["name"], session["filters"]) == ("Mine", {"topic": [topic.id]})
    assert client.post("/api/sessions", json={"topic": topic.id, "query": "owl"}).status_code == 400
    assert client.post("/api/sessions", json={"topic": "unknown"}).status_code == 404


def test_a_search_comes_in_groups(client):
    groups = client.get("/api/search/groups?q=jaguar&limit=2&offset=1").json["groups"]
    assert [[hit["id"] for hit in group["hits"]] for group in groups] == [g["members"][1:3] for g in groups]
    assert len(groups) == 2


def test_a_sessions_pages_show_a_topics_name_and_never_its_id(client, sample, read):
    topic = sample.rename_topic(sample.topics()[0].id, "Mine")
    session = sample.start_from_topic(topic.id)
    session.mark(session.next_round().hits[0].id, "relevant")
    session.mark(sample.topics()[1].typical, "relevant")
    for part in ("?round=1", "/report", "/manage"):
        text = read(client.get(f"/sessions/{session.id}{part}")).text()
        assert "Mine" in text
        assert not any(other.id in text for other in sample.topics())
