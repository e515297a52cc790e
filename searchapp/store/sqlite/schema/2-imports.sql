CREATE TABLE imports (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    time REAL,              -- NULL for what format 1 imported
    paths TEXT NOT NULL,    -- JSON
    options TEXT NOT NULL,  -- JSON
    state TEXT NOT NULL
);

-- See `SourceFile`.
CREATE TABLE files (
    key INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    source TEXT NOT NULL,
    location TEXT,
    checksum INTEGER NOT NULL,
    label TEXT,
    encoding TEXT,
    tables TEXT NOT NULL,  -- JSON
    records INTEGER,
    copied INTEGER NOT NULL
);
CREATE INDEX files_by_source ON files (source);
CREATE INDEX files_by_location ON files (location);
CREATE INDEX files_by_checksum ON files (checksum);

-- What an import found in each file. `file` is NULL if it could not be opened.
CREATE TABLE readings (
    import INTEGER NOT NULL,
    position INTEGER NOT NULL,
    file INTEGER,
    source TEXT NOT NULL,
    problems TEXT NOT NULL,  -- JSON
    added INTEGER NOT NULL,
    updated INTEGER NOT NULL,
    unchanged INTEGER NOT NULL,
    duplicates INTEGER NOT NULL,
    removed INTEGER NOT NULL,
    missing INTEGER NOT NULL,
    rejected INTEGER NOT NULL,
    -- The file as this import left it, to go back to when a later one is undone.
    checksum INTEGER,
    encoding TEXT,
    tables TEXT,
    PRIMARY KEY (import, position)
) WITHOUT ROWID;
CREATE INDEX readings_by_file ON readings (file, import);

-- Every record that a file has given. A deleted one stays, as hashes, so that it returns under its id.
-- The columns from `line` to `doi` are a `Fingerprint`.
CREATE TABLE records (
    key INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    file INTEGER NOT NULL,
    line INTEGER,
    place INTEGER,
    whole INTEGER NOT NULL,
    content INTEGER NOT NULL,
    title INTEGER,
    text INTEGER,
    doi INTEGER,
    missing_since INTEGER,  -- the import that first found it gone from its file
    deleted INTEGER NOT NULL DEFAULT 0,
    sketch TEXT             -- JSON; only of a record that was deleted with a mark, a note or a label
);
CREATE INDEX records_by_file ON records (file, deleted);
CREATE INDEX deleted_records_by_content ON records (content) WHERE deleted;
CREATE INDEX deleted_records_by_doi ON records (doi) WHERE deleted;
CREATE INDEX deleted_records_by_title ON records (title) WHERE deleted;

-- What a record was before an import changed it: JSON, or NULL if it was not there.
CREATE TABLE changes (
    record INTEGER NOT NULL,
    import INTEGER NOT NULL,
    before TEXT,
    PRIMARY KEY (record, import)
) WITHOUT ROWID;
CREATE INDEX changes_by_import ON changes (import);
