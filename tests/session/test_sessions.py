"""The feedback loop and its steering, on the bundled sample."""

import math
from concurrent.futures import ThreadPoolExecutor

import pytest

from searchapp import Collection, NotFoundError, SearchAppError

CARS, NATURE, HEALTH = "Cars 汽车", "Nature 自然", "Health 健康"


def ids(page):
    return [hit.id for hit in page.hits]


def share(page, category):
    return sum(hit.category == category for hit in page.hits) / len(page.hits)


def examples(collection, query, category, count):
    return ids(collection.search(query, count, category))


@pytest.fixture
def mixed(sample):
    """A session with a cluster on cars and one on sleep, and those clusters' ids."""
    car, sleep = examples(sample, "jaguar", CARS, 1)[0], examples(sample, "insomnia", HEALTH, 1)[0]
    return sample.start_session(relevant=[car, sleep]), car, sleep


@pytest.mark.parametrize("covariance", ["diagonal", "full"])
@pytest.mark.parametrize(
    ("query", "sense"),
    [("jaguar", CARS), ("jaguar", NATURE), ("病毒", HEALTH), ("病毒", "Technology 科技")],
)
def test_one_mark_picks_the_sense_of_a_word(sample, query, sense, covariance):
    session = sample.start_session(query, covariance=covariance)
    first = session.next_round()
    session.mark(next(hit.id for hit in first.hits if hit.category == sense), "relevant")
    session.mark(next(hit.id for hit in first.hits if hit.category != sense), "irrelevant")
    assert share(session.next_round(), sense) >= 0.7


def test_irrelevant_marks_alone_move_the_page_away(sample):
    plain = sample.start_session("jaguar").next_round()
    session = sample.start_session("jaguar", irrelevant=examples(sample, "jaguar", CARS, 3))
    assert share(session.next_round(), CARS) < share(plain, CARS)


def test_one_example_is_not_drowned_by_eight(sample):
    many, one = examples(sample, "sleep", HEALTH, 8), examples(sample, "jaguar", CARS, 1)
    page = sample.start_session("sleep", relevant=many + one).next_round()
    assert share(page, CARS) >= 0.1
    assert share(page, HEALTH) >= 0.4
    assert sum(cluster.weight for cluster in page.clusters) == pytest.approx(1)


def test_rounds_reach_every_allowed_document_once(sample):
    session = sample.start_session("jaguar NOT engine", filters={"category": [CARS]})
    seen = []
    while page := ids(session.next_round(7)):
        seen += page
        session.mark_many({id_: ["relevant", "irrelevant", "skip"][n % 3] for n, id_ in enumerate(page)})
    assert sorted(seen) == sorted(ids(sample.search("NOT engine", 300, CARS)))


def test_replaying_the_log_gives_the_same_page(sample):
    session = sample.start_session("sleep")
    for _ in range(3):
        for hit in session.next_round().hits:
            session.mark(hit.id, "highly_relevant" if hit.category == HEALTH else "irrelevant")
    session.rename_cluster(session.clusters[0].id, "Rest")
    copy = sample.copy_session(session.id)
    with Collection.open(sample.folder) as reopened:
        assert reopened.session(copy.id).next_round() == session.next_round()


def test_undo_restores_the_page(sample):
    session = sample.start_session("jaguar")
    first = ids(session.next_round())
    session.mark_many(dict.fromkeys(first[:3], "relevant"))
    assert session.undo() == first[:3]
    assert (session.marks, ids(session.next_round())) == ({}, first)


def test_a_repeated_request_serves_one_round(sample):
    session = sample.start_session("sleep")
    with ThreadPoolExecutor(4) as pool:
        pages = list(pool.map(lambda _: ids(session.next_round(after=0)), range(4)))
    assert session.rounds == 1
    assert pages == [pages[0]] * 4
    assert not set(pages[0]) & set(ids(session.next_round(fresh=True)))


def test_a_request_that_is_repeated_in_another_process_serves_one_round(sample):
    session = sample.start_session("sleep")
    with Collection.open(sample.folder) as other, ThreadPoolExecutor(2) as pool:
        for after in range(8):
            both = session, other.session(session.id)
            assert list(pool.map(lambda each, n=after: each.advance(after=n), both)) == [after + 1] * 2


def test_a_new_query_keeps_the_marks_and_gets_half_the_page(sample):
    session = sample.start_session("sleep", relevant=examples(sample, "sleep", HEALTH, 8))
    session.next_round()
    session.add_query("苹果")
    assert len(session.marks) == 8
    assert set(ids(session.next_round())[:5]) <= set(sample.matching_ids("苹果"))


def test_mute_boost_and_focus(mixed):
    session, car, sleep = mixed
    even = share(session.next_round(), CARS)
    session.boost_cluster(car)
    assert share(session.next_round(), CARS) > even > 0
    session.mute_cluster(car)
    assert share(session.next_round(), CARS) == 0
    session.focus_cluster(car)
    assert {hit.why.cluster for hit in session.next_round().hits} == {car}
    assert set(session.marks) == {car, sleep}


def test_names_and_merges_survive_an_import_and_a_rebuild(sample, mixed):
    session, car, sleep = mixed
    session.rename_cluster(car, "Mine")
    session.merge_clusters([car, sleep])
    sample.add([{"text": "A new document"}])
    sample.rebuild()
    assert [(c.label, set(c.members)) for c in session.clusters] == [("Mine", {car, sleep})]


def test_a_hit_says_why_and_a_struck_word_stops_counting(sample, mixed):
    session, car, _ = mixed
    page = session.next_round()
    hit = next(hit for hit in page.hits if hit.why.cluster == car)
    document, word = sample.get(hit.id), hit.why.words[0]
    assert hit.why.nearest == car
    assert all(word in f"{document.title} {document.text}" for word in hit.why.words)
    session.strike_word(word)
    page = session.next_round()
    assert word not in page.words_for + [word for hit in page.hits for word in hit.why.words]


def test_an_earlier_session_is_offered_and_used_only_when_accepted(sample):
    cats = examples(sample, "jaguar", NATURE, 3)
    earlier = sample.start_session("jaguar habitat", relevant=cats)
    assert [summary.id for summary in sample.similar_sessions("jaguars")] == [earlier.id]
    assert sample.similar_sessions("失眠") == []
    assert sample.start_session("jaguars").marks == {}
    assert share(sample.start_session("jaguars", like=earlier.id).next_round(5), NATURE) >= 0.8


def test_marks_stay_on_their_documents(sample):
    session = sample.start_session("sleep")
    shown = ids(session.next_round(20))
    session.mark_many(marks := {id_: "relevant" if n % 2 else "irrelevant" for n, id_ in enumerate(shown)})
    sample.delete(shown[:2])
    sample.rebuild()
    assert session.marks == {id_: marks[id_] for id_ in shown[2:]}
    assert ids(session.page(1)) == shown[2:]
    assert not set(ids(session.next_round())) & set(shown)


@pytest.mark.parametrize("texts", [[], ["same text"], ["same text"] * 1000, ["", "…", "the"]], ids=len)
def test_degenerate_collections(collection, texts):
    collection.add({"id": n, "text": text} for n, text in enumerate(texts))
    session = collection.start_session("same")
    for done in range(0, 30, 10):
        page = session.next_round()
        assert len(page.hits) == max(min(10, len(texts) - done), 0)
        assert all(math.isfinite(hit.score) for hit in page.hits)
        session.mark_many({hit.id: "irrelevant" if n % 2 else "relevant" for n, hit in enumerate(page.hits)})


@pytest.mark.parametrize(
    "mistake",
    [
        lambda s: s.mark("missing", "relevant"),
        lambda s: s.mark("s001", "maybe"),
        lambda s: s.mark_many({"s001": "relevant", "missing": "relevant"}),
        lambda s: s.next_round(0),
        lambda s: s.next_round("ten"),
        lambda s: s.mute_cluster("s001"),
        lambda s: s.set_filters({"colour": ["red"]}),
    ],
)
def test_a_mistake_changes_nothing(sample, mistake):
    session = sample.start_session("sleep")
    before = session.state
    with pytest.raises(SearchAppError):
        mistake(session)
    assert session.state is before


def test_a_deleted_session_is_gone(sample):
    session = sample.start_session("sleep")
    sample.delete_session(session.id)
    with pytest.raises(NotFoundError):
        sample.session(session.id)


def test_only_standing_marks_and_notes_count_as_annotated(sample):
    marked, undone, cleared, noted, erased = (document.id for document in list(sample.documents())[:5])
    session = sample.start_session("jaguar", relevant=[marked, cleared])
    session.mark(cleared, None)
    session.mark(undone, "skip")
    session.undo()
    other = sample.start_session("apple")
    for id_, text in [(noted, "Ask the author"), (erased, "A slip"), (erased, "")]:
        other.note(id_, text)
    assert sample._annotated_ids() == {marked, noted}
