import shutil
import subprocess
import sys

import numpy as np
import pytest

from searchapp import Collection, SearchAppError
from searchapp.categories import TrainingSettings
from searchapp.categories.model import Categoriser
from searchapp.classifiers.settings import CLASSIFIERS, SELECTORS
from searchapp.errors import StorageError
from searchapp.sample import sample_documents

SPORT, FINANCE, COOKING = "球队在足球比赛中获胜", "银行股票上涨，投资者获利", "红烧肉的做法"


def categories(collection):
    return {hit.id: hit.category for hit in collection.search(limit=1000).hits}


def guesses(collection, *texts):
    return [guess.label for guess in collection.classify(texts)]


def run_python(folder, code):
    opening = f"import os, sys; from searchapp import Collection; c = Collection.open({str(folder)!r})\n"
    return subprocess.run([sys.executable, "-c", opening + code], check=False).returncode


def test_documents_are_categorised_at_training_and_as_they_arrive(labelled):
    labelled.add([{"id": "before", "text": SPORT}])
    labelled.train()
    labelled.add(
        [{"id": "after", "text": FINANCE}, {"id": "other", "text": COOKING}, {"id": "empty", "text": ""}]
    )
    assert labelled.search().facets["category"] == {"体育": 6, "财经": 6, "uncategorised": 2}
    assert [hit.id for hit in labelled.search("红烧肉", category="uncategorised").hits] == ["other"]
    assert labelled.get("before").label is None
    labelled.add([{"id": "before", "text": FINANCE}])
    assert categories(labelled)["before"] == "财经"


def test_other_subjects_are_mostly_left_uncategorised(collection):
    documents, taught = sample_documents(), ("Sport 体育", "Finance 财经")
    collection.add(document for document in documents if document["label"] in taught)
    collection.train()
    others = collection.classify(
        document["text"] for document in documents if document["label"] not in taught
    )
    assert np.mean([guess.abstained for guess in others]) > 0.75
    assert collection.classify([COOKING])[0].abstained


def test_a_given_label_beats_the_prediction_until_it_is_taken_away(labelled):
    labelled.add([{"id": "new", "text": SPORT}])
    labelled.train()
    labelled.set_label("new", "财经")
    assert categories(labelled)["new"] == "财经"
    labelled.set_label("new", None)
    labelled.set_label("体育0", None)
    assert categories(labelled)["new"] == categories(labelled)["体育0"] == "体育"


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_every_classifier_serves_the_facet_from_plain_arrays(classifier, labelled):
    labelled.add([{"id": "new", "text": SPORT}])
    labelled.train(classifier=classifier)
    trained = labelled.search("获胜", category="体育").hits
    with Collection.open(labelled.folder) as reopened:
        sport, finance, *strange = reopened.classify(
            [SPORT, FINANCE, COOKING, "", "the", "quantum chromodynamics"]
        )
    assert (sport.label, finance.label, sport.abstained, finance.abstained) == ("体育", "财经", False, False)
    assert [guess.abstained for guess in strange] == [True] * 4
    assert [hit.confidence for hit in trained if hit.id == "new"] == pytest.approx(
        [sport.confidence], abs=1e-4
    )
    assert all(
        np.load(path, allow_pickle=False).dtype != object for path in labelled.folder.glob("classifier/*/*")
    )


@pytest.mark.parametrize(
    ("classifier", "steps"),
    [
        ("linear", "linearsvm"),
        ("rbf", "kernelsvm"),
        ("dlmnnc", "latentspace lmnn densityvote"),
        ("cs-lmnn", "latentspace cosinelmnn pseudoneighbours"),
        ("pflmnn", "latentspace pflmnn majorityvote"),
    ],
)
def test_a_models_files_have_the_names_that_earlier_releases_stored(classifier, steps, labelled):
    labelled.train(classifier=classifier)
    names = {path.name.partition(".")[0] for path in labelled.folder.glob("classifier/*/*")}
    assert names == {
        *["keys", "words", "acquaintance", "calibration", "examples", "novelty", "tfidf"],
        *steps.split(),
    }


@pytest.mark.parametrize("selector", SELECTORS)
def test_every_selector_can_be_chosen(selector, labelled):
    labelled.train(selector=selector, features=60, aggregate="average")
    [keys] = labelled.folder.glob("classifier/*/keys.npy")
    assert len(np.load(keys)) == 60
    assert guesses(labelled, SPORT, FINANCE) == ["体育", "财经"]


def test_the_report_describes_each_category_and_is_kept(sample):
    assert sample.categories.report() is None
    report = sample.train()
    assert sample.categories.report() == report
    assert report.macro_f1 > 0.9
    assert {row.label: row.support for row in report.classes} == sample.search().facets["category"]
    confusion = np.array(report.confusion)
    assert [row.recall for row in report.classes] == pytest.approx(
        confusion.diagonal() / confusion.sum(axis=1)
    )
    assert [row.precision for row in report.classes] == pytest.approx(
        confusion.diagonal() / confusion.sum(axis=0)
    )
    for row in report.classes:
        written = " ".join(f"{d.title} {d.text}" for d in sample.documents() if d.label == row.label)
        assert len(row.words) == 10
        assert all(word in written for word in row.words)


def test_the_least_certain_come_first(labelled):
    labelled.add([{"id": "sure", "text": SPORT}, {"id": "unsure", "text": COOKING}])
    assert labelled.categories.least_certain(5) == []
    labelled.train()
    listed = [(document.id, guess.abstained) for document, guess in labelled.categories.least_certain(5)]
    assert listed == [("unsure", True), ("sure", False)]


def test_retraining_keeps_the_settings_and_replaces_the_predictions(labelled):
    labelled.add([{"id": "new", "text": "红烧肉加冰糖"}])
    labelled.train(classifier="rbf")
    assert categories(labelled)["new"] == "uncategorised"
    labelled.add({"text": f"红烧肉加冰糖{word}", "label": "美食"} for word in ("小火", "酱油", "收汁"))
    assert labelled.train().settings == TrainingSettings("rbf")
    assert categories(labelled)["new"] == "美食"
    assert len(list(labelled.folder.glob("classifier/*"))) == 1


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_one_document_in_each_category_is_enough(classifier, collection):
    collection.add([{"text": "football match", "label": "sport"}, {"text": "bank shares", "label": "money"}])
    report = collection.train(classifier=classifier)
    assert (report.macro_f1, report.classes[0].f1, report.folds) == (None, None, 0)
    assert "money, sport" in report.notes[0]
    assert collection.categories.report().notes[0].template == report.notes[0].template
    predictions = collection.classify(["football", "shares", "soup"])
    assert [guess.abstained or guess.label for guess in predictions] == ["sport", "money", True]


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_identical_texts_in_two_categories_leave_it_unsure(classifier, collection):
    collection.add({"id": n, "text": "the same words", "label": "ab"[n % 2]} for n in range(12))
    collection.train(classifier=classifier)
    assert collection.classify(["the same words"])[0].abstained


def test_a_category_of_one_is_learned_beside_the_others(labelled):
    labelled.add([{"text": "红烧肉要加冰糖和酱油", "label": "美食"}])
    assert [row.f1 is None for row in labelled.train().classes] == [False, False, True]
    assert guesses(labelled, "红烧肉加酱油", SPORT) == ["美食", "体育"]


def test_large_categories_are_sampled_past_the_limit(labelled, monkeypatch):
    monkeypatch.setattr(TrainingSettings, "max_documents", 8)
    report = labelled.train()
    assert [row.support for row in report.classes] == [4, 4]
    assert "8 of 10" in report.notes[0]


@pytest.mark.parametrize(
    ("documents", "cause"),
    [
        ([], "No document has a label"),
        ([("football", None)], "No document has a label"),
        ([("football", "sport"), ("tennis", "sport")], "second category"),
        ([("the", "a"), ("!", "b")], "no words"),
        ([("word", str(n)) for n in range(501)], "501 different labels"),
    ],
)
def test_labels_that_cannot_be_learned_get_a_reason(documents, cause, collection):
    collection.add({"id": n, "text": text, "label": label} for n, (text, label) in enumerate(documents))
    with pytest.raises(SearchAppError, match=cause):
        collection.train()
    with pytest.raises(SearchAppError, match="no classifier"):
        collection.classify(["football"])


@pytest.mark.parametrize(
    "settings",
    [
        {"classifier": "forest"},
        {"classifier": None},
        {"selector": ["ig"]},
        {"features": 0},
        {"features": 2.5},
        {"features": True},
        {"cost": float("nan")},
        {"neighbours": "3"},
        {"max_df": 2},
        {"min_df": 11},
    ],
)
def test_bad_settings_leave_the_model_as_it_was(settings, labelled):
    report = labelled.train()
    with pytest.raises(SearchAppError):
        labelled.train(**settings)
    assert labelled.categories.report() == report


def test_classify_takes_a_list_of_texts(labelled):
    labelled.train()
    assert labelled.classify([]) == []
    for wrong in (SPORT, None, [None]):
        with pytest.raises(SearchAppError):
            labelled.classify(wrong)


@pytest.mark.parametrize("damage", ["deleted", "overwritten"])
def test_a_lost_model_is_fitted_again(damage, labelled):
    labelled.train(classifier="knn")
    if damage == "deleted":
        shutil.rmtree(labelled.folder / "classifier")
    for path in labelled.folder.glob("classifier/*/*"):
        path.write_bytes(bytes(path.stat().st_size))
    labelled.add([{"id": "new", "text": SPORT}])
    assert categories(labelled)["new"] == "体育"
    assert labelled.categories.report().settings.classifier == "knn"


def test_a_lost_model_is_forgotten_once_the_labels_are_gone(labelled):
    labelled.add([{"id": "new", "text": SPORT}])
    labelled.train()
    labelled.delete(f"体育{n}" for n in range(5))
    shutil.rmtree(labelled.folder / "classifier")
    labelled.rebuild()
    assert labelled.categories.report() is None
    assert categories(labelled)["new"] == "uncategorised"


def test_a_model_of_another_version_is_fitted_again_with_its_settings(labelled, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("searchapp.categories.categories.MODEL_VERSION", 1)
        earlier = labelled.train(classifier="knn")
    labelled.add([{"id": "new", "text": SPORT}])
    assert categories(labelled)["new"] == "体育"
    report = labelled.categories.report()
    assert report.trained > earlier.trained
    assert (report.settings, report.classes) == (earlier.settings, earlier.classes)


def test_a_new_dictionary_fits_the_model_again(labelled):
    trained = labelled.train().trained
    labelled.configure(dictionary=["射门得分"])
    assert labelled.categories.report().trained > trained


def test_a_restored_collection_goes_on_categorising(labelled, tmp_path):
    labelled.train()
    labelled.backup(tmp_path / "backup")
    with Collection.restore(tmp_path / "backup", tmp_path / "restored") as restored:
        restored.add([{"id": "new", "text": FINANCE}])
        assert categories(restored)["new"] == "财经"


def test_a_full_disk_leaves_the_earlier_model(labelled, monkeypatch):
    report = labelled.train()

    def fail(self, folder):
        folder.mkdir()
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Categoriser, "save", fail)
    with pytest.raises(StorageError, match="No space"):
        labelled.train(classifier="knn")
    assert labelled.categories.report() == report
    assert len(list(labelled.folder.glob("classifier/*"))) == 1


def test_a_kill_while_switching_models_leaves_the_earlier_one(labelled):
    labelled.add([{"id": "new", "text": SPORT}])
    report = labelled.train()
    assert (
        run_python(labelled.folder, "c._store.predictions.put = lambda _: os._exit(9); c.train(cost=2)") == 9
    )
    assert guesses(labelled, SPORT) == [categories(labelled)["new"]] == ["体育"]
    assert labelled.categories.report() == report


def test_a_model_trained_elsewhere_is_picked_up(labelled):
    labelled.train()
    assert guesses(labelled, SPORT) == ["体育"]
    with Collection.open(labelled.folder) as other:
        for n in range(5):
            other.set_label(f"体育{n}", "sport")
        other.train()
    assert guesses(labelled, SPORT) == ["sport"]


def test_catching_up_with_nothing_to_do_does_not_import_scikit_learn(labelled):
    code = "c.categories.catch_up(); c.categories.report(); sys.exit('sklearn' in sys.modules)"
    assert run_python(labelled.folder, code) == 0
    labelled.train()
    assert run_python(labelled.folder, code) == 0


def test_clearing_takes_the_learned_metric_too(labelled):
    labelled.train(feedback_metric=True)
    assert labelled._index.snapshot().manifest.metric
    labelled.categories.clear()
    assert labelled._index.snapshot().manifest.metric is None
    assert not list(labelled.folder.glob("classifier/*"))
