"""Marks and notes made in other programs, in the shapes that those programs export."""

import io
import zipfile

import openpyxl
import pytest

from searchapp import SearchAppError

RECORDS = """Ref No,id,title,abstract,doi
A-1,W7,Sleep in owls at night,How owls sleep.,10.1000/0
A-2,W8,Sleep in bats at night,How bats sleep.,10.1000/1
A-3,W9,猫在夜间的睡眠,猫怎样睡觉。,10.1000/2
"""
OWLS, BATS, CATS = "Sleep in owls at night", "Sleep in bats at night", "猫在夜间的睡眠"
RAYYAN = f"""key,title,year,month,day,journal,issn,volume,issue,pages,authors,url,abstract,notes,doi,keywords
rayyan-1,{OWLS},,,,,,,,,,,How owls sleep.,"Export Date: 1 May 2024 | RAYYAN-INCLUSION: \
{{""A""=>""Included"", ""B""=>""Included""}} | USER-NOTES: {{""A""=>[""see table 2""]}}",,
rayyan-2,{BATS},,,,,,,,,,,How bats sleep.," RAYYAN-INCLUSION: {{""A"" => ""Excluded""}} | \
RAYYAN-EXCLUSION-REASONS: wrong animal",,
rayyan-3,{CATS},,,,,,,,,,,猫怎样睡觉。, ,,
"""
RAYYAN_LOG = "created_at,user_id,user_email,article_id,key,value\n2024-05-01,5,a@example.org,1,included,1\n"
COVIDENCE = (
    "Title,Authors,Abstract,Published Year,Published Month,Journal,Volume,Issue,Pages,Accession Number,DOI,"
    "Ref,Covidence #,Study,Notes,Tags\n{},,,,,,,,,,,,#12,,{},\n"
)


def workbook(*rows):
    book, output = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(output)
    return output.getvalue()


def zipped(files):
    with zipfile.ZipFile(output := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return output.getvalue()


OWN = "id,mark,Notes\nW7,relevant,see table 2\nW8,irrelevant,wrong animal\nW9,,\n"
FILES = {
    "own ids.csv": OWN,
    "byte-order mark.csv": OWN.encode("utf-8-sig"),
    "unicode text.txt": OWN.replace(",", "\t").encode("utf-16"),
    "semicolons.csv": OWN.replace(",", ";"),
    "own column.csv": "Ref No,Decision,Comments\nA-1,Include,see table 2\nA-2,Exclude,wrong animal\n",
    "own.xlsx": workbook(["Title", "Included", "Notes"], [OWLS, 1, "see table 2"], [BATS, 0, "wrong animal"]),
    "ticks.xlsx": workbook(
        ["DOI", "Include?", "Note"], ["10.1000/0", True, "see table 2"], ["10.1000/1", False, "wrong animal"]
    ),
    "rayyan.csv": RAYYAN,
    "rayyan.zip": zipped({"articles.csv": RAYYAN, "customizations_log.csv": RAYYAN_LOG}),
    "rayyan.ris": (
        f'TY  - JOUR\nTI  - {OWLS}\nN1  - RAYYAN-INCLUSION: {{"A"=>"Included"}} | '
        f'USER-NOTES: {{"A"=>["see table 2"]}}\nER  - \nTY  - JOUR\nTI  - {BATS}\n'
        'N1  - RAYYAN-INCLUSION: {"A"=>"Excluded"} | RAYYAN-EXCLUSION-REASONS: wrong animal\nER  - \n'
    ),
    "rayyan.bib": (
        f'@article{{rayyan-1,\n title={{{OWLS}}},\n note={{RAYYAN-INCLUSION: {{"A"=>"Included"}} | '
        f'USER-NOTES: {{"A"=>["see table 2"]}}}}\n}}\n@article{{rayyan-2,\n title={{{BATS}}},\n'
        ' note={RAYYAN-INCLUSION: {"A"=>"Excluded"} | RAYYAN-EXCLUSION-REASONS: wrong animal}\n}\n'
    ),
    "asreview 1.csv": (
        f"record_id,title,abstract,included,exported_notes_1,asreview_ranking\n0,{OWLS},,1,see table 2,1\n"
        f"1,{BATS},,0,wrong animal,3\n2,{CATS},,,,2\n"
    ),
    "asreview 2.csv": (
        f",title,asreview_label,asreview_time,asreview_note\n0,{OWLS},1,2025-01-01,see table 2\n"
        f"1,{BATS},0,2025-01-01,wrong animal\n2,{CATS},,,\n"
    ),
    "asreview.ris": (
        f"TY  - JOUR\nTI  - {OWLS}\nN1  - ASReview_relevant\nN1  - see table 2\nER  - \n"
        f"TY  - JOUR\nTI  - {BATS}\nN1  - asreview_note: wrong animal\nN1  - ASReview_irrelevant\nER  - \n"
        f"TY  - JOUR\nTI  - {CATS}\nN1  - Cited By :3\nN1  - ASReview_not_seen\nER  - \n"
    ),
    "covidence.zip": zipped(
        {
            "review_42_included_csv_20240501120000.csv": COVIDENCE.format(OWLS, "see table 2"),
            "review_42_irrelevant_csv_20240501120000.csv": COVIDENCE.format(BATS, "wrong animal"),
            "review_42_screen_csv_20240501120000.csv": COVIDENCE.format(CATS, ""),
        }
    ),
}


@pytest.fixture
def session(collection, write):
    collection.add_files(write("records.csv", RECORDS))
    return collection.start_session("sleep")


@pytest.fixture
def titled(collection):
    return lambda by_id: {collection.get(id_).title: value for id_, value in by_id.items()}


@pytest.mark.parametrize("name", FILES)
def test_marks_come_with_their_notes_and_go_with_one_undo(collection, session, write, titled, name):
    report = collection.import_marks(session.id, write(name, FILES[name]))
    assert titled(session.marks) == {OWLS: "relevant", BATS: "irrelevant"}
    assert titled(session.notes) == {OWLS: "see table 2", BATS: "wrong animal"}
    assert (report.marked, report.relevant, report.notes, report.problems) == (2, 1, 2, [])
    session.undo()
    assert (session.marks, session.notes) == ({}, {})


@pytest.mark.parametrize(
    "content", [f"标题,是否纳入,备注\n{CATS},是,样本量太小\n", "编号,标记,备注\nW9,纳入,样本量太小\n"]
)
def test_a_table_from_chinese_excel(collection, session, write, titled, content):
    collection.import_marks(session.id, write("筛选.csv", content, "gbk"))
    assert (titled(session.marks), titled(session.notes)) == ({CATS: "relevant"}, {CATS: "样本量太小"})


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", f"title,mark\n{BATS},irrelevant\n{CATS},\n"),
        ("renamed.csv", COVIDENCE.format(BATS, "Exclusion reason: Wrong animal; ")),
        ("review_42_irrelevant_csv_20240501120000.csv", COVIDENCE.format(BATS, "")),
    ],
)
def test_a_files_own_marks_beat_the_word_that_all_are_relevant(
    collection, session, write, titled, name, content
):
    collection.import_marks(session.id, write(name, content), all_relevant=True)
    assert titled(session.marks) == {BATS: "irrelevant"}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "a.csv",
            f"title,decision,Reason for exclusion\n{BATS},exclude,wrong animal\n{OWLS},include,a bird\n",
        ),
        ("rayyan.csv", RAYYAN),
        ("covidence.csv", COVIDENCE.format(BATS, "Exclusion reason: wrong animal; ")),
    ],
)
def test_another_programs_reason_for_excluding_is_one_here_too(
    collection, session, write, titled, name, content
):
    collection.import_marks(session.id, write(name, content))
    assert titled(session.reasons) == {BATS: "wrong animal"}


def test_disagreements_are_listed_and_nothing_is_replaced(collection, session, write, titled):
    owls, bats, _ = (document.id for document in collection.documents())
    session.mark_many({owls: "highly_relevant", bats: "relevant"})
    session.note(bats, "mine")
    for _ in range(2):
        report = collection.import_marks(session.id, write("a.csv", OWN))
        assert [(d.title, d.kept, d.given) for d in report.disagreements] == [
            (BATS, "relevant", "irrelevant")
        ]
        assert titled(session.marks) == {OWLS: "highly_relevant", BATS: "relevant"}
        assert session.notes[bats] == "mine\nwrong animal"
    session.undo()
    assert (len(session.marks), session.notes) == (2, {bats: "mine"})


def test_where_rayyans_reviewers_disagree_the_record_is_skipped(collection, session, write, titled):
    content = RAYYAN.replace('""B""=>""Included""', '""B""=>""Excluded""')
    [problem] = collection.import_marks(session.id, write("a.csv", content)).problems
    assert (titled(session.marks)[OWLS], problem.line) == ("skip", 2)


def test_a_whole_reference_is_found_by_its_doi(collection, session, write, titled):
    path = write("known.txt", f"Anon. (2020). {OWLS}. Night Studies, 3, 1-9. https://doi.org/10.1000/0\n")
    collection.import_marks(session.id, path, all_relevant=True)
    assert titled(session.marks) == {OWLS: "relevant"}


@pytest.mark.parametrize("content", [b"", b"\x00\x01\x02" * 50, b"id,mark\n", b"id,mark\nW7,perhaps\n"])
def test_a_file_without_a_usable_mark_is_refused(collection, session, write, content):
    with pytest.raises(SearchAppError):
        collection.import_marks(session.id, write("a.csv", content))
    assert session.last_action is None
