"""The smallest clusters, folded into “Other”, in Chromium."""

from playwright.sync_api import expect

from .browsing import button


def test_a_folded_cluster_can_be_reached_and_steered(page, sample, audit):
    session = sample.start_session(relevant=[hit.id for hit in sample.search("jaguar", 12, "Cars 汽车").hits])
    session.add_query("insomnia")
    stray = next(hit.id for hit in session.next_round().hits if hit.category == "Health 健康")
    session.mark(stray, "relevant")
    page.goto(f"/sessions/{session.id}")
    cluster = page.locator(f"#cluster-{stray}")
    expect(cluster).to_be_hidden()
    expect(page.locator("main")).not_to_contain_text("Undecided")
    page.locator("#other-summary").click()
    cluster.locator("summary").click()
    audit(page)
    button(cluster, "Boost").click()
    expect(page.locator(f"#clusters > #cluster-{stray} .tag")).to_have_text("Boosted")
