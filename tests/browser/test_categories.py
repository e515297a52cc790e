"""The Categories page, once a classifier has outlived its documents."""

import shutil

import pytest
from playwright.sync_api import expect

from searchapp.web import create_app

WORDS = {"birds": "owl heron nest", "baking": "yeast flour oven"}


@pytest.fixture
def labelled(collection, tmp_path):
    rows = "".join(f"{words} {n},{label}\n" for label, words in WORDS.items() for n in range(4))
    (tmp_path / "labelled.csv").write_text(f"title,category\n{rows}")
    collection.add_files(tmp_path / "labelled.csv")
    collection.add([{"id": "new", "text": "a heron and an owl"}])
    return collection


def test_a_classifier_whose_files_have_gone_is_said_to_be_so_and_cleared(visit, labelled):
    page = visit(empty=True)
    page.goto("/categories")
    notice, retrain = page.locator("#outdated"), page.get_by_role("button", name="Retrain")
    page.get_by_role("button", name="Train the classifier").click()
    expect(page.get_by_text("Cross-validated on 8")).to_be_visible()
    expect(notice).to_have_count(0)
    labelled.delete([next(labelled.documents()).id])
    page.reload()
    expect(notice).to_contain_text("1 of 8")
    retrain.click()
    expect(page.get_by_text("Cross-validated on 7")).to_be_visible()
    expect(notice).to_have_count(0)

    labelled.delete_source("labelled.csv")
    page.reload()
    expect(notice).to_contain_text("7 of 7")
    expect(notice).to_contain_text("No labelled document is left")
    expect(retrain).to_have_count(0)
    assert labelled.search("owl").hits[0].confidence
    page.get_by_role("button", name="Clear the classifier").click()
    page.get_by_role("button", name="Delete for good").click()
    expect(page.get_by_role("heading", name="No labels yet")).to_be_visible()
    expect(page.get_by_text("Accuracy")).to_have_count(0)
    assert labelled.search("owl").hits[0].confidence is None


def test_the_page_shows_nothing_of_a_classifier_that_it_finds_lost(labelled):
    labelled.train()
    labelled.delete_source("labelled.csv")
    shutil.rmtree(labelled.folder / "classifier")
    text = create_app(labelled).test_client().get("/categories").text
    assert ("No labels yet" in text, "Accuracy" in text, "birds" in text) == (True, False, False)
