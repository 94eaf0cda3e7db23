-- Times are microseconds since 1970. A weight is what a row counts for against the size limit.

CREATE TABLE store (
    secret BLOB NOT NULL,
    weight INTEGER NOT NULL -- of all results and entries, kept by the triggers below
);

CREATE TABLE results (
    id INTEGER PRIMARY KEY,
    owner TEXT NOT NULL,
    handle TEXT NOT NULL,
    used INTEGER NOT NULL,
    weight INTEGER NOT NULL, -- its levels included
    length INTEGER NOT NULL,
    meta BLOB NOT NULL,
    UNIQUE (owner, handle)
);
CREATE INDEX results_by_use ON results (used);

CREATE TABLE chunks (
    result INTEGER NOT NULL REFERENCES results ON DELETE CASCADE,
    position INTEGER NOT NULL,
    crc32 INTEGER NOT NULL,
    bytes BLOB NOT NULL,
    UNIQUE (result, position)
);

CREATE TABLE levels (
    result INTEGER NOT NULL REFERENCES results ON DELETE CASCADE,
    key TEXT NOT NULL,
    value BLOB NOT NULL,
    UNIQUE (result, key)
);

CREATE TABLE entries (
    id INTEGER PRIMARY KEY,
    owner TEXT NOT NULL,
    shelf TEXT NOT NULL,
    key TEXT NOT NULL,
    used INTEGER, -- NULL if kept for ever, and then its weight is 0
    weight INTEGER NOT NULL,
    value BLOB NOT NULL,
    UNIQUE (owner, shelf, key)
);
CREATE INDEX entries_in_order ON entries (owner, shelf);
CREATE INDEX entries_by_use ON entries (used) WHERE used IS NOT NULL;

CREATE TRIGGER result_added AFTER INSERT ON results
BEGIN UPDATE store SET weight = weight + new.weight; END;
CREATE TRIGGER result_changed AFTER UPDATE OF weight ON results
BEGIN UPDATE store SET weight = weight + new.weight - old.weight; END;
CREATE TRIGGER result_removed AFTER DELETE ON results
BEGIN UPDATE store SET weight = weight - old.weight; END;

CREATE TRIGGER entry_added AFTER INSERT ON entries
BEGIN UPDATE store SET weight = weight + new.weight; END;
CREATE TRIGGER entry_changed AFTER UPDATE OF weight ON entries
BEGIN UPDATE store SET weight = weight + new.weight - old.weight; END;
CREATE TRIGGER entry_removed AFTER DELETE ON entries
BEGIN UPDATE store SET weight = weight - old.weight; END;
