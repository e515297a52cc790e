"""Choosing the columns of one table."""

import json

import pytest

from searchapp import SearchAppError
from searchapp.formats.base import Fault, ReadRecord, TableReport
from searchapp.formats.columns import Choice, Columns
from searchapp.formats.registry import FileReader

from .samples import workbook

LONG = "Adults who slept badly were asked to keep a diary for six weeks, and to note what they drank. " * 2
ODD = [{"Q": "Sleep", "A": "one"}, {"Q": "Beds", "A": "two"}]
CHOICE = Choice({"title": "Q", "text": "A"})
SHAPES = {
    "a.csv": "Q,A\nSleep,one\nBeds,two",
    "a.tsv": "Q\tA\nSleep\tone\nBeds\ttwo",
    "a.xls": "<table><tr><th>Q<th>A<tr><td>Sleep<td>one<tr><td>Beds<td>two</table>",
    "a.jsonl": "\n".join(map(json.dumps, ODD)),
    "list.json": json.dumps(ODD),
    "envelope.json": json.dumps({"meta": {"page": 1}, "data": ODD}),
    "keyed.json": json.dumps(dict(zip("ab", ODD, strict=True))),
    "parts.json": json.dumps({"train": ODD[:1], "test": ODD[1:]}),
}


@pytest.fixture
def items(write):
    """Reads content with a choice for the file's only table, or for the sheets that are named."""

    def items(name, content, choice=None, **sheets):
        columns = Columns(tables={"": choice} if choice else sheets)
        return list(FileReader(write(name, content), name, None, columns))

    return items


def tables(items):
    return [item for item in items if isinstance(item, TableReport)]


def pairs(items):
    return [(item.document.title, item.document.text) for item in items if isinstance(item, ReadRecord)]


def lines(items):
    return {item.line: item.document for item in items if isinstance(item, ReadRecord)}


@pytest.mark.parametrize("name", SHAPES)
def test_a_table_that_cannot_be_read_is_described_and_can_be_chosen_for(items, name):
    table, fault = items(name, SHAPES[name])
    assert (table.name, table.columns[-2:], table.roles, table.needs_choice) == ("", ["Q", "A"], {}, True)
    assert [row[-2:] for row in table.sample] == [["Sleep", "one"], ["Beds", "two"]]
    assert fault.lost
    assert "--" not in fault.message

    table, *entries = items(name, SHAPES[name], CHOICE)
    assert (table.roles["text"], table.needs_choice, table.choice) == ("A", False, CHOICE)
    assert pairs(entries) == [("Sleep", "one"), ("Beds", "two")]


@pytest.mark.parametrize("name", SHAPES)
def test_a_line_means_the_same_record_under_any_choice(items, name):
    first = lines(items(name, SHAPES[name], CHOICE))
    second = lines(items(name, SHAPES[name], Choice({"title": "A", "text": "Q"})))
    assert len(first) == 2
    assert {line: d.title for line, d in first.items()} == {line: d.text for line, d in second.items()}


def test_records_from_another_list_never_take_the_lines_of_the_usual_ones(items):
    content = json.dumps({"data": ODD, "topics": [{"title": "Rest"}]})
    usual, chosen = lines(items("a.json", content)), lines(items("a.json", content, CHOICE))
    assert [document.title for document in chosen.values()] == ["Sleep", "Beds", "Rest"]
    assert usual == {1: chosen[1]}


def test_a_choice_belongs_to_one_sheet(items):
    rows = [["Q", "A"], ["Sleep", "one"]]
    book = workbook(First=rows, Second=rows, Usual=[["Title", "Q", "A"], ["Beds", "x", "y"]])
    found = items("a.xlsx", book, First=CHOICE)
    assert {table.name: table.needs_choice for table in tables(found)} == {
        "First": False,
        "Usual": False,
        "Second": True,
    }
    assert pairs(found) == [("Sleep", "one"), ("Beds", "")]
    found = items("a.xlsx", book, First=CHOICE, Second=Choice({"title": "A"}))
    assert pairs(found) == [("Sleep", "one"), ("one", ""), ("Beds", "")]


@pytest.mark.parametrize("first", ["Sleep", "Title"])
def test_no_header_is_a_choice_that_keeps_the_first_record(items, first):
    content = f"{first},one\nBeds,two\n{first},one\n"
    found = items("a.csv", content, Choice({"title": "1", "text": "2"}, header=False))
    assert pairs(found) == [(first, "one"), ("Beds", "two"), (first, "one")]
    assert (found[0].header, found[0].columns) == (False, ["1", "2"])
    assert lines(found)[2].title == lines(items("a.csv", content, Choice({"title": first})))[2].title


def test_an_unknown_long_column_is_asked_about_until_it_is_answered(items):
    content = f'Title,Year,Findings\nSleep,2020,"{LONG}"\n'
    found = items("a.csv", content)
    assert (found[0].needs_choice, pairs(found)) == (True, [("Sleep", "")])
    for column, text in [("Findings", LONG.strip()), ("", "")]:
        found = items("a.csv", content, Choice({"text": column}))
        assert (found[0].needs_choice, pairs(found)) == (False, [("Sleep", text)])
        assert not any(isinstance(item, Fault) for item in found)


def test_any_column_can_be_the_label_and_a_usual_one_can_be_declined(items):
    content = "Title,Label,Desk,Desk\nSleep,x,news,health\n"
    table, entry = items("a.csv", content)
    assert (table.needs_choice, entry.document.label) == (False, "x")
    assert items("a.csv", content, Choice({"label": table.columns[3]}))[1].document.label == "health"
    assert not items("a.csv", content, Choice({"label": ""}))[1].document.label


def test_an_unknown_role_is_refused():
    with pytest.raises(SearchAppError, match="cannot be the colour"):
        Choice({"colour": "A"})
