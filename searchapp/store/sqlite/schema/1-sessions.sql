CREATE TABLE sessions (id TEXT PRIMARY KEY, name TEXT NOT NULL, created REAL NOT NULL);

-- Append-only. Events name documents by id, so they outlive a deletion and a new import.
CREATE TABLE events (
    session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    position INTEGER NOT NULL,
    time REAL NOT NULL,
    kind TEXT NOT NULL,
    details TEXT NOT NULL,  -- JSON
    PRIMARY KEY (session, position)
) WITHOUT ROWID;
