"""Which document each record of a file of marks is taken for."""

import pytest

from searchapp import SearchAppError


@pytest.fixture
def session(collection):
    collection.add(
        {
            "id": f"p{n}",
            "title": f"Sleep in {kind} at night",
            "text": f"How {kind} sleep.",
            "doi": f"10.1000/{n}",
        }
        for n, kind in enumerate(["owls", "bats", "cats", "dogs", "mice"])
    )
    return collection.start_session("sleep")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "a.csv",
            "record_id,title,included\n5,SLEEP IN OWLS AT NIGHT,1\n"
            "6,Sleep in bats at night.,0\n7,Sleep in cats at night,-1\n",
        ),
        ("a.csv", "doi,included,asreview_label\n10.1000/0,0,1.0\n10.1000/1,,0.0\n10.1000/2,1,\n"),
        ("a.csv", "id,mark\np0,Relevant\np1,排除\n"),
        (
            "a.ris",
            "TY  - JOUR\nDO  - 10.1000/0\nN1  - ASReview_relevant\nER  - \n"
            "TY  - JOUR\nDO  - 10.1000/1\nN1  - x\nN1  - ASReview_irrelevant\nER  - \n",
        ),
        (
            "a.csv",
            'doi,notes\n10.1000/0,RAYYAN-INCLUSION: {"A"=>"Included"}\n'
            '10.1000/1,RAYYAN-INCLUSION: {"A"=>"Excluded"}\n',
        ),
    ],
)
def test_marks_from_other_tools(collection, session, write, name, content):
    assert not collection.import_marks(session.id, write(name, content)).problems
    assert session.marks == {"p0": "relevant", "p1": "irrelevant"}


def test_a_list_of_known_papers(collection, session, write):
    session.mark("p3", "irrelevant")
    path = write(
        "known.txt", "\nhttps://doi.org/10.1000/0\n2. Sleep in bats at night\np2\n10.1000/3\nUnknown paper\n"
    )
    with pytest.raises(SearchAppError, match="no marks"):
        collection.import_marks(session.id, path)
    report = collection.import_marks(session.id, path, all_relevant=True)
    assert session.marks == {"p3": "irrelevant", "p0": "relevant", "p1": "relevant", "p2": "relevant"}
    assert (report.kept, report.unmatched, [problem.line for problem in report.problems]) == (1, 1, [6])


def test_an_id_that_names_another_paper_marks_nothing(collection, session, write):
    report = collection.import_marks(
        session.id, write("a.csv", "id,title,included\np0,Rice yields in Hunan,1\n")
    )
    assert (session.marks, report.unmatched) == ({}, 1)
