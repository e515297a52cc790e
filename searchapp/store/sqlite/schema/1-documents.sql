-- One row: the number of changes made to the documents. Derived data records the one that it reflects.
CREATE TABLE revision (value INTEGER NOT NULL);
INSERT INTO revision VALUES (0);

-- Narrow, so that facets load quickly. A number stays with its id and is never used for another.
CREATE TABLE documents (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    label TEXT,
    predicted TEXT,     -- the classifier's category; NULL when it abstained
    confidence REAL,    -- NULL until the classifier has seen this text
    year INTEGER,
    source TEXT,
    duplicate_of INTEGER REFERENCES documents,
    revision INTEGER NOT NULL,       -- of its last change
    text_revision INTEGER NOT NULL   -- of its last change that needs indexing
);
CREATE INDEX documents_by_revision ON documents (revision);
CREATE INDEX documents_by_primary ON documents (duplicate_of) WHERE duplicate_of IS NOT NULL;

CREATE TABLE contents (
    number INTEGER PRIMARY KEY REFERENCES documents ON DELETE CASCADE,
    title TEXT NOT NULL,
    text TEXT NOT NULL,
    metadata TEXT NOT NULL,  -- JSON
    fields TEXT NOT NULL     -- JSON
);

CREATE TABLE deletions (number INTEGER PRIMARY KEY, revision INTEGER NOT NULL);

CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);  -- JSON values
