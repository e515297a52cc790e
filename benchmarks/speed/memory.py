"""The memory of a process and all its descendants, as Linux reports it."""

import re
import time
from contextlib import suppress
from pathlib import Path
from subprocess import Popen
from typing import Any, NamedTuple

_SAMPLE_SECONDS = 0.1


class Memory(NamedTuple):
    """Bytes. `resident` includes pages of mapped files, which the system can drop; `unmapped` does not."""

    resident: int
    unmapped: int


def tree_memory(root: int) -> Memory:
    """A page that processes share counts once for each."""
    statuses = {}
    for path in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):  # it has just ended
            fields = re.findall(r"(?m)^(PPid|VmRSS|RssFile):\s+(\d+)", (path / "status").read_text())
            statuses[int(path.name)] = {name: int(value) for name, value in fields}
    tree = [root] if root in statuses else []
    for member in tree:
        tree.extend(pid for pid, status in statuses.items() if status["PPid"] == member)
    resident, mapped = (
        sum(1024 * statuses[pid].get(name, 0) for pid in tree) for name in ("VmRSS", "RssFile")
    )
    return Memory(resident, resident - mapped)


def peak_memory(process: "Popen[Any]") -> Memory:
    """Sampled until the process ends."""
    peak = Memory(0, 0)
    while process.poll() is None:
        peak = Memory(*map(max, peak, tree_memory(process.pid)))
        time.sleep(_SAMPLE_SECONDS)
    return peak


def megabytes(size: float) -> str:
    return f"{size / 1e6:,.0f} MB"
