"""From screened abstracts to decided full texts."""

from playwright.sync_api import expect

from tests.formats.samples import typeset

from .browsing import button, link


def file(name, title):
    content = typeset((14, title), *[(10, "Each night of sleep was recorded in the laboratory.")] * 3)
    return {"name": name, "mimeType": "application/pdf", "buffer": content}


def test_pdfs_are_attached_read_and_decided_by_keyboard(page, sample, audit):
    ids = [hit.id for hit in sample.search("sleep", limit=30).hits if hit.title.isascii()][:3]
    first, second, third = (sample.get(id_).title for id_ in ids)
    screening = sample.start_session("sleep", ids)
    screening.set_criteria("Adults only", ["Wrong population"])
    page.goto(f"/sessions/{screening.id}/manage")
    link(page, "Full texts").first.click()
    button(page, "Start the full-text stage").click()
    page.wait_for_url(lambda url: screening.id not in url)
    stage = screening.later_stage

    page.locator("[type=file]").set_input_files([file("a.pdf", first), file("b.pdf", f"{second} again")])
    expect(page.locator(".flashed")).to_have_text("PDFs attached: 1. To be checked: 1.")
    audit(page)
    button(page, "Attach to this").click()
    expect(page.locator("[data-status=to_read]")).to_have_count(2)

    def press(key, heading):
        page.wait_for_load_state()
        with page.expect_navigation():
            page.keyboard.press(key)
        expect(page.locator("h1")).to_have_text(heading)

    press("n", first)
    expect(page.get_by_text("Adults only")).to_be_in_viewport()
    page.wait_for_function("() => document.querySelector('.printed img').naturalWidth")
    page.keyboard.press("f")
    expect(page.locator(".highlight.visited")).to_be_in_viewport()
    audit(page)
    page.keyboard.press("t")
    page.keyboard.type("Table 2")
    page.keyboard.press("Escape")
    press("r", second)
    press("r", third)
    press("u", second)
    press("1", third)
    press("m", "Full texts")
    assert stage.marks == dict(zip(ids, ["relevant", "irrelevant", "skip"], strict=True))
    assert (stage.notes, stage.reasons[ids[1]]) == ({ids[0]: "Table 2"}, "Wrong population")
    assert sample.stage(stage).not_retrieved == ids[2:]

    page.set_viewport_size({"width": 360, "height": 700})
    link(page, first).click()
    button(page, "Text").click()
    expect(page.locator(".prose mark").first).to_be_visible()
    audit(page)
    with page.expect_navigation():
        page.get_by_label("Replace").set_input_files([file("better.pdf", "Another edition")])
    assert [each.name for each in sample.attachments.of(ids[0])] == ["better.pdf"]
    button(page, "Reasons…").click()
    page.get_by_placeholder("Exclude for a new reason").fill("No control group")
    press("Enter", "Full texts")
    assert (stage.reasons[ids[0]], stage.criteria.reasons[-1]) == ("No control group",) * 2
