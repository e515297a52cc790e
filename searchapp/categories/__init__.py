"""The category facet: train on the labelled documents, and keep the others categorised."""

from searchapp.categories.categories import Categories
from searchapp.categories.labellings import Labellings
from searchapp.categories.report import ClassReport, TrainingReport
from searchapp.classifiers.settings import TrainingSettings
from searchapp.store.sqlite.labellings import Labelling

__all__ = ["Categories", "ClassReport", "Labelling", "Labellings", "TrainingReport", "TrainingSettings"]
