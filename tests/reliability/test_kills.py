"""A process dies at a hundred random moments, all in one collection, and nothing acknowledged is lost."""

import json
import os
import random
import signal
import subprocess
import sys
from collections import Counter

import pytest

from searchapp import Collection
from searchapp.records import UNCATEGORISED
from searchapp.retrieval.local.manifest import Manifest

from . import victim

KILLS = 100


@pytest.fixture
def kill():
    """Has some work killed, and returns what it had acknowledged."""
    environment = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}  # safe to fork
    with subprocess.Popen(
        [sys.executable, victim.__file__], stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment
    ) as parent:

        def heard(last):
            messages = []
            while (message := json.loads(parent.stdout.readline()))[0] != last:
                messages.append(message)
            return messages, message

        def kill(*job):
            os.write(parent.stdin.fileno(), json.dumps(job).encode() + b"\n")
            messages, (_, status) = heard("ended")
            assert status == -signal.SIGPROF
            return messages

        heard("ready")
        yield kill


def is_half_done(collection):
    """Whether the index is behind the documents, or files lie about that nothing names."""
    manifest = Manifest.load(collection.folder / "derived" / "manifest.npz")
    assert manifest, "the old index must stay whole"
    return (
        manifest.revision != collection._store.revisions.current()
        or len(list(collection.folder.glob("classifier/*"))) > 1
    )


def assert_search_agrees_with_the_store(collection):
    documents = collection._store.documents
    entries = documents.entries(documents.numbers(d.id for d in documents).values()).values()
    shown = [entry.document for entry in entries]
    for word in victim.WORDS:
        assert set(collection.matching_ids(word)) == {d.id for d in shown if word in d.title + d.text}
        assert set(collection.matching_ids(f"title:{word}")) == {d.id for d in shown if word in d.title}
    categories = Counter(entry.document.label or entry.predicted or UNCATEGORISED for entry in entries)
    assert collection.search().facets["category"] == categories


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_hundred_kills_lose_nothing(collection, kill):
    victim.fill(collection)
    collection.close()
    draw, marks, half_done, cut_short = random.Random(0), {}, Counter(), Counter()
    for seed in range(KILLS):
        work = list(victim.WORKS)[seed % 3]
        # Training writes nothing until it is nearly done.
        moment = draw.uniform(0.6 if work == "training" else 0.01, 1.2)
        messages = kill(str(collection.folder), work, moment, seed)
        for _, session_id, document_id, mark in (message for message in messages if message[0] == "marked"):
            marks.setdefault(session_id, {})[document_id] = mark
        # One mark comes before the work, and the work says seven more or one other thing.
        cut_short[work] += len(messages) < (8 if work == "marking" else 2)

        with Collection.open(collection.folder) as reopened:
            assert reopened._store.database.read("PRAGMA integrity_check") == [("ok",)]
            half_done[work] += is_half_done(reopened)
            for session_id, acknowledged in marks.items():
                assert acknowledged.items() <= reopened.session(session_id).marks.items()
            assert_search_agrees_with_the_store(reopened)
            assert reopened.classify(["yeast oven"])[0].label == "baking"

    # The kills did land inside the work.
    assert min(cut_short.values()) >= 10
    assert min(half_done["importing"], half_done["training"]) >= 3
