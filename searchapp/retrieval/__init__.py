"""The derived index: Whoosh, the term matrix and the dense space, behind `Index` and `Snapshot`."""
