import pytest

from searchapp.text.query_parser import parse


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("神经网络NOT预测", "神经网络 NOT 预测"),
        ("神经网络 NOT预测", "神经网络 NOT 预测"),
        ("网络ＮＯＴ预测", "网络 NOT 预测"),
        ("cat ＡＮＤ dog", "cat AND dog"),
        ("（猫OR狗）AND疫苗", "(猫 OR 狗) AND 疫苗"),
        ("ｔｉｔｌｅ：猫NOT狗", "title:猫 NOT 狗"),
        ("NOTCH信号", "notch信号"),
        ("mTOR通路", "mtor通路"),
        ("OR值", "or值"),
        ("吸烟 AND OR值", "吸烟 AND or值"),
        ('"合并OR值"', '"合并or值"'),
    ],
)
def test_operators_in_chinese_text(typed, meant):
    assert (parse(typed).tree, parse(typed).hints) == (parse(meant).tree, [])
