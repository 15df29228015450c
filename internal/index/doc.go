// Package index keeps the changes in the history of some folders, so that they can be listed without reading Git.
//
// It is a cache. A Follower fills it from a branch, newest commits first, and adds new commits as they come. The rows
// are in SQLite (schema.go), which several processes may share. A database that is lost or damaged is replaced with an
// empty one (file.go), and the followers fill that.
//
// Each process also keeps a few numbers for every change in memory, in order of time (table.go). A query turns the
// reader's areas and its filter into a selection of those (selection.go), and reads only the rows that it returns. Text
// is found through an FTS5 table of trigrams, and then checked against the rows (search.go).
//
// Every query takes the areas that its reader may see. Nothing that it returns depends on a change outside them.
package index
