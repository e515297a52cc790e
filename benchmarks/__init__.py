"""Measurements of the product. README.md says how to run them."""
