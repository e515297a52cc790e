"""Store a small collection that uses every part of the format, and what the release saw in it.

Run it once for each format version, with that version's release, in an empty folder with a neutral path
(imported files are recorded by their location):

    cd /tmp/format-1 && python make.py

Then copy what it wrote to `format-N` beside this file.
"""

import json
import shutil
from dataclasses import asdict
from pathlib import Path

from searchapp import Collection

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
    "10.1000/owls\nRye sourdough rises slowly in the cold,Cold dough ferments for two days.,2021,\n",
    "page.html": "<title>白鹭觀察</title><h1>湿地</h1><p>白鹭在湿地筑巢。",
}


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
    Path("files").mkdir()
    for name, content in FILES.items():
        Path("files", name).write_text(content, "utf-8")
    collection.add_files("files")
    _, second_rye = (document for document in collection.documents() if document.title.startswith("Rye"))
    collection.separate(second_rye.id)
    collection.set_label("birds-10", "birds")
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


def seen(collection):
    """Only what is stored: rankings and predictions may change from one release to the next."""
    documents = list(collection.documents())
    sessions = [collection.session(summary.id) for summary in collection.sessions()]
    return {
        "documents": [asdict(document) for document in documents],
        "duplicates": {
            document.id: [duplicate.id for duplicate in duplicates]
            for document in documents
            if (duplicates := collection.store.documents.duplicates(document.id))
        },
        "matches": {q: sorted(collection.matching_ids(q)) for q in ("owl", "title:rye", "发酵", "year:2019")},
        "sessions": [{"summary": asdict(s.summary()), "state": logged(s)} for s in sessions],
    }


def logged(session):
    """What its log says, also of documents that have been deleted."""
    state = asdict(session.journal.state())
    return {name: state[name] for name in LOGGED}


if __name__ == "__main__":
    with Collection.open("collection", create=True) as collection:
        fill(collection)
        review(collection)
        collection.backup("backup")
        Path("expected.json").write_text(json.dumps(seen(collection), ensure_ascii=False) + "\n", "utf-8")
    shutil.rmtree("collection/derived")  # Whoosh's files hold pickles
    Path("collection/writer.lock").unlink(missing_ok=True)
