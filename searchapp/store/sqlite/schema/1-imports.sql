-- Each file that was imported, so that the next import can tell what changed.
CREATE TABLE imported_files (
    key INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    location TEXT NOT NULL,
    checksum INTEGER NOT NULL,
    label TEXT,
    records INTEGER  -- how many it gave; NULL unless it was read to the end with nothing to report
);
CREATE INDEX imported_files_by_name ON imported_files (name);
CREATE INDEX imported_files_by_location ON imported_files (location);
CREATE INDEX imported_files_by_checksum ON imported_files (checksum);

-- The columns from `whole` on are 64-bit hashes: see `Fingerprint`.
CREATE TABLE imported_records (
    number INTEGER PRIMARY KEY REFERENCES documents ON DELETE CASCADE,
    file INTEGER NOT NULL,
    line INTEGER,
    whole INTEGER NOT NULL,
    wording INTEGER NOT NULL,
    title INTEGER,
    text INTEGER,
    doi INTEGER,
    own_id INTEGER
);
CREATE INDEX imported_records_by_file ON imported_records (file);
CREATE INDEX imported_records_by_wording ON imported_records (wording);
CREATE INDEX imported_records_by_title ON imported_records (title) WHERE title IS NOT NULL;
CREATE INDEX imported_records_by_doi ON imported_records (doi) WHERE doi IS NOT NULL;

-- Records that the user took out of a group of duplicates. By id, so that it outlives a deletion.
CREATE TABLE separated (id TEXT PRIMARY KEY) WITHOUT ROWID;
