"""Folded text leads back to what was written."""

import random

from hypothesis import given, settings
from hypothesis import strategies as st

from searchapp.text.folding import OffsetMap, fold

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=200)


@seeded
@given(st.text(min_size=1))
def test_the_offset_map_leads_back_to_each_folded_character(text):
    offsets = OffsetMap(text)
    for place, character in enumerate(fold(text)):
        assert character in fold(text[slice(*offsets.original(place, place + 1))])


@seeded
@given(
    st.text(st.sampled_from("aé\u0301\u00ad\u200bßﬁİ…㍿機Ａ😀\ud800 ") | st.characters(), min_size=1),
    st.data(),
)
def test_the_offset_map_leads_any_span_back_to_text_that_holds_it(text, data):
    if folded := fold(text):
        start = data.draw(st.integers(0, len(folded) - 1))
        end = data.draw(st.integers(start + 1, len(folded)))
        first, last = OffsetMap(text).original(start, end)
        assert 0 <= first < last <= len(text)
        assert len(fold(text[:first])) <= start < len(fold(text[: first + 1]))
        assert folded[start:end] in fold(text[first:last])


def test_folding_by_array_is_folding_each_character():
    draw = random.Random(0)
    for alphabet in ("數據安全，Ａb é𠀀\0", "數據ﬁ㍿\u00ade\u0301\ud800 "):
        for _ in range(20):
            text = "".join(draw.choices(alphabet, k=60))
            parts = [fold(character) for character in text]
            offsets = OffsetMap(text)
            assert fold(text) == offsets.folded == "".join(parts)
            place = max(n for n, part in enumerate(parts) if part)
            assert offsets.original(len(offsets.folded) - 1, len(offsets.folded))[0] == place
