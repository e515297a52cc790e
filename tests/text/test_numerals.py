import pytest

from searchapp.text.numerals import (
    read_chinese,
    read_roman,
    spellings,
    without_references,
    write_chinese,
    write_roman,
)


@pytest.mark.parametrize(
    ("number", "written"),
    [
        (10, "十"),
        (14, "十四"),
        (105, "一百零五"),
        (110, "一百一十"),
        (1010, "一千零一十"),
        (1200, "一千二百"),
    ],
)
def test_numbers_are_written_as_in_statutes(number, written):
    assert write_chinese(number) == written


def test_every_number_is_read_as_it_was_written():
    assert all(read_chinese(write_chinese(number)) == number for number in range(1, 10_000))
    assert all(read_roman(write_roman(number)) == number for number in range(1, 400))


def test_only_references_have_other_spellings():
    assert spellings("刑法110条")[1:] == ["刑法第一百一十条", "刑法第110条", "刑法第一百十条"]
    assert without_references("第133条之一") == (" ", ["第133条之一"])
    assert spellings("100条新闻") == ["100条新闻"]
