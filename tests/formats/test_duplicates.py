import json

import pytest

from searchapp import SearchAppError
from searchapp.importing import duplicate_groups, separate

TITLE = "Sleep and memory"
TEXT = "Owls that nap after a hunt recall more of the places where they found their prey."


@pytest.fixture
def files(write):
    return lambda *records: [write(f"{n}.jsonl", json.dumps(record)) for n, record in enumerate(records)]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (
            {"title": "Sleep and <i>memory</i>.", "doi": "https://doi.org/10.1000/ABC"},
            {"title": "SLEEP AND MEMORY", "doi": "10.1000/abc"},
        ),
        (
            {"title": "睡眠与记忆", "doi": "10.1000/a", "authors": "李伟"},
            {"title": TITLE, "doi": "10.1000/a", "authors": "Li W"},
        ),
        (
            {"title": TITLE, "authors": "Li W, Dou Z", "year": 2020},
            {"title": "[Sleep and Memory]", "authors": "Wei Li", "text": TEXT},
        ),
        ({"title": TITLE, "text": TEXT, "year": 2020}, {"title": TITLE, "text": TEXT, "year": 2021}),
        ({"title": TITLE, "text": TEXT}, {"title": TITLE, "text": f"Background: {TEXT} © 2020 Elsevier."}),
        ({"title": "針灸治療失眠：臨床觀察"}, {"title": "针灸治疗失眠: 临床观察"}),
        ({"text": TEXT}, {"text": TEXT}),
    ],
)
def test_one_work_is_shown_once_with_both_sources(files, load, store, first, second):
    report = load(*files(first, second))
    assert (report.added, report.duplicates) == (2, 1)
    [[shown, _]] = duplicate_groups(store)
    assert store.documents.entry(shown.id).sources == ["0.jsonl", "1.jsonl"]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"title": "Editorial", "year": 2020, "authors": "Li, W"},) * 2,
        ({"title": "Letter to the Editor"},) * 2,
        ({"title": "通知", "text": "明日放假"}, {"title": "通知", "text": "后日开会"}),
        ({"title": "针灸治疗失眠"}, {"title": "高血压患者随访"}),
        ({"title": "Owls"},) * 2,
        ({"title": "Programming in C++"}, {"title": "Programming in C"}),
        ({"title": TITLE, "doi": "10.1000/a"}, {"title": TITLE, "doi": "10.1000/b"}),
        ({"title": TITLE, "year": 2019}, {"title": TITLE, "year": 2020}),
        ({"title": TITLE, "authors": "Li, Wei"}, {"title": TITLE, "authors": "Müller, Jo"}),
        ({"title": TITLE, "text": TEXT}, {"title": TITLE, "text": "Students who cram forget by noon."}),
        ({"title": TITLE, "text": TEXT, "volume": 6016}, {"title": TITLE, "text": TEXT, "volume": 6017}),
        (
            {"title": TITLE, "doi": "10.1000/s1", "authors": "Li W"},
            {"title": "Rice yields", "doi": "10.1000/s1", "authors": "Ng A"},
        ),
    ],
)
def test_different_works_stay_apart(files, load, first, second):
    assert load(*files(first, second)).duplicates == 0


def test_a_record_without_a_doi_does_not_join_two_that_differ(files, load):
    records = {"title": TITLE}, {"title": TITLE, "doi": "10.1000/a"}, {"title": TITLE, "doi": "10.1000/b"}
    assert [file.duplicates for file in load(*files(*records)).files] == [0, 1, 0]


def test_a_split_holds_through_edits(files, load, store):
    load(*files({"title": TITLE}, {"title": TITLE}))
    [[_, hidden]] = duplicate_groups(store)
    separate(store, hidden.id)
    assert load(*files(*[{"title": TITLE, "text": TEXT}] * 2)).updated == 2
    assert duplicate_groups(store) == []
    with pytest.raises(SearchAppError, match="no duplicates"):
        separate(store, hidden.id)


def test_a_copy_is_shown_again_when_its_original_is_rewritten(write, load, store):
    assert load(write("a.txt", TEXT), write("b.txt", TEXT)).duplicates == 1
    load(write("a.txt", "Something else."))
    assert duplicate_groups(store) == []


def test_identical_rows_are_all_kept_in_one_group(write, load, store):
    path = write("a.csv", "text\n" + "好评\n" * 200)
    assert (load(path).duplicates, len(store.documents)) == (199, 200)
    assert load(path, encoding="utf-8").unchanged == 200
