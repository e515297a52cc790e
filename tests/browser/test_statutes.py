from playwright.sync_api import expect

CODE = "Marsh Code\n" + "".join(
    f"Chapter {n}\nReach{n}\n\nArticle {2 * n - 1}\nNo nets here.\nArticle {2 * n}\nNo boats here.\n"
    for n in range(1, 23)
)


def test_a_statute_is_split_filtered_and_read_in_order(visit, upload, audit, collection):
    page = visit(empty=True)
    upload(page, {"code.txt": CODE})
    page.get_by_role("button", name="Split into parts").click()
    expect(page.locator("h1")).to_have_text("45 results")
    page.wait_for_load_state()  # a test can type before the page is shown, which a person cannot

    page.get_by_label("Find in “Chapter”").fill("reach9")
    expect(page.locator("[name='column.chapter']")).to_have_count(1)
    audit(page)
    page.get_by_label("Hide “Keywords”").click()
    expect(page.locator("[name='column.keywords']")).to_have_count(0)
    page.locator("[name='column.chapter']").click()
    expect(page.locator("h1")).to_have_text("2 results")

    page.get_by_role("link", name="Marsh Code, Article 17").click()
    page.locator(".neighbours [rel=next]").click()
    expect(page.locator("h1")).to_have_text("Marsh Code, Article 18")
    page.get_by_role("link", name="Contents").click()
    audit(page)
    page.get_by_role("button", name="Make it whole again").click()
    expect(page.get_by_text("This document has 44 articles")).to_be_visible()
    assert (len(collection), collection.facets.hidden()) == (1, ["keywords"])
