"""Deciding which records are one work, in Chromium."""

import pytest
from playwright.sync_api import expect

from .browsing import button, link

SUBJECTS = ("owls", "bats", "seals")


@pytest.fixture
def page(visit):
    return visit(empty=True)


@pytest.fixture
def add(collection, tmp_path):
    def add_table(name, rows):
        (tmp_path / name).write_text("\n".join(["title,abstract,authors,year,doi", *rows]), "utf-8")
        collection.add_files(tmp_path / name)

    return add_table


@pytest.fixture
def doubtful(add):
    """Three pairs, each a year and a word apart."""
    for name, year, season in (("a.csv", 2010, "winter"), ("b.csv", 2011, "summer")):
        rows = [
            f"How {subject} sleep when the nights are long,We watched them for a whole {season} and noted "
            f"when each of the {subject} slept and woke again.,{author} A,{year},"
            for subject, author in zip(SUBJECTS, ("Alpha", "Bravo", "Charlie"), strict=True)
        ]
        add(name, rows)


def press(page, key):
    page.wait_for_load_state()  # its text can be read before its scripts have run
    with page.expect_navigation():
        page.keyboard.press(key)


@pytest.mark.usefixtures("doubtful")
def test_the_queue_is_worked_with_keys_and_undone(page, collection):
    page.goto("/collection")
    page.locator(".figures div", has_text="Possible duplicates").get_by_role("link").click()
    expect(page.locator(".records mark")).to_have_text(["2010", "winter", "2011", "summer"])
    expect(page.locator(".records li").first.locator(".differs dt")).to_contain_text(["Year", "Abstract"])
    for key in "jjs":
        press(page, key)
    expect(page.locator(".deciding")).to_contain_text("Pair 2 of 2")
    expect(page.locator(".decided")).to_contain_text("Same work · How seals")
    assert [collection.search(subject).total for subject in SUBJECTS] == [2, 2, 1]
    press(page, "d")
    button(page, "Different works").click()
    expect(page.locator(".empty h2")).to_have_text("Nothing to check")
    for subject in SUBJECTS:
        press(page, "u")
        expect(page.locator(".title-field").first).to_contain_text(subject)
    assert (len(collection.duplicates.possible()), collection.search("seals").total) == (3, 2)


@pytest.mark.usefixtures("doubtful")
def test_undo_leaves_a_colleagues_decision_which_the_list_can_undo(page, collection):
    page.goto("/duplicates/possible")
    press(page, "d")
    theirs = collection.duplicates.join(*collection.duplicates.possible()[0])
    page.reload()
    press(page, "u")
    assert collection.duplicates.decisions() == [theirs]
    expect(page.locator(".decided")).to_have_count(0)
    link(page, "Decisions").click()
    expect(page.locator(".decisions li")).to_contain_text(["Same work"])
    button(page, "Undo").click()
    expect(page.locator(".empty h2")).to_have_text("No decisions yet")


def test_joined_records_are_opened_separated_and_joined_again(page, add, collection):
    for name in ("first", "second"):
        add(
            f"{name}.csv",
            [f"Sleep in the ward of {n}x,From the {name} file.,,,10.1000/{n}" for n in range(11)],
        )
    page.goto("/duplicates?page=2")
    expect(page.locator(".text-field dd")).to_have_text(["From the first file.", "From the second file."])
    button(page, "Not a duplicate").click()
    expect(page.locator(".records")).to_have_count(10)
    assert collection.search("sleep").total == 12
    button(page, "Undo").click()
    link(page, "second.csv").click()
    expect(page.locator(".prose")).to_have_text("From the second file.")
    button(page, "Delete this document").click()
    expect(page.locator(".dialog:popover-open")).to_contain_text("Only this copy goes")
    button(page, "Delete for good").click()
    expect(page.locator("h1")).to_have_text("11 results")
    assert len(collection) == 21


def test_a_missed_duplicate_is_joined_from_a_documents_page(page, add, collection):
    add("a.csv", ["针灸治疗失眠,随机对照试验,,,", "Owls,They hunt,,,", "失眠的针灸疗法,随机试验,,,"])
    page.goto("/?q=对照")
    page.locator(".hit h2 a").click()
    link(page, "Join with a duplicate that was missed").click()
    link(page, "Compare").click()
    expect(page.locator(".text-field mark")).to_have_text(["对照"])
    button(page, "Same work").click()
    expect(page.locator("#copies .title-field dd")).to_have_text(["针灸治疗失眠", "失眠的针灸疗法"])
    assert collection.search("失眠").total == 1
    button(page.locator(".decided"), "Undo").click()
    expect(page.locator("#copies")).to_have_count(0)


@pytest.mark.usefixtures("doubtful")
@pytest.mark.parametrize(("locale", "scheme", "width"), [("en", "light", 1280), ("zh-CN", "dark", 360)])
def test_the_collections_pages_are_accessible_and_fit(
    visit, audit, upload, collection, locale, scheme, width
):
    page = visit(empty=True, locale=locale, color_scheme=scheme, viewport={"width": width, "height": 800})
    wide = "title,abstract,more,doi2\nOwls,They hunt," + "A long story of the night. " * 6 + ",\n"
    upload(page, {"long_name" * 12 + ".csv": "p,q\n1,2\n", "wide.csv": wide, "no.pdf": "x"})
    audit(page)
    page.goto("/duplicates/possible")
    press(page, "s")
    (shown, hidden), (first, second) = collection.duplicates.groups()[0], collection.duplicates.possible()[0]
    for path in (
        *("/collection", "/imports/3/undo", "/imports/1/columns?file=1", "/sources/delete?source=a.csv"),
        *("/duplicates", "/duplicates/possible", "/duplicates/decisions", f"/duplicates/missed?id={shown}"),
        *(f"/duplicates/pair?first={first}&second={second}", f"/document?id={hidden}", "/jobs/import-0-0"),
    ):
        assert page.goto(path).ok, path
        audit(page)
