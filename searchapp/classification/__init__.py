"""Classifiers, learned distances and clustering: mathematics on arrays, in scikit-learn's conventions."""
