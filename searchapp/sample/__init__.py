"""A small bundled collection of Chinese and English documents for trying out relevance feedback."""

import json
from importlib import resources
from typing import Any

SAMPLE_QUERIES = ("jaguar", "病毒", "苹果", "sleep")


def sample_documents() -> list[dict[str, Any]]:
    """Return the sample documents, each with an id, title, text, label and year."""
    with resources.files(__name__).joinpath("documents.jsonl").open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]
