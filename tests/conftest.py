import shutil

import pytest

from searchapp import Collection, consent
from searchapp.sample import sample_documents


@pytest.fixture(scope="session", autouse=True)
def _own_configuration(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(consent.CONFIG, str(tmp_path_factory.mktemp("configuration")))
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
