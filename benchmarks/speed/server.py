"""A real `searchapp serve` on a free port of this machine, and a client for its API."""

import json
import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

LOOPBACK = "127.0.0.1"


def searchapp_of(python: str) -> list[str]:
    """The command that is installed for that interpreter, whatever the current folder holds."""
    return [python, "-P", "-m", "searchapp"]


SEARCHAPP = searchapp_of(sys.executable)


class Server(NamedTuple):
    pid: int
    port: int


@contextmanager
def serving(folder: Path, python: str = sys.executable) -> Iterator[Server]:
    """The server is killed at the end, so that it can save nothing that it had not saved already."""
    command = [*searchapp_of(python), "serve", "--host", LOOPBACK, "--port", "0", "--index", str(folder)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout
            if not (address := re.search(r":(\d+)/", process.stdout.readline())):
                sys.exit("The server did not start.")
            yield Server(process.pid, int(address[1]))
        finally:
            process.kill()


class Client:
    """One user's connection. A request that fails raises `HTTPException` or `OSError`."""

    def __init__(self, server: Server) -> None:
        self._connection = HTTPConnection(LOOPBACK, server.port, timeout=120)

    def search(self, query: str) -> Any:
        return self._ask("GET", f"search?q={quote(query)}")

    def start(self, query: str) -> str:
        return str(self._ask("POST", "sessions", {"query": query})["id"])

    def next_round(self, session: str) -> list[str]:
        return [hit["id"] for hit in self._ask("POST", f"sessions/{session}/rounds", {"limit": 10})["hits"]]

    def mark(self, session: str, document: str, mark: str) -> None:
        self._ask("PUT", f"sessions/{session}/marks/{quote(document, safe='')}", {"mark": mark})

    def clusters(self, session: str) -> Any:
        return self._ask("GET", f"sessions/{session}")["clusters"]

    def _ask(self, method: str, path: str, body: object = None) -> Any:
        try:
            self._connection.request(method, f"/api/{path}", None if body is None else json.dumps(body))
            reply = self._connection.getresponse()
            content = reply.read()
        except (HTTPException, OSError):
            self._connection.close()  # the next request opens it again
            raise
        if reply.status >= 300:
            raise HTTPException(f"{reply.status} {content[:200].decode(errors='replace').strip()}")
        return json.loads(content)
