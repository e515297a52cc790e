"""What a session says of its clusters and its hits."""

from searchapp.feedback.verdicts import trusted_verdicts
from searchapp.records import Verdict
from searchapp.scoring.naming import distinct_labels


def test_clusters_with_the_same_keywords_get_different_names():
    labels = distinct_labels([["a", "b", "c", "d"], ["c", "b", "a", "d"], ["e"], ["e"]], [None] * 4)
    assert labels == ["a · b · c", "c · b · d", "e", "e (2)"]


def test_a_given_name_comes_first_and_is_not_repeated():
    assert distinct_labels([["owl"], ["bat"], ["cat"]], [None, "Owl", "Owl"]) == ["owl (3)", "Owl", "Owl (2)"]


def test_a_hit_is_explained_by_what_it_resembles_and_counts_for_what_proposed_it(sample):
    car, sleep = (sample.search(query, 1).hits[0].id for query in ("E-Type", "insomnia"))
    session = sample.start_session(relevant=[car, sleep])
    page = session.next_round(200)
    on_cars = {hit.id for hit in sample.search("jaguar", 50, "Cars 汽车").hits}
    assert {(hit.why.cluster, hit.why.nearest) for hit in page.hits if hit.id in on_cars} == {(car, car)}
    assert any(hit.why.cluster is None for hit in page.hits)

    session.mute_cluster(sleep)  # so that what resembles it can only be proposed by the other
    page, served = session.next_round(300), session.state.served
    borrowed = next(hit for hit in page.hits if hit.why.cluster not in (None, served[hit.id].cluster))
    session.mark(borrowed.id, "irrelevant")
    assert {cluster.id for cluster in session.clusters if cluster.shown} == {served[borrowed.id].cluster}


def test_a_vote_is_trusted_only_while_it_is_mostly_right():
    right, wrong = (Verdict.LIKELY_IRRELEVANT, False), (Verdict.LIKELY_IRRELEVANT, True)
    assert trusted_verdicts([right] * 17) == set()
    assert trusted_verdicts([wrong] * 30 + [right] * 18) == {Verdict.LIKELY_IRRELEVANT}
    assert trusted_verdicts([right] * 30 + [wrong] * 3) == set()


def test_a_session_gives_verdicts_once_its_votes_have_proved_right(collection):
    collection.add(
        {"id": f"{subject}-{n}", "text": f"subject{subject} topic{subject} report{subject}x{n}"}
        for subject in range(40)
        for n in range(6)
    )
    session = collection.start_session("topic1", irrelevant=[f"{s}-{n}" for s in range(40) for n in range(3)])
    first = session.next_round(30).hits
    session.mark_many({hit.id: "irrelevant" for hit in first})
    assert {hit.verdict for hit in first} == {Verdict.UNDECIDED}
    assert Verdict.LIKELY_IRRELEVANT in {hit.verdict for hit in session.next_round().hits}


def test_a_stray_find_is_folded_unless_it_is_steered(sample):
    session = sample.start_session(relevant=[hit.id for hit in sample.search("jaguar", 12, "Cars 汽车").hits])
    stray = sample.search("insomnia", 1).hits[0].id
    session.add_query("insomnia")
    assert stray in [hit.id for hit in session.next_round(20).hits]
    session.mark(stray, "relevant")
    assert session.cluster(stray).folded
    session.boost_cluster(stray)
    assert not session.cluster(stray).folded
