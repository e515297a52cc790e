"""The command line. A command's module is imported only when it runs, so that `--help` is instant."""

import os
import sys
from collections.abc import Mapping
from importlib import import_module
from io import TextIOWrapper
from typing import Any

import click

from searchapp import SearchAppError

_OPEN_FILES = 10_240  # the most that every macOS grants


class LazyGroup(click.Group):
    """`table` gives each command's module and summary. Its function has the command's name."""

    def __init__(self, *args: Any, table: Mapping[str, tuple[str, str]], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._table = table

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self._table)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self._table:
            return None
        module = import_module(f"searchapp.cli.{self._table[cmd_name][0]}")
        return getattr(module, cmd_name.replace("-", "_"))  # type: ignore[no-any-return]

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in self._table.items()])

    def invoke(self, ctx: click.Context) -> Any:
        """A user's mistake gets one line."""
        try:
            return super().invoke(ctx)
        except SearchAppError as error:
            raise click.ClickException(str(error)) from error
        except (click.exceptions.NoArgsIsHelpError, BrokenPipeError):
            raise
        except OSError as error:
            raise click.ClickException(str(error)) from error
        except click.UsageError as error:
            raise click.UsageError(error.format_message()) from error


class Program(LazyGroup):
    def main(self, *args: Any, **kwargs: Any) -> Any:
        """Make the process behave alike on every system."""
        for stream in (sys.stdout, sys.stderr):
            # Windows would write to a file or a pipe in a code page that lacks most characters.
            if isinstance(stream, TextIOWrapper) and not stream.isatty():
                stream.reconfigure(encoding="utf-8", errors="backslashreplace")
        _allow_many_open_files()
        # Before NumPy loads. Its idle threads would spin, and so double a server's use of the processors.
        os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
        kwargs["windows_expand_args"] = False  # or the query `exp*` would become the names of files
        return super().main(*args, **kwargs)


def _allow_many_open_files() -> None:
    """A large index and a large upload each take hundreds, and macOS begins by allowing 256."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < _OPEN_FILES:
            allowed = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, _OPEN_FILES)
            resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, hard))


@click.group(
    cls=Program,
    table={
        "demo": ("serve", "Try it on a bundled sample."),
        "index": ("imports", "Add files and folders."),
        "imports": ("imports", "List imports, undo one, or choose its columns."),
        "serve": ("serve", "Search and mark in the browser."),
        "search": ("search", "Search from the terminal."),
        "topics": ("topics", "List the topics, or rename one."),
        "label": ("labellings", "Make a category of a search, a topic or a session."),
        "train": ("models", "Learn the categories and report their quality."),
        "embed": ("models", "Search by meaning too, across languages."),
        "evaluate": ("evaluate", "Measure feedback, classifiers or clustering."),
        "export": ("files", "Write a session or a search to a file."),
        "report": ("files", "Print a review's methods, and draw its PRISMA diagram."),
        "import-marks": ("files", "Bring earlier marks into a session."),
        "attach": ("files", "Attach PDFs to what a session has included."),
        "second-reading": ("readers", "Start a blind second reading of a session."),
        "start-reading": ("readers", "Read for someone who has sent a file."),
        "compare": ("readers", "Compare two readings."),
        "duplicates": ("records", "List, join or separate duplicates."),
        "split": ("splits", "Split statutes and books into articles or chapters."),
        "delete": ("records", "Remove documents."),
        "password": ("serve", "Set the password for sharing a collection."),
        "status": ("upkeep", "Show what the collection holds."),
        "rebuild": ("upkeep", "Make the index afresh."),
        "backup": ("upkeep", "Copy the collection to one file."),
        "restore": ("upkeep", "Bring back a backup."),
        "move": ("upkeep", "Take the collection to OpenSearch."),
    },
)
@click.version_option(package_name="searchapp")
def main() -> None:
    """Find everything on a subject in your own Chinese and English documents."""
    # Indexing's workers would import from the current folder, which may have come from someone else.
    os.environ.setdefault("PYTHONSAFEPATH", "1")
