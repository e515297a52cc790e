"""An import compares each record with few others, whatever they have in common."""

import json
from random import Random
from string import ascii_lowercase

import pytest

from searchapp.duplicates.pairs import CitationPair

TITLE = "Evening light and sleep onset in hospital shift workers"
STOCK = "The publisher supplies no summary of this item, which may be read in full on its site."
WORKS = 300
SHARED = {
    "nothing": {},
    "a title": {"title": TITLE},
    "a DOI": {"doi": "10.1000/supplement"},
    "an abstract": {"abstract": STOCK},
    "a page": {"volume": 1, "pages": "1"},
}


def records(works, shared):
    """Each work twice, as two databases write it."""
    draw = Random(0)
    for n in range(works):
        author, *title = ("".join(draw.choices(ascii_lowercase, k=9)) for _ in range(7))
        paper = {"title": " ".join(title), "year": 2011, "volume": 12, "pages": f"{10 * n + 1}-{10 * n + 9}"}
        yield paper | {"authors": f"{author}, Ngozi", "journal": "Sleep Notes"} | shared
        yield paper | {"authors": f"{author} N", "journal": "Slp Notes"} | shared


def add(collection, folder, rows):
    (path := folder / "records.jsonl").write_text("\n".join(map(json.dumps, rows)))
    collection.add_files([path])


@pytest.mark.parametrize("shared", SHARED.values(), ids=SHARED)
def test_a_crowd_takes_few_comparisons_and_hides_no_duplicate(shared, collection, tmp_path, monkeypatch):
    compared, weigh = [], CitationPair.__init__
    monkeypatch.setattr(CitationPair, "__init__", lambda *arguments: compared.append(weigh(*arguments)))
    add(collection, tmp_path, records(WORKS, shared))
    assert list(map(len, collection.duplicates.groups())) == [2] * WORKS
    assert len(compared) <= 3 * 2 * WORKS
    assert collection.duplicates.possible() == []


@pytest.mark.parametrize(("works", "queued"), [(2, 2), (40, 0)])
def test_a_bare_title_is_queued_with_the_few_works_that_it_fits(works, queued, collection, tmp_path):
    add(collection, tmp_path, [SHARED["a title"], *records(works, SHARED["a title"])])
    assert len(collection.duplicates.possible()) == queued
