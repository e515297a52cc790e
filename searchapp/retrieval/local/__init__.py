"""The index in the collection's folder: Whoosh shards, the term matrix and dense vectors."""
