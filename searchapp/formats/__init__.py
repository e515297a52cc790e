"""Readers and writers: from the files that people have to documents, and back. Nothing here stores."""
