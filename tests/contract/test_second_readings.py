"""Two people screen for one question, each blind to the other, and then compare."""

import pytest
from sklearn.metrics import cohen_kappa_score

from searchapp import SearchAppError
from searchapp.session import AgreedDecision

IN, OUT = "relevant", "irrelevant"
BIRDS = ["owl", "heron", "wren", "swift", "stork", "crane", "finch", "robin", "raven", "gull", "tern", "rook"]


@pytest.fixture(scope="module")
def birds(opener, back_end):
    collection = opener(back_end)
    collection.add(
        {"id": bird, "title": f"The {bird}", "text": f"{bird} nest " * (n + 1), "year": 2000 + n % 2}
        for n, bird in enumerate(BIRDS)
    )
    return collection


@pytest.fixture
def pair(birds):
    """They differ on the wren and the swift."""
    first = birds.start_session("nest")
    second = birds.second_reading(first.id, name="Reader B")
    first.mark_many(
        {"owl": IN, "heron": OUT, "wren": IN, "swift": OUT, "stork": IN, "gull": OUT, "crane": "skip"}
    )
    second.mark_many({"owl": "highly_relevant", "wren": OUT, "swift": IN, "crane": IN, "gull": OUT})
    second.mark("heron", OUT, reason="Too tall")
    return first, second


def included(session):
    return {work for work, decision in session.agreed_decisions().items() if decision.mark.is_relevant}


def test_a_confined_session_serves_counts_and_stops_within_its_documents(birds):
    session = birds.start_session("nest")
    session.confine(["owl", "heron", "wren"])
    page, review = session.next_round(2), birds.review(session.id)
    assert (page.total, page.facets["year"]) == (3, {"2001": 1, "2000": 2})
    assert set(review.draw_sample(10)) == {"owl", "heron", "wren"}
    session.mark_many({hit.id: IN for hit in page.hits})
    assert (review.stopping().covered, review.stopping().unread, session.count_unread("nest")) == (3, 1, 1)
    session.mark_many({hit.id: OUT for hit in session.next_round().hits})
    assert sorted(session.marks) == session.confined_to == ["heron", "owl", "wren"]
    assert (review.stopping().statement, review.stopping().notes) == ("Every document has been read.", [])
    session.confine(["owl", "rook"])
    assert [hit.id for hit in session.next_round().hits] == ["rook"]


def test_a_reason_lasts_as_long_as_its_exclusion(birds):
    session = birds.start_session("nest")
    session.mark("owl", OUT, reason=" Wrong  population ")
    session.mark("owl", OUT)
    assert session.reasons == {"owl": "Wrong population"}
    session.mark("owl", OUT, reason="Too old")
    session.mark("owl", IN)
    assert session.reasons == {}
    session.undo()
    assert session.hits(["owl"])[0].reason == "Too old"
    with pytest.raises(SearchAppError, match="Only an irrelevant mark"):
        session.mark("owl", IN, reason="Too old")


def test_agreed_decisions_are_a_readers_own_until_they_compare(birds, pair):
    first, second = pair
    assert (included(first), included(second)) == ({"owl", "wren", "stork"}, {"owl", "swift", "crane"})
    comparison = birds.compare(first.id, second.id)
    assert (comparison.conflicts, comparison.only_first, comparison.only_second) == (
        ["wren", "swift"],
        ["stork"],
        ["crane"],
    )
    assert included(first) == included(second) == {"owl", "wren", "swift", "stork", "crane"}
    assert first.agreed_decisions()["swift"] == AgreedDecision(IN, unresolved=True)
    assert first.agreed_decisions()["heron"] == AgreedDecision(OUT, "Too tall")


def test_a_resolution_changes_neither_mark_nor_kappa_and_can_be_taken_back(birds, pair):
    first, second = pair
    comparison, marks = birds.compare(second.id, first.id), (first.marks, second.marks)
    comparison.resolve("wren", OUT, reason="Too small")
    assert (comparison.conflicts, comparison.resolved) == (["swift"], ["wren"])
    assert first.agreed_decisions()["wren"] == AgreedDecision(OUT, "Too small", resolved=True)
    assert (first.marks, second.marks) == marks
    assert comparison.kappa == pytest.approx(cohen_kappa_score([1, 0, 1, 0, 0], [1, 0, 0, 1, 0]))
    assert (comparison.both, comparison.agreement) == (5, 0.6)
    comparison.resolve("heron", OUT)
    assert first.agreed_decisions()["heron"] == AgreedDecision(OUT, "Too tall", resolved=True)
    comparison.resolve("wren", None)
    assert comparison.conflicts == ["wren", "swift"]


def test_a_resolution_lapses_when_a_reader_whom_it_did_not_overrule_decides_against_it(birds, pair):
    first, second = pair
    comparison = birds.compare(first.id, second.id)
    comparison.resolve("wren", OUT)
    first.mark("wren", "highly_relevant")
    assert "wren" not in included(first)
    second.mark("wren", IN)
    assert ("wren" in included(first), comparison.resolved, comparison.marked_since) == (True, [], 1)
    first.mark("wren", OUT)
    assert "wren" in comparison.conflicts


def test_readers_can_go_blind_again_and_keep_their_resolutions(birds, pair):
    first, second = pair
    first.note("wren", "Small")
    second.note("wren", "Too small")
    comparison = birds.compare(first.id, second.id)
    comparison.resolve("wren", OUT)
    assert second.agreed_notes() == {"wren": "Small\n\nReader B: Too small"}
    comparison.hide()
    assert (included(first), second.comparisons()) == ({"owl", "wren", "stork"}, [])
    assert second.agreed_notes() == {"wren": "Too small"}
    with pytest.raises(SearchAppError, match="not being compared"):
        comparison.resolve("swift", IN)
    assert birds.compare(first.id, second.id).resolved == ["wren"]


def listed(collection, *sessions):
    summaries = {summary.id: summary for summary in collection.sessions()}
    return [(summaries[each.id].reading, summaries[each.id].relevant) for each in sessions]


def test_lists_give_no_counts_of_a_blind_reading_its_copy_or_its_next_stage(birds, pair):
    first, second = pair
    sessions = first, second, birds.copy_session(second.id), birds.next_stage(first.id)
    assert listed(birds, *sessions) == [("first", None), ("second", None), (None, None), (None, None)]
    assert {each.id for each in sessions}.isdisjoint(each.id for each in birds.similar_sessions("nest"))
    birds.compare(first.id, second.id)
    assert listed(birds, *sessions) == [("first", 3), ("second", 3), (None, 3), (None, 0)]


@pytest.mark.parametrize("leaving", [0, 1])
def test_a_copy_and_a_reading_whose_partner_is_deleted_have_only_their_own_marks(birds, pair, leaving):
    birds.compare(*pair).resolve("owl", OUT)
    staying, own = (
        pair[1 - leaving],
        {work for work, mark in pair[1 - leaving].marks.items() if mark.is_relevant},
    )
    assert included(birds.copy_session(staying.id)) == own
    assert "owl" not in included(staying)
    birds.delete_session(pair[leaving].id)
    assert (included(staying), listed(birds, staying)) == (own, [(None, 3)])
    birds.compare(staying.id, birds.second_reading(staying.id).id)
    assert included(staying) == own


def test_two_sessions_that_began_apart_can_be_compared_and_separated(birds):
    one, other = birds.start_session("", ["owl", "wren"]), birds.start_session("", ["owl"], ["wren"])
    comparison = birds.compare(one.id, other.id)
    assert comparison.conflicts == ["wren"]
    comparison.separate()
    assert (included(other), listed(birds, one, other)) == ({"owl"}, [(None, 2), (None, 1)])
    assert len(birds.second_reading(one.id).next_round().hits) == 10


def test_a_third_reader_stays_blind_and_can_reopen_a_resolution(birds, pair):
    first, second = pair
    third = birds.second_reading(second.id, "Reader C")
    third.mark("wren", IN)
    birds.compare(first.id, second.id).resolve("wren", OUT)
    assert (included(third), listed(birds, second)) == ({"wren"}, [("second", None)])
    assert birds.compare(third.id, second.id).conflicts == ["wren"]


def test_a_second_reading_has_the_question_and_shares_the_criteria(birds):
    first = birds.start_session("nest NOT owl", ["wren"], filters={"year": ["2000"]})
    first.set_criteria("Small birds", ["Too tall", " ", "Too tall"])
    second = birds.second_reading(first.id, "Reader B")
    assert (second.marks, second.undo(), second.criteria.reasons) == ({}, [], ["Too tall"])
    assert {hit.id for hit in second.next_round().hits} == set(BIRDS[2::2])
    second.set_criteria("Any bird")
    assert first.criteria.text == "Any bird"


def test_a_share_covers_only_what_the_first_has_read_whatever_its_later_filters(birds):
    first = birds.start_session("nest")
    with pytest.raises(SearchAppError, match="marked nothing"):
        birds.second_reading(first.id, share=1)
    first.mark_many(dict.fromkeys(BIRDS[:4], OUT))
    first.set_filters({"year": ["2000"]})
    assert {hit.id for hit in birds.second_reading(first.id, share=1).next_round().hits} == set(BIRDS[:4])
    drawn = set((half := birds.second_reading(first.id, share=0.5)).confined_to)
    assert len(drawn) == len(drawn & set(BIRDS[:4])) == 2
    first.mark_many(dict.fromkeys(BIRDS[4:10], OUT))
    birds.confine_reading(half.id, 0.5)
    assert len(half.confined_to) >= 5
    assert drawn < set(half.confined_to) < set(BIRDS[:10])


def test_joining_duplicates_brings_their_marks_and_resolutions_together(birds, pair):
    first, second = pair
    comparison = birds.compare(first.id, second.id)
    comparison.resolve("wren", OUT)
    first.mark_many({"tern": IN, "rook": IN})
    second.mark_many({"tern": OUT, "rook": OUT})
    comparison.resolve("tern", IN)
    comparison.resolve("rook", OUT)
    joins = [birds.duplicates.join("tern", "rook"), birds.duplicates.join("wren", "finch")]
    tern, wren = (birds.work(id_).document.id for id_ in ("tern", "wren"))
    assert (comparison.conflicts, comparison.resolved) == (["swift", tern], [wren])
    comparison.resolve("rook", OUT)
    assert comparison.conflicts == ["swift"]
    for join in joins:
        birds.duplicates.undo(join.id)
    assert set(comparison.resolved) == {"wren", "tern", "rook"}
