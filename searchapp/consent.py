"""The OpenSearch servers and models that the user has named.

A collection records its own, but it may have come from someone else, so this list is kept outside it.
"""

import os
from hashlib import sha256
from pathlib import Path

from click import get_app_dir

from searchapp.errors import StorageError

CONFIG = "SEARCHAPP_CONFIG"


def _path(name: str) -> Path:
    """A file for each, so that processes need no lock."""
    folder = os.environ.get(CONFIG) or get_app_dir("searchapp")
    return Path(folder, "named", sha256(name.encode(errors="backslashreplace")).hexdigest())


def is_given(name: str) -> bool:
    return os.access(_path(name), os.F_OK)


def give(name: str) -> None:
    if is_given(name):
        return
    path = _path(name)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"{name}\n", "utf-8", "backslashreplace")
    except OSError as error:
        raise StorageError(
            "Cannot write to %(path)s: %(cause)s. %(name)s can name another folder.",
            path=path.parent,
            cause=error.strerror,
            name=CONFIG,
        ) from error
