from threading import Event

import pytest

from searchapp import StorageError
from searchapp.web import create_app
from searchapp.web.transfers import download


def test_a_long_download_begins_before_it_is_written_and_a_late_failure_breaks_it_off(collection):
    begun = Event()

    def write(output, _):
        output.write(b"x" * 1_000_000)
        assert begun.wait(60)
        raise StorageError("The node has gone.")

    with create_app(collection).test_request_context():
        blocks = download("owls", write).iter_encoded()
    assert next(blocks)
    begun.set()
    with pytest.raises(StorageError, match="has gone"):
        list(blocks)


def test_a_cancelled_download_stops_its_writer(collection):
    stopped = Event()

    def write(output, _):
        try:
            while True:
                output.write(b"x" * 1000)
        finally:
            stopped.set()

    with create_app(collection).test_request_context():
        download("owls", write).close()
    assert stopped.wait(60)
