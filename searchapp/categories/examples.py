"""The documents that a model learned from, so that it can be told when they have gone or changed."""

import json
from collections import Counter
from collections.abc import Sequence
from hashlib import blake2b
from pathlib import Path

import numpy as np
from more_itertools import chunked

from searchapp.categories.report import TrainingReport
from searchapp.store import Store
from searchapp.store.array_files import MALFORMED, map_array, save_arrays

NAME = "examples"
_READ_DOCUMENTS = 1000


def digests(store: Store, ids: Sequence[str]) -> dict[str, str]:
    """Of the label and the words of each of these documents that is left."""
    return {
        id_: blake2b(json.dumps([d.label, d.title, d.text]).encode(), digest_size=8).hexdigest()
        for batch in chunked(ids, _READ_DOCUMENTS)
        for id_, d in store.documents.find(batch).items()
    }


def save(folder: Path, examples: dict[str, str]) -> None:
    save_arrays(folder, {NAME: np.frombuffer(json.dumps(examples).encode(), np.uint8)})


def count_outdated(store: Store, folder: Path, report: TrainingReport) -> int:
    try:
        examples = dict(json.loads(map_array(folder, NAME).tobytes()))
    except (FileNotFoundError, *MALFORMED):  # 0.2.0 kept only how many each category had
        left = Counter(store.documents.labels(report.settings.max_documents).values())
        return sum(max(row.support - left[row.label], 0) for row in report.classes)
    return len(examples.items() - digests(store, list(examples)).items())
