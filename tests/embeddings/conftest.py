"""The real models judge meaning. A tiny random one, which is far quicker, tests the bookkeeping."""

import os
import shutil
import string
from functools import cache
from importlib.util import find_spec

import pytest

from searchapp import Collection
from searchapp.embeddings.encoder import ENGLISH_MODEL, MULTILINGUAL_MODEL, Encoder
from searchapp.sample import sample_documents

SUBJECTS = {
    "sleep": {"en": [48, 97, 121, 149, 171, 177, 202, 254], "zh": [18, 25, 112, 141, 160, 184, 187, 196]},
    "running": {"en": [56, 62, 115, 205, 249, 295], "zh": [46, 81, 86, 99, 210, 231]},
}


@pytest.fixture(scope="package", autouse=True)
def _each_model_loaded_once():
    if not find_spec("sentence_transformers"):
        reason = "These tests need the `semantic` extra: run `make test EXTRAS=dev,semantic`."
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    import sentence_transformers

    load, loaded = sentence_transformers.SentenceTransformer, {}

    def load_once(name, **options):
        if name not in (ENGLISH_MODEL, MULTILINGUAL_MODEL):
            return load(name, **options)
        if name not in loaded:
            loaded[name] = load(name, **options)
        return loaded[name]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sentence_transformers, "SentenceTransformer", load_once)
        yield


@pytest.fixture(scope="package")
def subjects():
    """The ids of the documents on each subject, by language."""
    return {
        subject: {language: [f"s{n:03}" for n in numbers] for language, numbers in languages.items()}
        for subject, languages in SUBJECTS.items()
    }


@pytest.fixture(scope="package")
def documents(subjects):
    """Those on the two subjects, among a third of the sample's others."""
    wanted = {id_ for languages in subjects.values() for ids in languages.values() for id_ in ids}
    others = [d for d in sample_documents() if not d["label"].startswith(("Health", "Sport"))]
    return [d for d in sample_documents() if d["id"] in wanted or d in others[::3]]


@pytest.fixture(scope="package")
def embedded_folder(documents, tmp_path_factory):
    folder = tmp_path_factory.mktemp("bilingual")
    with Collection.open(folder, create=True) as opened:
        opened.add(document | {"label": None} for document in documents)
        assert opened.embed().model == MULTILINGUAL_MODEL
    return folder


@pytest.fixture
def bilingual(embedded_folder, tmp_path):
    """The `documents`, without labels, embedded by the real multilingual model."""
    with Collection.open(shutil.copytree(embedded_folder, tmp_path / "bilingual")) as opened:
        yield opened


@pytest.fixture(scope="package")
def tiny_model(tmp_path_factory):
    """Makes a model's folder from a seed. It reads lower-case letters, one at a time."""
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    characters = string.ascii_lowercase + string.digits
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *characters, *(f"##{c}" for c in characters)]
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 1}

    @cache
    def make(seed):
        folder = tmp_path_factory.mktemp("model")
        torch.manual_seed(seed)
        BertModel(BertConfig(vocab_size=len(words), **sizes)).save_pretrained(folder)
        BertTokenizer(vocab={word: n for n, word in enumerate(words)}).save_pretrained(folder)
        return folder

    return make


@pytest.fixture
def model(tiny_model, tmp_path):
    """A folder that a test may change."""
    return shutil.copytree(tiny_model(0), tmp_path / "model")


@pytest.fixture
def notes(collection):
    """Enough short documents for three batches."""
    collection.add({"id": n, "text": f"note {n} on {'cats' if n % 2 else 'dogs'}"} for n in range(150))
    return collection


@pytest.fixture
def encoded(monkeypatch):
    """Every text that any model has been given."""
    texts, encode = [], Encoder.encode
    monkeypatch.setattr(Encoder, "encode", lambda self, new: texts.extend(new) or encode(self, new))
    return texts
