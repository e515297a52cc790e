"""Imports, sources and duplicates over HTTP: the JSON calls, and the pages under odd input."""

import io

import pytest

from searchapp.records import Document
from searchapp.web import create_app
from searchapp.web.views.duplicates import compared

SLEEP = "title,abstract,doi\nSleep and memory in adults,We study sleep.,10.1000/a\n"


@pytest.fixture
def client(collection):
    return create_app(collection).test_client()


def send(client, files, **options):
    sent = [(io.BytesIO(text.encode()), name) for name, text in files.items()]
    answer = client.post("/api/imports", data={"files": sent}, **options)
    assert answer.status_code == 201
    return answer.json


def test_an_import_is_listed_counted_and_undone(client, collection):
    report = send(client, {"a.csv": SLEEP + "Cats,They purr.,\n"})
    assert client.get("/api/imports/1").json == report
    assert [(i["paths"], i["added"], i["state"]) for i in client.get("/api/imports").json["imports"]] == [
        (["a.csv"], 2, "done")
    ]
    collection.set_label(collection.search("cats").hits[0].id, "pets")
    counted = {"deleted": 1, "kept": 1, "restored": 0, "shared": 0}
    assert client.get("/api/imports/1/undo").json == counted
    assert client.post("/api/imports/1/undo", json={"dry_run": True}).json == counted
    assert client.post("/api/imports/1/remove-missing").json["deleted"] == 0
    assert len(collection) == 2
    assert (client.post("/api/imports/1/undo").json, len(collection)) == (counted, 1)
    assert client.post("/api/imports/1/undo").json == {"error": "This import has been undone."}


def test_columns_are_chosen_and_a_source_is_deleted(client, collection):
    [file] = send(client, {"a/b.csv": "Owls,They hunt\nBats,They fly\n"}, headers={"Accept-Language": "zh"})[
        "files"
    ]
    assert file["tables"][0]["needs_choice"]
    assert "标题" in file["problems"][0]["message"]
    choice = {"columns": {"title": 1, "text": "2", "year": None}, "header": False}
    assert client.put(f"/api/files/{file['key']}/columns", json=choice).json["added"] == 2
    assert client.get("/api/sources").json == {"sources": {"b.csv": 2}}
    assert client.get("/api/sources/delete?source=b.csv").json["deleted"] == len(collection) == 2
    assert client.post("/api/sources/delete", json={"source": "b.csv"}).json["deleted"] == 2
    assert not len(collection)


def test_duplicates_are_decided_and_the_decisions_undone(client):
    send(client, {"a.csv": SLEEP, "b.csv": SLEEP.upper()})
    [group] = client.get("/api/duplicates").json["groups"]
    for records, joined, groups in ((group[1:], False, []), (group, True, [group]), (group, False, [])):
        last = client.post("/api/duplicates/decisions", json={"records": records, "joined": joined}).json
        assert client.get("/api/duplicates").json == {"groups": groups, "possible": []}
    assert client.get("/api/duplicates/decisions").json["decisions"][0] == last
    client.delete(f"/api/duplicates/decisions/{last['id']}")
    assert client.get("/api/duplicates").json["groups"] == [group]


def test_bad_requests_are_refused_and_change_nothing(client, collection):
    send(client, {"a.csv": SLEEP})
    before, huge = list(collection.documents()), 10**30
    choices = [
        None,
        [],
        {"title": []},
        {"title": "absent"},
        {"colour": "title"},
        {"title": "", "abstract": ""},
    ]
    decisions = [
        {},
        {"records": "ab", "joined": True},
        {"records": ["x", "y"], "joined": True},
        {"records": [1, 2]},
    ]
    answers = [
        *(client.put("/api/files/1/columns", json={"columns": choice}) for choice in choices),
        *(client.put(f"/api/files/{key}/columns", json={"columns": {}}) for key in (0, 2, huge)),
        *(client.post("/api/duplicates/decisions", json=body) for body in decisions),
        *(client.post("/api/sources/delete", json={"source": name}) for name in ("", "b.csv", 1)),
        *(client.post(path) for path in ("/api/imports", f"/imports/{huge}/undo", "/duplicates/decisions")),
        *(
            client.post("/imports/1/columns", data={"file": 1, "title": place})
            for place in ("0", "9", "x", "")
        ),
        client.post(f"/duplicates/decisions/{huge}/undo"),
        *(
            client.get(path)
            for path in (f"/imports/{huge}", "/imports/1/columns?file=7", "/imports/1?files=x")
        ),
        *(
            client.get(path)
            for path in ("/duplicates/pair", "/duplicates/missed?id=x", "/jobs/x", "/sources/delete")
        ),
    ]
    assert {answer.status_code for answer in answers} == {400, 404}
    assert list(collection.documents()) == before


def test_an_interrupted_import_says_so_and_can_be_undone(client, collection, read, tmp_path):
    def interrupt(*_):
        raise KeyboardInterrupt

    (path := tmp_path / "a.csv").write_text(SLEEP)
    with pytest.raises(KeyboardInterrupt):
        collection.add_files(path, uploaded=True, progress=interrupt)
    assert read(client.get("/jobs/import-0-0")).css_first(".imports .tag").text() == "Interrupted"
    assert "stopped before its end" in client.get("/imports/1").text
    assert "Undone" in client.post("/imports/1/undo", follow_redirects=True).text


def test_text_stays_text(client, collection, read):
    odd = "<hr id=odd>"
    row = f"title,abstract,doi,{odd}\n{odd} sleep and memory,{odd},10.1000/a,{odd * 12}\n"
    send(client, {"a.csv": row, "b.csv": row.replace("sleep", "Sleep"), "c.csv": f"{odd},q\n{odd},2\n"})
    [(first, second)] = collection.duplicates.groups()
    pages = ["/imports/1", "/imports/1/columns?file=1", "/duplicates", f"/document?id={second}"]
    trees = [read(client.get(path)) for path in pages]
    client.post("/duplicates/decisions", data={"first": first, "second": second})
    pages = ["/duplicates/possible", "/duplicates/decisions", f"/duplicates/missed?id={first}"]
    trees += [read(client.get(path)) for path in [*pages, f"/duplicates/pair?first={first}&second={second}"]]
    assert [(odd in tree.text(), tree.css("#odd")) for tree in trees] == [(True, [])] * 8


def test_a_choice_keeps_the_further_columns_of_a_role_that_it_leaves(client, collection):
    send(client, {"a.csv": "Title,Author Keywords,Index Keywords,Field\nOwls,night,birds,zoology\n"})
    job = client.post("/imports/1/columns", data={"file": 1, "title": 1, "keywords": 2, "label": 4}).location
    client.application.extensions["searchapp"].jobs.get(job.rpartition("/")[2]).ended.wait()
    [document] = collection.documents()
    assert (document.label, document.metadata["keywords"]) == ("zoology", ["night", "birds"])


def test_a_difference_late_in_a_long_text_is_shown():
    records = [
        Document("", "A title.", "Much the same. " * 900 + end) for end in ("In Leeds <i>", "in York <i>")
    ]
    title, text = compared([records[0], Document("", "a TITLE", records[1].text)])
    assert (title.differs, text.differs) == (False, True)
    assert text.cells[1].startswith("… ")
    assert text.cells[1].endswith("in <mark>York</mark> &lt;i&gt;")
