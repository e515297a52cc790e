-- One act of giving a label to many works.
CREATE TABLE labellings (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    time REAL NOT NULL,
    label TEXT NOT NULL,
    labelled INTEGER NOT NULL,
    kept INTEGER NOT NULL
);

-- The records that it labelled. Any label from the user or from a file comes before this one.
CREATE TABLE labelled (id TEXT NOT NULL, labelling INTEGER NOT NULL, PRIMARY KEY (id, labelling)) WITHOUT ROWID;

-- The user's word that a record is not of a category. `labelling` is NULL if it was said of this record alone.
CREATE TABLE rejections (id TEXT NOT NULL, label TEXT NOT NULL, labelling INTEGER);
CREATE INDEX rejections_by_record ON rejections (id);
