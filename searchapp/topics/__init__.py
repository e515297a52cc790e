"""Topics: groups of documents that are found without labels or marks, and named in their own words."""
