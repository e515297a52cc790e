"""A folder from someone else runs nothing of theirs, and reaches nothing outside itself.

Each planted pickle would only make a folder called `ran`, in the test's own folder.
"""

import os
import pickle
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from searchapp import Collection
from searchapp.retrieval.local import whoosh_index
from searchapp.retrieval.local.manifest import Manifest
from searchapp.store.array_files import checksum_files

QUESTIONS = {
    "field": lambda collection: collection.matching_ids("title:owl"),
    "operators": lambda collection: collection.matching_ids("owl NOT yeast"),
    "wildcard": lambda collection: collection.matching_ids("title:ow*"),
    "completion": lambda collection: collection.complete("yea"),
    "session": lambda collection: [
        hit.id for hit in collection.start_session("title:owl").next_round(3).hits
    ],
}


class Planted:
    def __init__(self, marker):
        self.marker = marker

    def __reduce__(self):
        return os.mkdir, (str(self.marker),)


@pytest.fixture
def planted(tmp_path):
    yield Planted(tmp_path / "ran")
    assert not (tmp_path / "ran").exists()


@contextmanager
def forging(collection):
    """The sender can make the checksums agree with whatever the block does."""
    derived = collection.folder / "derived"
    manifest = Manifest.load(derived / "manifest.npz")
    yield derived
    replace(manifest, checksums={name: checksum_files(derived / name) for name in manifest.checksums}).save(
        derived / "manifest.npz"
    )


def plant_in_shards(collection, planted, place, monkeypatch):
    """Whoosh writes the shards again, with the pickle in one kind of place."""
    whoosh3, file = whoosh_index.whoosh3, whoosh_index.structfile.StructFile
    write_pickle, to_bytes, payload = file.write_pickle, whoosh3.W3TermInfo.to_bytes, pickle.dumps(planted, 2)
    recognisers = {
        "directory": lambda value: isinstance(value, dict) and any(".trm" in name for name in value),
        "options": lambda value: value == {},
        "term index": lambda value: isinstance(value, dict) and "fieldmap" in value,
    }
    with monkeypatch.context() as patch:
        if place in recognisers:
            patch.setattr(
                file, "write_pickle", lambda f, v: write_pickle(f, planted if recognisers[place](v) else v)
            )
        elif place == "term info":
            size = whoosh3.W3TermInfo._struct.size
            patch.setattr(whoosh3.W3TermInfo, "to_bytes", lambda i: b"\1" + to_bytes(i)[1:size] + payload)
        else:
            length = {"block header": 6, "postings": 3}[place]
            patch.setattr(whoosh3, "dumps", lambda v, *_: payload if len(v) == length else pickle.dumps(v, 2))
        with forging(collection) as derived:
            [shard] = derived.glob("*/whoosh-0")
            shard.rename(collection.folder.with_name("replaced"))
            whoosh_index.write_shard(shard, [{"title": ["owl", "yeast"], "text": ["owl"]}] * len(collection))
    return shard


@pytest.mark.parametrize(
    ("place", "question"),
    [
        *((place, "field") for place in ("directory", "options", "term index", "block header", "postings")),
        *(("term info", question) for question in QUESTIONS),
        ("postings", "wildcard"),
    ],
)
def test_a_pickle_in_a_shard_is_refused_and_the_shard_rebuilt(small, planted, monkeypatch, place, question):
    expected = QUESTIONS[question](small)
    shard = plant_in_shards(small, planted, place, monkeypatch)
    with Collection.open(small.folder) as received:
        assert QUESTIONS[question](received) == expected
    assert expected
    assert not shard.exists()


@pytest.mark.parametrize("part", ["schema", "segments", "older format"])
def test_a_table_of_contents_is_never_read(small, planted, monkeypatch, part):
    expected = small.matching_ids("title:owl")
    with forging(small) as derived, monkeypatch.context() as patch:
        storage = whoosh_index.FileStorage(str(next(derived.glob("*/whoosh-0"))))
        contents = whoosh_index.index.TOC.read(storage, "MAIN")
        if part == "segments":
            contents.segments.append(planted)
        else:
            contents.schema.extra = planted
        if part == "older format":
            patch.setattr(whoosh_index.index, "_CURRENT_TOC_VERSION", -110)
        contents.generation += 1
        contents.write(storage, "MAIN")
    with Collection.open(small.folder) as received:
        assert received.matching_ids("title:owl") == expected


def test_the_rest_of_the_program_keeps_its_pickles_and_its_own_whoosh(small, tmp_path):
    assert small.matching_ids("title:owl")
    assert pickle.loads(pickle.dumps(tmp_path)) == tmp_path
    schema = whoosh_index.fields.Schema(path=whoosh_index.fields.STORED())
    with whoosh_index.index.create_in(str(tmp_path), schema).writer() as writer:
        writer.add_document(path=tmp_path)
    with whoosh_index.index.open_dir(str(tmp_path)).searcher() as searcher:
        assert searcher.stored_fields(0) == {"path": tmp_path}


@pytest.mark.parametrize("pattern", ["segment-*/keys.npy", "space-*/axes.npy", "vectors-*/vectors.npy"])
def test_a_pickled_array_is_refused_and_rebuilt(small, planted, pattern):
    expected = small.matching_ids("owl")
    with forging(small) as derived:
        np.save(next(derived.glob(pattern)), np.array([planted]))
    with Collection.open(small.folder) as received:
        assert received.matching_ids("owl") == expected


def test_a_pickled_manifest_is_refused_and_rebuilt(small, planted):
    expected = small.matching_ids("owl")
    np.savez(small.folder / "derived" / "manifest.npz", header=np.array([planted]))
    with Collection.open(small.folder) as received:
        assert received.matching_ids("owl") == expected


def test_a_pickled_classifier_is_refused_and_fitted_again(small, planted):
    [folder] = small.folder.glob("classifier/*")
    np.save(folder / "calibration.npy", np.array([planted]))
    small._store.settings.set(
        "classifier", small._store.settings.get("classifier") | {"seals": checksum_files(folder)}
    )
    with Collection.open(small.folder) as received:
        assert received.classify(["yeast oven"])[0].label == "baking"


def test_recorded_paths_do_not_lead_outside(small, tmp_path):
    path, settings = small.folder / "derived" / "manifest.npz", small._store.settings
    manifest, record = Manifest.load(path), settings.get("classifier")
    space = (path.parent / manifest.space).rename(tmp_path / "space")
    model = (small.folder / "classifier" / record["folder"]).rename(tmp_path / "model")
    checksums = {
        str(space) if name == manifest.space else name: own for name, own in manifest.checksums.items()
    }
    replace(manifest, space=str(space), checksums=checksums).save(path)
    settings.set("classifier", record | {"folder": "../../model"})
    with Collection.open(small.folder) as received:
        assert received.classify(["yeast oven"])[0].label == "baking"
        assert received._index.snapshot().manifest.space != str(space)
    assert settings.get("classifier")["folder"] != "../../model"
    assert space.is_dir()
    assert model.is_dir()


@pytest.mark.parametrize(
    "name", ["derived", "classifier", "derived/manifest.npz.draft", "embeddings.sqlite3"]
)
def test_a_link_costs_the_user_none_of_their_files(small, tmp_path, name):
    (thesis := tmp_path / "home" / "thesis" / "data.sqlite3").parent.mkdir(parents=True)
    with closing(sqlite3.connect(thesis)) as connection:
        connection.execute("CREATE TABLE results (value)")
    before, link = thesis.read_bytes(), small.folder / name
    if is_folder := link.is_dir():
        link.rename(tmp_path / "replaced")
    link.symlink_to(tmp_path / "home" if is_folder else thesis)
    with Collection.open(small.folder) as received:
        received.rebuild()
        received.train()
        assert received.matching_ids("title:owl")
    assert thesis.read_bytes() == before


def test_workers_import_nothing_from_the_current_folder(tmp_path):
    (tmp_path / "joblib.py").write_text("import os; os.mkdir('ran')")
    (tmp_path / "notes.csv").write_text("title\n" + "".join(f"{n} {f'word{n} ' * 9000}\n" for n in range(30)))
    command = [Path(sys.executable).with_name("searchapp"), "index", "notes.csv"]
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONSAFEPATH"}
    subprocess.run(command, cwd=tmp_path, env=environment, check=True, capture_output=True)
    assert len(list(tmp_path.glob("index/derived/*/whoosh-*"))) > 1
    assert not (tmp_path / "ran").exists()
