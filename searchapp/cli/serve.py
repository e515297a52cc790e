"""`searchapp serve`, `demo` and `password`."""

import logging
import signal
import socket
from collections.abc import Sequence
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread

import click
from waitress import serve as serve_forever

from searchapp import Collection, SearchAppError
from searchapp.cli.options import CollectionCommand, progress_bar
from searchapp.sample import SAMPLE_QUERIES, sample_documents
from searchapp.web import create_app
from searchapp.web.auth import is_loopback
from searchapp.web.dispatch import Dispatcher
from searchapp.web.transfers import MAX_UPLOAD_BYTES

LOOPBACK = "127.0.0.1"
_THREADS = 24  # in a crowd, most of them only wait for a worker

_port_option = click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes any free port."
)


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:  # a name that cannot be encoded is a TypeError
        raise SearchAppError(
            "Cannot listen on %(host)s, port %(port)d: %(cause)s. Try another --port or --host.",
            host=host,
            port=port,
            cause=str(getattr(error, "strerror", error)).partition(" (")[0],
        ) from error


def _list_sessions(collection: Collection) -> None:
    with suppress(SearchAppError):  # the page that needs them will say what is wrong
        collection.sessions()


def _warm_up(collection: Collection) -> None:
    """Load the index, the segmenter, any model and the list of sessions before a page waits for them."""
    search = partial(collection.search, "词 word", limit=1)
    if (embedding := collection.embedding_status()) and embedding.model:
        Thread(target=search, name="model", daemon=True).start()  # too slow to hold the pages up for
    else:
        search()
    Thread(target=_list_sessions, args=[collection], name="sessions", daemon=True).start()


def _serve(collection: Collection, host: str, port: int, sample_queries: Sequence[str] = ()) -> None:
    """Until the process ends. The collection is left open, since a job may be using it to the last."""
    shared = not is_loopback(host)
    if shared and not collection.access().has_password:
        raise SearchAppError(
            "Serving on %(host)s lets other machines in, so it needs a password. Run `searchapp password`.",
            host=host,
        )
    app = Dispatcher(create_app(collection, shared=shared, sample_queries=sample_queries))
    with _listen(host, port) as listener, closing(app):
        _warm_up(collection)
        address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/"
        click.echo(f"Serving {len(collection)} documents at {address} (Ctrl-C stops it)")
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a short queue is no news
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # stop as tidily as on Ctrl-C
        serve_forever(
            app,
            sockets=[listener],
            threads=_THREADS,
            max_request_body_size=MAX_UPLOAD_BYTES,
            asyncore_use_poll=True,  # `select` fails once a thousand files are open
        )


@click.command(cls=CollectionCommand)
@click.option("--host", default=LOOPBACK, show_default=True, help="Any other needs `searchapp password`.")
@_port_option
def serve(host: str, port: int, folder: Path) -> None:
    """Search and mark in the browser. A folder with no collection gets an empty one."""
    _serve(Collection.open(folder, create=True), host, port)


@click.command()
@_port_option
@click.option("--index", expose_value=False, hidden=True)  # every command takes it; this one leaves it alone
def demo(port: int) -> None:
    """Serve a bundled sample from a temporary folder. Your own collection is not touched."""
    with (
        TemporaryDirectory(prefix="searchapp-demo-", ignore_cleanup_errors=True) as folder,
        Collection.open(folder, create=True) as collection,
    ):
        with progress_bar() as progress:
            collection.add(sample_documents(), progress=progress)
        _serve(collection, LOOPBACK, port, SAMPLE_QUERIES)


@click.command(cls=CollectionCommand)
@click.option("--remove", is_flag=True, help="Take the password away. The collection can then not be shared.")
def password(remove: bool, folder: Path) -> None:
    """Ask for a password, and print a new API token. Everyone must then sign in again."""
    with Collection.open(folder, create=not remove) as collection:
        access = collection.access()
        if remove:
            access.remove_password()
            click.echo("The password is removed.", err=True)
            return
        chosen = click.prompt("New password", hide_input=True, confirmation_prompt=True, err=True)
        token = access.set_password(chosen)
        click.echo("The password is set. This API token is shown only once:", err=True)
        click.echo(token)
