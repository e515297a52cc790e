"""`searchapp search`."""

from collections.abc import Sequence
from pathlib import Path

import click
from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from searchapp import Collection, Page
from searchapp.cli import options
from searchapp.cli.options import CollectionCommand, harmless, say_json
from searchapp.records import Span


def _styled(text: str, spans: Sequence[Span] = (), style: str = "") -> Text:
    styled = Text(harmless(text), style)
    for start, end in spans:
        styled.stylize("bold yellow", start, end)
    return styled


def _print(page: Page) -> None:
    console = Console(highlight=False)
    for rank, hit in enumerate(page.hits, page.offset + 1):
        notes = hit.by_meaning and "matched by meaning", hit.page and f"page {hit.page}"
        parts = *notes, hit.category, hit.metadata.get("year"), hit.id
        details = " · ".join(str(part) for part in parts if part)
        title = _styled(hit.title, hit.title_highlights, "bold")
        gap = "  " if hit.title else ""
        console.print(Text.assemble(f"{rank:>3}. ", title, gap, _styled(details, style="dim")))
        before, after = ("…" if clipped else "" for clipped in hit.clipped)
        snippet = Text.assemble(before, _styled(hit.snippet, hit.highlights), after)
        console.print(Padding(snippet, (0, 0, 1, 5), expand=False))
    console.print(f"{len(page.hits)} of {page.total} matching documents", style="dim")
    for hint in [*page.hints, *([f"Did you mean: {page.suggestion}"] if page.suggestion else [])]:
        click.echo(hint, err=True)


@click.command(cls=CollectionCommand)
@click.argument("query")
@options.repeated("--category", help="Only this category.")
@click.option("--limit", default=10, show_default=True, help="How many results to show.")
@click.option("--json", "as_json", is_flag=True, help="Print the page as JSON.")
def search(query: str, category: tuple[str, ...], limit: int, as_json: bool, folder: Path) -> None:
    """Search the collection. QUERY may use AND, OR, NOT, "phrases", field:value and wild*cards."""
    with Collection.open(folder) as collection:
        page = collection.search(query, limit, category)
    if as_json:
        say_json(page)
    else:
        _print(page)
