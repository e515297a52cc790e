"""Resuming, following imports, and what can go wrong."""

import os
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest
from click.testing import CliRunner

from searchapp import Collection, SearchAppError, consent
from searchapp.cli import main
from searchapp.embeddings.cache import WANTED
from searchapp.embeddings.encoder import Encoder
from searchapp.records import EMBEDDING_STAGE
from searchapp.retrieval.local.semantic import EmbeddingStatus


def after_first_batch(action):
    """A progress that acts once."""
    pending = [action]
    return lambda stage, done, total: stage == EMBEDDING_STAGE and done and pending and pending.pop()()


def interrupt():
    raise KeyboardInterrupt


def found(collection, query):
    return [hit.id for hit in collection.search(query, 1).hits]


def test_a_stopped_run_resumes_and_no_text_is_embedded_twice(notes, model, encoded):
    notes.add([{"id": "repeat", "text": "note 1 on cats"}])
    with pytest.raises(KeyboardInterrupt):
        notes.embed(model, progress=after_first_batch(interrupt))
    status, first = notes.semantic.status(), len(encoded)
    assert (status.model, status.unfinished, 0 < first < 150) == (None, str(model), True)
    with Collection.open(notes.folder) as reopened:
        report = reopened.embed()
    assert (report.model, report.passages, report.embedded) == (str(model), 151, 150 - first)
    notes.rebuild()
    shutil.rmtree(notes.folder / "derived")
    assert notes.semantic.status() == EmbeddingStatus(str(model))
    notes.semantic.stop_using()
    assert (notes.semantic.status(), notes._index.snapshot().features.embedding_dims) == (
        EmbeddingStatus(),
        0,
    )
    assert notes.embed(shutil.move(model, model.with_name("moved"))).embedded == 0
    assert len(encoded) == len(set(encoded)) == 150


def test_later_imports_and_edits_are_embedded(notes, model, encoded):
    notes.embed(model)
    encoded.clear()
    notes.add([{"id": 1, "text": "edited"}, {"id": 2, "text": "note 2 on dogs"}, {"id": "x", "text": "new"}])
    assert sorted(encoded) == ["edited", "new"]
    assert notes.semantic.status().waiting == 0


def test_searching_and_importing_go_on_meanwhile(notes, model, encoded):
    def meanwhile():
        with Collection.open(notes.folder) as other:
            other.add([{"id": "late", "text": "parrots"}])
            assert found(other, "parrots") == ["late"]
            with pytest.raises(SearchAppError, match="being embedded already"):
                other.embed(model)

    assert notes.embed(model, progress=after_first_batch(meanwhile)).embedded == 151
    assert "parrots" in encoded


def test_all_of_a_long_passage_counts(model):
    opening = "word " * 300  # three times what the model takes at once
    first, second, blank, foreign = Encoder(str(model), download=False).encode(
        [opening + "cats " * 50, opening + "dogs " * 50, " ", "没有见过的文字"]
    )
    assert not np.allclose(first, second, atol=1e-3)
    assert not blank.any()
    assert not foreign.any()


@pytest.mark.parametrize(("fault", "cause"), [("changed", "has changed"), ("gone", "no such folder")])
def test_vectors_are_never_mixed(fault, cause, notes, model, tiny_model, encoded):
    notes.embed(model)
    shutil.rmtree(model)
    if fault == "changed":
        shutil.copytree(tiny_model(1), model)
    encoded.clear()
    with Collection.open(notes.folder) as reopened:
        reopened.add([{"id": "late", "text": "parrots"}])
        assert found(reopened, "parrots") == ["late"]
        assert any(cause in hint for hint in reopened.search("parrots").hints)
        status = reopened.semantic.status()
        assert (encoded, status.waiting, cause in status.notes[0]) == ([], 1, True)
        assert reopened.embed(tiny_model(1) if fault == "gone" else None).embedded == 151
        assert reopened.semantic.status().notes == []


def test_the_classifier_is_fitted_again_for_other_vectors(notes, model, tiny_model):
    def trained():
        return notes.categories.report().trained

    for number in range(0, 150, 15):
        notes.set_label(str(number), "cat" if number % 2 else "dog")
    times = [notes.train().trained]
    for chosen in (model, tiny_model(1)):
        notes.embed(chosen)
        times.append(trained())
    with Collection.open(notes.folder) as other, pytest.MonkeyPatch.context() as patch:
        patch.setitem(sys.modules, "sentence_transformers", None)
        other.add([{"id": "late", "text": "note on cats"}])
        assert (other.work("late").predicted, trained()) == ("cat", times[-1])
    notes.embed()
    assert len({*times, trained()}) == 4


@pytest.mark.parametrize("classifier", ["svm-bayes", "knn"])
@pytest.mark.parametrize("texts", [("football match", "bank shares"), ("足球比赛", "银行股票")])
def test_one_label_each_is_enough_even_if_the_model_cannot_read_them(texts, classifier, collection, model):
    collection.add({"text": text, "label": text} for text in texts)
    collection.embed(model)
    collection.train(classifier=classifier)
    assert tuple(guess.label for guess in collection.classify(texts)) == texts


def test_a_damaged_cache_leaves_the_words(notes, model):
    notes.embed(model)
    (notes.folder / "embeddings.sqlite3").write_bytes(b"damaged" * 1000)
    notes.add([{"id": "late", "text": "parrots"}])
    assert found(notes, "parrots") == ["late"]
    assert "is damaged" in notes.semantic.status().notes[0]
    (notes.folder / "embeddings.sqlite3").unlink()
    assert notes.embed(model).embedded == 151


def test_the_command(notes, model):
    def run(*arguments):
        return CliRunner().invoke(main, [*arguments, "--index", str(notes.folder)]).output

    assert "Embedded 150 new passages" in run("embed", "--model", str(model))
    assert run("embed") == f"All 150 passages are embedded with {model}.\n"
    assert str(model) in run("status")
    assert "words alone" in run("embed", "--off")
    assert str(model) not in run("status")


@pytest.mark.parametrize(
    ("name", "cause"),
    [("./absent", "no such folder"), (".", "Cannot load"), (" ", "Name a model"), (3, "model")],
)
def test_what_is_no_model_gets_one_line(name, cause, notes, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SearchAppError, match=cause) as raised:
        notes.embed(name)
    assert "\n" not in str(raised.value)
    assert notes.semantic.status() == EmbeddingStatus()


def test_a_missing_extra_is_named(notes, monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(SearchAppError, match=r'pip install -e "\.\[semantic\]"'):
        notes.embed()


def test_a_failed_download_gets_one_line(notes, tmp_path):
    asked = []

    class RefusingHub(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_error(403)

        do_HEAD = do_GET

        def log_message(self, *_):
            asked.append(self.path)

    with HTTPServer(("127.0.0.1", 0), RefusingHub) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        environment = {k: v for k, v in os.environ.items() if not k.startswith("HF_")} | {
            "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
            "HF_HOME": str(tmp_path / "home"),
            "no_proxy": "127.0.0.1",
        }
        command = [sys.executable, "-m", "searchapp", "embed", "--index", notes.folder]
        ended = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
        hub.shutdown()
    [line] = ended.stderr.splitlines()
    assert (ended.returncode, bool(asked)) == (1, True)
    assert line.startswith("Error: Cannot download the model sentence-transformers/all-MiniLM-L6-v2.")


def test_a_model_that_only_the_collection_names_is_not_loaded(notes, model, tmp_path, monkeypatch):
    notes.embed(model)
    monkeypatch.setenv(consent.CONFIG, str(tmp_path / "someone else"))
    with Collection.open(notes.folder) as received, monkeypatch.context() as patch:
        patch.setattr(Encoder, "__init__", lambda *_, **__: pytest.fail("The model was loaded."))
        page = received.search("cats")
        assert (page.total, "not chosen on this computer" in page.hints[0]) == (75, True)
        with pytest.raises(SearchAppError, match="not chosen on this computer"):
            received.embed()
    with Collection.open(notes.folder) as received:
        assert received.embed(model).embedded == 0
        assert not received.search("cats").hints


def test_a_model_that_only_the_collection_names_is_not_downloaded(notes, model, monkeypatch):
    def absent(self, name, *, download):
        assert not download
        raise SearchAppError("Not on this computer.")

    notes.embed(model)
    cache = notes._index.embedder.cache
    cache.choose(cache.model()._replace(name="stranger/model"), WANTED)
    monkeypatch.setattr(Encoder, "__init__", absent)
    with pytest.raises(SearchAppError, match="not chosen on this computer"):
        notes.embed()
