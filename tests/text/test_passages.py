"""Long texts are cut into passages."""

import pytest

from searchapp.text.analyzer import PASSAGE_BYTES, passages


@pytest.mark.parametrize("text", ["", "word " * 5000, "汉" * 5000, "一句话。" * 3000])
def test_passages_cover_the_text(text):
    parts = [text[start:end] for start, end in passages(text)]
    assert "".join(parts) == text
    assert max(len(part.encode()) for part in parts) <= PASSAGE_BYTES
