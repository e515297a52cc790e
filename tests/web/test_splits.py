from click.testing import CliRunner

from searchapp.cli import main
from searchapp.web import create_app

ACT = {
    "id": "act",
    "title": "Ponds Act",
    "text": "".join(f"Section {n}\nPond {n} is kept.\n" for n in range(1, 6)),
}


def test_splitting_and_its_facets_over_http(collection, read):
    collection.add([ACT])
    client = create_app(collection).test_client()
    assert [offer["id"] for offer in client.get("/api/splits").json["offers"]] == ["act"]
    assert len(read(client.get("/split?id=act")).css(".contents li")) == 5
    assert client.put("/api/splits/act", json={"by": "pages"}).status_code == 400
    first, second, *_ = client.put("/api/splits/act").json["contents"]["parts"]
    assert client.get(f"/api/splits/{first['id']}").json["contents"]["next"] == second

    assert client.get("/api/facets/values?name=law&containing=pond").json == {"values": {"Ponds Act": 5}}
    assert {"name": "law", "shown": False} in client.put(
        "/api/facets", json={"name": "law", "shown": False}
    ).json["facets"]
    client.post("/facets", data={"shown": "law"})
    assert client.get("/api/search").json["facets"]["law"] == {"Ponds Act": 5}
    assert client.delete("/api/splits/act").json["deleted"] == 5


def test_the_command_lists_splits_and_undoes(collection):
    collection.add([ACT])

    def run(*arguments):
        return CliRunner().invoke(main, ["split", *arguments, "--index", str(collection.folder)]).stdout

    assert "act  Ponds Act  [5 articles]" in run()
    assert "Parts: 5." in run("--all")
    assert "deleted: 5." in run("--undo", "act")
