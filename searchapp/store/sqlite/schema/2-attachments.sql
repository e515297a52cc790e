-- PDFs. One is attached to a record, and so to its work, or else waits in a session for the user to say which.
CREATE TABLE attachments (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    document TEXT,
    session TEXT REFERENCES sessions ON DELETE CASCADE,
    suggestions TEXT NOT NULL,  -- JSON: the records that it may belong to, each with the doubt about it
    name TEXT NOT NULL,
    checksum TEXT NOT NULL,
    size INTEGER NOT NULL,
    pages INTEGER NOT NULL,
    CHECK ((document IS NULL) != (session IS NULL))
);

-- Apart, since SQLite writes a whole row to change any of it.
CREATE TABLE attachment_contents (
    id INTEGER PRIMARY KEY REFERENCES attachments ON DELETE CASCADE,
    content BLOB NOT NULL
);
