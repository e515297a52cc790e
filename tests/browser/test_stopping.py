from playwright.sync_api import expect


def test_the_notice_follows_each_mark_both_ways(page, sample):
    session = sample.start_session("jaguar", filters={"category": ["Cars 汽车"]})
    _, found, *others = session.next_ids(100)
    session.mark_many({found: "relevant"} | dict.fromkeys(others, "irrelevant"))
    page.goto(f"/sessions/{session.id}")
    notice = page.locator("#can-stop .notice.good")
    expect(page.locator("#stopping")).to_contain_text("The next 1 should")
    page.keyboard.press("r")
    expect(notice).to_be_visible()
    page.keyboard.press("u")
    expect(notice).to_have_count(0)


def test_the_report_goes_by_what_was_chosen_on_progress(page, sample):
    session = sample.start_session("jaguar")
    session.mark_many({hit.id: "relevant" for hit in session.next_round().hits})
    page.goto(f"/sessions/{session.id}/progress")
    page.select_option("#target", "0.8")
    expect(page.locator(".answer .statement")).to_contain_text("80%")
    page.wait_for_load_state()
    page.select_option("#strict", "true")
    expect(page.locator(".answer .statement")).to_contain_text("95% confident")
    page.goto(f"/sessions/{session.id}/report")
    expect(page.locator("main")).to_contain_text("at least 80% are found")
    expect(page.locator("main")).to_contain_text("Hypergeometric test")
