"""From a folder to OpenSearch."""

import pytest
from click.testing import CliRunner

from searchapp import Collection, SearchAppError
from searchapp.cli import main
from searchapp.store.sqlite import documents

PAPERS = "title,abstract\nSleep in the elderly,Naps helped.\nDiesel in winter,It starts slowly.\n"


def run(*arguments):
    result = CliRunner().invoke(main, list(map(str, arguments)))
    assert result.exit_code == 0, result.output
    return result.output


def test_a_moved_collection_carries_on(sample, node, tmp_path):
    (files := tmp_path / "files").mkdir()
    for name in ("a.csv", "b.csv"):
        (files / name).write_text(PAPERS)
    sample.add_files(files)
    sample.duplicates.separate(sample.search('"diesel in winter"').hits[0].id)
    sample.delete([next(sample.documents()).id])
    sample.train()
    session = sample.start_session("virus")
    session.mark_many({hit.id: "relevant" for hit in session.next_round(3).hits})

    assert "and 1 sessions" in run("move", tmp_path / "moved", "--opensearch", node, "--index", sample.folder)
    with Collection.open(tmp_path / "moved") as moved:
        assert list(moved.documents()) == list(sample.documents())
        assert moved.search().facets == sample.search().facets
        assert moved.review(session.id).stopping() == sample.review(session.id).stopping()
        assert moved.classify(["a vaccine"]) == sample.classify(["a vaccine"])
        assert moved.add_files(files).unchanged == 4
        assert len(moved.session(session.id).next_round().hits) == 10
    with pytest.raises(SearchAppError, match="already holds"):
        sample.move(tmp_path / "moved", node)
    with pytest.raises(SearchAppError, match="searchapp move"):
        Collection.open(sample.folder, opensearch=node)


@pytest.mark.parametrize("changed", [False, True])
def test_an_interrupted_move_resumes(opener, relay, tmp_path, monkeypatch, changed):
    monkeypatch.setattr(documents, "_WHOLE_BATCH", 2)
    (source := opener("local")).add({"id": n, "text": "sleep"} for n in range(5))
    relay.answer = lambda request: "hang up" if b'"id":"2"' in request.body else None
    with pytest.raises(SearchAppError, match="does not answer"):
        source.move(tmp_path, relay.url)
    with pytest.raises(SearchAppError, match="no collection"):
        Collection.open(tmp_path)
    if changed:
        source.delete(["0"])
    relay.answer, relay.seen = lambda _: None, []
    with source.move(tmp_path, relay.url) as moved:
        assert moved.matching_ids("sleep") == source.matching_ids("sleep")
    assert any(b'"id":"1"' in request.body for request in relay.seen) == changed


def test_opensearch_is_named_once(node, relay, tmp_path):
    (path := tmp_path / "papers.csv").write_text(PAPERS)
    folder = "--index", tmp_path / "index"
    assert "2 added" in run("index", path, "--opensearch", node, *folder)
    assert "Naps" in run("search", "naps", *folder)
    assert "2 unchanged" in run("index", path, "--opensearch", relay.url, *folder)  # its new address
    assert relay.url in run("status", *folder)
