"""Labels, marks and words belong to the work, whichever copy is shown, on either back end."""

import pytest

from searchapp import SearchAppError
from searchapp.errors import NotFoundError
from searchapp.works import Deletion

TITLE = "Afternoon naps and recall in older adults"
ABSTRACT = (
    "We followed four hundred retired adults for two years "
    "and tested their recall after naps of several lengths."
)


@pytest.fixture
def load(collection, tmp_path):
    """Imports a table of one record, and returns that record's id."""

    def load(name, **cells):
        cells = {"title": TITLE, "abstract": ABSTRACT, "doi": "10.1000/naps"} | cells
        (tmp_path / name).write_text(f"{','.join(cells)}\n{','.join(cells.values())}\n")
        [file] = collection.add_files(tmp_path / name).files
        return [d.id for d in collection.documents() if d.metadata.get("source") == file.file][-1]

    return load


def categories(collection):
    return collection.search().facets["category"]


def test_the_words_of_any_copy_find_the_work(collection, load):
    shown = load("a.csv", keywords="siesta")
    hidden = load("b.csv", abstract=f"{ABSTRACT[:-20]} in Lisbon", keywords="dozing")
    assert [collection.matching_ids(word) for word in ("siesta", "lengths", "Lisbon", "dozing")] == [
        [shown]
    ] * 4
    collection.delete([hidden])
    assert collection.matching_ids("Lisbon") == []


def test_any_copy_leads_to_the_whole_work_even_when_it_has_gone(collection, load):
    ids = [load("b.csv", abstract=""), load("C.csv"), load("a.csv", year="2020")]
    work = collection.work(ids[2])
    assert (work.document.id, work.document.text, work.document.metadata["year"]) == (ids[0], ABSTRACT, 2020)
    assert list(work.copies) == collection.duplicates.records(ids)
    assert list(collection.sources().items()) == [("a.csv", 1), ("b.csv", 1), ("C.csv", 1)]
    assert collection.ids_from("C.csv") == [ids[1]]
    collection.delete([ids[0]])
    assert collection.work(ids[0]).sources == ["C.csv", "a.csv"]
    with pytest.raises(NotFoundError):
        collection.work("none")


def test_the_users_label_beats_every_file_for_good(collection, load):
    first = load("a.csv", category="sport")
    collection.set_label(first, "health")
    load("a.csv", category="law")
    second = load("b.csv", category="finance")
    assert categories(collection) == {"health": 1}
    collection.delete([first])
    assert categories(collection) == {"health": 1}
    collection.delete([second])
    load("b.csv", category="finance")
    assert categories(collection) == {"health": 1}


def test_a_label_arrives_with_a_duplicate_and_goes_when_that_import_is_undone(collection, load):
    load("a.csv")
    load("b.csv", category="health")
    assert categories(collection) == {"health": 1}
    collection.imports.undo(collection.imports.list()[0].id)
    assert categories(collection) == {}


def test_labels_that_differ_in_case_or_spacing_are_one_category(collection, load):
    collection.add({"id": id_, "text": "naps"} for id_ in "ab")
    assert [collection.set_label(*pair) for pair in (("a", "Ball  games"), ("b", " ball games"))] == [
        "Ball games"
    ] * 2
    load("a.csv", category="BALL GAMES")
    assert categories(collection) == {"Ball games": 3}
    for label in ("  ", "Uncategorised"):
        with pytest.raises(SearchAppError, match="needs a name"):
            collection.set_label("a", label)


def test_deleting_a_source_keeps_only_the_last_copy_of_a_marked_work(collection, load):
    first, second = load("a.csv"), load("b.csv", year="2020")
    session = collection.start_session(relevant=[first])
    assert collection.delete_source("a.csv") == Deletion(deleted=1, kept=0)
    assert collection.delete_source("b.csv") == Deletion(deleted=0, kept=1)
    assert session.marks == {second: "relevant"}
    with pytest.raises(NotFoundError):
        collection.delete_source("a.csv")


@pytest.mark.parametrize(
    ("changes", "marked"),
    [
        ({"year": "2020"}, True),
        ({"doi": "", "year": "2020"}, True),
        ({"abstract": ""}, True),
        ({"title": f"{TITLE}: a cohort."}, True),
        ({"title": f"{TITLE}.", "abstract": f"{ABSTRACT} (c) Publisher"}, True),
        ({"title": "Diesel engines in cold weather", "abstract": "They start slowly."}, False),
        ({"doi": "10.1000/other"}, False),
        ({"doi": "", "case": "Southgate"}, False),
        ({"doi": "", "abstract": "A letter on another study."}, False),
    ],
)
def test_a_deleted_work_returns_to_its_mark_from_another_file_only_on_proof(
    collection, load, changes, marked
):
    session = collection.start_session(relevant=[first := load("a.csv")])
    collection.delete([first])
    assert (load("b.csv", **changes) in session.marks) == marked


def test_decisions_on_duplicates_last_and_can_be_undone(collection, load):
    duplicates, first, second = collection.duplicates, load("a.csv"), load("b.csv", year="2020")
    other = load("c.csv", title="Siestas y memoria", abstract="Seguimos a cuatrocientos adultos.", doi="")
    session = collection.start_session(relevant=[other], irrelevant=[first])

    joined = duplicates.join(second, other)
    assert (duplicates.groups(), session.marks) == ([[first, second, other]], {first: "relevant"})
    assert collection.matching_ids("cuatrocientos") == [first]
    duplicates.undo(joined.id)
    assert (duplicates.groups(), session.marks) == (
        [[first, second]],
        {other: "relevant", first: "irrelevant"},
    )

    apart = duplicates.keep_apart(first, second)
    load("b.csv", year="2021")
    collection.rebuild()
    assert (duplicates.groups(), duplicates.possible(), duplicates.decisions()) == ([], [], [apart])
    duplicates.undo(apart.id)
    assert duplicates.groups() == [[first, second]]
    with pytest.raises(NotFoundError):
        duplicates.undo(apart.id)


def test_what_a_deleted_copy_left_goes_with_its_own_paper_when_a_wrong_join_is_undone(collection, load):
    other = load("a.csv", title="Diesel engines in cold weather", abstract="They start slowly.", doi="")
    first, second = load("b.csv"), load("c.csv", year="2020")
    session = collection.start_session(relevant=[first])
    collection.set_label(first, "health")
    joined = collection.duplicates.join(other, first)
    collection.delete([first])
    collection.duplicates.undo(joined.id)
    assert session.marks == {second: "relevant"}
    assert [collection.get(id_).label for id_ in (other, second)] == [None, "health"]


@pytest.mark.parametrize("label", ["health", None])
def test_undoing_a_wrong_join_leaves_nothing_of_a_deleted_record_on_the_other(collection, load, label):
    other = load("a.csv", title="Diesel engines in cold weather", abstract="They start slowly.", doi="")
    collection.set_label(naps := load("b.csv"), label)
    session, joined = collection.start_session(relevant=[naps]), collection.duplicates.join(other, naps)
    collection.delete([naps])
    assert session.marks == {other: "relevant"}
    collection.duplicates.undo(joined.id)
    assert (session.marks, collection.get(other).label) == ({}, None)
    load("b.csv")
    assert (session.marks, collection.get(naps).label) == ({naps: "relevant"}, label)
