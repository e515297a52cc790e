"""Give a new file or folder its final name."""

import time
from contextlib import suppress
from pathlib import Path

_WAITS = (0.01, 0.03, 0.1, 0.3, 1)


def move(draft: Path, path: Path) -> Path:
    """Windows refuses while either is open, as it is for a moment to a reader or a virus scanner."""
    for seconds in _WAITS:
        with suppress(PermissionError):
            return draft.replace(path)
        time.sleep(seconds)
    return draft.replace(path)
