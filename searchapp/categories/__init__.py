"""The category facet: train on the labelled documents, and keep the others categorised."""

from searchapp.categories.categories import Categories
from searchapp.categories.report import ClassReport, TrainingReport
from searchapp.classifiers.settings import TrainingSettings

__all__ = ["Categories", "ClassReport", "TrainingReport", "TrainingSettings"]
