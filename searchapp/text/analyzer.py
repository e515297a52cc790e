"""Cut text into passages, and folded text into words: jieba for Chinese, stems for English."""

import re
import sys
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any, NamedTuple

from searchapp.errors import SearchAppError
from searchapp.records import Span
from searchapp.text.folding import HAN, HAN_RUN, fold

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


# They cut text alike, and the first is several times as fast.
SEGMENTERS = ("rjieba", "jieba")

# A run of Chinese, or a word of any other script. `c++` and `c#` keep their signs; `'s` is dropped.
_RUN = re.compile(rf"([{HAN}]+)|([^\W_{HAN}]+(?:(?<=[a-z])(?:\+\+|#)(?![a-z0-9]))?)(?:'s(?![a-z]))?")

if sys.version_info < (3, 15):
    import Stemmer

    _STEMMER = Stemmer.Stemmer("english", 0)
else:  # the same algorithm, where PyStemmer has no wheels
    import snowballstemmer

    _STEMMER = snowballstemmer.stemmer("english")
_STEMMER_LOCK = threading.Lock()

# In UTF-8 bytes, which weigh the two languages about evenly: some 650 words or 1,300 characters.
# Nearly every abstract fits in one.
PASSAGE_BYTES = 4000

_BREAKS = [re.compile(p, re.DOTALL) for p in (r".*(?:\n\s*\n|[。！？]|[.!?]\s)", r".*[\s，、；]")]


class Token(NamedTuple):
    """A folded word and its place in the folded text."""

    word: str
    start: int
    end: int


def is_chinese(word: str) -> bool:
    return HAN_RUN.match(word) is not None


@lru_cache(maxsize=200_000)
def stem(word: str) -> str:
    with _STEMMER_LOCK:  # a stemmer keeps state between calls
        return str(_STEMMER.stemWord(word))


def runs(folded: str) -> Iterator[Token]:
    """The words of `folded`, with each run of Chinese left whole."""
    for match in _RUN.finditer(folded):
        yield Token(match[1] or match[2], *match.span(1 if match[1] else 2))


@cache
def _jieba_dictionary() -> tuple[dict[str, int], int]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # old escapes in its source, and pkg_resources
        import jieba
    # Read directly: jieba's own start-up would unmarshal a cache from the shared temporary folder.
    frequencies, total = jieba.Tokenizer.gen_pfdict(jieba.Tokenizer().get_dict_file())
    return frequencies, total


class _Segmenter(NamedTuple):
    cut: Callable[[str], Iterable[str]]
    parts: Callable[[str], Iterable[str]]


@lru_cache(maxsize=4)
def _segmenter(name: str, words: tuple[str, ...]) -> _Segmenter:
    engine: Any
    if name == "rjieba":
        import rjieba

        engine = rjieba.Jieba()
    else:
        frequencies, total = _jieba_dictionary()
        import jieba

        engine = jieba.Tokenizer()
        engine.FREQ, engine.total = dict(frequencies) if words else frequencies, total
        engine.initialized = True
    for word in words:
        engine.add_word(word, None, None)

    @lru_cache(maxsize=100_000)
    def parts(word: str) -> tuple[str, ...]:
        return tuple(part for part in engine.cut_for_search(word) if 1 < len(part) < len(word))

    @lru_cache(maxsize=50_000)
    def cut_short(run: str) -> tuple[str, ...]:
        return tuple(engine.cut(run))

    # Titles, names and set phrases come again and again.
    return _Segmenter(lambda run: cut_short(run) if len(run) < 50 else engine.cut(run), parts)


@dataclass(frozen=True)
class Analyzer:
    """A choice of segmenter, and the user's dictionary of Chinese words to keep whole."""

    segmenter: str = SEGMENTERS[0]
    dictionary: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.segmenter not in SEGMENTERS:
            raise SearchAppError("The segmenter must be jieba or rjieba, not %(name)s.", name=self.segmenter)

    def changed(self, segmenter: str | None, lines: Iterable[str] | None) -> "Analyzer":
        """With another segmenter, or the Chinese words of these lines as its dictionary. None keeps each."""
        lines = self.dictionary if lines is None else lines
        words = {word for line in lines for word in HAN_RUN.findall(fold(line))}
        return Analyzer(segmenter or self.segmenter, tuple(sorted(words)))

    def tokens(self, folded: str) -> list[Token]:
        """Every word in order, stop words included."""
        tokens = []
        for match in _RUN.finditer(folded):
            start = match.start()
            if match[2]:
                tokens.append(Token(match[2], start, match.end(2)))
                continue
            for word in _segmenter(self.segmenter, self.dictionary).cut(match[1]):
                tokens.append(Token(word, start, start := start + len(word)))
        return tokens

    def parts(self, word: str) -> Iterable[str]:
        """The shorter dictionary words inside a Chinese word: 血压 in 高血压."""
        if len(word) < 3 or not is_chinese(word):
            return ()
        return _segmenter(self.segmenter, self.dictionary).parts(word)

    def words(self, text: str) -> list[str]:
        """The folded words of `text` and their parts, without stop words."""
        whole = [token.word for token in self.tokens(fold(text))]
        return [w for word in whole for w in (word, *self.parts(word)) if w not in STOP_WORDS]


def passages(text: str) -> list[Span]:
    """Spans that cover `text`, each ending at a sentence, or failing that a word, where it can.

    A long text is then found by its best part, and not diluted by the rest.
    """
    spans: list[Span] = []
    start = 0
    while True:
        window = text[start : start + PASSAGE_BYTES].encode()[:PASSAGE_BYTES].decode(errors="ignore")
        end = start + len(window)
        if end == len(text):
            return [*spans, (start, end)]
        breaks = (pattern.match(text, start + len(window) // 2, end) for pattern in _BREAKS)
        end = next((found.end() for found in breaks if found), end)
        spans.append((start, end))
        start = end
