import pytest

from searchapp import Collection, SearchAppError
from searchapp.records import Origin
from searchapp.review.hypergeometric import relevant_interval


def mark_sample(user, marks):
    for document, mark in zip(user.review.draw_sample(len(marks)), marks, strict=True):
        user.review.mark_sampled(document, mark)
    return user.review.sample_check()


def test_a_draw_is_of_the_unread_and_survives_a_restart(user):
    user.read(100)
    assert user.review.sample_check() is None
    drawn = user.review.draw_sample(50)
    assert len(set(drawn) & set(user.unread())) == 50
    user.review.mark_sampled(drawn[0], "relevant")
    assert user.session.history()[-1].origin is Origin.SAMPLED
    with Collection.open(user.collection.folder) as again:
        check = again.review(again.session(user.session.id)).sample_check()
    assert (check.documents, check.pending, check.population) == (drawn, drawn[1:], 200)
    assert check.estimate is None


def test_the_estimate_is_of_what_is_still_unread(user):
    found = sum(user.read(100))
    estimate = mark_sample(user, ["relevant"] * 4 + ["irrelevant"] * 36).estimate
    low, high = relevant_interval(200, 40, 4, 0.95)
    assert (estimate.left, estimate.low, estimate.high) == (16, low - 4, high - 4)
    assert estimate.lowest_recall == (found + 4) / (found + high)
    user.session.mark(user.unread()[0], "relevant")
    assert user.review.sample_check().estimate.high == high - 5


def test_a_clean_sample_does_not_claim_that_nothing_is_left(user):
    estimate = mark_sample(user, ["irrelevant"] * 30).estimate
    assert (estimate.left, estimate.low) == (0, 0)
    assert estimate.high > 25


def test_a_skipped_document_could_go_either_way(user):
    check = mark_sample(user, ["skip"] * 3 + ["irrelevant"] * 27)
    assert (check.estimate.low, check.estimate.high) == (0, relevant_interval(300, 30, 3, 0.95)[1])
    assert check.notes
    assert mark_sample(user, ["skip"]).estimate is None


def test_deleting_and_importing_after_the_draw(user):
    drawn = mark_sample(user, ["irrelevant"] * 5).documents
    user.collection.delete(drawn[:1])
    user.collection.add([{"text": "Tides and the moon"}])
    check = user.review.sample_check()
    assert check.documents == drawn[1:]
    assert "imported since" in check.notes[0]


def test_refusals(user):
    with pytest.raises(SearchAppError, match="not in the sample"):
        user.review.mark_sampled("s001", "relevant")
    with pytest.raises(SearchAppError, match="from 1 to 1000"):
        user.review.draw_sample(0)
    assert len(user.review.draw_sample(1000)) == 300
    user.read(300)
    with pytest.raises(SearchAppError, match="no unread"):
        user.review.draw_sample(5)


def test_every_check_stays_in_the_report(user):
    first, second = mark_sample(user, ["irrelevant"] * 5), mark_sample(user, ["irrelevant"] * 7)
    report = user.review.report()
    assert [check.documents for check in report.samples] == [first.documents, second.documents]
    assert report.sample == second
    assert "about 0 relevant ones still unread" in first.statement
