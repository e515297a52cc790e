from playwright.sync_api import Locator, expect

from tests.contract.test_topics import about


def test_from_home_to_a_topic_a_subtopic_a_name_and_a_session(visit, collection, audit):
    collection.add([*about("owl", 400), *about("dough", 400), *about("orbit", 400)])
    topic, *_, smallest = collection.topics()
    collection.rename_topic(smallest.id, "A long name · " * 7)
    page = visit(empty=True)
    page.goto("/")
    audit(page)
    first, *_, last = (
        box["width"] * box["height"] for box in map(Locator.bounding_box, page.locator(".tile").all())
    )
    assert first > last
    assert topic.size > smallest.size
    assert page.locator(".tile").last.evaluate("(tile) => tile.scrollHeight <= tile.clientHeight")

    page.locator(".tile").first.click()
    expect(page.locator("h1")).to_have_text(f"{topic.size} results")
    page.wait_for_load_state()
    audit(page)
    part = topic.subtopics[0]
    page.locator(".subtopic input").first.check()
    expect(page.locator("h1")).to_have_text(f"{part.size} results")

    page.get_by_role("button", name="Rename").click()
    page.locator("#rename-topic").get_by_label("Name").fill("Mine")
    page.keyboard.press("Enter")
    expect(page.locator(".topic > h2")).to_have_text("Mine")

    page.goto("/")
    page.locator(".tile button").first.click()
    page.wait_for_url("**/sessions/*")
    expect(page.locator(".hit")).to_have_count(10)
    assert collection.session(collection.sessions()[0].id).filters == {"topic": [topic.id]}


def test_results_in_groups_can_be_opened_and_marked(page, sample, audit):
    page.goto("/?q=jaguar")
    page.get_by_role("link", name="In groups").click()
    expect(page.locator(".group")).to_have_count(2)
    audit(page)
    page.get_by_role("link", name="Show all 12").last.click()
    expect(page.locator(".hit")).to_have_count(10)
    page.wait_for_load_state()
    with page.expect_response(lambda answer: "/marks" in answer.url):
        page.keyboard.press("r")
    assert (
        list(sample.session(sample.sessions()[0].id).marks) == sample.search_groups("jaguar")[1].members[:1]
    )
