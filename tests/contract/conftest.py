"""Every test here runs on both back ends."""

import pytest


@pytest.fixture(scope="module", params=["local", "opensearch"])
def back_end(request):
    return request.param


@pytest.fixture
def collection(opener, back_end):
    return opener(back_end)
