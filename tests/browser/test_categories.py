"""The Categories page, once a classifier has outlived its documents."""

import shutil
from urllib.parse import unquote

import pytest
from playwright.sync_api import expect

from searchapp.sample import sample_documents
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


def test_a_topic_becomes_a_category_whose_doubts_are_settled_by_keyboard(visit, collection):
    collection.add(document | {"label": None} for document in sample_documents())
    topic, page = collection.topics()[0], visit(empty=True)
    page.goto(f"/?topic={topic.id}")
    page.get_by_role("button", name="Make a category").click()
    page.locator("#topic-category").get_by_label("Category").fill("first")
    page.keyboard.press("Enter")
    expect(page.get_by_text(f"{topic.size} documents were labelled “first”.")).to_be_visible()

    card, answered = page.locator("#cards > :visible"), []
    for keys in ("y", "n", "s", "yu", "tsecond\n"):
        expect(card).to_contain_text("Is this “first”?", timeout=30_000)
        answered.append(unquote(card.get_attribute("data-id")))
        page.keyboard.type(keys)
    expect(page.locator(".sizes")).to_contain_text("second", timeout=30_000)
    expect(page.locator("[data-learning]")).to_have_count(0, timeout=30_000)
    assert answered[3] == answered[4]
    assert [collection.get(id_).label for id_ in answered[:4]] == ["first", None, None, "second"]
    assert collection.categories.report().documents == topic.size + 2
    listed = page.request.get("/api/classifier/least-certain?limit=1000").json()["documents"]
    assert {each["document"]["id"] for each in listed} & set(answered) == {answered[2]}

    page.get_by_role("button", name="Undo this labelling").click()
    expect(page.get_by_text("Cross-validated on 2")).to_be_visible(timeout=30_000)
