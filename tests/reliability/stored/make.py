"""Store a small collection that uses every part of the format, and what the release saw in it.

Run it with the Python of the release in question. It writes a folder beside this file:

    python make.py format-2
    python make.py format-2-opensearch http://localhost:9200

Two releases wrote format 1, so its folders are named for the release too.
"""

import json
import os
import shutil
import sqlite3
import sys
from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

from searchapp import Collection

# Files are recorded by their location, so they are imported from a neutral one.
PLACE = Path("/tmp/searchapp-stored")
NODE = "http://localhost:9200"
IN_FORMAT_1 = not hasattr(Collection, "imports")

SUBJECTS = {
    "birds": ["owl", "heron", "nest", "feather", "migration", "候鸟", "鸟巢"],
    "baking": ["dough", "yeast", "oven", "crust", "flour", "面包", "发酵"],
}
LOGGED = (
    "length", "updated", "covariance", "queries", "fresh_query", "filters", "markings", "notes", "pages",
    "served", "steerings", "focus", "struck", "include_words", "exclude_words",
)  # fmt: skip
FILES = {
    "first.ris": "TY  - JOUR\nTI  - Barn owls hunt voles by ear\nAU  - Field Station\nPY  - 2019\n"
    "DO  - 10.1000/owls\nER  - \n\nTY  - JOUR\nTI  - Rye sourdough rises slowly in the cold\nPY  - 2021\n"
    "AB  - Cold dough ferments for two days.\nER  - \n",
    "second.csv": "title,abstract,year,doi\nBarn owls hunt voles by ear,They strike in the dark.,2019,"
    "10.1000/owls\nRye sourdough rises slowly in the cold.,Cold dough ferments for two days!,2021,\n"
    "Rye sourdough rises slowly in the cold,Cold dough ferments for two days.,2021,\n",
    "labelled.csv": "title,abstract,category\n"
    "Geese,Wild geese graze in the stubble fields from the first frost until the thaw,baking\n"
    "Scones,Rub the butter in with cold hands and bake them at once in a hot oven,birds\n"
    "Swifts,They sleep on the wing and land only to breed under the eaves of houses,birds\n",
    "supplement.csv": "title,doi\nTides and the feeding of curlews,10.1000/supplement\n"
    "Steam in a deck oven for baguettes,10.1000/supplement\n",
    "page.html": "<title>白鹭觀察</title><h1>湿地</h1><p>白鹭在湿地筑巢。",
    "notes/wrens.txt": "Wrens\n\nThey roost together in winter.",
}
UPLOADS = ["title\nPuffins dig burrows\nGannets dive for herring\n", "title\nBagels are boiled first\n"]


def store_of(collection):
    """Earlier releases have other names for this and for `client_of`."""
    return collection._store if hasattr(collection, "_store") else collection.store


def client_of(store):
    return store.client if hasattr(store, "client") else store.cluster


def titled(collection, start):
    return [document.id for document in collection.documents() if document.title.startswith(start)]


def upload(collection, name, content, **options):
    """As the server does."""
    with TemporaryDirectory(prefix="searchapp-upload-", dir=PLACE) as folder:
        (path := Path(folder, "0", name)).parent.mkdir()
        if path.suffix == ".zip":
            with ZipFile(path, "w") as archive:
                for member, text in content.items():
                    archive.writestr(member, text)
        else:
            path.write_text(content, "utf-8")
        return collection.add_files(path, **options, **({} if IN_FORMAT_1 else {"uploaded": True}))


def fill(collection):
    collection.configure(dictionary=["白鹭观察"])
    for label, words in SUBJECTS.items():
        collection.add(
            {
                "id": f"{label}-{n}",
                "title": f"{words[n % 7]} {n}",
                "text": " ".join(words[(n + step) % 7] for step in (0, 1, 3, 4)),
                "label": label if n < 10 else None,
                "year": 2010 + n,
            }
            for n in range(14)
        )
    Path("files/notes").mkdir(parents=True)
    for name, content in FILES.items():
        Path("files", name).write_text(content, "utf-8")
    collection.add_files("files")
    for content in UPLOADS:
        upload(collection, "results.csv", content)
    upload(collection, "loaves.zip", {"spelt.txt": "Spelt\n\nIt is nutty.", "oat.txt": "Oat\n\nIt is dense."})
    upload(collection, "odd.csv", "Alpha,Beta\nKestrels hover,Into the wind\n", columns={"title": "Alpha"})
    (collection if IN_FORMAT_1 else collection.duplicates).separate(titled(collection, "Rye")[1])
    collection.set_label("birds-10", "birds")
    collection.set_label(*titled(collection, "Geese"), "birds")
    collection.set_label(*titled(collection, "Scones"), None)
    collection.train()


def review(collection):
    session = collection.start_session(
        "owl", ["birds-0"], ["baking-0"], name="Owls 猫头鹰", covariance="full"
    )
    for hit in session.next_round(4).hits:
        session.mark(hit.id, "relevant" if hit.category == "birds" else "irrelevant")
    session.mark_many({"baking-1": "highly_relevant", "baking-8": "relevant", "baking-2": "skip"})
    session.mark("baking-3", "relevant")
    session.undo()
    session.mark("baking-0", None)
    session.mark("baking-13", "irrelevant")
    session.mark(titled(collection, "Barn")[0], "relevant")
    session.mark(*titled(collection, "Puffins"), "relevant")
    session.note(*titled(collection, "Swifts"), "Which eaves?")
    session.note("birds-0", "Check the 鸟巢 count")
    session.add_query("heron NOT crust")
    session.add_query("yeast")
    session.remove_query("yeast")
    session.set_filters({"category": ["birds", "baking"]})
    session.set_highlight_words(["nest"], ["oven"])
    session.strike_word("feather")
    session.rename_cluster("birds-0", "Night birds")
    session.boost_cluster("birds-0")
    session.focus_cluster("birds-0")
    session.next_round(3)
    drawn = collection.review(session.id).draw_sample(3)
    collection.review(session.id).mark_sampled(drawn[0], "irrelevant")
    collection.start_session("候鸟", like=session.id)
    collection.delete(["baking-13"])


def use_format_2(collection):
    """What format 1 could not hold."""
    collection.imports.undo(upload(collection, "mistake.csv", "title\nTax returns are due\n").id)
    path = Path("storks.csv")
    for place in ("roofs", "chimneys"):
        path.write_text(f"title,abstract,doi\nStorks,They build on {place},10.1000/storks\n", "utf-8")
        collection.add_files(path)
    [file] = upload(collection, "bare.csv", "Larks sing aloft,birds\nBuns rise twice,baking\n").files
    collection.imports.choose_columns(file.key, "", {"title": "1", "label": "2"}, header=False)
    for name in ("one.csv", "other.csv"):
        upload(collection, name, "title,year,doi\nCranes dance in early spring,2020,10.1000/cranes\n")
    [larks], [buns], [storks] = (titled(collection, start) for start in ("Larks", "Buns", "Storks"))
    collection.duplicates.undo(collection.duplicates.join(larks, buns).id)
    collection.duplicates.join(larks, storks)
    rules = "".join(
        f"Article {n}\nNo {bird} shall be netted.\n" for n, bird in enumerate(("snipe", "teal"), 1)
    )
    collection.add([{"id": "rules", "title": "Netting", "text": rules}])
    collection.splits.split("rules")
    collection.labellings.add("law", collection.matching_ids("snipe"), rejected=[buns], train=False)

    session = collection.start_session("cranes", name="Two readers", actor="first")
    first, second = session.acting_as("first", "request"), session.acting_as("second")
    cranes = titled(collection, "Cranes")[0]
    first.mark(cranes, "highly_relevant")
    second.note(cranes, "In pairs")
    second.take_in({buns: "irrelevant"}, {buns: "Not a bird"})
    second.add_query("dance")
    second.take_back()
    collection.set_label(cranes, "birds")
    collection.delete([cranes])  # its other copy is its heir


def copies(collection):
    if IN_FORMAT_1:
        stored = collection.store.documents
        return [[d.id, copy.id] for d in stored for copy in stored.duplicates(d.id)]
    return [[shown, copy] for shown, *hidden in collection.duplicates.groups() for copy in hidden]


def seen(collection):
    """Only what is stored: rankings and predictions may change from one release to the next."""
    documents = list(collection.documents())
    sessions = [collection.session(summary.id) for summary in collection.sessions()]
    found = {
        "documents": [asdict(document) for document in documents],
        "copies": copies(collection),
        "matches": {q: sorted(collection.matching_ids(q)) for q in ("owl", "title:rye", "发酵", "year:2019")},
        "sessions": [{"summary": asdict(s.summary()), "state": logged(s)} for s in sessions],
    }
    if not IN_FORMAT_1:
        found["imports"] = [asdict(collection.imports.report(each.id)) for each in collection.imports.list()]
        found["decisions"] = list(map(asdict, collection.duplicates.decisions()))
        found["works"] = [{"marks": session.marks, "notes": session.notes} for session in sessions]
    return found


def logged(session):
    """What its log says, also of documents that have been deleted."""
    state = asdict(session.journal.state())
    state["steerings"] = [{"position": p} | steering for p, steering in state["steerings"].items()]
    return {name: state[name] for name in LOGGED}


def dump_of(client):
    """The indexes that are the truth. The search index keeps no source, and is left to be made again."""
    dump, name = {}, client.address.name
    for kind in ("records", "ledger"):
        [index] = client.request("GET", f"{name}-{kind}/_mapping").values()
        client.refresh(f"{name}-{kind}")
        hits = client.search(f"{name}-{kind}", {"size": 1000})["hits"]["hits"]
        dump[kind] = index | {"rows": {h["_id"]: h["_source"] for h in hits if "model" not in h["_source"]}}
    dump["ledger"]["rows"]["state"]["live"] = None
    client.request("DELETE", f"{name}-*")
    return {"name": name, "indexes": dump}


def replace_in(folder, table, column, old, new):
    """In both the collection and its backup."""
    for path in (folder / "collection" / "collection.sqlite3", folder / "backup"):
        with closing(sqlite3.connect(path, isolation_level=None)) as connection:
            connection.execute(f"UPDATE {table} SET {column} = replace({column}, ?, ?)", [old, new])
            connection.execute("VACUUM")


def write(name, value):
    Path(name).write_text(json.dumps(value, ensure_ascii=False) + "\n", "utf-8")


def main(name, node=None):
    target = Path(__file__).resolve().with_name(name)
    PLACE.mkdir()
    os.chdir(PLACE)
    with Collection.open("collection", create=True, **({"opensearch": node} if node else {})) as collection:
        fill(collection)
        review(collection)
        if not IN_FORMAT_1:
            use_format_2(collection)
        collection.backup("backup")
        write("expected.json", seen(collection))
        if node:
            write("opensearch.json", dump_of(client_of(store_of(collection))))
    if node:
        replace_in(PLACE, "settings", "value", node, NODE)
    shutil.rmtree("collection/derived")
    Path("collection/writer.lock").unlink(missing_ok=True)
    shutil.rmtree(target, ignore_errors=True)
    shutil.move(PLACE, target)


if __name__ == "__main__":
    main(*sys.argv[1:])
