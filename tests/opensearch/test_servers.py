"""Servers that are older, busier or set up otherwise than the one that the tests use."""

import json
import ssl
import subprocess

import pytest

from searchapp import Collection, StorageError
from searchapp.opensearch import client

# A root and a node's certificate with no extensions for key usage, as in OpenSearch's manual.
RECIPE = """
req -new -x509 -newkey rsa:2048 -nodes -subj /CN=root -keyout root-key.pem -out root.pem
req -new -newkey rsa:2048 -nodes -subj /CN=node -keyout key.pem -out node.csr
x509 -req -in node.csr -CA root.pem -CAkey root-key.pem -CAcreateserial -extfile node.ext -out node.pem
"""


@pytest.fixture
def secured(relays, tmp_path, monkeypatch):
    """Starts a relay whose certificate is for this name, from an authority that the user has named."""

    def as_in_python_3_13(usual=ssl.create_default_context, **options):
        context = usual(**options)
        context.verify_flags |= ssl.VERIFY_X509_STRICT
        return context

    def start(name):
        (tmp_path / "node.ext").write_text(f"subjectAltName={name}")
        for command in RECIPE.strip().splitlines():
            subprocess.run(["openssl", *command.split()], cwd=tmp_path, check=True, capture_output=True)
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(tmp_path / "node.pem", tmp_path / "key.pem")
        return relays(tls)

    monkeypatch.setattr(ssl, "create_default_context", as_in_python_3_13)
    monkeypatch.setenv(client.CERTIFICATES, str(tmp_path / "root.pem"))
    return start


def test_an_authority_made_by_the_manual_is_trusted(secured, opener):
    assert len(opener("opensearch", secured("IP:127.0.0.1").url)) == 0


def test_its_certificate_for_another_host_is_refused_with_the_reason(secured, opener):
    with pytest.raises(StorageError, match=r"No verified TLS.*mismatch"):
        opener("opensearch", secured("DNS:node.invalid").url)


def test_an_old_server_is_named_before_anything_is_made(relay, tmp_path):
    relay.answer = lambda _: (200, {"version": {"number": "2.7.0"}})
    with pytest.raises(StorageError, match=r"needs OpenSearch 2\.8 .* has 2\.7\.0"):
        Collection.open(tmp_path, create=True, opensearch=relay.url)
    assert [request.method for request in relay.seen] == ["GET"]


def test_a_user_need_not_be_allowed_to_ask_for_the_version(relay, opener):
    relay.answer = lambda request: (403, {"error": "security_exception"}) if request.path == "/" else None
    assert len(opener("opensearch", relay.url)) == 0


def test_replicas_copy_documents_whatever_the_servers_default(relayed, relay):
    relayed.add([{"text": "sleep"}])
    made = [json.loads(request.body) for request in relay.seen if b'"mappings"' in request.body]
    assert {index["settings"].get("replication.type") for index in made} == {"DOCUMENT"}


def test_every_request_waits_out_429(relayed, relay, monkeypatch):
    monkeypatch.setattr(client, "FIRST_BACKOFF", 0.001)
    busy = 429, {"error": {"type": "circuit_breaking_exception", "reason": "too much data"}}
    relay.answer = lambda _: busy if len(relay.seen) % 2 else None
    relayed.add([{"id": "a", "text": "sleep"}])
    session = relayed.start_session("sleep")
    assert [hit.id for hit in session.next_round().hits] == ["a"]

    relay.answer, relay.seen = lambda _: busy, []
    session.mark("a", "relevant")
    assert len(relay.seen) < client.RETRIES  # a mark does not wait
    with pytest.raises(StorageError, match=r"overloaded.*too much data"):
        relayed.search("sleep")
