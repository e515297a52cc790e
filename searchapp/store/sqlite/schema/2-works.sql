-- All that decides which records are one work, and which label it has. Records are named by id, so
-- that this outlives a deletion.

-- Records whose work and label are yet to be brought up to date.
CREATE TABLE unsettled (id TEXT PRIMARY KEY) WITHOUT ROWID;

-- Two records are compared only if they share a key, which is a hash.
CREATE TABLE keys (key INTEGER NOT NULL, record INTEGER NOT NULL, PRIMARY KEY (key, record)) WITHOUT ROWID;
CREATE INDEX keys_by_record ON keys (record);

-- Records that are alike; `first` is the lower id.
CREATE TABLE links (
    first TEXT NOT NULL,
    second TEXT NOT NULL,
    likeness INTEGER NOT NULL,
    PRIMARY KEY (first, second)
) WITHOUT ROWID;
CREATE INDEX links_by_second ON links (second);

-- The user's word on two records. A later one overrules an earlier.
CREATE TABLE decisions (
    id INTEGER NOT NULL,  -- shared by the pairs that were decided at once
    time REAL,
    first TEXT NOT NULL,
    second TEXT NOT NULL,
    same INTEGER          -- NULL once it is undone
);

-- The copy that stands for a deleted record.
CREATE TABLE heirs (id TEXT PRIMARY KEY, heir TEXT NOT NULL) WITHOUT ROWID;
CREATE INDEX heirs_by_heir ON heirs (heir);

-- The labels that the user chose, in order. NULL is the choice of none.
CREATE TABLE chosen_labels (position INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, label TEXT);

-- The label that a record came with, where its document may show another.
CREATE TABLE own_labels (id TEXT PRIMARY KEY, label TEXT) WITHOUT ROWID;

CREATE INDEX documents_by_label ON documents (label) WHERE label IS NOT NULL;
