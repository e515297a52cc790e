-- A subtopic's id is its topic's, a dot and more. A topic that has been replaced keeps its row.
CREATE TABLE topics (
    id TEXT PRIMARY KEY,
    label TEXT NOT NULL,     -- made of its keywords
    keywords TEXT NOT NULL,  -- JSON
    typical TEXT NOT NULL,   -- JSON: the ids of a few members, the most typical first
    profile BLOB             -- the terms by which a document joins it; NULL once it is replaced
);

-- The names that the user gave.
CREATE TABLE topic_labels (id TEXT PRIMARY KEY, label TEXT NOT NULL) WITHOUT ROWID;

-- Records are named by id, so that one that is deleted and comes back has its topic again.
CREATE TABLE topic_members (
    id TEXT PRIMARY KEY,
    number INTEGER NOT NULL,  -- of its work, when it joined
    topic TEXT NOT NULL       -- or subtopic; empty while it waits for another
) WITHOUT ROWID;
