"""The SQLite file: its connections, its versions and a module for each group of tables."""
