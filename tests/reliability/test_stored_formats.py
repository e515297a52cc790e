"""Collections and backups that earlier releases wrote open whole. `stored/make.py` made them."""

import json
import shutil
from pathlib import Path

import pytest

from searchapp import Collection
from searchapp.store.migrations import FORMAT_VERSION

from .stored.make import seen

VERSIONS = range(1, FORMAT_VERSION)


@pytest.fixture(params=VERSIONS, ids="format-{}".format)
def stored(request, tmp_path):
    return shutil.copytree(
        Path(__file__).with_name("stored") / f"format-{request.param}", tmp_path / "stored"
    )


@pytest.fixture(params=["opened", "restored"])
def old(request, stored):
    if request.param == "opened":
        collection = Collection.open(stored / "collection")
    else:
        collection = Collection.restore(stored / "backup", stored / "restored")
    with collection:
        yield collection


def within(found, expected):
    """`found` without the fields that later releases have added."""
    if isinstance(found, dict) and isinstance(expected, dict):
        return {name: within(value, expected[name]) for name, value in found.items() if name in expected}
    if isinstance(found, list) and isinstance(expected, list) and len(found) == len(expected):
        return list(map(within, found, expected))
    return found


def test_everything_that_was_stored_is_there(old, stored):
    expected = json.loads((stored / "expected.json").read_text("utf-8"))
    for session in expected["sessions"]:
        if session["state"].pop("replaced", None):  # how 0.2.0 kept track of Undo
            session["summary"]["marked"] -= "baking-13" in session["state"]["markings"]  # it has been deleted
    assert within(json.loads(json.dumps(seen(old))), expected) == expected
    status = old.status()
    assert (status.documents, status.duplicates, status.dictionary_words) == (32, 1, 1)
    assert [guess.label for guess in old.classify(["heron nest", "yeast 发酵"])] == ["birds", "baking"]
    assert old.categories.report()


def test_work_goes_on_where_it_stopped(old, stored):
    session = old.session(next(summary.id for summary in old.sessions() if summary.name == "Owls 猫头鹰"))
    [named] = (cluster for cluster in session.clusters if cluster.label == "Night birds")
    assert (named.boosted, named.focused, "birds-0" in named.members) == (True, True, True)
    assert len(session.page(1).hits) == 4
    assert len(old.review(session.id).report().sample.pending) == 2
    assert len(session.undo()) == 1
    hits = session.next_round(3).hits
    assert len({hit.id for hit in hits} - session.marks.keys()) == 3

    report = old.add_files(stored / "files")
    assert (report.added, report.updated, report.unchanged) == (0, 0, 5)
    old.add([{"id": "baking-13", "text": "flour"}])
    assert session.hits(["baking-13"])[0].mark == "irrelevant"


def test_an_old_classifier_knows_that_its_documents_have_gone(old):
    assert old.categories.count_outdated() == 0
    old.delete(["birds-0", "birds-1"])
    assert old.categories.count_outdated() == 2
