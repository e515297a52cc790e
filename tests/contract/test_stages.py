"""A next stage follows the earlier one, and its PDFs follow their works."""

import pytest

from searchapp import Collection, SearchAppError
from tests.formats.samples import typeset

TITLES = {
    "owl": "Barn owls hunt voles by ear alone",
    "hawk": "Sparrowhawks ambush finches in gardens",
    "crane": "丹顶鹤在盐城湿地的越冬行为",
    "gull": "Herring gulls learn to open shellfish",
    "rye": "Rye bread keeps for a fortnight",
}


def paper(key):
    return typeset((18, TITLES[key]), *[(10, "The birds were watched from dawn until dusk.")] * 3)


@pytest.fixture(scope="module")
def birds(opener, back_end):
    collection = opener(back_end)
    collection.add({"id": key, "title": title, "text": "A study."} for key, title in TITLES.items())
    return collection


@pytest.fixture
def screening(birds):
    return birds.start_session("study", ["owl", "hawk"], ["rye"])


def test_a_stage_covers_what_is_included_now_and_loses_no_decision(birds, screening):
    screening.set_criteria("Wild birds", ["Captive"])
    stage = birds.next_stage(screening.id)
    lists = birds.stage(stage.id)
    assert (stage.marks, stage.criteria) == ({}, screening.criteria)
    assert (stage.earlier_stage.id, screening.later_stage.id) == (screening.id, stage.id)
    assert birds.next_stage(screening.id).id == stage.id
    assert set(stage.next_ids()) == {"owl", "hawk"}

    stage.mark("owl", "irrelevant", reason="Captive")
    stage.note("hawk", "Ask the library")
    screening.mark_many({"owl": "irrelevant", "hawk": None, "crane": "highly_relevant"})
    assert (lists.sought, lists.withdrawn, stage.reasons) == (["crane", "owl"], ["owl"], {"owl": "Captive"})
    assert stage.next_ids() == ["crane"]
    assert birds.review(stage.id).stopping().found == 0

    screening.undo()
    assert (lists.sought, lists.withdrawn, stage.notes) == (["owl", "hawk"], [], {"hawk": "Ask the library"})


def test_a_stage_over_nothing_serves_nothing(birds):
    stage = birds.next_stage(birds.start_session("study").id)
    assert (stage.next_round().hits, birds.stage(stage.id).sought) == ([], [])


def test_conflicts_go_on_until_they_are_resolved(birds, screening):
    second = birds.second_reading(screening.id)
    second.mark_many({"owl": "irrelevant", "gull": "relevant"})
    lists = birds.stage(stage := birds.next_stage(screening.id))
    assert (lists.sought, lists.unresolved, second.later_stage) == (["owl", "hawk"], [], None)
    comparison = birds.compare(screening.id, second.id)
    assert (lists.sought, lists.unresolved) == (["owl", "hawk", "gull"], ["owl"])
    assert birds.next_stage(second.id).id == stage.id
    comparison.resolve("owl", "irrelevant")
    assert lists.sought == ["hawk", "gull"]
    with pytest.raises(SearchAppError, match="different stages"):
        birds.compare(screening.id, stage.id)


def test_a_second_reader_and_a_copy_follow_too_and_outlast_the_earlier_stage(birds, screening):
    stage = birds.next_stage(screening.id)
    followers = stage, birds.second_reading(stage.id), birds.copy_session(stage.id)
    assert birds.copy_session(screening.id).later_stage is None
    screening.mark("gull", "relevant")
    assert [each.confined_to for each in followers] == [["gull", "hawk", "owl"]] * 3
    birds.delete_session(screening.id)
    assert [birds.stage(each).sought for each in followers] == [["gull", "hawk", "owl"]] * 3
    assert stage.earlier_stage is None


def test_not_retrieved_is_no_decision_and_ends_with_a_pdf(birds, screening, write):
    lists = birds.stage(stage := birds.next_stage(screening.id))
    for work in lists.sought:
        lists.mark_not_retrieved(work)
    assert (lists.not_retrieved, stage.summary().marked, stage.next_ids()) == (["owl", "hawk"], 0, [])
    stage.mark("hawk", "irrelevant")
    assert (lists.not_retrieved, "hawk" in stage.reasons) == (["owl"], False)
    [attached] = lists.add_pdfs(write("1.pdf", paper("owl"))).attached
    assert (attached.document, lists.not_retrieved, stage.next_ids()) == ("owl", [], ["owl"])


def test_a_stage_is_read_on_another_laptop(birds, screening, tmp_path):
    second = birds.second_reading(birds.next_stage(screening.id).id)
    with (reading := tmp_path / "reading").open("wb") as file:
        birds.export_reading(second.id, file)
    with (
        Collection.open(tmp_path / "laptop", create=True) as laptop,
        (marks := tmp_path / "m.csv").open("wb") as file,
    ):
        lists = laptop.stage(away := laptop.start_reading(reading))
        owl, hawk = (laptop.matching_ids(word)[0] for word in ("owls", "sparrowhawks"))
        assert set(lists.sought) == {owl, hawk}
        lists.mark_not_retrieved(owl)
        away.mark(hawk, "irrelevant", reason="Captive")
        laptop.export_session(away.id, file, ".csv", own=True)
    birds.import_marks(second.id, marks)
    assert (birds.stage(second).not_retrieved, second.reasons["hawk"]) == (["owl"], "Captive")


def test_a_pdf_stays_with_its_work_until_that_is_deleted(birds, write):
    birds.add_files(
        [write(name, "title,doi\nWrens roost together,10.1000/wrens\n") for name in ("a.csv", "b.csv")]
    )
    [[shown, copy]] = birds.duplicates.groups()
    attached = birds.attachments.attach(copy, write("wrens.pdf", paper("gull")))
    birds.delete([shown])
    assert birds.delete_source("b.csv").kept == 1
    assert [each.id for each in birds.attachments.of(copy)] == [attached.id]
    birds.delete([copy])
    with pytest.raises(SearchAppError, match="no attachment"):
        birds.attachments.content(attached.id)


def test_pdfs_are_in_a_backup_and_move_along(birds, screening, write, tmp_path, request):
    screening.mark("crane", "relevant")
    stage = birds.next_stage(screening.id)
    birds.stage(stage).add_pdfs([write("1.pdf", paper("crane")), write("2.pdf", paper("rye"))])
    birds.backup(tmp_path / "backup")

    def check(other):
        kept = *other.attachments.of("crane"), *other.stage(stage.id).waiting
        assert [other.attachments.content(each.id) for each in kept] == [paper("crane"), paper("rye")]

    with Collection.restore(tmp_path / "backup", tmp_path / "restored") as restored:
        check(restored)
    if birds.opensearch:
        with Collection.open(tmp_path / "local", create=True) as local:
            local.add([{"id": "crane", "title": TITLES["crane"], "text": "A study."}])
            stage = local.next_stage(local.start_session("", ["crane"]).id)
            local.stage(stage).add_pdfs(tmp_path / "files")
            with local.move(tmp_path / "moved", request.getfixturevalue("node")) as moved:
                check(moved)


@pytest.mark.parametrize("extension", [".csv", ".ris"])
def test_a_stage_is_reported_and_exported_with_its_reasons(birds, screening, tmp_path, extension):
    stage = birds.next_stage(screening.id)
    stage.mark("owl", "irrelevant", reason="Captive")
    birds.stage(stage.id).mark_not_retrieved("hawk")
    prisma = birds.review(stage.id).report().prisma
    assert (prisma.screened, prisma.sought, prisma.not_retrieved, prisma.assessed) == (3, 2, 1, 1)
    assert prisma.excluded_by_reason == {"Captive": 1}
    assert "source" in birds.review(stage.id).marked_facets()
    with (path := tmp_path / f"stage{extension}").open("wb") as file:
        assert birds.export_session(stage.id, file, extension) == 2
    other = birds.second_reading(stage.id)
    birds.import_marks(other.id, path)
    assert (other.marks, other.reasons, other.notes) == (stage.marks, stage.reasons, {})
