"""From no labels to a classifier: a category in one step, and answers about the least certain."""

from dataclasses import replace

import pytest

from searchapp import NotFoundError, SearchAppError
from searchapp.sample import sample_documents
from searchapp.web import create_app

SPORT = {document["id"] for document in sample_documents() if document["label"].startswith("Sport")}


def filed(collection, label):
    return set(collection.matching_ids(filters={"category": [label]}))


def test_a_first_category_finds_more_is_corrected_and_is_undone(collection):
    collection.add(document | {"label": None} for document in sample_documents())
    seeds, stranger = sorted(SPORT)[::2], min(set(collection.matching_ids()) - SPORT)
    made = collection.labellings.add("sport", seeds)
    found = filed(collection, "sport") - set(seeds)
    assert len(found & SPORT) > max(len(found), len(SPORT) - len(seeds)) / 2
    assert collection.categories.report().accuracy is None

    rejected = min(found)
    collection.categories.reject(rejected)
    assert rejected not in filed(collection, "sport")
    collection.train()
    assert rejected not in filed(collection, "sport")
    assert rejected not in [document.id for document, _ in collection.categories.least_certain(1000)]
    collection.categories.take_back(rejected)
    collection.train()
    assert rejected in filed(collection, "sport")

    collection.set_label(stranger, "sport")
    collection.categories.take_back(stranger)
    assert collection.labellings.undo(made.id) == made
    assert (filed(collection, "sport"), collection.categories.report()) == (set(), None)
    assert not any(document.label for document in collection.documents())
    with pytest.raises(NotFoundError):
        collection.labellings.undo(made.id)


def test_no_label_of_the_users_is_overwritten_before_or_after(collection):
    ids = ["file", "hand", "removed", "plain", "later", "later file", "copy"]
    collection.add(
        {"id": id_, "text": f"owl {id_}", "label": "mine" if id_ == "file" else None} for id_ in ids
    )
    collection.add([{"id": "twin", "text": "a heron", "label": "mine"}])
    collection.set_label("hand", "mine")
    collection.set_label("removed", None)
    client = create_app(collection).test_client()
    made = client.post("/api/labellings", json={"label": "owls", "query": "owl", "train": False}).json
    assert (made["labelled"], made["kept"]) == (4, 3)
    assert client.get("/api/labellings").json == {"labellings": [made]}

    collection.set_label("later", "owls")
    collection.add(
        [replace(collection.get("later file"), label="mine"), {"id": "plain", "text": "owl, edited"}]
    )
    collection.duplicates.join("copy", "twin")
    assert filed(collection, "owls") == {"plain", "later"}
    assert client.delete(f"/api/labellings/{made['id']}").json == made
    assert filed(collection, "owls") == {"later"}
    assert filed(collection, "mine") == {"file", "hand", "later file", "copy"}
    with pytest.raises(SearchAppError, match="decided"):
        collection.labellings.add("owls", ["hand"])
