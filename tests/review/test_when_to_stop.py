from dataclasses import replace

import pytest
from buscarpy import calculate_h0

from searchapp import Collection, SearchAppError
from searchapp.records import Origin


@pytest.fixture
def user(user):
    user.review.aim(strict=True)
    return user


def read_to_the_end(user):
    user.read(10, 10, 10)
    while more := user.review.stopping().more:
        user.read(more)
    return user.review.stopping()


def test_a_ranked_review_is_tested_as_buscarpy_tests_it(user):
    outcomes = user.read(10, 10, 10, 100)
    stopping = user.review.stopping()
    assert stopping.p_value == pytest.approx(calculate_h0(outcomes, 300))
    assert (stopping.read, stopping.counted, stopping.unread) == (130, 130, 170)
    assert stopping.found == sum(outcomes)
    assert f"{stopping.more} more in a row" in stopping.statement
    assert not stopping.can_stop
    assert not stopping.notes


def test_it_says_stop_plainly_and_before_everything_is_read(user):
    stopping = read_to_the_end(user)
    assert stopping.statement == "95% confident that at least 95% are found."
    assert stopping.can_stop
    assert stopping.unread
    user.session.undo()
    assert not user.review.stopping().can_stop


@pytest.mark.parametrize("origin", [Origin.IMPORTED, Origin.CHOSEN, Origin.SAMPLED, Origin.RANKED])
def test_irrelevant_marks_that_no_round_served_are_not_a_run(user, origin):
    outcomes = user.read(10, 10)
    unwanted = [id_ for id_ in user.unread() if not user.wants(id_)][:100]
    user.session.mark_many(dict.fromkeys(unwanted, "irrelevant"), origin=origin)
    stopping = user.review.stopping()
    assert (stopping.read, stopping.counted) == (120, 20)
    assert stopping.p_value == pytest.approx(calculate_h0(outcomes, 200))
    assert "Not counted: 100" in stopping.notes[0]


def test_marking_the_relevant_first_does_not_make_the_rest_of_the_page_a_run(user):
    hits = [hit.id for hit in user.session.next_round(200).hits]
    user.session.mark(hits[-1], "relevant")
    user.session.mark_many(dict.fromkeys(hits[:-1], "irrelevant"))
    assert user.review.stopping().p_value == pytest.approx(calculate_h0([0] * 199 + [1], 300))


def test_a_find_that_the_ranking_missed_ends_the_run(user):
    outcomes = user.read(10, 10, 200)
    user.session.mark(user.unread()[0], "relevant")
    assert user.review.stopping().p_value == pytest.approx(calculate_h0([*outcomes, 1], 300))


@pytest.mark.parametrize("mark", ["skip", None])
def test_a_document_left_undecided_is_unread_and_must_be_decided(user, mark):
    first, *rest = (hit.id for hit in user.session.next_round(10).hits)
    user.session.mark_many({first: mark} | dict.fromkeys(rest, "relevant"))
    hits = user.session.next_round(285, fresh=True).hits
    user.session.mark_many({hit.id: "irrelevant" for hit in hits})
    stopping = user.review.stopping()
    assert (stopping.unread, stopping.undecided, stopping.more, stopping.can_stop) == (6, 1, 0, False)
    assert "leaving aside the 1" in stopping.statement
    user.session.mark(first, "relevant")
    assert user.review.stopping().can_stop


def test_marks_say_nothing_of_later_imports_until_those_are_read(user):
    read_to_the_end(user)
    user.collection.add([{"id": "late", "text": "Tides and the moon", "source": "more.ris"}])
    stopping, new = user.review.stopping(), user.review.new_since_import()
    assert (stopping.can_stop, stopping.counted, stopping.late) == (False, stopping.found, ["late"])
    assert (new.count, new.documents, new.sources) == (1, ["late"], {"more.ris": 1})
    user.session.mark("late", "irrelevant")
    assert user.review.stopping().can_stop
    assert user.review.new_since_import().count == 0


def test_a_replaced_text_is_as_new_as_an_import(user):
    read_to_the_end(user)
    retitled, relabelled = map(user.collection.get, user.unread()[:2])
    user.collection.add([replace(relabelled, label="Another")])
    assert user.review.stopping().can_stop
    user.collection.add([replace(retitled, title="A new virus")])
    stopping = user.review.stopping()
    assert (stopping.can_stop, stopping.late) == (False, [retitled.id])
    user.session.mark(retitled.id, "irrelevant")
    assert user.review.stopping().can_stop


def test_a_restore_brings_back_the_statement_of_that_time(user, tmp_path):
    user.read(20)
    before = user.review.stopping()
    user.collection.backup(tmp_path / "backup")
    user.session.set_filters({"category": [user.collection.get("s001").label]})
    assert user.review.stopping().covered < 300
    Collection.restore(tmp_path / "backup", user.collection.folder, overwrite=True).close()
    user.session.mark(user.unread()[0], "irrelevant")
    after = user.review.stopping()
    assert (after.covered, after.read, after.counted) == (300, 21, before.counted)


def test_the_session_remembers_its_aim_and_undo_leaves_it(user):
    user.read(10)
    user.review.aim(0.8)
    assert user.review.stopping(0.9, strict=False).target == 0.9
    assert len(user.session.undo()) == 10
    with Collection.open(user.collection.folder) as again:
        stopping = again.review(user.session.id).report().stopping
    assert (stopping.target, stopping.confidence, stopping.strict) == (0.8, 0.95, True)
    with pytest.raises(SearchAppError, match="strict"):
        user.review.aim(strict="yes")


def test_a_filter_narrows_the_statement_and_its_marks_do_not_vouch_for_the_rest(user):
    label = user.collection.get("s001").label
    size = user.collection.search(category=label).total
    user.session.set_filters({"category": [label]})
    user.read(size - 5)
    stopping = user.review.stopping()
    assert (stopping.covered, stopping.counted, stopping.unread) == (size, size - 5, 5)
    assert f"{size} of 300 documents" in stopping.notes[0]
    user.session.set_filters({})
    stopping = user.review.stopping()
    assert (stopping.covered, stopping.counted) == (300, stopping.found)


def test_marks_from_a_wider_ranking_count_within_a_filter(user):
    user.read(100)
    user.session.set_filters({"category": [user.collection.get("s001").label]})
    stopping = user.review.stopping()
    assert stopping.found < stopping.counted == stopping.read < 100


def test_an_exclusion_in_a_query_works_as_a_filter(sample, start):
    user = start(sample, "virus NOT 的")
    user.read(50)
    assert user.review.stopping().covered == sample.search("NOT 的").total < 300
    user.session.add_query("virus")
    user.session.remove_query("virus NOT 的")
    stopping = user.review.stopping()
    assert (stopping.covered, stopping.counted) == (300, stopping.found)


@pytest.mark.parametrize("steering", ["mute", "focus"])
def test_pages_drawn_from_only_some_clusters_are_not_a_run(user, steering):
    user.read(10)
    session, cluster = user.session, user.session.clusters[0].id
    session.mute_cluster(cluster) if steering == "mute" else session.focus_cluster(cluster)
    session.mark_many({hit.id: "irrelevant" for hit in session.next_round(50).hits})
    assert user.review.stopping().counted == 10
    assert "muted or shown alone" in user.review.stopping().notes[-1]
    session.mute_cluster(cluster, False) if steering == "mute" else session.focus_cluster(None)
    user.read(20)
    assert user.review.stopping().counted == 30


@pytest.mark.parametrize("share", [0, 1.0, 95, "0.95", float("nan"), None])
def test_a_bad_target_or_confidence_is_refused(user, share):
    for name in ("target", "confidence"):
        with pytest.raises(SearchAppError, match=name):
            user.review.stopping(**{name: share})


def test_a_random_check_that_finds_many_withdraws_the_statement(sample):
    session = sample.start_session("jaguar")
    review, wanted = sample.review(session), set(sample.matching_ids("jaguar"))
    while not review.stopping(0.8).can_stop:
        session.mark_many(
            {id_: "relevant" if id_ in wanted else "irrelevant" for id_ in session.next_ids(20)}
        )
    first, *others = review.draw_sample(3)
    review.mark_many_sampled({first: "relevant"} | dict.fromkeys(others, "irrelevant"))
    doubted = review.stopping(0.8)
    assert (doubted.can_stop, doubted.dry) == (False, False)
    assert "random check suggests" in doubted.statement
    assert doubted.forecast[1] > 20
    review.mark_many_sampled(dict.fromkeys(review.draw_sample(60), "irrelevant"))
    assert "random check" not in review.stopping(0.8).statement


def test_nothing_is_said_to_have_run_dry_before_a_find(sample):
    session = sample.start_session("jaguar 病毒")
    session.mark_many(dict.fromkeys(session.next_ids(60), "irrelevant"))
    stopping = sample.review(session).stopping()
    assert (stopping.outlook, stopping.dry) == (None, False)


def test_reading_all_that_passes_a_filter_is_not_called_everything(sample):
    session = sample.start_session("jaguar", filters={"category": "Cars 汽车"})
    session.mark_many(dict.fromkeys(session.next_ids(100), "irrelevant"))
    assert (
        sample.review(session).stopping().statement == "Every document that passes the filters has been read."
    )
