"""Send an export as a file."""

import re
from collections.abc import Callable
from contextlib import ExitStack
from tempfile import TemporaryFile
from typing import BinaryIO

from flask import request, send_file
from werkzeug import Response

from searchapp.formats.writers import MEDIA_TYPES

_NAME_LENGTH = 60


def download(name: str, write: Callable[[BinaryIO, str], object]) -> Response:
    """`write` gets a file and the extension asked for. It finishes first, so a failure is no half file."""
    extension = "." + request.args.get("format", "csv").lower()
    with ExitStack() as on_failure:
        output = on_failure.enter_context(TemporaryFile())
        write(output, extension)
        on_failure.pop_all()
    output.seek(0)
    stem = "-".join(re.findall(r"\w+", name))[:_NAME_LENGTH] or "searchapp"
    return send_file(output, MEDIA_TYPES[extension], as_attachment=True, download_name=stem + extension)
