-- The documents that are split into parts. A row outlives its record, so that one which returns is split again.
CREATE TABLE splits (
    id TEXT PRIMARY KEY,
    way TEXT,                -- "articles" or "headings"
    holder TEXT,             -- the stored copy that the parts were cut from
    front INTEGER NOT NULL,  -- how many of its characters come before the first part
    stale INTEGER NOT NULL   -- whether the parts are yet to follow a change
) WITHOUT ROWID;
CREATE INDEX splits_by_holder ON splits (holder);

-- Every part that a document has had, so that each returns under its id.
CREATE TABLE parts (
    id TEXT PRIMARY KEY,
    whole TEXT NOT NULL,
    position INTEGER,  -- NULL unless it is a part now
    heading TEXT NOT NULL,
    wording INTEGER NOT NULL  -- a hash of its text
) WITHOUT ROWID;
CREATE INDEX parts_by_whole ON parts (whole, position);
