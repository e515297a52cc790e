"""The flow diagram as a browser sets it, and taking the report away."""

import pytest
from playwright.sync_api import expect

REASONS = [
    "Not a randomised controlled trial, or the method of allocation was not reported anywhere",
    "对照组不符合要求（未设安慰剂或阳性药物对照，或对照措施描述不清，且未能联系到作者）",
    "WWW.MMM@%" * 8,
    'Follow-up < 4 weeks & "no" outcome\x01',
    "Year",
    *(f"Reason {number}" for number in range(20)),
]
STICKING_OUT = """[...document.querySelectorAll("text")].filter((text) => {
    const box = text.closest(".box")?.firstElementChild ?? document.documentElement;
    const frame = box.getBoundingClientRect();
    const { left, right, top, bottom } = text.getBoundingClientRect();
    return left < frame.left || right > frame.right || top < frame.top || bottom > frame.bottom;
}).map((text) => text.textContent)"""


@pytest.mark.parametrize(
    ("locale", "download", "copy", "box"),
    [
        ("en", "Download SVG", "Copy the text", "Reports excluded:"),
        ("zh", "下载 SVG", "复制文字", "排除的报告："),
    ],
)
def test_the_downloaded_diagram_has_room_for_any_wording(
    visit, sample, tmp_path, locale, download, copy, box
):
    ids = sample.matching_ids()[: len(REASONS)]
    stage = sample.next_stage(sample.start_session("", relevant=ids).id)
    for id_, reason in zip(ids, REASONS, strict=True):
        stage.mark(id_, "irrelevant", reason=reason)
    page = visit(locale=locale, permissions=["clipboard-read"], viewport={"width": 360, "height": 700})
    page.goto(f"/sessions/{stage.id}/report")
    assert page.locator(".prisma svg").bounding_box()["width"] < 360
    page.get_by_role("button", name=copy).click()
    assert page.evaluate("navigator.clipboard.readText()").strip() == page.inner_text("#methods")

    with page.expect_download() as started:
        page.get_by_role("link", name=download).click()
    started.value.save_as(path := tmp_path / started.value.suggested_filename)
    page.goto(path.as_uri())
    for text in (box, "Year (n = 1)", "Reason 19 (n = 1)"):
        expect(page.get_by_text(text, exact=True)).to_be_visible()
    assert page.evaluate(STICKING_OUT) == []
