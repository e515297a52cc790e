import pytest

from searchapp.sample import sample_documents
from searchapp.text.analyzer import SEGMENTERS, Analyzer


@pytest.mark.parametrize("dictionary", [(), ("度普利尤", "苹果手机")])
def test_the_segmenters_cut_alike(dictionary):
    texts = [document["text"] for document in sample_documents()] + ["度普利尤单抗的疗效"]
    quick, original = (Analyzer(name, dictionary) for name in SEGMENTERS)
    assert list(map(quick.words, texts)) == list(map(original.words, texts))


@pytest.mark.parametrize("segmenter", SEGMENTERS)
def test_rare_characters_keep_their_places(segmenter):
    text = "二〇二四年，㐀𠮷野家的\U00030000\U000323af与鿪研究"
    tokens = Analyzer(segmenter).tokens(text)
    assert "".join(text[start:end] for _, start, end in tokens) == text.replace("，", "")
    assert [text[start:end] for _, start, end in tokens] == [token.word for token in tokens]
