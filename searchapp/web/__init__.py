"""The pages and the JSON API. Each view parses a request, calls the collection and renders."""

from searchapp.web.app import create_app

__all__ = ["create_app"]
