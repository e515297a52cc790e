import os
import shutil
from contextlib import ExitStack, closing

import pytest

from searchapp import Collection, consent
from searchapp.opensearch import address
from searchapp.opensearch.client import Client
from searchapp.sample import sample_documents


@pytest.fixture(scope="session", autouse=True)
def _own_configuration(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(consent.CONFIG, str(tmp_path_factory.mktemp("configuration")))
        for name in (address.USER, address.PASSWORD, address.CERTIFICATES):
            patch.delenv(name, raising=False)
        yield


@pytest.fixture
def collection(tmp_path):
    """An empty collection."""
    with Collection.open(tmp_path / "index", create=True) as opened:
        yield opened


@pytest.fixture(scope="session")
def sample_folder(tmp_path_factory):
    """The bundled sample, indexed once. Copy it before changing it."""
    folder = tmp_path_factory.mktemp("sample")
    with Collection.open(folder, create=True) as opened:
        opened.add(sample_documents())
    return folder


@pytest.fixture
def sample(sample_folder, tmp_path):
    """A collection of the bundled sample that a test may change."""
    with Collection.open(shutil.copytree(sample_folder, tmp_path / "sample")) as opened:
        yield opened


@pytest.fixture
def session(sample):
    """Two rounds on both senses of 苹果, and a third waiting."""
    session = sample.start_session("苹果")
    for _ in range(2):
        for hit in session.next_round().hits:
            session.mark(hit.id, "relevant" if "苹果" in hit.snippet + hit.title else "irrelevant")
    session.next_round()
    return session


@pytest.fixture(scope="session")
def node():
    """The URL of an OpenSearch node, such as `.ci/opensearch` starts. What tests make there is removed."""
    if not (url := os.environ.get("SEARCHAPP_TEST_OPENSEARCH")):
        reason = "These tests need an OpenSearch node in $SEARCHAPP_TEST_OPENSEARCH."
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    made, new = [], address.Address.new
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(address.Address, "new", lambda *args: made.append(new(*args)) or made[-1])
        yield url
    with closing(Client(new(url, 1))) as client:
        for place in made:
            client.request("DELETE", f"{place.name}-*")


@pytest.fixture(scope="session")
def opener(request, tmp_path_factory):
    """Opens a new collection on a back end. One on OpenSearch has two shards."""
    with ExitStack() as stack:

        def open_new(back_end, url=None):
            options = {}
            if back_end == "opensearch":
                options = {"opensearch": url or request.getfixturevalue("node"), "shards": 2}
            return stack.enter_context(Collection.open(tmp_path_factory.mktemp("c"), create=True, **options))

        yield open_new
