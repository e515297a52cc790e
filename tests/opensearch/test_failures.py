"""A server that is down, slow, partly lost, or not the one that it should be."""

import base64
import json
import socket
import ssl
import subprocess
import sys

import pytest
from click.testing import CliRunner

from searchapp import Collection, SearchAppError, consent
from searchapp.cli import main
from searchapp.errors import StorageError
from searchapp.importing import batches
from searchapp.opensearch import client
from searchapp.opensearch.index import index
from searchapp.opensearch.store import documents
from searchapp.web import create_app

DOCUMENTS = [{"id": f"d{n}", "text": f"sleep study number{n}"} for n in range(6)]


@pytest.fixture
def deaf():
    """A host and port of our own, at which nothing listens."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{reserved.getsockname()[1]}"


def is_bulk(request, index):
    return "_bulk" in request.path and index in request.path


def failing_from(nth, chosen):
    """An `answer` that hangs up on the nth chosen request, and on all that come after it."""
    seen = []

    def answer(request):
        seen.extend([request] if chosen(request) else [])
        return "hang up" if len(seen) >= nth else None

    return answer


def test_a_local_collection_never_imports_the_client(tmp_path, deaf):
    script = """if True:
        import sys, searchapp, searchapp.cli.files, searchapp.cli.upkeep, searchapp.web
        collection = searchapp.Collection.open(sys.argv[1], create=True)
        collection.add([{"text": "sleep"}])
        assert collection.start_session("sleep").next_round().hits and collection.status()
        assert not [name for name in sys.modules if "opensearch" in name]
        sys.modules["opensearchpy"] = None
        collection.move(sys.argv[1] + "/moved", sys.argv[2])"""
    result = subprocess.run(
        [sys.executable, "-c", script, tmp_path, f"http://{deaf}"], capture_output=True, text=True
    )
    assert result.stderr.endswith("needs searchapp's `opensearch` extra.\n")


@pytest.mark.parametrize(
    "url", ["https://me:hunter2@{}", "hunter2:{}", "http://{}hunter2", "http://{}?hunter2"]
)
def test_a_bad_address_is_refused_without_being_repeated(tmp_path, deaf, url):
    with pytest.raises(SearchAppError, match="address") as caught:
        Collection.open(tmp_path / "new", create=True, opensearch=url.format(deaf))
    assert "hunter2" not in str(caught.value)
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize("urls", ["", []])
def test_no_address_is_assumed(urls):
    with pytest.raises(SearchAppError, match="address"):
        client.Address.new(urls, 1)


def test_a_server_that_is_down_is_not_recorded(tmp_path, deaf):
    with pytest.raises(StorageError, match=f"{deaf} does not answer"):
        Collection.open(tmp_path, create=True, opensearch=f"http://{deaf}")
    with Collection.open(tmp_path) as collection:
        assert collection.opensearch == []


def test_a_password_does_not_cross_the_network_in_the_clear(monkeypatch):
    monkeypatch.setenv(client.USER, "me")
    with pytest.raises(SearchAppError, match="only over https"):
        client.Address(("http://node.invalid:9200",), "name", 1).security()  # connects to nothing


def test_tls_is_verified_and_credentials_are_sent_but_not_kept(relays, tmp_path, monkeypatch):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    command = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*command.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    (tls := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain(certificate, key)
    relay, folder = relays(tls), tmp_path / "index"
    monkeypatch.setenv(client.USER, "me")
    monkeypatch.setenv(client.PASSWORD, "hunter2")
    with pytest.raises(StorageError, match="No verified TLS"):
        Collection.open(folder, create=True, opensearch=relay.url)
    assert not relay.seen

    monkeypatch.setenv(client.CERTIFICATES, str(certificate))
    with Collection.open(folder, create=True, opensearch=relay.url) as collection:
        assert len(collection) == 0
        relay.answer = lambda _: (401, {})
        with pytest.raises(StorageError, match="refused access"):
            len(collection)
    token = base64.b64encode(b"me:hunter2")
    assert {request.headers["Authorization"] for request in relay.seen} == {f"Basic {token.decode()}"}
    kept = b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())
    assert b"hunter2" not in kept
    assert token not in kept


def test_no_mark_is_lost_while_opensearch_is_down(relayed, relay, tmp_path):
    relayed.add(DOCUMENTS)
    session = relayed.start_session("sleep")
    first, second, third = (hit.id for hit in session.next_round(3).hits)
    session.mark(first, "relevant")
    relay.answer = lambda _: "hang up"

    session.mark(second, "irrelevant")
    client = create_app(relayed).test_client()
    assert (
        client.put(f"/api/sessions/{session.id}/marks/{third}", json={"mark": "relevant"}).status_code == 200
    )
    for path in ("/?q=sleep", "/api/search?q=sleep"):
        answer = client.get(path)
        assert (answer.status_code, "does not answer" in answer.text) == (503, True)
    with pytest.raises(StorageError, match="does not answer"):
        session.next_round()
    result = CliRunner().invoke(main, ["backup", str(tmp_path / "backup"), "--index", str(relayed.folder)])
    assert f"own snapshots: the indexes {relayed.name}-*" in result.output

    relay.answer = lambda _: None
    with Collection.restore(tmp_path / "backup", tmp_path / "restored") as restored:
        assert restored.session(session.id).marks == {
            first: "relevant",
            second: "irrelevant",
            third: "relevant",
        }
    assert (session.next_round().total, session.rounds) == (3, 2)


def test_another_node_is_tried(opener, relays):
    first, second = relays(), relays()
    (collection := opener("opensearch", f"{first.url},{second.url}")).add(DOCUMENTS)
    first.answer = lambda _: "hang up"
    assert len(collection.start_session("sleep").next_round().hits) == len(DOCUMENTS)


def test_partial_results_are_never_shown(relayed, relay):
    relayed.add(DOCUMENTS)
    session = relayed.start_session("sleep")
    for trouble in ({"timed_out": True}, {"_shards": {"total": 2, "successful": 1, "failed": 0}}):
        relay.answer = lambda r, t=trouble: (200, r.forward()[1] | t) if "/_search" in r.path else None
        for ask in (relayed.search, relayed.__len__, session.next_round):
            with pytest.raises(StorageError, match="incomplete"):
                ask()
    assert all("allow_partial_search_results=false" in r.path for r in relay.seen if "/_search" in r.path)


def test_a_load_waits_out_429(relayed, relay, monkeypatch):
    monkeypatch.setattr(client, "FIRST_BACKOFF", 0.001)
    busy = {"status": 429, "error": {"type": "rejected_execution_exception", "reason": "queue full"}}
    sent = []

    def answer(request):
        """Refuses the whole request, and then its first item."""
        if not is_bulk(request, "-records"):
            return None
        sent.append(len(lines := request.body.splitlines(keepends=True)) // 2)
        if len(sent) != 2:
            return (429, busy) if len(sent) == 1 else None
        rest = request.forward(b"".join(lines[2:]))[1]
        return 200, rest | {"items": [{"index": busy}, *rest["items"]]}

    relay.answer = answer
    relayed.add(DOCUMENTS)
    assert (sent, relayed.search("sleep").total) == ([6, 6, 1], 6)
    relay.answer = lambda request: (429, busy) if is_bulk(request, "-records") else None
    with pytest.raises(StorageError, match=r"overloaded.*queue full"):
        relayed.add([{"text": "more"}])


def test_each_refused_item_is_reported_and_the_rest_are_stored(relayed, tmp_path, monkeypatch):
    monkeypatch.setattr(documents, "MAX_CHARACTERS", 50_000)
    with pytest.raises(SearchAppError, match=r"long \(A document on OpenSearch .*\); odd \(.*32766"):
        relayed.add(
            [
                {"id": "long", "text": "a " * 30_000},
                {"id": "odd", "text": "", "source": "x" * 40_000},
                *DOCUMENTS,
            ]
        )
    rows = [{"title": "Naps"}, {"title": "Long", "text": "a " * 30_000}, {"title": "Dreams"}]
    (path := tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    report = relayed.add_files(path)
    assert (report.added, report.rejected, [problem.line for problem in report.problems]) == (2, 1, [2])
    monkeypatch.undo()
    assert (relayed.add_files(path).added, relayed.search().total) == (1, 9)


@pytest.mark.parametrize("nth", [2, 3], ids=["storing", "grouping"])
def test_an_interrupted_import_resumes(relayed, relay, tmp_path, monkeypatch, nth):
    monkeypatch.setattr(batches, "_RECORDS", 2)
    titles = ["Sleep in the elderly", "Diesel in winter", "Naps at noon", "Sleep in the elderly", "Wings"]
    (path := tmp_path / "rows.csv").write_text(
        "title,abstract\n" + "".join(f"{t},About it.\n" for t in titles)
    )
    relay.answer = failing_from(nth, lambda request: is_bulk(request, "-records"))
    with pytest.raises(StorageError, match="does not answer"):
        relayed.add_files(path)
    relay.answer = lambda _: None
    report = relayed.add_files(path)
    assert (report.unchanged, len(relayed), relayed.search().total) == (2 * nth - 2, 5, 4)


def test_interrupted_indexing_resumes_at_its_batch(relayed, relay, monkeypatch):
    monkeypatch.setattr(index, "BATCH_DOCUMENTS", 2)
    monkeypatch.setattr(index, "in_parallel", lambda work, jobs: (work(*job) for job in jobs))
    relay.answer = failing_from(3, lambda request: is_bulk(request, "-search"))
    with pytest.raises(StorageError):
        relayed.add(DOCUMENTS)
    relay.answer, relay.seen = lambda _: None, []
    monkeypatch.setattr(index, "CATCH_UP", 5)
    assert "not indexed yet" in relayed.search("sleep").hints[0]
    relayed.add(DOCUMENTS)
    assert len([request for request in relay.seen if "_bulk" in request.path]) == 1
    assert relayed.search("sleep").total == 6


def test_a_request_that_lands_after_its_writer_gave_up_is_indexed(relayed, relay):
    relayed.add(DOCUMENTS)
    relay.answer = lambda request: "hang up" if "_bulk" in request.path else None
    with pytest.raises(StorageError):
        relayed.add(late := [{"id": "late", "text": "naps"}])
    delayed, relay.answer = relay.seen[-1], lambda _: None
    assert relayed.search("naps").total == 0
    delayed.forward()
    relayed.add(late)
    assert relayed.search("naps").total == 1


def test_a_lost_search_index_is_rebuilt(relayed):
    relayed.add(DOCUMENTS)
    relayed._store.client.request("DELETE", f"{relayed.name}-search-*")
    with pytest.raises(StorageError, match="rebuild"):
        relayed.search("sleep")
    relayed.rebuild()
    assert relayed.search("sleep").total == 6
    with pytest.raises(SearchAppError, match="pretrained"):
        relayed.embed()


def test_a_server_that_only_the_collection_names_gets_no_password(relays, tmp_path, monkeypatch):
    relay, folder = relays(), tmp_path / "index"
    with Collection.open(folder, create=True, opensearch=relay.url) as sent:
        sent.backup(tmp_path / "backup")
    monkeypatch.setenv(consent.CONFIG, str(tmp_path / "someone else"))
    monkeypatch.setenv(client.USER, "me")
    relay.seen.clear()
    for received in (Collection.open(folder), Collection.restore(tmp_path / "backup", tmp_path / "restored")):
        with received, pytest.raises(SearchAppError, match="have not sent your password"):
            len(received)
    assert not relay.seen

    named = CliRunner().invoke(main, ["index", "--opensearch", relay.url, "--index", str(folder)])
    assert named.exit_code == 0, named.output
    with Collection.open(folder) as received:
        assert len(received) == 0
    assert all(request.headers["Authorization"] for request in relay.seen)


def test_a_collection_cannot_name_other_indexes():
    with pytest.raises(SearchAppError, match="did not make"):
        client.Address.recorded({"urls": ["http://node.invalid:9200"], "name": "*", "shards": 1})


def test_a_linked_folder_loses_no_files_to_old_models(node, tmp_path):
    (thesis := tmp_path / "home" / "thesis.npz").parent.mkdir()
    thesis.write_text("mine")
    with Collection.open(tmp_path / "index", create=True, opensearch=node) as received:
        (received.folder / "derived").symlink_to(thesis.parent)
        received.add(DOCUMENTS)
        received.rebuild()
    assert (thesis.read_text(), len(list(thesis.parent.iterdir())) > 1) == ("mine", True)
