import pytest
from selectolax.lexbor import LexborHTMLParser

from searchapp.web import create_app


@pytest.fixture
def client(sample):
    return create_app(sample).test_client()


@pytest.fixture
def read():
    """Parse a response that must have succeeded."""

    def parse(response):
        assert response.status_code == 200, response.text
        return LexborHTMLParser(response.text)

    return parse
