"""Two readers go from database exports to a finished PRISMA diagram."""

import re
from xml.etree import ElementTree

from playwright.sync_api import expect

from tests.formats.samples import typeset

from .browsing import button, expect_read, expect_round, link

# Each abstract, with the key that the first reader presses for it, and the second.
PAPERS = {
    "Melatonin for insomnia in older adults": ("A randomised trial of sleep in two care homes.", "r", "r"),
    "Bright light for nurses on night shifts": ("Sleep was longer after a week of treatment.", "r", "h"),
    "针刺治疗失眠的随机对照试验": ("六十名患者接受针刺，四周后 sleep 质量改善。", "h", "r"),
    "Evening exercise and the onset of sleep": (
        "Forty students were assigned by lot to run or rest.",
        "2",
        "r",
    ),
    "Caffeine and wakefulness in young rats": ("Sleep was scored from implanted electrodes.", "r", "1"),
    "Fruit flies rest more after learning": ("A screen for genes that govern sleep.", "1", "1"),
    "Why we still know so little about naps": ("An opinion on the funding of sleep research.", "2", "i"),
}
MELATONIN, LIGHT, ACUPUNCTURE, EXERCISE, RATS, *_ = TITLES = list(PAPERS)
EXPORTS = {
    "pubmed.ris": "".join(
        f"TY  - JOUR\nTI  - {title}\nAB  - {PAPERS[title][0]}\nDO  - 10.1000/{number}\nER  - \n\n"
        for number, title in enumerate(TITLES[:4])
    ),
    "scopus.csv": "Title,Abstract,DOI\n"
    + "".join(f"{title},{PAPERS[title][0]},10.1000/{number}\n" for number, title in enumerate(TITLES[3:], 3)),
}
BOXES = [
    "Databases and registers (n = 8)",
    "Duplicate records removed (n = 1)",
    "Records screened (n = 7)",
    "Records excluded (n = 3)",
    "Reports sought for retrieval (n = 4)",
    "Reports not retrieved (n = 1)",
    "Reports assessed for eligibility (n = 3)",
    "No trial (n = 1)",
    "Studies included in review (n = 2)",
]


def screen(page, reader):
    page.wait_for_url("**round=1*")
    page.wait_for_load_state()
    for title in page.locator(".hit h2").all_inner_texts():
        page.keyboard.press(PAPERS[title][reader])
    expect_read(page, len(PAPERS))


def press(page, key):
    page.wait_for_load_state()
    with page.expect_navigation():
        page.keyboard.press(key)


def test_two_readers_go_from_exports_to_a_finished_diagram(visit, upload, audit):
    first = visit(empty=True)
    second = visit(empty=True, locale="zh-CN", viewport={"width": 360, "height": 700})
    upload(first, EXPORTS)
    first.goto("/?q=sleep")
    button(first, "Start screening").click()
    expect_round(first, 1)
    first.get_by_text("For a systematic review").click()
    link(first, "Write criteria and reasons for excluding").click()
    first.get_by_label("What is to be included").fill("Trials that treat poor sleep in people")
    first.get_by_label("Reasons for excluding").fill("Animals\nNo trial")
    button(first, "Save").click()
    screen(first, 1)
    link(first, "Export & manage").click()
    link(first, "Readers").click()
    first.get_by_label("Their name").fill("Reader B")
    button(first, "Start their reading").click()

    second.goto("/sessions")
    expect(second.locator(".rows")).not_to_contain_text(re.compile(r"\d 篇"))
    link(second, "sleep").click()  # the wrong one
    button(second, "这是我的: Reader B").click()
    expect(second.locator(".hit[data-mark='']")).to_have_count(len(PAPERS))
    screen(second, 2)
    audit(second)
    second.locator(".hit", has_text=RATS).get_by_role("button", name="笔记").click()
    second.keyboard.type("大鼠")
    link(second, "审阅人").click()
    button(second, "对比").click()
    button(second, "显示双方结果").click()
    expect(second.locator(".heading")).to_contain_text("一致率 71% · kappa 0.42")
    audit(second)

    first.reload()
    link(first, "See the comparison").click()
    disputed = first.locator(".disputed h2")
    if disputed.inner_text() != RATS:
        press(first, "j")
    expect(first.locator(".opinions .card").last).to_have_text(
        re.compile(r"Reader B\s+Irrelevant · Animals\s+大鼠")
    )
    press(first, "r")
    press(first, "u")
    expect(disputed).to_have_text(RATS)
    press(first, "r")
    button(first, "Undo").click()
    expect(disputed).to_have_text(RATS)
    press(first, "1")
    expect(disputed).to_have_text(EXERCISE)
    press(first, "r")
    expect(first.get_by_text("No conflicts are left")).to_be_visible()

    link(first, "Go on to the full texts").click()
    button(first, "Start the full-text stage").click()
    expect(first.locator("[data-status=no_pdf]")).to_have_count(4)
    pdfs = [
        typeset((14, title), *[(10, "Each night was recorded at home.")] * 3)
        for title in (MELATONIN, EXERCISE)
    ]
    first.wait_for_load_state()  # its script sends the files
    first.locator("[type=file]").set_input_files(
        [
            {"name": f"{number}.pdf", "mimeType": "application/pdf", "buffer": pdf}
            for number, pdf in enumerate(pdfs)
        ]
    )
    expect(first.locator("[data-status=to_read]")).to_have_count(2)
    press(first, "n")
    for _ in range(4):
        press(
            first,
            {MELATONIN: "r", ACUPUNCTURE: "r", EXERCISE: "2", LIGHT: "m"}[first.locator("h1").inner_text()],
        )
    second.goto(second.url.partition("/comparison")[0])
    link(second, "全文").click()
    button(second, "这是我的: Reader B · full texts").click()
    expect(second.locator("[data-status=to_read]")).to_have_count(2)
    link(first, "Report").click()
    expect(first.locator("#methods")).to_contain_text("0.42")
    with first.expect_download() as download:
        link(first, "Download SVG").click()
    words = " ".join(ElementTree.parse(download.value.path()).getroot().itertext())
    diagram = " ".join(words.replace("*", "").split())  # without the signs of footnotes
    assert [box for box in BOXES if box not in diagram] == []
