"""The JSON API. Its field names are those of the Python records."""
