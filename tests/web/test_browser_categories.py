"""The Categories page, once a classifier has outlived its documents."""

import shutil

import pytest
from playwright.sync_api import expect

from searchapp.web import create_app

WORDS = {"birds": "owl heron nest", "baking": "yeast flour oven"}
LABELLED = [{"id": f"{k}{n}", "text": f"{v} {n}", "label": k} for k, v in WORDS.items() for n in range(4)]


@pytest.fixture
def trained(collection):
    collection.add([*LABELLED, {"id": "new", "text": "a heron and an owl"}])
    collection.train(min_confidence=0)
    return collection


def test_a_classifier_whose_documents_have_gone_is_said_to_be_so_and_cleared(visit, trained):
    page = visit(empty=True)
    page.goto("/categories")
    notice, retrain = page.locator("#outdated"), page.get_by_role("button", name="Retrain")
    expect(notice).to_have_count(0)
    trained.delete(["birds0"])
    page.reload()
    expect(notice).to_contain_text("1 of 8")
    retrain.click()
    expect(page.get_by_text("Cross-validated on 7")).to_be_visible()
    expect(notice).to_have_count(0)

    trained.delete(document["id"] for document in LABELLED[1:])
    page.reload()
    expect(notice).to_contain_text("7 of 7")
    expect(notice).to_contain_text("No labelled document is left")
    expect(retrain).to_have_count(0)
    page.get_by_role("button", name="Clear the classifier").click()
    page.get_by_role("button", name="Delete for good").click()
    expect(page.get_by_role("heading", name="No labels yet")).to_be_visible()
    expect(page.get_by_text("Accuracy")).to_have_count(0)
    assert trained.search("owl").hits[0].confidence is None


def test_the_page_shows_nothing_of_a_classifier_that_it_finds_lost(trained):
    trained.delete(document["id"] for document in LABELLED)
    shutil.rmtree(trained.folder / "classifier")
    text = create_app(trained).test_client().get("/categories").text
    assert ("No labels yet" in text, "Accuracy" in text, "birds" in text) == (True, False, False)
