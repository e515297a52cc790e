"""What a category can be made of, and what the classifier then leaves out."""

import numpy as np
import pytest

from searchapp import SearchAppError
from searchapp.sample import sample_documents
from searchapp.web import create_app

TAUGHT = ("Sport 体育", "Finance 财经")


@pytest.fixture
def birds(collection):
    kinds = {"owl": "night nest feather", "heron": "river nest feather", "bread": "yeast flour oven"}
    collection.add(
        {"id": f"{k}{n}", "text": f"{k} {words} x{n}{k}"} for k, words in kinds.items() for n in range(6)
    )
    return collection


def labelled(collection):
    return {document.id: document.label for document in collection.documents() if document.label}


def test_a_search_gives_its_best_matches(birds):
    birds.category_from_search("Owls", "owl nest", limit=3)
    assert sorted(id_[:3] for id_ in labelled(birds)) == ["owl"] * 3
    assert birds.category_from_search(" owls", "owl").label == "Owls"


def test_a_session_gives_its_finds_and_keeps_out_what_it_rejected(birds):
    session = birds.start_session("owl", relevant=["owl0", "owl1", "owl2", "owl3"], irrelevant=["owl4"])
    made = birds.category_from_session("owls", session.id)
    assert sorted(labelled(birds)) == ["owl0", "owl1", "owl2", "owl3"]
    assert birds.work("owl4").predicted is None
    with pytest.raises(SearchAppError, match="decided"):
        birds.labellings.add("owls", ["owl4"])
    birds.labellings.undo(made.id)
    cluster = session.clusters[0]
    birds.category_from_session("owls", session, cluster.id, train=False)
    assert sorted(labelled(birds)) == sorted(cluster.members)
    birds.labellings.undo(birds.labellings.list()[0].id)
    assert birds.category_from_search("owls", "owl", train=False).labelled == 6


def test_taking_back_an_answer_does_not_bring_back_a_removed_label(birds):
    birds.category_from_search("owls", "owl", train=False)
    birds.set_label("owl0", None)
    birds.categories.reject("owl0")
    birds.categories.take_back("owl0")
    assert birds.get("owl0").label is None


@pytest.mark.parametrize(
    "body",
    [
        {"query": "owl"},
        {"label": " ", "query": "owl"},
        {"label": "uncategorised", "query": "owl"},
        {"label": "a"},
        {"label": "a", "filters": {"year": []}},
        {"label": "a", "query": "zebra"},
        {"label": "a", "query": "owl", "limit": -1},
        {"label": "a", "ids": ["owl0", "nobody"]},
        {"label": "a", "ids": "owl0"},
        {"label": "a", "session": "nothing"},
    ],
)
def test_a_bad_request_labels_nothing(body, birds):
    assert create_app(birds).test_client().post("/api/labellings", json=body).status_code in (400, 404)
    assert (labelled(birds), birds.labellings.list()) == ({}, [])


def test_other_subjects_are_left_out_when_they_arrive_after_training(collection):
    documents = sample_documents()
    own = [document for document in documents if document["label"] in TAUGHT]
    collection.add(document for n, document in enumerate(own) if n % 3)
    trained = collection.train().trained
    arrivals = own[::3] + [document for document in documents if document not in own]
    collection.add(document | {"label": None} for document in arrivals)
    assert collection.categories.report().trained > trained
    filed = np.array([collection.work(document["id"]).predicted is not None for document in arrivals])
    assert filed[: len(own[::3])].mean() >= 0.85
    assert filed[len(own[::3]) :].mean() <= 0.2


def test_a_categorys_name_counts_as_evidence(collection):
    texts = {"owl": ["owl nest", "night nest"], "heron": ["heron nest", "river nest", "fish nest"]}
    collection.add({"text": text, "label": label} for label, own in texts.items() for text in own)
    collection.train()
    assert [guess.label for guess in collection.classify(["owl river", "heron night"])] == ["owl", "heron"]


@pytest.mark.parametrize(("length", "warned"), [(6, True), (24, False)])
def test_the_report_says_when_other_subjects_are_hard_to_keep_out(length, warned, collection):
    random, words = np.random.default_rng(0), [f"w{n}x" for n in range(300)]
    subjects = random.dirichlet([0.5] * len(words), 12)
    collection.add(
        {
            "text": " ".join(random.choice(words, length, p=subjects[n % 12])),
            "label": "abcd"[n % 12] if n % 12 < 4 and n < 240 else None,
        }
        for n in range(480)
    )
    assert any("hard to tell" in note for note in collection.train().notes) == warned
    assert collection.train(min_confidence=0.99).notes == []


@pytest.mark.parametrize("labels", [1, 3])
def test_a_handful_of_labels_does_not_take_in_the_collection(labels, collection):
    random, words = np.random.default_rng(labels), [f"w{n}x" for n in range(3000)]
    subjects = random.dirichlet([0.2] * len(words), 10)
    collection.add(
        {
            "text": " ".join(random.choice(words, 30, p=subjects[n % 10])),
            "label": "first" if n % 10 == 0 and n < 10 * labels else None,
        }
        for n in range(600)
    )
    collection.train()
    assert len(collection.matching_ids(filters={"category": ["first"]})) <= 60
