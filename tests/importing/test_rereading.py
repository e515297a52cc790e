"""The same bytes, read better: by newer readers, or in the right encoding."""

import json
from dataclasses import replace

import pytest

from searchapp import SearchAppError
from searchapp.formats import registry
from searchapp.formats.base import ReadRecord
from searchapp.importing import imports
from searchapp.records import Document
from searchapp.web import create_app

EXPORT = "%T Owls\n%X They nap\n\n%T Mice\n%0 Journal Article\n%X They run\n\n%T Bats\n%X They hang\n"
# Each is how worse readers might have cut it: (line, title, text).
EARLIER = {
    "a field missed": [(1, "Owls", ""), (4, "Mice", ""), (8, "Bats", "")],
    "fused": [(1, "Owls", "They nap"), (5, "Bats", "They run They hang")],
    "split": [(1, "Owls", ""), (2, "", "They nap"), (4, "Mice", "They run"), (8, "Bats", "They hang")],
    "another's title": [(1, "Mice", "They nap"), (4, "Bats", "They run")],
}


def mark_all(collection):
    session = collection.start_session("they")
    for number, document in enumerate(collection.documents()):
        session.mark(document.id, "relevant" if number % 2 else "irrelevant")
        session.note(document.id, document.title or document.text)
    return session, dict(session.marks), dict(session.notes)


@pytest.mark.parametrize("uploaded", [False, True])
@pytest.mark.parametrize("reading", EARLIER)
def test_better_readers_correct_the_records_and_marks_stay_with_their_titles(
    collection, write, reading, uploaded
):
    path = write("a.enw", EXPORT)
    records = [ReadRecord(line, Document("", title, text)) for line, title, text in EARLIER[reading]]
    with pytest.MonkeyPatch.context() as earlier:
        earlier.setattr(imports, "READERS_VERSION", 1)
        earlier.setattr(
            registry, "FORMATS", [replace(row, read=lambda _: records) for row in registry.FORMATS]
        )
        collection.add_files(path, uploaded=uploaded)
    session, marks, notes = mark_all(collection)

    collection.add_files(path, uploaded=uploaded)
    titled = {document.title: document.text for document in collection.documents() if document.title}
    assert titled == {"Owls": "They nap", "Mice": "They run", "Bats": "They hang"}
    assert (session.marks, session.notes) == (marks, notes)
    assert {id_: (d := collection.get(id_)).title or d.text for id_ in notes} == notes
    assert collection.add_files(path, uploaded=uploaded).unchanged == 3


@pytest.mark.parametrize("uploaded", [False, True])
def test_an_unsure_encoding_is_named_and_another_can_be_chosen(collection, write, uploaded):
    rows = [{"title": "Sovy v Brně"}, {"title": "Myši"}]
    paths = (
        write("a.json", json.dumps(rows, ensure_ascii=False), "cp1250"),
        write("b.txt", "Sovy v Brně spí."),
    )
    report = collection.add_files(paths, uploaded=uploaded)
    [file], [problem] = report.guessed, report.problems
    assert str(problem) == f"a.json: The encoding may be wrong. The file was read as {file.encoding}."
    assert (file.file, file.encoding != "Windows-1250") == ("a.json", True)
    session, marks, notes = mark_all(collection)
    if uploaded:
        paths[0].unlink()

    client, address = create_app(collection).test_client(), f"/api/files/{file.key}/encoding"
    assert "Brně" in client.get(address).json["encodings"]["Windows-1250"]
    assert client.put(address, json={"encoding": "UTF-16"}).json["rejected"] == 1  # which loses nothing
    with pytest.raises(SearchAppError, match="no encoding called"):
        collection.imports.choose_encoding(file.key, "Czech")
    report = collection.imports.choose_encoding(file.key, "Windows-1250")
    assert (report.added, report.guessed[0].encoding) == (3, "Windows-1250")
    assert not report.problems
    assert [document.title for document in collection.documents()][:2] == ["Sovy v Brně", "Myši"]
    assert (session.marks, session.notes) == (marks, notes)
