"""Queries, filters and clusters do what the page says, in Chromium."""

import re

import pytest
from playwright.sync_api import expect

from .browsing import button, expect_read, expect_round, ids, link

FOOD = {"category": ["Food 饮食"]}


def look_up(page, query):
    page.locator("#query").fill(query)
    page.keyboard.press("Enter")
    page.wait_for_url("**/?q=*")


def add_query(page, query):
    page.get_by_label("Another query").fill(query)
    page.keyboard.press("Enter")


def open_cluster(page):
    page.locator(".cluster summary").first.click()
    return page.locator(".cluster[open]")


def test_an_added_query_adds_and_narrowing_is_a_choice(page, started, sample):
    look_up(page, 'title:"E-Type"')
    [found] = ids(page)
    page.keyboard.press("n")
    expect_round(page, 2)
    assert (ids(page)[0], len(ids(page))) == (found, 10)
    button(page, "Limit the session to its conditions").click()
    expect_round(page, 3)
    assert ids(page) == [found]
    button(page, "Lift the limit").click()
    expect_round(page, 4)
    assert started.page().total == len(sample)


def test_a_session_goes_on_without_its_only_query(page, started):
    button(page, "Remove the query sleep").click()
    expect_round(page, 2)
    assert (started.queries, len(ids(page))) == ([], 10)
    button(page, "Undo").click()
    expect_round(page, 3)
    assert started.queries == ["sleep"]


def test_only_the_filters_change_the_filters(page, session):
    page.goto(f"/sessions/{session.id}")
    page.locator("summary", has_text="Filters").click()
    page.get_by_label("Food 饮食").first.check()
    expect_round(page, 4)
    page.go_back()
    expect_round(page, 3)
    expect(page.get_by_role("button", name="Remove the filter")).to_be_visible()
    add_query(page, "sleep")
    expect_round(page, 5)
    link(page, "History").click()
    look_up(page, "jaguar")
    button(page, "Add this query to the session").click()
    expect_round(page, 6)
    assert (session.filters, session.queries[1:]) == (FOOD, ["sleep", "jaguar"])


def test_filters_ticked_before_the_first_round_hold(page, sample):
    page.goto("/?q=苹果")
    page.keyboard.press("r")
    expect(page.locator(".cluster")).to_have_count(1)
    page.get_by_label("Food 饮食").check()
    page.wait_for_url("**category=*")
    button(page, "Next round").click()
    expect_round(page, 1)
    assert sample.session(sample.sessions()[0].id).filters == FOOD


def test_muting_ends_only_this_and_the_reverse(page, session):
    page.goto(f"/sessions/{session.id}")
    button(open_cluster(page), "Only this").click()
    expect_round(page, 4)
    button(open_cluster(page), "Mute").click()
    expect_round(page, 5)
    expect(page.locator(".cluster .tag")).to_have_text(["Muted"])
    assert not any(
        hit.proposed and hit.cluster == session.clusters[0].id for hit in session.state.pages[-1].hits
    )
    button(open_cluster(page), "Only this").click()
    expect_round(page, 6)
    expect(page.locator(".cluster .tag")).to_have_text(["Only this"])


@pytest.mark.parametrize("change", ["Irrelevant", "Clear mark"])
def test_a_clusters_page_outlives_its_earliest_mark(page, session, change):
    cluster = session.clusters[0]
    page.goto(f"/sessions/{session.id}/history?cluster={cluster.id}")
    button(page.locator(f".hit[data-id='\"{cluster.id}\"']"), change).click()
    expect(page.locator("#kinds .count").first).not_to_have_text(str(len(cluster.members)))
    assert page.reload().ok
    assert set(ids(page)) & set(cluster.members[1:])
    expect(page.locator("h1")).not_to_have_text("History")


def test_the_page_of_a_cluster_that_has_gone_says_so(page, sample):
    session = sample.start_session(relevant=["s002"])
    page.goto(f"/sessions/{session.id}/history?cluster=s002")
    page.keyboard.press("i")
    expect(page.locator("h1")).to_have_text("History")
    page.reload()
    expect(page.get_by_text("no relevant documents left")).to_be_visible()


def test_an_operator_needs_no_spaces_in_chinese(page, sample):
    expected = [hit.id for hit in sample.search("苹果 NOT 手机").hits]
    for query in ("苹果NOT手机", "苹果 ＮＯＴ 手机", "苹果ＮＯＴ手机"):
        page.goto(f"/?q={query}")
        assert ids(page) == expected != [hit.id for hit in sample.search("苹果 手机").hits]


def test_history_finds_all_the_words_best_first(page, sample):
    texts = {
        "best": "Selegiline in children: selegiline for children with ADHD",
        "also": "A long report on adults, in which children took selegiline once and other drugs often",
        "drug": "Selegiline in adults",
        "both": "儿童服用司来吉兰",
        "half": "儿童的睡眠",
    }
    sample.add({"id": id_, "text": text} for id_, text in texts.items())
    session = sample.start_session(irrelevant=list(texts))
    page.goto(f"/sessions/{session.id}/history")
    for words, found in (("selegiline in children", ["best", "also"]), ("儿童服用", ["both"])):
        page.get_by_label("Words in a document or note").fill(words)
        with page.expect_navigation():
            button(page, "Find").click()
        assert ids(page) == found


def test_counts_and_names_follow_without_a_reload(page, session):
    page.goto(f"/sessions/{session.id}")
    unread = session.page().total
    page.keyboard.press("s")
    expect(page.locator("#unread")).to_have_text(f"{unread - 1} unread")
    expect(link(page, "Return to 1 skipped")).to_be_visible()

    named = page.locator(".why .cluster-name", has_text=session.clusters[0].label).count()
    cluster = open_cluster(page)
    cluster.get_by_label("Name of the cluster").fill("Orchards")
    page.keyboard.press("Enter")
    assert named
    expect(page.locator(".why .cluster-name", has_text="Orchards")).to_have_count(named)

    word = next(word for word in session.page().words_for if word in session.clusters[0].keywords)
    button(page, f"Strike out “{word}”").click()
    alone = re.compile(rf"(^|\s){word}(\s|$)")
    expect(page.locator(".cluster .keywords, .why dd:not(:has(a))").filter(has_text=alone)).to_have_count(0)


@pytest.mark.parametrize(
    ("query", "hint", "rounds"),
    [
        ("zzyzx", "was not added", 1),
        ("???", "no words to search for", 1),
        ("(jaguar", "A bracket is not closed", 2),
        ("snoring AND apnoea", "has a mark already", 2),
    ],
)
def test_an_added_query_that_is_amiss_gets_a_hint(page, started, sample, query, hint, rounds):
    started.mark_many(dict.fromkeys(sample.matching_ids("snoring"), "irrelevant"))
    add_query(page, query)
    expect(page.get_by_text(hint)).to_be_visible()
    assert started.rounds == len(started.queries) == rounds


def test_a_document_opened_from_a_search_can_be_marked(page, sample):
    page.goto("/?q=苹果&category=Food 饮食")
    opened = ids(page)[0]
    page.keyboard.press("o")
    button(page.locator(".document"), "Relevant").click()
    expect(page).to_have_url(re.compile("session="))
    expect(page.locator(".saving")).to_have_count(0)
    page.go_back()
    expect_read(page, 1)
    [summary] = sample.sessions()
    session = sample.session(summary.id)
    assert (session.query, session.filters, session.marks) == ("苹果", FOOD, {opened: "relevant"})


def test_next_round_straight_after_back_is_not_cancelled(page, sample):
    page.goto("/?q=jaguar")
    page.keyboard.press("o")
    button(page.locator(".document"), "Relevant").click()
    expect(page).to_have_url(re.compile("session="))
    asked = []
    page.route("**/begun?*", lambda route: asked.append(route))
    page.route(
        "**/rounds", lambda route: (asked[0].continue_(), page.wait_for_timeout(300), route.continue_())
    )
    page.go_back()
    page.keyboard.press("n")
    expect_round(page, 1)
    assert len(sample.sessions()) == 1


def test_an_ambiguous_query_shows_its_senses(page):
    page.goto("/?q=苹果")
    for number in (1, 2):
        categories = page.locator(".byline .tag").all_inner_texts()
        assert 3 <= sum(name in ("Technology 科技", "Finance 财经") for name in categories) <= 7
        page.keyboard.press("n")
        expect_round(page, number)
