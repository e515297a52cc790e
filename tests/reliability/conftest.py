import shutil

import pytest

from searchapp import Collection

from .victim import fill


@pytest.fixture(scope="session")
def small_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("small")
    with Collection.open(folder, create=True) as opened:
        fill(opened)
    return folder


@pytest.fixture
def small(small_folder, tmp_path):
    """Two dozen labelled documents and a classifier, quick to index again."""
    with Collection.open(shutil.copytree(small_folder, tmp_path / "small")) as opened:
        yield opened
