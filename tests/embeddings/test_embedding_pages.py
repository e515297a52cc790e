"""The page and the API."""

import threading

import pytest

from searchapp import consent
from searchapp.embeddings.encoder import Encoder
from searchapp.retrieval.local.semantic import Semantic
from searchapp.web import create_app


@pytest.fixture
def client(notes, model, monkeypatch):
    monkeypatch.setattr(Semantic, "default_model", lambda _: str(model))
    consent.give(str(model))  # a real default needs none
    return create_app(notes).test_client()


@pytest.fixture
def second_batch(monkeypatch):
    """A barrier at which the model waits twice, before its second batch."""
    barrier, encode, calls = threading.Barrier(2, timeout=60), Encoder.encode, []

    def held(self, texts):
        calls.append(texts)
        if len(calls) == 2:
            barrier.wait()
            barrier.wait()
        return encode(self, texts)

    monkeypatch.setattr(Encoder, "encode", held)
    return barrier


def finish(client, kind="embedding"):
    assert client.application.extensions["searchapp"].jobs.latest(kind).ended.wait(60)


def test_the_page_embeds_stops_resumes_and_switches_off(client, second_batch):
    assert "Embed the collection" in client.get("/collection").text
    address = client.post("/embedding").location
    second_batch.wait()
    assert client.post("/embedding").location == address
    for page in (client.get(address).text, client.get("/?q=cats").text):
        assert all(part in page for part in ("43%", " left<", ">Stop<"))
    client.post("/categories/training")
    finish(client, "training")  # other jobs do not wait for it
    client.post("/embedding/stop")
    second_batch.wait()
    finish(client)
    assert "Resume embedding" in client.get(address, follow_redirects=True).text
    client.post("/embedding")
    finish(client)
    assert "New documents are embedded" in client.get("/collection").text
    assert "Embed the collection" in client.post("/embedding/off", follow_redirects=True).text


def test_the_api_does_the_same(client, second_batch, model):
    assert client.post("/api/embedding").status_code == 202
    second_batch.wait()
    running = client.post("/api/embedding/stop").json["running"]
    assert (running["done"], running["total"], running["seconds_left"] > 0) == (64, 150, True)
    assert client.delete("/api/embedding").status_code == 503
    second_batch.wait()
    finish(client)
    assert client.get("/api/embedding").json["unfinished"] == str(model)
    client.post("/api/embedding")
    finish(client)
    status = client.get("/api/embedding").json
    assert [status[key] for key in ("model", "running", "problem", "notes")] == [str(model), None, None, []]
    assert client.delete("/api/embedding").json["model"] is None


def test_a_stopped_import_keeps_its_documents_and_says_what_waits(notes, model, client, request):
    notes.embed(model)
    second_batch = request.getfixturevalue("second_batch")
    path = model.with_name("more.csv")
    path.write_text("id,title\n" + "".join(f"p{n},parrot {n}\n" for n in range(150)))
    address = client.post("/imports", data={"files": (path.open("rb"), path.name)}).json["report"]
    second_batch.wait()
    client.post("/embedding/stop")
    second_batch.wait()
    finish(client, "import")
    report = client.get(address, follow_redirects=True).text
    assert all(part in report for part in ("Import report", "not yet embedded", "Resume embedding"))
    assert "searchapp embed" not in report
    assert len(notes) == 300


def test_a_request_cannot_name_a_model_of_its_own(client, model):
    answer = client.post("/api/embedding", json={"model": str(model)})
    assert (answer.status_code, "multilingual" in answer.json["error"]) == (400, True)


def test_a_failure_is_shown(client, model):
    (model / "model.safetensors").write_bytes(b"cut off")
    address = client.post("/embedding").location
    finish(client)
    assert "Cannot load the model" in client.get(address).text
    assert client.get("/api/embedding").json["problem"].startswith("Cannot load the model")
