import pytest

TEXTS = {
    "体育": [
        "足球比赛中前锋射门得分，球队获得冠军",
        "篮球比赛进入加时，球员投篮命中，球队获胜",
        "教练表示球队将全力备战联赛的下一场比赛",
        "网球选手在决赛中获得冠军，这场比赛十分精彩",
        "球员受伤缺席联赛，教练调整了足球队的阵容",
    ],
    "财经": [
        "股票市场今日上涨，投资者看好银行板块",
        "央行下调利率，银行贷款增加，市场反应积极",
        "基金公司发布季度报告，投资收益高于市场预期",
        "上市公司利润增长，股票价格创下新高",
        "分析师认为降息会让投资者承担利率风险",
    ],
}


@pytest.fixture
def labelled(collection):
    """Five short documents on sport and five on finance."""
    collection.add(
        {"id": f"{label}{n}", "text": text, "label": label}
        for label, texts in TEXTS.items()
        for n, text in enumerate(texts)
    )
    return collection
