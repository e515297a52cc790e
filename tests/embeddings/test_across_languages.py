"""With the real models."""

import numpy as np
import pytest
from click.testing import CliRunner

from searchapp import Collection
from searchapp.cli import main
from searchapp.embeddings.encoder import ENGLISH_MODEL, MULTILINGUAL_MODEL
from searchapp.text.folding import HAN_RUN
from searchapp.web import create_app

DIRECTIONS = [("en", "zh"), ("zh", "en")]


def two_pages(collection, examples, wanted):
    """The user marks only what they can read."""
    session, shown = collection.start_session(relevant=examples), set()
    for _ in range(2):
        for hit in session.next_round(10).hits:
            session.mark(hit.id, "relevant" if hit.id in wanted else "skip")
            shown.add(hit.id)
    return shown


@pytest.mark.parametrize("subject", ["sleep", "running"])
@pytest.mark.parametrize(("marked", "other"), DIRECTIONS)
def test_three_marks_bring_the_other_language(subject, marked, other, bilingual, subjects):
    own, wanted = subjects[subject][marked], set(subjects[subject][other])
    assert len(two_pages(bilingual, own[:3], own) & wanted) >= len(wanted) - 1
    bilingual.semantic.stop_using()
    assert len(two_pages(bilingual, own[:3], own) & wanted) <= len(wanted) / 3


@pytest.mark.parametrize(
    ("query", "subject", "language"),
    [("marathon training", "running", "zh"), ("失眠和睡眠", "sleep", "en")],
)
def test_a_query_finds_the_other_language_and_says_how(query, subject, language, bilingual, subjects):
    hits, wanted = bilingual.search(query, 20).hits, subjects[subject][language]
    transfer_scores = [hit for hit in hits if hit.id in wanted]
    assert len(transfer_scores) >= len(wanted) / 2
    assert all(hit.by_meaning for hit in transfer_scores)
    assert not any(hit.by_meaning for hit in hits if hit.highlights or hit.title_highlights)
    bilingual.semantic.stop_using()
    assert not {hit.id for hit in bilingual.search(query, 20).hits} & set(wanted)


def test_the_page_and_the_terminal_say_matched_by_meaning(bilingual):
    client, arguments = create_app(bilingual).test_client(), ["--index", str(bilingual.folder)]
    assert "Matched by meaning" in client.get("/?q=marathon").text
    assert "Matched by meaning" not in client.get("/?q=").text
    assert "matched by meaning" in CliRunner().invoke(main, ["search", "marathon", *arguments]).stdout


def test_a_long_document_is_found_by_its_last_passage(bilingual):
    filler = "The committee approved the minutes and agreed on the date of its next meeting. " * 50
    ending = "The volcano erupted at dawn, and lava and ash poured from the crater over the villages. " * 4
    bilingual.add([{"id": "long", "text": filler + ending}])
    [hit] = bilingual.search("火山喷发的熔岩", 1).hits
    assert (hit.id, hit.by_meaning) == ("long", True)
    assert "volcano" in hit.snippet


@pytest.mark.parametrize("labelled_chinese", [False, True])
def test_labels_in_one_language_categorise_the_other(labelled_chinese, bilingual, documents):
    others = []
    for document in documents:
        if bool(HAN_RUN.search(document["text"])) == labelled_chinese:
            bilingual.set_label(document["id"], document["label"])
        else:
            others.append(document)

    def share_right():
        categories = {hit.id: hit.category for hit in bilingual.search(limit=1000).hits}
        return np.mean([categories[document["id"]] == document["label"] for document in others])

    bilingual.train()
    assert share_right() > 0.5
    with Collection.open(bilingual.folder) as reopened:
        text = "I cannot fall asleep after a night shift" if labelled_chinese else "上完夜班以后总是睡不着"
        sleep, empty = reopened.classify([text, ""])
    assert (sleep.label, sleep.abstained, empty.abstained) == ("Health 健康", False, True)
    bilingual.semantic.stop_using()
    bilingual.categories.catch_up()
    assert share_right() < 0.1


def test_an_english_collection_gets_the_english_model_until_it_gains_chinese(collection):
    collection.add([{"text": "Sleep strengthens memory."}, {"text": "Bread needs yeast."}, {"text": ""}])
    assert collection.embed().model == ENGLISH_MODEL
    chinese = [{"id": "zh", "text": "深睡眠帮助巩固记忆"}]
    collection.add(chinese)
    status = collection.semantic.status()
    assert (status.outgrown, status.waiting) == (True, 0)
    assert "深睡眠" in status.notes[0]
    assert "Use the multilingual model" in create_app(collection).test_client().get("/collection").text
    collection.delete(["zh"])
    assert collection.semantic.status().notes == []
    collection.add(chinese)
    assert collection.embed().model == MULTILINGUAL_MODEL
    assert collection.semantic.status().notes == []
