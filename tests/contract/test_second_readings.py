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
    comparison.resolve("wren", None)
    assert comparison.conflicts == ["wren", "swift"]
