"""Words too common to say what a text is about. Phrases still match them."""

_ENGLISH = """
a about above after again against all also am among an and any are as at be because been before being below
between both but by can cannot could did do does doing done during each either etc few for from further had
has have having he her here hers herself him himself his how however i if in into is it its itself just may
me might more most much must my myself neither no nor not of off on once only onto or other others our ours
ourselves out over own per please same shall she should since so some such than that the their theirs them
themselves then there therefore these they this those though through thus to too toward towards under until
up upon us very via was we were what when where whereas whether which while who whom whose why will with
within without would yet you your yours yourself
"""

_CHINESE = """
的 地 得 了 着 过 是 在 和 与 及 或 并 而 但 也 都 就 还 又 很 被 把 让 给 对 从 向 于 以
为 由 之 其 该 此 这 那 些 个 等 有 不 我 你 您 他 她 它 吗 呢 吧 啊 呀 请 帮 找 所 将 则
即 且 中 上 下 到 要 会 能 可 我们 你们 他们 她们 它们 这个 那个 这些 那些 这样 那样 这种 一个
一些 一种 一下 什么 怎么 怎样 如何 哪些 哪个 为什么 以及 或者 并且 而且 但是 因为 所以 因此 如果 虽然
然而 对于 关于 有关 由于 其中 可以 已经 是否 还是 就是 请问 帮我 之间 从而
"""

STOP_WORDS = frozenset(f"{_ENGLISH} {_CHINESE}".split())
