"""Uploads, kept on disk only as long as an import needs them, and downloads."""

import os
import re
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from contextvars import copy_context
from io import BytesIO
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

from flask import request, send_file
from werkzeug import Response
from werkzeug.datastructures import FileStorage

from searchapp import SearchAppError
from searchapp.formats.writers import writer_for
from searchapp.importing import ImportReport
from searchapp.records import Progress
from searchapp.web.context import site

MAX_UPLOAD_BYTES = 1_000_000_000
MAX_UPLOAD_FILES = 900  # each is an open file while it arrives, and many systems allow 1,024

_BLOCK_BYTES = 1 << 18
_NAME_LENGTH = 60
_UNSAFE = re.compile(r'[\x00-\x1f<>:"|?*]')
_DEVICE = re.compile(
    r"^(CON|PRN|AUX|NUL|CONIN\$|CONOUT\$|(COM|LPT)[\d¹²³])(?= *(\.|$))", re.IGNORECASE
)  # on Windows


def _safe_parts(name: str) -> list[str]:
    """Werkzeug's `secure_filename` would drop Chinese, and the folders that give documents their labels."""
    parts = (_UNSAFE.sub("_", part).rstrip(". ") for part in re.split(r"[/\\]", name))
    return [_DEVICE.sub(r"\1_", part) for part in parts if part]


def uploads() -> list[FileStorage]:
    request.max_content_length, request.max_form_parts = MAX_UPLOAD_BYTES, MAX_UPLOAD_FILES + 10
    return request.files.getlist("files")


def save_uploads(folder: Path) -> list[Path]:
    """Write the request's files under `folder`. Returns the files and folders that the user chose."""
    chosen = []
    for place, upload in enumerate(uploads()):
        if parts := _safe_parts(upload.filename or ""):
            # Loose files lie apart, since two databases may give their exports the same name.
            # So do those whose names this disk takes for one, such as `A.txt` and `a.txt`.
            try:
                apart = len(parts) == 1 or folder.joinpath("folders", *parts).exists()
                root = folder / (str(place) if apart else "folders")
                root.joinpath(*parts[:-1]).mkdir(parents=True, exist_ok=True)
                upload.save(root.joinpath(*parts))
            except OSError as error:
                raise SearchAppError(
                    "Cannot use %(path)s: %(cause)s.", path=parts[-1], cause=error.strerror
                ) from error
            chosen.append(root / parts[0])
    if not chosen:
        raise SearchAppError("Choose a file first.")
    return list(dict.fromkeys(chosen))


def receive_import() -> Callable[[Progress], ImportReport]:
    """Save the request's files. What is returned imports and then removes them, and may run after it."""
    with ExitStack() as on_failure:
        folder = on_failure.enter_context(TemporaryDirectory(prefix="searchapp-upload-"))
        paths, encoding = save_uploads(Path(folder)), request.form.get("encoding") or None
        add_files, saved = site.collection.add_files, on_failure.pop_all()

    def run(progress: Progress) -> ImportReport:
        with saved:
            return add_files(paths, encoding=encoding, uploaded=True, progress=progress)

    return run


def download_name(name: str, extension: str) -> str:
    return ("-".join(re.findall(r"\w+", name))[:_NAME_LENGTH] or "searchapp") + extension


def download(name: str, write: Callable[[BinaryIO, str], object], only: str = "") -> Response:
    """`write` gets a pipe and the extension asked for. A long download begins while it is still writing.

    A failure within the first block is answered like any other. A later one breaks the connection off, so
    that half a file never passes for the whole.
    """
    extension = "." + (only or request.args.get("format", "csv")).lower()
    media_type, (reading, writing) = writer_for(extension).media_type, os.pipe()
    source = os.fdopen(reading, "rb")

    def produce() -> None:
        with os.fdopen(writing, "wb", _BLOCK_BYTES) as output:
            write(output, extension)

    def blocks() -> Iterator[bytes]:
        with source:
            while len(block := source.read(_BLOCK_BYTES)) == _BLOCK_BYTES:
                yield block
            written.result()
            yield block

    written, rest = ThreadPoolExecutor(1).submit(copy_context().run, produce), blocks()
    name = download_name(name, extension)
    response = send_file(BytesIO(), media_type, as_attachment=True, download_name=name, conditional=False)
    response.response = chain([next(rest)], rest)
    response.direct_passthrough = False
    response.call_on_close(source.close)  # which stops the writer if the user cancels
    del response.headers["Content-Length"]
    return response
