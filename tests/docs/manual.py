"""The project's Markdown pages, parsed so that tests can take their examples from them."""

import re
import shlex
from collections.abc import Iterator
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode as Node

ROOT = Path(__file__).parents[2]


class Page:
    def __init__(self, path: Path) -> None:
        self.path, self.name = path, path.relative_to(ROOT).as_posix()
        self._tree = Node(MarkdownIt().enable("table").parse(path.read_text("utf-8")))

    def __str__(self) -> str:
        return self.name

    @property
    def blocks(self) -> list[Node]:
        return of_type(self._tree, "fence")

    @property
    def spans(self) -> list[str]:
        return spans(self._tree)

    @property
    def commands(self) -> list[list[str]]:
        return [words for block in self.blocks if block.info == "sh" for words in commands(block)]

    @property
    def links(self) -> list[str]:
        return [link.attrs.get("href") or link.attrs["src"] for link in of_type(self._tree, "link", "image")]

    @property
    def anchors(self) -> set[str]:
        """As GitHub makes them from the headings."""
        headings = (text(heading).lower() for heading in of_type(self._tree, "heading"))
        return {re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings}

    def rows(self, heading: str) -> Iterator[list[Node]]:
        """The cells of each row, in the tables that come straight under this heading."""
        [node] = [node for node in of_type(self._tree, "heading") if text(node) == heading]
        while (node := node.next_sibling) and node.type != "heading":
            yield from (row.children for body in of_type(node, "tbody") for row in body.children)


def of_type(node: Node, *types: str) -> list[Node]:
    return [part for part in node.walk() if part.type in types]


def text(node: Node) -> str:
    return "".join(part.content for part in of_type(node, "text", "code_inline"))


def spans(node: Node) -> list[str]:
    """The pieces of code in running text."""
    return [span.content for span in of_type(node, "code_inline")]


def commands(block: Node) -> list[list[str]]:
    lines = block.content.replace("\\\n", " ").splitlines()
    return [words for line in lines if (words := shlex.split(line, comments=True))]


def page(name: str) -> Page:
    return Page(ROOT / "docs" / name)


PAGES = [
    Page(path)
    for pattern in ("*.md", "docs/*.md", "benchmarks/**/*.md")
    for path in sorted(ROOT.glob(pattern))
]
# The results and the benchmarks describe commands that need large data sets.
MANUAL = [page for page in PAGES if re.fullmatch(r"README\.md|docs/(?!results).*", page.name)]
