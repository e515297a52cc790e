"""Classifiers and learned distances: mathematics on arrays, in scikit-learn's conventions."""
