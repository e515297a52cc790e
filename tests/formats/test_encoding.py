"""Legacy encodings: what is read, and when the guess is doubted."""

import io

import pytest

from searchapp.formats.encoding import decode, detect, text_lines


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ('<div class="menu"><a href="/news">本周新书</a> <a href="/hours">图书馆开放时间</a></div>', "gbk"),
        ("台灯 原价120元 现价95元 降幅25元\n书桌 原价860元 现价790元 降幅70元\n", "gbk"),
        ("本週新書：貓頭鷹的睡眠", "big5"),
    ],
)
def test_a_few_chinese_words_among_markup_or_figures_raise_no_doubt(text, encoding):
    data = text.encode(encoding)
    guess = detect(io.BytesIO(data))
    assert (data.decode(guess.encoding), guess.is_sure) == (text, True)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Ο ύπνος της κουκουβάγιας", "cp1253"),
        ("Сон и память у сов", "koi8_r"),
        ("睡眠と記憶に関する研究", "euc_jp"),
        ("การนอนของนกฮูก", "cp874"),
    ],
)
def test_an_encoding_that_is_not_detected_raises_a_doubt(text, encoding):
    assert not detect(io.BytesIO(text.encode(encoding))).is_sure


def test_big5_is_read_as_windows_saves_it():
    text = "約翰‧史密斯在圖書館研究了3～5年"
    assert decode(text.encode("cp950")) == text
    assert list(text_lines(io.BytesIO("裏面有€5".encode("cp950")), "Big5")) == ["裏面有€5"]
