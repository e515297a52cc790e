"""A trained model with its labels and calibration, and its folder of plain arrays."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from searchapp.classification.calibration import Calibration
from searchapp.classification.model import TextModel
from searchapp.classification.settings import TrainingSettings
from searchapp.records import Prediction
from searchapp.retrieval.files import map_array, save_arrays
from searchapp.text.terms import TermCounts


@dataclass(frozen=True)
class Categoriser:
    labels: list[str]
    model: TextModel
    calibration: Calibration

    def predict(self, terms: TermCounts) -> list[Prediction]:
        evidence, needed = self.model.evidence(terms), self.calibration.needed
        guesses = zip(
            evidence.scores.argmax(axis=1), self.calibration.confidence(evidence).tolist(), strict=True
        )
        return [
            Prediction(self.labels[best], confidence, confidence < needed) for best, confidence in guesses
        ]

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True)
        save_arrays(folder, {**self.model.arrays(), "calibration": np.array(self.calibration)})

    @classmethod
    def load(cls, folder: Path, files: Iterable[str], settings: TrainingSettings, labels: list[str]) -> Self:
        arrays = {name: map_array(folder, name) for name in (Path(file).stem for file in files)}
        calibration = Calibration(*arrays.pop("calibration").tolist())
        return cls(labels, TextModel.from_arrays(arrays, settings), calibration)
