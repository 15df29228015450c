package index

// formatVersion is part of the database's name. Raise it when the schema changes, and when the same commits would give
// other rows, so that every index is rebuilt.
const formatVersion = "v3"

// tables is the schema. Rows are only ever added, except that a folder is dropped with all of its rows.
//
// A change's id gives the order of the branch, newest first: filling counts up from 1, and following counts down from
// -1. A commit has the id of its first change.
const tables = `
CREATE TABLE meta (
	version    INTEGER NOT NULL, -- rises with every write
	generation INTEGER NOT NULL, -- rises when rows are dropped
	lowest     INTEGER NOT NULL, -- of the ids that changes have had
	highest    INTEGER NOT NULL
) STRICT;
INSERT INTO meta VALUES (1, 1, 0, 0);

CREATE TABLE folders (
	id        INTEGER PRIMARY KEY,
	branch    TEXT NOT NULL,
	path      TEXT NOT NULL,
	sensitive TEXT NOT NULL,
	birth     TEXT NOT NULL,    -- is random, and tells a folder from an earlier one of its name
	version   INTEGER NOT NULL, -- is that of the last write to the folder
	progress  TEXT NOT NULL,
	UNIQUE (branch, path)
) STRICT;

CREATE TABLE directories (
	folder  INTEGER NOT NULL,
	path    TEXT NOT NULL,
	cluster TEXT NOT NULL,
	written INTEGER NOT NULL,
	PRIMARY KEY (folder, path, cluster)
) STRICT, WITHOUT ROWID;

CREATE TABLE sections (
	id        INTEGER PRIMARY KEY,
	folder    INTEGER NOT NULL,
	cluster   TEXT NOT NULL,
	directory TEXT NOT NULL,
	api_group TEXT NOT NULL,
	kind      TEXT NOT NULL,
	namespace TEXT NOT NULL,
	defines   TEXT NOT NULL,
	UNIQUE (folder, cluster, directory, api_group, kind, namespace, defines)
) STRICT;

CREATE TABLE objects (
	id      INTEGER PRIMARY KEY,
	section INTEGER NOT NULL,
	name    TEXT NOT NULL,
	folded  TEXT NOT NULL, -- is the name in lower case
	place   TEXT NOT NULL,
	UNIQUE (folded, section, name, place)
) STRICT;

CREATE TABLE authors (
	id    INTEGER PRIMARY KEY,
	name  TEXT NOT NULL,
	email TEXT NOT NULL,
	actor INTEGER NOT NULL,
	UNIQUE (name, email, actor)
) STRICT;

-- A commit to a thousand folders has a thousand rows, which share one list of the directories that it touched.
CREATE TABLE touched (id INTEGER PRIMARY KEY, directories TEXT NOT NULL UNIQUE) STRICT;

-- A commit has a row for each folder in which it changed an object.
CREATE TABLE commits (
	id         INTEGER PRIMARY KEY,
	hash       BLOB NOT NULL,
	folder     INTEGER NOT NULL,
	changes    INTEGER NOT NULL,
	tool       TEXT NOT NULL,
	message    TEXT NOT NULL,
	searched   TEXT NOT NULL,    -- is the text that only a reader of the whole commit may search
	touched    INTEGER NOT NULL,
	namespaces TEXT NOT NULL,    -- is set if the commit did nothing but change objects in these, in this folder
	merged     INTEGER NOT NULL, -- is 1 if a merge brought it after newer commits had their ids
	UNIQUE (hash, folder)
) STRICT;

CREATE TABLE changes (
	id         INTEGER PRIMARY KEY,
	key        INTEGER NOT NULL,
	commit_id  INTEGER NOT NULL,
	object     INTEGER NOT NULL,
	action     TEXT NOT NULL,
	version    TEXT NOT NULL,
	moved_from TEXT NOT NULL,
	indirect   INTEGER NOT NULL,
	summary    TEXT NOT NULL,
	containers TEXT NOT NULL
) STRICT;

-- Each row has the entries of one write, packed, so that a process loads them all in a few milliseconds.
CREATE TABLE entries (id INTEGER PRIMARY KEY, packed BLOB NOT NULL) STRICT;

-- Its rowid is a change's id. The first change of a commit also has the terms of the message.
CREATE VIRTUAL TABLE terms USING fts5 (
	text, content = '', contentless_delete = 1, detail = none, tokenize = ascii
);
`
