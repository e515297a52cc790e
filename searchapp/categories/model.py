"""A trained model with its labels and calibration, and its folder of plain arrays."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from searchapp.categories import examples
from searchapp.classifiers.base import Floats
from searchapp.classifiers.calibration import Calibration
from searchapp.classifiers.embedding_blend import Blend
from searchapp.classifiers.pipeline import TextModel
from searchapp.classifiers.settings import TrainingSettings
from searchapp.records import Prediction
from searchapp.store.array_files import map_array, save_arrays
from searchapp.text.terms import TermCounts

_BLEND = "blend."


@dataclass(frozen=True)
class Categoriser:
    """It has a `blend` if it was trained with embeddings, and must then be given the same model's."""

    labels: list[str]
    model: TextModel
    calibration: Calibration
    blend: Blend | None

    def predict(self, terms: TermCounts, embeddings: Floats | None) -> list[Prediction]:
        by_words = self.model.score(terms)
        if self.blend and embeddings is not None:
            guesses = self.blend.guess(by_words, self.blend.ridge.score(embeddings), self.calibration)
        else:
            guesses = self.calibration.guess(by_words)
        return [
            Prediction(self.labels[best], float(confidence), not sure)
            for best, confidence, sure in zip(*guesses, strict=True)
        ]

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True)
        blended = {_BLEND + name: array for name, array in self.blend.arrays().items()} if self.blend else {}
        save_arrays(folder, {**self.model.arrays(), **blended, "calibration": np.array(self.calibration)})

    @classmethod
    def load(cls, folder: Path, files: Iterable[str], settings: TrainingSettings, labels: list[str]) -> Self:
        arrays = {name: map_array(folder, name) for name in (Path(file).stem for file in files)}
        arrays.pop(examples.NAME, None)
        calibration = Calibration(*arrays.pop("calibration").tolist())
        blended = {n.removeprefix(_BLEND): arrays.pop(n) for n in list(arrays) if n.startswith(_BLEND)}
        blend = Blend.from_arrays(blended) if blended else None
        return cls(labels, TextModel.from_arrays(arrays, settings), calibration, blend)
