"""The order and the log of reading one record at a time."""

from collections import Counter

import pytest

from searchapp import Collection


def read(session, first, count, is_relevant):
    """Returns the records that were read, and the one that is then on the screen."""
    session.one_at_a_time.show(first)
    shown = [first]
    for _ in range(count):
        relevant = is_relevant(shown[-1])
        following = session.one_at_a_time.upcoming(shown[-1], if_relevant=relevant)[0].id
        session.mark(shown[-1], "relevant" if relevant else "irrelevant")
        session.one_at_a_time.show(following, if_relevant=relevant)
        shown.append(following)
    return shown


def test_looking_ahead_changes_nothing(session):
    before, first = (session.state, session.clusters), session.page().hits[0].id
    assert first not in [hit.id for hit in session.one_at_a_time.upcoming(first, if_relevant=True)]
    assert (session.state, session.clusters) == before


def test_every_cluster_has_its_turns(sample):
    examples = [sample.search(word).hits[0].id for word in ("engine", "insomnia")]
    session, labels = sample.start_session(relevant=examples), [sample.get(id_).label for id_ in examples]
    shown = read(session, session.next_ids()[0], 9, lambda id_: sample.get(id_).label in labels)
    counts = Counter(sample.get(id_).label for id_ in shown)
    assert min(counts[label] for label in labels) >= 2


def test_an_added_query_has_half_of_its_round(sample, session):
    session.add_query("jaguar")
    shown = read(session, session.next_ids()[0], 9, lambda _: False)
    assert set(shown[:5]) <= set(sample.matching_ids("jaguar"))
    assert session.served_ids()[3:] == [shown]


def test_the_log_gains_one_hit_a_record_and_replays_alike(sample, session):
    length = session.state.length
    shown = read(session, session.page().hits[0].id, 15, lambda _: False)
    assert session.state.length - length == 1 + 2 * 15 + 1
    assert all(hit.why.words for hit in session.page(3).hits)
    with Collection.open(sample.folder) as reopened:
        again = reopened.session(session.id)
        assert again.served_ids()[2:] == [shown[:10], shown[10:]]
        assert again.state.served.keys() == {id_ for ids in again.served_ids() for id_ in ids}


def test_a_withdrawn_hit_keeps_its_place_in_an_earlier_round(sample):
    session = sample.start_session("sleep")
    first = session.next_ids()
    assert session.next_ids() == first
    session.one_at_a_time.show(first[0])
    assert (session.served_ids(), list(session.state.served)) == ([first, first[:1]], [first[0], *first[1:]])


def test_showing_twice_is_showing_once(session):
    *_, last = read(session, session.page().hits[0].id, 1, lambda _: True)
    length = session.state.length
    assert (session.one_at_a_time.show(last), session.state.length) == (3, length)


@pytest.mark.parametrize("change", ["mute", "import"])
def test_other_terms_begin_another_round(sample, session, change):
    *_, last = read(session, session.page().hits[0].id, 1, lambda _: False)
    if change == "mute":
        session.mute_cluster(session.clusters[0].id)
    else:
        sample.add([{"id": "new", "text": "苹果"}])
    read(session, last, 1, lambda _: False)
    assert [len(ids) for ids in session.served_ids()] == [10, 10, 2, 1]
