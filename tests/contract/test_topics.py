"""Topics are found without labels, follow imports, and keep their meaning."""

import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from searchapp import Collection, NotFoundError

SUBJECTS = {
    "owl": "owl heron nest feather beak wing migration plumage",
    "dough": "dough yeast oven crust flour loaf knead bakery",
    "orbit": "orbit comet planet telescope galaxy nebula eclipse asteroid",
    "法院": "法院 诉讼 判决 原告 被告 律师 证据 上诉",
    "violin": "violin cello sonata orchestra melody concerto harmony rehearsal",
}
FILLER = [f"{a}{b}{c}" for a in "bdfgklm" for b in ("ar", "en", "ol", "ut") for c in ("po", "ta", "vi")]


def about(subject, count, start=0):
    def document(number):
        draw = random.Random(f"{subject}{number}")
        words = [subject, *draw.sample(SUBJECTS[subject].split(), 4), *draw.sample(FILLER, 4)]
        return {
            "id": f"{subject}-{number}",
            "title": " ".join(words[:3]),
            "text": " ".join([*words, str(number)]),
        }

    return [document(number) for number in range(start, start + count)]


def members(collection, topic_id):
    return set(collection.matching_ids("", {"topic": [topic_id]}))


def division(collection):
    return {topic.id: members(collection, topic.id) for topic in collection.topics()}


def subjects(ids):
    return {id_.split("-")[0] for id_ in ids}


def holding(collection, document_id):
    return next(topic for topic in collection.topics() if document_id in members(collection, topic.id))


def test_topics_follow_imports_and_those_in_use_keep_their_meaning(collection):
    collection.add([*about("owl", 12), *about("dough", 12), *about("法院", 12)])
    first = division(collection)
    assert sorted(id_ for ids in first.values() for id_ in ids) == sorted(
        d.id for d in collection.documents()
    )
    assert collection.search().facets["topic"] == {topic.id: topic.size for topic in collection.topics()}
    for topic in collection.topics():
        [subject] = subjects(first[topic.id])
        assert topic.keywords[0].split()[0] in SUBJECTS[subject]
        assert topic.typical in first[topic.id]
        listed, searched = (
            collection.matching_ids(query, {"topic": [topic.id]}) for query in ("", " ".join(topic.keywords))
        )
        assert listed[0] == searched[0] == collection.search(filters={"topic": [topic.id]}).hits[0].id
        assert topic.typical_title == collection.get(topic.typical).title

    # One document joins its subject's topic, and one that is like none joins none.
    collection.add([*about("owl", 1, 12), {"id": "stray-0", "text": "Quarterly invoices"}])
    assert subjects(members(collection, holding(collection, "owl-12").id)) == {"owl"}
    assert members(collection, "other") == {"stray-0"}

    # A new subject gets a topic, and the rest stay as they were.
    collection.add(about("orbit", 15))
    second = division(collection)
    assert all(ids <= second[topic] for topic, ids in first.items())
    assert subjects(second[holding(collection, "orbit-0").id]) == {"orbit"}

    renamed = collection.rename_topic(holding(collection, "dough-0").id, " Baking ").id
    session = collection.start_from_topic(holding(collection, "owl-0").id)
    [filtered] = session.filters["topic"]
    assert {hit.id for hit in session.next_round(50).hits} == second[filtered]

    # The collection outgrows its topics.
    old = {document.id for document in collection.documents()}
    collection.add([*about("violin", 70), *about("owl", 40, 13), *about("dough", 30, 12)])
    third = division(collection)
    assert collection.topic(renamed).label == "Baking"
    for topic in (renamed, filtered):
        assert third[topic] & old == second[topic]
        assert subjects(third[topic]) == subjects(second[topic])
    assert sum(map(len, third.values())) == len(collection)
    assert subjects(third[holding(collection, "violin-0").id]) == {"violin"}

    collection.rebuild()
    assert division(collection) == third


class TestLocally:
    @pytest.fixture
    def back_end(self):
        return "local"

    def test_a_backup_has_the_topics_and_their_names(self, sample, tmp_path):
        sample.rename_topic(sample.topics()[0].id, "Mine")
        sample.backup(tmp_path / "backup")
        with Collection.restore(tmp_path / "backup", tmp_path / "restored") as restored:
            assert restored.topics() == sample.topics()
            assert division(restored) == division(sample)

    def test_a_small_import_of_a_new_subject_gets_its_topic_at_once(self, sample):
        before = division(sample)
        sample.add(about("orbit", 25))
        after = division(sample)
        assert all(ids == after[topic] for topic, ids in before.items())
        assert subjects(after[holding(sample, "orbit-0").id]) == {"orbit"}

    def test_no_topic_comes_into_use_while_an_import_may_change_it(self, sample):
        used, free = (topic.id for topic in sample.topics()[:2])
        session, tried = sample.start_from_topic(used), []

        def meanwhile(*_):
            with ThreadPoolExecutor() as another_user:
                another_user.submit(session.set_filters, {"topic": [used], "year": ["2020"]}).result()
                tried.append(another_user.submit(sample.start_from_topic, free).exception())

        sample.add(about("orbit", 1), progress=meanwhile)
        assert "when the import has ended" in str(tried[0])
        assert sample.start_from_topic(free).filters == {"topic": [free]}

    def test_a_topic_is_named_by_its_best_keywords_even_if_another_has_one_too(self, collection):
        collection.add([*about("owl", 30), *about("dough", 30)])
        for topic in collection.topics():
            assert set(topic.label.split(" (")[0].split(" · ")) == set(topic.keywords[:3])

    def test_a_name_can_be_taken_back(self, sample):
        topic = sample.topics()[0]
        assert sample.rename_topic(topic.id, "Mine").label == "Mine"
        assert sample.rename_topic(topic.id, None) == topic
        with pytest.raises(NotFoundError):
            sample.rename_topic("unknown", "Mine")

    def test_a_large_topic_is_the_sum_of_its_subtopics(self, collection):
        collection.add([*about("owl", 400), *about("dough", 400), *about("orbit", 400)])
        large = [topic for topic in collection.topics() if topic.subtopics]
        assert large
        for topic in large:
            parts = [members(collection, part.id) for part in topic.subtopics]
            assert Counter(id_ for part in parts for id_ in part) == Counter(members(collection, topic.id))
            page = collection.search(filters={"topic": [topic.id]})
            assert [page.subtopics[part.id] for part in topic.subtopics] == list(map(len, parts))

    def test_a_work_keeps_its_topic_whichever_copy_is_shown(self, collection):
        collection.add([*about("owl", 15), *about("dough", 15)])
        topic = holding(collection, "owl-0")
        collection.duplicates.join("owl-0", "dough-0")
        collection.delete(["owl-0"])
        assert "dough-0" in members(collection, topic.id)

    def test_a_rewritten_document_moves_unless_its_topic_is_in_use(self, collection):
        collection.add([*about("owl", 15), *about("dough", 15)])
        collection.add([about("dough", 1, 50)[0] | {"id": "owl-0"}])
        assert subjects(members(collection, holding(collection, "owl-0").id) - {"owl-0"}) == {"dough"}
        used = collection.rename_topic(holding(collection, "owl-1").id, "Owls")
        collection.add([about("dough", 1, 51)[0] | {"id": "owl-1"}])
        assert "owl-1" in members(collection, used.id)

    @pytest.mark.parametrize("text", ["the", "number {n}", "word{n}", "{n}"])
    def test_documents_that_cannot_be_told_apart_have_no_topics(self, collection, text):
        collection.add({"id": str(n), "text": text.format(n=n), "doi": f"10.1000/{n}"} for n in range(30))
        assert collection.topics() == []
        assert sum(len(group.members) for group in collection.search_groups()) == collection.search().total

    def test_a_search_is_grouped_by_the_senses_of_its_word(self, sample):
        for query in ("jaguar", "病毒"):
            groups = sample.search_groups(query, limit=100)
            assert sorted(id_ for group in groups for id_ in group.members) == sorted(
                sample.matching_ids(query)
            )
            assert [hit.id for hit in groups[0].hits] == groups[0].members
            assert [len({hit.category for hit in group.hits}) for group in groups] == [1, 1]


def test_a_move_to_opensearch_keeps_every_document_in_its_topic(sample, node, tmp_path):
    sample.rename_topic(sample.topics()[0].id, "Mine")
    with sample.move(tmp_path / "moved", node) as moved:
        assert moved.topics() == sample.topics()
        assert division(moved) == division(sample)
        assert len(moved.search_groups("python")) > 1
