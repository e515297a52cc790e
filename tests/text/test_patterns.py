"""Phrases and wildcards are found in folded text."""

import pytest

from searchapp.text.patterns import phrase_pattern, wildcard_pattern


@pytest.mark.parametrize(
    ("pattern", "text", "expected"),
    [
        (
            phrase_pattern("sleep study"),
            "asleep study, sleeper study, sleeping_studies",
            ["sleeping_studies"],
        ),
        (phrase_pattern("维生素d缺乏"), "维生素da缺乏 维生素 d 缺乏", ["维生素 d 缺乏"]),
        (phrase_pattern("owl nest"), "猫owl's nest鸟 owl鸟nest", ["owl's nest"]),
        (phrase_pattern("o sullivan"), "o'sullivan", ["o'sullivan"]),
        (phrase_pattern("tnf"), "tnfα αtnf 抗tnf药", ["tnf"]),
        (phrase_pattern("c++"), "c, c++, c#", ["c++"]),
        (wildcard_pattern("sl*p"), "asleep 睡sleep眠 slops", ["sleep"]),
        (wildcard_pattern("针*治疗"), "针灸治疗，针。治疗，针治疗", ["针灸治疗", "针治疗"]),
    ],
)
def test_a_pattern_knows_where_words_end(pattern, text, expected):
    assert [text[start:end] for start, end in pattern.spans(text)] == expected
