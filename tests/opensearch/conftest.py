"""A relay in front of the OpenSearch node, through which a test can make trouble."""

import json
import threading
from contextlib import ExitStack, closing, contextmanager
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest

from searchapp.store.sqlite.database import OPENSEARCH


class Relay(BaseHTTPRequestHandler):
    """Passes a request on to the node, unless the server's `answer` gives a status and a body for it."""

    def relay(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = SimpleNamespace(method=self.command, path=self.path, headers=self.headers, body=body)
        request.forward = lambda body=body: self.forward(body)
        self.server.seen.append(request)
        if (answer := self.server.answer(request) or request.forward()) == "hang up":
            return
        self.send_response(answer[0])
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(answer[1]).encode())

    def forward(self, body):
        with closing(HTTPConnection(urlsplit(self.server.node).netloc)) as connection:
            connection.request(self.command, self.path, body, {"Content-Type": "application/json"})
            response = connection.getresponse()
            return response.status, json.load(response)

    do_GET = do_PUT = do_POST = do_DELETE = relay

    def log_message(self, *_):
        pass


@pytest.fixture
def relays(node):
    """Starts a server in front of the node, through which a test can make trouble."""

    @contextmanager
    def serving(tls):
        with ThreadingHTTPServer(("127.0.0.1", 0), Relay) as server:
            server.node, server.seen, server.answer = node, [], lambda request: None
            server.url = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
            if tls:
                server.socket = tls.wrap_socket(server.socket, server_side=True)
            threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
            yield server
            server.shutdown()

    with ExitStack() as stack:
        yield lambda tls=None: stack.enter_context(serving(tls))


@pytest.fixture
def relay(relays):
    return relays()


@pytest.fixture
def relayed(opener, relay):
    """A collection on OpenSearch that reaches it through `relay`."""
    collection = opener("opensearch", relay.url)
    collection.name = collection._store.settings.get(OPENSEARCH)["name"]
    return collection
